//! Trying a scenario with its input in a file and typed at a terminal. It passes if it does so in any mode.

use super::judge::{FailedStep, ScenarioResult, ScenarioRunner};
use crate::compare::{ExpectedStep, Mismatch, TextMismatch, TextOrigin};
use crate::execute::{InputMode, Solution};
use crate::model::{CallResult, Effects, Observation, PromptPolicy, Transcript};
use crate::oracle::PlannedBatch;

impl ScenarioRunner<'_> {
    pub(super) fn run_isolated_scenario(
        &mut self,
        solution: &mut Solution,
        planned_batch: &PlannedBatch,
    ) -> ScenarioResult {
        if planned_batch.batch.needs_terminal() {
            return self.run_waiting_program(solution, planned_batch);
        }
        let (mut results, mut has_answered_before_eof) = (Vec::<(InputMode, ScenarioResult)>::new(), false);
        let (is_search, mut typed_transcript) = (self.is_search(planned_batch), None::<Transcript>);
        let mut modes = planned_batch.batch.list_input_modes();
        // Only a terminal shows which text is a prompt.
        modes.sort_by_key(|mode| if is_search { *mode == InputMode::File } else { *mode != self.preferred_mode });
        for &mode in &modes {
            // A limit would be reached again in the other terminal mode.
            let has_terminal_limit = results.iter().any(|(earlier_mode, result)| {
                *earlier_mode != InputMode::File && matches!(result, ScenarioResult::Fail(step) if step.is_terminated())
            });
            if mode != InputMode::File && has_terminal_limit {
                continue;
            }
            let mut observations = solution.run_isolated_batch(&planned_batch.batch, mode);
            has_answered_before_eof |= self.has_expected_output_before_eof(planned_batch, &observations);
            if let Some(effects) =
                observations.first_mut().and_then(|first| first.effects.as_mut()).filter(|_| is_search)
            {
                match &typed_transcript {
                    Some(transcript) if mode == InputMode::File => effects.stdout.copy_first_read(transcript),
                    Some(_) => {}
                    None => typed_transcript = Some(effects.stdout.clone()),
                }
            }
            match self.evaluate_isolated_run(planned_batch, observations) {
                ScenarioResult::Pass => {
                    self.preferred_mode = mode;
                    let has_prompt =
                        typed_transcript.is_some_and(|text| text.list_prompts().any(|prompt| !prompt.is_empty()));
                    let may_hide_prompt =
                        has_prompt && mode == InputMode::Terminal && modes.contains(&InputMode::TerminalByWord);
                    let failure = may_hide_prompt.then(|| self.find_match_in_later_prompt(solution, planned_batch));
                    return failure.flatten().map_or(ScenarioResult::Pass, ScenarioResult::Fail);
                }
                // The remaining modes show fewer prompts, so they would pass on the same text.
                ScenarioResult::Fail(step) if step.mismatches.iter().any(is_match_in_prompt) => {
                    return ScenarioResult::Fail(step);
                }
                ScenarioResult::Fail(step) if mode == InputMode::File => {
                    results.push((mode, ScenarioResult::Fail(FailedStep { terminal_transcript: None, ..step })))
                }
                result => results.push((mode, result)),
            }
        }
        if has_answered_before_eof {
            let observations = solution.run_isolated_batch(&planned_batch.batch, InputMode::TerminalWithExtraNewline);
            if matches!(self.evaluate_isolated_run(planned_batch, observations), ScenarioResult::Pass) {
                return ScenarioResult::PassWithExtraNewline;
            }
        }
        // An ungraded result takes precedence, then a failure with a transcript, and then the plainest mode.
        let rank_result = |(mode, result): &(InputMode, ScenarioResult)| match result {
            ScenarioResult::Fail(step) => (false, step.terminal_transcript.is_some(), std::cmp::Reverse(*mode)),
            _ => (true, true, std::cmp::Reverse(*mode)),
        };
        match results.into_iter().max_by_key(rank_result).map_or(ScenarioResult::Pass, |(_, result)| result) {
            ScenarioResult::Fail(step) if has_answered_before_eof && step.get_call_result().is_some() => {
                ScenarioResult::Fail(FailedStep { has_read_past_input: true, ..step })
            }
            result => result,
        }
    }

    /// Whether a prompt could satisfy the scenario.
    fn is_search(&self, planned_batch: &PlannedBatch) -> bool {
        let searches_output = |step: &ExpectedStep| {
            step.searches_stdout() || (self.suite.target.is_program() && step.get_checker_index().is_some())
        };
        self.suite.prompts == PromptPolicy::Ignore
            && planned_batch.batch.has_input()
            && planned_batch.expected_steps.iter().any(searches_output)
    }

    /// What is printed between the values of one line is as often an answer, so it counts only if it is worded as a prompt.
    fn find_match_in_later_prompt(
        &mut self,
        solution: &mut Solution,
        planned_batch: &PlannedBatch,
    ) -> Option<FailedStep> {
        let observations = solution.run_isolated_batch(&planned_batch.batch, InputMode::TerminalByWord);
        let has_only_questions =
            observations.iter().filter_map(|observation| observation.effects.as_ref()).all(|effects| {
                let mut prompts = effects.stdout.list_prompts().map(|range| &effects.stdout.output[range]);
                prompts.all(|prompt| prompt.is_empty() || Transcript::is_question(prompt))
            });
        match has_only_questions.then(|| self.evaluate_isolated_run(planned_batch, observations))? {
            ScenarioResult::Fail(step) if step.mismatches.iter().any(is_match_in_prompt) => Some(step),
            _ => None,
        }
    }

    /// A program that exits silently on an empty line was not waiting for a value, unless it asked the same again.
    fn run_waiting_program(&mut self, solution: &mut Solution, planned_batch: &PlannedBatch) -> ScenarioResult {
        let observations = solution.run_isolated_batch(&planned_batch.batch, InputMode::Terminal);
        let result = self.evaluate_isolated_run(planned_batch, observations);
        if !matches!(result, ScenarioResult::Pass) {
            return result;
        }
        let is_final_pause = |observation: &Observation| {
            let transcript = observation.effects.as_ref().map(|effects| &effects.stdout);
            let last_output = transcript.and_then(|text| Some(&text.output[text.reads.last()?.offset..]));
            observation.result == CallResult::Exited { code: 0, exception: None }
                && !transcript.is_some_and(Transcript::repeats_prompt)
                && last_output.is_some_and(|text| text.trim().is_empty())
        };
        let observation = solution.run_isolated_batch(&planned_batch.batch, InputMode::TerminalWithExtraNewline).pop();
        observation
            .filter(is_final_pause)
            .map_or(result, |observation| self.classify_failed_step(0, vec![Mismatch::FinalPause], observation))
    }

    /// Whether a program had printed what is expected when it first read past its input.
    fn has_expected_output_before_eof(&mut self, planned_batch: &PlannedBatch, observations: &[Observation]) -> bool {
        let [Observation { effects: Some(effects), .. }] = observations else { return false };
        let Some(stdout) = effects.stdout.truncate_at_eof().filter(|_| self.suite.target.is_program()) else {
            return false;
        };
        let mut observation = Observation::from_result(CallResult::Exited { code: 0, exception: None });
        observation.effects = Some(Box::new(Effects { stdout, ..(**effects).clone() }));
        let is_output_mismatch = |mismatch: &Mismatch| mismatch.is_in_text(&TextOrigin::Stdout);
        self.suite.prompts == PromptPolicy::Ignore
            && !matches!(self.evaluate_isolated_run(planned_batch, vec![observation]), ScenarioResult::Fail(step) if step.mismatches.iter().any(is_output_mismatch))
    }
}

fn is_match_in_prompt(mismatch: &Mismatch) -> bool {
    matches!(mismatch, Mismatch::Text { text_mismatch: TextMismatch::OnlyInPrompt(_), .. })
}
