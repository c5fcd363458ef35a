//! Source rules in each language.

use std::sync::Arc;

use super::registry::find_by_path;
use crate::model::{Construct, File, RuleSet, SourceRule};
use crate::source::{RuleError, SourceFile, Violation, check_rule};

/// `rule` is `forbid` or `require`, then `calls`, `imports` or `constructs`, then names. `text` is the main file, and
/// then each other file after a line `--- path`. The target is the class `Box` if there is one, else a program if there
/// is a `main`, else the function `f`.
fn check_rule_text(extension: &str, rule: &str, text: &str) -> Result<Vec<Violation>, RuleError> {
    let read_source = |part: &str| {
        let (path, text) = part.split_once('\n').unwrap();
        let file = File { path: path.to_owned(), bytes: text.as_bytes().into() };
        Arc::new(find_by_path(path).unwrap().read_source(&file))
    };
    let sources: Vec<Arc<SourceFile>> = format!("a.{extension}\n{text}").split("\n--- ").map(read_source).collect();
    let words: Vec<_> = rule.split(' ').map(str::to_owned).collect();
    let mut rule_set = RuleSet::default();
    match &*words[1] {
        "calls" => rule_set.calls = words[2..].to_vec(),
        "imports" => rule_set.imports = words[2..].to_vec(),
        _ => rule_set.constructs = words[2..].iter().map(|name| Construct::from_name(name).unwrap()).collect(),
    }
    let mut rule = SourceRule::default();
    *(if words[0] == "forbid" { &mut rule.forbid } else { &mut rule.require }) = rule_set;
    let symbols: &[&str] = match text {
        _ if text.contains(" Box") => &["Box"],
        _ if text.contains("main(") && !text.contains(" f(") => &[],
        _ => &["f"],
    };
    check_rule(&sources, &sources[0], symbols, &rule, &Default::default())
}

/// Each case is a rule, whether every item of it is violated or else none, and the text.
#[track_caller]
fn assert_rule_cases(extension: &str, cases: &[(&str, bool, &str)]) {
    let describe_failure = |(rule, is_violated, text): &(&str, bool, &str)| {
        let expected_count = if *is_violated { rule.split(' ').count() - 2 } else { 0 };
        let result = check_rule_text(extension, rule, text);
        (result.as_ref().map(Vec::len) != Ok(expected_count)).then(|| format!("{rule}: {text:?}\n    {result:?}\n"))
    };
    let failures: String = cases.iter().filter_map(describe_failure).collect();
    assert!(failures.is_empty(), "{failures}");
}

const FORBID_SORT: &str = "forbid calls sort";
const FORBID_LOOP: &str = "forbid constructs loop";
const FORBID_GLOBAL: &str = "forbid constructs global";
const FORBID_PUBLIC_FIELD: &str = "forbid constructs public_field";
const FORBID_RECURSION: &str = "forbid constructs recursion";
const REQUIRE_RECURSION: &str = "require constructs recursion";

#[test]
fn a_violation_names_its_file_and_line() {
    let text = "from util import g\ndef f(xs): return g(xs)\n--- util.py\n\ndef g(xs):\n    return sorted(xs)";
    let messages = ["forbid calls sorted", REQUIRE_RECURSION]
        .map(|rule| check_rule_text("py", rule, text).unwrap()[0].to_string());
    assert_eq!(
        messages,
        [
            "util.py, line 3: a call of `sorted` is not allowed",
            "a.py, line 2: recursion is required, and was not found"
        ]
    );
    assert!(matches!(check_rule_text("py", FORBID_LOOP, "def g(): pass"), Err(RuleError::SymbolNotFound { .. })));
}

