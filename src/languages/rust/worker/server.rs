//! The request loop.

use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;

use crate::channel::{read_request, write_bytes, Request, REPLY_DESCRIPTOR, REQUEST_DESCRIPTOR};
use crate::encode::Encoder;
use crate::event::{build_exception_event, set_limits, Event};
use crate::process::STACK_BYTES;
use crate::steps::{retain_object, Interpreter};
use crate::table::{Member, Table};
use crate::to_value::reset_counters;
use crate::value::{Value, TUPLE};

const CALLS_REQUEST: usize = 1;

/// The path and the members of each module.
type Modules = &'static [(&'static str, &'static [Member])];

/// The message, file and line of the latest panic.
static LAST_PANIC: Mutex<(String, String, u32)> = Mutex::new((String::new(), String::new(), 0));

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
    let run_requests = move || serve_requests(modules, should_run_destructors);
    match std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run_requests) {
        Ok(thread) => i32::from(thread.join().is_err()),
        Err(_) => 1,
    }
}

fn serve_requests(modules: Modules, should_run_destructors: bool) {
    send_event(vec![Value::from_text("hello")]);
    let setup = read_request().decoder.read_value();
    let [_, path, names, is_function, _, _, _, limits, ..] = setup.items() else { return };
    set_limits(limits.items());
    let table = build_table(modules, path.text());
    let operation = if matches!(is_function, Value::Bool(true)) { "function" } else { "definition" };
    if names.items().iter().all(|name| table.bind_global(operation, name.text(), 0).is_err()) {
        return send_event(vec![Value::from_text("symbol_not_found"), table.list_names()]);
    }
    send_event(vec![Value::from_text("ready")]);
    let mut interpreter = Interpreter::new(table, names.items()[0].clone(), should_run_destructors);
    loop {
        serve_request(&mut interpreter);
    }
}

/// The members of the file at `main_path` come first.
fn build_table(modules: Modules, main_path: &str) -> Table {
    let mut ordered_members = Vec::new();
    for is_main in [true, false] {
        for (path, members) in modules {
            ordered_members.extend(if (*path == main_path) == is_main { *members } else { &[] });
        }
    }
    Table::new(ordered_members)
}

fn send_event(items: Vec<Value>) {
    let mut encoder = Encoder::default();
    encoder.encode_event(items);
    write_bytes(REPLY_DESCRIPTOR, encoder.finish_frame());
    write_bytes(REQUEST_DESCRIPTOR, b".");
}

fn serve_request(interpreter: &mut Interpreter) {
    let (Request { kind, indices, mut decoder }, mut encoder) = (read_request(), Encoder::default());
    for index in 0..indices.end {
        // An earlier tuple may intern a string that a later one uses.
        let call = decoder.read_value();
        if index < indices.start {
            continue;
        }
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
            let items = call.items();
            let result = if kind == CALLS_REQUEST { interpreter.run_call(items) } else { interpreter.run_step(items) };
            reset_counters();
            encoder.encode_result(&result);
            retain_object(result);
        }));
        if let Err(payload) = outcome {
            encoder.encode_event(match payload.downcast::<Event>() {
                Ok(event) => event.0,
                Err(_) => build_panic_event(),
            });
        }
        // The standard library does not report whether the step printed, so every step is marked.
        let _ = io::stdout().flush();
        let _ = io::stderr().write_all(&[0, 0xff, b'k', b'a', b't', b'a', index as u8, (index >> 8) as u8]);
        write_bytes(REPLY_DESCRIPTOR, encoder.finish_frame());
    }
    write_bytes(REQUEST_DESCRIPTOR, b".");
}

fn build_panic_event() -> Vec<Value> {
    let Ok(last_panic) = LAST_PANIC.lock() else { return build_exception_event("panicked", Vec::new()) };
    let (message, path, line) = &*last_panic;
    build_exception_event(
        message,
        vec![Value::from_items(TUPLE, vec![Value::from_text(path), Value::Int(*line as i64)])],
    )
}
