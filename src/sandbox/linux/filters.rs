//! The seccomp filters, which restrict the operations that Landlock does not cover.

use std::collections::BTreeMap;
use std::io;
use std::mem::offset_of;

use libc::*;
use seccompiler::SeccompCmpOp::{Eq, Ge, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, sock_filter,
};

use super::listener;
use super::syscalls::{self, PathOperation, arch, list_path_calls};

/// A placeholder for the process's own id, which is known only after the fork. kata_fork_server.py has it too.
const OWN_PID: u32 = 0x7fff_4b41;
/// Placeholders for what seccompiler cannot express. `compile_filter` replaces them.
const NOTIFY: SeccompAction = SeccompAction::Trace(1);
const NEXT_TABLE: SeccompAction = SeccompAction::Trace(2);
const DENY: SeccompAction = SeccompAction::Errno(EPERM as u32);
/// No solution's data limit is lower, so a smaller mapping need not be reported.
const MIN_REPORTED_MAPPING_BYTES: u64 = 1 << 30;
const SOCKET_TYPE_MASK: u64 = 0xf;

/// For each system call, alternatives of which one must match. An empty list always matches.
type Rules = BTreeMap<c_long, Vec<SeccompRule>>;

/// A process has an allowlist filter, installed after a restriction filter. The stricter action of the two applies.
#[derive(Debug)]
pub struct Filters {
    pub solution_allowlist: BpfProgram,
    pub compiler_allowlist: BpfProgram,
    /// Solutions cannot start or signal a process, or address a socket.
    pub solution_restriction: BpfProgram,
    /// Reports renames, where Landlock cannot allow them between directories.
    pub compiler_restriction: Option<BpfProgram>,
    /// Whether the restrictions report calls to a listener. If not, they fail them with `EPERM`.
    pub has_listener: bool,
}

impl Filters {
    /// `landlock_abi` is `None` where user ids protect the files.
    pub fn new(landlock_abi: Option<i64>) -> io::Result<Self> {
        // SAFETY: this request has no pointer arguments.
        #[expect(unsafe_code)]
        if unsafe { prctl(PR_GET_SECCOMP) } < 0 {
            return Err(io::Error::last_os_error());
        }
        Self::compile_filters(landlock_abi, listener::is_supported()).map_err(io::Error::other)
    }

    fn compile_filters(landlock_abi: Option<i64>, has_listener: bool) -> Result<Self, BackendError> {
        let is_truncation_checked = landlock_abi.is_none_or(|abi| abi >= 3);
        let rename_calls =
            list_path_calls().filter(|(_, operation, _)| matches!(operation, PathOperation::Rename { .. }));
        let compiler_restriction = (has_listener && landlock_abi == Some(1)).then(|| {
            compile_filter(vec![(match_calls(rename_calls.map(|call| call.0)), NOTIFY)], SeccompAction::Allow)
        });
        Ok(Self {
            solution_allowlist: compile_allowlist(true, is_truncation_checked)?,
            compiler_allowlist: compile_allowlist(false, is_truncation_checked)?,
            solution_restriction: compile_solution_restriction(has_listener)?,
            compiler_restriction: compiler_restriction.transpose()?,
            has_listener,
        })
    }
}

/// Replaces [`OWN_PID`] in `filter`. It does not allocate, so it may run between fork and exec.
pub fn set_own_pid(filter: &mut BpfProgram, pid: u32) {
    filter.iter_mut().filter(|instruction| instruction.k == OWN_PID).for_each(|instruction| instruction.k = pid);
}

/// `filter` without its first instruction, so that the kernel caches its action for each call. The slower installation
/// suits a fork server, which installs a filter once for all its children.
pub fn enable_action_cache(filter: &BpfProgram) -> BpfProgram {
    filter[1..].to_vec()
}

/// `filter` as the kernel reads it.
pub fn serialize_filter(filter: &BpfProgram) -> Vec<u8> {
    let instructions =
        filter.iter().map(|op| [&op.code.to_ne_bytes()[..], &[op.jt, op.jf], &op.k.to_ne_bytes()].concat());
    instructions.flatten().collect()
}

