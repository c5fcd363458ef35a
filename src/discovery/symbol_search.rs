//! Finding the files that define a kata's functions or classes.

use super::candidate::Candidate;
use super::choice::{list_defined_names, list_used_sources};
use super::ranking::{Candidates, RankedCandidates, filter_candidates, keep_highest_scoring, prefer_candidates};
use super::request::{Request, SymbolKind};
use super::search::SolutionSearch;
use crate::source::{DefinitionKind, Rank};
use crate::text::{is_misspelling, normalize_name};

impl<'a> SolutionSearch<'a> {
    pub fn find_defining_files(&self) -> RankedCandidates<'a> {
        let Request { symbols, symbol_kind, .. } = *self.request;
        let mentioning_files = filter_candidates(&self.accepted_files, |file| {
            symbols.iter().any(|symbol| file.source.contains_identifier(symbol))
        });
        // A parse costs more than grading a small solution, so it is avoided where it cannot change the result.
        if let [only_file] = mentioning_files[..]
            && symbols.iter().any(|symbol| only_file.source.count_heuristic_definitions(symbol) > 0)
            && self
                .preferred_files
                .iter()
                .chain(&self.name_matched_files)
                .all(|other_file| other_file.is_same_file(only_file))
        {
            return mentioning_files.into();
        }
        if self.accepted_files.len() == 1 {
            return self.accepted_files.clone().into();
        }
        let list_ranks = |file: &'a Candidate| {
            symbols
                .iter()
                .filter_map(move |symbol| Some(file.get_rank(file.find_definition(symbol, symbol_kind)?, symbol_kind)))
        };
        let count_definitions = |file, min_rank| list_ranks(file).filter(|rank| *rank >= min_rank).count();
        let defining_files = filter_candidates(&mentioning_files, |file| count_definitions(file, Rank::Indirect) > 0);
        if defining_files.is_empty() {
            let fallback_files = filter_candidates(&mentioning_files, |file| {
                list_ranks(file).next().is_some() || file.source.has_parse_error()
            });
            return self.find_fallback_files(fallback_files).into();
        }
        let most_complete_files = keep_highest_scoring(defining_files, |file| count_definitions(file, Rank::Indirect));
        let direct_files =
            keep_highest_scoring(most_complete_files.clone(), |file| count_definitions(file, Rank::Direct));
        let preferred_files =
            filter_candidates(&most_complete_files, |file| self.is_preferred(file) && !file.is_stub(self.request));
        if preferred_files.is_empty() {
            // A stub in the kata's `file` is the starter code, and the solution is elsewhere.
            return prefer_candidates(direct_files, |file| !self.is_preferred(file)).into();
        }
        RankedCandidates { best_candidates: preferred_files, alternatives: direct_files }
    }

    fn defines_symbol(&self, file: &Candidate, symbol: &str) -> bool {
        let kind = self.request.symbol_kind;
        file.find_definition(symbol, kind).is_some_and(|definition| file.get_rank(definition, kind) >= Rank::Indirect)
    }

    /// Files that define different symbols are parts of one solution. Keeps the versions of the part that uses most files.
    pub fn filter_by_shared_symbols(&self, files: Candidates<'a>) -> Candidates<'a> {
        let symbols = self.request.symbols;
        if symbols.len() < 2 || files.len() < 2 {
            return files;
        }
        let count_used_sources = |file: &&Candidate| list_used_sources(&file.source, &self.submission.sources).len();
        let Some(root_file) = files.iter().copied().rev().max_by_key(count_used_sources) else { return files };
        let has_common_symbol = |file: &Candidate| {
            symbols
                .iter()
                .any(|symbol| [file, root_file].iter().all(|candidate| self.defines_symbol(candidate, symbol)))
        };
        prefer_candidates(files, |file| {
            file.language.get_name() != root_file.language.get_name() || has_common_symbol(file)
        })
    }

    /// The files that define the symbols that `chosen_file` lacks. The error has files that cannot be graded together.
    pub fn find_other_files(
        &self,
        chosen_file: &'a Candidate,
        main_file: &'a Candidate,
    ) -> Result<Candidates<'a>, Candidates<'a>> {
        let (symbols, mut other_files) = (self.request.symbols, Candidates::new());
        for symbol in symbols.iter().filter(|symbol| symbols.len() > 1 && !self.defines_symbol(chosen_file, symbol)) {
            let used_sources = list_used_sources(&main_file.source, &self.submission.sources);
            let is_used = |file: &Candidate| used_sources.iter().any(|source| source.path == file.source.path);
            let defining_files = filter_candidates(&self.accepted_files, |file| {
                file.language.get_name() == main_file.language.get_name() && self.defines_symbol(file, symbol)
            });
            let defining_files = prefer_candidates(prefer_candidates(defining_files, is_used), |file| {
                file.source.is_sibling_of(&main_file.source)
            });
            let defining_files = self.break_tie(defining_files);
            let Some(&first_file) = defining_files.first().filter(|first_file| !first_file.is_same_file(main_file))
            else {
                continue;
            };
            if !main_file.language.get_spec().can_combine_files && defining_files.iter().all(|file| is_used(file)) {
                continue;
            }
            if !main_file.language.get_spec().can_combine_files
                || !defining_files.iter().all(|file| self.is_duplicate(first_file, file))
            {
                return Err([main_file].into_iter().chain(defining_files).collect());
            }
            if !other_files.iter().any(|other_file| first_file.is_same_file(other_file)) {
                other_files.push(first_file);
            }
        }
        Ok(other_files)
    }

    /// If no file defines the symbols, the most likely file is still loaded: its worker reports the exact cause.
    fn find_fallback_files(&self, fallback_files: Candidates<'a>) -> Candidates<'a> {
        let fallback_files =
            prefer_candidates(prefer_candidates(fallback_files, |file| self.is_preferred(file)), |file| {
                self.is_name_matched(file)
            });
        let non_empty_files = filter_candidates(&self.accepted_files, |file| !file.source.text().trim().is_empty());
        let name_matched_files = self.break_tie(self.name_matched_files.clone());
        let single_candidate = [&self.preferred_files, &name_matched_files, &fallback_files, &non_empty_files]
            .into_iter()
            .find(|files| files.len() == 1);
        single_candidate.cloned().unwrap_or_else(|| self.find_misspelled_definition_file().into_iter().collect())
    }

    /// A file that defines a misspelling of a symbol, unless that name or that file is another kata's.
    fn find_misspelled_definition_file(&self) -> Option<&'a Candidate> {
        let kata_names = self.list_normalized_kata_names();
        let is_misspelled_symbol = |name: &str| {
            !kata_names.contains(&normalize_name(name))
                && self.request.symbols.iter().any(|symbol| is_misspelling(name, symbol))
        };
        let mut files = self
            .accepted_files
            .iter()
            .copied()
            .filter(|file| self.is_name_matched(file) || !kata_names.contains(&file.original_stem));
        files.find(|file| list_defined_names(&file.source).into_iter().any(is_misspelled_symbol))
    }

    /// The one source file that includes `header` and defines the methods of a class that the kata asks for.
    pub fn find_implementation(&self, header: &Candidate) -> Option<&'a Candidate> {
        let Request { symbols, symbol_kind, .. } = *self.request;
        if !header.is_header() || symbol_kind == SymbolKind::Function {
            return None;
        }
        let definitions = symbols.iter().filter_map(|symbol| header.find_definition(symbol, symbol_kind));
        let classes: Vec<_> = definitions
            .filter(|definition| definition.kind == DefinitionKind::Class)
            .map(|class| &class.name)
            .collect();
        let implementations = filter_candidates(&self.accepted_files, |file| {
            let mut owners =
                file.source.get_outline().definitions.iter().filter_map(|definition| definition.owner.as_ref());
            // In C, a class's functions start with its name.
            let has_class_prefix =
                |name: &str| classes.iter().any(|class| normalize_name(name).starts_with(&normalize_name(class)));
            let mut functions = file
                .source
                .get_outline()
                .definitions
                .iter()
                .filter(|definition| definition.is_callable() && !definition.is_declaration);
            !file.is_header()
                && file.source.imports_file(&header.source)
                && !header.source.imports_file(&file.source)
                && (owners.any(|owner| classes.contains(&owner))
                    || functions.any(|function| has_class_prefix(&function.name)))
        });
        let implementations = prefer_candidates(implementations, |file| file.source.stem() == header.source.stem());
        let implementations = prefer_candidates(implementations, |file| file.source.is_sibling_of(&header.source));
        implementations.first().copied().filter(|_| implementations.len() == 1)
    }
}
