//! The state of one search, and the criteria that apply to every kind of kata.

use super::candidate::{Candidate, get_stem};
use super::choice::{NotFoundReason, list_used_sources};
use super::ranking::{Candidates, filter_candidates, prefer_candidates};
use super::request::Request;
use super::submission::Submission;
use crate::text::normalize_name;
use std::collections::HashSet;

#[derive(Debug)]
pub struct SolutionSearch<'a> {
    pub submission: &'a Submission,
    pub request: &'a Request<'a>,
    /// The normalized names of the kata and its symbols.
    pub normalized_names: Vec<String>,
    pub accepted_files: Candidates<'a>,
    /// Those of `accepted_files` that match the kata's `file`.
    pub preferred_files: Candidates<'a>,
    /// Those of `accepted_files` that are named after the kata or a symbol.
    pub name_matched_files: Candidates<'a>,
}

impl<'a> SolutionSearch<'a> {
    pub fn new(submission: &'a Submission, request: &'a Request<'a>) -> Self {
        let names: Vec<_> =
            [&request.kata_name].into_iter().chain(request.symbols).map(|name| normalize_name(name)).collect();
        let accepted_files: Vec<_> = (submission.candidates.iter())
            .filter(|candidate| request.accepts_language(candidate.language))
            .filter(|candidate| request.supplied_files.find_replacement(&candidate.source.path).is_none())
            .filter(|candidate| !request.symbols.is_empty() || !candidate.is_header())
            .collect();
        let preferred_files = request.preferred_file.map_or_else(Vec::new, |path| {
            let path = path.trim_start_matches("./");
            let (lowercase_path, stem) = (path.to_lowercase(), normalize_name(get_stem(path)));
            let matching_files =
                filter_candidates(&accepted_files, |candidate| candidate.has_path_suffix(&lowercase_path));
            if matching_files.is_empty() && !path.contains('/') {
                let language = crate::languages::find_by_path(path).map(|language| language.get_name());
                return filter_candidates(&accepted_files, |copy_file| {
                    copy_file.original_stem == stem && Some(copy_file.language.get_name()) == language
                });
            }
            prefer_candidates(matching_files, |candidate| candidate.source.path == path)
        });
        let name_matched_files =
            filter_candidates(&accepted_files, |candidate| names.iter().any(|name| candidate.has_original_stem(name)));
        Self { submission, request, normalized_names: names, accepted_files, preferred_files, name_matched_files }
    }

    pub fn break_tie(&self, files: Candidates<'a>) -> Candidates<'a> {
        if files.len() < 2 {
            return files;
        }
        let Request { symbols, symbol_kind, kata_name, .. } = *self.request;
        let exercise = self.request.get_exercise_name();
        let files = prefer_candidates(files, |file| self.is_name_matched(file));
        let files = prefer_candidates(files, |file| self.normalized_names.iter().any(|name| file.has_stem(name)));
        let files =
            prefer_candidates(files, |file| exercise.is_some_and(|exercise| file.has_stem(&normalize_name(exercise))));
        let files = prefer_candidates(files, |file| file.is_in_directory(exercise.unwrap_or(kata_name)));
        let files = prefer_candidates(files, |file| !file.is_stub(self.request));
        let files = prefer_candidates(files, |file| !file.has_corrected_extension);
        // A notebook or a TypeScript file is the original of the script that was generated from it.
        let have_same_stem = files.iter().all(|file| {
            file.original_stem == files[0].original_stem && file.source.grammar.family == files[0].source.grammar.family
        });
        let files = prefer_candidates(files, |file| have_same_stem && !file.source.line_map.0.is_empty());
        // Each language has its own naming convention, so exact spelling is not compared across languages.
        if files.iter().any(|file| file.language.get_name() != files[0].language.get_name()) {
            return files;
        }
        prefer_candidates(files, |file| {
            symbols.iter().all(|symbol| {
                file.find_definition(symbol, symbol_kind).is_some_and(|definition| definition.name == *symbol)
            })
        })
    }

    /// Whether the two files, and the files that each uses, are byte-identical.
    pub fn is_duplicate(&self, file: &Candidate, other_file: &Candidate) -> bool {
        if file.is_same_file(other_file) {
            return true;
        }
        let list_dependency_bytes = |file: &Candidate| -> Vec<_> {
            let dependencies = list_used_sources(&file.source, &self.submission.sources).into_iter().skip(1);
            dependencies
                .filter(|dependency| dependency.is_sibling_of(&file.source))
                .map(|dependency| dependency.bytes.clone())
                .collect()
        };
        file.language.get_name() == other_file.language.get_name()
            && file.source.bytes == other_file.source.bytes
            && (file.source.is_sibling_of(&other_file.source)
                || list_dependency_bytes(file) == list_dependency_bytes(other_file))
    }

    /// Whether `other_file` is another version of `file`, such as `add (1).py` of `add.py`, that could hold the solution.
    pub fn is_copy(&self, file: &Candidate, other_file: &Candidate) -> bool {
        let symbols = self.request.symbols;
        other_file.original_stem == file.original_stem
            && other_file.language.get_name() == file.language.get_name()
            && other_file.is_header() == file.is_header()
            && other_file.source.is_sibling_of(&file.source)
            && (symbols.is_empty() || symbols.iter().any(|symbol| other_file.source.contains_identifier(symbol)))
    }

    pub fn is_preferred(&self, file: &Candidate) -> bool {
        self.preferred_files.iter().any(|preferred_file| preferred_file.is_same_file(file))
    }

    pub fn is_name_matched(&self, file: &Candidate) -> bool {
        self.normalized_names.iter().any(|name| file.has_original_stem(name))
    }

    pub fn list_normalized_kata_names(&self) -> HashSet<String> {
        self.request.kata_names.iter().map(|name| normalize_name(name)).collect()
    }

    pub fn get_not_found_reason(&self) -> NotFoundReason {
        let (files, request) = (&self.submission.files, self.request);
        match self.submission.candidates.first() {
            None if files.is_empty() => NotFoundReason::NoFiles,
            None => NotFoundReason::NoSource { paths: files.iter().map(|file| file.path.clone()).collect() },
            Some(first_file) if self.accepted_files.is_empty() && !request.accepts_language(first_file.language) => {
                let accepted_languages =
                    request.languages.iter().filter(|language| request.accepts_language(**language));
                NotFoundReason::WrongLanguage {
                    path: first_file.source.submitted_path.clone(),
                    language: first_file.language.get_name(),
                    accepted_languages: accepted_languages.map(|language| language.get_name()).collect(),
                }
            }
            Some(_) if request.symbols.is_empty() => {
                NotFoundReason::NoProgram { kata_name: request.kata_name.to_owned() }
            }
            Some(_) => NotFoundReason::NoDefinition {
                symbols: request.symbols.iter().map(|name| (*name).to_owned()).collect(),
            },
        }
    }
}
