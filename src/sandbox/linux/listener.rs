//! The kernel's interface for seccomp user notifications.
#![expect(unsafe_code, reason = "neither seccompiler nor rustix wraps it")]

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};

use rustix::event::{PollFd, PollFlags, Timespec};
use seccompiler::sock_filter;

/// A system call that is blocked until it is answered.
#[derive(Debug, Clone, Copy)]
pub struct Notification {
    id: u64,
    pub syscall_number: libc::c_long,
    pub arguments: [u64; 6],
}

#[derive(Debug)]
pub enum Response {
    /// The kernel runs the call, subject to Landlock and file modes.
    Continue,
    Succeed,
    Fail(libc::c_int),
    /// The call returns a duplicate of this descriptor.
    ReturnDescriptor(OwnedFd),
}

#[derive(Debug)]
pub struct Listener(OwnedFd);

/// Applies `filter` to this thread and returns its listener. It does not allocate, so it may run between fork and exec.
pub fn install_filter(filter: &[sock_filter]) -> io::Result<OwnedFd> {
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_ptr().cast_mut().cast() };
    // The second flag has no effect here, but makes kernels before 5.7 fail, some of which cannot continue a call.
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_TSYNC_ESRCH;
    // SAFETY: `program` points to `len` instructions in the kernel's layout, which the kernel only reads.
    match unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) } {
        ..0 => Err(io::Error::last_os_error()),
        // SAFETY: the call returned a new descriptor.
        descriptor => Ok(unsafe { OwnedFd::from_raw_fd(descriptor as RawFd) }),
    }
}

/// False on old kernels, under gVisor, and where a container runtime holds the one listener that a process can have.
pub fn is_supported() -> bool {
    let allow_all_filter = [sock_filter { code: libc::BPF_RET as u16, jt: 0, jf: 0, k: libc::SECCOMP_RET_ALLOW }];
    let probe = move || rustix::thread::set_no_new_privs(true).is_ok() && install_filter(&allow_all_filter).is_ok();
    std::thread::Builder::new().spawn(probe).is_ok_and(|thread| thread.join().unwrap_or(false))
}

impl Listener {
    pub fn new(descriptor: OwnedFd) -> Self {
        const SYNC_WAKE_UP: libc::c_ulong = 1;
        // SAFETY: the request takes an integer. It makes each round trip cheaper, and fails harmlessly before Linux 6.6.
        unsafe { libc::ioctl(descriptor.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
        Self(descriptor)
    }

    /// `IN` if a notification is pending, and `HUP` once no process has the filter.
    pub fn poll_events(&self) -> io::Result<PollFlags> {
        let mut descriptors = [PollFd::new(&self.0, PollFlags::IN)];
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut descriptors, Some(&Timespec::default())))?;
        Ok(descriptors[0].revents())
    }

    /// Blocks unless the listener has polled as readable. `None` if a signal has interrupted the call since.
    pub fn receive_notification(&self) -> io::Result<Option<Notification>> {
        // SAFETY: zero is valid for every field, and the kernel requires it.
        let mut raw_notification: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: `raw_notification` is the structure of this request.
        let status = unsafe { self.call_ioctl(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut raw_notification) }?;
        Ok(status.map(|_| Notification {
            id: raw_notification.id,
            syscall_number: raw_notification.data.nr.into(),
            arguments: raw_notification.data.args,
        }))
    }

    pub fn send_response(&self, notification: &Notification, response: Response) -> io::Result<()> {
        let mut raw_response = libc::seccomp_notif_resp { id: notification.id, val: 0, error: 0, flags: 0 };
        match response {
            Response::Continue => raw_response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Response::Succeed => {}
            Response::Fail(errno) => raw_response.error = -errno,
            Response::ReturnDescriptor(descriptor) => {
                let (id, srcfd) = (notification.id, descriptor.as_raw_fd() as u32);
                let mut request = libc::seccomp_notif_addfd { id, flags: 0, srcfd, newfd: 0, newfd_flags: 0 };
                // SAFETY: `request` is the structure of this request.
                match unsafe { self.call_ioctl(libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut request) } {
                    Ok(Some(descriptor_number)) => raw_response.val = descriptor_number.into(),
                    Ok(None) => raw_response.error = -libc::EINTR,
                    Err(error) => raw_response.error = -error.raw_os_error().unwrap_or(libc::EIO),
                }
            }
        }
        // SAFETY: `raw_response` is the structure of this request.
        unsafe { self.call_ioctl(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut raw_response) }.map(drop)
    }

    /// `None` if the notification was withdrawn.
    ///
    /// # Safety
    /// `argument` must be the structure that `request` takes.
    unsafe fn call_ioctl<T>(&self, request: libc::Ioctl, argument: &mut T) -> io::Result<Option<libc::c_int>> {
        loop {
            // SAFETY: the caller guarantees the type of `argument`.
            let status = unsafe { libc::ioctl(self.0.as_raw_fd(), request, std::ptr::from_mut(argument)) };
            if status >= 0 {
                return Ok(Some(status));
            }
            let error = io::Error::last_os_error();
            match error.raw_os_error() {
                Some(libc::EINTR) => {}
                Some(libc::ENOENT) => return Ok(None),
                _ => return Err(error),
            }
        }
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
