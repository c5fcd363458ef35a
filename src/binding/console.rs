//! Shell commands that only clear or pause a console. Running one has no effect.

/// The commands, and the words with which programs pass them to a shell, as in `cmd /c cls` or `pause > nul`.
pub const CONSOLE_WORDS: [&str; 9] = ["cls", "clear", "pause", "cmd", "exe", "sh", "bash", "c", "nul"];

/// Whether `command` has no word other than [`CONSOLE_WORDS`].
pub fn is_console_command(command: &str) -> bool {
    let mut words = command.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.all(|word| CONSOLE_WORDS.iter().any(|console_word| word.eq_ignore_ascii_case(console_word)))
}
