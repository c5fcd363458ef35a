//! A solution scores 0 only for its own errors, and common errors do not yield `ungraded`.

use kata_grader::results::Verdict::*;

use crate::common::{Course, assert_contains, assert_passes, get_kata_result, get_message, get_verdicts};
use crate::{CORRECT_SOLUTION, DOUBLE_KATA};

#[test]
fn common_student_errors_add_no_attention_items() {
    let course = Course::with_files(&[
        ("cases/double.yaml", &format!("time_limit: 0.3\n{DOUBLE_KATA}")),
        ("solutions/right.py", CORRECT_SOLUTION),
        ("solutions/endless.py", "def double_it(n):\n    while True: pass"),
        ("solutions/syntax.py", "def double_it(n)\n    return n"),
        ("solutions/wrong.py", "def double_it(n): return 3 * n"),
        ("solutions/absent.py", "def other(n): return n"),
        ("solutions/raises.py", "def double_it(n): return open('absent.txt').read()"),
    ]);
    let run = course.run_kata(&["grade"]);
    assert_eq!(run.status, 0);
    assert!(!run.stdout.contains("attention"), "{}", run.stdout);
    let scores: Vec<_> = course.run_grade(&[]).students.iter().map(|student| student.score.unwrap().0).collect();
    assert_eq!(scores, [0.0, 0.0, 0.0, 2.0, 0.0, 0.0]);
}

#[test]
fn cases_after_the_total_time_limit_can_still_pass() {
    let cases: String = (0..100).map(|n| format!("  - {{args: [{n}], expected: {n}}}\n")).collect();
    let course = Course::with_files(&[
        ("cases/k.yaml", &format!("function: f\ntime_limit: 0.05\ntotal_time_limit: 0.2\ncases:\n{cases}")),
        ("solutions/s.py", "def f(n):\n    while n < 31: pass\n    return n"),
    ]);
    assert_eq!(get_kata_result(&course.run_grade(&[]), "s").score.unwrap().0, 69.0);
}

#[test]
fn a_call_near_the_time_limit_is_reported_as_borderline() {
    let render_source = |seconds| {
        format!(
            "import time\ndef f():\n    end = time.process_time() + {seconds}\n    while time.process_time() < end: pass\n    return 1"
        )
    };
    let course =
        Course::with_files(&[("cases/k.yaml", "function: f\ntime_limit: 1\ncases: [{args: [], expected: 1}]")]);
    course
        .write_file("solutions/under.py", render_source(0.9))
        .write_file("solutions/over.py", render_source(1.15))
        .write_file("solutions/quick.py", render_source(0.1));
    let results = course.run_grade(&[]);
    for (id, verdict) in [("under", Pass), ("over", TimeLimit)] {
        assert_eq!(get_verdicts(get_kata_result(&results, id)), [verdict]);
        assert_contains(&get_kata_result(&results, id).attention.concat(), "borderline");
    }
    assert_eq!(get_kata_result(&results, "quick").attention, [""; 0]);
}

#[test]
fn memory_retained_from_earlier_calls_is_reported() {
    let kata = "function: f\nmemory_limit: 128\ncases:\n".to_owned() + &"  - {args: [], expected: 1}\n".repeat(3);
    let source = "memo = []\ndef f():\n    memo.append(bytearray(b'x') * 60_000_000)\n    return 1";
    let results = Course::with_files(&[("cases/k.yaml", &kata), ("solutions/s.py", source)]).run_grade(&[]);
    assert_eq!(get_verdicts(get_kata_result(&results, "s")), [Pass, Pass, MemoryLimit]);
    assert_contains(get_message(get_kata_result(&results, "s"), 2), "passes when run alone");
}

#[test]
fn a_top_level_statement_that_exceeds_a_limit_is_reported() {
    let source =
        "import itertools\nTABLE = [b'x' * n for n in itertools.count(1 << 20)]\ndef double_it(n): return TABLE[n]";
    let results = Course::with_files(&[
        ("cases/k.yaml", &format!("memory_limit: 32\n{DOUBLE_KATA}")),
        ("solutions/s.py", source),
    ])
    .run_grade(&[]);
    assert_contains(&get_kata_result(&results, "s").attention.concat(), "exceeded the memory limit of 32 MiB");
}

#[test_with::executable(node, javac)]
#[test]
fn a_missing_package_yields_ungraded_only_if_used() {
    let course = Course::with_files(&[
        ("cases/k.yaml", DOUBLE_KATA),
        ("solutions/needs_py.py", "import absent_package as p\ndef double_it(n): return int(p.double(n))"),
        ("solutions/needs_js.js", "const p = require('absent_package');\nconst doubleIt = n => p.double(n);"),
        (
            "solutions/needs_mjs.mjs",
            "import { double } from 'absent_package';\nexport const doubleIt = n => double(n);",
        ),
        (
            "solutions/needs_java.java",
            "import org.absent_package.P;\nclass A { static int doubleIt(int n) { return P.twice(n); } }",
        ),
        (
            "solutions/unused_py.py",
            "import absent_package\nfrom absent_package.sub import x\ndef double_it(n): return 2 * n",
        ),
        ("solutions/unused_js.js", "const { x } = require('absent_package');\nconst doubleIt = n => 2 * n;"),
        (
            "solutions/unused_java.java",
            "import org.absent_package.*;\nclass A { static int doubleIt(int n) { return 2 * n; } }",
        ),
        ("solutions/wrong_py.py", "import absent_package\ndef double_it(n): return 3 * n"),
        (
            "solutions/wrong_java.java",
            "import java.utils.*;\nclass A { static int doubleIt(int n) { return new Scanner(n); } }",
        ),
    ]);
    for student in course.run_grade(&[]).students {
        let result = &student.katas[0];
        let expected = match student.id.split_once('_').unwrap().0 {
            "needs" => None,
            "unused" => Some(2.0),
            _ => Some(0.0),
        };
        assert_eq!(result.score.map(|score| score.0), expected, "{result:#?}");
        assert_eq!(result.attention.concat().contains("absent_package"), expected.is_none(), "{result:#?}");
    }
}

