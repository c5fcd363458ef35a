//! A program kata from pairs of input and output files.

mod package;
mod prompts;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use self::package::Package;
pub use self::prompts::Reference;
use self::prompts::remove_prompts;
use super::import::Conversion;
use super::yaml_writer::Mapping;
use crate::error::{AuthoringError, Error, Result, WithPath};
use crate::suite::MAX_FILE_MIB;

/// Problem packages keep the cases that contestants must not see in a directory of this name.
const HIDDEN_DIRECTORY: &str = "secret";

/// The files that share a stem.
#[derive(Debug, Default)]
struct FilePair {
    inputs: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
}

struct PairCase {
    name: String,
    stdin: String,
    stdout: String,
    /// The keys that say how the output is compared.
    comparison: Mapping,
}

impl PairCase {
    fn to_input_mapping(&self) -> Mapping {
        let is_hidden = self.name.rsplit('/').skip(1).any(|part| part.eq_ignore_ascii_case(HIDDEN_DIRECTORY));
        Mapping::default().with_text("name", &self.name).with_flag("hidden", is_hidden).with_text("stdin", &self.stdin)
    }

    fn to_mapping(&self) -> Mapping {
        self.to_input_mapping().with_text("stdout", &self.stdout).with_entries(self.comparison.clone())
    }
}

#[derive(Debug, thiserror::Error)]
enum SkipReason {
    #[error("the pair has no {0} file")]
    MissingFile(&'static str),
    #[error("{} and {} differ; delete one", .0.display(), .1.display())]
    ConflictingFiles(PathBuf, PathBuf),
    #[error("{} is not UTF-8", .0.display())]
    InvalidEncoding(PathBuf),
    #[error("{} is larger than {MAX_FILE_MIB} MiB", .0.display())]
    TooLarge(PathBuf),
    #[error("{}: {}", .0.display(), .1)]
    Unreadable(PathBuf, std::io::Error),
}

pub fn import_io_pairs(directory: &Path, reference: Option<Reference>) -> Result<Conversion> {
    let canonical_path = directory.canonicalize().with_path(directory)?;
    let name = directory.file_name().or(canonical_path.file_name()).unwrap_or_default().to_string_lossy().into_owned();
    if name.is_empty() || name.starts_with('.') {
        return Err(Error::Authoring { path: directory.to_owned(), source: AuthoringError::InvalidName(name) });
    }
    let mut conversion = Conversion::new(directory, "a directory with pairs such as 1.in and 1.out, or 1.in and 1.ans");
    let mut pairs: Vec<_> = collect_pairs(directory)?.into_iter().collect();
    pairs.sort_by_cached_key(|(stem, _)| build_sort_key(stem));
    let (mut cases, mut limits) = (Vec::new(), Mapping::default());
    for (stem, mut pair) in pairs {
        let input_path = canonical_path.join(format!("{stem}.in"));
        let mut comparison = Mapping::default();
        if let Some(package) = Package::find(&input_path, &canonical_path)? {
            if !package.is_test_case(&input_path) {
                continue;
            }
            (limits, comparison) = (package.convert_limits(), package.convert_validator_flags(&input_path)?);
            // A package's `.out` file is only an illustration for the statement.
            let is_answer =
                |path: &PathBuf| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ans"));
            if pair.outputs.iter().any(is_answer) {
                pair.outputs.retain(is_answer);
            }
        }
        match read_text(&pair.inputs, ".in").and_then(|stdin| Ok((stdin, read_text(&pair.outputs, ".out or .ans")?))) {
            Ok((stdin, stdout)) => cases.push(PairCase { name: stem, stdin, stdout, comparison }),
            Err(reason) => conversion.record_skipped_case(&stem, reason),
        }
    }
    let mut header = Mapping::default().with_flag("program", true).with_entries(limits);
    if let Some(reference) = reference.filter(|_| !cases.is_empty()) {
        cases = remove_prompts(reference, &header, cases, &mut conversion)?;
    }
    if cases.windows(2).all(|pair| pair[0].comparison == pair[1].comparison) {
        let comparisons = cases.iter_mut().map(|case| std::mem::take(&mut case.comparison));
        header = header.with_entries(comparisons.reduce(|first, _| first).unwrap_or_default());
    }
    conversion.add_kata(name, header, cases.iter().map(PairCase::to_mapping).collect());
    Ok(conversion)
}

/// By the path in `directory`, without the extension.
fn collect_pairs(directory: &Path) -> Result<BTreeMap<String, FilePair>> {
    let mut pairs = BTreeMap::<String, FilePair>::new();
    let entries = WalkDir::new(directory).min_depth(1).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
        let path = entry.map_err(std::io::Error::from).with_path(directory)?.into_path();
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if matches!(&extension[..], "in" | "out" | "ans") && path.is_file() {
            let stem = path.strip_prefix(directory).unwrap_or(&path).with_extension("");
            let pair = pairs.entry(stem.to_string_lossy().into_owned()).or_default();
            if extension == "in" { &mut pair.inputs } else { &mut pair.outputs }.push(path);
        }
    }
    Ok(pairs)
}

/// Orders `2` before `10`.
fn build_sort_key(stem: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = stem.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run.to_owned())).collect()
}

/// The text that all of `paths` hold.
fn read_text(paths: &[PathBuf], extensions: &'static str) -> Result<String, SkipReason> {
    let read_file = |path: &PathBuf| {
        if path.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE_MIB << 20) {
            return Err(SkipReason::TooLarge(path.clone()));
        }
        let bytes = fs::read(path).map_err(|error| SkipReason::Unreadable(path.clone(), error))?;
        let (text, _, has_invalid_bytes) = encoding_rs::UTF_8.decode(&bytes);
        if has_invalid_bytes { Err(SkipReason::InvalidEncoding(path.clone())) } else { Ok(normalize_line_ends(&text)) }
    };
    let (first_path, other_paths) = paths.split_first().ok_or(SkipReason::MissingFile(extensions))?;
    let text = read_file(first_path)?;
    for other_path in other_paths {
        if read_file(other_path)?.trim_end() != text.trim_end() {
            return Err(SkipReason::ConflictingFiles(first_path.clone(), other_path.clone()));
        }
    }
    Ok(text)
}

/// In a text whose lines end with line feeds, a carriage return inside a line is part of the output.
fn normalize_line_ends(text: &str) -> String {
    let lines = text.split('\n').map(|line| line.trim_end_matches('\r'));
    match text.trim_end().contains('\n') {
        true => lines.collect::<Vec<_>>().join("\n"),
        false => text.replace("\r\n", "\n").replace('\r', "\n"),
    }
}
