//! The typed results that every report reads. Serialised, they are `results.json`.

mod stored;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

/// The version of the `results.json` format.
pub const FORMAT_VERSION: u32 = 2;

/// The teacher's full record of one run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// See [`FORMAT_VERSION`]. Version 1 is migrated as it is read.
    #[serde(deserialize_with = "deserialize_version")]
    pub version: u32,
    /// The learning platform whose download was graded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub platform: Option<Platform>,
    /// A hash of the grader's version and of the options that can alter a verdict.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub settings_sha256: String,
    /// Present when the run left out some students or katas.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partial: Option<Partial>,
    /// The katas graded, sorted by name.
    #[serde(default)]
    pub katas: Vec<KataInfo>,
    /// The version of each toolchain that ran a student's file, by language.
    #[serde(default)]
    pub toolchains: BTreeMap<String, String>,
    /// Items for teacher review that concern no single student.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attention: Vec<String>,
    /// Likewise, about `course.yaml` and the roster. Replaced whenever they are applied.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub course_attention: Vec<String>,
    /// Sorted by id.
    pub students: Vec<StudentResult>,
}

fn deserialize_version<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    u32::deserialize(deserializer).map(|version| if version == 1 { FORMAT_VERSION } else { version })
}

/// A learning platform.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the variants are product names")]
pub enum Platform {
    Canvas,
    Moodle,
    Blackboard,
    Brightspace,
    Gradescope,
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// What a run was limited to.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Partial {
    /// The ids given with `--student`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub students: Vec<String>,
    /// The names given with `--kata`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub katas: Vec<String>,
    /// The shard given with `--shard`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
}

/// One of several runs that together grade a class.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    /// From 1 to `count`.
    pub index: usize,
    /// How many shards there are.
    pub count: usize,
    /// A hash of every shard's student ids, equal in shards of one class.
    pub class_sha256: String,
}

/// A kata, as reports present it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct KataInfo {
    /// The case file's name without its extension.
    pub name: String,
    /// The case file's `title`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The case file's `description`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// A hash of the case file and of the files that it names.
    pub sha256: String,
    /// A hash of every file that the kata's helpers can read, if it has helpers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub helper_directories_sha256: Option<String>,
}

/// One student's grade.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct StudentResult {
    /// The directory or file name, or the learning platform's id.
    pub id: String,
    /// The name that the roster or the learning platform gives.
    pub name: Option<String>,
    /// Whether the work was late, where the learning platform or `course.yaml` says.
    pub late: Option<bool>,
    /// The number of days begun after the due date, where the work is late and that is known.
    pub days_late: Option<u32>,
    /// The final score; `None` when it depends on something ungraded.
    pub score: Option<Points>,
    /// The sum of the maximums of the katas that count.
    pub max_score: Points,
    /// The total before `course.yaml` applied, where `adjustments` is not empty and nothing is ungraded.
    pub raw_score: Option<Points>,
    /// The steps from `raw_score` to `score`.
    pub adjustments: Vec<Adjustment>,
    /// The teacher's comment, from `course.yaml`.
    pub comment: Option<String>,
    /// The id of the group member whose submission this is, where the roster shared it.
    pub submitted_by: Option<String>,
    /// Whether `--update` kept this result from an earlier run, because the submission is not in the latest download.
    pub is_absent: bool,
    /// The learning platform's metadata for the submission.
    pub download: Option<Download>,
    /// A hash of the submission's files.
    pub sha256: String,
    /// Items for teacher review about the submission as a whole. Not for students.
    pub attention: Vec<String>,
    /// Sorted by name.
    pub katas: Vec<KataResult>,
}

/// A submission as its learning platform describes it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Download {
    /// The student's or group's name in the download; `None` if grading is anonymous.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Whether the download or Moodle's worksheet flags the work as late.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub late: Option<bool>,
    /// When the work was submitted, as `2026-03-02T14:05:09` in the platform's time zone, where the platform says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub submitted_at: Option<DateTime>,
    /// The `Status` in Moodle's worksheet, if it is a draft or late.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
    /// The names under which the platform accepts feedback, each with its path in the submission.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub entries: BTreeMap<String, String>,
}

