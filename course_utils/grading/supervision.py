"""The judge's end of a runner: one request at a time, under watch."""

import json
import math
import queue
import signal
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import cloudpickle
import psutil

from course_utils.checks.plain import Failure, decode
from course_utils.grading import usage
from course_utils.grading.launcher import Child, GraderFault, Launcher, remove_folder
from course_utils.grading.limits import WALL_FACTOR, Limits
from course_utils.grading.reader import Cells
from course_utils.grading.runner import OUT_OF_MEMORY, Setup

POLL_SECONDS = 0.05
START_SECONDS = 60
DYING_SECONDS = 10  # from closing its output to being gone


class Stopped(Exception):
    """The runner died, or was killed. The message completes "It ..."."""


@dataclass(frozen=True)
class Packed:
    """A request as it is sent. One that every runner gets is packed only once."""

    pickle: bytes


def pack(request: object) -> Packed:
    return request if isinstance(request, Packed) else Packed(cloudpickle.dumps(request))


@contextmanager
def start_runner(launcher: Launcher, limits: Limits, sources: Cells) -> Iterator["Runner"]:
    with ExitStack() as stack:
        scratch = Path(tempfile.mkdtemp(dir=launcher.folder))
        stack.callback(remove_folder, scratch)
        runner = Runner(launcher.start(), scratch, limits, launcher.trust)
        stack.callback(runner.close)
        hidden = None if launcher.trust else launcher.hidden
        setup = Setup(scratch, sources, limits, hidden, launcher.user)
        try:
            failure = runner.ask(setup, START_SECONDS / limits.time_factor)
            runner.audit()
        except Stopped as stopped:
            raise GraderFault(f"A runner did not start: it {stopped}.") from None
        if failure:
            raise GraderFault(f"A runner did not start: {failure.message}")
        yield runner


def read_reply(line: bytes) -> Any:
    """Plain data from a runner's line of output, which may hold anything."""
    try:
        return decode(json.loads(line))
    except (ValueError, RecursionError):
        raise Stopped("sent the grader something that is not a result") from None


class Runner:
    def __init__(self, child: Child, scratch: Path, limits: Limits, trusted: bool) -> None:
        self._child, self._scratch, self._limits = child, scratch, limits
        self._process, self._trusted = psutil.Process(child.pid), trusted
        self._out_of_memory = f"went over the limit of {limits.memory_mb} MB of memory"
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._exchange, daemon=True).start()

    def ask(self, request: object, cpu_seconds: float) -> Any:
        """The runner's reply, or `Stopped`."""
        seconds = cpu_seconds * self._limits.time_factor
        cpu_deadline = math.inf  # set at the first poll, before which most replies have come
        wall_deadline = time.monotonic() + WALL_FACTOR * seconds
        self._requests.put(pack(request).pickle)
        while (line := self._next_line()) is None:
            used = usage.cpu_seconds(self._family())
            cpu_deadline = min(cpu_deadline, used + seconds)
            if used > cpu_deadline:
                raise Stopped(f"ran past the limit of {seconds:g} s of processor time")
            if time.monotonic() > wall_deadline:
                raise Stopped(f"was still waiting after the limit of {WALL_FACTOR * seconds:g} s")
            self.audit()
        if len(line) > self._limits.reply_mb * 10**6:
            raise Stopped(f"returned more than the limit of {self._limits.reply_mb} MB")
        if not line:
            raise Stopped(self._cause_of_silence())
        reply = read_reply(line)
        # What it took may still be held, and would be blamed on whatever ran next.
        if isinstance(reply, Failure) and reply.message.partition(":")[0].endswith("MemoryError"):
            raise Stopped(self._out_of_memory)
        return reply

    def audit(self) -> None:
        """Raise `Stopped` if it is over a limit other than time."""
        if limit := usage.exceeded(self._family(), self._scratch, self._limits):
            raise Stopped(f"went over the limit of {limit}")

    def close(self) -> int:
        self._requests.put(b"")
        return self._exit_code

    @cached_property
    def _exit_code(self) -> int:
        return self._child.stop()

    def _cause_of_silence(self) -> str:
        deadline = time.monotonic() + DYING_SECONDS
        while usage.is_alive(self._process):
            if time.monotonic() > deadline:
                return "cut Python off from the grader"
            time.sleep(0.002)
        if self._exit_code == OUT_OF_MEMORY:
            return self._out_of_memory
        if self._exit_code >= 0:
            return f"ended Python, with exit code {self._exit_code}"
        if self._exit_code == -signal.SIGKILL and not self._trusted:
            raise GraderFault(
                "A runner was killed from outside. If memory ran out, lower --workers."
            )
        return f"crashed Python ({signal.strsignal(-self._exit_code)})"

    def _family(self) -> list[psutil.Process]:
        return usage.family(self._process, self._trusted or self._limits.processes > 1)

    def _next_line(self) -> bytes | None:
        with suppress(queue.Empty):
            return self._replies.get(timeout=POLL_SECONDS)
        return None

    def _exchange(self) -> None:
        """In a thread of its own, since a runner may stop reading or writing at any byte."""
        with suppress(OSError), self._child.requests as requests, self._child.replies as replies:
            while request := self._requests.get():
                requests.write(request)
                requests.flush()
                self._replies.put(replies.readline(self._limits.reply_mb * 10**6 + 1))
        self._replies.put(b"")
