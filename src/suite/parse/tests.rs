use proptest::prelude::*;
use serde::Deserialize;
use serde_yaml::Value as Serde;

use crate::model::{Value, arbitrary};
use crate::suite::node::{Node, NodeKind};

fn equals_serde_value(node: &Node, expected: &Serde) -> bool {
    match (&node.kind, expected) {
        (NodeKind::Text { text, .. }, Serde::String(expected)) => text == expected,
        (NodeKind::Literal(Value::Null, _), Serde::Null) => true,
        (NodeKind::Literal(Value::Bool(actual), _), Serde::Bool(expected)) => actual == expected,
        (NodeKind::Literal(Value::Int(actual), _), Serde::Number(expected)) => expected.as_i64() == Some(*actual),
        (NodeKind::Literal(Value::Float(actual), _), Serde::Number(expected)) => *expected == (*actual).into(),
        (NodeKind::List(items), Serde::Sequence(expected)) => {
            items.len() == expected.len()
                && items.iter().zip(expected).all(|(item, expected)| equals_serde_value(item, expected))
        }
        (NodeKind::Map(entries), Serde::Mapping(expected)) => {
            let mut pairs = entries.iter().zip(expected);
            entries.len() == expected.len()
                && pairs.all(|(a, b)| equals_serde_value(&a.0, b.0) && equals_serde_value(&a.1, b.1))
        }
        _ => false,
    }
}

/// Whatever `serde_yaml` reads has the same value here, unless it has a tag.
#[track_caller]
fn assert_agrees_with_serde(source: &str) {
    let actual = Node::parse(source);
    if let Ok(expected) = Serde::deserialize(serde_yaml::Deserializer::from_str(source)) {
        let is_match = actual
            .as_ref()
            .map_or_else(|problem| problem.message.contains("YAML tag"), |node| equals_serde_value(node, &expected));
        assert!(is_match, "{source:?}\n{actual:?}\n{expected:?}");
    }
}

#[test]
fn lenient_syntax_is_accepted() {
    let long_text = format!("a: {}", "é😀x".repeat(10_000));
    for source in [
        "a: [\n1,\n]",
        "a: [3, -]",
        "a: 'x\ny'",
        "a: \"x\"#c",
        "a: |\n  x\\",
        "a: 'Hi !, you'",
        "a: !!float 1",
        &long_text,
    ] {
        assert!(Node::parse(source).is_ok(), "{source}");
        assert_agrees_with_serde(source);
    }
}

#[test]
fn errors_have_the_offset_of_their_cause() {
    for (source, offset, message) in [
        ("é: [!important, x]", 5, "`!important` is a YAML tag"),
        ("a: &x [1, *x]", 3, "inside its own anchor"),
        ("```yaml\na: 1\n```", 0, "Markdown code fence"),
        ("a:\n\tb: 1", 3, "not tabs"),
        ("a: *args", 3, "in quotes"),
        ("a: \"\\", 4, "unknown escape"),
        ("é: x\u{1}", 5, "control characters"),
        ("a: 1\n---\nb: 2", 9, "second YAML document"),
    ] {
        let problem = Node::parse(source).unwrap_err();
        assert!(problem.offset == offset && problem.message.contains(message), "{source}: {problem:?}");
    }
}

#[test]
fn aliases_cannot_exceed_the_depth_limit() {
    let levels = (1..200).map(|level| format!("- &a{level} [*a{}]\n", level - 1));
    assert!(
        Node::parse(&format!("- &a0 1\n{}", levels.collect::<String>()))
            .unwrap_err()
            .message
            .contains("nesting limit of 100")
    );
}

#[test]
fn a_scalar_without_a_slice_has_the_offset_of_its_token() {
    let source = "- |\n  a - b\n  'c\n- \"\\t\" # 'x'\n- 'it''s'\n- []\n- >\n  d\n- ''\n";
    let NodeKind::List(items) = Node::parse(source).unwrap().kind else { panic!("expected a list") };
    let first_characters: String = items.iter().map(|item| &source[item.offset..=item.offset]).collect();
    assert_eq!(first_characters, "|\"'[>'");
}

#[test]
fn an_alias_takes_the_latest_definition_of_its_anchor() {
    let source = "- &a 1\n- *a\n- &a 2 # &a\n- *a\n- &b x &a *a\n- &a 3\n- *a\n- *b\n";
    let NodeKind::List(items) = Node::parse(source).unwrap().kind else { panic!("expected a list") };
    let texts: Vec<_> = items.iter().map(|item| item.get_text().unwrap()).collect();
    assert_eq!(texts, ["1", "1", "2", "2", "x &a *a", "3", "3", "x &a *a"]);
}

#[test]
fn a_long_list_of_cases_has_the_same_value_in_chunks() {
    let cases = "  - args: [1.5, 'a']\n    stdin: |\n      - x\n".repeat(4000);
    let quoted_dashes = format!("  - '{}'\n", "\n  - x".repeat(20_000));
    for source in [
        format!("a: 1\ncases:\n{cases}"),
        format!("cases:\n{cases}b:\n{cases}"),
        format!("cases:\n  - &a 1\n{cases}  - *a\n"),
        format!("cases:\n{cases}{quoted_dashes}"),
        format!("cases:\n  - '{}'\n  - [1]", "[".repeat(5000)),
    ] {
        assert!(Node::parse(&source).is_ok());
        assert_agrees_with_serde(&source);
    }
}

proptest! {
    #![proptest_config(arbitrary::create_seeded_config())]

    #[test]
    fn documents_agree_with_serde(source in r##"(a: |- |\[)?([\[\]{}:,*!|>'"#?%é1a\t\r\\ -]|: |- |, |\n|\n  |&a |\*a|!!str |!!int |\|\+|---|\u{85}|\u{2028}){0,10}"##) {
        assert_agrees_with_serde(&source);
    }

    #[test]
    fn block_scalars_agree_with_serde(source in r"a: [|>][+-]?2?( #\+)?(\n|\r\n|\n  |\n  x| |\t|\\|#|\nb: 1){0,6}") {
        assert_agrees_with_serde(&source);
    }

    #[test]
    fn scalars_agree_with_serde(source in r"a: (!!(int|float|null|bool) )?([-+01_.e~]|0x|0o|0b|F|\.inf|\.nan|inf|True|null){0,4}") {
        assert_agrees_with_serde(&source);
    }
}
