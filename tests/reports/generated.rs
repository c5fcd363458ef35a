//! The results of a large course, built directly: 40 katas of 15 cases each.

use std::sync::Arc;

use kata_grader::results::{
    CaseResult, FORMAT_VERSION, KataInfo, KataResult, NearMiss, Points, Results, StudentResult, Verdict,
};

use crate::common::Course;

pub const HIDDEN_HINT: &str = "Fails only on an empty list.";
pub const ERROR_LINE: usize = 602;
const CASE_COUNT: usize = 15;
const KATA_NAMES: &str = "anagrams balanced_brackets binary_search bowling_score caesar_cipher collatz_length count_vowels \
    digit_sum edit_distance factorial fibonacci fizz_buzz flatten gcd group_words hamming histogram is_leap_year \
    is_palindrome is_prime knight_moves longest_run luhn matrix_product median merge_sorted morse_code pascal_row \
    permutations pig_latin primes_below reverse_words roman_numerals rotate run_length sudoku_check transpose two_sum \
    winning_card word_count";

#[derive(Clone, Copy, PartialEq)]
enum SolutionBehavior {
    Correct,
    /// Fails this many cases, from the second on.
    FailsCases(usize),
    RaisesException,
    FailsRequiredCase,
    PrintsResult,
    SyntaxError,
    MisspelledName,
    MissingFunction,
    AmbiguousFile,
}

/// Student 1 covers the common behaviors. The rest are deterministic pseudo-random, by `ability` and `difficulty`.
fn choose_behavior(student_number: usize, kata_index: usize) -> SolutionBehavior {
    let pseudo_random_number = (student_number * 7919 + kata_index * 104_729 + student_number * kata_index * 31) % 101;
    let (ability, difficulty) = (student_number * 37 % 60, kata_index * 17 % 40);
    match (student_number, kata_index) {
        (1, 0..=2) => SolutionBehavior::SyntaxError,
        (1, 4) => SolutionBehavior::FailsRequiredCase,
        (1, 9) | (2, 9) => SolutionBehavior::FailsCases(2),
        (1, 10) => SolutionBehavior::FailsCases(5),
        (1, 19) => SolutionBehavior::RaisesException,
        (1, 30..) => SolutionBehavior::MissingFunction,
        (1, _) => SolutionBehavior::Correct,
        (3, 5) => SolutionBehavior::AmbiguousFile,
        (7, 8) => SolutionBehavior::MisspelledName,
        (9, 8) => SolutionBehavior::PrintsResult,
        (200, 39) => SolutionBehavior::SyntaxError,
        _ if pseudo_random_number + ability > difficulty + 50 => SolutionBehavior::Correct,
        _ if pseudo_random_number.is_multiple_of(3) => SolutionBehavior::MissingFunction,
        _ if pseudo_random_number.is_multiple_of(7) => SolutionBehavior::RaisesException,
        _ => SolutionBehavior::FailsCases(1 + pseudo_random_number % 9),
    }
}

fn build_case(name: &str, index: usize, behavior: SolutionBehavior, is_required: bool) -> CaseResult {
    let message_prefix = format!("{name}([{index}, 2, 3])\n  - expected {}", index + 5);
    let (verdict, message) = match behavior {
        SolutionBehavior::FailsCases(failure_count) if (1..=failure_count).contains(&index) => {
            (Verdict::WrongAnswer, Some((format!("{message_prefix}\n  + returned {index}"), "c-+")))
        }
        SolutionBehavior::RaisesException => {
            let error = "  + raised NameError: name 'total' is not defined\n  set `total` before the loop";
            (Verdict::Exception, Some((format!("{message_prefix}\n{error}"), "c-+t")))
        }
        SolutionBehavior::FailsRequiredCase if index == 0 => {
            (Verdict::RuleViolation, Some(("labs.py, line 9: `sorted` is not allowed".to_owned(), "t")))
        }
        SolutionBehavior::PrintsResult => (
            Verdict::WrongAnswer,
            Some((format!("{message_prefix}\n  + returned None\n  it printed:\n  | {}", index + 5), "c-+tq")),
        ),
        SolutionBehavior::SyntaxError => (Verdict::LoadError, None),
        SolutionBehavior::MisspelledName | SolutionBehavior::MissingFunction => (Verdict::Missing, None),
        SolutionBehavior::AmbiguousFile => (Verdict::Ungraded, None),
        _ => (Verdict::Pass, None),
    };
    let max_score = Points(10.0 / CASE_COUNT as f64);
    CaseResult {
        name: format!("case {}", index + 1).into(),
        verdict,
        score: (verdict != Verdict::Ungraded).then_some(if verdict == Verdict::Pass { max_score } else { Points(0.0) }),
        max_score,
        hidden: index >= 12,
        required: is_required,
        bonus: false,
        manual: false,
        comment: None,
        message_styles: message.as_ref().map(|(_, styles)| (*styles).into()),
        hint: (message.is_some() && index == 1).then(|| "Include the last item: `range(n)` stops before `n`.".into()),
        message: message.map(|(text, _)| text.into()),
        answer: None,
        line: (verdict == Verdict::Exception).then_some(ERROR_LINE),
    }
}