/// Compiles one program that returns the action of the first of `tables` that matches.
fn compile_filter(
    tables: Vec<(Rules, SeccompAction)>,
    default_action: SeccompAction,
) -> Result<BpfProgram, BackendError> {
    // Loading an argument stops the kernel from emulating the filter for every call, which saves a process 0.6 ms at its
    // start and costs it 0.1 µs a call.
    let (mut program, table_count) = (vec![create_load_instruction(offset_of!(seccomp_data, args))], tables.len());
    for (table_index, (rules, action)) in tables.into_iter().enumerate() {
        let mismatch_action = if table_index + 1 == table_count { default_action.clone() } else { NEXT_TABLE };
        let (unconditional_rules, rules): (Rules, Rules) = rules.into_iter().partition(|(_, rules)| rules.is_empty());
        let range_program = compile_ranges(&unconditional_rules.into_keys().collect::<Vec<_>>(), action.clone().into());
        let mut table_program: BpfProgram =
            SeccompFilter::new(rules, mismatch_action, action, std::env::consts::ARCH.try_into()?)?.try_into()?;
        // The first return ends seccompiler's check of the architecture, without which a number means nothing.
        let start = table_program
            .iter()
            .position(|op| u32::from(op.code) == BPF_RET | BPF_K)
            .map_or(table_program.len(), |index| index + 1);
        table_program.splice(start..start, range_program);
        let length = table_program.len();
        for (index, instruction) in
            table_program.iter_mut().enumerate().filter(|(_, op)| u32::from(op.code) == BPF_RET | BPF_K)
        {
            if instruction.k == u32::from(NOTIFY) {
                instruction.k = SECCOMP_RET_USER_NOTIF;
            } else if instruction.k == u32::from(NEXT_TABLE) {
                (instruction.code, instruction.k) = ((BPF_JMP | BPF_JA) as u16, (length - index - 1) as u32);
            }
        }
        program.extend(table_program);
    }
    Ok(program)
}

/// Returns `action` for the sorted `calls`, and falls through for any other. seccompiler spends five instructions on each
/// call, and the time to install a filter, which is spent at every process start, grows with its length.
fn compile_ranges(calls: &[c_long], action: u32) -> BpfProgram {
    let create_instruction =
        |code: u32, k: u32, jt: usize, jf: usize| sock_filter { code: code as u16, jt: jt as u8, jf: jf as u8, k };
    let ranges: Vec<_> = calls.chunk_by(|a, b| a + 1 == *b).collect();
    let mut program = vec![create_load_instruction(offset_of!(seccomp_data, nr))];
    // A conditional jump spans at most 255 instructions.
    for chunk in ranges.chunks(100) {
        for (index, range) in chunk.iter().enumerate() {
            let return_offset = 2 * (chunk.len() - index) - 1;
            program.push(create_instruction(BPF_JMP | BPF_JGT | BPF_K, range[range.len() - 1] as u32, 1, 0));
            program.push(create_instruction(
                BPF_JMP | BPF_JGE | BPF_K,
                range[0] as u32,
                return_offset,
                return_offset + 1,
            ));
        }
        program
            .extend([create_instruction(BPF_JMP | BPF_JA, 1, 0, 0), create_instruction(BPF_RET | BPF_K, action, 0, 0)]);
    }
    program
}

fn create_load_instruction(offset: usize) -> sock_filter {
    sock_filter { code: (BPF_LD | BPF_W | BPF_ABS) as u16, jt: 0, jf: 0, k: offset as u32 }
}

fn match_calls(calls: impl IntoIterator<Item = c_long>) -> Rules {
    calls.into_iter().map(|call| (call, Vec::new())).collect()
}

/// Matches if each of the 32-bit arguments, by index, passes its comparison.
fn match_arguments(comparisons: &[(u8, SeccompCmpOp, c_int)]) -> Result<SeccompRule, BackendError> {
    let conditions = comparisons.iter().map(|(index, operator, value)| {
        SeccompCondition::new(*index, SeccompCmpArgLen::Dword, operator.clone(), u64::from(*value as u32))
    });
    SeccompRule::new(conditions.collect::<Result<_, _>>()?)
}

