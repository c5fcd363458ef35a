//! A grade does not depend on chance.

use std::collections::HashSet;

use kata_grader::results::Verdict;

use crate::common::{Course, get_message};
use crate::{assert_all_pass, create_course, grade_files};

/// The student is the reference, with a demonstration at the top level.
fn assert_matches_reference(extension: &str, reference: &str, demonstration: &str) {
    let kata = format!(
        "function: roll\nreference: k/reference.{extension}\ncases: [{{args: [2]}}, {{args: [3]}}, {{args: [4]}}]"
    );
    let course = create_course(&kata, &[(&format!("s.{extension}"), &format!("{reference}\n{demonstration}"))]);
    assert_all_pass(&course.write_file(&format!("cases/k/reference.{extension}"), reference).run_grade(&[]));
}

#[test_with::executable(node)]
#[test]
fn generators_are_seeded_before_each_case() {
    let python_source =
        "import random\ndef roll(n): return [random.random() + random.Random().random() for _ in range(n)]";
    assert_matches_reference("py", python_source, "print(roll(2))");
    let reseeding_source = "def roll(n):\n    from random import random, seed\n    seed()\n    return random()";
    assert_matches_reference("py", reseeding_source, "print(roll(2))");
    assert_matches_reference(
        "js",
        "const roll = n => Array.from({ length: n }, Math.random);",
        "console.log(roll(2));",
    );
}

#[test]
#[ignore = "needs NumPy"]
fn numpy_generators_are_seeded_before_each_case() {
    let source = "import numpy as np\ndef roll(n): return np.random.rand(n) + np.random.default_rng().random(n)";
    assert_matches_reference("py", source, "print(roll(2))");
}

#[test_with::executable(node)]
#[test]
fn a_teachers_generator_is_not_reseeded() {
    let generators = [
        ("py", "import random\ndef generate(seed): return [random.randrange(2)]"),
        ("js", "const generate = seed => [Math.round(Math.random())];"),
    ];
    for (extension, source) in generators {
        let course = Course::with_files(&[
            (
                "cases/k.yaml",
                &format!(
                    "function: f\nreference: k/reference.py\ncases: [{{generate: k/generate.{extension}, count: 20}}]"
                ),
            ),
            (&format!("cases/k/generate.{extension}"), source),
            ("cases/k/reference.py", "def f(n): return n"),
            ("solutions/zero.py", "def f(n): return 0"),
            ("solutions/one.py", "def f(n): return 1"),
        ]);
        assert!(
            course
                .run_grade(&[])
                .students
                .iter()
                .all(|student| student.katas[0].cases[0].verdict == Verdict::WrongAnswer)
        );
    }
}

#[test]
fn default_hashes_are_the_same_in_every_process() {
    let source = "class Item: pass\ndef f(): return [hash(item) for item in [Item(), Item(), None, Item]]";
    let paths: Vec<_> = (0..20).map(|index| format!("s{index}/main.py")).collect();
    let files: Vec<_> = paths.iter().map(|path| (&path[..], source)).collect();
    let runs = [(); 2].map(|()| grade_files("function: f\ncases: [{args: [], expected: []}]", &files));
    let messages: HashSet<_> =
        runs.iter().flat_map(|results| &results.students).map(|student| get_message(&student.katas[0], 0)).collect();
    assert_eq!(messages.len(), 1, "{messages:#?}");
}
