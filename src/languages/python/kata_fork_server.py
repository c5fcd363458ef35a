"""A server that forks a confined child for each solution. src/sandbox/linux/fork_server.rs is its client."""

from __future__ import annotations

import _ctypes
import _socket
import gc
import os

LANDLOCK_RESTRICT_SELF = 446
PR_SET_PDEATHSIG, SIGKILL = 1, 9
PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 22, 2
TIOCSCTTY = 0x540E
INSTRUCTION_BYTES = 8
# In a filter, the placeholder for the child's process id.
PID_PLACEHOLDER = (0x7FFF4B41).to_bytes(4, "little")
RECYCLED_BLOCK_COUNT = 16

retained_blocks: list[object] = []

# `ctypes` takes longer to import than this whole module.
LIBC = _ctypes.dlopen(None)  # type: ignore[arg-type]
FUNCTION_ADDRESSES = {name: _ctypes.dlsym(LIBC, name) for name in ("fork", "ioctl", "prctl", "syscall")}


def call_libc(name: str, *arguments: object) -> int:
    status: int = _ctypes.call_function(FUNCTION_ADDRESSES[name], arguments)
    return status


def serve_until_forked(modules: tuple[str, ...] = ()) -> None:
    """Imports `modules` and serves requests. Returns only in a child, once it is confined."""
    for name in modules:
        __import__(name)
    grader_socket = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM, 0, 0)
    filter_length = int.from_bytes(grader_socket.recv(4, _socket.MSG_WAITALL), "little")
    seccomp_filter = grader_socket.recv(filter_length, _socket.MSG_WAITALL) if filter_length else b""
    if seccomp_filter:
        __import__("ctypes")
    # The garbage collector would otherwise write to, and so copy, every page in every child.
    gc.freeze()
    child_pid = 0
    while True:
        request, ancillary_data, _, _ = grader_socket.recvmsg(1, 64)
        if request in (b"f", b"t"):
            descriptors = memoryview(ancillary_data[0][2]).cast("i").tolist()
            # `os.fork` would also reseed `random` and reinitialize the locks of other threads, of which there are none.
            response = child_pid = call_libc("fork")
            if child_pid == 0:
                retain_recycled_blocks(request, ancillary_data, descriptors)
                grader_socket.detach()
                confine_child(descriptors, seccomp_filter, has_terminal=request == b"t")
                return
            for descriptor in descriptors:
                os.close(descriptor)
        elif request == b"w":
            response = os.waitpid(child_pid, 0)[1]
        else:
            os._exit(0)
        os.write(0, (response & 0xFFFFFFFF).to_bytes(4, "little"))


def retain_recycled_blocks(*temporaries: object) -> None:
    """Each request permutes the first few blocks of the allocator's free lists. With those blocks taken, every child
    allocates the same addresses, and so gives its objects the same default hashes."""
    retained_blocks.append(temporaries)
    retained_blocks.extend([bytes(size) for size in range(2, 80, 16) for _ in range(RECYCLED_BLOCK_COUNT)])
    retained_blocks.extend([object() for _ in range(RECYCLED_BLOCK_COUNT)])


def confine_child(descriptors: list[int], seccomp_filter: bytes, *, has_terminal: bool) -> None:
    check_status(call_libc("prctl", PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0), "PR_SET_PDEATHSIG")
    for target_descriptor in range(5):
        os.dup2(descriptors[target_descriptor], target_descriptor)
    if has_terminal:
        os.setsid()
        check_status(call_libc("ioctl", 0, TIOCSCTTY, 0), "TIOCSCTTY")
    else:
        os.setpgid(0, 0)
    os.fchdir(descriptors[5])
    for ruleset_descriptor in descriptors[6:]:
        check_status(call_libc("syscall", LANDLOCK_RESTRICT_SELF, ruleset_descriptor, 0), "landlock_restrict_self")
    for descriptor in descriptors:
        os.close(descriptor)
    if seccomp_filter:
        install_seccomp_filter(seccomp_filter.replace(PID_PLACEHOLDER, os.getpid().to_bytes(4, "little")))


def install_seccomp_filter(instructions: bytes) -> None:
    import ctypes

    class FilterProgram(ctypes.Structure):
        _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))

    program = FilterProgram(len(instructions) // INSTRUCTION_BYTES, instructions)
    status = call_libc("prctl", PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.byref(program), 0, 0)
    check_status(status, "PR_SET_SECCOMP")


def check_status(status: int, operation: str) -> None:
    if status != 0:
        os.write(2, f"sandbox setup failed: {operation} returned {status}".encode())
        os._exit(1)