fn match_any_value(index: u8, values: &[c_int]) -> Result<Vec<SeccompRule>, BackendError> {
    values.iter().map(|value| match_arguments(&[(index, Eq, *value)])).collect()
}

fn match_bits(index: u8, mask: c_int, value: c_int) -> Result<SeccompRule, BackendError> {
    match_arguments(&[(index, MaskedEq(mask as u64), value)])
}

/// Whatever it does not name fails with `ENOSYS`, for which runtimes have fallbacks.
fn compile_allowlist(is_solution: bool, is_truncation_checked: bool) -> Result<BpfProgram, BackendError> {
    let mut allowed_calls = match_calls([syscalls::ALLOWED_CALLS, arch::ALLOWED_CALLS, arch::FORK_CALLS].concat());
    for (call, operation, _) in list_path_calls() {
        let rules = match operation {
            _ if is_truncation_checked => Vec::new(),
            _ if call == SYS_truncate => continue,
            // Before Landlock ABI 3, opening for reading could still truncate.
            PathOperation::Open { flags_index } => [(O_TRUNC, 0), (O_ACCMODE, O_WRONLY), (O_ACCMODE, O_RDWR)]
                .into_iter()
                .map(|(mask, value)| match_bits(flags_index as u8, mask, value))
                .collect::<Result<_, _>>()?,
            _ => Vec::new(),
        };
        allowed_calls.insert(call, rules);
    }
    #[rustfmt::skip]
    let ioctl_requests = [
        TCGETS, TCSETS, TCSETSW, TCSETSF, TCGETS2, TCSETS2, TCSETSW2, TCSETSF2, TCFLSH, TCSBRK, TIOCGWINSZ, TIOCSWINSZ,
        TIOCGPTN, TIOCGPGRP, TIOCGSID, TIOCOUTQ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX,
    ];
    let mut ioctl_rules = match_any_value(1, &ioctl_requests.map(|request| request as c_int))?;
    // With argument 0 it cannot take a terminal from another session.
    ioctl_rules.push(match_arguments(&[(1, Eq, TIOCSCTTY as c_int), (2, Eq, 0)])?);
    let namespace_flags =
        CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP;
    let null_address_rule = SeccompRule::new(vec![SeccompCondition::new(4, SeccompCmpArgLen::Qword, Eq, 0)?])?;
    // F_SETOWN is absent because a descriptor's owner can be sent signals.
    let fcntl_commands = [F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_OFD_GETLK];
    allowed_calls.extend([
        (SYS_clone, vec![match_bits(0, namespace_flags, 0)?]),
        (SYS_ioctl, ioctl_rules),
        (SYS_fcntl, match_any_value(1, &fcntl_commands)?),
        (
            SYS_prctl,
            match_any_value(0, &[PR_SET_NAME, PR_GET_NAME, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS, PR_SET_PDEATHSIG])?,
        ),
        (SYS_prlimit64, match_any_value(0, &[0])?),
        // With an address, TCP Fast Open would connect.
        (SYS_sendto, vec![null_address_rule]),
        // A connected pair, as event loops use, cannot be redirected. A datagram pair could.
        (
            SYS_socketpair,
            vec![
                match_bits(1, SOCKET_TYPE_MASK as c_int, SOCK_STREAM)?,
                match_bits(1, SOCKET_TYPE_MASK as c_int, SOCK_SEQPACKET)?,
            ],
        ),
    ]);
    if is_solution {
        // The restriction filters these. A solution leads its process group, so only a new fork can call `setsid`.
        allowed_calls.extend(match_calls([syscalls::SOCKET_ADDRESS_CALLS, &[SYS_socket, SYS_setsid]].concat()));
        allowed_calls.extend(match_calls(syscalls::REPORTED_CALLS.iter().map(|(call, _)| *call)));
    }
    let mut ignored_calls = match_calls([syscalls::IGNORED_CALLS, arch::IGNORED_CALLS].concat());
    ignored_calls.insert(SYS_fcntl, match_any_value(1, &[F_SETLK, F_SETLKW, F_OFD_SETLK, F_OFD_SETLKW])?);
    let tables = vec![
        (allowed_calls, SeccompAction::Allow),
        (ignored_calls, SeccompAction::Errno(0)),
        // It could fill the disk between two measurements. On this error, `posix_fallocate` writes the blocks instead.
        (match_calls([SYS_fallocate]), SeccompAction::Errno(EOPNOTSUPP as u32)),
    ];
    compile_filter(tables, SeccompAction::Errno(ENOSYS as u32))
}

