//! Orders one student's feedback by lost points, and groups failures that have the same cause.

use std::collections::{BTreeMap, HashMap};

use askama::Template;

use super::view::{CaseFeedback, Feedback, KataFeedback};
use crate::report::format::{format_list, format_score};
use crate::report::markup::{BASE_STYLE, format_prose_line, get_css_class, get_symbol, split_prose};
use crate::report::outcome::Outcome;
use crate::results::{Points, Verdict};
use crate::text::{escape_line, format_count, truncate_chars};

pub const HIDDEN_CASES_NOTE: &str = "A hidden case is a test whose input and expected result are not shown, so that a \
    solution must work in general. If only hidden cases fail, read the task again for inputs that the visible cases lack.";
const STYLE: &str = include_str!("../templates/feedback.css");
const MAX_PRIORITIES: usize = 3;
const MAX_GROUP_HINTS: usize = 3;
/// Fewer similar failures than this are shown individually, not as a group.
const MIN_GROUP_SIZE: usize = 3;
/// In HTML, later failures of a kata are collapsed.
const EXPANDED_FAILURE_COUNT: usize = 3;
const MAX_NAMES_SHOWN: usize = 10;
/// The causes of unattempted katas are listed only if there are at most this many.
pub const MAX_MISSING_CAUSES_SHOWN: usize = 3;

/// Its `Display` is the HTML page.
#[derive(Template)]
#[template(path = "feedback.html")]
pub struct Outline<'a> {
    pub feedback: &'a Feedback<'a>,
    /// Notes that several katas share, as they do when one file holds them all.
    pub shared_notes: Vec<&'a str>,
    pub sections: Vec<Section<'a>>,
    pub solved_katas: Vec<&'a KataFeedback<'a>>,
    pub unattempted_katas: Vec<&'a KataFeedback<'a>>,
}

/// One kata, or several that fail for one cause.
pub struct Section<'a> {
    pub katas: Vec<&'a KataFeedback<'a>>,
    pub notes: Vec<&'a str>,
    pub failures: Vec<FailureGroup<'a>>,
    /// The names of the failed hidden cases, by verdict.
    pub hidden_failures: Vec<(Verdict, Vec<&'a str>)>,
    /// What solving the katas would add to the total.
    recoverable_points: Points,
}

/// Visible cases that fail in the same way.
pub struct FailureGroup<'a> {
    pub first_case: &'a CaseFeedback<'a>,
    pub other_cases: Vec<&'a CaseFeedback<'a>>,
}

impl<'a> Outline<'a> {
    pub fn new(feedback: &'a Feedback<'a>) -> Self {
        let notes = feedback.katas.iter().flat_map(|kata| kata.notes).map(String::as_str);
        let mut note_counts = HashMap::new();
        let shared_notes: Vec<_> =
            notes.filter(|note| *note_counts.entry(*note).and_modify(|count| *count += 1).or_insert(1) == 2).collect();
        let mut outline = Self {
            feedback,
            shared_notes,
            sections: Vec::new(),
            solved_katas: Vec::new(),
            unattempted_katas: Vec::new(),
        };
        feedback.katas.iter().for_each(|kata| outline.add_kata(kata));
        for section in &mut outline.sections {
            section.recoverable_points = feedback.compute_recoverable_points(&section.katas);
        }
        let get_points = |section: &Section| section.recoverable_points.0;
        (outline.sections).sort_by(|a, b| {
            a.get_priority_rank().cmp(&b.get_priority_rank()).then(get_points(b).total_cmp(&get_points(a)))
        });
        outline
    }

    fn add_kata(&mut self, kata: &'a KataFeedback<'a>) {
        let notes: Vec<_> =
            kata.notes.iter().map(String::as_str).filter(|note| !self.shared_notes.contains(note)).collect();
        let has_remarks = |kata: &KataFeedback| !kata.adjustments.is_empty();
        let has_same_cause = |section: &&mut Section| {
            let section_kata = section.get_first_kata();
            !section_kata.has_run
                && section_kata.cause == kata.cause
                && section_kata.outcome == kata.outcome
                && !has_remarks(section_kata)
                && section.notes == notes
        };
        match kata.outcome {
            _ if has_remarks(kata) => self.sections.push(Section::new(kata, notes)),
            Outcome::NotAttempted => self.unattempted_katas.push(kata),
            Outcome::Solved if notes.is_empty() && !kata.cases.iter().any(CaseFeedback::is_failure) => {
                self.solved_katas.push(kata)
            }
            _ => match self.sections.iter_mut().find(has_same_cause).filter(|_| !kata.has_run) {
                Some(section) => section.katas.push(kata),
                None => self.sections.push(Section::new(kata, notes)),
            },
        }
    }

