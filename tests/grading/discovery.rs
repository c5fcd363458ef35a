//! Which of a student's files is graded.

use kata_grader::results::Results;
use kata_grader::results::Verdict::*;

use crate::common::{Course, assert_contains, assert_passes, get_kata_result, get_verdicts};
use crate::{CORRECT_SOLUTION, DOUBLE_KATA};

pub fn grade_files(files: &[(&str, &str)]) -> Results {
    let course = Course::with_files(&[("cases/double.yaml", DOUBLE_KATA)]);
    files.iter().for_each(|(path, text)| _ = course.write_file(&format!("solutions/{path}"), text));
    course.run_grade(&[])
}

pub fn assert_all_pass(results: &Results) {
    results.students.iter().for_each(|student| assert_passes(&student.katas[0]));
}

pub fn get_cause<'a>(results: &'a Results, id: &str) -> &'a str {
    get_kata_result(results, id).cause.as_deref().unwrap_or_default()
}

#[test]
fn the_solution_is_found_under_any_file_name() {
    let long_source =
        (0..60).map(|number| format!("def other_{number}():\n    pass\n")).collect::<String>() + CORRECT_SOLUTION;
    let results = grade_files(&[
        ("a/deep/down/labs109(1).py", &long_source),
        ("a/test_it.py", "# def double_it(n):\nfrom labs109 import double_it\n"),
        ("b/16.py", "def doubleIt(n):\n    return n + n\n"),
        ("c.py", "double_it = lambda n: 2 * n\n"),
        ("d/016-double it.PY", CORRECT_SOLUTION),
        ("d/venv/pyvenv.cfg", ""),
        ("d/venv/lib/copy.py", CORRECT_SOLUTION),
        ("e/random.py", &format!("import random\n{CORRECT_SOLUTION}")),
    ]);
    assert_eq!(results.students.len(), 5);
    assert_all_pass(&results);
    assert_eq!(get_kata_result(&results, "a").file.as_deref(), Some("deep/down/labs109(1).py"));
}

#[test]
fn several_candidates_are_resolved_only_by_file_name() {
    let incorrect_source = "def double_it(n):\n    return 0\n";
    let results = grade_files(&[
        ("named/Double-It.py", CORRECT_SOLUTION),
        ("named/old.py", incorrect_source),
        ("unclear/a.py", CORRECT_SOLUTION),
        ("unclear/b.py", incorrect_source),
    ]);
    assert_passes(get_kata_result(&results, "named"));
    assert_contains(&get_kata_result(&results, "named").attention[0], "old.py");
    assert_eq!(
        (get_verdicts(get_kata_result(&results, "unclear")), results.students[1].score),
        (vec![Ungraded; 2], None)
    );
    assert_contains(get_cause(&results, "unclear"), "a.py, b.py");
}

#[test]
fn a_kata_can_specify_file_data_and_languages() {
    let lookup_source = "def double_it(n):\n    return int(open('table.txt').read().split()[n])\n";
    let course = Course::with_files(&[
        ("cases/double.yaml", &format!("file: labs.py\ndata: [double/table.txt]\nlanguages: [python]\n{DOUBLE_KATA}")),
        ("cases/double/table.txt", "0 2 4"),
        ("solutions/a/work/labs.py", lookup_source),
        ("solutions/a/work/table.txt", "9 9 9"),
        ("solutions/a/double.py", "def double_it(n): pass"),
        ("solutions/b/labs(1).py", lookup_source),
        ("solutions/c/double.js", "function doubleIt(n) { return 2 * n }"),
    ]);
    let results = course.run_grade(&[]);
    ["a", "b"].iter().for_each(|id| assert_passes(get_kata_result(&results, id)));
    assert_contains(get_cause(&results, "c"), "accepts only python");
}

#[test]
fn a_numeric_kata_suffix_is_not_stripped_as_a_canvas_suffix() {
    let course = Course::with_files(&[
        ("cases/lab-1.yaml", "program: true\ncases: [{stdout: one}]"),
        ("solutions/onestudent_4101_880123_lab-1.py", "print('one')"),
        ("solutions/onestudent_4101_880124_notes.py", "print('other')"),
    ]);
    assert_passes(get_kata_result(&course.run_grade(&[]), "4101"));
}