fn compile_solution_restriction(has_listener: bool) -> Result<BpfProgram, BackendError> {
    // The JVM and glibc create stream sockets as probes, so only `connect`, `bind` or `listen` is reported.
    let stream_socket_rules =
        [(AF_UNIX, 0), (AF_INET, 0), (AF_INET, IPPROTO_TCP), (AF_INET6, 0), (AF_INET6, IPPROTO_TCP)].map(
            |(family, protocol)| {
                match_arguments(&[(0, Eq, family), (1, MaskedEq(SOCKET_TYPE_MASK), SOCK_STREAM), (2, Eq, protocol)])
            },
        );
    let allowed_calls = Rules::from([(SYS_socket, stream_socket_rules.into_iter().collect::<Result<_, _>>()?)]);
    // A solution stays the leader of its process group, and is killed when its parent exits.
    let denied_calls = Rules::from([
        (SYS_setpgid, vec![match_arguments(&[(0, Ne, 0)])?, match_arguments(&[(1, Ne, 0)])?]),
        (SYS_prctl, vec![match_arguments(&[(0, Eq, PR_SET_PDEATHSIG), (1, Ne, SIGKILL)])?]),
    ]);
    let mut reported_calls = match_calls([syscalls::SOCKET_ADDRESS_CALLS, arch::FORK_CALLS, &[SYS_socket]].concat());
    reported_calls.extend(match_calls(syscalls::REPORTED_CALLS.iter().map(|(call, _)| *call)));
    reported_calls.insert(SYS_clone, vec![match_bits(0, CLONE_THREAD, 0)?]);
    if has_listener {
        // The monitor checks a signal's target, so all children of a fork server can share one filter.
        reported_calls.extend(match_calls(list_path_calls().map(|call| call.0).chain([SYS_kill, SYS_tgkill])));
        let write_flag = PROT_WRITE as u64;
        let large_mapping_rule = SeccompRule::new(vec![
            SeccompCondition::new(1, SeccompCmpArgLen::Qword, Ge, MIN_REPORTED_MAPPING_BYTES)?,
            SeccompCondition::new(2, SeccompCmpArgLen::Dword, MaskedEq(write_flag), write_flag)?,
            SeccompCondition::new(3, SeccompCmpArgLen::Dword, MaskedEq(MAP_NORESERVE as u64), 0)?,
        ])?;
        reported_calls.insert(SYS_mmap, vec![large_mapping_rule]);
    } else {
        for call in [SYS_kill, SYS_tgkill] {
            reported_calls.insert(call, vec![match_arguments(&[(0, Ne, OWN_PID as c_int)])?]);
        }
    }
    let tables = vec![
        (allowed_calls, SeccompAction::Allow),
        (denied_calls, DENY),
        (reported_calls, if has_listener { NOTIFY } else { DENY }),
    ];
    compile_filter(tables, SeccompAction::Allow)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_match_exactly_their_calls() {
        for divisor in 2..8 {
            let calls: Vec<c_long> = (1..700).filter(|call| call % divisor != 0).collect();
            let program = compile_ranges(&calls, SECCOMP_RET_ALLOW);
            for call in 0..800 {
                let mut index = 1;
                while let Some(op) = program.get(index).filter(|op| u32::from(op.code) != BPF_RET | BPF_K) {
                    index += 1 + match u32::from(op.code) & !BPF_JMP {
                        BPF_JA => op.k as usize,
                        BPF_JGT => usize::from(if call > op.k { op.jt } else { op.jf }),
                        _ => usize::from(if call >= op.k { op.jt } else { op.jf }),
                    };
                }
                assert_eq!(index < program.len(), calls.contains(&call.into()), "call {call}, divisor {divisor}");
            }
        }
    }
}