#[test]
fn python_rules_resolve_names() {
    assert_rule_cases(
        "py",
        &[
            ("forbid calls sort list.sort", true, "def f(xs): xs.sort()"),
            (FORBID_SORT, false, "def f(xs):\n    'xs.sort()' # xs.sort()\ndef g(xs): xs.sort()\nprint([].sort())"),
            (FORBID_SORT, false, "def sort(xs): pass\ndef f(xs): sort(xs)"),
            (FORBID_SORT, true, "def sort(xs): xs.sort()\ndef f(xs): sort(xs)"),
            (
                FORBID_SORT,
                false,
                "class A:\n    def sort(self): pass\ndef f(xs): A().sort(); a = A(); a.sort(); xs.sort()",
            ),
            (FORBID_SORT, true, "class A:\n    def sort(self): pass\ndef f(xs): xs.sort()"),
            (FORBID_SORT, true, "class Box:\n    def __init__(self): self.xs = []\n    def sort(self): self.xs.sort()"),
            (
                FORBID_SORT,
                true,
                "class Solution:\n    def sort(self, xs): xs.sort()\n    def f(self, xs): self.sort(xs)",
            ),
            (FORBID_SORT, false, "from .util import sort\ndef f(xs): sort(xs)\n--- util.py\ndef sort(xs): pass"),
            (FORBID_SORT, false, "import lib.util\ndef f(xs): lib.util.sort(xs)\n--- lib/util.py\ndef sort(xs): pass"),
            (
                FORBID_SORT,
                false,
                "from util import *\ndef f(xs): sort(xs)\n--- util.py\nfrom a import *\ndef sort(xs): pass",
            ),
            (FORBID_SORT, false, "def f(xs): xs.sort()\ndef f(xs): pass"),
            ("forbid calls nlargest heapq.nlargest", true, "from heapq import nlargest as g\ndef f(xs): g(1, xs)"),
            ("forbid calls heapq.nlargest", true, "from heapq import *\ndef f(xs): nlargest(1, xs)"),
            ("forbid calls sorted sum max", true, "g = sorted\ndef f(xs): g(map(sum, xs)); f'{max(xs)}'"),
            ("forbid calls max", true, "def f(xs):\n    max = max(xs)"),
            ("forbid calls sum", true, "def main(): pass\nsum = sum([1])"),
            (
                "forbid calls sum max min len",
                false,
                "def f(xs, len=0, *min):\n    sum = 0\n    for max in xs: sum += max\n    g(sum, len, min, max=xs.max)",
            ),
            (
                "forbid calls sum max min",
                false,
                "import sys\ndef f(xs):\n    return [sum for sum in xs], lambda min: min, sys.float_info.max",
            ),
            ("forbid calls max min", false, "def f(xs):\n    match xs:\n        case [max, *min]: return max, min"),
            (
                "forbid calls list str",
                false,
                "def f(xs: list[str]) -> list:\n    return isinstance(xs, (list, str)) or type(xs) == list",
            ),
            ("require calls helper", false, "def helper(): pass\ndef f(): helper()"),
            ("require calls helper", true, "def helper(): pass\ndef f(): pass"),
            (
                "forbid imports itertools os",
                true,
                "import itertools as it\ndef f():\n    import os.path\n    it.count()",
            ),
            (
                "forbid imports itertools random",
                false,
                "import itertools, numpy\ndef f(): numpy.random.rand()\ndef g(): itertools.count()",
            ),
            (
                "forbid imports itertools re",
                false,
                "from itertools import *\nfrom re import *\nfrom math import *\ndef f(x): sqrt(len(x))",
            ),
            (
                "forbid imports itertools re",
                true,
                "from itertools import *\nfrom re import *\ndef f(x): chain(findall(x))",
            ),
            (
                FORBID_LOOP,
                true,
                "class A:\n    def g(self):\n        while 1: pass\ndef make(): return A()\ndef f(): make().g()",
            ),
            (
                FORBID_LOOP,
                false,
                "class A:\n    def append(self):\n        while 1: pass\ndef f(xs): xs.append([x for x in xs])",
            ),
            (
                FORBID_LOOP,
                false,
                "class A:\n    def __repr__(self):\n        while 1: pass\ndef f(): A()\nfor x in []: f()",
            ),
            ("forbid constructs comprehension global", true, "def f(xs):\n    global n\n    return sum(x for x in xs)"),
            (FORBID_GLOBAL, false, "N = 1\ndef f(): return N"),
            (REQUIRE_RECURSION, false, "def f(n): return g(n)\ndef g(n): return h(n)\ndef h(n): return g(n)"),
            (REQUIRE_RECURSION, false, "def f(n):\n    def go(n): return go(n)\n    return go(n)"),
            (REQUIRE_RECURSION, false, "f = memoize(lambda n: f(n - 1))"),
            (REQUIRE_RECURSION, false, "class Box:\n    def size(self): return self.left.size()"),
            (REQUIRE_RECURSION, true, "def f(n): return g(n) + g(n)\ndef g(n): f.calls += 1\ndef h(n): h(n)"),
            (FORBID_RECURSION, true, "def f(xs): return map(f, xs)"),
            (FORBID_RECURSION, false, "class Box(Base):\n    def pop(self): self.xs.pop(); super().pop(); pop()"),
            (FORBID_RECURSION, false, "def f(n): pass\nf = memoize(f)"),
            (FORBID_PUBLIC_FIELD, true, "class Box:\n    def __init__(self): self.size = 0"),
            (
                FORBID_PUBLIC_FIELD,
                false,
                "class Node:\n    next = None\nclass Box:\n    MAX = 1\n    def __init__(self): self._top = Node(); self.size = 0\n    @property\n    def size(self): pass",
            ),
        ],
    );
}

