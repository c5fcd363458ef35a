//! Rust-specific behavior. The conformance suite covers language-independent behavior.

use crate::common::{Course, assert_contains, assert_passes, get_kata_result, get_message, get_verdicts};
use kata_grader::results::Verdict::{self, *};

const BANK_KATA: &str = r#"
defines: [Account, Bank, Queue, Circle, Coin, make_counter, LIMIT]
cases:
  - {steps: ["a = Account('Ada')", a.deposit(5).deposit(2), {run: a.balance, expected: 7}, a.balance = 3, {run: a.balance, expected: 6}]}
  - {steps: ["a = Account('Ada')", {run: a.withdraw(1), raises: true, error_message: Overdrawn}, {run: a.owner, expected: Ada}]}
  - {steps: [b = Bank(), "a = Account('Ada')", b.open(a), "b[0].deposit(4)", {run: b.total(), expected: 4}, {run: a.owner, expected: Ada}]}
  - {steps: [b = Bank(), b.vault.deposit(9), {run: b.vault, expected: {owner: "", balance: 9}}]}
  - {steps: [q = Queue(), q.add(1), "q.add('two')", "q[0] = 1.5", {run: str(q), expected: "1.5 two"}, {run: q.into_items(), expected: [1.5, two]}]}
  - {steps: [c = Circle(2.0), {run: c.describe(), expected: area 12}, {run: Circle.SIDES, expected: 0}]}
  - {steps: [c = Coin.HEADS, {run: c.flip(), expected: tails}, {run: c == Coin.TAILS, expected: false}]}
  - {steps: [f = make_counter(10), f(), {run: f(), expected: 12}, {run: LIMIT, expected: 3}]}
  - {steps: [b = Bank(), {run: b.audit(1), expected: 1}]}
  - {steps: [b = Bank(), {run: b.close(), raises: true}]}
  - {steps: [b = Bank(), {run: str(b), expected: x}]}
  - {steps: ["a = Account('Ada')", {run: "a.deposit('x')", raises: true}]}
"#;

const BANK_MAIN_SOURCE: &str = r#"
mod bank;
const LIMIT: u8 = 3;
fn make_counter(mut count: i32) -> impl FnMut() -> i32 { move || { count += 1; count } }
enum Coin { Heads, Tails }
impl Coin { fn flip(&self) -> Coin { match self { Coin::Heads => Coin::Tails, Coin::Tails => Coin::Heads } } }
mod shapes {
    trait Shape {
        fn area(&self) -> f64;
        fn describe(&self) -> String { format!("area {}", self.area().floor()) }
    }
    struct Circle(f64);
    impl Circle { const SIDES: u8 = 0; }
    impl Shape for Circle { fn area(&self) -> f64 { 3.14 * self.0 * self.0 } }
}
struct Queue<T>(Vec<T>);
impl<T> Queue<T> where T: std::fmt::Display {
    fn new() -> Self { Queue(Vec::new()) }
    fn add(&mut self, item: T) { self.0.push(item) }
    fn into_items(self: Box<Self>) -> Vec<T> { self.0 }
}
impl<T> std::ops::Index<usize> for Queue<T> { type Output = T; fn index(&self, i: usize) -> &T { &self.0[i] } }
impl<T> std::ops::IndexMut<usize> for Queue<T> { fn index_mut(&mut self, i: usize) -> &mut T { &mut self.0[i] } }
impl<T: std::fmt::Display> std::fmt::Display for Queue<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result { write!(f, "{} {}", self.0[0], self.0[1]) }
}
fn main() {}
"#;

