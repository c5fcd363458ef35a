//! The cases that the teacher scores. Nothing runs for them, and the course's policy gives them their scores.

use crate::course::Policy;
use crate::error::Result;
use crate::results::{CaseResult, KataResult, Verdict};
use crate::suite::Suite;

/// Checks the manual scores of `policy` against the manual cases of `suites`.
pub fn validate_manual_scores(policy: &Policy, suites: &[Suite]) -> Result<()> {
    suites.iter().try_for_each(|suite| {
        let cases = suite.manual_cases.iter().map(|(_, case)| (&*case.name, case.points));
        policy.manual_scores.validate_cases(&suite.name, cases)
    })
}

/// `result`, with the manual cases of `suite` as `ungraded` among its cases.
pub fn add_manual_cases(mut result: KataResult, suite: &Suite) -> KataResult {
    if result.cases.is_empty() {
        // No case depends on whether a file was found or loads.
        let KataResult { kata, file, language, file_choice, source, .. } = result;
        result = KataResult { kata, file, language, file_choice, source, ..KataResult::default() };
    }
    for (index, case) in &suite.manual_cases {
        let case_result = CaseResult {
            name: case.name.clone(),
            verdict: Verdict::Ungraded,
            score: None,
            max_score: case.points,
            hidden: case.is_hidden,
            required: false,
            bonus: case.is_bonus,
            manual: true,
            comment: None,
            message: None,
            message_styles: None,
            answer: None,
            line: None,
            hint: None,
        };
        result.cases.insert(result.cases.len().min(*index), case_result);
    }
    result
}
