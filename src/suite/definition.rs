//! A case file, once it is read and validated.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::test_file::TestCase;
use crate::discovery::{Request, SuppliedFiles, SymbolKind};
use crate::generate::Constraints;
use crate::languages::Language;
use crate::model::{
    BuildSettings, Channel, Comparison, Expectation, File, Limits, PromptPolicy, Scenario, SourceRule, Step, Symbol,
    Target, Type, Visibility,
};
use crate::results::Points;

/// One kata.
#[derive(Debug)]
pub struct Suite {
    pub name: String,
    pub path: PathBuf,
    /// Covers the case file and the files that it names.
    pub sha256: String,
    pub title: Option<String>,
    pub description: Option<String>,
    pub target: Target,
    /// The definitions that the written steps use.
    pub symbols: Arc<[Symbol]>,
    /// As declared. The target's signature also has the types that the cases imply.
    pub params: Option<Vec<(String, Type)>>,
    /// As declared.
    pub return_type: Type,
    /// Already at the start of each written scenario of steps.
    pub setup: Vec<Step>,
    pub prompts: PromptPolicy,
    pub limits: Limits,
    pub build_settings: Arc<BuildSettings>,
    /// The languages accepted.
    pub languages: Vec<&'static dyn Language>,
    /// The built-in languages and the course's own, in any of which the teacher's files may be.
    pub course_languages: Vec<&'static dyn Language>,
    /// The preferred file.
    pub preferred_file: Option<String>,
    pub data_files: Vec<HelperFile>,
    pub hidden_data_files: Vec<HelperFile>,
    pub support_files: Vec<SuppliedFile>,
    pub default_files: Vec<SuppliedFile>,
    /// This and a mistake's solution may be a directory.
    pub reference: Option<HelperFile>,
    /// Indexed by [`Expectation::Checker`].
    pub checkers: Vec<HelperFile>,
    pub mistakes: Vec<Mistake>,
    /// The teacher's files that cases copy with `{path: …}`.
    pub copied_files: Vec<(HelperFile, Arc<[u8]>)>,
    /// The cases that the grader judges.
    /// The teacher's files that cases name with `tests`.
    pub test_files: Vec<HelperFile>,
    /// Jars for Java's class path.
    pub libraries: Vec<HelperFile>,
    /// The kata's `points`, while it waits for its tests to be listed.
    pub pending_points: Option<f64>,
    pub cases: Vec<Case>,
    /// The cases that the teacher scores, each with its index among all of the file's cases.
    pub manual_cases: Vec<(usize, Case)>,
}

/// A file of the teacher's that a case file names.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct HelperFile {
    /// As the case file spells it.
    pub declared_path: String,
    pub path: PathBuf,
}

/// A file of the teacher's that becomes a part of each solution.
#[derive(Debug, Clone)]
pub struct SuppliedFile {
    /// Relative to the directory of the graded file.
    pub target_path: String,
    pub file: HelperFile,
}

#[derive(Debug)]
pub struct Mistake {
    pub solution: HelperFile,
    pub hint: String,
}

#[derive(Debug)]
pub struct Case {
    pub name: Arc<str>,
    /// The last part of its test's name, unique in the suite.
    pub test_name: String,
    /// Its share of the suite's points.
    pub points: Points,
    pub is_hidden: bool,
    pub is_required: bool,
    pub is_bonus: bool,
    /// If true, `body` is an empty scenario.
    pub is_manual: bool,
    pub hint: Option<Arc<str>>,
    /// In place of the kata's.
    pub time_limit: Option<Duration>,
    pub body: CaseBody,
}

#[derive(Debug)]
pub enum CaseBody {
    Explicit(Scenario),
    Generated(Box<GeneratedCase>),
    Rule(Box<SourceRule>),
    /// The other cases' scenarios must have no memory error.
    MemorySafety,
    Test(TestCase),
}

/// Many scenarios, all of which must pass.
#[derive(Debug)]
pub struct GeneratedCase {
    pub generator: Generator,
    pub scenario_count: usize,
    pub seed: i64,
    /// The rest apply to each scenario, as in [`Scenario`] and [`Step`].
    pub files: Vec<File>,
    pub expectations: Vec<Expectation>,
    pub reference_channels: Vec<Channel>,
    pub comparison: Comparison,
}

