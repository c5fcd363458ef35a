//! Feedback as plain text.

use super::outline::{
    HIDDEN_CASES_NOTE, MAX_MISSING_CAUSES_SHOWN, Outline, Section, format_case_names, format_kata_names,
};
use crate::report::format::format_score;
use crate::report::markup::{StyledText, format_prose_line};
use crate::text::escape_line;

/// Plain text has no collapsible sections, so a kata's later failures are listed by name only.
const MAX_FAILURES_SHOWN: usize = 10;

impl Outline<'_> {
    pub fn to_text(&self) -> String {
        let feedback = self.feedback;
        let late_suffix = if feedback.is_late { " (submitted late)" } else { "" };
        let mut lines = vec![
            format!("Feedback for {}{late_suffix}", escape_line(&feedback.recipient)),
            format!("Score: {}", format_score(feedback.score, feedback.max_score)),
        ];
        lines.extend(feedback.adjustments.iter().map(|adjustment| format_remark("Adjusted", adjustment)));
        lines.extend(feedback.comment.map(|comment| format_remark("Comment", comment)));
        lines.extend(feedback.list_summary_remarks().iter().map(|(label, comment)| format_remark(label, comment)));
        let priorities = self.list_priorities();
        lines.extend((!priorities.is_empty()).then(|| "\nFix first:".to_owned()));
        for (number, section) in (1..).zip(priorities) {
            let (title, suggestion) =
                (format_prose_line(&section.format_title()), format_prose_line(&section.describe_fix()));
            lines.push(format!("  {number}. {title} ({}): {suggestion}", section.format_lost_points()));
        }
        lines.extend((!self.shared_notes.is_empty()).then(String::new));
        lines.extend(self.shared_notes.iter().map(|note| format_remark("Note", note)));
        self.sections.iter().for_each(|section| append_section(&mut lines, section));
        if !self.unattempted_katas.is_empty() {
            lines.push(format!("\nNot attempted: {}", escape_line(&format_kata_names(&self.unattempted_katas))));
            let causes = Some(self.list_missing_causes()).filter(|causes| causes.len() <= MAX_MISSING_CAUSES_SHOWN);
            lines.extend(
                causes.into_iter().flatten().map(|cause| indent_text(&StyledText::from_prose(cause).to_plain_text())),
            );
        }
        lines.extend(
            (!self.solved_katas.is_empty())
                .then(|| format!("\nSolved: {}", escape_line(&format_kata_names(&self.solved_katas)))),
        );
        lines.extend(self.has_hidden_failures().then(|| format!("\n{HIDDEN_CASES_NOTE}")));
        lines.join("\n") + "\n"
    }
}

fn append_section(lines: &mut Vec<String>, section: &Section) {
    let kata = section.get_first_kata();
    lines.push(format!("\n== {}: {} ==", format_prose_line(&section.format_title()), section.format_score()));
    lines.extend(kata.file.map(|file| format!("File: {}", escape_line(file))));
    lines.push(escape_line(&section.describe_cases()).into_owned());
    lines.extend(kata.adjustments.iter().map(|adjustment| format_remark("Adjusted", adjustment)));
    lines.extend(section.notes.iter().map(|note| format_remark("Note", note)));
    lines.extend(kata.hints.iter().map(|hint| format_remark("Hint", hint)));
    lines.extend(kata.cause.map(|cause| format!("\n{}", indent_text(&cause.to_plain_text()))));
    let (shown_groups, omitted_groups) = section.failures.split_at(section.failures.len().min(MAX_FAILURES_SHOWN));
    for group in shown_groups {
        let flags = [(group.first_case.is_required, " (required)"), (group.first_case.is_bonus, " (bonus)")];
        let suffix = flags.map(|(is_set, suffix)| if is_set { suffix } else { "" }).concat();
        lines.push(format!(
            "\n[{}] {}{suffix}",
            group.first_case.verdict.label(),
            format_prose_line(group.first_case.name)
        ));
        lines.extend(group.first_case.message.map(|message| indent_text(&message.to_plain_text())));
        lines.extend(group.list_hints().into_iter().map(|(label, hint)| indent_text(&format_remark(&label, hint))));
        if !group.other_cases.is_empty() {
            let names: Vec<_> = group.other_cases.iter().map(|case| case.name).collect();
            lines.push(indent_text(&format!(
                "{}: {}",
                group.describe_other_cases(),
                format_prose_line(&format_case_names(&names))
            )));
        }
    }
    if !omitted_groups.is_empty() {
        let names: Vec<_> = omitted_groups
            .iter()
            .flat_map(|group| [&group.first_case].into_iter().chain(&group.other_cases))
            .map(|case| case.name)
            .collect();
        lines.push(format!("\nAlso failed: {}", format_prose_line(&format_case_names(&names))));
    }
    for (verdict, names) in &section.hidden_failures {
        lines.push(format!("\n[{}] {} (hidden)", verdict.label(), format_prose_line(&format_case_names(names))));
    }
}

fn format_remark(label: &str, prose: &str) -> String {
    format!("{label}: {}", StyledText::from_prose(prose).to_plain_text())
}

fn indent_text(text: &str) -> String {
    format!("    {}", text.replace('\n', "\n    "))
}
