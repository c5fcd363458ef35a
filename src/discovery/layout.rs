//! Laying a submission out as the reference is, so that a test file finds the same paths in both.

use std::io;
use std::path::Path;
use std::sync::Arc;

use super::candidate::Candidate;
use super::choice::{NotFoundReason, SearchOutcome, SourceChoice, UndecidedReason};
use super::request::Request;
use super::solution::find_solution;
use super::submission::Submission;
use super::teacher::{list_directory_files, read_file};
use crate::languages::{self, Language};
use crate::model::File;
use crate::source::{DefinitionKind, Rank, SourceFile};
use crate::text::normalize_name;

/// The files that a solution is expected to have.
#[derive(Debug, Default)]
pub struct Layout {
    /// The main file first.
    pub paths: Vec<String>,
    /// What the reference's main file defines, by which a file of another name is found.
    pub main_names: Vec<String>,
}

/// A solution's files under the paths of a [`Layout`].
#[derive(Debug, Clone, Default)]
pub struct PlacedSolution {
    pub files: Vec<File>,
    /// The source files among `files`, by their new paths.
    pub sources: Vec<(String, Arc<SourceFile>)>,
}

#[derive(Debug, thiserror::Error)]
pub enum PlacementError {
    #[error(transparent)]
    NotFound(#[from] NotFoundReason),
    #[error(transparent)]
    Undecided(#[from] UndecidedReason),
}

impl Submission {
    /// A teacher's file alone, or the files of a teacher's directory for which `is_included` holds.
    pub fn from_teacher_path(path: &Path, is_included: &dyn Fn(&Path) -> bool) -> io::Result<Self> {
        let read_entry = |name: String| Ok(File { bytes: std::fs::read(path.join(&name))?.into(), path: name });
        let files = if path.is_dir() {
            let names = list_directory_files(path)?.into_iter().filter(|name| is_included(&path.join(name)));
            names.map(read_entry).collect::<io::Result<_>>()?
        } else {
            vec![read_file(path)?]
        };
        Ok(Self::from_files(files, crate::languages::ALL))
    }

    /// Every file under its own path.
    pub fn to_placed_solution(&self) -> PlacedSolution {
        let sources = self.sources.iter().map(|source| (source.path.clone(), Arc::clone(source))).collect();
        PlacedSolution { files: self.files.clone(), sources }
    }

    /// The files that best match `path` by name, and then by directory. `neighbor_path` is another file of the solution.
    fn list_named_files(&self, path: &str, kata_name: &str, neighbor_path: &str) -> Vec<&Candidate> {
        let (name, language) = (path.rsplit('/').next().unwrap_or(path), languages::find_by_path(path));
        let stem = normalize_name(name.rsplit_once('.').map_or(name, |(stem, _)| stem));
        let is_same_kind = |candidate: &Candidate| {
            language.is_some_and(|language| {
                language.get_name() == candidate.language.get_name()
                    && language.is_header(path) == candidate.is_header()
            })
        };
        let get_rank = |candidate: &Candidate| {
            let candidate_path = &candidate.source.path;
            let name_rank = [
                candidate_path.rsplit('/').next() == Some(name),
                candidate.has_path_suffix(&name.to_lowercase()),
                is_same_kind(candidate) && candidate.has_original_stem(&stem),
            ];
            let shared_count =
                candidate_path.split('/').zip(neighbor_path.split('/')).take_while(|(a, b)| a == b).count();
            let directory_rank = (count_common_suffix(candidate_path, path), candidate.is_in_directory(kata_name));
            name_rank.contains(&true).then_some((name_rank, shared_count, directory_rank))
        };
        let best_rank = self.candidates.iter().filter_map(get_rank).max();
        let mut files: Vec<_> =
            self.candidates.iter().filter(|file| best_rank.is_some() && get_rank(file) == best_rank).collect();
        files.dedup_by(|a, b| a.source.bytes == b.source.bytes);
        files
    }

    /// The file named as `path` is. The error has several that match equally.
    pub fn find_named_file(
        &self,
        path: &str,
        kata_name: &str,
        neighbor_path: &str,
    ) -> Result<Option<&Arc<SourceFile>>, UndecidedReason> {
        if let Some(message) = &self.read_error {
            return Err(UndecidedReason::Unreadable { message: message.clone() });
        }
        match &self.list_named_files(path, kata_name, neighbor_path)[..] {
            [] => Ok(None),
            [file] => Ok(Some(&file.source)),
            files => Err(UndecidedReason::Ambiguous {
                paths: files.iter().map(|file| file.source.submitted_path.clone()).collect(),
            }),
        }
    }

    /// Moves `source` to `path`, and the files around it as far.
    pub fn place_beside(&self, source: &Arc<SourceFile>, path: &str) -> PlacedSolution {
        let get_directory =
            |path: &'_ str| path.rsplit_once('/').map_or(String::new(), |(directory, _)| directory.to_owned());
        let (old_directory, new_directory) = (get_directory(&source.path), get_directory(path));
        let common_count =
            if new_directory.is_empty() { 0 } else { count_common_suffix(&old_directory, &new_directory) };
        let [old_root, new_root] = [&old_directory, &new_directory]
            .map(|path| Path::new(path).ancestors().nth(common_count).unwrap_or(Path::new("")));
        let move_path = |path: &str| {
            Some(new_root.join(Path::new(path).strip_prefix(old_root).ok()?).to_string_lossy().into_owned())
        };
        let mut solution = PlacedSolution {
            files: self
                .files
                .iter()
                .filter_map(|file| Some(File { path: move_path(&file.path)?, ..file.clone() }))
                .collect(),
            sources: self
                .sources
                .iter()
                .filter_map(|source| Some((move_path(&source.path)?, Arc::clone(source))))
                .collect(),
        };
        solution.insert_source(path, source);
        solution
    }
}

impl PlacedSolution {
    pub fn insert_source(&mut self, path: &str, source: &Arc<SourceFile>) {
        self.files.retain(|file| !file.conflicts_with(path));
        self.sources.retain(|(other_path, _)| other_path != path);
        self.files.push(File { path: path.to_owned(), bytes: Arc::clone(&source.bytes) });
        self.sources.push((path.to_owned(), Arc::clone(source)));
    }

    /// Adds the files of `other` that conflict with none of these.
    pub fn add_missing_files(&mut self, other: &Self) {
        for file in &other.files {
            if !self.files.iter().any(|own_file| own_file.conflicts_with(&file.path)) {
                self.files.push(file.clone());
                self.sources.extend(other.sources.iter().find(|(path, _)| *path == file.path).cloned());
            }
        }
    }
}

impl Layout {
    /// The source files of `reference` that a test in `language` can use. The largest is the main one.
    pub fn from_reference(reference: &Submission, language: &dyn Language) -> Self {
        let family = language.get_spec().grammar.family;
        let mut files: Vec<_> =
            reference.candidates.iter().filter(|file| file.source.grammar.family == family).collect();
        files.sort_by_key(|file| (file.is_header(), std::cmp::Reverse(file.source.bytes.len())));
        let definitions = files.first().into_iter().flat_map(|file| &file.source.get_outline().definitions);
        let definitions = definitions.filter(|definition| {
            definition.rank == Rank::Direct && definition.kind != DefinitionKind::Variable && definition.name != "main"
        });
        let mut main_names: Vec<_> =
            definitions.map(|definition| definition.owner.as_ref().unwrap_or(&definition.name).clone()).collect();
        main_names.sort();
        main_names.dedup();
        Self { paths: files.iter().map(|file| file.source.path.clone()).collect(), main_names }
    }

    /// Finds each file by its name. If none is found, or one is chosen, the main file is found as `request` says.
    pub fn place_solution(
        &self,
        submission: &Submission,
        request: &Request,
    ) -> Result<(SourceChoice, PlacedSolution), PlacementError> {
        let find_by_name =
            |path: &str, neighbor_path: &str| submission.find_named_file(path, request.kata_name, neighbor_path);
        let mut searches = self.paths.iter().map(|path| (path, find_by_name(path, "")));
        let (named_path, named_file) = searches.find(|(_, search)| !matches!(search, Ok(None))).unzip();
        let named_file = named_file.and_then(Result::ok).flatten().map(|source| source.submitted_path.as_str());
        let default_path = named_path.or(self.paths.first()).map_or("", String::as_str);
        let request = Request {
            chosen_file: request.chosen_file.or(named_file),
            preferred_file: default_path.rsplit('/').next(),
            ..*request
        };
        let choice = match find_solution(submission, &request) {
            SearchOutcome::Chosen(choice) => choice,
            SearchOutcome::NotFound(reason) => return Err(reason.into()),
            SearchOutcome::Undecided(reason) => return Err(reason.into()),
        };
        let has_main_name = |path: &&str| path.rsplit('/').next() == choice.main.path.rsplit('/').next();
        let main_path = [default_path]
            .into_iter()
            .chain(self.paths.iter().map(String::as_str))
            .find(has_main_name)
            .unwrap_or(default_path);
        let mut solution = submission.place_beside(&choice.main, main_path);
        for path in self.paths.iter().filter(|path| *path != main_path) {
            let source = find_by_name(path, &choice.main.path)?;
            source.into_iter().for_each(|source| solution.insert_source(path, source));
        }
        Ok((choice, solution))
    }
}

/// The number of trailing components that two paths share.
fn count_common_suffix(left: &str, right: &str) -> usize {
    left.rsplit('/').zip(right.rsplit('/')).take_while(|(a, b)| a == b).count()
}
