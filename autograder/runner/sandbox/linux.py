"""The Linux system calls that the standard library lacks."""

import ctypes
import os
import signal
import struct

PR_SET_PDEATHSIG = 1
PR_SET_DUMPABLE = 4
PR_SET_SECCOMP = 22
PR_SET_NO_NEW_PRIVS = 38
SECCOMP_MODE_FILTER = 2
SYS_LANDLOCK_CREATE_RULESET = 444  # the same on every architecture
LANDLOCK_CREATE_RULESET_VERSION = 1
CAPABILITY_VERSION_3 = 0x20080522
_libc = ctypes.CDLL(None, use_errno=True)


def _check_result(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _call_prctl(option: int, first: int, second: object = None) -> None:
    _check_result(_libc.prctl(option, ctypes.c_ulong(first), second, None, None))


def set_parent_death_signal(parent_pid: int) -> None:
    """Have the kernel kill this process when its parent ends, however it ends."""
    _call_prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent_pid:
        os._exit(1)


def create_memory_file() -> int:
    """`os.memfd_create`, which conda-forge's Python is built without."""
    fd: int = _libc.memfd_create(b"neuronlab", 0)
    _check_result(min(fd, 0))
    return fd


def make_dumpable() -> None:
    _call_prctl(PR_SET_DUMPABLE, 1)


def has_landlock() -> bool:
    """Ask the kernel. The `landlock` package raises ValueError on a release such as 6.1.123+."""
    flags = ctypes.c_ulong(LANDLOCK_CREATE_RULESET_VERSION)
    return bool(_libc.syscall(SYS_LANDLOCK_CREATE_RULESET, None, ctypes.c_size_t(0), flags) > 0)


def drop_capabilities() -> None:
    header = ctypes.create_string_buffer(struct.pack("Ii", CAPABILITY_VERSION_3, 0))
    _check_result(_libc.capset(header, bytes(24)))


def load_seccomp(program: bytes) -> None:
    instructions = ctypes.create_string_buffer(program)
    _call_prctl(PR_SET_NO_NEW_PRIVS, 1)
    description = struct.pack("HP", len(program) // 8, ctypes.addressof(instructions))
    _call_prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, description)
