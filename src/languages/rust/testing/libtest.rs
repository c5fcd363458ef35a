//! The command line and the report of an executable that `rustc --test` builds.

use crate::languages::pattern::Pattern;
use crate::languages::testing::{DisabledTests, Problem, ProblemKind, TestExecutable, TestInfo};

/// Printed, with a line number and a message, in place of a function that does not compile.
pub const COMPILE_ERROR_MARKER: &str = "kata-compile-error:";

pub struct Libtest {
    pub disabled_tests: DisabledTests,
    pub test_path: String,
}

impl TestExecutable for Libtest {
    fn list_arguments(&self) -> Vec<String> {
        vec!["--list".to_owned()]
    }

    fn parse_list(&self, stdout: &str) -> Vec<TestInfo> {
        let parse_line = |line: &str| {
            let id = line.strip_suffix(": test")?;
            let (group, name) = id.rsplit_once("::").unwrap_or(("", id));
            Some(TestInfo { id: id.to_owned(), name: name.to_owned(), group: group.to_owned(), ..TestInfo::default() })
        };
        stdout.lines().filter_map(parse_line).collect()
    }

    fn get_test_arguments(&self, id: &str) -> Vec<String> {
        let option = (self.disabled_tests == DisabledTests::Run).then_some("--include-ignored");
        [id, "--exact", "--test-threads=1", "--color=never"].into_iter().chain(option).map(str::to_owned).collect()
    }

    fn parse_report(&self, id: &str, stdout: &str) -> Option<(String, Option<Problem>)> {
        if let Some((line, message)) =
            stdout.split_once(COMPILE_ERROR_MARKER).and_then(|(_, rest)| rest.split_once(':'))
        {
            let (message, frames) =
                (format!("the test does not compile: {message}"), vec![(self.test_path.clone(), line.parse().ok()?)]);
            return Some((
                String::new(),
                Some(Problem { kind: ProblemKind::Compile, message, frames, ..Problem::default() }),
            ));
        }
        let (report, summary) = stdout.trim_end().rsplit_once("\ntest result: ")?;
        if summary.starts_with("ok. 1 passed; 0 failed;") {
            return Some((String::new(), None));
        } else if summary.starts_with("ok.") {
            return Some((String::new(), Some(Problem { kind: ProblemKind::Skip, ..Problem::default() })));
        }
        let section = report
            .split_once(&format!("---- {id} stdout ----\n"))
            .and_then(|(_, rest)| rest.rsplit_once("\nfailures:\n"));
        let (output, problem) = self.parse_failure(section.map_or("", |(section, _)| section));
        Some((output, Some(problem)))
    }
}

impl Libtest {
    /// `section` is the test's captured output, and then its panic.
    fn parse_failure(&self, section: &str) -> (String, Problem) {
        static PANIC_PATTERN: Pattern =
            Pattern::new(r"\n?thread '.*' (?:\(\d+\) )?panicked at (?:\./)?(.*):(\d+):\d+:\n");
        let Some(groups) = PANIC_PATTERN.get_regex().captures_iter(section.as_bytes()).last() else {
            return (
                String::new(),
                Problem { kind: ProblemKind::Assertion, message: section.trim().to_owned(), ..Problem::default() },
            );
        };
        let (header, path) = (groups.get_match(), String::from_utf8_lossy(&groups[1]).into_owned());
        let lines: Vec<_> =
            section[header.end()..].lines().filter(|line| !line.starts_with("note: run with")).collect();
        let find_operand = |prefix| lines.iter().find_map(|line| line.strip_prefix(prefix)).map(str::to_owned);
        let is_assertion = path == self.test_path;
        let problem = Problem {
            kind: if is_assertion { ProblemKind::Assertion } else { ProblemKind::Exception },
            message: format!("{}{}", if is_assertion { "" } else { "panicked: " }, lines.join("\n")),
            operands: find_operand("  left: ").zip(find_operand(" right: ")),
            frames: vec![(path, String::from_utf8_lossy(&groups[2]).parse().unwrap_or(0))],
            ..Problem::default()
        };
        (section[..header.start()].to_owned(), problem)
    }
}
