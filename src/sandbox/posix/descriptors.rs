//! Pipes and input files for a process.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;

/// The grader's read end, which never blocks, and the process's write end.
pub fn create_pipe() -> io::Result<(File, OwnedFd)> {
    let (reader, writer) = io::pipe()?;
    rustix::io::ioctl_fionbio(&reader, true)?;
    Ok((OwnedFd::from(reader).into(), writer.into()))
}

/// An empty, unlinked file that the grader appends a process's standard input to.
pub fn create_input_file() -> io::Result<File> {
    tempfile::tempfile()
}
