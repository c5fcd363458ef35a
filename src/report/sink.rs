//! Buffered output to files and standard streams.

use std::io::{self, BufWriter, Write};

use crate::error::{Result, WithPath};

/// A concrete type, so that small writes stay cheap.
pub type Sink<'a> = BufWriter<Box<dyn Write + 'a>>;

pub fn write_buffered<'a>(
    target: impl Write + 'a,
    write_content: impl FnOnce(&mut Sink<'a>) -> io::Result<()>,
) -> io::Result<()> {
    let mut sink = BufWriter::with_capacity(1 << 16, Box::new(target) as Box<dyn Write>);
    write_content(&mut sink)?;
    sink.flush()
}

pub fn write_stdout(write_content: impl FnOnce(&mut Sink) -> io::Result<()>) -> Result<()> {
    match write_buffered(io::stdout().lock(), write_content) {
        // The reader, such as `head`, has closed the pipe on purpose.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.with_path("standard output"),
    }
}

/// A failure to write to standard error has nowhere to be reported.
pub fn write_stderr(write_content: impl FnOnce(&mut Sink) -> io::Result<()>) {
    let _ = write_buffered(io::stderr().lock(), write_content);
}
