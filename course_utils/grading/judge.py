"""The trusted side: from a notebook's code to its marks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from course_utils.checks.assignment import Assignment, all_assignments
from course_utils.checks.marking import Key, mark
from course_utils.checks.verdict import Verdict, total
from course_utils.grading.attempt import Attempt, Work, attempt
from course_utils.grading.files import read_file
from course_utils.grading.launcher import Launcher
from course_utils.grading.limits import Limits
from course_utils.grading.reader import Cells, identify, read_cells
from course_utils.grading.status import Status


@dataclass(frozen=True)
class Report:
    status: Status
    verdicts: list[Verdict] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # without verdicts: why it was not graded

    @property
    def score(self) -> float | None:
        return total(self.verdicts) if self.verdicts else None


@dataclass(frozen=True)
class Judge:
    assignment: Assignment
    keys: Mapping[str, Key]
    launcher: Launcher
    limits: Limits = field(default_factory=Limits)
    elsewhere: Callable[[Cells], Attempt] | None = None  # does `work` on another machine

    @cached_property
    def work(self) -> list[Work]:
        return [Work.of(self.assignment.exercises[n], key.cases) for n, key in self.keys.items()]

    def __call__(self, cells: Cells) -> Report:
        """Marks for the exercises that have a key."""
        if self.elsewhere:
            found = self.elsewhere(cells)
        else:
            found = attempt(cells, self.work, self.launcher, self.limits)
        exercises = self.assignment.exercises
        verdicts = [mark(exercises[n], key, found.results[n]) for n, key in self.keys.items()]
        waiting = any(verdict.points is None for verdict in verdicts)
        return Report(Status.AWAITING_MARKING if waiting else Status.GRADED, verdicts, found.notes)


def check_notebook(path: Path, root: Path | None = None) -> Report:
    """One's own notebook, from a clean start, on the public cases."""
    cells = read_cells(read_file(path))
    assignment = identify(cells, all_assignments(root))
    keys = {name: assignment.public_key(e) for name, e in assignment.exercises.items()}
    with Launcher(assignment.uses_keras) as launcher:
        return Judge(assignment, keys, launcher)(cells)
