//! Constraints on each parameter, inferred from what its written values have in common.

use super::literals::Literals;
use super::text_domain::{SamplingScope, build_collection, build_one_of, find_vocabulary, infer_text};
use crate::generate::{
    CollectionConstraints, Constraints, compare_values, generate_arguments, list_distinct_values, list_inorder_indices,
};
use crate::model::{Container, Type, Value};

const MAX_LENGTH: usize = 12;
/// An order is a precondition if the written lists would have it by chance less often than once in this many times.
const MIN_ORDER_ODDS: f64 = 20.0;
const RECORD_POOL_SIZE: usize = 100;

pub struct ConstraintInferrer<'a> {
    literals: &'a Literals,
    /// The vocabularies of all positions. A position whose words are a subset of another vocabulary uses that one.
    vocabularies: Vec<Vec<String>>,
}

impl<'a> ConstraintInferrer<'a> {
    pub fn new(literals: &'a Literals) -> Self {
        Self { literals, vocabularies: Vec::new() }
    }

    /// One for each parameter that some call has.
    pub fn infer_parameters(&mut self, calls: &[&[Value]], scope: SamplingScope) -> Vec<(Type, Constraints)> {
        let parameter_count = calls.iter().map(|call| call.len()).max().unwrap_or_default();
        let mut infer_parameter = |index| {
            (Type::Any, self.infer_value(&calls.iter().filter_map(|call| call.get(index)).collect::<Vec<_>>(), scope))
        };
        // The first pass collects the vocabularies.
        (0..parameter_count).for_each(|index| _ = infer_parameter(index));
        (0..parameter_count).map(infer_parameter).collect()
    }

    fn infer_value(&mut self, values: &[&Value], scope: SamplingScope) -> Constraints {
        let non_null_values: Vec<_> = values.iter().copied().filter(|value| **value != Value::Null).collect();
        let all_satisfy = |predicate: fn(&Value) -> bool| {
            !non_null_values.is_empty() && non_null_values.iter().all(|value| predicate(value))
        };
        let constraints = if all_satisfy(|value| matches!(value, Value::Int(_) | Value::Float(_))) {
            infer_number(&non_null_values, scope)
        } else if all_satisfy(|value| matches!(value, Value::Bool(_))) {
            Constraints::OneOf(vec![Value::Bool(false), Value::Bool(true)])
        } else if all_satisfy(|value| value.as_str().is_some()) {
            self.infer_string(&non_null_values.iter().filter_map(|value| value.as_str()).collect::<Vec<_>>(), scope)
        } else if all_satisfy(|value| value.as_items().is_some()) {
            self.infer_sequence(&non_null_values, scope)
        } else if all_satisfy(|value| matches!(value, Value::Map(_))) {
            self.infer_mapping(&non_null_values, scope)
        } else {
            return Constraints::OneOf(if values.is_empty() {
                vec![Value::Int(0)]
            } else {
                values.iter().copied().cloned().collect()
            });
        };
        if non_null_values.len() < values.len() { Constraints::Optional(Box::new(constraints)) } else { constraints }
    }

    fn infer_string(&mut self, texts: &[&str], scope: SamplingScope) -> Constraints {
        self.vocabularies
            .extend(find_vocabulary(texts, self.literals).filter(|words| !self.vocabularies.contains(words)));
        let contains_all_texts = |words: &&Vec<String>| texts.iter().all(|text| words.iter().any(|word| word == text));
        match self.vocabularies.iter().filter(contains_all_texts).max_by_key(|words| words.len()) {
            Some(words) => build_one_of(words.iter().map(String::as_str)),
            None => infer_text(texts, self.literals, scope),
        }
    }

    fn infer_sequence(&mut self, values: &[&Value], scope: SamplingScope) -> Constraints {
        let Value::Seq(container, _) = values[0] else { return Constraints::OneOf(vec![values[0].clone()]) };
        let lists: Vec<Vec<&Value>> = values.iter().map(|value| list_items(value)).collect();
        let (length, has_fixed_length) = (lists[0].len(), lists.iter().all(|list| list.len() == lists[0].len()));
        let has_mixed_types = lists[0].iter().any(|item| item.describe_kind() != lists[0][0].describe_kind());
        let is_record = has_fixed_length
            && (2..=4).contains(&length)
            && (*container == Container::Tuple || has_mixed_types || (length == 2 && lists.len() >= 3));
        if is_record && matches!(container, Container::List | Container::Tuple) {
            let fields = (0..length)
                .map(|index| self.infer_value(&lists.iter().map(|list| list[index]).collect::<Vec<_>>(), scope));
            let record_constraints = Constraints::Tuple(fields.collect());
            return if *container == Container::Tuple {
                record_constraints
            } else {
                sample_pool(values, record_constraints, Value::list)
            };
        }
        let items = self.infer_value(&lists.concat(), scope);
        Constraints::Sequence(*container, infer_collection(&lists, items, *container == Container::Set, scope))
    }

