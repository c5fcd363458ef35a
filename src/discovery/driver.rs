//! A program whose entry point is one of the kata's `support` files, and whose other parts are the student's.

use std::sync::Arc;

use super::candidate::{Candidate, get_stem};
use super::choice::SourceChoice;
use super::request::Request;
use super::submission::Submission;
use crate::source::SourceFile;
use crate::text::normalize_name;

/// `None` unless the kata supplies a driver in a language that the student has a file in.
pub fn find_driver_solution(submission: &Submission, request: &Request) -> Option<SourceChoice> {
    let support_sources = &request.supplied_files.support_sources;
    let drivers = support_sources.iter().filter(|(language, source)| {
        let has_rival = || {
            let mut rivals = support_sources.iter().map(|(_, rival)| rival).filter(|rival| !Arc::ptr_eq(rival, source));
            rivals.any(|rival| std::ptr::eq(rival.grammar, source.grammar) && rival.is_entry_point())
        };
        // Any script may have a main guard, and so may several classes of a library.
        request.symbols.is_empty()
            && request.accepts_language(*language)
            && (is_named_as_program(source, request)
                || (!source.grammar.is_dynamic && source.is_entry_point() && !has_rival()))
    });
    let pairs = drivers.flat_map(|(language, driver)| {
        let files = submission.candidates.iter().filter(move |file| {
            (file.language.get_name() == language.get_name()
                || (file.is_header() && file.source.grammar.family == driver.grammar.family))
                && request.supplied_files.find_replacement(&file.source.path).is_none()
        });
        files.map(move |file| (*language, driver, file))
    });
    let rank_file = |driver: &SourceFile, file: &Candidate| {
        let is_chosen = request.chosen_file.is_some_and(|path| file.has_path_suffix(&path.to_lowercase()));
        let is_preferred = request.preferred_file.is_some_and(|path| file.has_path_suffix(&path.to_lowercase()));
        let is_used = driver.imports_file(&file.source) || driver.contains_identifier(file.source.stem());
        (is_chosen, is_preferred, is_used, file.is_in_directory(request.kata_name), !file.is_header())
    };
    let (language, driver, student_file) = pairs.rev().max_by_key(|(_, driver, file)| rank_file(driver, file))?;
    let mut choice = SourceChoice::new(submission, student_file, &[], request.symbol_kind);
    let driver_file = driver.to_file().copy_beside(&student_file.source.path)?;
    choice.add_data_files(&[driver.to_file()]);
    choice.main = Arc::clone(choice.sources.iter().find(|source| source.path == driver_file.path)?);
    choice.language = language;
    Some(choice)
}

fn is_named_as_program(source: &SourceFile, request: &Request) -> bool {
    request.preferred_file == Some(&source.path)
        || ["main", request.kata_name].map(normalize_name).contains(&normalize_name(get_stem(&source.path)))
            && (source.grammar.is_dynamic || source.is_entry_point())
}