#[test]
fn javascript_rules_resolve_names() {
    assert_rule_cases(
        "js",
        &[
            ("forbid calls sort Array.prototype.sort", true, "const f = xs => `${[...xs].sort()}`"),
            (FORBID_SORT, true, "function f(xs) { Array.prototype.sort.call(xs) }"),
            (FORBID_SORT, true, "exports.sort = xs => xs.sort(); module.exports.f = xs => exports.sort(xs)"),
            (
                FORBID_SORT,
                false,
                "function f(xs) { return sort(xs) } function sort(xs) { /* xs.sort() */ } const g = xs => xs.sort()",
            ),
            (FORBID_SORT, false, "const util = { sort() {}, other(xs) { [].sort() } }; const f = xs => util.sort(xs)"),
            (FORBID_SORT, false, "module.exports = { sort(xs) {}, f(xs) { this.sort(xs) } }"),
            (
                FORBID_SORT,
                false,
                "const { sort } = require('./util'); const f = xs => sort(xs)\n--- util.js\nfunction sort() {}\nmodule.exports = { sort }",
            ),
            (
                FORBID_SORT,
                true,
                "import g from './my-util.js'; export default xs => g(xs)\n--- my-util.js\nexport default function (xs) { xs.sort() }",
            ),
            ("forbid calls max Math.max", true, "const { max: m } = Math; const f = xs => m(...xs)"),
            (
                "forbid calls max map min",
                false,
                "function f({ max }, ...min) { return g(max, min, new Map(), { map: max.max }) }",
            ),
            (
                "forbid imports lodash fs",
                true,
                "const { sortBy } = require('lodash'); function f() { sortBy(require('node:fs')) }",
            ),
            ("forbid imports lodash", false, "import _ from 'lodash'; function f(_) { _.x() }"),
            (FORBID_LOOP, true, "class A { g() { do {} while (1) } } function f() { new A().g() }"),
            (FORBID_LOOP, false, "function f(xs) { xs.forEach(g) } for (;;);"),
            (FORBID_GLOBAL, true, "let n = 0; function f() { n++ }"),
            (FORBID_GLOBAL, false, "let n = 0, m = 1; function f() { let n; return () => { n = m } }"),
            (REQUIRE_RECURSION, false, "const f = function go(n) { return go(n - 1) }"),
            (FORBID_RECURSION, true, "class Box { a() { this.b() } b() { this.a() } }"),
            (FORBID_RECURSION, false, "function f() {} exports.f = function () { return f() }"),
            (FORBID_PUBLIC_FIELD, true, "function Box() { this.size = 0 }"),
            (FORBID_PUBLIC_FIELD, false, "class Box { #xs = []; constructor() { this._size = 0 } }"),
        ],
    );
}

