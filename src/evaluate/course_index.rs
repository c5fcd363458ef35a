//! What a kata needs to know of the course's other katas, even those that a run does not grade.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::course::Course;
use crate::oracle::list_secret_paths;
use crate::suite::{self, CaseFile, Suite};
use crate::text::{is_misspelling, normalize_name};

#[derive(Debug, Default)]
struct KataFacts {
    /// The normalized names of everything that the katas call.
    used_names: HashSet<String>,
    secret_paths: HashSet<PathBuf>,
}

#[derive(Debug)]
pub struct CourseIndex {
    loaded_facts: KataFacts,
    /// Most runs never need these, so they are read on demand.
    unloaded_files: BTreeMap<String, CaseFile>,
    unloaded_facts: OnceLock<KataFacts>,
}

impl KataFacts {
    fn from_suites(suites: &[Suite]) -> Self {
        let names = suites.iter().flat_map(|suite| {
            suite.target.list_names().into_iter().chain(suite.symbols.iter().map(|symbol| symbol.name.as_str()))
        });
        Self {
            used_names: names.map(normalize_name).collect(),
            secret_paths: suites.iter().flat_map(list_secret_paths).collect(),
        }
    }
}

impl CourseIndex {
    pub fn new(course: &Course, loaded_suites: &[Suite]) -> Self {
        let mut files = course.list_case_files().unwrap_or_default();
        if let Some(selected_file) = files.values().next().filter(|_| course.cases_path.is_file()).cloned() {
            files =
                suite::find_case_files(&Path::new(".").join(course.cases_path.with_file_name(""))).unwrap_or_default();
            files.values_mut().for_each(|file| file.defaults.clone_from(&selected_file.defaults));
        }
        loaded_suites.iter().for_each(|suite| _ = files.remove(&suite.name));
        Self {
            loaded_facts: KataFacts::from_suites(loaded_suites),
            unloaded_files: files,
            unloaded_facts: OnceLock::new(),
        }
    }

    fn has_fact(&self, predicate: impl Fn(&KataFacts) -> bool) -> bool {
        let read_facts = || KataFacts::from_suites(&suite::try_load_suites(&self.unloaded_files).0);
        predicate(&self.loaded_facts) || predicate(self.unloaded_facts.get_or_init(read_facts))
    }

    /// Whether some kata keeps the data file at this canonical `path` for its hidden cases.
    pub fn is_secret(&self, path: &Path) -> bool {
        self.has_fact(|facts| facts.secret_paths.contains(path))
    }

    /// Whether a student's `name` was meant to be `expected_name`. A name that some kata uses was not.
    pub fn is_misspelling(&self, name: &str, expected_name: &str) -> bool {
        is_misspelling(name, expected_name) && !self.has_fact(|facts| facts.used_names.contains(&normalize_name(name)))
    }
}
