//! Inputs that resemble the written ones.

use std::collections::HashSet;

use chacha20::ChaCha8Rng;
use chacha20::rand_core::{Rng, SeedableRng};

use super::domain::ConstraintInferrer;
use super::literals::Literals;
use super::relations::{Relation, infer_relations};
use super::text_domain::SamplingScope;
use crate::generate::{Constraints, compare_values, generate_arguments, list_simpler_arguments};
use crate::model::{Container, Value};
use crate::protocol;

/// The values of `width` to sample with. The last admits every written value.
const SAMPLING_WIDTHS: [usize; 4] = [2, 4, 9, usize::MAX];
/// For each width, and for edits of the written calls: how many inputs to keep, and how many to try.
const INPUTS_PER_SOURCE: usize = 500;
const EXTRAPOLATED_INPUTS_PER_SOURCE: usize = 200;
const ATTEMPTS_PER_SOURCE: usize = 8000;
/// A larger written call is not varied.
const MAX_SEED_CALL_SIZE: usize = 16 << 10;
const MAX_SEED_CALLS: usize = 300;

type Parameters = Vec<(crate::model::Type, Constraints)>;

#[derive(Debug, Clone)]
pub struct Input {
    pub arguments: Vec<Value>,
    pub is_extrapolated: bool,
}

pub struct InputSpace {
    explicit_calls: Vec<Vec<Value>>,
    /// Constraints for each width: first those inferred from the written calls, then the extrapolated ones.
    constraints: [Vec<Parameters>; 2],
    relations: Vec<Relation>,
    /// The reference's integer literals, each with offsets -1, 0 and 1.
    boundary_values: Vec<i64>,
    seen_encodings: HashSet<Vec<u8>>,
}

impl InputSpace {
    /// `None` if no written call is small enough to vary.
    pub fn new(calls: &[&[Value]], literals: &Literals) -> Option<Self> {
        let is_small = |call: &&[Value]| call.iter().map(Value::measure_size).sum::<usize>() <= MAX_SEED_CALL_SIZE;
        let calls: Vec<_> = calls.iter().copied().filter(is_small).take(MAX_SEED_CALLS).collect();
        let mut inferrer = ConstraintInferrer::new(literals);
        let constraints = [false, true].map(|is_extrapolated| {
            SAMPLING_WIDTHS
                .map(|width| inferrer.infer_parameters(&calls, SamplingScope { is_extrapolated, width }))
                .into()
        });
        let parameter_count = calls.iter().map(|call| call.len()).max()?;
        Some(Self {
            explicit_calls: calls
                .iter()
                .filter(|call| call.len() == parameter_count)
                .map(|call| call.to_vec())
                .collect(),
            constraints,
            relations: infer_relations(&calls),
            boundary_values: literals
                .integers
                .iter()
                .flat_map(|number| [-1, 0, 1].map(|offset| number.saturating_add(offset)))
                .collect(),
            seen_encodings: calls.iter().map(|call| protocol::encode(&Value::list(call.to_vec()))).collect(),
        })
    }

    /// `None` if `arguments` are a duplicate, or probably violate the task's preconditions.
    fn classify_call(&mut self, arguments: Vec<Value>) -> Option<Input> {
        let is_admitted = |is_extrapolated: bool| {
            let admits_arguments = |parameters: &Parameters| {
                parameters.iter().zip(&arguments).all(|((_, constraints), value)| constraints.admits_value(value))
            };
            let mut relations = self.relations.iter().filter(|relation| relation.is_strict || !is_extrapolated);
            relations.all(|relation| relation.accepts_call(&arguments))
                && self.constraints[..=usize::from(is_extrapolated)].iter().flatten().any(admits_arguments)
        };
        let is_extrapolated = [false, true].into_iter().find(|is_extrapolated| is_admitted(*is_extrapolated))?;
        self.seen_encodings
            .insert(protocol::encode(&Value::list(arguments.clone())))
            .then_some(Input { arguments, is_extrapolated })
    }

