//! Python and JavaScript agree on objects, because the grader decides for both.

use kata_grader::results::Verdict::*;

use crate::common::get_verdicts;
use crate::{assert_all_pass, grade_files};

#[test_with::executable(node)]
#[test]
fn only_a_declared_type_makes_nodes() {
    let python_class = "from dataclasses import dataclass\n@dataclass\nclass N:\n    val: int\n";
    assert_all_pass(&grade_files(
        "function: f\ncases: [{args: [], expected: {val: 5, next: null}}]",
        &[
            ("a.js", "const f = () => ({ val: 5, next: null });"),
            ("b.py", &format!("{python_class}    next: None\ndef f(): return N(5, None)")),
        ],
    ));
    assert_all_pass(&grade_files(
        "function: f\ncases: [{args: [], expected: {val: 5, left: 1, right: 2}}]",
        &[
            ("a.js", "const f = () => ({ val: 5, left: 1, right: 2 });"),
            ("b.py", &format!("{python_class}    left: int\n    right: int\ndef f(): return N(5, 1, 2)")),
        ],
    ));
    assert_all_pass(&grade_files(
        "function: f\nparams: {head: 'linked_list[int]'}\nreturns: linked_list[int]\ncases: [{args: [[1, 2]], expected: [0, 1, 2]}]",
        &[
            ("a.js", "const f = next => ({ val: 0, next });"),
            (
                "b.js",
                "class Link { constructor(item, next) { this.item = item; this.next = next } }\nconst f = head => new Link(head.item - 1, head);",
            ),
            (
                "c.py",
                "class Link:\n    def __init__(self, item, next=None): self.item, self.next = item, next\ndef f(head): return Link(head.item - 1, head)",
            ),
        ],
    ));
}

#[test_with::executable(node)]
#[test]
fn an_object_without_an_equality_equals_only_itself() {
    let kata = "class: Money\ncases:
  - steps: [a = Money(1), b = Money(2), {run: a == b, expected: false}]
  - steps: [a = Money(1), b = Money(1), {run: a == b, expected: false}, {run: a == a, expected: true}]
  - steps: [a = Money(1), {run: 'a.parts() == [1]', expected: true}]";
    assert_all_pass(&grade_files(
        kata,
        &[
            (
                "private.js",
                "class Money { #cents; constructor(n) { this.#cents = n } parts() { return [this.#cents] } }",
            ),
            ("public.js", "class Money { constructor(n) { this.cents = n } parts() { return [this.cents] } }"),
            (
                "python.py",
                "class Money:\n    def __init__(self, n): self.cents = n\n    def parts(self): return [self.cents]",
            ),
        ],
    ));
}

#[test_with::executable(node)]
#[test]
fn a_missing_key_or_index_is_an_exception() {
    let kata = "defines: [table, items]\ncases:
  - {run: \"table['a']\", expected: 1}\n  - {run: \"table['b']\", expected: null}
  - {run: 'items[-1]', expected: 1}\n  - {run: 'items[1]', expected: null}";
    let files = [
        ("object.js", "const table = { a: 1 }, items = [1];"),
        ("map.js", "const table = new Map([['a', 1]]), items = [1];"),
        ("python.py", "table, items = {'a': 1}, [1]"),
    ];
    for student in grade_files(kata, &files).students {
        assert_eq!(get_verdicts(&student.katas[0]), [Pass, Exception, Pass, Exception], "{}", student.id);
    }
}
