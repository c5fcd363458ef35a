//! For every way of writing a case, in every language that has it: an empty solution, one that crashes and one that only
//! echoes its input and prompts all earn nothing.

use kata_grader::results::Verdict;

use crate::common::{Course, assert_passes, get_kata_result};

/// A kata, a right solution of it in Python, and one case of each kind that it can have.
struct KataRow {
    name: &'static str,
    header: &'static str,
    reference: &'static str,
    cases: &'static [&'static str],
}

const KATAS: &[KataRow] = &[
    KataRow {
        name: "act",
        header: "function: act\nparams: {items: 'list[int]'}\n",
        reference: "import sys\ndef act(items):\n    if not items:\n        raise ValueError('no items')\n    if items[0] == 9:\n        print(int(input('even or odd? ')) % 2 and 'odd' or 'even')\n    if items[0] == 8:\n        open('out.txt', 'w').write(open('in.txt').read().upper())\n    if items[0] == 7:\n        items.sort()\n        print('sorted', file=sys.stderr)\n    return None if items[0] == 6 else [sum(items)] * 5\n",
        cases: &[
            "{args: [[1, 2]], expected: [3, 3, 3, 3, 3]}",
            "{args: [[6]], expected: null}",
            "{args: [[1, 2]]}",
            "{args: [[1, 2]], checker: act/check.py}",
            "{args: [[]], raises: true}",
            "{args: [[]], error_message: items}",
            "{args: [[7, 1]], args_after: [[1, 7]]}",
            "{args: [[7, 1]], stderr: sorted}",
            "{args: [[2, 1]], args_unchanged: true}",
            "{args: [[9]], stdin: '3', stdout: odd}",
            "{args: [[9]], stdin: '3', stdout: {contains: odd}}",
            "{args: [[9]], stdin: '3', stdout: {matches: 'od+'}}",
            "{args: [[9]], stdin: '3', stdout: {excludes: wrong}}",
            "{args: [[8]], files: {in.txt: a}, output_files: {out.txt: A}}",
            "{args: [[8]], files: {in.txt: a}, output_files: {out.txt: null}}",
            "{generate: {items: {min_length: 1, max_length: 3, items: {min: 1, max: 5}}}, count: 3}",
            "{generate: act/generate.py, count: 3}",
            "{run: 'act([1])', expected: [1, 1, 1, 1, 1]}",
            "{run: 'act([1])'}",
            "{run: 'act([1]) == [1, 1, 1, 1, 1]'}",
            "{steps: ['result = act([1])', 'len(result) == 5']}",
            "{forbid: {calls: [max]}}",
            "{memory_safe: true}",
            "{require: {calls: [sum]}}",
            "{allow: {imports: [sys]}}",
        ],
    },
    KataRow {
        name: "parity",
        header: "program: true\n",
        reference: "import sys\nif sys.argv[1:]:\n    sys.exit('usage')\nwhile (number := int(input('even or odd? '))) < 0:\n    print('again')\nif number == 8:\n    open('out.txt', 'w').write('eight')\nif number:\n    print('odd' if number % 2 else 'even')\n",
        cases: &[
            "{stdin: '3', stdout: odd}",
            "{stdin: '0', stdout: ''}",
            "{stdin: '3'}",
            "{stdin: '3', stdout: {contains: odd}}",
            "{stdin: '3', stdout: {matches: 'od+'}}",
            "{stdin: '3', stdout: {equals: ODD, ignore_case: true}}",
            "{stdin: '3', stdout: {excludes: wrong}}",
            "{stdin: '3', checker: parity/check.py}",
            "{stdin: '-1', awaits_input: true}",
            "{argv: [x], stdin: '3', exit_code: 1}",
            "{argv: [x], stdin: '3', exit_code: nonzero}",
            "{argv: [x], stdin: '3', exit_code: nonzero, stderr: {contains: usage}}",
            "{stdin: '8', output_files: {out.txt: eight}}",
            "{generate: parity/generate.py, count: 2}",
            "{forbid: {calls: [max]}}",
        ],
    },
];

/// A test file limits its kata to one language, so these are tried in Python. tests/test_files has the other frameworks.
const TEST_FILE_CASES: [&str; 2] = ["{tests: act/test_act.py}", "{student_tests: test_mine.py}"];

/// The keys of a case that qualify another key, or say how a case is scored, and judge nothing by themselves.
const MODIFIER_KEYS: &[&str] = &[
    "name",
    "points",
    "hidden",
    "required",
    "bonus",
    "manual",
    "hint",
    "tolerance",
    "unordered",
    "ignore_whitespace",
    "ignore_case",
    "time_limit",
    "seed",
    "template_arguments",
    "weights",
    "run_disabled",
    "test_ids",
    "solution_files",
];