#[test]
fn an_undefined_function_yields_missing() {
    let course = Course::with_files(&[
        ("cases/double.yaml", DOUBLE_KATA),
        ("solutions/misspelled/a.py", "def doubel_it(n): return 2 * n"),
        ("solutions/misspelled/b.py", ""),
        ("solutions/commented.py", "# def double_it(n): return 2 * n"),
        ("solutions/quoted.py", "'''\ndef double_it(n): return 2 * n\n'''"),
        ("solutions/method.py", "class Doubler:\n    def double_it(self, n): return 2 * n\n"),
        ("solutions/unparsed/double.py", "x = 1\ndef (:\n"),
        ("solutions/unparsed/other.py", ""),
    ]);
    std::fs::create_dir(course.get_path("solutions/empty")).unwrap();
    let results = course.run_grade(&[]);
    for id in ["misspelled", "commented", "quoted", "method", "empty"] {
        assert_eq!(
            (get_verdicts(get_kata_result(&results, id)), get_kata_result(&results, id).max_score.0),
            (vec![Missing; 2], 2.0),
            "{id}"
        );
    }
    assert_contains(
        get_cause(&results, "misspelled"),
        "a.py does not define `double_it`; rename `doubel_it` to `double_it`",
    );
    assert_contains(get_cause(&results, "method"), "top level");
    assert_eq!(get_verdicts(get_kata_result(&results, "unparsed")), [LoadError; 2]);
    assert_contains(get_cause(&results, "unparsed"), "line 2");
}

#[test]
fn a_function_is_resolved_by_its_kata_name() {
    let course = Course::with_files(&[
        ("cases/rot-13-encode.yaml", "function: encode\ncases: [{args: [], expected: 13}]"),
        ("solutions/files/rot_13.py", "def encode(): return 13"),
        ("solutions/files/morse.py", "def encode(): return 0"),
        ("solutions/directories/rot-13/example.py", "def encode(): return 13"),
        ("solutions/directories/morse/example.py", "def encode(): return 0"),
    ]);
    assert_all_pass(&course.run_grade(&[]));
}

#[test]
fn a_program_starts_at_its_entry_point() {
    let course = Course::with_files(&[
        ("cases/double.yaml", "program: true\ncases: [{stdout: '42'}]"),
        ("solutions/python/main.py", "from double import twice\nprint(twice(21))"),
        ("solutions/python/double.py", "def twice(n): return 2 * n"),
        ("solutions/unrelated/main.py", "print('not the double kata')"),
        ("solutions/unrelated/double.py", "print(42)"),
        ("solutions/module/src/main.rs", "mod double;\nfn main() { println!(\"{}\", double::ANSWER) }"),
        ("solutions/module/src/double.rs", "pub const ANSWER: u8 = 42;"),
        ("solutions/package/Cargo.toml", "[package]\nname = \"my-work\""),
        ("solutions/package/src/main.rs", "fn main() { println!(\"{}\", my_work::ANSWER) }"),
        ("solutions/package/src/lib.rs", "pub const ANSWER: u8 = 42;"),
    ]);
    assert_all_pass(&course.run_grade(&[]));
}

#[test_with::executable(node)]
#[test]
fn a_javascript_program_starts_at_its_entry_point() {
    let course = Course::with_files(&[
        ("cases/double.yaml", "program: true\ncases: [{stdout: '42'}]"),
        ("solutions/node/main.js", "console.log(require('./double').answer)"),
        ("solutions/node/double.js", "exports.answer = 42"),
        ("solutions/guard.mjs", "if (import.meta.url === `file://${process.argv[1]}`) console.log(42)"),
    ]);
    assert_all_pass(&course.run_grade(&[]));
}

