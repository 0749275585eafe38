"""How the class did, and what it should be taught again."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from course_utils.checks.verdict import Outcome, Verdict
from course_utils.grading.marks.register import Register
from course_utils.grading.solution import Solution
from course_utils.grading.status import Status

MOST_MISTAKES = 12


@dataclass(frozen=True)
class ExerciseResult:
    name: str
    max_points: float
    marked: int
    passed: int  # with full points
    unattempted: int
    mean: float


@dataclass(frozen=True)
class CommonMistake:
    exercise: str
    message: str
    reading: str
    students: list[str]


@dataclass(frozen=True)
class ClassSummary:
    statuses: Counter[Status]
    ran: int  # how many notebooks were run
    quartiles: list[float]  # with the least and the greatest
    bars: list[tuple[float, int, int]]  # where each starts, and its final and provisional scores
    exercises: list[ExerciseResult]
    mistakes: list[CommonMistake]

    @property
    def tallest(self) -> int:
        return max(final + so_far for _, final, so_far in self.bars)


def summarise_class(register: Register) -> ClassSummary:
    standings, points = register.standings, register.assignment.points
    final, so_far = (
        [s.score for s in standings if s.status is status and s.score is not None]
        for status in (Status.GRADED, Status.AWAITING_MARKING)
    )
    edges = np.linspace(0, points, 11)
    counts = [np.histogram(scores, edges)[0].tolist() for scores in (final, so_far)]
    verdicts = [verdict for standing in standings for verdict in standing.verdicts]
    return ClassSummary(
        Counter(standing.status for standing in standings),
        sum(bool(standing.verdicts) for standing in standings),
        np.percentile(final + so_far, range(0, 101, 25)).tolist() if final or so_far else [],
        list(zip(edges.tolist(), *counts, strict=False)),
        [
            _result(name, exercise.points, [v for v in verdicts if v.name == name])
            for name, exercise in register.assignment.exercises.items()
        ],
        _mistakes(register)[:MOST_MISTAKES],
    )


def _result(name: str, most: float, verdicts: list[Verdict]) -> ExerciseResult:
    earned = [verdict.points for verdict in verdicts if verdict.points is not None]
    unattempted = sum(verdict.outcome is Outcome.NOT_ATTEMPTED for verdict in verdicts)
    return ExerciseResult(
        name, most, len(earned), earned.count(most), unattempted, fmean(earned or [0])
    )


def _mistakes(register: Register) -> list[CommonMistake]:
    declared = Solution(register.assignment).wrong_answers
    found: dict[tuple[str, str], CommonMistake] = {}
    for standing in register.standings:
        for verdict in standing.verdicts:
            if verdict.outcome is Outcome.KNOWN_MISTAKE and verdict.points != verdict.max_points:
                # A rule's message has each student's own figures around the declared words.
                words = (w.message for w in declared if w.exercise == verdict.name)
                key = (
                    verdict.name,
                    next((w for w in words if w in verdict.message), verdict.message),
                )
                mistake = CommonMistake(verdict.name, verdict.message, verdict.reading, [])
                found.setdefault(key, mistake).students.append(standing.name or standing.student)
    return sorted(found.values(), key=lambda mistake: -len(mistake.students))