#[derive(Debug)]
pub enum Generator {
    File(HelperFile),
    /// For each parameter.
    Constraints(Vec<(Type, Constraints)>),
}

impl Suite {
    /// Every file that the case file names.
    pub fn list_helper_files(&self) -> impl Iterator<Item = &HelperFile> {
        let generators = self.cases.iter().filter_map(|case| match &case.as_generated()?.generator {
            Generator::File(file) => Some(file),
            Generator::Constraints(_) => None,
        });
        let mistakes = self.mistakes.iter().map(|mistake| &mistake.solution);
        let supplied_files = self.support_files.iter().chain(&self.default_files).map(|supplied| &supplied.file);
        let named_files = self
            .data_files
            .iter()
            .chain(&self.hidden_data_files)
            .chain(supplied_files)
            .chain(&self.reference)
            .chain(&self.test_files)
            .chain(&self.libraries)
            .chain(&self.checkers);
        named_files.chain(self.copied_files.iter().map(|(file, _)| file)).chain(mistakes).chain(generators)
    }

    /// The search for this kata's solution, given the names of all the course's katas.
    pub fn build_request<'a>(
        &'a self,
        symbols: &'a [&'a str],
        kata_names: &'a [String],
        supplied_files: &'a SuppliedFiles,
    ) -> Request<'a> {
        Request {
            kata_name: &self.name,
            symbols,
            symbol_kind: SymbolKind::from_target(&self.target),
            preferred_file: self.preferred_file.as_deref(),
            chosen_file: None,
            languages: &self.languages,
            kata_names,
            supplied_files,
        }
    }

    /// False for a kata whose only cases are test files and rules.
    pub fn has_target(&self) -> bool {
        self.target != Target::Definitions(Vec::new())
    }

    pub fn accepts_language(&self, language: &dyn Language) -> bool {
        self.languages.iter().any(|accepted_language| accepted_language.get_name() == language.get_name())
            && language.get_spec().supports_target(&self.target)
    }

    pub fn list_explicit_steps(&self) -> impl Iterator<Item = &Step> + Clone {
        self.cases.iter().filter_map(Case::as_explicit).flat_map(|scenario| &scenario.steps)
    }

    /// The language in which steps may be any code.
    pub fn get_native_language(&self) -> Option<&'static dyn Language> {
        match self.languages[..] {
            [language] if language.get_spec().native_step_names.is_some() => Some(language),
            _ => None,
        }
    }
}

impl GeneratedCase {
    pub fn has_constraints(&self) -> bool {
        matches!(self.generator, Generator::Constraints(_))
    }
}

impl Case {
    pub fn get_visibility(&self) -> Visibility {
        if self.is_hidden { Visibility::Hidden } else { Visibility::Visible }
    }

    /// Whether it would give points for nothing but running without an error.
    pub fn judges_nothing(&self) -> bool {
        self.points.0 > 0.0 && self.as_explicit().is_some_and(Scenario::judges_nothing)
    }

    /// The files that it provides.
    pub fn list_files(&self) -> &[File] {
        let files = self.as_explicit().map(|scenario| &scenario.files).or(self.as_generated().map(|case| &case.files));
        files.map_or(&[], Vec::as_slice)
    }

    pub fn as_explicit(&self) -> Option<&Scenario> {
        if let CaseBody::Explicit(scenario) = &self.body { Some(scenario) } else { None }
    }

    pub fn as_test(&self) -> Option<&TestCase> {
        if let CaseBody::Test(test_case) = &self.body { Some(test_case) } else { None }
    }

    pub fn is_student_test(&self) -> bool {
        self.as_test().is_some_and(|test_case| test_case.file.teacher_path.is_none())
    }

    pub fn as_generated(&self) -> Option<&GeneratedCase> {
        if let CaseBody::Generated(generated_case) = &self.body { Some(generated_case) } else { None }
    }
}
