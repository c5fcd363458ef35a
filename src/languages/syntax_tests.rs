//! Outlines in each language, for valid, broken and pathological text.

use std::sync::Arc;

use proptest::prelude::*;

use super::registry::{ALL, find_by_name};
use crate::model::{Construct, File, RuleSet, SourceRule, arbitrary};
use crate::source::{Position, RuleError, SourceFile, check_rule, find_syntax_error};

fn read_source(language: &str, text: &str) -> SourceFile {
    find_by_name(language).unwrap().read_source(&File { path: "a".to_owned(), bytes: text.as_bytes().into() })
}

/// Each definition as `Kind owner.name:line`, with `!` after a stub.
fn format_outline(language: &str, text: &str) -> String {
    let source = read_source(language, text);
    let definitions = source.get_outline().definitions.iter().map(|definition| {
        let owner = definition.owner.as_ref().map(|owner| format!("{owner}.")).unwrap_or_default();
        let stub_marker = if definition.is_throwing_stub { "!" } else { "" };
        format!("{:?} {owner}{}:{}{stub_marker}", definition.kind, definition.name, definition.line)
    });
    definitions.collect::<Vec<_>>().join(", ")
}

fn count_rule_violations(source: SourceFile, symbols: &[&str]) -> Result<usize, RuleError> {
    let rule_set =
        RuleSet { calls: vec!["g".to_owned()], imports: vec!["g".to_owned()], constructs: Construct::ALL.to_vec() };
    let sources = [Arc::new(source)];
    check_rule(
        &sources,
        &sources[0],
        symbols,
        &SourceRule { forbid: rule_set.clone(), require: rule_set, ..SourceRule::default() },
        &Default::default(),
    )
    .map(|violations| violations.len())
}

#[test]
fn definitions_have_a_kind_an_owner_and_a_line() {
    let texts = [
        ("python", "x = 1\nclass A:\n  def m(s): 'Doc.'; raise E\ndef f():\n  if x: raise E"),
        ("javascript", "let x = 1\nclass A {\n m() { throw e } }\nconst f = () => { if (x) throw e }"),
        ("rust", "const x: u8 = 1;\nstruct A;\nimpl A { fn m() { todo!() } }\nfn f() { if x { panic!() } }"),
        ("java", "int x = 1;\nclass A {\n void m() { throw e; } }\nvoid f() { if (x) throw e; }"),
        ("cpp", "int x = 1;\nclass A {};\nvoid A::m() { assert(false); }\nvoid f() { if (x) throw e; }"),
    ];
    for (language, text) in texts {
        assert_eq!(
            format_outline(language, text),
            "Variable x:1, Class A:2, Method A.m:3!, Function f:4",
            "{language}"
        );
    }
}

#[test]
fn definitions_are_found_despite_syntax_errors() {
    let texts = [
        ("python", "def g(:\n  x = (1,\ndef f(n):\n  return 2"),
        ("javascript", "function g( {\n let x = [1,\nfunction f(n) { return 2 }"),
        ("rust", "fn g() {\n if a { 1\nfn f() {"),
        ("java", "class A {\n int x = ;\n int f() { if (a) { return 1; }"),
        ("cpp", "int g() { x = ; }\n\nint f(int n) { return 0;"),
        ("c", "int x = ;\n\nint f(int n) { return 0 }"),
    ];
    for (language, text) in texts {
        let outline = format_outline(language, text);
        assert!(outline.contains("f:3"), "{language}: {outline}");
    }
}

#[test]
fn a_syntax_error_has_a_position() {
    let [python, javascript] = ["python", "javascript"].map(|name| find_by_name(name).unwrap().get_spec().grammar);
    assert_eq!(find_syntax_error(python, "xs = list(islice(f(lambda x: x), 3))"), None);
    assert_eq!(find_syntax_error(javascript, "const s = new Stack(x => x)"), None);
    assert_eq!(find_syntax_error(python, "x = 1\ny = 2 $ 3"), Some(Position { line: 2, column: 5 }));
    assert!(find_syntax_error(python, "f(1").is_some() && find_syntax_error(javascript, "f(1").is_some());
}

#[test]
fn deeply_nested_text_is_analyzed_or_rejected() {
    let repeat_count = 3000;
    let build_nested_text =
        |prefix: &str, suffix: &str| format!("{}1{}", prefix.repeat(repeat_count), suffix.repeat(repeat_count));
    let bodies = [
        build_nested_text("(", ")"),
        build_nested_text("g(", ")"),
        build_nested_text("{", "}"),
        build_nested_text("a.b().", ""),
        build_nested_text("a.", ""),
        build_nested_text("/* ", ""),
        build_nested_text("x => ", ""),
        build_nested_text("class A { ", "}"),
        build_nested_text("g(a, a); ", ""),
    ];
    for language in ALL {
        for body in &bodies {
            let source = read_source(language.get_name(), &format!("void main() {{ x = {body}; }}"));
            let result = count_rule_violations(source, &[]);
            assert!(
                matches!(
                    result,
                    Ok(1..)
                        | Err(RuleError::ParseLimitExceeded { .. }
                            | RuleError::TooManyDefinitions { .. }
                            | RuleError::SyntaxError { .. })
                ),
                "{}: {result:?}",
                language.get_name()
            );
        }
    }
}

proptest! {
    #![proptest_config(arbitrary::create_seeded_config())]

    #[test]
    fn any_text_has_an_outline_and_a_rule_result(
        text in r##"(def |fn |function |class |import |use |int |f|g|é|\(|\)|\{|\}|<|>|,|=|\.|:|;|!|"|'|`|#if |#define |/|\*|\\|\n| ){0,30}"##
    ) {
        for language in ALL {
            let source = read_source(language.get_name(), &text);
            for definition in &source.get_outline().definitions {
                prop_assert!(text.split('\n').nth(definition.line - 1).is_some_and(|line| line.contains(definition.name.lines().next().unwrap_or_default())));
            }
            let has_error = source.has_parse_error();
            prop_assert!(count_rule_violations(source, &[]).map_or(has_error, |count| count <= 18));
        }
    }
}
