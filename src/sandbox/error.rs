//! Why a machine cannot confine student code.

use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
#[cfg_attr(any(not(target_os = "linux"), feature = "posix-backend"), expect(dead_code, reason = "Linux variants"))]
pub enum SandboxError {
    #[cfg(any(not(target_os = "linux"), feature = "posix-backend"))]
    #[error("this build of kata has no sandbox, which needs Linux; run kata in a Linux container to confine solutions")]
    UnsupportedPlatform,
    #[error("the sandbox needs seccomp, which is not available: {0}")]
    SeccompUnavailable(io::Error),
    #[error("the sandbox needs Landlock (Linux 5.13 or later, with Landlock enabled) or root, and has neither")]
    NoLandlock,
    #[error("{USER_SWITCH_MESSAGE}, but every sandbox user id is in use")]
    NoFreeUserId,
    #[error("{USER_SWITCH_MESSAGE}, but the user id cannot be changed: {0}")]
    UserSwitchFailed(io::Error),
    #[error(
        "{USER_SWITCH_MESSAGE}, but other users {}; restrict the course directory with `chmod 700`",
        .0.iter().map(ToString::to_string).collect::<Vec<_>>().join(", and ")
    )]
    ExposedPaths(Vec<ExposedPath>),
}

const USER_SWITCH_MESSAGE: &str = "this kernel has no Landlock, so solutions must run as another user";

/// How an unprivileged user can reach a protected path.
#[derive(Debug, thiserror::Error)]
#[cfg_attr(any(not(target_os = "linux"), feature = "posix-backend"), expect(dead_code, reason = "Linux only"))]
pub enum ExposedPath {
    #[error("can read {}", .0.display())]
    Readable(PathBuf),
    #[error("can replace {}", .0.display())]
    Replaceable(PathBuf),
}
