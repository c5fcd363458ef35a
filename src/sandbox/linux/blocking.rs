//! Whether a process is blocked on reading a terminal, from the system call that each thread is in.

use std::fs;
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt};

use super::procfs::{ProcessDirectory, ignore_access_errors};
use super::syscalls::arch;
use crate::sandbox::limits::MAX_DESCRIPTORS;

/// `/dev/tty`, which stands for the controlling terminal.
const CONTROLLING_TERMINAL: u64 = libc::makedev(5, 0);
/// An event loop watches its terminal during a timed sleep too, so an `epoll_wait` that expires sooner than this counts
/// as one. Longer timeouts belong to a runtime's internal timers.
const MAX_SLEEP_MILLISECONDS: i32 = 2000;

/// Whether no thread of `process` is running, and one waits to read the terminal whose device number is `device`.
pub fn is_blocked_on_terminal(process: ProcessDirectory, device: u64) -> io::Result<bool> {
    // During one pass, a thread can wake another that was already inspected, and then block.
    Ok(are_threads_blocked(process, device)? && are_threads_blocked(process, device)?)
}

fn are_threads_blocked(process: ProcessDirectory, device: u64) -> io::Result<bool> {
    let (mut is_reading, mut is_inspectable) = (false, false);
    for task in process.list_entries("task")? {
        let Some(line) = ignore_access_errors(fs::read_to_string(task.join("syscall")))? else { continue };
        is_inspectable = true;
        let mut fields = line.split_whitespace();
        // A thread that is not blocked has the word `running` here.
        let Some(Ok(syscall_number)) = fields.next().map(str::parse) else { return Ok(false) };
        let arguments: Vec<_> =
            fields.filter_map(|field| u64::from_str_radix(field.strip_prefix("0x")?, 16).ok()).collect();
        let descriptors = list_awaited_descriptors(process, syscall_number, &arguments)?;
        is_reading |= descriptors.into_iter().any(|descriptor| {
            fs::metadata(process.join_path(format_args!("fd/{descriptor}"))).is_ok_and(|metadata| {
                metadata.file_type().is_char_device() && [device, CONTROLLING_TERMINAL].contains(&metadata.rdev())
            })
        });
    }
    // gVisor has no `syscall` files, so a sleep looks like a read there. An exited process has no descriptors.
    Ok((is_reading || (!is_inspectable && !process.list_entries("fd")?.is_empty())) && !process.has_running_thread()?)
}

/// The descriptors that a blocked `syscall_number` waits to read.
fn list_awaited_descriptors(
    process: ProcessDirectory,
    syscall_number: libc::c_long,
    arguments: &[u64],
) -> io::Result<Vec<i32>> {
    let [first_argument, second_argument, _, fourth_argument, ..] = *arguments else { return Ok(Vec::new()) };
    Ok(if syscall_number == libc::SYS_read || syscall_number == libc::SYS_readv {
        vec![first_argument as i32]
    } else if arch::POLL_CALLS.contains(&syscall_number) {
        let bytes = process
            .read_memory(first_argument, second_argument.min(MAX_DESCRIPTORS) as usize * size_of::<libc::pollfd>())?;
        let entries = bytes.as_chunks::<8>().0.iter();
        let read_entries = entries.filter(|entry| i16::from_ne_bytes([entry[4], entry[5]]) & libc::POLLIN != 0);
        read_entries.map(|entry| i32::from_ne_bytes([entry[0], entry[1], entry[2], entry[3]])).collect()
    } else if arch::SELECT_CALLS.contains(&syscall_number) {
        let descriptor_count = first_argument.min(MAX_DESCRIPTORS) as usize;
        let fd_set_bytes = process.read_memory(second_argument, descriptor_count.div_ceil(8))?;
        let is_set = |index: &usize| fd_set_bytes.get(index / 8).is_some_and(|byte| byte >> (index % 8) & 1 == 1);
        (0..descriptor_count).filter(is_set).map(|index| index as i32).collect()
    } else if arch::EPOLL_WAIT_CALLS.contains(&syscall_number)
        && !(0..=MAX_SLEEP_MILLISECONDS).contains(&(fourth_argument as i32))
    {
        let fdinfo = ignore_access_errors(fs::read_to_string(
            process.join_path(format_args!("fdinfo/{}", first_argument as i32)),
        ))?;
        fdinfo.unwrap_or_default().lines().filter_map(parse_epoll_read_descriptor).collect()
    } else {
        Vec::new()
    })
}

/// The descriptor in a line such as `tfd: 17 events: 19 data: …`, if its events include reading.
fn parse_epoll_read_descriptor(line: &str) -> Option<i32> {
    let ["tfd:", descriptor, "events:", events, ..] = line.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    descriptor
        .parse()
        .ok()
        .filter(|_| u32::from_str_radix(events, 16).is_ok_and(|mask| mask & libc::EPOLLIN as u32 != 0))
}
