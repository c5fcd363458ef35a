//! Pipes and in-memory files for a process, and passing descriptors between processes.

use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::fs::{MemfdFlags, SealFlags};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
};

use crate::sandbox::limits::PIPE_CAPACITY_BYTES;

/// The grader's read end, which never blocks, and the process's write end.
pub fn create_pipe() -> io::Result<(File, OwnedFd)> {
    let (reader, writer) = io::pipe()?;
    rustix::io::ioctl_fionbio(&reader, true)?;
    if rustix::param::page_size() > 4096 {
        rustix::pipe::fcntl_setpipe_size(&reader, PIPE_CAPACITY_BYTES)?;
    }
    Ok((OwnedFd::from(reader).into(), writer.into()))
}

/// An empty file that the grader appends a process's standard input to, and that `/dev/stdin` can reopen.
pub fn create_input_file() -> io::Result<File> {
    Ok(rustix::fs::memfd_create("stdin", MemfdFlags::CLOEXEC)?.into())
}

/// A file of `length` zero bytes that cannot be resized.
pub fn create_fixed_size_file(length: u64) -> io::Result<OwnedFd> {
    let file = rustix::fs::memfd_create("kata", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?;
    rustix::fs::ftruncate(&file, length)?;
    rustix::fs::fcntl_add_seals(&file, SealFlags::GROW | SealFlags::SHRINK)?;
    Ok(file)
}

/// Sends `byte` with up to 8 `descriptors`. It does not allocate, so it may run between fork and exec.
pub fn send_descriptors(socket: impl AsFd, byte: u8, descriptors: &[BorrowedFd]) -> io::Result<()> {
    let mut buffer = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(8))];
    let mut control = SendAncillaryBuffer::new(&mut buffer);
    if !descriptors.is_empty() {
        control.push(SendAncillaryMessage::ScmRights(descriptors));
    }
    rustix::net::sendmsg(socket, &[IoSlice::new(&[byte])], &mut control, SendFlags::NOSIGNAL)?;
    Ok(())
}

/// The last of the descriptors that have been sent to `socket`, one in each message.
pub fn receive_last_descriptor(socket: impl AsFd) -> io::Result<OwnedFd> {
    let mut last_descriptor = None;
    loop {
        let mut buffer = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut buffer);
        let flags = RecvFlags::CMSG_CLOEXEC | RecvFlags::DONTWAIT;
        match rustix::net::recvmsg(&socket, &mut [IoSliceMut::new(&mut [0])], &mut control, flags) {
            Ok(message) if message.bytes > 0 => {
                last_descriptor = control.drain().find_map(|message| match message {
                    RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
                    _ => None,
                });
            }
            // The kernel drops a descriptor for which the receiver has no number.
            Ok(_) | Err(rustix::io::Errno::AGAIN) => {
                return last_descriptor.ok_or_else(|| rustix::io::Errno::MFILE.into());
            }
            Err(error) => return Err(error.into()),
        }
    }
}
