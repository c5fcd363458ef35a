//! A Kattis problem package: how its validator compares output, as keys of a case.

use std::fs;
use std::path::{Path, PathBuf};

use serde_yaml::Value as YamlValue;

use crate::authoring::case_writer::serialize_number;
use crate::authoring::yaml_writer::{Mapping, Yaml};
use crate::error::{AuthoringError, Error, Result, WithPath};
use crate::model::Value;
use crate::text::decode_text;

const PROBLEM_FILE: &str = "problem.yaml";
const DATA_DIRECTORY: &str = "data";
/// The values of `validation` and `type` under which a program's output is not compared with the answer file.
const UNSUPPORTED_KINDS: [&str; 4] = ["interactive", "multi-pass", "submit-answer", "custom"];
/// The directories of `data` that test the package's own validators.
const VALIDATOR_TEST_DIRECTORIES: [&str; 5] =
    ["invalid_input", "invalid_inputs", "invalid_answer", "invalid_output", "valid_output"];

pub struct Package {
    root: PathBuf,
    problem: YamlValue,
}

impl Package {
    /// The package that has the test data `input_path`, which is in the imported `directory`. Both are canonical.
    pub fn find(input_path: &Path, directory: &Path) -> Result<Option<Self>> {
        let is_root = |path: &&Path| {
            (path.starts_with(directory) || directory.starts_with(path.join(DATA_DIRECTORY)))
                && path.join(PROBLEM_FILE).is_file()
        };
        let Some(root) = input_path.ancestors().find(is_root) else { return Ok(None) };
        let problem = read_settings(&root.join(PROBLEM_FILE))?;
        let kinds = [&problem["validation"], &problem["type"]].map(list_words).concat();
        let has_validator = root.join("output_validator").is_dir().then_some("custom");
        let unsupported_kind = UNSUPPORTED_KINDS.into_iter().find(|kind| kinds.iter().any(|word| word == kind));
        let source = match unsupported_kind.or(has_validator) {
            None => return Ok(Some(Self { root: root.to_owned(), problem })),
            Some("custom") => AuthoringError::CustomValidator,
            Some(kind) => AuthoringError::UnsupportedProblemType(kind),
        };
        Err(Error::Authoring { path: root.join(PROBLEM_FILE), source })
    }

    /// Whether solutions are judged on `input_path`.
    pub fn is_test_case(&self, input_path: &Path) -> bool {
        let data_path = self.root.join(DATA_DIRECTORY);
        (input_path.starts_with(&data_path) || !data_path.is_dir())
            && !VALIDATOR_TEST_DIRECTORIES.iter().any(|name| input_path.starts_with(data_path.join(name)))
    }

    /// The keys of the kata for the limits that the package states.
    pub fn convert_limits(&self) -> Mapping {
        let get_limit = |name: &str| self.problem["limits"][name].as_f64().map(serialize_number);
        Mapping::default()
            .with_optional("time_limit", get_limit("time_limit"))
            .with_optional("memory_limit", get_limit("memory"))
    }

    /// The keys with which the case `input_path` compares output as the default validator does.
    pub fn convert_validator_flags(&self, input_path: &Path) -> Result<Mapping> {
        let (mut flags, mut flags_path) = (list_words(&self.problem["validator_flags"]), self.root.join(PROBLEM_FILE));
        let groups = input_path.ancestors().skip(1).take_while(|path| path.starts_with(&self.root));
        let group_paths = groups.flat_map(|group| ["test_group.yaml", "testdata.yaml"].map(|name| group.join(name)));
        // The nearest file that has flags adds them.
        for path in [input_path.with_extension("yaml")].into_iter().chain(group_paths).filter(|path| path.is_file()) {
            let settings = read_settings(&path)?;
            if let Some(group_flags) = settings.get("output_validator_args").or(settings.get("output_validator_flags"))
            {
                flags.extend(list_words(group_flags));
                flags_path = path;
                break;
            }
        }
        let (mut ignores_case, mut ignores_whitespace, mut absolute, mut relative) = (true, true, None, None);
        let mut words = flags.iter();
        while let Some(flag) = words.next() {
            let to_error = || Error::Authoring {
                path: flags_path.clone(),
                source: AuthoringError::InvalidValidatorFlag(flag.clone()),
            };
            let mut read_tolerance = || words.next().and_then(|word| word.parse::<f64>().ok()).ok_or_else(to_error);
            match flag.as_str() {
                "case_sensitive" => ignores_case = false,
                "space_change_sensitive" => ignores_whitespace = false,
                "float_absolute_tolerance" => absolute = Some(read_tolerance()?),
                "float_relative_tolerance" => relative = Some(read_tolerance()?),
                "float_tolerance" => (absolute, relative) = [Some(read_tolerance()?); 2].into(),
                _ => return Err(to_error()),
            }
        }
        let tolerances = [("absolute", absolute), ("relative", relative)].into_iter();
        let tolerance: Vec<_> =
            tolerances.filter_map(|(key, distance)| Some((key.into(), Value::Float(distance?)))).collect();
        Ok(Mapping::default()
            .with_flag("ignore_whitespace", ignores_whitespace)
            .with_flag("ignore_case", ignores_case)
            .with_optional("tolerance", (!tolerance.is_empty()).then_some(Yaml::Value(Value::Map(tolerance)))))
    }
}

fn read_settings(path: &Path) -> Result<YamlValue> {
    serde_yaml::from_str(&decode_text(&fs::read(path).with_path(path)?))
        .map_err(|error| Error::Authoring { path: path.to_owned(), source: AuthoringError::InvalidYaml(error) })
}

/// The words of a text, or of the items of a list.
fn list_words(value: &YamlValue) -> Vec<String> {
    match value {
        YamlValue::String(text) => text.split_whitespace().map(str::to_lowercase).collect(),
        YamlValue::Number(number) => vec![number.to_string()],
        YamlValue::Sequence(items) => items.iter().flat_map(list_words).collect(),
        _ => Vec::new(),
    }
}
