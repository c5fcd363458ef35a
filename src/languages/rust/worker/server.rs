//! The request loop.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::FromRawFd;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;

use crate::decode::Decoder;
use crate::encode::Encoder;
use crate::event::{build_exception_event, set_limits, Event};
use crate::process::STACK_BYTES;
use crate::steps::{retain_object, Interpreter};
use crate::table::{Kind, Member, Table};
use crate::to_value::reset_counters;
use crate::value::{Value, TUPLE};

const CALLS_REQUEST: usize = 1;

/// The path and the members of each module.
type Modules = &'static [(&'static str, &'static [Member])];

/// The message, file and line of the latest panic.
static LAST_PANIC: Mutex<(String, String, u32)> = Mutex::new((String::new(), String::new(), 0));

struct Channel {
    requests: File,
    replies: File,
    encoder: Encoder,
}

struct Request {
    kind: usize,
    indices: std::ops::Range<usize>,
    /// At the first tuple.
    decoder: Decoder,
}

/// Returns the process's exit status.
pub fn run_server(modules: Modules, should_run_destructors: bool) -> i32 {
    panic::set_hook(Box::new(|info| {
        let message = match info.payload().downcast_ref::<String>() {
            Some(message) => message,
            None => info.payload().downcast_ref::<&str>().copied().unwrap_or_default(),
        };
        if let (Ok(mut last_panic), Some(location)) = (LAST_PANIC.lock(), info.location()) {
            *last_panic = (format!("panicked: {message}"), location.file().replace("./", ""), location.line());
        }
    }));
    let run_requests = move || _ = serve_requests(modules, should_run_destructors);
    match std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run_requests) {
        Ok(thread) => i32::from(thread.join().is_err()),
        Err(_) => 1,
    }
}

fn serve_requests(modules: Modules, should_run_destructors: bool) -> io::Result<()> {
    // SAFETY: the grader opened these two descriptors for the worker, and nothing else here owns them.
    let (requests, replies) = unsafe { (File::from_raw_fd(3), File::from_raw_fd(4)) };
    let mut channel = Channel { requests, replies, encoder: Encoder::default() };
    channel.send_event(vec![Value::from_text("hello")])?;
    let setup = channel.read_request()?.decoder.read_value();
    let [_, path, names, is_function, _, _, _, limits, ..] = setup.items() else { return Ok(()) };
    set_limits(limits.items());
    let table = build_table(modules, path.text());
    let is_function = matches!(is_function, Value::Bool(true));
    let function = if is_function { table.find_function(names.items()[0].text(), true) } else { None };
    let is_defined = |name: &Value| {
        let constant = table.find_member(Kind::Constant, Some(""), name.text(), 0);
        constant.or(table.find_class(name.text())).or(table.find_function(name.text(), false)).is_some()
    };
    if function.is_none() && (is_function || !names.items().iter().any(is_defined)) {
        return channel.send_event(vec![Value::from_text("symbol_not_found"), table.list_names("")]);
    }
    channel.send_event(vec![Value::from_text("ready")])?;
    let mut interpreter = Interpreter::new(table, function, should_run_destructors);
    loop {
        channel.serve_request(&mut interpreter)?;
    }
}

/// The members of the file at `main_path` come first.
fn build_table(modules: Modules, main_path: &str) -> Table {
    let mut table = Table(Vec::new());
    for is_main in [true, false] {
        for (path, members) in modules {
            for member in if (*path == main_path) == is_main { *members } else { &[] } {
                table.0.push(member);
            }
        }
    }
    table
}

impl Channel {
    fn send_event(&mut self, items: Vec<Value>) -> io::Result<()> {
        self.encoder.encode_event(items);
        self.replies.write_all(self.encoder.finish_frame())?;
        self.requests.write_all(b".")
    }

    fn read_bytes(&mut self, byte_count: usize) -> io::Result<Decoder> {
        let mut bytes = vec![0; byte_count];
        self.requests.read_exact(&mut bytes)?;
        Ok(Decoder::new(bytes))
    }

    fn read_request(&mut self) -> io::Result<Request> {
        let mut header = self.read_bytes(16)?;
        let mut read_number = || header.read_number(4) as usize;
        let (kind, byte_count, indices) = (read_number(), read_number(), read_number()..read_number());
        let mut decoder = self.read_bytes(byte_count)?;
        // The header of the list of tuples.
        decoder.read_number(5);
        Ok(Request { kind, indices, decoder })
    }

    fn serve_request(&mut self, interpreter: &mut Interpreter) -> io::Result<()> {
        let Request { kind, indices, mut decoder } = self.read_request()?;
        for index in 0..indices.end {
            // An earlier tuple may intern a string that a later one uses.
            let call = decoder.read_value();
            if index < indices.start {
                continue;
            }
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
                let items = call.items();
                let result =
                    if kind == CALLS_REQUEST { interpreter.run_call(items) } else { interpreter.run_step(items) };
                reset_counters();
                self.encoder.encode_result(&result);
                retain_object(result);
            }));
            if let Err(payload) = outcome {
                self.encoder.encode_event(match payload.downcast::<Event>() {
                    Ok(event) => event.0,
                    Err(_) => build_panic_event(),
                });
            }
            // The standard library does not report whether the step printed, so every step is marked.
            let _ = io::stdout().flush();
            let _ = io::stderr().write_all(&[0, 0xff, b'k', b'a', b't', b'a', index as u8, (index >> 8) as u8]);
            self.replies.write_all(self.encoder.finish_frame())?;
        }
        self.requests.write_all(b".")
    }
}

fn build_panic_event() -> Vec<Value> {
    let Ok(last_panic) = LAST_PANIC.lock() else { return build_exception_event("panicked", Vec::new()) };
    let (message, path, line) = &*last_panic;
    build_exception_event(
        message,
        vec![Value::from_items(TUPLE, vec![Value::from_text(path), Value::Int(*line as i64)])],
    )
}