    /// The leading sections that the student can fix, at most [`MAX_PRIORITIES`].
    pub fn list_priorities(&self) -> Vec<&Section<'a>> {
        self.sections.iter().take(MAX_PRIORITIES).take_while(|section| section.is_fixable()).collect()
    }

    pub fn has_hidden_failures(&self) -> bool {
        self.sections.iter().any(|section| !section.hidden_failures.is_empty())
    }

    /// The distinct causes of the katas not attempted.
    pub fn list_missing_causes(&self) -> Vec<&'a str> {
        let mut causes: Vec<_> = self.unattempted_katas.iter().filter_map(|kata| Some(kata.cause?.text)).collect();
        causes.sort_unstable();
        causes.dedup();
        causes
    }
}

impl<'a> Section<'a> {
    fn new(kata: &'a KataFeedback<'a>, notes: Vec<&'a str>) -> Self {
        let failures = kata.cases.iter().filter(|case| kata.has_run && case.is_failure());
        let (hidden_cases, visible_cases): (Vec<_>, Vec<_>) = failures.partition(|case| case.is_hidden);
        let mut hidden_failures = BTreeMap::<_, Vec<_>>::new();
        hidden_cases.into_iter().for_each(|case| hidden_failures.entry(case.verdict).or_default().push(case.name));
        Self {
            katas: vec![kata],
            notes,
            failures: group_failures(&visible_cases),
            hidden_failures: hidden_failures.into_iter().collect(),
            recoverable_points: Points::default(),
        }
    }

    /// The first kata, which represents the section.
    pub fn get_first_kata(&self) -> &'a KataFeedback<'a> {
        self.katas[0]
    }

    fn is_fixable(&self) -> bool {
        self.get_priority_rank() <= 1
    }

    /// An error that fails a whole kata ranks first, since one small edit may recover all its points.
    fn get_priority_rank(&self) -> u8 {
        let kata = self.get_first_kata();
        match kata.outcome {
            Outcome::Ungraded if kata.is_ungraded || self.recoverable_points.0 <= 0.0 => 2,
            Outcome::Solved | Outcome::NotAttempted => 3,
            _ if self.recoverable_points.0 <= 0.0 => 3,
            _ if !kata.has_run || kata.cases.iter().any(|case| case.is_required && case.is_failure()) => 0,
            _ => 1,
        }
    }

    pub fn format_lost_points(&self) -> String {
        let points = self.recoverable_points.round_for_display();
        format!("{points} point{}", if points.0 == 1.0 { "" } else { "s" })
    }

    pub fn format_title(&self) -> String {
        match self.katas.len() {
            1 => self.get_first_kata().title.unwrap_or(self.get_first_kata().name).to_owned(),
            2 => format_list(self.katas.iter().map(|kata| kata.name), 2),
            kata_count => format_count(kata_count, "kata"),
        }
    }

    pub fn format_score(&self) -> String {
        if let [KataFeedback { score: score @ Some(_), bonus_points: Some(bonus_points), .. }] = self.katas[..] {
            return format!("{} bonus", format_score(*score, *bonus_points));
        }
        format_score(self.katas.iter().map(|kata| kata.score).sum(), self.katas.iter().map(|kata| kata.max_score).sum())
    }

