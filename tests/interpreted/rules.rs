//! Source rules on code that is easy to misread.

use kata_grader::results::Verdict::{self, *};

use crate::common::{Course, assert_contains, get_kata_result, get_verdicts};
use crate::render_notebook;

/// Grades each file, whose target is `f`, on `rules`, and checks its verdicts.
#[track_caller]
fn assert_rule_verdicts(rules: &str, files: &[(&str, &str, &[Verdict])]) -> kata_grader::results::Results {
    let course = Course::with_files(&[("cases/k.yaml", &format!("function: f\ncases: {rules}"))]);
    files.iter().for_each(|(path, source, _)| _ = course.write_file(&format!("solutions/{path}"), source));
    let results = course.run_grade(&[]);
    for (path, _, expected) in files {
        let result = get_kata_result(&results, path.split('.').next().unwrap());
        assert_eq!(get_verdicts(result), *expected, "{path}: {result:#?}");
    }
    results
}

#[test]
fn a_python_import_by_function_is_an_import() {
    let both = &[RuleViolation; 2];
    assert_rule_verdicts(
        "[{forbid: {imports: [statistics]}}, {forbid: {calls: [statistics.mean]}}]",
        &[
            ("call.py", "import importlib\ndef f(x): return importlib.import_module('statistics').mean(x)", both),
            ("builtin.py", "def f(x): return __import__('statistics').mean(x)", both),
            (
                "top.py",
                "import importlib\nm = importlib.import_module(name='statistics')\ndef f(x): return m.mean(x)",
                both,
            ),
            (
                "alias.py",
                "from importlib import import_module as i\ndef f(x):\n  m = i('statistics')\n  return m.mean(x)",
                both,
            ),
            ("unused.py", "m = __import__('statistics')\ndef f(x): return __import__('math').fsum(x)", &[Pass; 2]),
        ],
    );
}

#[test]
fn a_tree_with_errors_decides_no_rule() {
    let with_loop = |statement: &str| format!("def f(x):\n    {statement}\n    for y in x: pass\n");
    let (function, has_loop) = (with_loop("pass"), &[RuleViolation, Pass]);
    let magics = ["!pip install x\nd = %pwd\nlen?", &with_loop("%load_ext it's")];
    let results = assert_rule_verdicts(
        "[{forbid: {constructs: [loop]}}, {require: {constructs: [loop]}}]",
        &[
            ("dedent.py", &with_loop("y = (x +  # a comment\n  1)"), has_loop),
            ("attribute.py", &with_loop("y = (x.\n  real)"), has_loop),
            ("splat.py", &with_loop("y = x[*[1]]"), has_loop),
            ("magics.ipynb", &render_notebook(&magics), has_loop),
            ("pasted.ipynb", &render_notebook(&[">>> def f(x):\n...     for y in x: pass"]), has_loop),
            ("unrelated.ipynb", &render_notebook(&["def g(x):\n  return (x +", &function]), has_loop),
            ("related.ipynb", &render_notebook(&["def g(x):\n  for (", "def f(x): return g(x)"]), &[Ungraded; 2]),
            (
                "macro.c",
                "#define FOR(i, n) for (int i = 0; i < n; i++)\nint f(int x) { FOR(i, 2) { x++; } return x; }",
                has_loop,
            ),
            ("braces.c", "#define END }\nint f(int x) { if (x) { x++; END for (;;); END", &[Ungraded; 2]),
        ],
    );
    assert_contains(&get_kata_result(&results, "related").attention[0], "does not understand cell 1");
    assert_contains(&get_kata_result(&results, "dedent").cases[0].message.clone().unwrap(), "line 4");
}

#[test_with::executable(node)]
#[test]
fn an_undeclared_javascript_variable_is_not_a_call() {
    assert_rule_verdicts(
        "[{forbid: {calls: [min]}}]",
        &[
            ("variable.js", "function f(a) { min = a[0]; console.log(min); return min }", &[Pass]),
            ("pattern.js", "function f(a) { [min] = a; for (min of a) console.log(min) }", &[Pass]),
            ("call.js", "function f(a) { min = Math.min(...a); return min }", &[RuleViolation]),
            ("alias.js", "function f(a) { min = Math.min; return min(...a) }", &[RuleViolation]),
        ],
    );
}

#[test_with::executable(node)]
#[test]
fn a_lambda_that_is_passed_to_itself_is_recursion() {
    let is_recursive = &[Pass, RuleViolation];
    let cpp_source =
        "int f(int n) { auto g = [](auto self, int k) -> int { return k ? self(self, k - 1) : 0; }; return g(g, n); }";
    assert_rule_verdicts(
        "[{require: {constructs: [recursion]}}, {forbid: {constructs: [recursion]}}]",
        &[
            ("cpp.cpp", cpp_source, is_recursive),
            ("python.py", "def f(n):\n  g = lambda self, k: k and self(self, k - 1)\n  return g(g, n)", is_recursive),
            ("javascript.js", "function f(n) { const g = (h, k) => k && h(h, k - 1); return g(g, n) }", is_recursive),
            ("plain.py", "def f(n): return type(type)", &[RuleViolation, Pass]),
        ],
    );
}

#[test_with::executable(node)]
#[test]
fn a_method_that_a_literal_names_is_called() {
    assert_rule_verdicts(
        "[{forbid: {calls: [sort]}}]",
        &[
            ("python.py", "def f(xs): getattr(xs, 'sort')()", &[RuleViolation]),
            ("javascript.js", "const f = xs => xs['sort']();", &[RuleViolation]),
            ("key.js", "const f = options => options['sort'];", &[Pass]),
        ],
    );
}