#[test]
fn java_rules_resolve_names() {
    assert_rule_cases(
        "java",
        &[
            (
                "forbid calls sort Collections.sort java.util.Collections.sort",
                true,
                "import java.util.*; class A { void f(List<T> xs) { Collections.sort(xs); } }",
            ),
            (
                "forbid calls Arrays.sort",
                true,
                "import static java.util.Arrays.sort; class A { void f(int[] xs) { sort(xs); } }",
            ),
            ("forbid calls Collections.sort", false, "class A { void f(List<T> xs) { xs.sort(null); } }"),
            (
                FORBID_SORT,
                true,
                "class A { void sort(List<T> xs) { xs.sort(null); } void f(List<T> xs) { sort(xs); } }",
            ),
            (
                FORBID_SORT,
                false,
                "class A { void sort() {} void f() { sort(); this.sort(); A.sort(); } static void main(String[] a) { Arrays.sort(a); } }",
            ),
            (
                FORBID_SORT,
                false,
                "import util.B; class A { void f(B b) { b.sort(); B.sort(); } }\n--- util/B.java\npackage util; class B extends C {} class C { static void sort() {} }",
            ),
            ("forbid calls max Math.max", true, "class A { int f(S s) { int max = s.reduce(Math::max); } }"),
            ("forbid calls max", false, "class A extends B { int f() { return g(max, this.max); } }"),
            (
                "forbid imports java.util java.util.Arrays Arrays",
                true,
                "import java.util.*; class A { void f() { Arrays.fill(); } }",
            ),
            (
                "forbid imports java.util java.io",
                false,
                "import java.util.*; import java.io.*; class A { <T> void f(T t, String s) { Math.abs(1); } void main() { new Scanner(); } }",
            ),
            (
                FORBID_LOOP,
                true,
                "class A { void f(I i) { g(new B()); i.run(); } } interface I { void run(); } class B implements I { public void run() { for (;;); } }",
            ),
            (FORBID_LOOP, false, "class Box { void g() {} public static void main(String[] a) { for (;;); } }"),
            (FORBID_GLOBAL, true, "class A { static int n; void f() { n++; } }"),
            (
                FORBID_GLOBAL,
                false,
                "class A { static final int N = 1; static int n; int m; int f(int n) { return N + n + m; } }",
            ),
            (
                REQUIRE_RECURSION,
                false,
                "class A { int f(int n) { return f(n, 1); } int f(int n, int m) { return f(n - 1, m); } }",
            ),
            (REQUIRE_RECURSION, true, "class Box { List<T> xs; int size() { return xs.size(); } }"),
            (
                FORBID_RECURSION,
                false,
                "class A { int f(int n) { return f(n, 1) + f(1L); } int f(long n) {} int f(int n, int m) { return 1; } }",
            ),
            (FORBID_RECURSION, true, "class Box { Box next; int size() { return next.size(); } }"),
            (FORBID_PUBLIC_FIELD, true, "class Box { public int size; }"),
            (
                FORBID_PUBLIC_FIELD,
                false,
                "class Box { public static final int N = 1; private Node top; class Node { public int x; } }",
            ),
        ],
    );
}

