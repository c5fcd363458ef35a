//! What the grader sends to a worker.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::decode::decode_request_value;
use super::encode::{Encoder, encode};
use super::instruction::{Instruction, InstructionBuilder, Operand};
use super::limits::{MAX_DEPTH, MAX_MESSAGE_CHARS, MAX_REPLY_BYTES, MAX_REPLY_VALUES};
use super::tags;
use crate::model::{Action, Value};

/// A value of at least this size, by [`Value::measure_size`], is stored once however many requests hold it.
const MIN_SHARED_SIZE: usize = 16 << 10;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RequestKind {
    /// One [`Setup`].
    Setup,
    /// Argument lists for the target function.
    Calls,
    /// Lists of instructions.
    Steps,
    /// The index of an earlier setup, whose target becomes the current one.
    SelectSetup,
    /// The answer to a worker's query.
    Answer,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LoadMode {
    Module,
    /// As a module, which other katas' setups may follow.
    SharedModule,
    /// Each top-level statement may fail alone.
    PerStatement,
    Program,
    /// The worker reports the program's end, and then takes another setup.
    RepeatedProgram,
}

/// Where a function's output goes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum OutputMode {
    /// Descriptors 1 and 2 are one pipe.
    Merged,
    Separate,
    /// Descriptors 0 and 1 are a terminal, so a prompt must not stay in a buffer.
    Terminal,
}

/// Tells a worker what to load.
#[derive(Debug)]
pub struct Setup<'a> {
    pub mode: LoadMode,
    pub path: &'a str,
    /// The top-level names, of which the file must define at least one.
    pub target_names: &'a [&'a str],
    /// Whether the one name is a function that `Calls` requests are for.
    pub is_function: bool,
    /// The id of each statement that ended an earlier process, and the reason to give for skipping it.
    pub skipped_statements: &'a [(String, String)],
    pub argv: &'a [String],
    pub output_mode: OutputMode,
    /// The files that define the rest of `target_names`.
    pub other_paths: &'a [&'a str],
    /// Otherwise random generators are seeded only before loading.
    pub seeds_each_case: bool,
}

/// A list of tuples, encoded once for any number of workers.
#[derive(Debug)]
pub struct Request {
    kind: RequestKind,
    segments: Vec<Arc<[u8]>>,
    byte_count: usize,
    /// The byte offset of each tuple.
    tuple_offsets: Vec<usize>,
    interned_strings: Vec<Box<str>>,
}

/// The large encoded values of a suite's requests.
#[derive(Debug, Default)]
pub struct SegmentPool(Mutex<HashSet<Arc<[u8]>>>);

#[derive(Debug)]
pub struct RequestBuilder<'p> {
    request: Request,
    encoder: Encoder,
    pool: &'p SegmentPool,
}

impl Setup<'_> {
    pub fn to_request(&self) -> Request {
        let mode = match self.mode {
            LoadMode::Module => "module",
            LoadMode::SharedModule => "shared_module",
            LoadMode::PerStatement => "per_statement",
            LoadMode::Program => "program",
            LoadMode::RepeatedProgram => "repeated_program",
        };
        let output_mode = match self.output_mode {
            OutputMode::Merged => "merged",
            OutputMode::Separate => "separate",
            OutputMode::Terminal => "terminal",
        };
        let skipped_statements =
            self.skipped_statements.iter().map(|(id, reason)| Value::list([id[..].into(), reason[..].into()]));
        let limits =
            [MAX_REPLY_BYTES, MAX_REPLY_VALUES, MAX_DEPTH, MAX_MESSAGE_CHARS].map(|limit| Value::Int(limit as i64));
        Request::from_tuple(
            RequestKind::Setup,
            &[
                mode.into(),
                self.path.into(),
                Value::list(self.target_names.iter().map(|name| (*name).into())),
                Value::Bool(self.is_function),
                Value::list(skipped_statements),
                Value::list(self.argv.iter().map(|argument| argument[..].into())),
                output_mode.into(),
                Value::list(limits),
                Value::list(self.other_paths.iter().map(|path| path[..].into())),
                Value::Bool(self.seeds_each_case),
            ],
        )
    }
}

impl Request {
    fn from_tuple(kind: RequestKind, items: &[Value]) -> Self {
        let pool = SegmentPool::default();
        let mut builder = RequestBuilder::new(kind, &pool);
        builder.push_tuple(items);
        builder.finish()
    }

    pub fn select_setup(index: usize) -> Self {
        Self::from_tuple(RequestKind::SelectSetup, &[Value::Int(index as i64)])
    }

    pub fn from_answer(items: &[Value]) -> Self {
        Self::from_tuple(RequestKind::Answer, items)
    }

    /// The bytes that ask a worker to run the tuples with these indices.
    pub fn to_frame(&self, tuple_range: Range<usize>) -> impl Iterator<Item = Arc<[u8]>> {
        let header_fields = [self.kind as usize, 5 + self.byte_count, tuple_range.start, tuple_range.end];
        let mut header = Encoder::default();
        header.bytes.extend(header_fields.map(|number| (number as u32).to_le_bytes()).as_flattened());
        header.write_header(tags::LIST, self.tuple_offsets.len());
        [header.bytes.into()].into_iter().chain(self.segments.iter().cloned())
    }

