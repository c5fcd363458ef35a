use std::path::Path;

use proptest::prelude::*;

use super::file::parse_suite;
use crate::model::{Action, Expectation, Notation, Value, arbitrary};
use crate::suite::Suite;

fn load_suite(source: &str) -> Result<Suite, String> {
    let path = Path::new("k.yaml");
    parse_suite("k", path, source, None)
        .map(|(suite, _)| suite)
        .map_err(|problems| problems.iter().map(|problem| problem.render_snippet(path, source)).collect())
}

fn read_expected_value(return_type: &str, yaml: &str) -> Result<Value, String> {
    let suite =
        load_suite(&format!("function: f\nreturns: {return_type}\ncases:\n  - args: []\n    expected: {yaml}\n"))?;
    let [Expectation::Return(value)] = &suite.cases[0].as_explicit().unwrap().steps[0].expectations[..] else {
        panic!("no value")
    };
    Ok(value.clone())
}

#[test]
fn types_decide_how_scalars_are_read() {
    let factorial = "10333147966386144929666651337523200000000";
    let long_integer = "9".repeat(400);
    for (return_type, yaml, expected_text) in [
        ("any", factorial, factorial),
        ("any", &long_integer, &long_integer),
        ("int", "007", "7"),
        ("int", "1_000", "1000"),
        ("any", "007", r#""007""#),
        ("any", "[None, 'None', no, 2D, 1e40]", r#"[null, "None", "no", "2D", 1e40]"#),
        (
            "list[str]",
            "[1E5, 007, 1.10, 0x1F, true, null, None]",
            r#"["1E5", "007", "1.10", "0x1F", "true", "null", "None"]"#,
        ),
        ("str | None", "None", "null"),
        ("str", "(1, 2)", r#""(1, 2)""#),
        ("list[float]", "[2, NaN, -inf, .inf]", "[2.0, NaN, -Infinity, Infinity]"),
        ("bool", "yes", "true"),
        ("set[int]", "{1, 2}", "{1, 2}"),
        ("dict[str, int]", "{1: 2}", r#"{"1": 2}"#),
        ("any", "{<<: [{a: 1, <<: {b: 2}}, {a: 5, c: 3}], c: 4}", r#"{"c": 4, "a": 1, "b": 2}"#),
    ] {
        assert_eq!(
            read_expected_value(return_type, yaml).map(|value| Notation::JSON.format_value(&value)).as_deref(),
            Ok(expected_text),
            "{yaml}"
        );
    }
}

#[test]
fn ambiguous_or_invalid_values_are_rejected_with_their_line() {
    for (return_type, yaml, message) in [
        ("any", "", "has no value"),
        ("any", "#ff0000", "has no value"),
        ("any", "(1, 2)", "Python tuple"),
        ("any", "[(1, 2), (3, 4)]", "Python tuple"),
        ("any", "[('a', 'b')]", "Python tuple"),
        ("any", "[1,000]", "comma"),
        ("any", "1_000", "remove the `_`"),
        ("any", "{a:1}", "space after the colon"),
        ("any", "{a: 1, a: 2}", "duplicate"),
        ("any", "!important", "YAML tag"),
        ("int", "2.5", "expected int"),
        ("list[int]", "[1, x]", "expected int"),
        ("tuple[int, int]", "[1, 2, 3]", "3 items"),
        ("set[int]", "[1, 1]", "duplicate"),
        ("any", &"[".repeat(100_000), "nesting limit of 100"),
        ("any", &format!("{}{}", "[".repeat(110), "]".repeat(110)), "nesting limit of 100"),
    ] {
        let error = read_expected_value(return_type, yaml).unwrap_err();
        assert!(error.contains(message) && error.contains("k.yaml:5:"), "{error}");
    }
    assert!(read_expected_value("any", &format!("{}{}", "[".repeat(100), "]".repeat(100))).is_ok());
}

#[test]
fn a_wide_alias_bomb_is_rejected_at_any_file_size() {
    let alias_bomb = format!("x-a: &a [{}]\nx-b: [{}]\n", "1,".repeat(5000), "*a,".repeat(500));
    for padding in ["x", "-"] {
        let error = load_suite(&format!("# {}\n{alias_bomb}", padding.repeat(1 << 20))).unwrap_err();
        assert!(error.contains("aliases may add at most"), "{error}");
    }
}

#[test]
fn a_nested_alias_bomb_is_rejected_at_its_anchor() {
    let levels = (1..30).map(|level| format!("x-{level}: &a{level} [{}]\n", format!("*a{},", level - 1).repeat(9)));
    let error = load_suite(&format!("function: f\nx-0: &a0 [ha]\n{}", levels.collect::<String>())).unwrap_err();
    assert!(error.contains("nested aliases") && error.contains("k.yaml:2:"), "{error}");
}

#[test]
fn every_unknown_key_is_reported_with_a_suggestion() {
    let error =
        load_suite("function: f\ncases:\n  - {args: [], expcted: 1}\n  - {input: [], expected: 1}\n").unwrap_err();
    assert!(error.contains("did you mean `expected`?") && error.contains("k.yaml:3:16"), "{error}");
    assert!(error.contains("did you mean `args`?") && error.contains("4 |   - {input"), "{error}");
}

#[test]
fn named_arguments_are_passed_by_position() {
    let load_with_args =
        |args| load_suite(&format!("function: f\nparams: {{a: int, b: str}}\ncases: [{{args: {args}, expected: 1}}]"));
    let suite = load_with_args("{b: 2, a: 1}").unwrap();
    assert_eq!(suite.cases[0].as_explicit().unwrap().steps[0].action, Action::Call(vec![Value::Int(1), "2".into()]));
    assert!(load_with_args("{b: 2}").unwrap_err().contains("`a` is missing"));
}

#[test]
fn merged_cases_get_distinct_test_names() {
    let load_result = load_suite(
        "function: f\ncases:\n- &a {name: It's A, args: [], expected: 1}\n- {<<: *a}\n- {<<: *a, name: its a 2}\n- {<<: *a, name: '!'}",
    );
    let names: Vec<_> = load_result.unwrap().cases.into_iter().map(|case| case.test_name).collect();
    assert_eq!(names, ["its_a", "its_a_2", "its_a_2_2", "case_4"]);
}

proptest! {
    #![proptest_config(arbitrary::create_seeded_config())]

    #[test]
    fn a_value_written_as_json_is_read_back(value in arbitrary::create_value_strategy()) {
        let json_text = Notation::JSON.format_value(&value);
        prop_assert_eq!(read_expected_value("any", &json_text).map(|parsed_value| Notation::JSON.format_value(&parsed_value)), Ok(json_text));
    }

    #[test]
    fn any_text_loads_or_reports_an_error_location(text in r##"([\[\]{}:,&*!|>'"#?(é1a\t\r-]|: |- |\n|\n    |<<|None){0,16}"##) {
        if let Err(error) = read_expected_value("any", &text) {
            prop_assert!(error.contains("k.yaml:"), "{}", error);
        }
    }
}
