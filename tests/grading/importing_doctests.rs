//! `kata import doctest`, compared with Python's own `doctest` on right and wrong solutions.

use crate::common::{Course, assert_contains, assert_passes, build_python_command};

/// A function's name, its examples, and bodies for its parameter `x`. The first body is the teacher's.
const FUNCTIONS: &[(&str, &str, &[&str])] = &[
    (
        "pair",
        ">>> pair(4)\n[4, 4]\n>>> pair(0)\n[]",
        &[
            "return [x, x] if x else []",
            "return (x, x) if x else []",
            "return (y for y in [x, x] if y)",
            "return [x / 1, x / 1] if x else []",
            "print('debug'); return [x, x] if x else []",
        ],
    ),
    ("mixed", ">>> mixed(2)\n1\n>>> mixed(3)\n1.5", &["return x / 2 if x % 2 else x // 2", "return x / 2"]),
    (
        "record",
        ">>> record(1)\n({1: 'a'}, [True])",
        &["return {x: 'a'}, [True]", "return [{x: 'a'}, [True]]", "return {'1': 'a'}, [True]"],
    ),
    ("find", ">>> find(1)\n1\n>>> find(0)", &["return x or None", "return x", "return x or print('none')"]),
    (
        "grow",
        ">>> items = [1]\n>>> grow(items)\n>>> items\n[1, 1]",
        &["x.append(1)", "x.append(1); return x", "x.append(1.0)", "x.append(1); print()  or print(1)"],
    ),
    ("asserted", ">>> assert asserted(1) == 2", &["return 2", "return 3"]),
    ("last", ">>> last(2)\n4\n>>> _ + 1\n5", &["return 2 * x", "return 5"]),
    (
        "echo",
        ">>> for n in [1, 0]:\n...     echo(n)\n'1'",
        &["return str(x) if x else None", "return x or None", "return str(x)"],
    ),
    (
        "accent",
        ">>> accent(1)\n\\u00e9 \\xe9\n>>> accent(2)\n\\351 é",
        &["print('é é')", "print('e e')", "print('é é'); return 1"],
    ),
    ("quoted", ">>> quoted('\\u00e9')\n'\\u00e9!'", &["return x + '!'", "print(x + '!')"]),
    ("tabbed", ">>> print('a\\tb', tabbed(1))\na        b 1", &["return x", "return 2"]),
    ("spaced", ">>> spaced(1)  # doctest: +NORMALIZE_WHITESPACE\na b\n  c", &["print('a\\tb c')", "print('ab c')"]),
    ("elided", ">>> elided(9)  # doctest: +ELLIPSIS\n[0, ..., 8]", &["return list(range(x))", "return [0, 1, 9]"]),
    (
        "failing",
        ">>> failing(0)\nTraceback (most recent call last):\nValueError: zero\n>>> failing(1)\n1",
        &[
            "if x: return x\n    raise ValueError('zero')",
            "if x: return x\n    raise ValueError('other')",
            "if x: return x\n    raise KeyError('zero')",
        ],
    ),
    ("indirect", ">>> indirect(1)\n1", &["return show(x)", "return x", "return 2"]),
    ("gcd", ">>> gcd(4) == floor(pi) + 1\nTrue", &["return x", "return 0"]),
    (
        "scaled",
        ">>> from lab import scaled\n>>> from units import FACTOR\n>>> scaled(1) - FACTOR\n0",
        &["return helper.scale(x)", "return x"],
    ),
];
const PREAMBLE: &str = "from math import *\nimport helper\n\ndef show(x):\n    print(x)\n";
const HELPER_FILES: [(&str, &str); 3] = [
    ("helper.py", "from units import FACTOR\ndef scale(x):\n    return FACTOR * x\n"),
    ("units/__init__.py", "from .table import FACTOR\n"),
    ("units/table.py", "FACTOR = 3\n"),
];
/// Prints, for each variant's directory and each function, whether its doctest passes.
const DOCTEST_RUNNER: &str = "
import doctest, runpy, sys, types
for index in range(int(sys.argv[1])):
    lab = sys.modules['lab'] = types.ModuleType('lab')
    vars(lab).update(runpy.run_path(f'solutions/{index}/lab.py'))
    for name in sys.argv[2:]:
        test = doctest.DocTestParser().get_doctest(vars(lab)[name].__doc__, dict(vars(lab)), name, None, 0)
        print(index, name, str(doctest.DocTestRunner(verbose=False).run(test, out=len).failed == 0).lower())
";

/// The file in which each function has the body `variant_index`, or is a stub if it has fewer.
fn build_variant(variant_index: usize) -> String {
    let build_function = |(name, examples, bodies): &(&str, &str, &[&str])| {
        let body = bodies.get(variant_index).unwrap_or(&"pass");
        format!("\ndef {name}(x):\n    \"\"\"\n    {}\n    \"\"\"\n    {body}\n", examples.replace('\n', "\n    "))
    };
    PREAMBLE.to_owned() + &FUNCTIONS.iter().map(build_function).collect::<String>()
}

#[test]
fn imported_katas_give_the_verdicts_of_doctest() {
    const VARIANT_COUNT: usize = 6;
    let course = Course::with_files(&HELPER_FILES);
    course.write_file("lab.py", build_variant(0));
    (0..VARIANT_COUNT)
        .for_each(|index| _ = course.write_file(&format!("solutions/{index}/lab.py"), build_variant(index)));
    let run = course.run_kata(&["import", "doctest", "lab.py"]);
    assert_eq!((run.status, &run.stderr[..]), (0, ""));
    assert_contains(&run.stdout, "cases/lab/units/table.py: support");
    assert_contains(&course.read_file("cases/pair.yaml"), "returns: list[int]");

    let results = course.run_grade(&[]);
    results.students[0].katas.iter().for_each(assert_passes);
    let verdicts = results.students.iter().flat_map(|student| {
        student
            .katas
            .iter()
            .map(|kata| format!("{} {} {}", student.id, kata.kata, kata.score.unwrap() == kata.max_score))
    });
    let mut command = build_python_command();
    command.current_dir(course.get_path("")).args(["-c", DOCTEST_RUNNER, &VARIANT_COUNT.to_string()]);
    let output = command.args(results.katas.iter().map(|kata| &kata.name)).output().unwrap();
    let doctest_verdicts = String::from_utf8(output.stdout).unwrap();
    assert_eq!(
        doctest_verdicts.lines().count(),
        VARIANT_COUNT * FUNCTIONS.len(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let disagreements: Vec<_> =
        verdicts.zip(doctest_verdicts.lines()).filter(|(actual, expected)| actual != expected).collect();
    assert_eq!(disagreements, []);
}

#[test]
fn a_starter_file_is_imported_without_its_solutions() {
    let starter = "def double[T=int](x: T):\n    '>>> double(2)\\n4'\n\ndef shout(x):\n    \"\"\"Prints x.\n    >>> shout(1)\n    1\n    \"\"\"\n\n\
                   def row(x):\n    \"\"\"\n    >>> row(1)\n    a\\tb\n    \"\"\"\n";
    let solution = "def double(x): return 2 * x\ndef shout(x): print(x)\ndef row(x): print('a\\tb')\n";
    for starter in [starter, &starter.replace("[T=int]", "")] {
        let course = Course::with_files(&[("lab.py", starter), ("solutions/a.py", solution)]);
        let run = course.run_kata(&["import", "doctest", "lab.py"]);
        assert_eq!(run.stdout.lines().count(), 3, "{run:#?}");
        course.run_grade(&[]).students[0].katas.iter().for_each(assert_passes);
    }
}
