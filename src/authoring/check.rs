//! Validating a kata's cases: the reference must pass all of them, and the starter and each known mistake must fail one.

mod baseline;

use self::baseline::list_baselines;
use crate::course::{Course, KnownNames};
use crate::error::{Error, Result};
use crate::evaluate::{Detail, Grader, GraderConfig, SuiteEvaluation, SuiteGrader, validate_manual_scores};
use crate::execute::ExecutionContext;
use crate::oracle::{HelperError, OracleError};
use crate::results::{Points, Verdict};
use crate::suite::{self, Case, Suite};
use crate::text::format_count;

const MAX_LISTED_CASES: usize = 5;
const MAX_FAILURES_SHOWN: usize = 10;

#[derive(Debug)]
pub struct CheckReport {
    pub text: String,
    /// Whether every reference passes and every mistake is caught.
    pub is_valid: bool,
    /// The errors of the case files that did not load. The other files are still checked.
    pub load_error: Option<Error>,
}

/// The result of checking the reference or one known mistake.
struct SolutionCheck {
    is_valid: bool,
    text: String,
}

pub fn check_course(course: &Course, kata_names: &[String], is_sandboxed: bool) -> Result<CheckReport> {
    let files = course.list_case_files()?;
    let katas = files.keys().map(String::as_str).collect();
    let policy = course.resolve_policy(&KnownNames {
        katas,
        has_every_kata: course.cases_path.is_dir(),
        ..KnownNames::default()
    })?;
    let (suites, problems) = suite::try_load_suites(&suite::select_case_files(files, kata_names)?);
    validate_manual_scores(&policy, &suites)?;
    let config = GraderConfig::for_teacher(course, is_sandboxed);
    let grader = Grader::new(suites, config)?;
    let mut report = CheckReport {
        text: String::new(),
        is_valid: true,
        load_error: (!problems.is_empty()).then_some(Error::CaseFiles(problems)),
    };
    grader.suite_graders.iter().for_each(|suite_grader| report.add_suite(&grader.context, suite_grader));
    Ok(report)
}

impl CheckReport {
    fn add_suite(&mut self, context: &ExecutionContext, suite_grader: &SuiteGrader) {
        let suite = suite_grader.plan.suite();
        let evaluate_file = |file| {
            suite_grader.evaluate_helper(context, file, &suite_grader.plan.list_case_indices(), Detail::Messages)
        };
        self.text += &format!("{}: {}\n", suite.name, describe_cases(suite));
        if suite.cases.is_empty() {
            return;
        }
        match &suite.reference {
            Some(file) => self.add_solution_check(
                &format!("reference {}", file.declared_path),
                evaluate_file(file).map(|evaluation| check_reference(suite, &evaluation)),
            ),
            None => self.text += "  no reference, so the expected values are not verified\n",
        }
        if suite_grader.plan.helpers.has_effect_beside_result() {
            self.text += "  note   the reference also prints, writes or changes an argument, so solutions must do the same;\n         to judge only the result, give one case an `expected`\n";
        }
        for (subject, verdicts) in list_baselines(context, suite_grader) {
            if let Some(solution_check) = check_baseline(suite, &verdicts) {
                self.add_solution_check(&subject, Ok(solution_check));
            }
        }
        let unjudged_names = suite.cases.iter().filter(|case| case.judges_nothing()).map(|case| &case.name);
        for name in unjudged_names {
            let text = OracleError::NothingJudged.to_string();
            self.add_solution_check(&format!("case `{name}`"), Ok(SolutionCheck { is_valid: false, text }));
        }
        let mut earlier_mistakes = Vec::new();
        for file in suite.mistakes.iter().map(|mistake| &mistake.solution) {
            let solution_check = evaluate_file(file).map(|evaluation| {
                if suite.cases.iter().all(Case::is_student_test) && evaluation.review_notes.is_empty() {
                    return SolutionCheck { is_valid: true, text: "is for the students' tests to catch".to_owned() };
                }
                let mut solution_check = check_mistake(suite_grader, &evaluation);
                if let Some((_, earlier_path)) = earlier_mistakes
                    .iter()
                    .find(|(fingerprint, _)| solution_check.is_valid && *fingerprint == evaluation.fingerprint)
                {
                    solution_check.text += &format!(
                        "\nno case distinguishes this mistake from {earlier_path}, so a student gets both hints"
                    );
                }
                earlier_mistakes.push((evaluation.fingerprint, &file.declared_path));
                solution_check
            });
            self.add_solution_check(&format!("mistake {}", file.declared_path), solution_check);
        }
    }

