//! Which files a process may reach, as Landlock rules.

use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, AccessNet, BitFlags, PathBeneath, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    Scope,
};
use rustix::fs::{Mode, OFlags};

use crate::sandbox::grants::{Grant, GrantKind};
use crate::sandbox::policy::SandboxPolicy;

/// The newest rights that are used. Older kernels ignore those they lack, and seccomp compensates.
const TARGET_ABI: ABI = ABI::V6;

/// The kernel's Landlock ABI version, if Landlock can be used.
pub fn query_abi_version() -> Option<i64> {
    const VERSION_QUERY_FLAG: libc::c_uint = 1;
    // SAFETY: with this flag the call reads no memory and makes no descriptor. The crate does not expose the number.
    #[expect(unsafe_code)]
    let version = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, VERSION_QUERY_FLAG) };
    (version > 0).then_some(version)
}

fn open_path(path: &Path) -> io::Result<OwnedFd> {
    Ok(rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?)
}

/// Skips the `paths` that the grader cannot reach. Any other error would leave a solution without its libraries.
pub fn open_grants(paths: Vec<(PathBuf, GrantKind)>) -> io::Result<Vec<Grant>> {
    let mut grants = Vec::new();
    for (path, kind) in paths {
        match open_path(&path) {
            Ok(descriptor) => grants.push(Grant { is_directory: path.is_dir(), path, descriptor, kind }),
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(grants)
}

fn get_rights(kind: GrantKind, is_directory: bool) -> BitFlags<AccessFs> {
    let rights = match kind {
        GrantKind::Read => AccessFs::from_read(TARGET_ABI),
        GrantKind::List => AccessFs::ReadDir.into(),
        GrantKind::ReadWrite => AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate | AccessFs::IoctlDev,
    };
    if is_directory { rights } else { rights & AccessFs::from_file(TARGET_ABI) }
}

/// The ruleset for one process, ready to be enforced by it.
pub fn create_ruleset(policy: SandboxPolicy) -> io::Result<OwnedFd> {
    let device_rights = AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::MakeSock | AccessFs::IoctlDev;
    let mut process_rules = vec![(open_path(policy.scratch.root())?, AccessFs::from_all(TARGET_ABI) & !device_rights)];
    for directory in policy.readable_paths {
        process_rules.push((open_path(directory)?, get_rights(GrantKind::Read, true)));
    }
    if let Some(terminal) = policy.terminal {
        // The process leads a new session, so `/dev/tty` is this terminal and not the teacher's.
        for device in [terminal.clone_slave()?, open_path(Path::new("/dev/tty"))?] {
            process_rules.push((device, get_rights(GrantKind::ReadWrite, false)));
        }
    }
    let shared_rules =
        policy.grants.entries.iter().map(|grant| (&grant.descriptor, get_rights(grant.kind, grant.is_directory)));
    let rules = shared_rules.chain(process_rules.iter().map(|(descriptor, rights)| (descriptor, *rights)));
    let build_ruleset = || -> Result<Option<OwnedFd>, RulesetError> {
        let ruleset = Ruleset::default()
            .handle_access(AccessFs::from_all(TARGET_ABI))?
            .handle_access(AccessNet::from_all(TARGET_ABI))?
            .scope(Scope::from_all(TARGET_ABI))?
            .create()?;
        let rules = rules.map(|(descriptor, rights)| Ok::<_, RulesetError>(PathBeneath::new(descriptor, rights)));
        Ok(ruleset.add_rules(rules)?.into())
    };
    build_ruleset().map_err(io::Error::other)?.ok_or_else(|| {
        io::Error::other("cannot create a Landlock ruleset: Landlock is unsupported or disabled in this kernel")
    })
}
