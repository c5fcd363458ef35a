//! The page itself: its template, its data and its script in one file.

use std::io::{self, Write};

use askama::Template;

use super::data::write_data;
use super::statistics::{MistakeGroup, PassRate, ScoreStats, group_mistakes, rank_cases};
use crate::report::attention;
use crate::report::format::list_kata_names;
use crate::report::markup::{BASE_STYLE, split_prose};
use crate::report::outcome::{KataStats, find_review_reason, list_counted_outcomes, rank_katas};
use crate::report::sink::Sink;
use crate::results::Results;
use crate::text::{escape_line, format_count};

const STYLE: &str = include_str!("../templates/class.css");
/// In dependency order.
const SCRIPT_MODULES: [&str; 10] = [
    include_str!("script/dom.js"),
    include_str!("script/data.js"),
    include_str!("script/state.js"),
    include_str!("script/columns.js"),
    include_str!("script/rows.js"),
    include_str!("script/grid.js"),
    include_str!("script/keyboard.js"),
    include_str!("script/groups.js"),
    include_str!("script/dialog.js"),
    include_str!("script/main.js"),
];
/// With more katas, their ranking fills its panel, and the cases move below the grid.
const MAX_KATAS_BESIDE_CASES: usize = 3;
const EXPANDED_STUDENT_COUNT: usize = 12;
/// The grid has every case; the list has only this many, by ascending pass rate.
const MAX_PASS_RATES: usize = 500;

#[derive(Template)]
#[template(path = "class.html")]
struct Page<'a> {
    title: String,
    results: &'a Results,
    attention: Vec<attention::Entry<'a>>,
    /// About the report's other files, each after the file's label.
    file_notes: &'a [(&'a str, &'a str)],
    scores: ScoreStats,
    katas: Vec<KataStats<'a>>,
    pass_rates: Vec<PassRate<'a>>,
    groups: Vec<MistakeGroup<'a>>,
}

pub fn write_page(results: &Results, file_notes: &[(&str, &str)], out: &mut Sink) -> io::Result<()> {
    let kata_names = list_kata_names(results);
    let title = match results.katas.as_slice() {
        [kata] => kata.title.as_ref().unwrap_or(&kata.name).clone(),
        [_, _] | [_, _, _] => kata_names.join(", "),
        _ => format_count(kata_names.len(), "kata"),
    };
    let page = Page {
        title,
        results,
        attention: attention::list_entries(results),
        file_notes,
        scores: ScoreStats::new(results),
        katas: rank_katas(results),
        pass_rates: rank_cases(results),
        groups: group_mistakes(results),
    };
    page.write_into(out)?;
    write!(out, "\n<script type=\"application/json\" id=\"data\">")?;
    write_data(results, out)?;
    writeln!(out, "</script>\n<script type=\"module\">")?;
    // The modules share one scope here, so their imports, one a line, are dropped.
    for line in SCRIPT_MODULES.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import ")) {
        writeln!(out, "{line}")?;
    }
    writeln!(out, "</script>\n</body>\n</html>")
}

impl Page<'_> {
    fn count_late_students(&self) -> usize {
        self.results.students.iter().filter(|student| student.late == Some(true)).count()
    }

    fn count_zeros_to_review(&self) -> usize {
        let katas =
            self.results.students.iter().flat_map(|student| student.katas.iter().map(move |kata| (student, kata)));
        katas.filter_map(|(student, kata)| find_review_reason(student, kata)).count()
    }

    fn list_subjects(entry: &attention::Entry) -> Vec<(usize, Option<usize>)> {
        let get_single_kata_index =
            |kata_indices: &[usize]| kata_indices.first().copied().filter(|_| kata_indices.len() == 1);
        entry
            .subjects
            .iter()
            .map(|subject| (subject.student_index, get_single_kata_index(&subject.kata_indices)))
            .collect()
    }
}
