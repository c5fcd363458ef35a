//! From the text of `course.yaml` to its values, each with the offset at which to report a problem.

use jiff::civil::DateTime;

use super::custom_languages::read_custom_languages;
use super::keys;
use super::policy::{KataPolicy, LatePenalty, StudentPolicy};
use crate::languages::CustomLanguageConfig;
use crate::results::Points;
use crate::suite::{Fields, KATA_KEYS, Node, Problem};

const MAX_SCORE: f64 = 1e9;

#[derive(Debug, Default)]
pub struct Document {
    /// Their values are checked with each case file.
    pub has_defaults: bool,
    pub best_kata_count: Option<usize>,
    pub late_penalty: LatePenalty,
    pub due: Option<DateTime>,
    pub manual_scores: Option<Spanned<String>>,
    pub roster: Option<Spanned<String>>,
    pub students: Vec<StudentEntry>,
    pub custom_languages: Vec<CustomLanguageConfig>,
}

#[derive(Debug)]
pub struct Spanned<T> {
    pub value: T,
    pub offset: usize,
}

#[derive(Debug)]
pub struct StudentEntry {
    pub id: Spanned<String>,
    /// Its `katas` are empty until their names are resolved.
    pub policy: StudentPolicy,
    pub katas: Vec<KataEntry>,
}

#[derive(Debug)]
pub struct KataEntry {
    pub name: Spanned<String>,
    pub policy: KataPolicy,
    pub file_offset: usize,
}

pub fn parse_document(source: &str) -> Result<Document, Problem> {
    // A file of comments alone, as `kata init` writes it, has no YAML document.
    if source.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#')) {
        return Ok(Document::default());
    }
    let root = Node::parse(source)?;
    if root.is_null() {
        return Ok(Document::default());
    }
    let fields = Fields::from_node(&root, keys::COURSE_KEYS)?;
    Ok(Document {
        has_defaults: fields.read_optional("defaults", |node| Fields::from_node(node, KATA_KEYS))?.is_some(),
        best_kata_count: fields.read_optional("count_best", read_count)?,
        late_penalty: fields.read_optional("late_penalty", read_late_penalty)?.unwrap_or_default(),
        due: fields.read_optional("due", read_date_time)?,
        manual_scores: fields.read_optional("manual_scores", read_spanned_text)?,
        roster: fields.read_optional("roster", read_spanned_text)?,
        custom_languages: fields.read_optional("custom_languages", read_custom_languages)?.unwrap_or_default(),
        students: fields.read_optional("students", |node| read_mapping(node, read_student))?.unwrap_or_default(),
    })
}

/// Reads each entry that has a value.
fn read_mapping<'n, T>(
    node: &'n Node<'n>,
    read_entry: impl Fn(Spanned<String>, &'n Node<'n>) -> Result<T, Problem>,
) -> Result<Vec<T>, Problem> {
    let entries = node.list_entries()?.into_iter().filter(|(_, value)| !value.is_null());
    entries.map(|(key, value)| read_entry(read_spanned_text(key)?, value)).collect()
}

fn read_student<'n>(id: Spanned<String>, node: &'n Node<'n>) -> Result<StudentEntry, Problem> {
    let fields = Fields::from_node(node, keys::STUDENT_KEYS)?;
    let policy = StudentPolicy {
        is_late: fields.read_optional("late", read_flag)?,
        late_penalty: fields.read_optional("late_penalty", read_late_penalty)?,
        due: fields.read_optional("due", read_date_time)?,
        days_late: fields.read_optional("days_late", read_day_count)?,
        score: fields.read_optional("score", read_score)?,
        comment: fields.read_optional("comment", read_text)?,
        ..StudentPolicy::default()
    };
    if policy.is_late.zip(policy.days_late).is_some_and(|(is_late, day_count)| is_late != (day_count > 0)) {
        fields.forbid_keys(&["late"], "contradicts `days_late`")?;
    }
    let katas = fields.read_optional("katas", |node| read_mapping(node, read_kata))?.unwrap_or_default();
    Ok(StudentEntry { id, policy, katas })
}

