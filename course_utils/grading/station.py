"""A cluster worker's part in grading: it runs notebooks in its own sandbox, and marks nothing."""

import asyncio
import pickle
import sys
import threading
import weakref
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from distributed import get_worker

from course_utils.errors import CourseError
from course_utils.grading.attempt import Attempt, attempt
from course_utils.grading.launcher import Launcher
from course_utils.grading.limits import Limits
from course_utils.grading.reader import Cells
from course_utils.grading.sandbox import why_unavailable
from course_utils.grading.self_test import prove_containment
from course_utils.grading.status import Status, Ungradable
from course_utils.grading.versions import code_hash

LIBRARIES = ("numpy", "scipy", "tensorflow", "keras")


def software() -> dict[str, str]:
    """The versions of whatever could change a result."""
    versions = {n: next((d.version for d in distributions(name=n)), "none") for n in LIBRARIES}
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return {"Python": python, "course code": code_hash()[:8], **versions}


LOADED = software()  # a long-lived worker may have been upgraded since


async def objection(ours: dict[str, str]) -> str | None:
    """Why this worker must run nothing. The answer completes "The worker ..."."""
    if (here := software()) != LOADED:
        return "has been upgraded since it started, and needs a restart"
    for name, version in ours.items():
        if here.get(name) != version:
            return f"has {name} {here.get(name)}, where this machine has {version}"
    if reason := why_unavailable():
        return f"has no sandbox, as {reason}"
    try:
        with Launcher(uses_keras=False, trust=False) as launcher:
            await asyncio.to_thread(prove_containment, launcher)
    except CourseError as error:
        return f"failed its self-test ({str(error).partition('. ')[0]})"
    return None


@dataclass(frozen=True)
class Refusal:
    """Why a worker has no results for a notebook."""

    status: Status
    reason: str
    worker: str


class Station:
    """One run's work. Dask copies it to each worker, and drops it when the grader leaves.

    Each copy starts a fork server of its own at first use, which ends when the copy is dropped.
    """

    def __init__(self, work: bytes, uses_keras: bool, limits: Limits, hide: Sequence[str]) -> None:
        self._arguments = work, uses_keras, limits, hide
        self._lock = threading.Lock()
        self._launcher: Launcher | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Station, self._arguments

    def attempt(self, cells: Cells) -> Attempt | Refusal:
        work, uses_keras, limits, hide = self._arguments
        try:
            with self._lock:
                if not self._launcher:
                    self._work = pickle.loads(work)
                    self._launcher = self._proven_launcher(uses_keras, list(map(Path, hide)))
            return attempt(cells, self._work, self._launcher, limits)
        except Ungradable as error:
            return Refusal(error.status, str(error), get_worker().address)
        except Exception as error:
            return Refusal(Status.GRADER_ERROR, repr(error), get_worker().address)

    def _proven_launcher(self, uses_keras: bool, hide: Sequence[Path]) -> Launcher:
        with ExitStack() as stack:
            launcher = stack.enter_context(Launcher(uses_keras, trust=False, hide=hide))
            prove_containment(launcher, hide)
            weakref.finalize(self, stack.pop_all().close)
        return launcher
