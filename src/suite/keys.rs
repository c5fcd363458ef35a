//! The keys of a case file. One table serves the reader, its suggestions and the JSON Schema.

use serde_json::{Value as Json, json};

use super::node::Node;
use super::problem::Problem;
use crate::languages;
use crate::text::{find_closest_name, normalize_name};

/// A key's name, shape and meaning.
pub type KeySpec = (&'static str, Shape, &'static str);

#[derive(Debug, Clone, Copy)]
pub enum Shape {
    Any,
    Text,
    TextList,
    Boolean,
    NonNegativeNumber,
    Integer,
    Languages,
    Params,
    Args,
    Raises,
    Tolerance,
    ListOf(&'static [KeySpec]),
    Object(&'static [KeySpec]),
    /// Text, or a mapping of these keys.
    TextOr(&'static [KeySpec]),
    /// A mapping from paths to what `TextOr` allows with any of these sets of keys.
    Files(&'static [&'static [KeySpec]]),
    Steps,
    Generator,
    OneOf(&'static [&'static str]),
    /// A value of the first shape, or this word.
    OrWord(&'static Shape, &'static str),
}

const UNORDERED_SHAPE: Shape = Shape::OrWord(&Shape::Boolean, "deep");
const UNORDERED_KEY: KeySpec = (
    "unordered",
    UNORDERED_SHAPE,
    "If true, the outermost list may be in any order; if deep, so may every list in it.",
);

const TEMPLATE_ARGUMENTS_KEY: KeySpec =
    ("template_arguments", Shape::TextList, "The types for a C++ class template. Default: those that the steps pass.");

pub const KATA_KEYS: &[KeySpec] = &[
    (
        "function",
        Shape::Text,
        "The function to call. The name also matches in another naming convention, such as camelCase.",
    ),
    ("class", Shape::Text, "Instead of `function`: the class that the steps use."),
    ("defines", Shape::TextList, "Instead of `function`: the functions, classes and variables that the steps use."),
    ("program", Shape::Boolean, "Instead of `function`: run a whole program and check its output."),
    ("title", Shape::Text, "The kata's title, shown in reports and starter files."),
    ("description", Shape::Text, "The task description, shown in reports and starter files."),
    ("params", Shape::Params, "Each parameter's name and type, in order."),
    ("returns", Shape::Text, "The return type, such as list[int] or str | None."),
    ("setup", Shape::TextList, "Statements that run before each case's steps."),
    ("prompts", Shape::OneOf(&["ignore", "exact"]), "Whether prompts for input count as output. Default: ignore."),
    ("args_unchanged", Shape::Boolean, "The default `args_unchanged` for every case."),
    (
        "points",
        Shape::NonNegativeNumber,
        "The kata's maximum score. The cases' points are scaled to sum to this value.",
    ),
    (
        "time_limit",
        Shape::NonNegativeNumber,
        "The CPU time limit in seconds for one case or generated call. Default 2.",
    ),
    (
        "total_time_limit",
        Shape::NonNegativeNumber,
        "The time limit in seconds for all of one student's cases. Default 60.",
    ),
    ("compiler_flags", Shape::Any, "Further flags for each language's compiler, such as {c: [-Wall, -Werror]}."),
    (
        "implicit_imports",
        Shape::Boolean,
        "If true, the standard library's common names are in scope without an import.",
    ),
    TEMPLATE_ARGUMENTS_KEY,
    ("memory_limit", Shape::NonNegativeNumber, "The memory limit in MiB. Default 512."),
    ("tolerance", Shape::Tolerance, "The default `tolerance` for every case."),
    ("unordered", UNORDERED_SHAPE, "The default `unordered` for every case."),
    ("ignore_whitespace", Shape::Boolean, "The default `ignore_whitespace` for every case."),
    ("ignore_case", Shape::Boolean, "The default `ignore_case` for every case."),
    ("checker", Shape::Text, "The default `checker` for cases with no `expected` or `raises`."),
    ("bonus", Shape::Boolean, "If true, the kata's points add to the score and not to the maximum."),
    ("languages", Shape::Languages, "The languages accepted. Default: all."),
    ("file", Shape::Text, "The file to grade, if a submission has several."),
    ("data", Shape::TextList, "Files that solutions may read from their working directory."),
    ("hidden_data", Shape::TextList, "As `data`, but present only for hidden cases, and never in a student kit."),
    (
        "support",
        Shape::TextList,
        "Files or directories that every solution is compiled with or can import. They replace a student's of the same name.",
    ),
    ("default_files", Shape::TextList, "As `support`, but used only where the student has no file of that name."),
    ("libraries", Shape::TextList, "Jars for Java's class path."),
    ("reference", Shape::Text, "The file or directory of a correct solution, in any supported language."),
    ("mistakes", Shape::ListOf(MISTAKE_KEYS), "Known incorrect solutions, each with a hint."),
    ("cases", Shape::ListOf(CASE_KEYS), "The test cases. Visible cases run first, in this order."),
];

pub const MISTAKE_KEYS: &[KeySpec] = &[
    ("solution", Shape::Text, "The file or directory of a solution that contains the mistake."),
    ("hint", Shape::Text, "The hint for students whose results match those of `solution` on every case."),
];

pub const CASE_KEYS: &[KeySpec] = &[
    ("name", Shape::Text, "The case's name. Default: case_<n>."),
    ("args", Shape::Args, "The arguments: a list, or a mapping by parameter name."),
    ("steps", Shape::Steps, "Instead of `args`: statements, and mappings of `run` and its expectations."),
    ("run", Shape::Text, "Instead of `args`: a single step."),
    ("tests", Shape::Text, "Instead of `args`: a file of tests in the language's own framework. Each test is a case."),
    ("weights", Shape::Any, "A mapping from the names of the file's tests to their weights. Default 1."),
    ("run_disabled", Shape::Boolean, "If true, tests marked @Disabled, #[ignore] or DISABLED_ are run too."),
    (
        "test_ids",
        Shape::Any,
        "In a kit, which has no reference: a mapping from each test's name to its framework's id.",
    ),
    ("solution_files", Shape::TextList, "In a kit: the paths at which the tests expect a solution's files."),
    (
        "student_tests",
        Shape::Text,
        "Instead of `args`: the name of the student's test file, which must catch each mistake.",
    ),
    ("expected", Shape::Any, "The expected return value. If omitted, the reference's result is used."),
    (
        "raises",
        Shape::Raises,
        "The expected error: true for any error, a class name, or a mapping from language to class name.",
    ),
    ("error_message", Shape::Text, "A substring that the error message must contain."),
    ("points", Shape::NonNegativeNumber, "The case's maximum score. Default 1."),
    ("hidden", Shape::Boolean, "If true, students see only the case's name and verdict."),
    ("required", Shape::Boolean, "If true, the kata scores 0 unless the case passes."),
    ("bonus", Shape::Boolean, "If true, the case's points add to the score and not to the maximum."),
    ("manual", Shape::Boolean, "If true, the case has no inputs, and the teacher scores it."),
    ("hint", Shape::Text, "The hint to show when the case fails."),
    ("args_after", Shape::Args, "The expected arguments after the call: a list, or a mapping by parameter name."),
    ("args_unchanged", Shape::Boolean, "If true, the call must not mutate its arguments."),
    (
        "files",
        Shape::Files(&[COPIED_FILE_KEYS]),
        "Input files for this case only: a mapping from path to contents, or to {path: file} to copy a file.",
    ),
    (
        "output_files",
        Shape::Files(&[TEXT_MATCHER_KEYS, COPIED_FILE_KEYS]),
        "A mapping from path to the file's expected contents: text, a matcher, {path: file} for exact bytes, or null for the reference's.",
    ),
    ("memory_safe", Shape::Boolean, "Instead of inputs: the other cases must have no leak or invalid memory access."),
    TEMPLATE_ARGUMENTS_KEY,
    ("forbid", Shape::Object(RULE_SET_KEYS), "The calls, imports and constructs that the source code must not use."),
    (
        "require",
        Shape::Object(REQUIRE_KEYS),
        "The calls, imports, constructs, bases and package that the source code must have.",
    ),
    ("allow", Shape::Object(ALLOW_KEYS), "The only modules that the source code may import."),
    ("tolerance", Shape::Tolerance, "The numeric tolerance: a maximum absolute error, or {relative: 0.01}."),
    UNORDERED_KEY,
    ("ignore_whitespace", Shape::Boolean, "If true, printed text and files are compared as sequences of words."),
    ("ignore_case", Shape::Boolean, "If true, printed text and files are compared in any letter case."),
    ("time_limit", Shape::NonNegativeNumber, "The CPU time limit in seconds, in place of the kata's."),
    ("checker", Shape::Text, "A file that defines check(args, result)."),
    ("generate", Shape::Generator, "A file that defines generate(seed), or constraints by parameter name."),
    ("count", Shape::Integer, "The number of calls to generate. Default 100."),
    ("seed", Shape::Integer, "The generator's first seed. Default 0."),
    ("stdin", Shape::Text, "The text supplied on standard input."),
    ("argv", Shape::TextList, "A program's command-line arguments."),
    ("stdout", Shape::TextOr(TEXT_MATCHER_KEYS), "The expected standard output: a string or a matcher."),
    ("stderr", Shape::TextOr(TEXT_MATCHER_KEYS), "The expected standard error: a string or a matcher."),
    (
        "exit_code",
        Shape::OrWord(&Shape::Integer, "nonzero"),
        "The program's expected exit status, or nonzero. Default 0.",
    ),
    ("awaits_input", Shape::Boolean, "The program must still be waiting for input after reading `stdin`."),
];

pub const STEP_KEYS: &[KeySpec] = &[
    ("run", Shape::Text, "The statement or expression to run."),
    (
        "expected",
        Shape::Any,
        "The expected value of `run`. If the step has no expectation, the reference's result is used.",
    ),
    (
        "raises",
        Shape::Raises,
        "The expected error: true for any error, a class name, or a mapping from language to class name.",
    ),
    ("error_message", Shape::Text, "A substring that the error message must contain."),
    ("tolerance", Shape::Tolerance, "The numeric tolerance: a maximum absolute error, or {relative: 0.01}."),
    UNORDERED_KEY,
    ("stdin", Shape::Text, "The text supplied on standard input during the step."),
    ("stdout", Shape::TextOr(TEXT_MATCHER_KEYS), "The step's expected standard output: a string or a matcher."),
    ("stderr", Shape::TextOr(TEXT_MATCHER_KEYS), "The step's expected standard error: a string or a matcher."),
];

pub const TEXT_MATCHER_KEYS: &[KeySpec] = &[
    ("contains", Shape::TextList, "A substring that must occur, or a list of substrings that must occur in order."),
    ("excludes", Shape::TextList, "A substring, or a list of substrings, that must not occur."),
    ("matches", Shape::Text, "A regular expression that must match part of the text."),
    ("equals", Shape::Text, "The complete expected text."),
    ("ignore_case", Shape::Boolean, "If true, matching is case-insensitive."),
];

pub const COPIED_FILE_KEYS: &[KeySpec] =
    &[("path", Shape::Text, "The path of the file to copy, relative to the case file.")];

pub const REQUIRE_KEYS: &[KeySpec] = &[
    RULE_SET_KEYS[0],
    RULE_SET_KEYS[1],
    RULE_SET_KEYS[2],
    ("extends", Shape::TextList, "Classes, interfaces and traits that the class under test must inherit from."),
    ("package", Shape::Text, "The package that a Java solution must declare."),
];

pub const ALLOW_KEYS: &[KeySpec] = &[("imports", Shape::TextList, "Names of modules, packages and headers.")];

pub const RULE_SET_KEYS: &[KeySpec] = &[
    ("calls", Shape::TextList, "Names of called functions and methods."),
    ("imports", Shape::TextList, "Names of imported modules, packages and headers."),
    (
        "constructs",
        Shape::TextList,
        "Language constructs: loop, recursion, comprehension, global, goto, public_field or top_level_code.",
    ),
];

pub const TOLERANCE_KEYS: &[KeySpec] = &[
    ("absolute", Shape::NonNegativeNumber, "The maximum absolute error."),
    ("relative", Shape::NonNegativeNumber, "The maximum relative error, as a fraction of the expected value."),
];

/// Key names of other graders, each with its equivalent here.
const KEY_ALIASES: &[(&str, &str)] = &[
    ("input", "args"),
    ("inputs", "args"),
    ("arguments", "args"),
    ("output", "expected"),
    ("result", "expected"),
    ("returns", "expected"),
    ("throws", "raises"),
    ("tests", "cases"),
    ("timeout", "time_limit"),
    ("parameters", "params"),
    ("weight", "points"),
    ("score", "points"),
    ("description", "name"),
    ("name", "title"),
    ("solution", "reference"),
];

/// A mapping whose keys are all known.
pub struct Fields<'n> {
    pub node: &'n Node<'n>,
    entries: Vec<(&'static str, &'n Node<'n>, &'n Node<'n>)>,
}

impl<'n> Fields<'n> {
    /// Letter case, and `-` for `_`, do not matter. A key that starts with `x-` or `.` may hold anchors.
    pub fn from_node(node: &'n Node<'n>, keys: &'static [KeySpec]) -> Result<Self, Problem> {
        let list_names = || keys.iter().map(|(name, ..)| *name);
        let mut entries: Vec<(&str, _, _)> = Vec::new();
        for (key, value) in node.list_entries()? {
            let key_text = key.get_text()?;
            let known_name = list_names()
                .find(|name| *name == key_text)
                .or_else(|| list_names().find(|name| normalize_name(name) == normalize_name(key_text)));
            match known_name {
                Some(name) if entries.iter().any(|(seen_name, ..)| *seen_name == name) => {
                    return Err(key.create_problem(format!("duplicate key `{name}`")));
                }
                Some(name) => entries.push((name, key, value)),
                None if key_text.starts_with("x-") || key_text.starts_with('.') => {}
                None => {
                    let alias_entry = KEY_ALIASES.iter().find(|(alias, canonical_name)| {
                        *alias == key_text && list_names().any(|name| name == *canonical_name)
                    });
                    let suggestion = match alias_entry
                        .map(|(_, canonical_name)| *canonical_name)
                        .or_else(|| find_closest_name(key_text, list_names()))
                    {
                        Some(suggested_name) => format!("did you mean `{suggested_name}`?"),
                        None => format!("the valid keys are {}", list_names().collect::<Vec<_>>().join(", ")),
                    };
                    return Err(key.create_problem(format!("unknown key `{key_text}`; {suggestion}")));
                }
            }
        }
        Ok(Self { node, entries })
    }