    fn infer_mapping(&mut self, values: &[&Value], scope: SamplingScope) -> Constraints {
        let maps: Vec<&[(Value, Value)]> = values
            .iter()
            .filter_map(|value| if let Value::Map(entries) = value { Some(&entries[..]) } else { None })
            .collect();
        let keys: Vec<Vec<&Value>> = maps.iter().map(|entries| entries.iter().map(|(key, _)| key).collect()).collect();
        if keys.len() >= 2 && !keys[0].is_empty() && keys.iter().all(|map_keys| *map_keys == keys[0]) {
            let fields = (0..keys[0].len()).map(|index| {
                self.infer_value(&maps.iter().map(|entries| &entries[index].1).collect::<Vec<_>>(), scope)
            });
            return sample_pool(values, Constraints::Tuple(fields.collect()), |items| {
                Value::Map(keys[0].iter().copied().cloned().zip(items).collect())
            });
        }
        let items: Vec<_> = maps.iter().flat_map(|entries| entries.iter().map(|(_, item)| item)).collect();
        let key_constraints = self.infer_value(&keys.concat(), scope);
        let mut collection = infer_collection(&keys, key_constraints, true, scope);
        collection.is_sorted = false;
        Constraints::Dict(collection, Box::new(self.infer_value(&items, scope)))
    }
}

/// The items of a sequence, or a tree's nodes by in-order traversal.
fn list_items(value: &Value) -> Vec<&Value> {
    match value {
        Value::Seq(Container::Tree, slots) => {
            list_inorder_indices(slots).into_iter().map(|index| &slots[index]).collect()
        }
        value => value.as_items().unwrap_or_default().iter().collect(),
    }
}

/// The written `values`, and others that `build_value` makes from samples of `fields`.
fn sample_pool(values: &[&Value], fields: Constraints, build_value: impl Fn(Vec<Value>) -> Value) -> Constraints {
    let parameters = [(Type::Any, fields)];
    let sampled_values = generate_arguments(&parameters, 0, 0..RECORD_POOL_SIZE)
        .map(|call| build_value(call[0].as_items().unwrap_or_default().to_vec()));
    Constraints::OneOf(values.iter().copied().cloned().chain(sampled_values).collect())
}

fn infer_number(values: &[&Value], scope: SamplingScope) -> Constraints {
    let (min, max) = values
        .iter()
        .filter_map(|value| value.as_float())
        .fold((f64::MAX, f64::MIN), |(min, max), number| (min.min(number), max.max(number)));
    // Numbers in a narrow range far from zero, such as years, are not counts.
    let is_narrow_range = min >= 100.0 && max < 2.0 * min;
    let (min, max) = match (is_narrow_range, scope.is_extrapolated) {
        (true, false) => (min, max),
        (true, true) => (min - (min / 5.0).floor(), max + (max / 5.0).floor()),
        (false, false) => (min.min(1.0), max.max(if max > 0.0 { 3.0 } else { max })),
        (false, true) => (min.min(-3.0), (2.0 * max).max(6.0)),
    };
    let (center, width) = (0f64.clamp(min, max), scope.width as f64);
    let lower_bound = (center - (width / 2.0).floor()).max(min);
    let (min, max) = if is_narrow_range { (min, max) } else { (lower_bound, (lower_bound + width).min(max)) };
    if values.iter().all(|value| matches!(value, Value::Int(_))) {
        Constraints::Int(min as i64..=max as i64)
    } else if max - min <= 100.0 && scope.width < 100 {
        Constraints::OneOf(
            (0..=(2.0 * (max - min)) as usize).map(|step| Value::Float(min + step as f64 / 2.0)).collect(),
        )
    } else {
        Constraints::Float(min..=max)
    }
}

fn infer_collection(
    lists: &[Vec<&Value>],
    items: Constraints,
    is_always_unique: bool,
    scope: SamplingScope,
) -> Box<CollectionConstraints> {
    let lengths = lists.iter().map(Vec::len);
    let (min, max) = (lengths.clone().min().unwrap_or_default(), lengths.clone().max().unwrap_or_default());
    let length = match scope.is_extrapolated {
        _ if min == max && min > 0 && lists.len() >= 3 => min..=max,
        true => 0..=max.clamp(4, MAX_LENGTH).min(scope.width.saturating_add(1)),
        false => min.min(2)..=max.clamp(4, MAX_LENGTH).min(scope.width.saturating_add(1)).max(2),
    };
    let mut collection = build_collection(length, items);
    let order_odds: f64 = lengths.map(|length| (1..=length.min(10)).product::<usize>() as f64).product();
    let is_sorted = lists.iter().all(|list| list.is_sorted_by(|a, b| compare_values(a, b).is_le()));
    collection.is_sorted = is_sorted && (order_odds >= MIN_ORDER_ODDS || (order_odds > 1.0 && !scope.is_extrapolated));
    let is_unique = lists
        .iter()
        .all(|list| list.len() > 1000 || (1..list.len()).all(|index| !list[..index].contains(&list[index])));
    if is_always_unique || (is_unique && !scope.is_extrapolated) {
        collection.distinct_items =
            list_distinct_values(&collection.item_constraints, *collection.length_range.start());
        collection.is_unique = collection.distinct_items.len() >= *collection.length_range.start();
    }
    collection
}
