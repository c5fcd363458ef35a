//! Data files that are for hidden cases reach neither a student's feedback nor the kit.

use kata_grader::results::Verdict::{Pass, WrongAnswer};

use crate::common::{Course, assert_contains, get_kata_result, get_message, get_verdicts};

const PRINT_ALL_FILES: &str =
    "import glob\ndef g():\n    print([open(name).read() for name in glob.glob('*.txt')])\n    return 0\n";

fn export_kit(course: &Course) -> String {
    let output = course.run_kata(&["export", "kit", "kit", "--language", "python"]);
    assert_eq!(output.status, 0, "{output:#?}");
    for entry in
        walkdir::WalkDir::new(course.get_path("kit")).into_iter().flatten().filter(|entry| entry.path().is_file())
    {
        assert!(!std::fs::read_to_string(entry.path()).unwrap().contains("SECRET"), "{entry:?}");
    }
    output.stdout
}

#[test]
fn a_file_that_one_kata_hides_is_hidden_in_every_kata() {
    let course = Course::with_files(&[
        ("course.yaml", "defaults: {data: [pub.txt, sec.txt]}"),
        ("cases/pub.txt", "PUBLIC"),
        ("cases/sec.txt", "SECRET"),
        (
            "cases/f.yaml",
            "function: f\ncases: [{args: [pub.txt], expected: 6}, {args: [sec.txt], expected: 6, hidden: true}]",
        ),
        ("cases/g.yaml", "function: g\ncases: [{args: [], expected: 1}]"),
        ("solutions/s/g.py", PRINT_ALL_FILES),
    ]);
    for arguments in [&["--kata", "g"], &["--cases", "cases/g.yaml"]] {
        assert_contains(get_message(get_kata_result(&course.run_grade(arguments), "s"), 0), "['PUBLIC']");
    }
    assert_contains(get_message(&course.run_grade(&[]).students[0].katas[1], 0), "['PUBLIC']");
    assert_contains(&export_kit(&course), "kit/cases/g/data/pub.txt");
}

#[test]
fn a_hidden_case_names_a_file_by_its_stem_or_declares_it() {
    for header in ["data: [small.txt, big.txt]", "data: small.txt\nhidden_data: big.txt"] {
        let cases = "[{args: [small], expected: 5}, {args: [big], expected: 6, hidden: true}]";
        let course = Course::with_files(&[
            ("cases/k.yaml", &format!("function: size\n{header}\ncases: {cases}")),
            ("cases/small.txt", "hello"),
            ("cases/big.txt", "SECRET"),
            ("solutions/right.py", "def size(name):\n    return len(open(name + '.txt').read())\n"),
            ("solutions/prints.py", &PRINT_ALL_FILES.replace("g()", "size(name)")),
        ]);
        let results = course.run_grade(&[]);
        assert_eq!(get_verdicts(get_kata_result(&results, "right")), [Pass; 2]);
        assert_contains(get_message(get_kata_result(&results, "prints"), 0), "['hello']");
        assert_contains(&export_kit(&course), "kit/cases/k/data/small.txt");
    }
}

#[test]
fn a_file_that_is_withheld_by_mistake_costs_no_points() {
    let course = Course::with_files(&[
        (
            "cases/k.yaml",
            "function: is_word\ndata: words.txt\ncases: [{args: [a], expected: true}, {args: [words], expected: false, hidden: true}]",
        ),
        ("cases/words.txt", "a b"),
        ("solutions/right.py", "def is_word(word):\n    return word in open('words.txt').read().split()\n"),
        ("solutions/wrong.py", "def is_word(word):\n    return False\n"),
    ]);
    let results = course.run_grade(&[]);
    assert_eq!(get_verdicts(get_kata_result(&results, "right")), [Pass; 2]);
    assert_eq!(get_verdicts(get_kata_result(&results, "wrong")), [WrongAnswer, Pass]);
}
