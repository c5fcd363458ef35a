//! The grader's ends of one process's descriptors, none of which ever blocks.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, IoSlice, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags};
use rustix::io::Errno;

use super::capture::OutputCapture;
use crate::model::Value;
use crate::protocol::{FrameDecoder, OutputMode, QueryDecoder, Request};
use crate::sandbox::{self, PIPE_CAPACITY_BYTES, Terminal};

/// The events that one poll detected.
#[derive(Debug, Default)]
pub struct PollResult {
    /// The worker asked for its replies to be read.
    pub is_notified: bool,
    pub has_closed_pipe: bool,
    pub has_output: bool,
    pub has_sandbox_event: bool,
}

#[derive(Debug)]
pub struct Pipes {
    pub frame_decoder: FrameDecoder,
    query_decoder: QueryDecoder,
    pub capture: OutputCapture,
    /// Standard output, unless it is merged into `capture`.
    pub stdout: Vec<u8>,
    pub terminal: Option<Terminal>,
    stdin_file: Option<File>,
    unsent_segments: VecDeque<Arc<[u8]>>,
    /// How much of the first of `unsent_segments` has been written.
    sent_bytes: usize,
    /// Each is `None` once the process has closed its end.
    request_socket: Option<UnixStream>,
    reply_pipe: Option<File>,
    stderr_pipe: Option<File>,
    stdout_pipe: Option<File>,
    /// Replies are left unread until the worker notifies, unless they are large enough to fill their pipe.
    pub has_large_replies: bool,
}

impl Pipes {
    /// Also returns the process's descriptors 0 to 4.
    pub fn open(output_mode: OutputMode) -> io::Result<(Self, Vec<OwnedFd>)> {
        let ((request_socket, child_request_socket), (reply_pipe, child_reply_pipe)) =
            (UnixStream::pair()?, sandbox::create_pipe()?);
        let (stderr_pipe, child_stderr) = sandbox::create_pipe()?;
        let (mut terminal, mut stdin_file, mut stdout_pipe) = (None, None, None);
        let (child_stdin, child_stdout) = match output_mode {
            OutputMode::Merged => (File::open("/dev/null")?.into(), child_stderr.try_clone()?),
            OutputMode::Separate => {
                let (reader, writer) = sandbox::create_pipe()?;
                stdout_pipe = Some(reader);
                (stdin_file.insert(sandbox::create_input_file()?).try_clone()?.into(), writer)
            }
            OutputMode::Terminal => {
                let terminal = terminal.insert(Terminal::open()?);
                stdout_pipe = Some(terminal.master().try_clone()?);
                (terminal.clone_slave()?, terminal.clone_slave()?)
            }
        };
        let pipes = Self {
            frame_decoder: FrameDecoder::default(),
            query_decoder: QueryDecoder::default(),
            capture: OutputCapture::new(output_mode),
            stdout: Vec::new(),
            terminal,
            stdin_file,
            unsent_segments: VecDeque::new(),
            sent_bytes: 0,
            request_socket: Some(request_socket),
            reply_pipe: Some(reply_pipe),
            stderr_pipe: Some(stderr_pipe),
            stdout_pipe,
            has_large_replies: false,
        };
        Ok((pipes, vec![child_stdin, child_stdout, child_stderr, child_request_socket.into(), child_reply_pipe]))
    }

    pub fn get_request_socket(&self) -> io::Result<&UnixStream> {
        self.request_socket.as_ref().ok_or_else(|| io::ErrorKind::NotConnected.into())
    }

    /// Adds to the file that is standard input, without moving the process's offset in it.
    pub fn append_stdin(&mut self, text: &str) -> io::Result<()> {
        self.stdin_file.iter().try_for_each(|file| file.write_all_at(text.as_bytes(), file.metadata()?.len()))
    }

    pub fn send_segments(&mut self, segments: impl Iterator<Item = Arc<[u8]>>) -> io::Result<()> {
        self.unsent_segments.extend(segments.filter(|segment| !segment.is_empty()));
        self.write_requests()
    }

    /// Answers the worker's query, if it has a complete one. A worker that leaves its requests unread gets no answer.
    pub fn answer_query(&mut self, find_answer: &dyn Fn(&[Value]) -> Vec<Value>) -> io::Result<()> {
        match self.query_decoder.take_query().filter(|_| self.unsent_segments.is_empty()) {
            Some(query) => self.send_segments(Request::from_answer(&find_answer(&query)).to_frame(0..1)),
            None => Ok(()),
        }
    }

