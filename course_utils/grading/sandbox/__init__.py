"""Containing a runner on Linux, with no privileges: Landlock, seccomp and resource limits."""

import ctypes
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from course_utils.grading.limits import Limits
from course_utils.grading.sandbox import landlock, syscalls
from course_utils.grading.sandbox.libc import call
from course_utils.grading.sandbox.readable import readable

PR_SET_PDEATHSIG, PR_SET_NO_NEW_PRIVS = 1, 38
CAPABILITY_VERSION = 0x20080522
OPEN_FILES = 256


def why_unavailable() -> str | None:
    if sys.platform != "linux":
        return "it needs Linux"
    if landlock.version() < landlock.OLDEST_VERSION:
        return "it needs Linux 6.2 or later, with Landlock enabled"
    return None if syscalls.is_available() else "the library libseccomp2 is not installed"


def contain(scratch: Path, hidden: Sequence[Path], limits: Limits, user: int | None) -> None:
    """Confine this process, which must have one thread, for the rest of its life.

    With a `user` for root to become, files are guarded by their modes in place of Landlock.
    """
    import resource  # Windows has none

    ceilings = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_DATA: limits.memory_mb * 10**6,
        resource.RLIMIT_FSIZE: limits.disk_mb * 10**6,
        resource.RLIMIT_NOFILE: OPEN_FILES,
    }
    for kind, ceiling in ceilings.items():
        hard = resource.getrlimit(kind)[1]
        lowest = ceiling if hard == resource.RLIM_INFINITY else min(ceiling, hard)
        resource.setrlimit(kind, (lowest, lowest))
    if user is not None:
        os.chown(scratch, user, user)
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)  # this clears the parent-death signal, so it comes first
    call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    call("prctl", PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    allowed_calls = syscalls.prepare(os.getpid(), may_fork=limits.processes > 1)
    if user is None:
        landlock.restrict(*readable(hidden), scratch)
    # Root keeps its user id, but none of its powers.
    call("capset", (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)())
    syscalls.enforce(allowed_calls)
