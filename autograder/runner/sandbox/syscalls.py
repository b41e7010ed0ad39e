"""The system calls that a runner may make. Every other one fails.

So it has no network, processes, signals to others or shared memory, and cannot change a file's
mode, owner or times, which Landlock does not cover.
"""

import errno
import fcntl
import mmap
import os
import socket
import tempfile
import termios

import pyseccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

ALLOWED = """
    access arch_prctl brk chdir clock_getres clock_gettime clock_nanosleep close dup
    dup2 dup3 epoll_create1 epoll_ctl epoll_pwait epoll_wait exit exit_group faccessat faccessat2
    fchdir fdatasync fstat fstatfs fsync ftruncate futex getcpu getcwd getdents getdents64 getegid
    geteuid getgid getgroups getitimer getpid getppid getrandom getrlimit getrusage gettid
    gettimeofday getuid lseek lstat madvise membarrier mprotect mremap munmap nanosleep newfstatat
    pause pipe pipe2 poll ppoll pread64 pselect6 pwrite64 read readlink readlinkat readv
    restart_syscall rseq rt_sigaction rt_sigprocmask rt_sigreturn sched_getaffinity sched_yield
    select set_robust_list setitimer sigaltstack stat statfs statx sysinfo time times uname write
    writev
""".split()  # noqa: SIM905
# Landlock or the user id confines these to the scratch directory. The judge counts deleted files
# that are still open.
SCRATCH_ONLY = ("rename", "renameat", "rmdir", "unlink", "unlinkat")
CLONE_FILES = 0x400
CLONE_THREAD = 0x10000
SOCKET_TYPE_MASK = 0xF
FILE_CONTROLS = (
    fcntl.F_DUPFD,
    fcntl.F_DUPFD_CLOEXEC,
    fcntl.F_GETFD,
    fcntl.F_SETFD,
    fcntl.F_GETFL,
    fcntl.F_SETFL,
)
O_TMPFILE_BIT = os.O_TMPFILE & ~os.O_DIRECTORY


def compile_filter() -> bytes:
    """The seccomp program, compiled once so that each runner only has to load it."""
    rules = pyseccomp.SyscallFilter(ERRNO(errno.EPERM))
    for name in (*ALLOWED, *SCRATCH_ONLY):
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) != -1:
            rules.add_rule(ALLOW, name)
    # asyncio wakes its event loop through a socket pair. A stream pair is connected for good,
    # whereas a datagram pair could send to any address.
    is_stream = Arg(1, MASKED_EQ, SOCKET_TYPE_MASK, socket.SOCK_STREAM)
    rules.add_rule(ALLOW, "socketpair", Arg(0, EQ, socket.AF_UNIX), is_stream)
    rules.add_rule(ALLOW, "sendto", Arg(4, EQ, 0))  # no destination address
    rules.add_rule(ALLOW, "recvfrom")
    # glibc then falls back to clone, whose flags a filter can see.
    rules.add_rule(ERRNO(errno.ENOSYS), "clone3")
    # All threads share one descriptor table, which is the one that the judge inspects.
    thread_flags = CLONE_THREAD | CLONE_FILES
    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, thread_flags, thread_flags))
    rules.add_rule(ALLOW, "close_range", Arg(2, EQ, 0))
    rules.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0))
    for command in FILE_CONTROLS:
        rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, command))
    # SQLite insists on locking its file. A real lock on a library could block other processes.
    rules.add_rule(ERRNO(0), "fcntl", Arg(1, EQ, fcntl.F_SETLK))
    for command in (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO, termios.TCGETS):
        rules.add_rule(ALLOW, "ioctl", Arg(1, EQ, command))
    for mask in (mmap.MAP_SHARED, mmap.MAP_ANONYMOUS):  # either, but not both
        rules.add_rule(ALLOW, "mmap", Arg(3, MASKED_EQ, mask, 0))
    for name, flags in (("open", 1), ("openat", 2)):
        # Before version 3, Landlock lets a file that is opened for reading be truncated.
        rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, O_TMPFILE_BIT | os.O_TRUNC, 0))
        for access in (os.O_WRONLY, os.O_RDWR):
            rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, O_TMPFILE_BIT | os.O_ACCMODE, access))
    for name, mode in (("mkdir", 1), ("mkdirat", 2)):  # directories that the judge can measure
        rules.add_rule(ALLOW, name, Arg(mode, MASKED_EQ, 0o700, 0o700))
    with tempfile.TemporaryFile() as program:
        rules.export_bpf(program)
        program.seek(0)
        return program.read()
