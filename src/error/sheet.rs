//! Why a gradebook, a roster or a file of manual scores cannot be used.
#![expect(missing_docs, reason = "each variant's message documents it")]

/// The cause of [`crate::Error::Sheet`]. Lines count from 1.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SheetError {
    #[error("the file exceeds the limit of {limit_mib} MiB")]
    TooLarge { limit_mib: u64 },
    #[error("the file is a workbook or other binary data; use the platform's own export, or save it as CSV UTF-8")]
    Binary,
    #[error("line {line}: invalid UTF-8; save the file as CSV UTF-8")]
    InvalidEncoding { line: usize },
    #[error("line {line}: a quoted cell is not closed")]
    UnclosedQuote { line: usize },
    #[error("line {line}: {cell_count} cells, but the header has {header_count}; a cell with a comma needs quotes")]
    TooManyCells { line: usize, cell_count: usize, header_count: usize },
    #[error("a roster needs a header row with the columns `id` and `name`; `login` and `group` are optional")]
    NoRosterHeader,
    #[error("line {line}: the header has the column `{name}` twice")]
    DuplicateColumn { line: usize, name: String },
    #[error("line {line}: the `id` cell is empty")]
    EmptyId { line: usize },
    #[error("line {line}: a spreadsheet rounded the id `{id}`; format the column as text and enter the ids again")]
    RoundedId { line: usize, id: String },
    #[error("line {line}: the id `{id}` is also on line {first_line}, with other values")]
    DuplicateId { line: usize, first_line: usize, id: String },
    #[error(
        "manual scores need a header row with the columns `student`, `kata`, `case` and `score`; `comment` is optional"
    )]
    NoManualHeader,
    #[error("line {line}: the score `{text}` is not a number of points, such as 2 or 1.5")]
    InvalidScore { line: usize, text: String },
    #[error("line {line}: the score {score} has the comment `{comment}`; write a decimal score with a point")]
    SplitScore { line: usize, score: String, comment: String },
    #[error("line {line}: the score {score} is above the maximum of {max_score} for `{case}`")]
    ScoreAboveMaximum { line: usize, score: String, max_score: String, case: String },
    #[error("line {line}: this student and case are also on line {first_line}, with other values")]
    DuplicateScore { line: usize, first_line: usize },
    #[error("line {line}: {message}")]
    UnknownName { line: usize, message: String },
    #[error(
        "not a known gradebook: expected a column `ID` (Canvas), `Identifier` (Moodle), `Username` (Blackboard) \
         or `End-of-Line Indicator` (Brightspace)"
    )]
    UnknownGradebook,
    #[error("the worksheet lists no participants")]
    NoParticipants,
    #[error("the worksheet has no maximum grade; the assignment must be graded in points, not on a scale")]
    NoMaximum,
    #[error("line {line}: the maximum grade `{text}` differs from `{first_text}` on line {first_line}")]
    InconsistentMaximum { line: usize, text: String, first_line: usize, first_text: String },
    #[error("line {line}: the maximum grade `{text}` is not a number")]
    InvalidMaximum { line: usize, text: String },
    #[error(
        "line {line}: the maximum grade `{text}` would make every grade 0; set the assignment's maximum grade first"
    )]
    ZeroMaximum { line: usize, text: String },
    #[error(
        "line {line}: the maximum grade `{text}` is ambiguous (decimal or thousands separator); \
         write it with two decimals"
    )]
    AmbiguousMaximum { line: usize, text: String },
    #[error("the gradebook has no column for an assignment")]
    NoGradeColumn,
    #[error("the grade column is ambiguous; choose one:{}", format_choices(choices))]
    AmbiguousColumn { choices: Vec<String> },
    #[error("no grade column is named `{name}`{suggestion}\nThe choices are:{}", format_choices(choices))]
    UnknownColumn { name: String, suggestion: String, choices: Vec<String> },
}

fn format_choices(headings: &[String]) -> String {
    headings.iter().map(|heading| format!("\n  --column \"{}\"", heading.escape_debug())).collect()
}