fn read_kata<'n>(name: Spanned<String>, node: &'n Node<'n>) -> Result<KataEntry, Problem> {
    let fields = Fields::from_node(node, keys::STUDENT_KATA_KEYS)?;
    let file = fields.read_optional("file", read_spanned_text)?;
    let file_offset = file.as_ref().map_or(name.offset, |file| file.offset);
    let policy = KataPolicy {
        file: file.map(|file| file.value.replace('\\', "/").trim_start_matches("./").to_owned()),
        score: fields.read_optional("score", read_score)?,
        comment: fields.read_optional("comment", read_text)?,
    };
    Ok(KataEntry { name, policy, file_offset })
}

fn read_text(node: &Node) -> Result<String, Problem> {
    Ok(node.get_text()?.trim().to_owned())
}

fn read_spanned_text(node: &Node) -> Result<Spanned<String>, Problem> {
    Ok(Spanned { value: read_text(node)?, offset: node.offset })
}

fn read_flag(node: &Node) -> Result<bool, Problem> {
    match read_text(node).unwrap_or_default().to_lowercase().as_str() {
        "true" | "yes" => Ok(true),
        "false" | "no" => Ok(false),
        _ => Err(node.create_mismatch_problem("true or false")),
    }
}

fn read_count(node: &Node) -> Result<usize, Problem> {
    let count = node.get_text().ok().and_then(|text| text.trim().parse().ok()).filter(|count| *count > 0);
    count.ok_or_else(|| node.create_mismatch_problem("a kata count of at least 1"))
}

fn read_score(node: &Node) -> Result<Points, Problem> {
    let score = node.get_text().ok().and_then(|text| text.trim().parse().ok());
    let score = score.filter(|score| (0.0..=MAX_SCORE).contains(score));
    score.map(Points).ok_or_else(|| node.create_mismatch_problem("a number of points, such as 4 or 2.5"))
}

fn read_day_count(node: &Node) -> Result<u32, Problem> {
    let day_count = node.get_text().ok().and_then(|text| text.trim().parse().ok());
    day_count.ok_or_else(|| node.create_mismatch_problem("a whole number of days, such as 0 or 2"))
}

/// A date alone could mean the start or the end of the day, and the download's times have no zone to convert to.
fn read_date_time(node: &Node) -> Result<DateTime, Problem> {
    let text = node.get_text().unwrap_or_default().trim().replace('T', " ");
    let formats = ["%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S", "%Y-%m-%d %I:%M %p"];
    let time =
        formats.iter().filter_map(|format| DateTime::strptime(format, &text).ok()).find(|time| time.year() >= 1000);
    time.ok_or_else(|| node.create_mismatch_problem("a date and a time without a zone, such as 2026-03-02 23:59"))
}

fn read_late_penalty<'n>(node: &'n Node<'n>) -> Result<LatePenalty, Problem> {
    let (fraction, max_fraction) = match node.get_text() {
        Ok(_) => (read_fraction(node)?, None),
        Err(_) => {
            let fields = Fields::from_node(node, keys::DAILY_PENALTY_KEYS)?;
            let fraction = fields.read_optional("per_day", read_fraction)?;
            let fraction = fraction.ok_or_else(|| node.create_problem("this `late_penalty` has no `per_day`"))?;
            (fraction, fields.read_optional("max", read_fraction)?.or(Some(1.0)))
        }
    };
    Ok(match max_fraction {
        _ if fraction == 0.0 => LatePenalty::None,
        None => LatePenalty::Fixed(fraction),
        Some(max_fraction) => LatePenalty::PerDay { fraction, max_fraction },
    })
}

fn read_fraction(node: &Node) -> Result<f64, Problem> {
    let fraction = node.get_text().ok().and_then(|text| match text.trim().strip_suffix('%') {
        Some(percentage) => percentage.trim().parse().ok().map(|percentage: f64| percentage / 100.0),
        None => text.trim().parse().ok(),
    });
    let fraction = fraction.filter(|fraction| (0.0..=1.0).contains(fraction));
    fraction
        .ok_or_else(|| node.create_mismatch_problem("a fraction from 0 to 1, such as 0.2, or a percentage such as 20%"))
}