const BANK_MODULE_SOURCE: &str = r#"
#[derive(Debug)]
pub enum Error { Overdrawn }
#[derive(Default)]
struct Account<'a> { owner: &'a str, balance: u32 }
impl<'a> Account<'a> {
    fn new(owner: &'a str) -> Self { Self { owner, balance: 0 } }
    fn deposit(&mut self, amount: u32) -> &mut Self { self.balance += amount; self }
    fn withdraw(&mut self, amount: u32) -> Result<(), Error> {
        self.balance = self.balance.checked_sub(amount).ok_or(Error::Overdrawn)?;
        Ok(())
    }
    fn set_balance(&mut self, balance: u32) { self.balance = 2 * balance }
}
#[derive(Default)]
struct Bank { accounts: Vec<Account<'static>>, vault: Account<'static>, opened: Option<std::time::Instant> }
impl Bank {
    fn open(&mut self, account: Account<'static>) { self.accounts.push(account) }
    fn get(&mut self, index: usize) -> Option<&mut Account<'static>> { self.accounts.get_mut(index) }
    fn total(&self) -> u32 { self.accounts.iter().map(|account| account.balance).sum() }
    fn audit(&self, log: std::fs::File) -> u32 { 1 }
}
"#;

/// Each student's id, source and verdict, and a substring of `cause`.
const EXTERNAL_CRATE_CASES: [(&str, &str, Verdict, &str); 9] = [
    ("unused", "use rand::Rng;\n#[macro_use]\nextern crate lazy_static;\nfn double(x: i32) -> i32 { 2 * x }", Pass, ""),
    (
        "in_main",
        "use rand::Rng;\nfn double(x: i32) -> i32 { 2 * x }\nfn main() { rand::rng().random::<u8>(); }",
        Pass,
        "",
    ),
    (
        "own_module",
        "mod rand { pub const TWO: i32 = 2; }\nuse rand::TWO;\nfn double(x: i32) -> i32 { TWO * x }",
        Pass,
        "",
    ),
    (
        "method",
        "use itertools::Itertools;\nfn double(x: i32) -> i32 { [x, x].into_iter().sum1().unwrap() }",
        Ungraded,
        "`itertools`",
    ),
    ("path", "fn double(x: i32) -> i32 { rand::random::<i32>() * 0 + 2 * x }", Ungraded, "`rand`"),
    ("typo", "use rand::Rng;\nfn double(x: i32) -> i32 { 2 * y }", LoadError, "`y`"),
    ("misspelled_std", "use sdt::io;\nfn double(x: i32) -> i32 { 2 * x }", LoadError, "`sdt`"),
    ("forgotten_use", "fn double(x: i32) -> i32 { io::stdin(); 2 * x }", LoadError, "`io`"),
    ("unclosed", "fn double(x: i32) -> i32 { 2 * x", LoadError, "delimiter"),
];

#[test_with::executable(rustc)]
#[test]
fn members_of_every_kind_are_accessible_and_fail_independently() {
    let course = Course::with_files(&[
        ("cases/bank.yaml", BANK_KATA),
        ("solutions/s/main.rs", BANK_MAIN_SOURCE),
        ("solutions/s/bank.rs", BANK_MODULE_SOURCE),
    ]);
    let results = course.run_grade(&[]);
    let result = get_kata_result(&results, "s");
    assert_eq!(
        get_verdicts(result),
        [&[Pass; 8][..], &[Exception, Missing, Missing, Exception]].concat(),
        "{result:#?}"
    );
    for (index, text) in
        ["`audit` cannot be called", "`close`", "`Display`", "in `deposit`, parameter 1"].iter().enumerate()
    {
        assert_contains(get_message(result, 8 + index), text);
    }
}

#[test_with::executable(rustc)]
#[test]
fn the_functions_of_one_file_share_a_build_and_convert_every_type() {
    let source = r#"
use std::collections::{BTreeSet, HashSet};
struct Ratio { numerator: i64, denominator: i64 }
struct Tree { val: i64, left: Option<Box<Tree>>, right: Option<Box<Tree>>, height: u8 }
fn tenth() -> f32 { 0.1 }
fn panic_at_length(length: usize) -> u8 { assert!(length == 0, "{}", "x".repeat(length)); 1 }
fn invert(pair: (i64, i64)) -> (i64, i64) { (pair.1, pair.0) }
fn numerator(ratio: Ratio) -> i64 { ratio.numerator }
fn drop_empty(sets: HashSet<BTreeSet<u8>>) -> HashSet<BTreeSet<u8>> { sets.into_iter().filter(|set| !set.is_empty()).collect() }
fn swap(root: &mut Option<Box<Tree>>) { if let Some(node) = root { std::mem::swap(&mut node.left, &mut node.right) } }
fn unsupported(file: std::fs::File) {}
impl Solution {
    fn count_up(&self, count: i32) -> Option<Box<ListNode>> { (1..=count).rev().fold(None, |next, val| Some(Box::new(ListNode { val, next }))) }
}
"#;
    let long_list = (1..=5000).collect::<Vec<_>>();
    let course = Course::with_files(&[
        ("solutions/s/labs.rs", source),
        (
            "cases/a.yaml",
            "function: panic_at_length\ncases: [{args: [2000000], expected: 1}, {args: [2000000], raises: true}]",
        ),
        ("cases/b.yaml", "function: tenth\ncases: [{args: [], expected: 0.1}]"),
        (
            "cases/c.yaml",
            "function: invert\nparams: {x: fraction}\nreturns: fraction\ncases: [{args: [2/3], expected: 3/2}]",
        ),
        ("cases/d.yaml", "function: numerator\nparams: {x: fraction}\ncases: [{args: [2/3], expected: 2}]"),
        (
            "cases/e.yaml",
            "function: drop_empty\nparams: {x: 'set[set[int]]'}\nreturns: set[set[int]]\ncases: [{args: [[[], [2, 1]]], expected: [[1, 2]]}]",
        ),
        (
            "cases/f.yaml",
            "function: swap\nparams: {x: 'tree[int]'}\ncases: [{args: [[1, 2, null, 3]], args_after: [[1, null, 2, 3]]}, {args: [[]], args_after: [[]]}]",
        ),
        (
            "cases/g.yaml",
            &format!(
                "function: count_up\nreturns: linked_list[int]\ncases: [{{args: [5000], expected: {long_list:?}}}]"
            ),
        ),
    ]);
    let (results, build_count) = course.grade_and_count_builds();
    let katas = &results.students[0].katas;
    assert_eq!(get_verdicts(&katas[0]), [Exception, Pass]);
    assert_contains(get_message(&katas[0], 0), "panicked: xxx");
    assert!(get_message(&katas[0], 0).len() < 20_000);
    katas[1..].iter().for_each(assert_passes);
    assert_eq!(build_count, 1);
}

#[test_with::executable(rustc)]
#[test]
fn an_external_crate_yields_ungraded_only_if_used() {
    let course = Course::with_files(&[("cases/double.yaml", "function: double\ncases: [{args: [2], expected: 4}]")]);
    EXTERNAL_CRATE_CASES
        .iter()
        .for_each(|(id, source, ..)| _ = course.write_file(&format!("solutions/{id}/double.rs"), source));
    let results = course.run_grade(&[]);
    for (id, _, verdict, text) in EXTERNAL_CRATE_CASES {
        let result = get_kata_result(&results, id);
        let cause = result.cause.as_deref().unwrap_or_default();
        assert_eq!(get_verdicts(result), [verdict], "{id}: {cause}");
        assert!(cause.contains(text) && !cause.contains("kata_"), "{id}: {cause}");
    }
}

#[test_with::executable(rustc)]
#[test]
fn object_state_persists_in_every_representation() {
    let methods = "fn add(&self) { self.count.set(self.count.get() + 1) } fn read(&self) -> u8 { self.count.get() }";
    let students = [
        ("unique", "", "Rc<Self> { Rc::default() }"),
        ("shared", "", "Rc<Self> { let own = Rc::default(); std::mem::forget(Rc::clone(&own)); own }"),
        ("conditional_field", "#[cfg(test)] label: u8", "Self { Self::default() }"),
    ];
    let kata = "class: Counter\ncases: [{steps: [c = Counter(), c.add(), c.add(), {run: c.read(), expected: 2}]}]";
    let course = Course::with_files(&[("cases/counter.yaml", kata)]);
    for (id, field, constructor) in students {
        let definition = format!("#[derive(Default)] struct Counter {{ count: std::cell::Cell<u8>, {field} }}");
        let source = format!("use std::rc::Rc;\n{definition}\nimpl Counter {{ fn new() -> {constructor} {methods} }}");
        course.write_file(&format!("solutions/{id}/counter.rs"), source);
    }
    let results = course.run_grade(&[]);
    students.iter().for_each(|(id, ..)| assert_passes(get_kata_result(&results, id)));
}