fn build_kata(name: &str, kata_index: usize, behavior: SolutionBehavior, source: &Arc<str>) -> KataResult {
    let cases: Vec<_> =
        (0..CASE_COUNT).map(|index| build_case(name, index, behavior, kata_index == 4 && index == 0)).collect();
    let mut kata = KataResult {
        kata: name.to_owned(),
        file: Some("labs.py".to_owned()),
        source: Some(Arc::clone(source)),
        line: Some(kata_index * 16 + 1),
        score: cases.iter().map(|case| case.score).sum(),
        max_score: Points(10.0),
        notes: vec!["line 1 was skipped: `import lecture_notes` failed".to_owned()],
        cases,
        ..KataResult::default()
    };
    match behavior {
        SolutionBehavior::FailsCases(2) => {
            (kata.wrong_answers, kata.hidden_hints) = (Some("two".to_owned()), vec![HIDDEN_HINT.to_owned()])
        }
        SolutionBehavior::PrintsResult => kata.near_miss = Some(NearMiss::PrintedResult),
        SolutionBehavior::SyntaxError => {
            kata.cause = Some(
                "labs.py, line 7\n    for item in items\n                     ^\nSyntaxError: expected ':'".to_owned(),
            )
        }
        SolutionBehavior::MissingFunction => kata.cause = Some(format!("labs.py does not define `{name}`")),
        SolutionBehavior::MisspelledName => {
            kata.cause = Some(format!("labs.py does not define `{name}`; rename `{name}s` to `{name}`"));
            kata.near_miss = Some(NearMiss::MisspelledName);
        }
        SolutionBehavior::AmbiguousFile => {
            kata.cause = Some("the solution file is ambiguous, so none was graded: a.py, b.py".to_owned());
            kata.candidates = vec!["a.py".to_owned(), "b.py".to_owned()];
        }
        _ => {}
    }
    kata
}

/// A course whose `report` has `student_count` students, `s001` onward, under a late penalty and one override.
pub fn create_large_report(student_count: usize) -> Course {
    let names: Vec<_> = KATA_NAMES.split_whitespace().collect();
    let build_function =
        |name: &&str| format!("def {name}(items):\n{}    return total\n\n", "    total += items.pop()\n".repeat(13));
    let source: Arc<str> = names.iter().map(build_function).collect::<String>().into();
    let build_student = |number: usize| {
        let katas: Vec<_> = names
            .iter()
            .enumerate()
            .map(|(index, name)| build_kata(name, index, choose_behavior(number, index), &source))
            .collect();
        StudentResult {
            id: format!("s{number:03}"),
            name: Some(if number == 287 { "Øystein Sample".to_owned() } else { format!("Sample {number}") }),
            late: Some(number % 20 == 1),
            score: katas.iter().map(|kata| kata.score).sum(),
            max_score: Points(400.0),
            katas,
            ..StudentResult::default()
        }
    };
    let results = Results {
        version: FORMAT_VERSION,
        katas: names.iter().map(|name| KataInfo { name: (*name).to_owned(), ..KataInfo::default() }).collect(),
        students: (1..=student_count).map(build_student).collect(),
        ..Results::default()
    };
    let course = Course::new();
    course.write_file("generated.json", serde_json::to_vec(&results).unwrap());
    course.write_file(
        "course.yaml",
        "late_penalty: 0.1\nstudents: {s002: {katas: {gcd: {score: 9, comment: Regraded on appeal.}}}}",
    );
    let run = course.run_kata(&["merge", "generated.json", "--out", "report"]);
    assert_eq!(run.status, 3, "{}", run.stderr);
    course
}