#[test_with::executable(node)]
#[test]
fn an_exception_is_classified_by_type_and_origin_not_message() {
    let course = Course::with_files(&[
        (
            "cases/k.yaml",
            "class: Account\ncases: [{steps: [a = Account(), {run: a.withdraw(5), raises: true}]}, {steps: [a = Account(), a.withdraw(0)]}]",
        ),
        ("solutions/empty.mjs", "export class Account {}"),
        ("solutions/typo.js", "class Account { withdraw(n) { if (n) [].sum(); } }"),
        ("solutions/stub.js", "class Account { withdraw(n) { throw new Error('soon'); } }"),
        (
            "solutions/wording.js",
            "class Account { withdraw(n) { if (n) throw new TypeError('TODO is not a function'); } }",
        ),
        (
            "solutions/notebook.py",
            "!pip install rich\nclass Account:\n    def withdraw(self, n):\n        if n: raise ValueError('not implemented')",
        ),
    ]);
    let results = course.run_grade(&[]);
    for (id, verdicts) in [
        ("empty", [Missing; 2]),
        ("typo", [Exception, WrongAnswer]),
        ("stub", [Exception; 2]),
        ("wording", [Pass; 2]),
        ("notebook", [Pass; 2]),
    ] {
        assert_eq!(get_verdicts(get_kata_result(&results, id)), verdicts, "{id}");
    }
    assert_contains(&get_kata_result(&results, "notebook").notes[0], "line 1 was skipped");
    let course = Course::with_files(&[
        ("cases/k.yaml", "program: true\ncases: [{stdout: out of memory, exit_code: 1}]"),
        (
            "solutions/s.js",
            "console.log('out of memory'); console.error('FATAL ERROR: out of memory'); process.exit(1);",
        ),
    ]);
    assert_passes(get_kata_result(&course.run_grade(&[]), "s"));
}

#[test]
fn only_identical_failures_share_a_group_or_a_hint() {
    let kata = format!("{DOUBLE_KATA}mistakes: [{{solution: k/mistake.py, hint: Check the table.}}]\n");
    let render_source =
        |faulty_expression: &str| format!("def double_it(n):\n    return 2 if n == 1 else {faulty_expression}\n");
    let course = Course::with_files(&[("cases/k.yaml", &kata), ("cases/k/mistake.py", &render_source("{}[n]"))]);
    for (id, faulty_expression) in [("same", "dict()[n]"), ("typo", "tabel[n]"), ("zero", "n // 0"), ("type", "n + ''")]
    {
        course.write_file(&format!("solutions/{id}.py"), render_source(faulty_expression));
    }
    let results = course.run_grade(&[]);
    let answer_hashes: std::collections::HashSet<_> =
        results.students.iter().map(|student| &student.katas[0].wrong_answers).collect();
    assert_eq!(answer_hashes.len(), 4);
    assert_eq!(results.students.iter().map(|student| student.katas[0].hints.len()).collect::<Vec<_>>(), [1, 0, 0, 0]);
}

#[test]
fn hidden_cases_leak_through_neither_data_nor_hints() {
    let kata = "function: f\ndata: [k/not_secret.txt, k/secret.txt]\nmistakes: [{solution: k/mistake.py, hint: Think of the secret.}]\ncases:
  - {args: [not_secret.txt], expected: a}\n  - {args: [secret.txt], expected: s3cret, hidden: true}\n";
    let mistake_source = "def f(path): return 'a'";
    let course = Course::with_files(&[
        ("cases/k.yaml", kata),
        ("cases/k/not_secret.txt", "a"),
        ("cases/k/secret.txt", "s3cret"),
        ("cases/k/mistake.py", mistake_source),
        ("solutions/right.py", "def f(path): return open(path).read()"),
        (
            "solutions/reader.py",
            "import glob\ndef f(path): return [open(name).read() for name in sorted(glob.glob('*.txt'))]",
        ),
        ("solutions/mistaken.py", mistake_source),
    ]);
    let results = course.run_grade(&["--out", "report"]);
    assert_passes(get_kata_result(&results, "right"));
    assert_contains(get_message(get_kata_result(&results, "reader"), 0), "returned ['a']");
    assert_eq!(get_kata_result(&results, "mistaken").hidden_hints, ["Think of the secret."]);
    assert!(!course.read_file("report/feedback/mistaken.txt").contains("Think of"));
    assert_contains(&course.run_kata(&["check"]).stdout, "only hidden cases catch this mistake");
}

#[test_with::executable(javac)]
#[test]
fn a_compact_java_source_file_is_graded_where_the_jdk_accepts_it() {
    let course = Course::with_files(&[
        ("cases/k.yaml", DOUBLE_KATA),
        ("solutions/s.java", "int doubleIt(int n) { return 2 * n; }\nvoid main() { IO.println(1); }"),
    ]);
    let results = course.run_grade(&[]);
    let version: u32 = results.toolchains["java"].split([' ', '.', '-']).nth(1).unwrap().parse().unwrap();
    assert_eq!(get_verdicts(get_kata_result(&results, "s")), [if version >= 25 { Pass } else { LoadError }; 2]);
}