    pub fn list_passed_cases(&self) -> Vec<&'a str> {
        self.list_automatic_cases().filter(|case| case.verdict == Verdict::Pass).map(|case| case.name).collect()
    }

    fn list_automatic_cases(&self) -> impl Iterator<Item = &'a CaseFeedback<'a>> {
        self.get_first_kata().cases.iter().filter(|case| case.manual_score.is_none())
    }

    pub fn describe_cases(&self) -> String {
        let cases: Vec<_> = self.list_automatic_cases().collect();
        let pass_summary =
            format!("{} of {} passed", self.list_passed_cases().len(), format_count(cases.len(), "case"));
        match cases.iter().filter(|case| case.verdict == Verdict::Ungraded).count() {
            _ if self.katas.len() > 2 => format!("This affects {}.", format_kata_names(&self.katas)),
            _ if cases.is_empty() => "The teacher marks this kata.".to_owned(),
            _ if !self.get_first_kata().has_run => "No case could run.".to_owned(),
            0 => format!("{pass_summary}."),
            ungraded_count => format!("{pass_summary}, {ungraded_count} ungraded."),
        }
    }

    /// The diagnosis of the first failure, if several cases have it.
    fn find_shared_diagnosis(&self) -> Option<&'a str> {
        let group = self
            .failures
            .first()
            .filter(|group| !group.other_cases.is_empty() && group.first_case.verdict == Verdict::WrongAnswer)?;
        group.first_case.message?.list_diagnoses().first().copied()
    }

    /// A one-line suggestion of what to fix first.
    pub fn describe_fix(&self) -> String {
        let kata = self.get_first_kata();
        let failures = kata.cases.iter().filter(|case| case.is_failure());
        let failure = failures.min_by_key(|case| (!case.is_required, case.is_bonus, case.is_hidden));
        let text = match (kata.cause, kata.hints.first(), failure) {
            (Some(cause), ..) if cause.is_prose() => cause.text.to_owned(),
            (Some(_), ..) => format!("`{}` does not load, so no case could run.", kata.file.unwrap_or("the file")),
            (.., Some(case)) if case.is_required => {
                format!("Pass the required case \"{}\"; until then the kata scores 0.", case.name)
            }
            (_, Some(hint), _) => hint.clone(),
            _ if let Some(diagnosis) = self.find_shared_diagnosis() => diagnosis.to_owned(),
            (.., Some(case)) if !case.is_hidden => {
                format!("Start with the case \"{}\" ({}).", case.name, case.verdict.label())
            }
            _ => "Only hidden cases fail.".to_owned(),
        };
        truncate_chars(&text.split_whitespace().collect::<Vec<_>>().join(" "), 240).into_owned()
    }
}

impl<'a> FailureGroup<'a> {
    /// The first distinct hints, each with a label that names its case unless that is the one shown.
    pub fn list_hints(&self) -> Vec<(String, &'a str)> {
        let mut hints: Vec<_> = self.first_case.hint.map(|hint| ("Hint".to_owned(), hint)).into_iter().collect();
        for (name, hint) in self.other_cases.iter().filter_map(|case| Some((case.name, case.hint?))) {
            if hints.len() < MAX_GROUP_HINTS && hints.iter().all(|(_, listed_hint)| *listed_hint != hint) {
                hints.push((format!("Hint for \"{}\"", format_prose_line(name)), hint));
            }
        }
        hints
    }

    pub fn describe_other_cases(&self) -> String {
        format!("{} more cases fail in the same way", self.other_cases.len())
    }
}

/// Required cases come first; otherwise groups keep the order of the case file.
fn group_failures<'a>(cases: &[&'a CaseFeedback<'a>]) -> Vec<FailureGroup<'a>> {
    let mut indices_by_failure = HashMap::<_, Vec<usize>>::new();
    for (index, case) in cases.iter().enumerate() {
        let failure_lines = case.message.map(|message| message.list_failure_lines(case.verdict));
        indices_by_failure
            .entry((case.verdict, case.is_required, case.is_bonus, failure_lines))
            .or_default()
            .push(index);
    }
    let split_small_group = |case_indices: Vec<usize>| match case_indices.len() < MIN_GROUP_SIZE {
        true => case_indices.into_iter().map(|index| vec![index]).collect(),
        false => vec![case_indices],
    };
    let mut groups: Vec<_> = indices_by_failure.into_values().flat_map(split_small_group).collect();
    groups.sort_by_key(|case_indices| (!cases[case_indices[0]].is_required, case_indices[0]));
    let create_group = |case_indices: Vec<usize>| FailureGroup {
        first_case: cases[case_indices[0]],
        other_cases: case_indices[1..].iter().map(|index| cases[*index]).collect(),
    };
    groups.into_iter().map(create_group).collect()
}

pub fn format_kata_names(katas: &[&KataFeedback]) -> String {
    format_list(katas.iter().map(|kata| kata.name), usize::MAX)
}

pub fn format_case_names(names: &[&str]) -> String {
    format_list(names.iter().copied(), MAX_NAMES_SHOWN)
}
