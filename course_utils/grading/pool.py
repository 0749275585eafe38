"""Grading many notebooks side by side."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path

import psutil

from course_utils.checks.assignment import Assignment, all_assignments
from course_utils.errors import CourseError
from course_utils.grading.judge import Judge, Report
from course_utils.grading.launcher import Launcher
from course_utils.grading.limits import Limits
from course_utils.grading.reader import Cells, identify
from course_utils.grading.self_test import prove_containment
from course_utils.grading.solution import Solution
from course_utils.grading.status import Status, Ungradable

MAX_AT_ONCE = 512

Reader = Callable[[], Cells]  # or raises `Ungradable`
Site = tuple[Judge, Callable[[], int]]  # a judge, and how many notebooks it can take just now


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
    assignment = solution.assignment
    running: dict[Future[Report], str] = {}

    # The site closes first, which ends the threads' runners if the grader is interrupted.
    site = _on_cluster if options.scheduler else _here
    with (
        ThreadPoolExecutor(MAX_AT_ONCE) as pool,
        site(solution, secret, private, options) as (judge, capacity),
    ):
        candidates = [assignment, *(a for a in all_assignments(assignment.root) if a != assignment)]
        for key, read in todo.items():
            while len(busy := [future for future in running if not future.done()]) >= capacity():
                wait(busy, return_when=FIRST_COMPLETED)
            running[pool.submit(grade_one, read, judge, candidates)] = key
            # Only now, so that no core waits while a result is written to disk.
            for future in [future for future in running if future.done()]:
                record(running.pop(future), future.result())
        for future in as_completed(running):
            record(running[future], future.result())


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


@contextmanager
def _here(
    solution: Solution, secret: bytes, private: Sequence[Path], options: Options
) -> Iterator[Site]:
    assignment, workers = solution.assignment, options.workers or _default_workers()
    with Launcher(assignment.uses_keras, options.trust, [assignment.root, *private]) as launcher:
        # The cases are drawn while the self-test waits for the fork server's imports.
        with ThreadPoolExecutor(1) as thread:
            secrets = [solution.notebook, *private]
            proof = None if options.trust else thread.submit(prove_containment, launcher, secrets)
            try:
                keys = solution.grading_keys(secret, launcher)
            finally:
                if proof:
                    proof.result()  # its failure explains any other
        yield Judge(assignment, keys, launcher, options.limits), lambda: workers


@contextmanager
def _on_cluster(
    solution: Solution, secret: bytes, private: Sequence[Path], options: Options
) -> Iterator[Site]:
    if options.trust:
        raise CourseError("Leave out --trust: on a cluster, submissions run only in the sandbox.")
    if not find_spec("distributed"):
        raise CourseError('--scheduler needs the cluster extra: pip install ".[cluster]".')
    from course_utils.grading.cluster import Cluster

    assert options.scheduler
    assignment = solution.assignment
    with Cluster(options.scheduler) as cluster:
        with Launcher(assignment.uses_keras) as launcher:  # for the worked solution alone
            keys = solution.grading_keys(secret, launcher)
        judge = Judge(assignment, keys, launcher, options.limits)
        hide = [assignment.root, solution.notebook, *private]
        cluster.send(judge.work, assignment.uses_keras, options.limits, hide)
        yield (
            replace(judge, elsewhere=cluster.attempt),
            lambda: min(cluster.threads() + 1, options.workers or MAX_AT_ONCE),
        )


def _default_workers() -> int:
    return max(1, min(os.cpu_count() or 1, psutil.virtual_memory().available // 10**9))
