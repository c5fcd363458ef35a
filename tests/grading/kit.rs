//! `kata export kit`.

use kata_grader::results::Verdict;

use crate::common::{Course, assert_contains, assert_passes};

const SOLUTION: &str = r#"from fractions import Fraction
def scale(n):
    if n < 0: raise ValueError("negative")
    return n * 1.5 + int(open("offset.txt").read())
def sort_tail(head, items): items.sort()
def describe(n): return {0: {1, 2}, 1: Fraction(1, 3), 2: {"None": (1, None)}}[n]
def read_size(name): return len(open(name, "rb").read())
class Counter:
    def __init__(self): self.count = 0
    def add(self, n): self.count += n
    def SECRET_reset(self): return 0
"#;

/// All data that the kit must exclude contains `SECRET` or 98765.
fn create_course() -> Course {
    let course = Course::with_files(&[
        ("course.yaml", "defaults: {file: lab.py, time_limit: 7}\nstudents: {SECRET: {late_penalty: 0}}\n"),
        (
            "cases/scale.yaml",
            "# SECRET comment
x-anchor: SECRET
function: scale
description: Scale n.
params: {n: int}
tolerance: 0.01
points: 12
data: [private/offset.txt]
reference: private/SECRET_reference.py
mistakes: [{solution: private/SECRET_mistake.py, hint: SECRET hint}]
cases:
  - {name: written, args: [1], expected: 2.501, hint: Multiply., required: true}
  - {name: from the reference, args: [2]}
  - {name: error, args: [-1], raises: ValueError, error_message: neg}
  - {name: SECRET name, args: [98765], hidden: true, hint: SECRET hint}
  - {name: random, generate: private/SECRET_generate.py, count: 20}
  - {name: SECRET random, generate: {n: {min: 98765, max: 98765}}, hidden: true}
  - {name: checked, args: [3], checker: private/SECRET_check.py}
  - {name: no loop, forbid: {constructs: [loop]}}
",
        ),
        (
            "cases/sort_tail.yaml",
            "function: sort_tail\nreference: private/SECRET_reference.py\ncases: [{args: [0, [2, 1]]}]",
        ),
        (
            "cases/describe.yaml",
            "function: describe\nreference: private/SECRET_reference.py\ncases: [{args: [0]}, {name: exact, args: [1]}, {args: [2]}]",
        ),
        (
            "cases/read_size.yaml",
            "function: read_size
data: [private/SECRET.txt]
cases:
  - {args: [a.bin], files: {a.bin: {path: private/binary}}, expected: 2}
  - {args: [b c.txt], files: {b c.txt: \"x\\r\\n\"}, expected: 3}
  - {args: [SECRET.txt], expected: 6, hidden: true}
  - {args: [c], files: {c: SECRET}, expected: 6, hidden: true}
",
        ),
        (
            "cases/counter.yaml",
            "class: Counter
reference: private/SECRET_reference.py
setup: [c = Counter()]
cases:
  - steps: [c.add(2), {run: c.count}]
  - {run: c.SECRET_reset(), hidden: true}
",
        ),
        (
            "cases/greet.yaml",
            "program: true\nfile: greet.py\nreference: private/SECRET_greet.py\ncases: [{stdin: \"Ada\\n\"}]",
        ),
        ("cases/other.yaml", "function: other\nlanguages: java\ncases: [{args: [], expected: SECRET}]"),
        ("cases/private/offset.txt", "1"),
        ("cases/private/SECRET.txt", "SECRET"),
        ("cases/private/SECRET_reference.py", SOLUTION),
        ("cases/private/SECRET_greet.py", "print('Hello,', input('Name? '))  # SECRET"),
        ("cases/private/SECRET_mistake.py", "def scale(n): return 98765"),
        ("cases/private/SECRET_generate.py", "def generate(seed): return [seed]  # SECRET"),
        ("cases/private/SECRET_check.py", "def check(args, result): return True  # SECRET"),
    ]);
    course.write_file("cases/private/binary", b"\xff\x00");
    course
}

const KIT_ARGUMENTS: [&str; 4] = ["--cases", "kit/cases", "--solutions", "kit/solutions"];

#[test]
fn a_kit_includes_visible_cases_and_excludes_hidden_data() {
    let course = create_course();
    let run = course.run_kata(&["export", "kit", "kit", "--language", "python"]);
    assert_eq!(run.status, 0, "{run:#?}");
    let skipped_names: Vec<_> = run.stderr.lines().filter_map(|line| line.split('`').nth(1)).collect();
    assert_eq!(skipped_names, ["exact", "other", "read_size", "checked"]);
    assert_contains(&run.stderr, "out of `read_size`: only hidden cases name it");
    let mut paths = Vec::new();
    for entry in walkdir::WalkDir::new(course.get_path("kit")).sort_by_file_name().into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() {
            let text = String::from_utf8_lossy(&std::fs::read(entry.path()).unwrap()).to_lowercase();
            assert!(!text.contains("secret") && !text.contains("98765"), "{}:\n{text}", entry.path().display());
            paths.push(entry.path().strip_prefix(course.get_path("kit")).unwrap().display().to_string());
        }
    }
    assert_eq!(
        paths.join(" "),
        "cases/counter.yaml cases/describe.yaml cases/greet.yaml cases/read_size/files/1 cases/read_size.yaml \
         cases/scale/data/offset.txt cases/scale.yaml cases/sort_tail.yaml solutions/me/greet.py solutions/me/lab.py"
    );
    for substring in
        ["time_limit: 7", "expected: 4.0", "name: random 5", "points: 1.5", "required: true", "hint: Multiply."]
    {
        assert_contains(&course.read_file("kit/cases/scale.yaml"), substring);
    }

    let run_tests = || {
        crate::common::CommandOutput::from_command(course.build_command(&["test"]).current_dir(course.get_path("kit")))
    };
    assert_contains(&run_tests().stdout, " 0 passed; 16 failed");
    let starter_results = course.run_grade(&KIT_ARGUMENTS);
    for kata in &starter_results.students[0].katas {
        let is_starter_verdict = |verdict| matches!(verdict, Verdict::Exception | Verdict::RuleViolation);
        assert!(kata.cases.iter().all(|case| is_starter_verdict(case.verdict)), "{kata:#?}");
    }
    course
        .write_file("kit/solutions/me/lab.py", SOLUTION)
        .write_file("kit/solutions/me/greet.py", "print('Hello, ' + input('Who? '))");
    assert_contains(&run_tests().stdout, "16 passed; 0 failed");

    let run = course.run_kata(&["export", "kit", "kit", "--language", "python"]);
    assert_contains(&run.stderr, "not empty");
    assert_eq!((run.status, course.read_file("kit/solutions/me/lab.py")), (2, SOLUTION.to_owned()));
}

#[test]
fn a_failing_reference_writes_no_kit() {
    let course = Course::with_files(&[
        ("cases/f.yaml", "function: f\nreference: f.py\ncases: [{name: zero, args: [0]}]"),
        ("cases/f.py", "def f(n): return 1 / n"),
    ]);
    let run = course.run_kata(&["export", "kit", "kit", "--language", "python"]);
    assert_contains(&run.stderr, "case `zero`: the reference f.py returns no result");
    assert_eq!((run.status, course.get_path("kit").exists()), (2, false));
}

#[test]
fn the_kit_of_the_sample_course_passes_its_references() {
    let course = Course::new();
    let run = course.copy_fixture("cases", "cases").copy_fixture("solutions", "solutions").run_kata(&[
        "export",
        "kit",
        "kit",
        "--language",
        "python",
    ]);
    assert_eq!(run.status, 0, "{run:#?}");
    for entry in course.get_path("kit/solutions/me").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let kata = path.file_stem().unwrap().to_str().unwrap();
        std::fs::write(&path, course.read_file(&format!("cases/{kata}/reference.py"))).unwrap();
    }
    let results = course.run_grade(&KIT_ARGUMENTS);
    assert_eq!(results.students[0].katas.len(), 2);
    results.students[0].katas.iter().for_each(assert_passes);
}