    fn write_requests(&mut self) -> io::Result<()> {
        let Some(mut socket) = self.request_socket.as_ref() else { return Ok(()) };
        let mut slices: Vec<_> = self.unsent_segments.iter().take(64).map(|segment| IoSlice::new(segment)).collect();
        let mut slices = &mut slices[..];
        IoSlice::advance_slices(&mut slices, self.sent_bytes);
        match socket.write_vectored(slices) {
            Ok(byte_count) => self.sent_bytes += byte_count,
            Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => {}
            // The process has exited or closed the socket; the cause is taken from its exit status.
            Err(error) if matches!(error.kind(), io::ErrorKind::BrokenPipe | io::ErrorKind::ConnectionReset) => {
                (self.unsent_segments, self.sent_bytes) = (VecDeque::new(), 0);
            }
            Err(error) => return Err(error),
        }
        while let Some(sent_segment) = self.unsent_segments.pop_front_if(|segment| segment.len() <= self.sent_bytes) {
            self.sent_bytes -= sent_segment.len();
        }
        Ok(())
    }

    /// From now on, whatever the process sends as replies is discarded.
    pub fn close_reply_pipe(&mut self) {
        (self.reply_pipe, self.frame_decoder) = (None, FrameDecoder::default());
    }

    /// Waits up to `timeout` for a descriptor to be ready, and reads or writes it. `None` if none was ready.
    pub fn poll_descriptors(
        &mut self,
        timeout: Duration,
        sandbox_event_fd: Option<BorrowedFd>,
    ) -> io::Result<Option<PollResult>> {
        let write_flag = if self.unsent_segments.is_empty() { PollFlags::empty() } else { PollFlags::OUT };
        let reply_pipe = self.reply_pipe.as_ref().filter(|_| self.has_large_replies);
        let readable_fds =
            [self.stderr_pipe.as_ref(), self.stdout_pipe.as_ref(), reply_pipe].into_iter().flatten().map(File::as_fd);
        let mut descriptors: Vec<_> = sandbox_event_fd
            .into_iter()
            .chain(readable_fds)
            .map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN))
            .collect();
        descriptors.extend(self.request_socket.as_ref().map(|socket| PollFd::new(socket, PollFlags::IN | write_flag)));
        match rustix::event::poll(&mut descriptors, Some(&timeout.try_into().map_err(io::Error::other)?)) {
            Ok(0) | Err(Errno::INTR) => return Ok(None),
            poll_result => poll_result?,
        };
        let has_sandbox_event = sandbox_event_fd.is_some() && !descriptors[0].revents().is_empty();
        let (open_count, stdout_length) = (self.count_open_pipes(), self.stdout.len());
        if !write_flag.is_empty() {
            self.write_requests()?;
        }
        let mut is_notified = false;
        let byte_count =
            read_available_bytes(&mut self.request_socket, |bytes| is_notified = self.query_decoder.push_bytes(bytes))?;
        if byte_count == 0 || has_sandbox_event {
            self.read_output()?;
        }
        let (has_closed_pipe, has_output) = (self.count_open_pipes() < open_count, self.stdout.len() > stdout_length);
        Ok(Some(PollResult { is_notified, has_closed_pipe, has_output, has_sandbox_event }))
    }

    fn count_open_pipes(&self) -> usize {
        usize::from(self.request_socket.is_some())
            + [&self.stderr_pipe, &self.stdout_pipe].into_iter().flatten().count()
    }

    /// Replies come first: what a step printed is in its pipe before its reply is.
    pub fn read_output(&mut self) -> io::Result<()> {
        self.has_large_replies |=
            read_available_bytes(&mut self.reply_pipe, |bytes| self.frame_decoder.push_bytes(bytes))?
                >= PIPE_CAPACITY_BYTES / 2;
        read_available_bytes(&mut self.stderr_pipe, |bytes| self.capture.push_bytes(bytes))?;
        // One read empties a pipe, but a terminal gives a few KiB at a time.
        for _ in 0..if self.terminal.is_some() { 64 } else { 1 } {
            if read_available_bytes(&mut self.stdout_pipe, |bytes| self.stdout.extend(bytes))? == 0 {
                break;
            }
        }
        Ok(())
    }
}

/// Passes the available bytes to the callback and returns their count. Closes `source` at EOF.
fn read_available_bytes(source: &mut Option<impl AsFd>, mut on_bytes: impl FnMut(&[u8])) -> io::Result<usize> {
    let mut buffer = [MaybeUninit::uninit(); PIPE_CAPACITY_BYTES];
    match source.as_ref().map(|descriptor| rustix::io::read(descriptor, &mut buffer)) {
        Some(Ok((bytes, _))) if !bytes.is_empty() => {
            on_bytes(bytes);
            return Ok(bytes.len());
        }
        None | Some(Err(Errno::AGAIN | Errno::INTR)) => {}
        // A terminal's end is `EIO`, and that of a socket with unread requests is `ECONNRESET`.
        Some(Ok(_) | Err(Errno::IO | Errno::CONNRESET)) => *source = None,
        Some(Err(error)) => return Err(error.into()),
    }
    Ok(0)
}