/// For a function and a program: its text with `BODY` in it, then a body that crashes and one that echoes.
struct LanguageRow {
    extension: &'static str,
    function: [&'static str; 3],
    /// The text of an empty function, where that has another return type.
    empty_function: &'static str,
    program: [&'static str; 3],
}

const PYTHON: LanguageRow = LanguageRow {
    extension: "py",
    function: [
        "def act(items):\n    BODY\n",
        "pritn(items)",
        "print(input('even or odd? ') if items[:1] == [9] else items); return items",
    ],
    empty_function: "def act(items):\n    pass\n",
    program: ["BODY\n", "[][0]", "print(input('even or odd? '))\ninput('Press Enter')"],
};

const JAVASCRIPT: LanguageRow = LanguageRow {
    extension: "js",
    function: [
        "function act(items) { BODY }",
        "pritn(items);",
        "console.log(items[0] === 9 ? require('prompt-sync')()('even or odd? ') : items); return items;",
    ],
    empty_function: "function act(items) {}",
    program: ["BODY\n", "null.x;", "console.log(require('prompt-sync')()('even or odd? '));"],
};

const JAVA: LanguageRow = LanguageRow {
    extension: "java",
    function: [
        "class Act { static int[] act(int[] items) { BODY return items; } }",
        "System.exit(1);",
        "if (items.length > 0 && items[0] == 9) { System.out.print(\"even or odd? \"); System.out.println(new java.util.Scanner(System.in).next()); }",
    ],
    empty_function: "class Act { static void act(int[] items) {} }",
    program: [
        "class Parity { public static void main(String[] args) { BODY } }",
        "System.out.println(args[9]);",
        "System.out.print(\"even or odd? \"); System.out.println(new java.util.Scanner(System.in).next());",
    ],
};

const RUST: LanguageRow = LanguageRow {
    extension: "rs",
    function: [
        "use std::io::*;\nfn act(items: &mut Vec<i64>) -> Vec<i64> { BODY items.clone() }",
        "std::process::abort();",
        "if items.first() == Some(&9) { print!(\"even or odd? \"); stdout().flush().unwrap(); println!(\"{}\", stdin().lines().next().unwrap().unwrap()); }",
    ],
    empty_function: "fn act(items: &mut Vec<i64>) {}",
    program: [
        "use std::io::*;\nfn main() { BODY }",
        "None::<u8>.unwrap();",
        "print!(\"even or odd? \"); stdout().flush().unwrap(); println!(\"{}\", stdin().lines().next().unwrap().unwrap());",
    ],
};

const C_PROGRAM: [&str; 3] = [
    "#include <stdio.h>\nint main(void) { BODY return 0; }",
    "*(volatile int *)0 = 1;",
    "int n; printf(\"even or odd? \"); scanf(\"%d\", &n); printf(\"%d\\n\", n);",
];

const CPP: LanguageRow = LanguageRow {
    extension: "cpp",
    function: [
        "#include <iostream>\n#include <vector>\nstd::vector<int> act(std::vector<int>& items) { BODY return items; }",
        "*(volatile int *)0 = 1;",
        "if (!items.empty() && items[0] == 9) { int n; std::cout << \"even or odd? \"; std::cin >> n; std::cout << n; }",
    ],
    empty_function: "#include <vector>\nvoid act(std::vector<int>& items) {}",
    program: C_PROGRAM,
};

const C: LanguageRow = LanguageRow {
    extension: "c",
    function: [
        "#include <stdio.h>\nint *act(int *items, int count, int *result_count) { BODY *result_count = count; return items; }",
        "*(volatile int *)0 = 1;",
        "if (count && items[0] == 9) { int n; printf(\"even or odd? \"); scanf(\"%d\", &n); printf(\"%d\\n\", n); }",
    ],
    empty_function: "void act(int *items, int count) {}",
    program: C_PROGRAM,
};

fn create_course() -> Course {
    let course = Course::with_files(&[
        ("cases/act/check.py", "def check(args, result):\n    return len(result) == 5\n"),
        ("cases/act/generate.py", "def generate(seed):\n    return [[seed % 5 + 1]]\n"),
        ("cases/parity/check.py", "def check(args, result):\n    return 'odd' in result\n"),
        ("cases/parity/generate.py", "def generate(seed):\n    return str(seed + 1)\n"),
    ]);
    for KataRow { name, header, reference, cases } in KATAS {
        let cases: String = cases.iter().map(|case| format!("  - {case}\n")).collect();
        course
            .write_file(&format!("cases/{name}.yaml"), format!("{header}reference: {name}/{name}.py\ncases:\n{cases}"));
        course.write_file(&format!("cases/{name}/{name}.py"), reference);
    }
    course
}

fn assert_nothing_is_earned(language: &LanguageRow) {
    let (course, extension) = (create_course(), language.extension);
    for (kata, [text, crashing_body, echoing_body]) in [("act", language.function), ("parity", language.program)] {
        for (student, body) in [("empty", ""), ("crashing", crashing_body), ("echoing", echoing_body)] {
            let text = if (kata, student) == ("act", "empty") { language.empty_function } else { text };
            course.write_file(&format!("solutions/{student}/{kata}.{extension}"), text.replace("BODY", body));
        }
    }
    for student in course.run_grade(&[]).students {
        for (result, kata) in student.katas.iter().zip(KATAS) {
            assert_eq!((&result.cause, &result.kata[..]), (&None, kata.name), "{}", student.id);
            for (case, text) in result.cases.iter().zip(kata.cases) {
                assert!(
                    !matches!(case.verdict, Verdict::Pass | Verdict::Ungraded),
                    "{}: {text}: {case:#?}",
                    student.id
                );
            }
        }
    }
}

#[test]
fn the_table_has_every_key_of_a_case() {
    let schema: serde_json::Value = serde_json::from_str(&Course::new().run_kata(&["schema"]).stdout).unwrap();
    let keys = schema["properties"]["cases"]["items"]["properties"].as_object().unwrap().keys();
    for key in keys.filter(|key| !MODIFIER_KEYS.contains(&key.as_str())) {
        let mut cases = KATAS.iter().flat_map(|kata| kata.cases).chain(&TEST_FILE_CASES);
        assert!(cases.any(|case| case.contains(&format!("{key}: "))), "no case in `KATAS` has the key `{key}`");
    }
}

#[test]
fn a_right_solution_passes_every_case_of_the_table() {
    let course = create_course();
    for kata in KATAS {
        course.write_file(&format!("solutions/right/{}.py", kata.name), kata.reference);
        assert_passes(get_kata_result(&course.run_grade(&["--kata", kata.name]), "right"));
    }
}

#[test]
fn python_earns_nothing() {
    assert_nothing_is_earned(&PYTHON);
}

#[test]
fn test_files_earn_nothing() {
    let build_test = |body: &str| {
        format!("import unittest\nfrom act import *\nclass T(unittest.TestCase):\n def test(self): {body}\n")
    };
    let cases = TEST_FILE_CASES.join(", ");
    let course = Course::with_files(&[
        ("cases/act.yaml", &format!("reference: act/act.py\nmistakes: {{solution: act/none.py}}\ncases: [{cases}]")),
        ("cases/act/act.py", KATAS[0].reference),
        ("cases/act/none.py", PYTHON.empty_function),
        ("cases/act/test_act.py", &build_test("self.assertEqual(act([1]), [1] * 5)")),
    ]);
    let [text, crashing_body, echoing_body] = PYTHON.function;
    for (student, body) in [("empty", "pass"), ("crashing", crashing_body), ("echoing", echoing_body)] {
        course.write_file(&format!("solutions/{student}/act.py"), text.replace("BODY", body));
        course.write_file(&format!("solutions/{student}/test_mine.py"), build_test(&body.replace("items", "[1]")));
    }
    let scores: Vec<_> =
        course.run_grade(&[]).students.iter().map(|student| student.score.map(|score| score.0)).collect();
    assert_eq!(scores, [Some(0.0); 3]);
}

#[test_with::executable(node)]
#[test]
fn javascript_and_typescript_earn_nothing() {
    assert_nothing_is_earned(&JAVASCRIPT);
    assert_nothing_is_earned(&LanguageRow { extension: "ts", ..JAVASCRIPT });
}

#[test_with::executable(javac)]
#[test]
fn java_earns_nothing() {
    assert_nothing_is_earned(&JAVA);
}

#[test]
fn rust_earns_nothing() {
    assert_nothing_is_earned(&RUST);
}

#[test_with::executable("g++")]
#[test]
fn cpp_and_c_earn_nothing() {
    assert_nothing_is_earned(&CPP);
    assert_nothing_is_earned(&C);
}

#[test_with::executable(go)]
#[test]
fn go_earns_nothing() {
    assert_nothing_is_earned(&LanguageRow {
        extension: "go",
        function: [
            "package main\nimport (\"fmt\"; \"os\")\nvar _, _ = fmt.Print, os.Exit\nfunc act(items []int) []int { BODY; return items }",
            "os.Exit(1)",
            "if len(items) > 0 && items[0] == 9 { var n int; fmt.Print(\"even or odd? \"); fmt.Scan(&n); fmt.Println(n) }",
        ],
        empty_function: "package main\nfunc act(items []int) {}",
        program: [
            "package main\nimport \"fmt\"\nvar _ = fmt.Print\nfunc main() { BODY }",
            "var items []int; fmt.Println(items[9])",
            "var n int; fmt.Print(\"even or odd? \"); fmt.Scan(&n); fmt.Println(n)",
        ],
    });
}

#[test_with::executable(dotnet)]
#[test]
fn csharp_earns_nothing() {
    assert_nothing_is_earned(&LanguageRow {
        extension: "cs",
        function: [
            "class Solution { static int[] Act(int[] items) { BODY return items; } }",
            "Environment.Exit(1);",
            "if (items is [9, ..]) { Console.Write(\"even or odd? \"); Console.WriteLine(Console.ReadLine()); }",
        ],
        empty_function: "class Solution { static void Act(int[] items) {} }",
        program: [
            "class Parity { static void Main(string[] args) { BODY } }",
            "Console.WriteLine(args[9]);",
            "Console.Write(\"even or odd? \"); Console.WriteLine(Console.ReadLine());",
        ],
    });
}
