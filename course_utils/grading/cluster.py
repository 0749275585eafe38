"""Running notebooks on a Dask cluster. Its workers get code and inputs, and send back results."""

import logging
import pickle
import threading
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

import distributed

from course_utils.errors import CourseError
from course_utils.grading.attempt import Attempt, Work
from course_utils.grading.launcher import GraderFault
from course_utils.grading.limits import Limits
from course_utils.grading.reader import Cells
from course_utils.grading.station import LOADED, Refusal, Station, objection
from course_utils.grading.status import Status, Ungradable

PATIENCE_SECONDS = 20  # for the scheduler to answer, or for a worker to join
POLL_SECONDS = 0.5
TRIES = 3  # for one notebook, when workers fail under it

log = logging.getLogger(__name__)


class Cluster:
    """The workers that have our software and have passed their self-test, as they come and go."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._lock = threading.Lock()
        self._objections: dict[str, str | None] = {}  # for each worker that has been examined
        self._threads: dict[str, int] = {}  # of each fit one, when last counted
        self._counted = -POLL_SECONDS
        self._makers: set[str] = set()
        self._failure: CourseError | None = None

    def __enter__(self) -> Self:
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # each failure gets a sentence
        with self._asking_scheduler():
            self._client = distributed.Client(self._address, timeout=PATIENCE_SECONDS)
        try:
            self._fit_workers()
        except BaseException:
            self._client.close()
            raise
        return self

    def __exit__(self, error: object, *details: object) -> None:
        failure, self._failure = self._failure, GraderFault("Grading was stopped.")
        self._client.close()
        if failure and not error:  # it struck while the last notebooks were running
            raise failure

    def send(
        self, work: Sequence[Work], uses_keras: bool, limits: Limits, hide: Sequence[Path]
    ) -> None:
        """Leave the inputs with the scheduler, which outlives any worker that holds a copy."""
        self._inputs = pickle.dumps(work), uses_keras, limits, [str(p.resolve()) for p in hide]
        station, makers = self._station_for(set(self._fit_workers()))
        self._wait(station, makers)
        if station.status == "error":
            raise CourseError(
                f"The scheduler at {self._address} cannot take the work: install the same release "
                "of the course beside it, and restart it."
            )

    def threads(self) -> int:
        """How many notebooks can run at once."""
        return sum(self._fit_workers().values())

    def attempt(self, cells: Cells) -> Attempt:
        faulty: set[str] = set()
        reason = "Its workers were lost."
        for _ in range(TRIES):
            fit = set(self._fit_workers())
            match self._run(cells, fit - faulty or fit):
                case Attempt() as found:
                    return found
                case Refusal(Status.GRADER_ERROR, reason, worker):
                    faulty.add(worker)
                case Refusal(status, reason):
                    raise Ungradable(status, reason)
        raise GraderFault(f"The cluster tried the notebook {TRIES} times. {reason}")

    def _run(self, cells: Cells, workers: set[str]) -> Attempt | Refusal | None:
        """None if it was lost with the workers."""
        station, makers = self._station_for(set(self._fit_workers()))
        task = self._client.submit(
            Station.attempt, station, cells, workers=list(workers), pure=False
        )
        self._wait(task, workers, makers)
        while task.status == "finished":  # until it is fetched, it can be lost with its worker
            with suppress(TimeoutError):
                return task.result(PATIENCE_SECONDS)
        return None

    def _station_for(self, fit: set[str]) -> tuple[distributed.Future, set[str]]:
        """The station, and the workers that may make it. It is sent again once they have gone."""
        with self._lock:
            if fit.isdisjoint(self._makers):
                with warnings.catch_warnings(action="ignore"):  # at the training images' size
                    self._station = self._client.submit(
                        Station, *self._inputs, workers=list(fit), pure=False
                    )
                self._makers = fit
            return self._station, self._makers

    def _wait(self, task: distributed.Future, *needed: set[str]) -> None:
        """Dask itself moves work off a dead worker, so wait while one of each set is left."""
        while not task.done():
            fit = self._fit_workers()
            if any(workers.isdisjoint(fit) for workers in needed):
                return
            with suppress(TimeoutError, CancelledError):
                distributed.wait(task, POLL_SECONDS)

    def _fit_workers(self) -> dict[str, int]:
        """Their threads, by address. With none, it waits a while and then ends the run."""
        with self._lock:
            if self._failure:
                raise self._failure
            if time.monotonic() > self._counted + POLL_SECONDS:
                try:
                    self._threads, self._counted = self._count(), time.monotonic()
                except CourseError as error:
                    self._failure = error
                    raise
            return self._threads

    def _count(self) -> dict[str, int]:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            with self._asking_scheduler():
                threads = self._client.nthreads(callback_timeout=PATIENCE_SECONDS)
                self._examine(list(threads.keys() - self._objections.keys()))
            objections = {worker: self._objections[worker] for worker in threads}
            if fit := {worker: n for worker, n in threads.items() if not objections[worker]}:
                return fit
            if time.monotonic() > deadline:
                raise CourseError(self._why_none(objections))
            time.sleep(POLL_SECONDS)

    def _examine(self, workers: list[str]) -> None:
        if not workers:
            return
        found = self._client.run(objection, LOADED, workers=workers, on_error="return")
        for worker, reason in found.items():
            if isinstance(reason, Exception):
                reason = f"lacks this release of the course, or has gone ({reason!r})"
            self._objections[worker] = reason
            if reason:
                log.warning("The worker at %s runs nothing, as it %s.", worker, reason)

    def _why_none(self, objections: Mapping[str, str | None]) -> str:
        lack = "no worker that is fit to grade" if objections else "no workers"
        return (
            f"The scheduler at {self._address} has had {lack} for {PATIENCE_SECONDS} s: start one "
            f"with `dask worker {self._address}`, and run this again."
        )

    @contextmanager
    def _asking_scheduler(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # a bad address, a closed connection and a time-out all differ
            raise CourseError(
                f"No Dask scheduler answers at {self._address}: check the address, which looks "
                "like tcp://host:8786, and run this again."
            ) from error
