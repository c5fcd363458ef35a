use super::SuppliedFiles;
use super::choice::{SearchOutcome, SourceChoice, UndecidedReason};
use super::request::{Request, SymbolKind};
use super::solution::find_solution;
use super::submission::Submission;
use crate::languages;
use crate::model::File;

static NO_SUPPLIED_FILES: SuppliedFiles =
    SuppliedFiles { support_files: Vec::new(), default_files: Vec::new(), support_sources: Vec::new() };
const REQUEST: Request = Request {
    kata_name: "task",
    symbols: &["stack"],
    symbol_kind: SymbolKind::Class,
    preferred_file: None,
    chosen_file: None,
    languages: languages::ALL,
    supplied_files: &NO_SUPPLIED_FILES,
    kata_names: &[],
};

fn create_submission(files: &[(&str, &str)]) -> Submission {
    let files = files.iter().map(|(path, text)| File { path: (*path).to_owned(), bytes: text.as_bytes().into() });
    Submission::from_files(files.collect(), crate::languages::ALL)
}

#[track_caller]
fn choose_file(request: Request, files: &[(&str, &str)]) -> SourceChoice {
    match find_solution(&create_submission(files), &request) {
        SearchOutcome::Chosen(choice) => choice,
        outcome => panic!("{outcome:?}"),
    }
}

#[test]
fn symbol_kind_selects_class_or_function() {
    let files = [("a.py", "def stack(): pass"), ("b.py", "class Stack: pass")];
    let choice = choose_file(REQUEST, &files);
    assert_eq!((&*choice.main.path, choice.spellings), ("b.py", vec![Some("Stack".to_owned())]));
    assert_eq!(choose_file(Request { symbol_kind: SymbolKind::Function, ..REQUEST }, &files).main.path, "a.py");
}

#[test]
fn selects_file_that_defines_most_symbols() {
    let request = Request { symbols: &["first_one", "second", "LIMIT"], symbol_kind: SymbolKind::Any, ..REQUEST };
    let choice =
        choose_file(request, &[("task.js", "function second() {}"), ("b.js", "const firstOne = () => 1, LIMIT = 2")]);
    assert_eq!(choice.spellings, [Some("firstOne".to_owned()), None, Some("LIMIT".to_owned())]);
}

#[test]
fn solution_class_method_matches_function_symbol() {
    let request = Request { symbols: &["f"], symbol_kind: SymbolKind::Function, ..REQUEST };
    let files = [("a.py", "class Helper:\n  def f(s): pass"), ("b.py", "class Solution:\n  def f(s): pass")];
    assert_eq!(choose_file(request, &files).main.path, "b.py");
}

#[test]
fn a_cpp_class_is_graded_through_the_file_that_implements_it() {
    let header = ("include/stack.h", "class Stack { public: Stack(); void push(int); };");
    let implementation = ("src/impl.cpp", "#include \"stack.h\"\nStack::Stack() {}\nvoid Stack::push(int) {}");
    let caller_file = ("src/main.cpp", "#include \"stack.h\"\nint main() { Stack stack; }");
    let choice = choose_file(REQUEST, &[header, implementation, caller_file]);
    assert_eq!((&*choice.main.path, choice.review_notes.len()), ("src/impl.cpp", 0));
    assert_eq!(choice.spellings, [Some("Stack".to_owned())]);
    assert_eq!(choose_file(REQUEST, &[header, caller_file]).main.path, "include/stack.h");
}

#[test]
fn chosen_file_overrides_search() {
    let files = [("a.py", "class Stack: pass"), ("b.py", "class Stack: x = 1"), ("c.py", "")];
    let run_search = |request| find_solution(&create_submission(&files), &request);
    assert!(
        matches!(run_search(REQUEST), SearchOutcome::Undecided(UndecidedReason::Ambiguous { paths }) if paths == ["a.py", "b.py"])
    );
    assert_eq!(choose_file(Request { chosen_file: Some("c.py"), ..REQUEST }, &files).main.path, "c.py");
    assert!(matches!(
        run_search(Request { chosen_file: Some("d.py"), ..REQUEST }),
        SearchOutcome::Undecided(UndecidedReason::ChosenFileNotFound { .. })
    ));
}

#[test]
fn skips_parsing_when_text_search_is_conclusive() {
    let submission = create_submission(&[
        ("a.py", "def first_one(): return first_one()"),
        ("b.js", "const secondOne = () => 1"),
        ("c.py", "print(1)"),
    ]);
    for (symbols, is_found) in [(&["first_one"][..], true), (&["second_one"], true), (&["absent"], false), (&[], true)]
    {
        let outcome = find_solution(
            &submission,
            &Request {
                kata_name: symbols.first().unwrap_or(&"c"),
                symbols,
                symbol_kind: SymbolKind::Function,
                ..REQUEST
            },
        );
        let spellings = if let SearchOutcome::Chosen(choice) = outcome { choice.spellings } else { vec![None] };
        assert_eq!(spellings.iter().all(Option::is_some), is_found, "{symbols:?}");
    }
    assert!(submission.sources.iter().all(|source| !source.is_parsed()));
}
