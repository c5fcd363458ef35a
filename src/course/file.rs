//! Locating and loading `course.yaml`, and checking the names in it against the course.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::manual::{ManualRow, ManualScores, read_manual_rows};
use super::names::{KnownNames, NameResolver, find_unique_name};
use super::policy::{KataPolicy, Policy, StudentPolicy};
use super::read::{Document, KataEntry, Spanned, parse_document};
use super::roster::Roster;
use crate::error::{Error, Result, WithPath};
use crate::languages::{self, Language};
use crate::submissions::{ExcludedPaths, Student};
use crate::suite::{KataDefaults, Problem};

const FILE_NAMES: [&str; 2] = ["course.yaml", "course.yml"];
const MAX_FILE_MIB: u64 = 16;

#[derive(Debug)]
pub struct CourseFile {
    pub path: PathBuf,
    source: String,
    document: Document,
    pub custom_languages: Vec<&'static dyn Language>,
    roster: Option<Roster>,
    roster_path: Option<PathBuf>,
    manual_rows: Vec<ManualRow>,
    manual_scores_path: Option<PathBuf>,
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
        let mut file = Self {
            path,
            source: source.into_owned(),
            document: Document::default(),
            custom_languages: Vec::new(),
            roster: None,
            roster_path: None,
            manual_rows: Vec::new(),
            manual_scores_path: None,
        };
        if bytes.len() as u64 > MAX_FILE_MIB << 20 {
            return Err(file.build_error(0, format!("the course file exceeds the size limit of {MAX_FILE_MIB} MiB")));
        }
        if let Some(offset) = file.source.find('\u{fffd}').filter(|_| has_invalid_bytes) {
            return Err(file.build_error(offset, "invalid UTF-8; save the file with the UTF-8 encoding".to_owned()));
        }
        file.document = parse_document(&file.source).map_err(|problem| file.convert_problem(&problem))?;
        for mut config in std::mem::take(&mut file.document.custom_languages) {
            config.resolve_paths(&file.path.with_file_name(""));
            file.custom_languages.push(config.into_language());
        }
        file.roster_path = file.document.roster.as_ref().map(|path| file.locate_file(path)).transpose()?;
        file.roster = file.roster_path.as_deref().map(Roster::from_path).transpose()?;
        file.manual_scores_path =
            file.document.manual_scores.as_ref().map(|path| file.locate_file(path)).transpose()?;
        file.manual_rows = file.manual_scores_path.as_deref().map(read_manual_rows).transpose()?.unwrap_or_default();
        Ok(file)
    }

    /// The path of a file that the course file names.
    fn locate_file(&self, Spanned { value, offset }: &Spanned<String>) -> Result<PathBuf> {
        let path = self.path.with_file_name("").join(value.replace('\\', "/"));
        if path.is_file() {
            Ok(path)
        } else {
            Err(self.build_error(*offset, format!("file not found: {}", path.display())))
        }
    }

    pub fn to_defaults(&self) -> Option<KataDefaults> {
        (self.document.has_defaults || !self.custom_languages.is_empty()).then(|| KataDefaults {
            path: self.path.clone(),
            source: self.source.clone(),
            languages: [languages::ALL, &self.custom_languages].concat(),
        })
    }

    pub fn list_private_paths(&self) -> Vec<PathBuf> {
        [&self.path].into_iter().chain(&self.roster_path).chain(&self.manual_scores_path).cloned().collect()
    }

    /// The policy, keyed by the class's own ids and kata names.
    pub fn resolve_policy(&self, known_names: &KnownNames) -> Result<Policy> {
        let mut students = BTreeMap::new();
        let resolver = NameResolver::new(known_names, self.roster.as_ref());
        for entry in &self.document.students {
            let id =
                resolver.resolve_id(&entry.id.value).map_err(|message| self.build_error(entry.id.offset, message))?;
            let submission = known_names.submissions.iter().find(|student| student.id == id && !student.is_absent);
            let katas = self.resolve_katas(&entry.katas, &resolver, submission)?;
            if students.insert(id.clone(), StudentPolicy { katas, ..entry.policy.clone() }).is_some() {
                return Err(
                    self.build_error(entry.id.offset, format!("duplicate key: student `{id}` already has an entry"))
                );
            }
        }
        let resolve_names =
            |row: &ManualRow| Ok((resolver.resolve_id(&row.student)?, resolver.resolve_kata(&row.kata)?));
        let manual_scores_path = self.manual_scores_path.as_deref().unwrap_or(&self.path);
        let manual_scores = ManualScores::from_rows(manual_scores_path, &self.manual_rows, resolve_names)?;
        let Document { best_kata_count, late_penalty, due, .. } = self.document;
        Ok(Policy { best_kata_count, late_penalty, due, manual_scores, roster: self.roster.clone(), students })
    }

    fn resolve_katas(
        &self,
        entries: &[KataEntry],
        resolver: &NameResolver,
        submission: Option<&Student>,
    ) -> Result<BTreeMap<String, KataPolicy>> {
        // An unreadable submission is reported as ungraded when it is graded.
        let submission = submission.filter(|_| entries.iter().any(|entry| entry.policy.file.is_some()));
        let files = submission.and_then(|student| student.read_submission(&ExcludedPaths::default()).ok());
        let paths: Option<Vec<_>> = files.as_ref().map(|files| files.files.iter().map(|file| &*file.path).collect());
        let mut katas = BTreeMap::new();
        for KataEntry { name: Spanned { value: declared_name, offset }, policy, file_offset } in entries {
            let name = resolver.resolve_kata(declared_name).map_err(|message| self.build_error(*offset, message))?;
            let mut policy = policy.clone();
            if let (Some(file), Some(paths)) = (&mut policy.file, &paths) {
                let path = find_unique_name(paths, file, |path| path.to_lowercase() == file.to_lowercase());
                let format_message =
                    || format!("the student's submission has no file `{file}`; its files are {}", paths.join(", "));
                *file = path.ok_or_else(|| self.build_error(*file_offset, format_message()))?.to_owned();
            }
            if katas.insert(name.clone(), policy).is_some() {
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
