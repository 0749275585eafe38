"""Starting and stopping runner processes, in a clean environment."""

import os
import shutil
import site
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self

import psutil

from course_utils.errors import CourseError
from course_utils.grading import forkserver
from course_utils.grading.sandbox import why_unavailable
from course_utils.grading.usage import family

# One thread and no GPU: the same marks on every run, and one runner to a core.
ENVIRONMENT = {
    "COURSE_FLOAT32": "1",  # or `training.fit` would choose its precision by the processor
    "CUDA_VISIBLE_DEVICES": "-1",
    # Memory in large pieces: a runner spends a tenth of its short life on page faults.
    "GLIBC_TUNABLES": (
        "glibc.malloc.hugetlb=1:glibc.malloc.arena_max=1:glibc.malloc.top_pad=0x1000000"
    ),
    "KERAS_BACKEND": "tensorflow",
    "MKL_NUM_THREADS": "1",
    "MPLBACKEND": "Agg",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONSAFEPATH": "1",
    "PYTHONUTF8": "1",
    "TF_CPP_MIN_LOG_LEVEL": "3",
    "TF_NUM_INTEROP_THREADS": "1",
    "TF_NUM_INTRAOP_THREADS": "1",
}
# What Python and its libraries may need in order to start at all.
INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "PATH", "PYTHONPATH", "SYSTEMROOT")


class GraderFault(CourseError):
    """Something of ours failed. It must never become a student's 0."""


@dataclass(frozen=True)
class Child:
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    stop: Callable[[], int]  # kills it with whatever it started, and returns its exit code


def remove_folder(folder: Path) -> None:
    try:
        shutil.rmtree(folder, ignore_errors=True)
    except RecursionError:  # a student's code nested it deeper than Python follows
        subprocess.run(["rm", "-rf", folder], check=False)


class Launcher:
    """Forks contained runners from a server or, with `trust`, spawns uncontained ones.

    By default it contains them wherever it can, which suits one's own code. Besides the course's
    material and the user's home, the paths in `hide` are kept from them.

    Root may name a `user` id for them to run as, which needs no Landlock. Then only what that user
    may not open is hidden, and it is for the caller to set the files' modes.
    """

    def __init__(
        self,
        uses_keras: bool,
        trust: bool | None = None,
        hide: Iterable[Path] = (),
        user: int | None = None,
    ) -> None:
        self._uses_keras = uses_keras
        self.trust = (user is None and bool(why_unavailable())) if trust is None else trust
        self.user = user
        self.folder = Path(tempfile.mkdtemp(prefix="course-")).resolve()
        if user is not None:
            self.folder.chmod(0o711)  # the way to a runner's own folder
        self.hidden = tuple(path.resolve() for path in (*hide, self.folder, Path.home()))
        self._lock = threading.Lock()
        self._server: subprocess.Popen[bytes] | None = None
        self._spawned: set[subprocess.Popen[bytes]] = set()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._closed = True
        if self._server:
            self._channel.shutdown(socket.SHUT_RDWR)
            self._server.wait()
            self._channel.close()
        for process in list(self._spawned):
            self._kill(process)
        remove_folder(self.folder)

    def start(self) -> Child:
        if self._closed:
            raise GraderFault("Grading was stopped.")
        if self.trust:
            process = self._python("runner", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            self._spawned.add(process)
            assert process.stdin and process.stdout
            return Child(process.pid, process.stdin, process.stdout, lambda: self._kill(process))
        (their_input, requests), (replies, their_output) = os.pipe(), os.pipe()
        files = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        try:
            pid = self._ask(forkserver.START, their_input, their_output)
        finally:
            os.close(their_input)
            os.close(their_output)
        return Child(pid, *files, lambda: self._ask(pid))

    def _ask(self, number: int, *fds: int) -> int:
        with self._lock:
            if not self._server:
                self._channel, theirs = socket.socketpair()
                with theirs:
                    preload = ["keras"] * self._uses_keras
                    self._server = self._python("forkserver", *preload, stdin=theirs)
            try:
                forkserver.send(self._channel, number, fds)
                return int(self._channel.recv(32))
            except (OSError, ValueError):
                message = "The process that starts runners has stopped: try `course doctor`."
                raise GraderFault(message) from None

    def _python(self, module: str, *args: str, **streams: Any) -> subprocess.Popen[bytes]:
        environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
        environment |= dict.fromkeys(["HOME", "USERPROFILE"], str(self.folder))
        return subprocess.Popen(
            [sys.executable, "-m", f"course_utils.grading.{module}", *args],
            env=environment | ENVIRONMENT | {"PYTHONUSERBASE": site.getuserbase()},
            cwd=self.folder,
            start_new_session=True,  # Ctrl-C is for the grader, and must not look like a crash
            **{"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **streams},
        )

    def _kill(self, process: subprocess.Popen[bytes]) -> int:
        self._spawned.discard(process)
        with suppress(psutil.Error):
            for member in family(psutil.Process(process.pid), may_fork=True):
                with suppress(psutil.Error):
                    member.kill()
        return process.wait()