/// One student's grade for one kata.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct KataResult {
    /// The kata's name.
    pub kata: String,
    /// The file that was graded, relative to the submission.
    pub file: Option<String>,
    /// That file's language.
    pub language: Option<String>,
    /// `None` when it depends on something ungraded.
    pub score: Option<Points>,
    /// The sum of the cases' maximum scores, apart from those of bonus cases.
    pub max_score: Points,
    /// The sum of the cases' scores, where `adjustments` is not empty and no case is ungraded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub raw_score: Option<Points>,
    /// The steps from `raw_score` to `score`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub adjustments: Vec<Adjustment>,
    /// The teacher's comment, from `course.yaml`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    /// Why no case could run. Every automatic case then has the same verdict, and this text's first line as its message.
    /// Not for students when that verdict is `ungraded`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// The line of `file`, from 1, at which loading failed, or else at which the target is defined.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// A minor error that may have caused a zero score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub near_miss: Option<NearMiss>,
    /// Other files that could be the solution. A `file` in `course.yaml` chooses one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<String>,
    /// The `file` that `course.yaml` chose when this was graded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file_choice: Option<String>,
    /// Notes on how the file was loaded, recorded before any input was sent.
    #[serde(default)]
    pub notes: Vec<String>,
    /// The hints of the known mistakes that the answers match.
    #[serde(default)]
    pub hints: Vec<String>,
    /// Likewise, for mistakes that only hidden cases catch. Not for students: they would reveal those cases.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hidden_hints: Vec<String>,
    /// Items for teacher review, including the reason for anything ungraded. Not for students.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attention: Vec<String>,
    /// Equal for students who gave the same wrong answers; absent when none was wrong or nothing ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wrong_answers: Option<String>,
    /// In file order.
    pub cases: Vec<CaseResult>,
    /// The graded file's text, shortened if it is very long. It is serialised once, in the student's `sources`.
    #[serde(default, skip_serializing)]
    pub source: Option<Arc<str>>,
}

/// A minor error that a teacher may want to review.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NearMiss {
    /// The target is missing, and a similar name is defined.
    MisspelledName,
    /// The source defines the target, but not where it can be called.
    UnreachableDefinition,
    /// The function prints the result that it should return.
    PrintedResult,
    /// A text differs from the expected one only in white space, letter case or punctuation.
    TextFormat,
    /// A text has the expected answer, with other text around it.
    SurroundingText,
    /// The output would match if its prompts were searched too.
    MatchInPrompt,
}

/// One change to a score.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Adjustment {
    /// The rule that applied.
    pub kind: AdjustmentKind,
    /// The explanation, which the student sees too.
    pub reason: String,
    /// The score after this change; `None` when it depends on something ungraded.
    pub score: Option<Points>,
}

/// The rule behind an [`Adjustment`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AdjustmentKind {
    /// A `required` case failed.
    RequiredCase,
    /// `course.yaml` sets this score.
    Override,
    /// `course.yaml` sets the score of one of the student's katas.
    KataOverride,
    /// `count_best` dropped the lowest scores.
    CountBest,
    /// `late_penalty` applied.
    LatePenalty,
    /// `late_penalty` cannot be computed, because the time of submission or the due date is unknown.
    UnknownLateness,
}

/// The result of one case.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CaseResult {
    /// As in the case file.
    pub name: Arc<str>,
    /// The outcome of the case.
    pub verdict: Verdict,
    /// `None` when ungraded.
    pub score: Option<Points>,
    /// The score for a pass.
    pub max_score: Points,
    /// Whether students may learn only its name and verdict.
    pub hidden: bool,
    /// Whether the kata scores 0 unless this case passes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub required: bool,
    /// Whether its points add to the score and not to the maximum.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub bonus: bool,
    /// Whether the teacher scores it. It is `ungraded` until then, and a `wrong_answer` below `max_score`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub manual: bool,
    /// The teacher's comment on a manual case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment: Option<Arc<str>>,
    /// The call, the diff and what was printed, as plain lines. Not for students when hidden or ungraded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<Arc<str>>,
    /// One character for each line of `message`: `c` code, `-` expected, `+` actual, `q` quoted input or output, and
    /// `t` prose, in which backticks delimit code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message_styles: Option<Arc<str>>,
    /// A hash of the wrong answer, where only the reference or only the case file gives the expected one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<Arc<str>>,
    /// The line of the graded file, from 1, at which the call raised or a rule was violated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The case's own hint, when it failed. Not for students when hidden.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<Arc<str>>,
}

/// How a case ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The only verdict that earns points, except in a manual case.
    Pass,
    /// Another value, or no error where one was expected.
    WrongAnswer,
    /// It raised, threw or panicked.
    Exception,
    /// It exceeded the time limit.
    TimeLimit,
    /// It exceeded the memory limit.
    MemoryLimit,
    /// Its result, or the files that it wrote, were too large.
    OutputLimit,
    /// The process exited or was killed by a signal during the call.
    Crash,
    /// The source violates a `forbid` or `require` rule.
    RuleViolation,
    /// The file does not parse or compile.
    LoadError,
    /// No such file or function.
    Missing,
    /// The grader failed, or the case needs teacher review.
    Ungraded,
}