#[test]
fn rust_rules_resolve_names() {
    assert_rule_cases(
        "rs",
        &[
            ("forbid calls sort sum", true, "fn f(xs: &mut [u8]) { xs.sort(); xs.iter().sum::<u8>(); }"),
            (
                "forbid calls max sum println!",
                true,
                "fn f(xs: &[u8]) { println!(\"{} {}\", std::cmp::max(1, 2), xs.iter().sum::<u8>()); }",
            ),
            (
                FORBID_SORT,
                false,
                "fn sort() {} fn f() { sort(); println!(\"sort() {:?}\", sort()); } #[cfg(test)] mod t { fn sort() { v.sort() } }",
            ),
            (FORBID_SORT, true, "struct Box { xs: Vec<u8> } impl Box { fn sort(&mut self) { self.xs.sort() } }"),
            (
                FORBID_SORT,
                false,
                "mod util; use crate::util::sort as s; fn f() { s(); util::sort(); }\n--- util.rs\npub fn sort() {}",
            ),
            (FORBID_SORT, false, "mod m { pub fn sort() {} } fn f() { m::sort(); }"),
            ("forbid calls max cmp::max", true, "use std::cmp::{self, max as m}; fn f(xs: I) { xs.fold(0, m); }"),
            (
                "forbid calls max min len",
                false,
                "fn f(s: S, (min, _): P) { if let Some(max) = s.len { g(max, min, S { max }); assert!(h(|len| len)) } }",
            ),
            ("forbid imports std::collections HashMap", true, "fn f() { std::collections::HashMap::new(); }"),
            ("forbid imports std::collections", false, "use std::collections::*; fn f() -> Vec<u8> { Vec::new() }"),
            (FORBID_LOOP, true, "macro_rules! m { () => { for i in 0..1 {} } } fn f() { m!(); }"),
            (FORBID_LOOP, false, "fn f() {} fn main() { loop {} }"),
            (FORBID_GLOBAL, true, "static mut N: u8 = 0; fn f() { unsafe { N += 1 } }"),
            (FORBID_GLOBAL, false, "static N: u8 = 0; fn f() -> u8 { N }"),
            (REQUIRE_RECURSION, false, "fn f(n: u8) -> String { format!(\"{}\", f(n - 1)) }"),
            (FORBID_RECURSION, true, "struct Box; impl Box { fn a() { Self::b() } fn b() { Box::a() } }"),
            (
                FORBID_RECURSION,
                false,
                "struct Box { len: u8, xs: X } impl Box { fn len(&self) -> u8 { g(self.len) + self.xs.len() } }",
            ),
            (FORBID_PUBLIC_FIELD, true, "pub struct Box { pub size: u8 }"),
            (FORBID_PUBLIC_FIELD, false, "pub struct Box { size: u8 }"),
        ],
    );
}

#[test]
fn cpp_rules_resolve_names() {
    assert_rule_cases(
        "cpp",
        &[
            (
                "forbid calls sort std::sort",
                true,
                "using namespace std; void f(vector<int> v) { sort(v.begin(), v.end()); }",
            ),
            ("forbid calls sort std::sort", true, "namespace r = std::ranges; void f(V v) { r::sort(v); }"),
            (FORBID_SORT, true, "void sort(V& v) { sort(v.begin(), v.end()); } void f(V v) { sort(v); }"),
            (FORBID_SORT, true, "#define SORT(v) std::sort(v.begin(), v.end())\nvoid f(V v) { SORT(v); }"),
            (
                FORBID_SORT,
                false,
                "namespace my { void sort(V&, int = 0); } void f(V v) { my::sort(v); } void my::sort(V&, int) {} int main() { std::sort(a, b); }",
            ),
            (
                FORBID_SORT,
                false,
                "#include \"u.h\"\nvoid f(V v) { sort(v); }\n--- u.h\nvoid sort(V&);\n--- b.cpp\nvoid sort(V&) {}",
            ),
            (FORBID_SORT, true, "void f(V v) { sort(a, b); }\n--- b.cpp\nvoid sort(int a, int b) {}"),
            (
                "forbid calls max min count",
                false,
                "int count; int f(int min) { auto [max, x] = p; g(max, min, count, p.max); return std::numeric_limits<int>::max(); }",
            ),
            ("forbid calls max", true, "int f(V v) { return accumulate(a, b, 0, std::max<int>); }"),
            (
                "forbid imports algorithm <cmath>",
                true,
                "#include <bits/stdc++.h>\nint f() { return std::max(sqrt(1), 2); }",
            ),
            ("forbid imports algorithm", false, "#include <algorithm>\nint f(std::vector<int> v) { return v.size(); }"),
            (FORBID_LOOP, true, "#define FOR(i, n) for (int i = 0; i < n; i++)\nvoid f() { FOR(i, 3) { g(); } }"),
            (
                FORBID_LOOP,
                true,
                "#include \"box.h\"\nvoid Box::g() { while (1); }\n--- box.h\nclass Box { void g(); };",
            ),
            (
                FORBID_LOOP,
                false,
                "#define M() do { g(); } while (0)\nvoid f() { M();\n#ifdef DEBUG\nfor (;;);\n#endif\n}",
            ),
            (FORBID_GLOBAL, true, "std::map<int, int> memo; int f(int n) { return memo.at(n); }"),
            (FORBID_GLOBAL, false, "const int N = 1; int n; struct A { int m; int f(int n) { return N + n + m; } };"),
            (
                REQUIRE_RECURSION,
                false,
                "int f(int n) { std::function<int(int)> go = [&](int n) { return go(n - 1); }; return go(n); }",
            ),
            (
                FORBID_RECURSION,
                false,
                "class Box { std::vector<int> xs; int size() { return xs.size(); } Box() {} Box copy() { return Box(); } };",
            ),
            (FORBID_RECURSION, true, "int g(int); int f(int n) { return g(n); } int g(int n) { return f(n); }"),
            (FORBID_PUBLIC_FIELD, true, "class Box { int a; public: int size; };"),
            (
                FORBID_PUBLIC_FIELD,
                false,
                "struct Node { int x; }; class Box { Node* top; public: int size(); static const int N = 1; };",
            ),
        ],
    );
}

