//! The `kata` command.

fn main() -> std::process::ExitCode {
    kata_grader::cli_main()
}