impl Verdict {
    pub(crate) fn is_failure(self) -> bool {
        !matches!(self, Self::Pass | Self::Ungraded)
    }

    /// Whether the solution was run, or its source checked, and received a grade.
    pub(crate) fn is_evaluated(self) -> bool {
        !matches!(self, Self::Missing | Self::LoadError | Self::Ungraded)
    }

    /// The verdict in words, such as `wrong answer`.
    pub fn label(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::WrongAnswer => "wrong answer",
            Self::Exception => "exception",
            Self::TimeLimit => "time limit",
            Self::MemoryLimit => "memory limit",
            Self::OutputLimit => "output limit",
            Self::Crash => "crash",
            Self::RuleViolation => "rule violation",
            Self::LoadError => "load error",
            Self::Missing => "missing",
            Self::Ungraded => "ungraded",
        }
    }
}

/// A score. Integer scores are written without a fraction; `Display` shows at most four decimals.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd, Deserialize)]
pub struct Points(pub f64);

impl std::iter::Sum for Points {
    /// Rounds to 8 decimals to remove floating-point error, so that three thirds of 2 are exactly 2.
    fn sum<I: Iterator<Item = Self>>(points: I) -> Self {
        Self((points.fold(0.0, |total, addend| total + addend.0) * 1e8).round() / 1e8)
    }
}

impl Points {
    /// Rounds to two decimals for display.
    pub(crate) fn round_for_display(self) -> Self {
        Self((self.0 * 100.0).round() / 100.0)
    }
}

impl Serialize for Points {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let integer = self.0 as i64;
        if integer as f64 == self.0 { serializer.serialize_i64(integer) } else { serializer.serialize_f64(self.0) }
    }
}

impl fmt::Display for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ((self.0 * 1e4).round() / 1e4).fmt(f)
    }
}

impl Results {
    /// Whether any work is `ungraded` and has no override.
    pub fn has_ungraded(&self) -> bool {
        let mut students = self.students.iter().filter(|student| !student.is_overridden());
        students.any(|student| student.score.is_none() || student.katas.iter().any(|kata| kata.score.is_none()))
    }

    /// Whether the run covered every student, if not every kata.
    pub fn has_every_student(&self) -> bool {
        self.partial.as_ref().is_none_or(|partial| partial.students.is_empty() && partial.shard.is_none())
    }
}

impl StudentResult {
    /// The name before a roster replaced it.
    pub(crate) fn get_download_name(&self) -> Option<&str> {
        self.download.as_ref().map_or(&self.name, |download| &download.name).as_deref()
    }

    /// `download`, created if absent so that the original `name` and `late` are preserved when they change.
    pub(crate) fn get_or_create_download(&mut self) -> &mut Download {
        self.download.get_or_insert_with(|| Download {
            name: self.name.clone(),
            late: self.late,
            ..Download::default()
        })
    }

    /// Whether the score of `kata` waits for that of its manual case `case`.
    pub(crate) fn is_unmarked(&self, kata: &KataResult, case: &CaseResult) -> bool {
        case.manual && case.score.is_none() && kata.score.is_none() && !self.is_overridden()
    }

    /// Whether `course.yaml` sets the total.
    pub fn is_overridden(&self) -> bool {
        self.adjustments.iter().any(|adjustment| adjustment.kind == AdjustmentKind::Override)
    }
}

impl KataResult {
    /// The cases that the grader judges.
    pub(crate) fn list_automatic_cases(&self) -> impl Iterator<Item = &CaseResult> + Clone {
        self.cases.iter().filter(|case| !case.manual)
    }

    /// Whether the grader left any of its cases ungraded.
    pub(crate) fn has_ungraded_automatic_case(&self) -> bool {
        self.list_automatic_cases().any(|case| case.verdict == Verdict::Ungraded)
    }

    /// Whether every case is a bonus.
    pub(crate) fn is_bonus(&self) -> bool {
        self.cases.iter().all(|case| case.bonus)
    }

    /// The score for passing every case, bonus cases included.
    pub(crate) fn sum_attainable_points(&self) -> Points {
        self.cases.iter().map(|case| case.max_score).sum()
    }

    /// Whether `course.yaml` sets the score.
    pub fn is_overridden(&self) -> bool {
        self.adjustments.iter().any(|adjustment| adjustment.kind == AdjustmentKind::Override)
    }
}