#[test]
fn unsupported_files_and_missing_packages_are_reported() {
    let course = Course::with_files(&[
        ("cases/double.yaml", "program: true\ncases: [{stdout: '42'}]"),
        ("solutions/import.py", "import absent_package\nprint(absent_package.answer())"),
        ("solutions/crate.rs", "use rand::Rng;\nfn main() { rand::random::<u8>(); }"),
        ("solutions/bare/double", "print(42)"),
        ("solutions/packed.rar", "Rar!"),
        ("solutions/readmead.py", "print(42)"),
        ("solutions/README.md", ""),
    ]);
    let table = course.run_kata(&["grade"]).stdout;
    for substring in ["`absent_package` is not", "`rand` is not", "without an extension", "readmead"] {
        assert_contains(&table, substring);
    }
    assert!(!table.contains("README.md"), "{table}");
    assert_eq!(get_verdicts(get_kata_result(&course.run_grade(&[]), "packed")), [Ungraded]);
}

const INCORRECT_SOLUTION: &str = "def double_it(n):\n    return 0\n";
const PROGRAM_KATA: &str = "program: true\ncases: [{stdout: '42'}]";

fn grade_kata(kata: &str, files: &[(&str, &str)]) -> Results {
    let course = Course::with_files(&[("cases/double.yaml", kata)]);
    files.iter().for_each(|(path, text)| _ = course.write_file(&format!("solutions/{path}"), text));
    course.run_grade(&[])
}

#[test]
fn the_file_setting_falls_back_to_other_files() {
    let results = grade_kata(
        &format!("file: labs109.py\n{DOUBLE_KATA}"),
        &[
            ("absent/labs109.py", "def other(): pass"),
            ("absent/week2.py", CORRECT_SOLUTION),
            ("commented/labs109.py", "# def double_it(n):\n"),
            ("commented/week2.py", CORRECT_SOLUTION),
            ("stub/labs109.py", "def double_it(n):\n    'Doubles n.'\n    raise NotImplementedError\n"),
            ("stub/week2.py", CORRECT_SOLUTION),
            ("both/labs109.py", CORRECT_SOLUTION),
            ("both/double.py", INCORRECT_SOLUTION),
        ],
    );
    assert_all_pass(&results);
    assert_eq!(get_kata_result(&results, "both").attention, ["labs109.py was graded, and not double.py"]);
    assert!(get_kata_result(&results, "absent").attention.is_empty());
}

#[test]
fn identical_files_are_deduplicated_unless_their_imports_differ() {
    let importing_source = "from two import TWO\ndef double_it(n): return TWO * n\n";
    let results = grade_files(&[
        ("copies/labs.py", CORRECT_SOLUTION),
        ("copies/labs (1).py", CORRECT_SOLUTION),
        ("copies/backup/labs.py", CORRECT_SOLUTION),
        ("helpers/a/labs.py", importing_source),
        ("helpers/a/two.py", "TWO = 2"),
        ("helpers/b/labs.py", importing_source),
        ("helpers/b/two.py", "TWO = 3"),
    ]);
    let copies_result = get_kata_result(&results, "copies");
    assert_passes(copies_result);
    assert_eq!((copies_result.file.as_deref(), copies_result.attention.len()), (Some("labs.py"), 0));
    assert_eq!(get_verdicts(get_kata_result(&results, "helpers")), [Ungraded; 2]);
}

#[test]
fn a_modified_copy_is_always_reported() {
    let function_files = [("s/double.py", INCORRECT_SOLUTION), ("s/double (1).py", CORRECT_SOLUTION)];
    let program_files = [("s/double.py", "print(0)"), ("s/double (1).py", "print(42)")];
    for (kata, files) in [(DOUBLE_KATA, function_files), (PROGRAM_KATA, program_files)] {
        for prefix in ["", "file: double.py\n"] {
            let results = grade_kata(&format!("{prefix}{kata}"), &files);
            assert_eq!(
                get_kata_result(&results, "s").attention,
                ["double.py was graded, and not double (1).py"],
                "{prefix}{kata}"
            );
        }
    }
    let results = grade_kata(PROGRAM_KATA, &[("s/double - Copy.py", "print(42)"), ("s/notes.py", "print(0)")]);
    assert_all_pass(&results);
}

