//! `examples/prairielearn` and `examples/github`, each in a copy of its platform's layout.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use pulldown_cmark::{Event, Parser, Tag};
use serde_json::{Value, json};

use crate::common::{CommandOutput, Course, KATA_BINARY};
use crate::{CORRECT_SOLUTION, DOUBLE_KATA, INCORRECT_SOLUTION, assert_contains};

/// The name, the input and the result of the hidden case of `DOUBLE_KATA`.
const HIDDEN_TEXTS: [&str; 3] = ["large", "70707", "141414"];

/// A root directory whose `directory` has the `kata` binary.
fn create_root(directory: &str) -> Course {
    let root = Course::new();
    fs::create_dir(root.get_path(directory)).unwrap();
    symlink(KATA_BINARY, root.get_path(directory).join("kata")).unwrap();
    root
}

fn run_prairielearn(root: &Course, solution: &str) -> Value {
    let mut command = Command::new("bash");
    root.write_file("student/double.py", solution).configure_command(command.arg(root.get_path("tests/run.sh")));
    assert_eq!(CommandOutput::from_command(&mut command).status, 0);
    let text = root.read_file("results/results.json");
    assert!(text.len() < 1_000_000 && !HIDDEN_TEXTS.iter().any(|secret| text.contains(secret)), "{text}");
    serde_json::from_str(&text).unwrap()
}

#[test]
fn the_prairielearn_question_scores_a_fraction_and_shows_nothing_hidden() {
    let root = create_root("serverFilesCourse");
    root.copy_fixture("examples/prairielearn/tests", "tests");
    assert_eq!(run_prairielearn(&root, CORRECT_SOLUTION)["score"], 1.0);
    assert_eq!(run_prairielearn(&root, "")["score"], 0.0);

    root.write_file("tests/cases/double.yaml", DOUBLE_KATA);
    let diff = "wrong answer\ndouble(3)\n  - expected 6\n  + returned 9\nhint: Add it to itself.";
    let expected = json!({"gradable": true, "score": 1.0 / 3.0, "message": "Score: 1/3", "tests": [
        {"name": "double: zero", "points": 1, "max_points": 1, "output": ""},
        {"name": "double: three", "points": 0, "max_points": 1, "output": diff},
        {"name": "double: hidden cases", "points": 0, "max_points": 1, "output": "0 of 1 passed"},
    ]});
    assert_eq!(run_prairielearn(&root, INCORRECT_SOLUTION), expected);

    root.write_file("tests/cases/double.yaml", DOUBLE_KATA.replace("hidden:", "required: true, hidden:"));
    assert_contains(
        run_prairielearn(&root, INCORRECT_SOLUTION)["message"].as_str().unwrap(),
        "a hidden case is required",
    );

    let cases = format!("  - {{args: [3], expected: 6, hint: {}}}\n", "é".repeat(3000)).repeat(200);
    root.write_file("tests/cases/double.yaml", format!("{DOUBLE_KATA}{cases}"));
    assert_eq!(run_prairielearn(&root, INCORRECT_SOLUTION)["tests"][0]["output"], "1 of 203 passed");
}

#[test]
fn an_ungraded_prairielearn_submission_uses_no_attempt() {
    let root = create_root("serverFilesCourse");
    root.copy_fixture("examples/prairielearn/tests", "tests");
    let assert_not_gradable = || {
        let results = run_prairielearn(&root, CORRECT_SOLUTION);
        assert_eq!([&results["gradable"], &results["score"]], [&json!(false), &Value::Null]);
        assert_contains(results["format_errors"][0].as_str().unwrap(), "tell your teacher");
    };
    root.write_file("tests/cases/double.yaml", "function: double\nreference: r.py\ncases: [{args: [1]}]");
    root.write_file("tests/cases/r.py", "def double(n):\n    raise ValueError(70707)\n");
    assert_not_gradable();
    root.write_file("tests/cases/double.yaml", DOUBLE_KATA.replace("hidden:", "hiden:"));
    assert_not_gradable();
    fs::remove_file(root.get_path("serverFilesCourse/kata")).unwrap();
    assert_not_gradable();
}

/// Runs the workflow's last step. Returns the commands that the runner would obey, and the summary.
fn run_workflow(root: &Course) -> (Vec<String>, String) {
    let workflow: serde_yaml::Value = serde_yaml::from_str(include_str!("../../examples/github/grade.yml")).unwrap();
    let mut command = Command::new("bash");
    root.write_file(".summary", "Earlier text.\n\n").configure_command(&mut command);
    command.args(["-ec", workflow["jobs"]["grade"]["steps"][1]["run"].as_str().unwrap()]);
    command.env("GITHUB_STEP_SUMMARY", root.get_path(".summary")).env("GITHUB_WORKSPACE", root.get_path(""));
    let run = CommandOutput::from_command(&mut command);
    let summary = root.read_file(".summary");
    assert_eq!((run.status, &run.stderr[..]), (0, ""));
    assert!(!HIDDEN_TEXTS.iter().any(|secret| run.stdout.contains(secret) || summary.contains(secret)), "{run:#?}");
    let token = run.stdout.lines().next().unwrap().strip_prefix("::stop-commands::").unwrap();
    let commands = run.stdout.lines().skip_while(|line| *line != format!("::{token}::")).skip(1);
    (commands.map(str::to_owned).collect(), summary)
}

#[test]
fn the_github_workflow_annotates_the_source_and_writes_a_summary() {
    let root = create_root(".kata");
    root.write_file(".kata/cases/double.yaml", DOUBLE_KATA).write_file("src/a,b.py", CORRECT_SOLUTION);
    assert_eq!(run_workflow(&root).0, ["::notice title=Score::3/3"]);

    root.write_file(
        "src/a,b.py",
        "def double(n):\n    if n:\n        raise ValueError('5%\\n::warning::own text')\n    return 0\n",
    );
    root.write_file(
        ".kata/course.yaml",
        format!(
            "students: {{{}: {{comment: \"a\\n ```\\n<b>b</b>\"}}}}",
            root.get_path("").file_name().unwrap().display()
        ),
    );
    let (commands, summary) = run_workflow(&root);
    assert_eq!(commands.len(), 2, "{commands:#?}");
    assert!(
        commands[0].starts_with("::error file=src/a%2Cb.py,line=3,title=double%3A three::exception%0Adouble(3)"),
        "{commands:#?}"
    );
    assert_contains(&commands[0], "5%25");
    assert!(summary.starts_with("Earlier text.\n\n## Score: 1/3\n"), "{summary}");
    assert_contains(&summary, "<b>b</b>");
    assert_eq!(
        Parser::new(&summary)
            .filter(|event| matches!(event, Event::Start(tag) if !matches!(tag, Tag::CodeBlock(_))))
            .count(),
        2
    );

    root.write_file("src/a,b.py", "def double(n):\n    n = 1\n    return n $ 1\n");
    assert!(run_workflow(&root).0[0].starts_with("::error file=src/a%2Cb.py,line=3,title=double::SyntaxError"));
}