    /// Adds the entries of `defaults` for which `is_applicable` holds and that this mapping lacks, and returns them.
    pub fn inherit_entries(
        &mut self,
        defaults: Self,
        is_applicable: impl Fn(&str) -> bool,
    ) -> Vec<(&'static str, &'n Node<'n>)> {
        let inherited_entries: Vec<_> = defaults
            .entries
            .into_iter()
            .filter(|(name, ..)| is_applicable(name) && self.get_node(name).is_none())
            .collect();
        self.entries.extend(&inherited_entries);
        inherited_entries.into_iter().map(|(name, _, value)| (name, value)).collect()
    }

    /// The value of a key, even if it is null.
    pub fn get_node(&self, name: &str) -> Option<&'n Node<'n>> {
        self.entries.iter().find(|(entry_name, ..)| *entry_name == name).map(|(.., value)| *value)
    }

    /// Reads a key's value. A key without one counts as left out.
    pub fn read_optional<T>(
        &self,
        name: &str,
        read_node: impl FnOnce(&'n Node<'n>) -> Result<T, Problem>,
    ) -> Result<Option<T>, Problem> {
        self.get_node(name).filter(|value| !value.is_null()).map(read_node).transpose()
    }

    /// A problem at the first of these keys that is present.
    pub fn forbid_keys(&self, names: &[&str], reason: &str) -> Result<(), Problem> {
        let forbidden_entry = self.entries.iter().find(|(name, ..)| names.contains(name));
        forbidden_entry.map_or(Ok(()), |(name, key, _)| Err(key.create_problem(format!("`{name}` {reason}"))))
    }
}

/// The JSON Schema of a case file.
pub fn format_schema() -> String {
    let mut schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "kata case file",
        "required": ["cases"],
    });
    if let (Some(schema), Json::Object(fields)) = (schema.as_object_mut(), build_object_schema(KATA_KEYS)) {
        schema.extend(fields);
    }
    format!("{schema:#}\n")
}

