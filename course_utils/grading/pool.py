"""Grading many notebooks side by side."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from course_utils.checks.assignment import Assignment, all_assignments
from course_utils.grading.judge import Judge, Report
from course_utils.grading.launcher import Launcher
from course_utils.grading.limits import Limits
from course_utils.grading.reader import Cells, identify
from course_utils.grading.self_test import prove_containment
from course_utils.grading.solution import Solution
from course_utils.grading.status import Status, Ungradable

Reader = Callable[[], Cells]  # or raises `Ungradable`


@dataclass(frozen=True)
class Options:
    workers: int = 0  # 0 for one to a core, as far as memory allows
    limits: Limits = field(default_factory=Limits)
    trust: bool = False  # whether to run the submissions uncontained
    scheduler: str | None = None  # the address of a Dask cluster to run them on


def grade_all(
    todo: Mapping[str, Reader],
    solution: Solution,
    secret: bytes,
    private: Sequence[Path],
    options: Options,
    record: Callable[[str, Report], None],
) -> None:
    """Call `record` with each key of `todo` and its report, on this thread, as they finish."""
    assignment, workers = solution.assignment, options.workers or _default_workers()
    candidates = [assignment, *(a for a in all_assignments(assignment.root) if a != assignment)]
    running: dict[Future[Report], str] = {}

    def collect(finished: Iterable[Future[Report]]) -> None:
        for future in finished:
            record(running.pop(future), future.result())

    # The launcher closes first, which ends the workers' runners if the grader is interrupted.
    launcher = Launcher(assignment.uses_keras, options.trust, [assignment.root, *private])
    with ThreadPoolExecutor(workers) as pool, launcher:
        if not options.trust:
            prove_containment(launcher, [solution.notebook, *private])
        judge = Judge(assignment, solution.grading_keys(secret, launcher), launcher, options.limits)
        for key, read in todo.items():
            running[pool.submit(grade_one, read, judge, candidates)] = key
            if len(running) > workers:
                collect(wait(running, return_when=FIRST_COMPLETED).done)
        while running:
            collect(wait(running, return_when=FIRST_COMPLETED).done)


def grade_one(read: Reader, judge: Judge, candidates: Sequence[Assignment]) -> Report:
    try:
        cells = read()
        if (found := identify(cells, candidates)) != judge.assignment:
            raise Ungradable(Status.WRONG_ASSIGNMENT, f"The notebook answers {found.name}.")
        return judge(cells)
    except Ungradable as error:
        return Report(error.status, notes=[str(error)])
    except Exception as error:
        reason = f"The grader failed, through no fault of the student's: {error!r}"
        return Report(Status.GRADER_ERROR, notes=[reason])


def _default_workers() -> int:
    return max(1, min(os.cpu_count() or 1, psutil.virtual_memory().available // 10**9))