#[test]
fn c_rules_resolve_names() {
    assert_rule_cases(
        "c",
        &[
            ("forbid calls qsort strlen", true, "void g() { qsort(); } int main() { int (*p)() = strlen; g(); }"),
            (
                "forbid calls strlen qsort",
                false,
                "int strlen(char *s) { return 0; } void unused() { qsort(); } int main() { puts(\"qsort()\"); strlen(s); }",
            ),
            ("forbid imports string.h", true, "#include <string.h>\nint main() {}"),
            ("forbid constructs goto loop global", true, "int n; int main() { a: while (n) goto a; }"),
            (
                "forbid constructs loop global",
                false,
                "#define EACH for (;;)\nint unused; const int N = 1; int main() { int n = N; }",
            ),
            (REQUIRE_RECURSION, false, "int g(int); int main() { g(1); }\n--- b.c\nint g(int n) { return g(n - 1); }"),
            (REQUIRE_RECURSION, true, "int g(int n) { return g(n - 1); } int main() {}"),
            (FORBID_LOOP, true, "main() { for (;;); }"),
        ],
    );
}

#[test]
fn a_conditional_uses_the_value_of_a_macro_and_the_dialect() {
    let render_source = |prefix: &str| format!("{prefix}\nvoid f() {{ for (;;) {{}} }}\n#else\nvoid f() {{}}\n#endif");
    for (extension, prefix, is_violated) in [
        ("c", "#define SLOW 0 // off\n#if SLOW", false),
        ("c", "#define SLOW 1\n#if SLOW", true),
        ("c", "#include \"own.h\"\n#ifdef __cplusplus", false),
        ("cpp", "#ifdef __cplusplus", true),
    ] {
        assert_rule_cases(extension, &[(FORBID_LOOP, is_violated, &render_source(prefix))]);
    }
}

#[test]
fn a_rule_is_undecided_if_an_imported_file_exceeds_the_parser_limit() {
    let text =
        format!("from b import g\ndef f(xs): return g(xs)\n--- b.py\ndef g(xs): xs.sort()\n#{}", " ".repeat(5 << 20));
    let result = check_rule_text("py", FORBID_SORT, &text);
    assert!(matches!(&result, Err(RuleError::ParseLimitExceeded { path, .. }) if path == "b.py"), "{result:?}");
}

#[test]
fn every_method_of_one_name_is_checked_up_to_the_limit() {
    let render_source = |class_count: usize| {
        let classes: String =
            (1..class_count).map(|index| format!("class C{index}:\n    def run(self): pass\n")).collect();
        format!(
            "{classes}class Last:\n    def run(self): return f(sorted(self))\ndef f(node): return Last() and node.run()"
        )
    };
    assert_rule_cases(
        "py",
        &[("forbid calls sorted", true, &render_source(200)), (REQUIRE_RECURSION, false, &render_source(200))],
    );
    let result = check_rule_text("py", "forbid calls sorted", &render_source(201));
    assert!(matches!(&result, Err(RuleError::TooManyDefinitions { name, .. }) if name == "run"), "{result:?}");
}
