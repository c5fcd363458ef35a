use std::collections::{BTreeMap, HashMap, HashSet};

fn echo_integer(value: i64) -> i128 {
    value.into()
}

fn echo_floats(values: &[f64]) -> impl Iterator<Item = f64> + '_ {
    values.iter().copied()
}

fn echo_text(text: &str) -> &str {
    text
}

fn echo_optional(value: Option<bool>) -> Option<bool> {
    value
}

fn echo_records<'a>(rows: &mut Vec<(&'a str, i32)>) -> Vec<(&'a str, i32)> {
    std::mem::take(rows)
}

fn echo_matrix<T: Clone>(rows: &[Vec<T>]) -> Vec<Vec<T>> {
    rows.to_vec()
}

fn echo_set_map(groups: &HashMap<String, HashSet<u8>>) -> HashMap<String, HashSet<u8>> {
    groups.clone()
}

struct Solution;

impl Solution {
    fn echo_integer_map(names: BTreeMap<i8, String>) -> BTreeMap<i8, String> {
        names
    }
}

fn checked_half(number: u32) -> Result<u32, String> {
    assert!(number != 3);
    if number % 2 == 0 { Ok(number / 2) } else { Err("an odd number".to_owned()) }
}