    /// Sorted by size, with extrapolated inputs last.
    pub fn sample_inputs(&mut self, seed: i64) -> Vec<Input> {
        let (mut inputs, mut rng) = (Vec::new(), ChaCha8Rng::seed_from_u64(seed as u64));
        for (parameters_by_width, input_count) in
            self.constraints.clone().iter().zip([INPUTS_PER_SOURCE, EXTRAPOLATED_INPUTS_PER_SOURCE])
        {
            for parameters in parameters_by_width {
                let calls = generate_arguments(parameters, seed, 0..ATTEMPTS_PER_SOURCE).enumerate();
                let calls =
                    calls.map(
                        |(index, call)| {
                            if index % 4 == 3 { call.into_iter().map(sort_descending).collect() } else { call }
                        },
                    );
                inputs.extend(calls.filter_map(|call| self.classify_call(call)).take(input_count));
            }
        }
        let sampled_count = inputs.len();
        for attempt in 0..ATTEMPTS_PER_SOURCE {
            let index = rng.next_u32() as usize;
            let mut call = if attempt % 2 == 0 || inputs.is_empty() {
                &self.explicit_calls[index % self.explicit_calls.len()]
            } else {
                &inputs[index % inputs.len()].arguments
            }
            .clone();
            let mut call_numbers = Vec::new();
            call.iter().for_each(|value| collect_numbers(value, &mut call_numbers));
            for _ in 0..if call.is_empty() { 0 } else { 1 + rng.next_u32() % 2 } {
                let index = rng.next_u32() as usize % call.len();
                mutate_value(&mut call[index], [&call_numbers, &self.boundary_values], &mut rng);
            }
            inputs.extend(self.classify_call(call));
            if inputs.len() >= sampled_count + 2 * INPUTS_PER_SOURCE {
                break;
            }
        }
        inputs.sort_by_cached_key(|input| {
            (input.is_extrapolated, input.arguments.iter().map(Value::measure_size).sum::<usize>())
        });
        inputs
    }

    /// New inputs that are simpler than `input`, and are extrapolated only if `input` is.
    pub fn list_simpler_inputs(&mut self, input: &Input) -> Vec<Input> {
        let parameters = &self.constraints[usize::from(input.is_extrapolated)][SAMPLING_WIDTHS.len() - 1];
        let satisfies_constraints =
            parameters.iter().zip(&input.arguments).all(|((_, constraints), value)| constraints.admits_value(value));
        let candidate =
            if satisfies_constraints { list_simpler_arguments(parameters, &input.arguments) } else { Vec::new() };
        candidate
            .into_iter()
            .filter_map(|call| self.classify_call(call))
            .filter(|candidate| input.is_extrapolated || !candidate.is_extrapolated)
            .collect()
    }
}

/// Sampling rarely gives a descending list.
fn sort_descending(value: Value) -> Value {
    let Value::Seq(Container::List, mut items) = value else { return value };
    items.sort_by(|a, b| compare_values(b, a));
    Value::list(items)
}

fn collect_numbers(value: &Value, numbers: &mut Vec<i64>) {
    match value {
        Value::Int(number) => numbers.extend([-1, 0, 0, 1].map(|offset| number.saturating_add(offset))),
        value => value.as_items().unwrap_or_default().iter().for_each(|item| collect_numbers(item, numbers)),
    }
}

/// One random edit. A number becomes one of `pools`: the call's other numbers, or the reference's constants.
fn mutate_value(value: &mut Value, pools: [&[i64]; 2], rng: &mut ChaCha8Rng) {
    let [mutation_kind, first_index, second_index] = [(); 3].map(|()| rng.next_u32() as usize);
    let number = pools[mutation_kind % 2].get(first_index % pools[mutation_kind % 2].len().max(1)).copied();
    match value {
        Value::Int(current_number) => {
            *current_number = number.unwrap_or(*current_number).saturating_mul(if second_index % 4 == 0 {
                (second_index / 4 % 20) as i64
            } else {
                1
            })
        }
        Value::Float(current_number) => {
            *current_number =
                number.map_or(*current_number, |number| number as f64 + [0.0, 0.0, 0.5, -0.5][second_index % 4])
        }
        Value::Str(text) if !text.is_empty() => {
            let mut characters: Vec<_> = text.chars().collect();
            mutate_items(&mut characters, mutation_kind, first_index, second_index);
            *text = characters.into_iter().collect();
        }
        Value::Seq(Container::Tree, _) => {}
        Value::Seq(container, items) if !items.is_empty() => {
            let index = first_index % items.len();
            if mutation_kind % 8 < 4 && *container != Container::Tuple {
                mutate_items(items, mutation_kind, first_index, second_index)
            } else {
                mutate_value(&mut items[index], pools, rng)
            }
        }
        _ => {}
    }
}

fn mutate_items<T: Clone>(items: &mut Vec<T>, mutation_kind: usize, first_index: usize, second_index: usize) {
    let (first_index, second_index) = (first_index % items.len(), second_index % items.len());
    match mutation_kind % 4 {
        0 => _ = items.remove(first_index),
        1 => items.insert(first_index, items[first_index].clone()),
        2 => items.insert(second_index, items[first_index].clone()),
        _ => items.swap(first_index, second_index),
    }
}
