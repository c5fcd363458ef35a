//! Locating and loading `course.yaml`, and checking the names in it against the course.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::matching::{MatchResult, match_ids};
use super::policy::{KataPolicy, Policy, StudentPolicy};
use super::read::{Document, KataEntry, Spanned, parse_document};
use super::roster::Roster;
use crate::error::{Error, Result, WithPath};
use crate::submissions::{ExcludedPaths, Student};
use crate::suite::{KataDefaults, Problem};
use crate::text::{normalize_name, suggest_name};

const FILE_NAMES: [&str; 2] = ["course.yaml", "course.yml"];
const MAX_FILE_MIB: u64 = 16;

#[derive(Debug)]
pub struct CourseFile {
    pub path: PathBuf,
    source: String,
    document: Document,
    roster: Option<Roster>,
    roster_path: Option<PathBuf>,
}

/// The names that `course.yaml` may use.
#[derive(Debug, Default)]
pub struct KnownNames<'a> {
    /// Each student's id, and the name that the download gives.
    pub students: Vec<(&'a str, Option<&'a str>)>,
    /// Whether an id outside `students` and the roster is an error.
    pub has_every_student: bool,
    pub katas: Vec<&'a str>,
    /// Whether a name outside `katas` is an error.
    pub has_every_kata: bool,
    /// Where given, each `file` is checked against its student's submission.
    pub submissions: &'a [Student],
}

impl CourseFile {
    /// Loads `explicit_path`, or else the course file beside the cases directory, if there is one.
    pub fn find_and_load(explicit_path: Option<&Path>, cases_path: &Path) -> Result<Option<Self>> {
        let cases_directory = if cases_path.is_file() { cases_path.parent().unwrap_or(cases_path) } else { cases_path };
        let parent = match cases_directory.file_name() {
            Some(_) => cases_directory.with_file_name(""),
            None => cases_directory.join(".."),
        };
        // A dangling link is found, so that loading it is an error and the policy is not silently dropped.
        let mut candidates = FILE_NAMES.iter().map(|name| parent.join(name));
        let path =
            explicit_path.map(Path::to_owned).or_else(|| candidates.find(|path| path.symlink_metadata().is_ok()));
        path.map(Self::load_file).transpose()
    }

    fn load_file(path: PathBuf) -> Result<Self> {
        let mut bytes = Vec::new();
        fs::File::open(&path)
            .and_then(|file| file.take((MAX_FILE_MIB << 20) + 1).read_to_end(&mut bytes))
            .with_path(&path)?;
        let (source, _, has_invalid_bytes) = encoding_rs::UTF_8.decode(&bytes);
        let mut file =
            Self { path, source: source.into_owned(), document: Document::default(), roster: None, roster_path: None };
        if bytes.len() as u64 > MAX_FILE_MIB << 20 {
            return Err(file.build_error(0, format!("the course file exceeds the size limit of {MAX_FILE_MIB} MiB")));
        }
        if let Some(offset) = file.source.find('\u{fffd}').filter(|_| has_invalid_bytes) {
            return Err(file.build_error(offset, "invalid UTF-8; save the file with the UTF-8 encoding".to_owned()));
        }
        file.document = parse_document(&file.source).map_err(|problem| file.convert_problem(&problem))?;
        if let Some(Spanned { value, offset }) = &file.document.roster {
            let roster_path = file.path.with_file_name("").join(value.replace('\\', "/"));
            if !roster_path.is_file() {
                return Err(file.build_error(*offset, format!("file not found: {}", roster_path.display())));
            }
            file.roster = Some(Roster::from_path(&roster_path)?);
            file.roster_path = Some(roster_path);
        }
        Ok(file)
    }

    pub fn to_defaults(&self) -> Option<KataDefaults> {
        self.document.has_defaults.then(|| KataDefaults { path: self.path.clone(), source: self.source.clone() })
    }

    /// The files that student code must not read.
    pub fn list_private_paths(&self) -> Vec<PathBuf> {
        [&self.path].into_iter().chain(&self.roster_path).cloned().collect()
    }

    /// The policy, keyed by the class's own ids and kata names.
    pub fn resolve_policy(&self, known_names: &KnownNames) -> Result<Policy> {
        let mut students = BTreeMap::new();
        for (entry, id) in self.document.students.iter().zip(self.resolve_ids(known_names)?) {
            let submission = known_names.submissions.iter().find(|student| student.id == id && !student.is_absent);
            let katas = self.resolve_katas(&entry.katas, known_names, submission)?;
            if students.insert(id.clone(), StudentPolicy { katas, ..entry.policy.clone() }).is_some() {
                return Err(
                    self.build_error(entry.id.offset, format!("duplicate key: student `{id}` already has an entry"))
                );
            }
        }
        let Document { best_kata_count, late_penalty, .. } = self.document;
        Ok(Policy { best_kata_count, late_penalty, roster: self.roster.clone(), students })
    }

