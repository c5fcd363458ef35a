//! Matching standard output that has prompts in it.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::mismatch::TextMismatch;
use super::search::NUMBER_PATTERN;
use super::text::find_text_mismatch;
use super::values::Comparator;
use crate::model::{PromptPolicy, TextMatcher, Transcript};

/// `None` if the output matches; otherwise the mismatch, and the variant of the output that it refers to.
pub fn find_output_mismatch<'t>(
    matcher: &TextMatcher,
    transcript: &'t Transcript,
    prompt_policy: PromptPolicy,
    comparator: Comparator,
) -> Option<(TextMismatch, Cow<'t, str>)> {
    let find_mismatch =
        |matcher: &TextMatcher, text: Cow<'t, str>| Some((find_text_mismatch(matcher, &text, comparator)?, text));
    if prompt_policy == PromptPolicy::Exact || transcript.reads.is_empty() {
        return find_mismatch(matcher, transcript.output[..].into());
    }
    let equality =
        TextMatcher { equals: matcher.equals.clone(), ignores_case: matcher.ignores_case, ..TextMatcher::default() };
    if let Some(expected) = equality.equals.first() {
        let variants = list_variants(transcript, &equality, comparator);
        if let Some(mismatches) = variants.map(|text| find_mismatch(&equality, text)).collect::<Option<Vec<_>>>() {
            let count_common_bytes =
                |text: &str| expected.bytes().zip(text.bytes()).take_while(|(a, b)| a == b).count();
            return mismatches.into_iter().rev().max_by_key(|(_, text)| count_common_bytes(text));
        }
    }
    let search = TextMatcher { equals: Vec::new(), ..matcher.clone() };
    let (mismatch, text) = find_mismatch(&search, transcript.remove_answered_prompts().into())?;
    let is_in_prompt = !matches!(mismatch, TextMismatch::ExcludedSubstring { .. })
        && find_text_mismatch(&search, &transcript.output, comparator).is_none();
    Some((if is_in_prompt { TextMismatch::OnlyInPrompt(Box::new(mismatch)) } else { mismatch }, text))
}

/// The output without its prompts, with them, with the typed input too, and with those prompts that bring it closest to
/// each expected text.
fn list_variants<'t>(
    transcript: &'t Transcript,
    matcher: &TextMatcher,
    comparator: Comparator,
) -> impl Iterator<Item = Cow<'t, str>> {
    // Without a prompt, the echo of `3` would complete a countdown that wrongly starts at 2.
    let echoed_output = (transcript.reads[0].offset > 0).then(|| transcript.echo_input().into());
    let partial_outputs = matcher.equals.iter().filter_map(move |expected| {
        let kept_indices = select_prompts(transcript, expected, comparator)?;
        Some(transcript.remove_prompts(|index, _| !kept_indices.contains(&index)).into())
    });
    [transcript.remove_prompts(|_, _| true).into(), transcript.output[..].into()]
        .into_iter()
        .chain(echoed_output)
        .chain(partial_outputs)
}

/// The indices of prompts to keep so that the output is `expected`, apart from white space, letter case and, under a
/// tolerance, the values of numbers. It only proposes a variant, which is then compared like any other.
fn select_prompts(transcript: &Transcript, expected: &str, comparator: Comparator) -> Option<BTreeSet<usize>> {
    let simplify_text = |text: &str| {
        let has_tolerance = comparator.comparison.tolerance.is_some();
        let text = if has_tolerance { NUMBER_PATTERN.replace_all(text, "0") } else { text.into() };
        text.split_whitespace().collect::<String>().to_lowercase()
    };
    let expected = simplify_text(expected);
    let advance_offset =
        |offset: usize, text: &str| expected[offset..].starts_with(text).then_some(offset + text.len());
    // For each prompt: its text, the fixed text before it, and the offsets in `expected` at which it can start.
    let (mut layers, mut offsets, mut output_offset) = (Vec::new(), BTreeSet::from([0]), 0);
    for prompt in transcript.list_prompts() {
        let fixed_text = simplify_text(&transcript.output[output_offset..prompt.start]);
        let starts: BTreeSet<_> = offsets.iter().filter_map(|offset| advance_offset(*offset, &fixed_text)).collect();
        let prompt_text = simplify_text(&transcript.output[prompt.clone()]);
        offsets =
            starts.iter().filter_map(|start| advance_offset(*start, &prompt_text)).chain(starts.clone()).collect();
        layers.push((prompt_text.len(), fixed_text.len(), starts));
        output_offset = prompt.end;
    }
    let mut offset = expected.strip_suffix(&simplify_text(&transcript.output[output_offset..]))?.len();
    offsets.contains(&offset).then_some(())?;
    let mut kept_indices = BTreeSet::new();
    for (index, (prompt_length, fixed_length, starts)) in layers.into_iter().enumerate().rev() {
        if !starts.contains(&offset) {
            kept_indices.insert(index);
            offset -= prompt_length;
        }
        offset -= fixed_length;
    }
    Some(kept_indices)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::{InputRead, arbitrary};

    proptest! {
        #![proptest_config(arbitrary::create_seeded_config())]

        #[test]
        fn any_selection_of_prompts_matches(parts in prop::collection::vec(("([ab]{1,2}\n)?", "[ab] ", any::<bool>()), 1..8)) {
            let (mut transcript, mut expected) = (Transcript::default(), String::new());
            for (lines, prompt, is_kept) in &parts {
                transcript.output.extend([&lines[..], prompt]);
                transcript.reads.push(InputRead { offset: transcript.output.len(), input_text: "1\n".to_owned() });
                expected.extend([&lines[..], if *is_kept { prompt } else { "" }]);
            }
            let comparison = crate::model::Comparison { ignores_whitespace: true, ..Default::default() };
            let comparator = Comparator { comparison, has_strict_containers: false };
            let kept_indices = select_prompts(&transcript, &expected, comparator).unwrap();
            let remove_spaces = |text: &str| text.split_whitespace().collect::<String>();
            prop_assert_eq!(remove_spaces(&transcript.remove_prompts(|index, _| !kept_indices.contains(&index))), remove_spaces(&expected));
            let matcher = TextMatcher::from_exact_text(expected + "c");
            prop_assert!(find_output_mismatch(&matcher, &transcript, PromptPolicy::Ignore, comparator).is_some());
        }
    }
}