    fn add_solution_check(&mut self, subject: &str, solution_check: Result<SolutionCheck, HelperError>) {
        let SolutionCheck { is_valid, text } =
            solution_check.unwrap_or_else(|error| SolutionCheck { is_valid: false, text: error.to_string() });
        self.is_valid &= is_valid;
        self.text += &format!(
            "  {:<7}{subject}: {}\n",
            if is_valid { "ok" } else { "FAILED" },
            text.replace('\n', "\n         ")
        );
    }
}

/// How many cases `suite` has, and their points.
fn describe_cases(suite: &Suite) -> String {
    let cases = suite.cases.iter().chain(suite.manual_cases.iter().map(|(_, case)| case));
    let (bonus_cases, other_cases): (Vec<_>, Vec<_>) = cases.partition(|case| case.is_bonus);
    let [points, bonus_points] =
        [&other_cases, &bonus_cases].map(|cases| cases.iter().map(|case| case.points).sum::<Points>());
    let bonus = if bonus_cases.is_empty() { String::new() } else { format!(" and a bonus of {bonus_points}") };
    format!("{}, worth {points}{bonus}", format_count(bonus_cases.len() + other_cases.len(), "case"))
}

fn check_reference(suite: &Suite, evaluation: &SuiteEvaluation) -> SolutionCheck {
    let failures = suite
        .cases
        .iter()
        .zip(&evaluation.cases)
        .filter(|(_, case_evaluation)| case_evaluation.verdict != Verdict::Pass);
    let failures = failures.map(|(case, case_evaluation)| {
        let message = case_evaluation.message.as_ref().map(|message| message.text.replace('\n', "\n  "));
        format!("\n{} ({}):\n  {}", case.name, case_evaluation.verdict.label(), message.unwrap_or_default())
    });
    let failures: Vec<_> = failures.collect();
    let failure_details = failures[..failures.len().min(MAX_FAILURES_SHOWN)].concat();
    let text = if failures.is_empty() {
        "passes every case".to_owned()
    } else {
        format!("fails {}{failure_details}", format_count(failures.len(), "case"))
    };
    SolutionCheck { is_valid: failures.is_empty(), text }
}

/// `None` if the solution, which should earn nothing, passes no case that has points.
fn check_baseline(suite: &Suite, verdicts: &[Verdict]) -> Option<SolutionCheck> {
    let scored_cases = || suite.cases.iter().zip(verdicts).filter(|(case, _)| case.points.0 > 0.0);
    let passed_cases = scored_cases().filter(|(_, verdict)| **verdict == Verdict::Pass);
    let names: Vec<_> = passed_cases.map(|(case, _)| &*case.name).collect();
    let is_valid = names.len() < scored_cases().count();
    let summary =
        if is_valid { format!("passes {}", format_count(names.len(), "case")) } else { "earns every point".to_owned() };
    (!names.is_empty()).then(|| SolutionCheck { is_valid, text: format!("{summary}: {}", names.join("; ")) })
}

fn check_mistake(suite_grader: &SuiteGrader, evaluation: &SuiteEvaluation) -> SolutionCheck {
    let failures = suite_grader
        .plan
        .suite()
        .cases
        .iter()
        .zip(&evaluation.cases)
        .filter(|(_, case_evaluation)| case_evaluation.is_failure());
    let failing_case_names: Vec<_> =
        failures.map(|(case, _)| format!("{}{}", case.name, if case.is_hidden { " (hidden)" } else { "" })).collect();
    if failing_case_names.is_empty() {
        return SolutionCheck {
            is_valid: false,
            text: [&["no case catches this mistake".to_owned()], &evaluation.review_notes[..]].concat().join("\n"),
        };
    }
    let mut text = format!(
        "caught by {}: {}",
        format_count(failing_case_names.len(), "case"),
        failing_case_names[..failing_case_names.len().min(MAX_LISTED_CASES)].join("; ")
    );
    if failing_case_names.len() > MAX_LISTED_CASES {
        text += &format!("; and {} more", failing_case_names.len() - MAX_LISTED_CASES);
    }
    if !evaluation.can_identify_mistake {
        text += "\nthis mistake returns no value on any case, so its hint is never shown";
    } else if suite_grader.is_caught_only_by_hidden_cases(evaluation) {
        text += "\nonly hidden cases catch this mistake, so its hint is shown to the teacher and not to the student";
    }
    SolutionCheck { is_valid: true, text }
}
