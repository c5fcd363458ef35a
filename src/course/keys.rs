//! The keys of `course.yaml`. One table serves the reader, its suggestions and the JSON Schema.

use serde_json::{Value, json};

use crate::suite::{KATA_KEYS, KeySpec, Shape, build_object_schema};

const LATE_PENALTY_KEY: KeySpec = (
    "late_penalty",
    Shape::Any,
    "The fraction of the total score deducted for a late submission, from 0 to 1 or as a percentage; or {per_day, max}.",
);

pub const DAILY_PENALTY_KEYS: &[KeySpec] = &[
    ("per_day", Shape::Any, "The fraction of the total score deducted for each day begun after `due`."),
    ("max", Shape::Any, "The largest fraction that is deducted. Default: 100%."),
];

pub const COURSE_KEYS: &[KeySpec] = &[
    ("defaults", Shape::Any, "Default values of case file keys, for every kata. A case file overrides them."),
    (
        "count_best",
        Shape::NonNegativeNumber,
        "The number of highest kata scores that count toward each student's total.",
    ),
    LATE_PENALTY_KEY,
    ("due", Shape::Text, "The due date and time, as 2026-03-02 23:59, in the time zone of the download's times."),
    ("manual_scores", Shape::Text, "A CSV file with the columns student, kata, case, score and comment."),
    ("roster", Shape::Text, "A CSV file with the columns id and name, and optionally login and group."),
    ("custom_languages", Shape::Any, "A mapping from a language's name to the commands that run its programs."),
    ("students", Shape::Any, "A mapping from student id to that student's overrides."),
];

pub const CUSTOM_LANGUAGE_KEYS: &[KeySpec] = &[
    ("extensions", Shape::TextList, "The extensions of the language's source files."),
    ("build", Shape::TextList, "The command that compiles {file} into {executable}, as a list of arguments."),
    ("run", Shape::TextList, "The command that runs {file} or {executable}, as a list of arguments."),
    ("paths", Shape::TextList, "Further files and directories that the commands may read."),
    ("env", Shape::Any, "A mapping from the name of an environment variable to its value."),
    ("runtime_starts_processes", Shape::Boolean, "If true, a failure is graded even though a process was refused."),
];

pub const STUDENT_KEYS: &[KeySpec] = &[
    ("late", Shape::Boolean, "Whether the submission is late. Overrides the learning platform's status."),
    LATE_PENALTY_KEY,
    ("due", Shape::Text, "The student's own due date and time: an extension."),
    ("days_late", Shape::Integer, "The number of days late. Overrides the download's time."),
    ("score", Shape::NonNegativeNumber, "Overrides the student's total score, after every other rule is applied."),
    ("comment", Shape::Text, "A comment to show in the student's feedback."),
    ("katas", Shape::Any, "A mapping from kata name to the overrides for that kata."),
];

pub const STUDENT_KATA_KEYS: &[KeySpec] = &[
    ("file", Shape::Text, "The file to grade, as a path in the submission."),
    ("score", Shape::NonNegativeNumber, "Overrides the student's score for the kata."),
    ("comment", Shape::Text, "A comment to show in the student's feedback."),
];

/// The JSON Schema of `course.yaml`.
pub fn build_schema() -> String {
    let fraction_schema =
        json!({"anyOf": [{"type": "number", "minimum": 0, "maximum": 1}, {"type": "string", "pattern": "%$"}]});
    let mut daily_schema = build_object_schema(DAILY_PENALTY_KEYS);
    DAILY_PENALTY_KEYS
        .iter()
        .for_each(|(name, ..)| replace_property_schema(&mut daily_schema, name, fraction_schema.clone()));
    daily_schema["required"] = json!(["per_day"]);
    let penalty_schema = json!({"anyOf": [fraction_schema, daily_schema]});
    let build_mapping_schema =
        |value_schema: Value| json!({"type": ["object", "null"], "additionalProperties": value_schema});
    let mut student_schema = build_object_schema(STUDENT_KEYS);
    replace_property_schema(&mut student_schema, "late_penalty", penalty_schema.clone());
    replace_property_schema(&mut student_schema, "katas", build_mapping_schema(build_object_schema(STUDENT_KATA_KEYS)));
    let mut course_schema = build_object_schema(COURSE_KEYS);
    replace_property_schema(&mut course_schema, "defaults", build_object_schema(KATA_KEYS));
    replace_property_schema(&mut course_schema, "count_best", json!({"type": "integer", "minimum": 1}));
    replace_property_schema(&mut course_schema, "late_penalty", penalty_schema);
    replace_property_schema(&mut course_schema, "students", build_mapping_schema(student_schema));
    replace_property_schema(
        &mut course_schema,
        "custom_languages",
        build_mapping_schema(build_object_schema(CUSTOM_LANGUAGE_KEYS)),
    );
    course_schema["type"] = json!(["object", "null"]);
    course_schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    course_schema["title"] = json!("kata course file");
    format!("{course_schema:#}\n")
}

/// Replaces the schema of the property `name`, keeping its description.
fn replace_property_schema(object: &mut Value, name: &str, mut schema: Value) {
    schema["description"] = object["properties"][name]["description"].take();
    object["properties"][name] = schema;
}