    /// Decodes one tuple again, so that a million calls' arguments need not be kept as values.
    pub fn decode_tuple(&self, index: usize) -> Vec<Value> {
        let decode_segment =
            |bytes: &[u8]| decode_request_value(&bytes[self.tuple_offsets[index]..], &self.interned_strings);
        let tuple = if let [segment] = &self.segments[..] {
            decode_segment(segment)
        } else {
            decode_segment(&self.segments.concat())
        };
        if let Ok(Value::Seq(_, items)) = tuple { items } else { unreachable!("a request holds encoded tuples") }
    }
}

impl<'p> RequestBuilder<'p> {
    pub fn new(kind: RequestKind, pool: &'p SegmentPool) -> Self {
        let request = Request {
            kind,
            segments: Vec::new(),
            byte_count: 0,
            tuple_offsets: Vec::new(),
            interned_strings: Vec::new(),
        };
        // Interned strings compare by identity in a solution, as a test's literals would.
        Self { request, encoder: Encoder { interned_strings: Some(HashMap::new()), ..Encoder::default() }, pool }
    }

    pub fn count_bytes(&self) -> usize {
        self.request.byte_count + self.encoder.bytes.len()
    }

    fn start_tuple(&mut self, item_count: usize) {
        self.request.tuple_offsets.push(self.count_bytes());
        self.encoder.write_header(tags::TUPLE, item_count);
    }

    pub fn push_tuple(&mut self, items: &[Value]) {
        self.start_tuple(items.len());
        items.iter().for_each(|item| self.write_value(item));
    }

    /// Adds the instructions for `action`. The reply is void unless `should_report_result` or the action is a call.
    /// `scenario_step_count` is present for a scenario's first step.
    pub fn push_step(
        &mut self,
        action: &Action,
        scenario_step_count: Option<usize>,
        should_report_result: bool,
        should_report_arguments: bool,
    ) {
        let mut builder = InstructionBuilder::default();
        if let Some(step_count) = scenario_step_count {
            builder.reset_variables(step_count);
        }
        match action {
            Action::Call(arguments) => builder.lower_call(arguments, should_report_arguments),
            Action::Statement(statement) => builder.lower_statement(statement, should_report_result),
            Action::Native(code) => builder.lower_native_step(code, should_report_result),
            Action::Run(_) => {}
        }
        self.start_tuple(builder.instructions.len());
        builder.instructions.iter().for_each(|instruction| self.write_instruction(instruction));
    }

    fn write_instruction(&mut self, Instruction { operation, destination, name, operands }: &Instruction) {
        self.encoder.write_header(tags::TUPLE, 5);
        [operation.get_name(), destination, name].into_iter().for_each(|text| self.encoder.write_string(text));
        self.encoder.write_header(tags::LIST, operands.len());
        let mut variable_indices = Vec::new();
        for (index, operand) in operands.iter().enumerate() {
            match operand {
                Operand::Literal(value) => self.write_value(value),
                Operand::Variable(name) => {
                    self.encoder.write_string(name);
                    variable_indices.push(Value::Int(index as i64));
                }
            }
        }
        self.encoder.write_value(&Value::Seq(crate::model::Container::Tuple, variable_indices));
    }

    fn write_value(&mut self, value: &Value) {
        if value.measure_size() < MIN_SHARED_SIZE {
            return self.encoder.write_value(value);
        }
        self.end_segment();
        let (bytes, mut pool) = (encode(value), self.pool.0.lock().unwrap());
        let segment = pool.get(&bytes[..]).cloned().unwrap_or_else(|| bytes.into());
        pool.insert(Arc::clone(&segment));
        self.request.byte_count += segment.len();
        self.request.segments.push(segment);
    }

    fn end_segment(&mut self) {
        self.request.byte_count += self.encoder.bytes.len();
        self.request.segments.push(std::mem::take(&mut self.encoder.bytes).into());
    }

    pub fn finish(mut self) -> Request {
        self.end_segment();
        let interned_strings = self.encoder.interned_strings.unwrap_or_default();
        self.request.interned_strings = vec![Box::default(); interned_strings.len()];
        interned_strings.into_iter().for_each(|(text, index)| self.request.interned_strings[index] = text);
        self.request
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::arbitrary;

    proptest! {
        #![proptest_config(arbitrary::create_seeded_config())]

        #[test]
        fn tuples_round_trip_and_large_values_are_stored_once(value in arbitrary::create_value_strategy()) {
            let (pool, large_value) = (SegmentPool::default(), Value::Str("x".repeat(MIN_SHARED_SIZE)));
            let tuples = vec![vec![value.clone(), large_value.clone()], vec![], vec![large_value, Value::Null, value]];
            let mut builder = RequestBuilder::new(RequestKind::Calls, &pool);
            tuples.iter().for_each(|tuple| builder.push_tuple(tuple));
            let request = builder.finish();
            prop_assert_eq!([0, 1, 2].map(|index| request.decode_tuple(index)).to_vec(), tuples);
            prop_assert!(Arc::ptr_eq(&request.segments[1], &request.segments[3]));
        }
    }
}
