//! The errors of importing cases and of exporting a student kit.

/// Why case files or a student kit cannot be written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AuthoringError {
    /// An output file exists, and `--force` was not given.
    #[error("the file already exists, so nothing was written; --force replaces it")]
    FileExists,
    /// The kit's directory is not empty, so its contents would be distributed with the kit.
    #[error("the directory is not empty, so nothing was written")]
    DirectoryNotEmpty,
    /// The input has no case, or every case was skipped.
    #[error("no case can be imported; expected {0}")]
    NothingToImport(&'static str),
    /// Every kata was skipped.
    #[error("no kata that accepts {0} has a visible case that can be exported as YAML")]
    NothingToExport(&'static str),
    /// The JSON does not have Exercism's structure.
    #[error("invalid Exercism canonical data: {0}")]
    InvalidJson(#[from] serde_json::Error),
    /// A notebook is not JSON.
    #[error("invalid notebook: {0}")]
    InvalidNotebook(serde_json::Error),
    /// A case of Exercism's is incomplete.
    #[error("invalid Exercism canonical data: the case `{0}` lacks `property` or `expected`")]
    IncompleteCase(String),
    /// A kata's name is not a valid file name.
    #[error("`{0}` is not a valid kata name; use only letters, digits, `-` and `_`")]
    InvalidName(String),
    /// The Python file is not UTF-8.
    #[error("line {0} is not UTF-8; save the file with the UTF-8 encoding")]
    InvalidEncoding(usize),
    /// The Python file does not parse.
    #[error("line {0} is not valid Python")]
    InvalidPython(usize),
    /// A settings file of a problem package does not parse.
    #[error("invalid YAML: {0}")]
    InvalidYaml(serde_yaml::Error),
    /// A problem package's own program judges the output.
    #[error(
        "the package has a custom output validator, so its answer files do not say which outputs are right; \
         write a program kata with a `checker`"
    )]
    CustomValidator,
    /// A problem package is not judged on one run's output.
    #[error("the problem is {0}, so it cannot be judged by comparing one run's output with a file")]
    UnsupportedProblemType(&'static str),
    /// A flag of a problem package's validator is unknown, or lacks its number.
    #[error(
        "invalid validator flag `{0}`; expected case_sensitive, space_change_sensitive, or float_tolerance, \
         float_absolute_tolerance or float_relative_tolerance with a number"
    )]
    InvalidValidatorFlag(String),
    /// The program given with `--reference` cannot run.
    #[error("the reference cannot run: {0}")]
    ReferenceFailed(String),
    /// The case file that would be written does not load.
    #[error("the generated case file is invalid, so nothing was written: {0}")]
    InvalidOutput(String),
    /// The reference or a generator failed, so an expected value is unknown.
    #[error("case `{case}`: {cause}")]
    Oracle {
        /// The case's name.
        case: String,
        /// The failure.
        cause: std::sync::Arc<dyn std::error::Error + Send + Sync>,
    },
}
