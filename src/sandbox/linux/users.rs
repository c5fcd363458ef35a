//! File isolation for root without Landlock: each process runs as a user who owns nothing.

use std::fs::{self, Permissions};
use std::io;
use std::ops::Range;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::{SocketAddr, UnixListener};
use std::path::Path;
use std::sync::{Arc, Mutex};

use rustix::fs::{Access, access};
use rustix::process::{Gid, Uid};

use crate::sandbox::cleanup::CleanupProcess;
use crate::sandbox::error::{ExposedPath, SandboxError};
use crate::sandbox::grants::ProtectedPaths;
use crate::sandbox::scratch::UserLease;

/// Ids that distributions leave unused, and that a container's usual 65,536 ids include.
const USER_IDS: Range<u32> = 61_000..65_000;
const IDS_PER_RUN: u32 = 200;
const WORLD_WRITABLE_DIRECTORIES: [&str; 4] = ["/tmp", "/var/tmp", "/dev/shm", "/run/lock"];

#[derive(Debug)]
pub struct UserPool {
    free_ids: Arc<Mutex<Vec<u32>>>,
    /// Its abstract address tells other graders on this machine which ids are taken.
    _range_lock: UnixListener,
}

#[derive(Debug)]
struct UserIdLease {
    user_id: u32,
    free_ids: Arc<Mutex<Vec<u32>>>,
}

impl UserPool {
    /// Checks that these users can neither read nor replace anything in `protected_paths`.
    pub fn new(protected_paths: &ProtectedPaths, cleanup: &CleanupProcess) -> Result<Self, SandboxError> {
        let lock_range = |first_user_id| {
            UnixListener::bind_addr(&SocketAddr::from_abstract_name(format!("kata-users-{first_user_id}"))?)
        };
        let mut locks = USER_IDS
            .step_by(IDS_PER_RUN as usize)
            .filter_map(|first_user_id| Some((first_user_id, lock_range(first_user_id).ok()?)));
        let (first_user_id, range_lock) = locks.next().ok_or(SandboxError::NoFreeUserId)?;
        let secret_paths =
            protected_paths.secret_paths.iter().filter(|secret_path| *secret_path != cleanup.workspace());
        let exposed_paths = run_as_unprivileged_user(|| {
            secret_paths.filter_map(|secret_path| find_exposed_path(secret_path)).collect::<Vec<_>>()
        })
        .map_err(SandboxError::UserSwitchFailed)?;
        if !exposed_paths.is_empty() {
            return Err(SandboxError::ExposedPaths(exposed_paths));
        }
        let user_ids = first_user_id..first_user_id + IDS_PER_RUN;
        fs::set_permissions(cleanup.workspace(), Permissions::from_mode(0o711))
            .and_then(|()| cleanup.register_users(user_ids.clone(), &WORLD_WRITABLE_DIRECTORIES))
            .map_err(SandboxError::UserSwitchFailed)?;
        Ok(Self { free_ids: Arc::new(Mutex::new(user_ids.collect())), _range_lock: range_lock })
    }

    pub fn lease_user(&self) -> io::Result<Box<dyn UserLease>> {
        let user_id = self
            .free_ids
            .lock()
            .unwrap()
            .pop()
            .ok_or_else(|| io::Error::other("every sandbox user id is in use; lower --jobs"))?;
        Ok(Box::new(UserIdLease { user_id, free_ids: Arc::clone(&self.free_ids) }))
    }
}

impl UserLease for UserIdLease {
    fn user_id(&self) -> u32 {
        self.user_id
    }
}

impl Drop for UserIdLease {
    fn drop(&mut self) {
        let entries = WORLD_WRITABLE_DIRECTORIES.iter().flat_map(fs::read_dir).flatten().flatten();
        for entry in entries.filter(|entry| entry.metadata().is_ok_and(|metadata| metadata.uid() == self.user_id)) {
            let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
        self.free_ids.lock().unwrap().push(self.user_id);
    }
}

pub fn is_world_readable(path: &Path) -> io::Result<bool> {
    run_as_unprivileged_user(|| access(path, Access::READ_OK).is_ok())
}

/// Runs `callback` on a thread that has dropped root. Linux keeps ids per thread.
fn run_as_unprivileged_user<T: Send>(callback: impl FnOnce() -> T + Send) -> io::Result<T> {
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().spawn_scoped(scope, || switch_user(USER_IDS.start).map(|()| callback()))?;
        thread
            .join()
            .map_err(|_| io::Error::other("the thread that checks an unprivileged user's permissions panicked"))?
    })
}

/// Drops root on this thread alone. It does not allocate, so it may run between fork and exec.
pub fn switch_user(user_id: u32) -> io::Result<()> {
    let (uid, gid) = (Uid::from_raw(user_id), Gid::from_raw(user_id));
    rustix::thread::set_thread_groups(&[])?;
    rustix::thread::set_thread_res_gid(gid, gid, gid)?;
    Ok(rustix::thread::set_thread_res_uid(uid, uid, uid)?)
}

/// Runs `callback` with the file system ids of `user_id`, if any. In a container, root usually lacks `CAP_SYS_PTRACE`,
/// without which only a process's own user can read its details in `/proc`.
#[expect(unsafe_code, reason = "rustix has no setfsuid")]
pub fn run_with_filesystem_user<T>(user_id: Option<u32>, callback: impl FnOnce() -> T) -> T {
    let Some(user_id) = user_id else { return callback() };
    // SAFETY: the calls take integers, and change the ids of this thread only.
    let (previous_gid, previous_uid) = unsafe { (libc::setfsgid(user_id), libc::setfsuid(user_id)) };
    let result = callback();
    // SAFETY: as above.
    unsafe { (libc::setfsuid(previous_uid as u32), libc::setfsgid(previous_gid as u32)) };
    result
}

/// How this thread's user can reach `secret_path`, if it can.
fn find_exposed_path(secret_path: &Path) -> Option<ExposedPath> {
    let has_access = |path: &Path, mode| access(path, mode).is_ok();
    let is_sticky = |directory: &Path| directory.metadata().is_ok_and(|metadata| metadata.mode() & libc::S_ISVTX != 0);
    let is_replaceable = |path: &Path| {
        path.parent().is_some_and(|parent| {
            has_access(parent, Access::WRITE_OK | Access::EXEC_OK) && !(is_sticky(parent) && path.exists())
        })
    };
    if let Some(path) = secret_path.ancestors().find(|path| is_replaceable(path)) {
        return Some(ExposedPath::Replaceable(path.to_owned()));
    }
    let is_accessible =
        [Access::READ_OK, Access::WRITE_OK, Access::EXEC_OK].into_iter().any(|mode| has_access(secret_path, mode));
    is_accessible.then(|| ExposedPath::Readable(secret_path.to_owned()))
}