#[test]
fn an_incorrect_extension_is_normalized_with_a_note() {
    let names = ["lab.py.txt", "lab.pyw", "lab.py ", "lab.py (1).TXT"];
    let paths = [0, 1, 2, 3].map(|index| format!("{index}/{}", names[index]));
    let mut files: Vec<_> = paths.iter().map(|path| (path.as_str(), CORRECT_SOLUTION)).collect();
    files.extend([("both/lab.py", CORRECT_SOLUTION), ("both/lab.py.txt", INCORRECT_SOLUTION)]);
    let results = grade_files(&files);
    assert_all_pass(&results);
    for (student, name) in results.students.iter().zip(names) {
        assert_eq!(student.katas[0].notes, [format!("`{name}` was graded as `lab.py`; save it with that extension")]);
        assert!(student.attention.is_empty(), "{:?}", student.attention);
    }
    assert_eq!(get_kata_result(&results, "both").attention, ["lab.py was graded, and not lab.py.txt"]);
}

#[test_with::executable(node, javac, "g++")]
#[test]
fn incorrect_extensions_and_duplicates_are_graded_in_every_language() {
    let sources = [
        ("js", "js.txt", "function doubleIt(n) { return 2 * n }"),
        ("rs", "rs ", "fn double_it(n: i32) -> i32 { 2 * n }"),
        ("java", "java.txt", "public class Lab { int doubleIt(int n) { return 2 * n; } }"),
        ("cpp", "c++", "int double_it(int n) { return 2 * n; }"),
    ];
    let course = Course::with_files(&[("cases/double.yaml", DOUBLE_KATA)]);
    for (id, extension, text) in sources {
        course.write_file(&format!("solutions/{id}/lab.{extension}"), text);
        course.write_file(&format!("solutions/{id}/lab (1).{extension}"), text);
    }
    let results = course.run_grade(&[]);
    assert_all_pass(&results);
    for (id, ..) in sources {
        assert_contains(&get_kata_result(&results, id).notes.concat(), &format!("was graded as `lab.{id}`"));
    }
}

#[test]
fn a_rename_is_suggested_only_from_the_graded_file() {
    let results = grade_files(&[
        ("other/double.py", "from old import doubel_it"),
        ("other/old.py", "def doubel_it(n): return 2 * n"),
        ("several/a.py", "def unrelated(): pass"),
        ("several/b.py", "def dubleIt(n): return 2 * n"),
        ("rust.rs", "fn doubel_it(n: i32) -> i32 { 2 * n }"),
    ]);
    assert_eq!(get_cause(&results, "other"), "double.py does not define `double_it`");
    assert_eq!(get_cause(&results, "several"), "b.py does not define `double_it`; rename `dubleIt` to `double_it`");
    assert_contains(get_cause(&results, "rust"), "rename `doubel_it` to `double_it`");
}

#[test]
fn a_failure_with_undecodable_bytes_outside_comments_is_ungraded() {
    let course = Course::with_files(&[("cases/k.yaml", "function: word\ncases: [{args: [], expected: año}]")]);
    course
        .write_file("solutions/string.py", b"# a\xf1o\ndef word():\n    return 'a\xf1o'\n")
        .write_file("solutions/comment.py", b"def word():\n    'a\xf1o'\n    return 'x' # a\xf1o\n")
        .write_file("solutions/passing.py", b"def word():\n    return 'a\xf1o' and 'a\\xf1o'\n")
        .write_file("solutions/helper/k.py", "import words\ndef word(): return words.WORD")
        .write_file("solutions/helper/words.py", b"WORD = 'a\xf1o'");
    let results = course.run_grade(&[]);
    let verdicts = ["string", "helper", "comment", "passing"].map(|id| get_verdicts(get_kata_result(&results, id)));
    assert_eq!(verdicts, [[Ungraded], [Ungraded], [WrongAnswer], [Pass]]);
    assert_contains(&get_kata_result(&results, "string").attention.concat(), "string.py, line 3");
    assert_contains(&get_kata_result(&results, "helper").attention.concat(), "words.py, line 1");
}

#[test_with::executable(node)]
#[test]
fn definitions_are_found_by_their_syntax_tree() {
    assert_all_pass(&grade_files(&[
        ("tuple/a.py", "double_it, other = (lambda n: 2 * n), None"),
        ("tuple/b.py", "# double_it"),
        ("regex/a.js", "if (1) /`/.test('');\nconst doubleIt = n => 2 * n;\nconst text = `x`;"),
        ("regex/b.js", "// function doubleIt() {}"),
    ]));
}