pub fn build_object_schema(keys: &[KeySpec]) -> Json {
    let property_entries = keys.iter().map(|(name, shape, description)| {
        let mut property = shape.to_schema();
        property["description"] = json!(description);
        ((*name).to_owned(), property)
    });
    let properties: serde_json::Map<_, _> = property_entries.collect();
    json!({"type": "object", "properties": properties, "patternProperties": {r"^(x-|\.|<<$)": {}}, "additionalProperties": false})
}

impl Shape {
    fn to_schema(self) -> Json {
        let build_one_or_many = |item: Json| json!({"anyOf": [item, {"type": "array", "items": item}]});
        match self {
            Self::Any => json!({}),
            Self::Text => json!({"type": ["string", "number", "boolean"]}),
            Self::TextList => build_one_or_many(Self::Text.to_schema()),
            Self::Boolean => json!({"type": "boolean"}),
            Self::NonNegativeNumber => json!({"type": "number", "minimum": 0}),
            Self::Integer => json!({"type": "integer"}),
            Self::Languages => build_one_or_many(json!({"enum": languages::list_names().collect::<Vec<_>>()})),
            Self::Params => json!({"type": ["object", "array"], "additionalProperties": {"type": ["string", "null"]}}),
            Self::Args => json!({"type": ["array", "object"]}),
            Self::Raises => json!({"type": ["boolean", "string", "object"]}),
            Self::Tolerance => {
                json!({"anyOf": [Self::NonNegativeNumber.to_schema(), build_object_schema(TOLERANCE_KEYS)]})
            }
            Self::Object(keys) => build_object_schema(keys),
            Self::TextOr(keys) => json!({"anyOf": [Self::Text.to_schema(), build_object_schema(keys)]}),
            Self::Files(key_sets) => {
                let shapes =
                    key_sets.iter().map(|keys| Self::TextOr(keys).to_schema()).chain([json!({"type": "null"})]);
                json!({"type": "object", "additionalProperties": {"anyOf": shapes.collect::<Vec<_>>()}})
            }
            Self::Steps => json!({"type": "array", "items": Self::TextOr(STEP_KEYS).to_schema()}),
            Self::Generator => json!({"type": ["string", "object"]}),
            Self::OneOf(choices) => json!({"enum": choices}),
            Self::OrWord(shape, word) => json!({"anyOf": [shape.to_schema(), {"const": word}]}),
            Self::ListOf(keys) => json!({"type": "array", "items": build_object_schema(keys)}),
        }
    }
}
