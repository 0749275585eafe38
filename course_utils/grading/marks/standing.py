"""Where one student stands: the grader's result, with what people have decided laid over it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from course_utils.checks.assignment import Assignment
from course_utils.checks.verdict import Outcome, Verdict
from course_utils.grading.gradebook import Entry, Mark
from course_utils.grading.judge import Report
from course_utils.grading.lms.origin import Origin
from course_utils.grading.lms.roster import Person
from course_utils.grading.marks.lateness import days_late
from course_utils.grading.status import Status
from course_utils.settings import Settings

SCORE, DAYS_LATE, EXCUSED = "score", "days_late", "EX"
MAX_DAYS = 365


@dataclass(frozen=True)
class Item:
    """Something that a person may give a value: an exercise, the days late or the whole score."""

    name: str
    most: float
    basis: str  # a mark holds only while this stays the same
    mark: Mark | None  # the latest, whatever its basis
    is_asked: bool = False  # whether it needs a person. If not, a mark is an override

    @property
    def is_outdated(self) -> bool:
        """Whether it was marked for other work than the present, or out of more points."""
        if not self.mark or not self.mark.value:
            return False
        is_over = self.mark.value != EXCUSED and float(self.mark.value) > self.most
        return self.mark.basis != self.basis or is_over

    @property
    def value(self) -> str:
        return self.mark.value if self.mark and not self.is_outdated else ""

    @property
    def comment(self) -> str:
        return self.mark.comment if self.mark and self.mark.basis == self.basis else ""

    @property
    def is_waiting(self) -> bool:
        return self.is_outdated or (self.is_asked and not self.value)


@dataclass(frozen=True)
class Standing:
    assignment: Assignment
    settings: Settings
    entry: Entry  # with no file, if nothing was handed in
    report: Report
    person: Person | None = None
    due: datetime | None = None
    marks: Mapping[str, Mark] = field(default_factory=dict)

    @property
    def student(self) -> str:
        return self.entry.student

    @property
    def name(self) -> str:
        return (self.person and self.person.name) or self.entry.origin.name

    @cached_property
    def items(self) -> dict[str, Item]:
        file, origin = self.entry.submission, self.entry.origin
        due = self.due and self.due.timestamp()

        def item(name: str, most: float, *seen: object, is_asked: bool = False) -> Item:
            basis = hashlib.sha256(ascii(seen).encode()).hexdigest()
            return Item(name, most, basis, self.marks.get(name), is_asked)

        items = [
            item(v.name, v.max_points, v.evidence["answer"].split(), is_asked=True)
            if v.outcome is Outcome.AWAITING_MARKING
            else item(v.name, v.max_points, file)
            for v in self.report.verdicts
        ]
        if self.report.verdicts:
            is_asked = bool(self.settings.late_percent_per_day) and self._days_by_clock is None
            items.append(item(DAYS_LATE, MAX_DAYS, file, origin.late, due, is_asked=is_asked))
        items.append(item(SCORE, self.assignment.points, file))
        return {item.name: item for item in items}

    @cached_property
    def verdicts(self) -> list[Verdict]:
        return [self._decided(verdict) for verdict in self.report.verdicts]

    @property
    def days_late(self) -> float | None:
        if DAYS_LATE not in self.items or self.items[DAYS_LATE].is_waiting:
            return None
        entered = self.items[DAYS_LATE].value
        return float(entered) if entered else self._days_by_clock

    @property
    def penalty(self) -> float:
        if self.items[SCORE].value:
            return 0
        share = (self.days_late or 0) * self.settings.late_percent_per_day / 100
        return round(min(share * self.assignment.points, self._earned), 4)

    @cached_property
    def status(self) -> Status:
        if decided := self.items[SCORE].value:
            return Status.EXCUSED if decided == EXCUSED else Status.GRADED
        if any(item.is_waiting for item in self.items.values()):
            return Status.AWAITING_MARKING
        return Status.GRADED if self.report.verdicts else self.report.status

    @property
    def score(self) -> float | None:
        """Final if the status is `graded`, and otherwise the points so far."""
        if decided := self.items[SCORE].value:
            return None if decided == EXCUSED else float(decided)
        return round(self._earned - self.penalty, 4) if self.report.verdicts else None

    @property
    def result(self) -> str:
        return self.status.value if self.score is None else f"{self.score:g}"

    @property
    def identity(self) -> Origin:
        """All that is known of who this is."""
        origin = identity_of(self.entry)
        if not self.person:
            return origin
        ids = [*origin.ids, *self.person.ids]
        return replace(origin, ids=ids, name=self.name)

    @property
    def _earned(self) -> float:
        return sum(verdict.points or 0 for verdict in self.verdicts)

    @property
    def _days_by_clock(self) -> int | None:
        return days_late(self.entry.origin, self.due, self.settings.grace_minutes)

    def _decided(self, verdict: Verdict) -> Verdict:
        item = self.items[verdict.name]
        if item.value:
            outcome = Outcome.MARKED if item.is_asked else verdict.outcome
            return replace(verdict, outcome=outcome, points=float(item.value))
        return replace(verdict, points=None) if item.is_waiting else verdict


def identity_of(entry: Entry) -> Origin:
    """A plain file's name may be its student's id, or their name."""
    is_plain = not (entry.origin.system or entry.origin.ids)
    return Origin(ids=[entry.student], name=entry.student) if is_plain else entry.origin
