//! `extends`, `package`, `allow` and `top_level_code`, in every language.

use kata_grader::results::Verdict::{self, *};

use crate::common::{Course, assert_contains, get_kata_result, get_message, get_verdicts};
use crate::grade_files;

/// The kata's first case is a rule. Each student's id starts with its expected result.
#[track_caller]
fn assert_verdicts_match_ids(kata: &str, files: &[(&str, &str)]) -> kata_grader::results::Results {
    let results = grade_files(kata, files);
    let verdicts: [(&str, Verdict); 3] = [("pass", Pass), ("fail", RuleViolation), ("ungraded", Ungraded)];
    for student in &results.students {
        let expected = verdicts.iter().find(|(prefix, _)| student.id.starts_with(prefix)).unwrap().1;
        assert_eq!(get_verdicts(&student.katas[0])[0], expected, "{}: {:#?}", student.id, student.katas[0]);
    }
    results
}

#[test_with::executable(node, javac)]
#[test]
fn extends_follows_every_kind_of_inheritance() {
    let results = assert_verdicts_match_ids(
        "class: Circle\ncases: [{require: {extends: [Shape]}}]",
        &[
            ("pass1/circle.py", "from shapes import Round as R\nclass Circle(R[int]): r = 1"),
            (
                "pass1/shapes.py",
                "import typing\nclass Shape: pass\nclass Round(Shape, typing.Generic[typing.AnyStr]): pass",
            ),
            ("fail1.py", "class Shape: pass\nclass Circle(object): r = 1"),
            ("ungraded1.py", "import collections\nclass Circle(collections.Counter): r = 1"),
            (
                "pass2.js",
                "function Shape() {}\nfunction Circle() { this.r = 1 }\nCircle.prototype = Object.create(Shape.prototype);",
            ),
            ("fail2.js", "class Shape {}\nclass Circle { r = 1 }"),
            (
                "pass3.ts",
                "interface Shape<T> {}\ninterface Round extends Shape<1> {}\nclass Circle implements Round { r = 1 }",
            ),
            ("pass4/Circle.java", "class Circle extends Round { int r; Circle() { r = 1; } }"),
            ("pass4/Round.java", "interface Shape {}\nclass Round implements Shape {}"),
            ("fail4.java", "interface Shape {}\nclass Circle { int r; }"),
            ("pass5.rs", "trait Shape {}\nstruct Circle;\nimpl Shape for Circle {}"),
            ("fail5.rs", "#[derive(Clone)]\nstruct Circle;"),
            ("pass6.cpp", "struct Shape {};\nstruct Round : Shape {};\nclass Circle : public Round { int r; };"),
        ],
    );
    assert_contains(get_message(get_kata_result(&results, "fail1"), 0), "line 2: inheritance from `Shape` is required");
    let derived = ("pass.rs", "#[derive(Debug, Clone)]\nstruct Circle;");
    assert_verdicts_match_ids("class: Circle\ncases: [{require: {extends: Clone}}]", &[derived]);
}

#[test_with::executable(javac)]
#[test]
fn package_applies_to_java() {
    let class = "class A { static int f() { return 1; } }";
    assert_verdicts_match_ids(
        "function: f\ncases: [{require: {package: geometry.plane}}]",
        &[
            ("pass1/A.java", &format!("package geometry.plane;\n{class}")),
            ("fail1/A.java", &format!("package geometry;\n{class}")),
            ("fail2/A.java", class),
            ("pass2.py", "def f(): return 1"),
        ],
    );
}

#[test_with::executable(node, javac)]
#[test]
fn allow_makes_any_other_import_a_violation() {
    let results = assert_verdicts_match_ids(
        "function: f\ncases: [{allow: {imports: [math, os.path, java.util.List, std::cmp, vector]}}, {args: [], expected: 1}]",
        &[
            (
                "pass1/main.py",
                "import math, os.path, random\nfrom helper import g\ndef f(): return g(math.pi, os.path.sep)",
            ),
            ("pass1/helper.py", "def g(*_): return len([1])"),
            ("fail1.py", "from statistics import mean\ndef f(): return mean([1])"),
            ("fail2.py", "import os.path\ndef f(): return os.getcwd() and 1"),
            ("fail3.js", "const util = require('util');\nconst f = () => util.format('') || 1;"),
            ("pass3/main.js", "const { one } = require('./one');\nconst f = () => Math.abs(one);"),
            ("pass3/one.js", "exports.one = 1;"),
            ("pass4.java", "import java.util.*;\nclass A { static int f() { return Math.abs(List.of(1).size()); } }"),
            ("fail4.java", "class A { static int f() { return java.util.Set.of(1).size(); } }"),
            ("pass5.rs", "use std::cmp::max;\nfn f() -> i32 { max(1, 0) }"),
            ("fail5.rs", "use std::collections::HashSet;\nfn f() -> usize { HashSet::from([1]).len() }"),
            ("pass6.cpp", "#include <vector>\nusing namespace std;\nint f() { return vector<int>{1}.size(); }"),
            ("fail6.c", "#include <string.h>\nint f(void) { return strlen(\"a\"); }"),
        ],
    );
    assert_contains(get_message(get_kata_result(&results, "fail1"), 0), "`statistics.mean` is not allowed");
}

#[test_with::executable(node)]
#[test]
fn top_level_code_is_anything_but_definitions_imports_and_constants() {
    let (python, javascript) = ("def f(): return 1\n", "function f() { return 1 }\n");
    let python_declarations = "'doc'\ntry: import re\nexcept ImportError: re = None\nWORD = re.compile('a')\nsize = 2 * 3\n\
                               g = lambda: f()\nif __name__ == '__main__':\n    print(f())";
    let javascript_declarations = "const fs = require('fs'), seen = new Map(), g = () => f();\nmodule.exports = { f };\n\
                                   if (require.main === module) console.log(f());";
    assert_verdicts_match_ids(
        "function: f\ncases: [{forbid: {constructs: [top_level_code]}}, {args: [], expected: 1}]",
        &[
            ("pass1.py", &format!("{python}{python_declarations}")),
            ("fail1.py", &format!("{python}print(f())")),
            ("fail2.py", &format!("{python}result = f()")),
            ("fail3.py", &format!("{python}if True:\n    for _ in []: pass")),
            ("pass4.js", &format!("{javascript}{javascript_declarations}")),
            ("fail4.js", &format!("{javascript}console.log(f());")),
            ("fail5.js", &format!("{javascript}const result = f();")),
            ("pass6.ts", &format!("{javascript}enum E {{ A }}\nexport type T = 1;\nclass C {{ private n = 1 }}")),
        ],
    );
}

#[test]
fn an_invalid_rule_is_an_error_with_its_line() {
    let rules = [
        ("require: {extends: [Shape]}", "needs `class` or `defines`"),
        ("forbid: {package: a}", "package"),
        ("allow: {}", "`allow` needs `imports`"),
    ];
    for (rule, message) in rules {
        let output =
            Course::with_files(&[("cases/k.yaml", &format!("function: f\ncases:\n  - {rule}"))]).run_kata(&["check"]);
        [message, "k.yaml:3"]
            .iter()
            .for_each(|text| assert_contains(&format!("{}{}", output.stdout, output.stderr), text));
    }
}
