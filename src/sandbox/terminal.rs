//! A pseudo-terminal, for programs that are given their input line by line.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::OwnedFd;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, InputModes, LocalModes, OptionalActions, OutputModes, SpecialCodeIndex, Winsize};

const END_OF_FILE: u8 = 0x04;
const CARRIAGE_RETURN: u8 = b'\r';
/// Below the line length limit of canonical mode, which is 1024 bytes on macOS and 4096 on Linux.
const CHUNK_BYTES: usize = 1000;

/// In canonical mode, without echo, output processing, signals, flow control or line editing.
#[derive(Debug)]
pub struct Terminal {
    master: File,
    pub(super) slave: File,
    /// Input that has not been written yet. Each item is written only after the process has read the one before.
    pending_input: RefCell<VecDeque<Vec<u8>>>,
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
        rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC)?;
        pty::grantpt(&master)?;
        pty::unlockpt(&master)?;
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave = rustix::fs::open(pty::ptsname(&master, Vec::new())?, flags, Mode::empty())?;
        let mut settings = termios::tcgetattr(&slave)?;
        settings.input_modes = InputModes::ICRNL;
        settings.output_modes = OutputModes::empty();
        settings.local_modes = LocalModes::ICANON;
        settings.special_codes[SpecialCodeIndex::VEOF] = END_OF_FILE;
        settings.special_codes[SpecialCodeIndex::VERASE] = libc::_POSIX_VDISABLE;
        settings.special_codes[SpecialCodeIndex::VKILL] = libc::_POSIX_VDISABLE;
        termios::tcsetattr(&slave, OptionalActions::Now, &settings)?;
        // Wide, so that line editors do not wrap what they echo.
        termios::tcsetwinsize(&slave, Winsize { ws_row: 50, ws_col: 10_000, ws_xpixel: 0, ws_ypixel: 0 })?;
        rustix::io::ioctl_fionbio(&master, true)?;
        Ok(Self { master: master.into(), slave: slave.into(), pending_input: RefCell::default() })
    }

    /// A descriptor for the process.
    pub fn clone_slave(&self) -> io::Result<OwnedFd> {
        Ok(self.slave.try_clone()?.into())
    }

    /// The process's output, non-blocking. It never reaches EOF, because `self` keeps the slave open.
    pub fn master(&self) -> &File {
        &self.master
    }

    /// Whether the process has switched canonical mode off, and so echoes its input by itself.
    pub fn is_raw(&self) -> io::Result<bool> {
        Ok(!termios::tcgetattr(&self.slave)?.local_modes.contains(LocalModes::ICANON))
    }

    /// Types `line`, without its line ending if it has one, and then Enter. Whatever the terminal cannot take at once
    /// is written by later calls to `Process::is_waiting_for_input`.
    pub fn send_line(&self, line: &[u8]) -> io::Result<()> {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        if self.is_raw()? {
            // Line editors treat an Enter that arrives together with other bytes as pasted text.
            self.queue_input([line.to_vec(), vec![CARRIAGE_RETURN]])
        } else {
            // In the middle of a line, the EOF character passes on what precedes it and is discarded.
            let mut bytes = line.chunks(CHUNK_BYTES).collect::<Vec<_>>().join(&END_OF_FILE);
            bytes.push(CARRIAGE_RETURN);
            self.queue_input([bytes])
        }
    }

    /// Passes `text` to a reader in canonical mode without ending the line.
    pub fn send_partial_line(&self, text: &[u8]) -> io::Result<()> {
        self.queue_input([text
            .chunks(CHUNK_BYTES)
            .flat_map(|chunk| chunk.iter().copied().chain([END_OF_FILE]))
            .collect()])
    }

    /// Types Ctrl-D, which ends one read.
    pub fn send_eof(&self) -> io::Result<()> {
        self.queue_input([vec![END_OF_FILE]])
    }

    fn queue_input(&self, chunks: impl IntoIterator<Item = Vec<u8>>) -> io::Result<()> {
        let was_empty = self.pending_input.borrow().is_empty();
        self.pending_input.borrow_mut().extend(chunks.into_iter().filter(|chunk| !chunk.is_empty()));
        if was_empty { self.write_pending_input() } else { Ok(()) }
    }

    fn write_pending_input(&self) -> io::Result<()> {
        let mut pending_input = self.pending_input.borrow_mut();
        let Some(chunk) = pending_input.front_mut() else { return Ok(()) };
        match (&self.master).write(chunk) {
            Ok(byte_count) if byte_count == chunk.len() => _ = pending_input.pop_front(),
            Ok(byte_count) => _ = chunk.drain(..byte_count),
            Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Whether the process has read all that was typed. Writes the next pending input if the terminal is empty.
    pub(super) fn advance_input(&self) -> io::Result<bool> {
        // Unlike FIONREAD, `poll` waits for bytes in transit to the line discipline, and sees an unread EOF.
        let mut descriptors = [PollFd::new(&self.slave, PollFlags::IN)];
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut descriptors, Some(&Timespec::default())))?;
        if descriptors[0].revents().contains(PollFlags::IN) {
            return Ok(false);
        }
        let is_consumed = self.pending_input.borrow().is_empty();
        self.write_pending_input()?;
        Ok(is_consumed)
    }
}