    /// For each student entry: the id of its submission, or else its id in the roster.
    fn resolve_ids(&self, known_names: &KnownNames) -> Result<Vec<String>> {
        // Maps each alias to its student id.
        let mut aliases: BTreeMap<&str, &str> = known_names.students.iter().map(|(id, _)| (*id, *id)).collect();
        if let Some(roster) = &self.roster {
            let matches = roster.match_students(&known_names.students);
            for (index, entry) in roster.entries.iter().enumerate() {
                let student = matches.iter().position(|student_match| *student_match == MatchResult::Unique(index));
                let id = student.map_or(entry.id.as_str(), |student| known_names.students[student].0);
                for alias in [&entry.id].into_iter().chain(&entry.login) {
                    aliases.entry(alias).or_insert(id);
                }
            }
        }
        let (alias_names, ids): (Vec<_>, Vec<_>) = aliases.into_iter().unzip();
        let resolve_id = |Spanned { value, offset }: &Spanned<String>| match match_ids(&[value], &alias_names)[0] {
            // With a subset of the students, a normalized match may shadow an exact match outside the subset.
            MatchResult::Unique(index) if known_names.has_every_student || alias_names[index] == value => {
                Ok(ids[index].to_owned())
            }
            _ if !known_names.has_every_student => Ok(value.clone()),
            MatchResult::Ambiguous => {
                Err(self.build_error(*offset, format!("several students match `{value}`; write the id exactly")))
            }
            _ => {
                let suggestion = suggest_name(value, alias_names.iter().copied());
                Err(self.build_error(*offset, format!("unknown student `{value}`{suggestion}")))
            }
        };
        self.document.students.iter().map(|entry| resolve_id(&entry.id)).collect()
    }

    fn resolve_katas(
        &self,
        entries: &[KataEntry],
        known_names: &KnownNames,
        submission: Option<&Student>,
    ) -> Result<BTreeMap<String, KataPolicy>> {
        // An unreadable submission is reported as ungraded when it is graded.
        let submission = submission.filter(|_| entries.iter().any(|entry| entry.policy.file.is_some()));
        let files = submission.and_then(|student| student.read_submission(&ExcludedPaths::default()).ok());
        let paths: Option<Vec<_>> = files.as_ref().map(|files| files.files.iter().map(|file| &*file.path).collect());
        let mut katas = BTreeMap::new();
        for KataEntry { name: Spanned { value: declared_name, offset }, policy, file_offset } in entries {
            let is_similar = |name: &str| normalize_name(name) == normalize_name(declared_name);
            let name = match find_unique_name(&known_names.katas, declared_name, is_similar) {
                Some(name) => name,
                None if !known_names.has_every_kata => declared_name,
                None => {
                    let suggestion = suggest_name(declared_name, known_names.katas.iter().copied());
                    return Err(self.build_error(*offset, format!("unknown kata `{declared_name}`{suggestion}")));
                }
            };
            let mut policy = policy.clone();
            if let (Some(file), Some(paths)) = (&mut policy.file, &paths) {
                let path = find_unique_name(paths, file, |path| path.to_lowercase() == file.to_lowercase());
                let format_message =
                    || format!("the student's submission has no file `{file}`; its files are {}", paths.join(", "));
                *file = path.ok_or_else(|| self.build_error(*file_offset, format_message()))?.to_owned();
            }
            if katas.insert(name.to_owned(), policy).is_some() {
                return Err(self.build_error(*offset, format!("duplicate key: kata `{name}` already has an entry")));
            }
        }
        Ok(katas)
    }

    fn build_error(&self, offset: usize, message: String) -> Error {
        self.convert_problem(&Problem::new(offset, message))
    }

    fn convert_problem(&self, problem: &Problem) -> Error {
        Error::CourseFile { path: self.path.clone(), diagnostic: problem.render_snippet(&self.path, &self.source) }
    }
}

/// The candidate that equals `name`, or else the only one that `is_similar`.
fn find_unique_name<'a>(candidates: &[&'a str], name: &str, is_similar: impl Fn(&str) -> bool) -> Option<&'a str> {
    let similar_candidates: Vec<_> = candidates.iter().copied().filter(|candidate| is_similar(candidate)).collect();
    similar_candidates.iter().copied().find(|candidate| *candidate == name || similar_candidates.len() == 1)
}
