//! The names and points of a file's tests.

use std::collections::HashMap;

use crate::languages::testing::TestInfo;
use crate::suite::{Problem, TestFile};
use crate::text::{escape_line, suggest_name, truncate_chars};

const MAX_NAME_CHARS: usize = 200;

pub fn strip_parameters(name: &str) -> &str {
    name.split_once('[').filter(|_| name.ends_with(']')).map_or(name, |(base_name, _)| base_name)
}

/// A name has its group if another group has that name too. A hidden test's parameters, which are its inputs and
/// expected values, are replaced by a number.
pub fn list_names(tests: &[TestInfo]) -> Vec<String> {
    let mut groups_by_name = HashMap::<_, Vec<_>>::new();
    tests.iter().for_each(|test| groups_by_name.entry(strip_parameters(&test.name)).or_default().push(&test.group));
    let mut repeat_counts = HashMap::new();
    let format_name = |test: &TestInfo| {
        let base_name = strip_parameters(&test.name);
        let is_ambiguous =
            !test.group.is_empty() && groups_by_name[base_name].iter().any(|group| **group != test.group);
        let name = if test.is_hidden { base_name } else { &test.name };
        let name = if is_ambiguous { format!("{}.{name}", test.group) } else { name.to_owned() };
        let name = escape_line(&truncate_chars(&name, MAX_NAME_CHARS)).into_owned();
        let repeat_count = repeat_counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *repeat_count > 1 || (test.is_hidden && base_name != test.name) {
            format!("{name}[{repeat_count}]")
        } else {
            name
        }
    };
    tests.iter().map(format_name).collect()
}

/// The names by which `weights` may refer to `test`, the most specific first.
fn list_spellings(file: &TestFile, test: &TestInfo, name: &str) -> [String; 6] {
    let base_name = strip_parameters(&test.name);
    let qualify = |name: &str| format!("{}.{name}", test.group);
    [
        name.to_owned(),
        format!("{}.{name}", file.get_stem()),
        qualify(&test.name),
        test.name.clone(),
        qualify(base_name),
        base_name.to_owned(),
    ]
}

/// `names` are those of `tests`.
pub fn compute_points(file: &TestFile, tests: &[TestInfo], names: &[String]) -> Result<Vec<f64>, Problem> {
    let spellings: Vec<_> = tests.iter().zip(names).map(|(test, name)| list_spellings(file, test, name)).collect();
    if let Some(entry) = file.weights.iter().find(|entry| !spellings.iter().any(|names| names.contains(&entry.name))) {
        let suggestion = suggest_name(&entry.name, names.iter().map(String::as_str));
        return Err(Problem::new(
            entry.offset,
            format!("{} runs no test named `{}`{suggestion}", file.get_name(), entry.name),
        ));
    }
    let weights_by_name: HashMap<_, _> = file.weights.iter().map(|entry| (&entry.name, entry.weight)).collect();
    let get_weight = |(test, names): (&TestInfo, &[String; 6])| {
        let weight = names
            .iter()
            .find_map(|name| weights_by_name.get(name).copied())
            .or_else(|| test.weight.as_ref()?.as_f64())
            .unwrap_or(1.0);
        let create_problem = || Problem::new(file.offset, format!("`{}` has the negative weight {weight}", test.name));
        (weight >= 0.0).then_some(weight).ok_or_else(create_problem)
    };
    let weights = tests.iter().zip(&spellings).map(get_weight).collect::<Result<Vec<_>, _>>()?;
    match (file.points, weights.iter().sum::<f64>()) {
        (Some(points), total_weight) if total_weight > 0.0 => {
            Ok(weights.iter().map(|weight| points * weight / total_weight).collect())
        }
        (Some(points), _) if points > 0.0 => {
            Err(Problem::new(file.offset, "`points` cannot be distributed: every test has the weight 0"))
        }
        _ => Ok(weights),
    }
}
