//! A kata's data files, and which of them students may see.

use std::path::{Path, PathBuf};

use crate::discovery::{SuppliedFiles, read_file};
use crate::error::{Result, WithPath};
use crate::model::{Action, File, Notation, Value, Visibility};
use crate::suite::{Case, CaseBody, Generator, HelperFile, Suite, SuppliedFile};

#[derive(Debug)]
pub struct DataFiles {
    /// Those that a solution always has, and that go into a student kit.
    pub visible_files: Vec<File>,
    /// The `data` files that appear to be for hidden cases, and then those of `hidden_data`.
    hidden_files: Vec<File>,
    withheld_count: usize,
    pub supplied_files: SuppliedFiles,
}

impl DataFiles {
    /// `is_secret` says whether any kata of the course keeps the file at a canonical path for its hidden cases.
    pub fn read(suite: &Suite, is_secret: &dyn Fn(&Path) -> bool) -> Result<Self> {
        let read_files = |files: Vec<&HelperFile>| {
            files.into_iter().map(|file| read_file(&file.path).with_path(&file.path)).collect::<Result<Vec<_>>>()
        };
        let read_supplied = |files: &[SuppliedFile]| {
            let read_one = |SuppliedFile { target_path, file }: &SuppliedFile| {
                Ok(File { path: target_path.clone(), ..read_file(&file.path).with_path(&file.path)? })
            };
            files.iter().map(read_one).collect::<Result<Vec<_>>>()
        };
        let (withheld_files, visible_files): (Vec<_>, Vec<_>) = (suite.data_files.iter())
            .filter(|file| suite.hidden_data_files.iter().all(|hidden_file| hidden_file.path != file.path))
            .partition(|file| is_secret(&canonicalize_path(file)) && !is_named_by(suite, Visibility::Visible, file));
        Ok(Self {
            withheld_count: withheld_files.len(),
            visible_files: read_files(visible_files)?,
            hidden_files: read_files(withheld_files.into_iter().chain(&suite.hidden_data_files).collect())?,
            supplied_files: SuppliedFiles::new(
                read_supplied(&suite.support_files)?,
                read_supplied(&suite.default_files)?,
            ),
        })
    }

    /// The further files of hidden cases.
    pub fn list_hidden_files(&self) -> &[File] {
        &self.hidden_files
    }

    /// Those of the hidden files that the kata lists under `data`.
    pub fn list_withheld_files(&self) -> &[File] {
        &self.hidden_files[..self.withheld_count]
    }

    pub fn list_all_files(&self) -> Vec<File> {
        [&self.visible_files[..], &self.hidden_files].concat()
    }
}

/// The canonical paths of the files that only the hidden cases of `suite` use.
pub fn list_secret_paths(suite: &Suite) -> impl Iterator<Item = PathBuf> {
    let files = suite.data_files.iter().chain(suite.copied_files.iter().map(|(file, _)| file));
    let is_secret = |file: &&HelperFile| {
        is_named_by(suite, Visibility::Hidden, file) && !is_named_by(suite, Visibility::Visible, file)
    };
    files.filter(is_secret).chain(&suite.hidden_data_files).map(canonicalize_path)
}

fn canonicalize_path(file: &HelperFile) -> PathBuf {
    file.path.canonicalize().unwrap_or_else(|_| file.path.clone())
}

/// Whether a case with this `visibility` copies `file`, or its input has the file's name with or without the extension.
/// In a visible case the bare stem must be a whole value, since a doubtful match must hide the file.
fn is_named_by(suite: &Suite, visibility: Visibility, file: &HelperFile) -> bool {
    let [name, stem] =
        [file.path.file_name(), file.path.file_stem()].map(|name| name.unwrap_or_default().to_string_lossy());
    let copied_bytes = suite.copied_files.iter().find(|(copied_file, _)| copied_file.path == file.path);
    let is_copied =
        |case: &Case| copied_bytes.is_some_and(|(_, bytes)| case.list_files().iter().any(|file| file.bytes == *bytes));
    let has_name = |text: &String| {
        contains_name(text, &name)
            || match visibility {
                Visibility::Hidden => contains_name(text, &stem),
                Visibility::Visible => text.split(['"', '\'', '\n']).any(|value| value == stem),
            }
    };
    let mut cases = suite.cases.iter().filter(|case| case.get_visibility() == visibility);
    cases.any(|case| is_copied(case) || list_input_texts(case).iter().any(has_name))
}

/// The inputs of `case` as source text, or the text of its generator.
fn list_input_texts(case: &Case) -> Vec<String> {
    let format_value = |value: &Value| Notation::JSON.format_value(value);
    let list_action_texts = |action: &Action| match action {
        Action::Call(arguments) => arguments.iter().map(format_value).collect(),
        Action::Statement(statement) => vec![Notation::JSON.format_statement(statement, true, &str::to_owned)],
        Action::Native(code) => vec![code.clone()],
        Action::Run(argv) => argv.clone(),
    };
    match &case.body {
        CaseBody::Explicit(scenario) => {
            let steps = scenario.steps.iter();
            steps.flat_map(|step| list_action_texts(&step.action).into_iter().chain(step.stdin.clone())).collect()
        }
        CaseBody::Generated(case) => vec![match &case.generator {
            Generator::File(file) => String::from_utf8_lossy(&std::fs::read(&file.path).unwrap_or_default()).into(),
            // The debug format holds every string of the constraints, however deeply it is nested.
            Generator::Constraints(parameters) => format!("{parameters:?}"),
        }],
        CaseBody::Test(case) => {
            let contents = case.file.teacher_path.iter().flat_map(std::fs::read);
            contents.map(|bytes| String::from_utf8_lossy(&bytes).into()).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether `name` occurs in the escaped `text`, other than as a part of a longer name, as `a.txt` does in `data.txt`.
fn contains_name(text: &str, name: &str) -> bool {
    let is_name_character = |character: char| character.is_alphanumeric() || matches!(character, '_' | '-');
    text.match_indices(name).any(|(offset, _)| {
        let (prefix, suffix) = (&text[..offset], &text[offset + name.len()..]);
        let follows_escape = [r"\n", r"\r", r"\t"].iter().any(|escape| prefix.ends_with(escape));
        (follows_escape || !prefix.ends_with(is_name_character)) && !suffix.starts_with(is_name_character)
    })
}
