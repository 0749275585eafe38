"""An assignment's private files, and the keys that are made from them."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from course_utils.checks.assignment import Assignment, load_module
from course_utils.checks.exercise import Case, Exercise, Kind
from course_utils.checks.marking import Key
from course_utils.checks.mistakes import Mistake, WrongAnswer
from course_utils.checks.observation import Call, observe
from course_utils.checks.plain import Failure
from course_utils.errors import CourseError
from course_utils.grading.attempt import Work, attempt
from course_utils.grading.launcher import Launcher
from course_utils.grading.limits import Limits
from course_utils.grading.reader import Cells, read_cells

SECRET_ROUNDS = 2  # how many times an array exercise's generators run again in grading


@dataclass(frozen=True)
class Solution:
    assignment: Assignment

    @property
    def notebook(self) -> Path:
        return self.assignment.root / "solutions" / f"{self.assignment.name}.ipynb"

    @property
    def mistakes_file(self) -> Path:
        return self.notebook.with_name(f"{self.assignment.name}_mistakes.py")

    @property
    def sources(self) -> list[Path]:
        """The files that an author writes."""
        return [self.notebook, self.mistakes_file, self.assignment.definitions]

    @cached_property
    def cells(self) -> Cells:
        if not self.notebook.exists():
            raise CourseError(f"This needs the worked solution, and {self.notebook} is missing.")
        return read_cells(self.notebook.read_bytes())

    @cached_property
    def fingerprint(self) -> str:
        """Of all the code that the recorded examples are made from."""
        code = [*self.cells.values(), *(path.read_text("utf-8") for path in self.sources[1:])]
        return hashlib.sha256(ascii(code).encode()).hexdigest()

    @property
    def is_built(self) -> bool:
        is_recorded = self.assignment.examples.exists()
        return is_recorded and self.assignment.record["definitions"] == self.fingerprint

    @cached_property
    def wrong_answers(self) -> list[WrongAnswer]:
        values = vars(load_module(self.mistakes_file)).values()
        return [value for value in values if isinstance(value, WrongAnswer)]

    def solve(
        self, cases: Mapping[str, Sequence[Case]], launcher: Launcher
    ) -> dict[str, list[Case]]:
        """The cases, each with the worked notebook's result. Training has no expected result."""
        exercises = [self.assignment.exercises[name] for name in cases]
        work = [Work.of(e, cases[e.name]) for e in exercises if e.kind is not Kind.TRAINING]
        solved = {name: list(found) for name, found in cases.items()}
        for name, results in attempt(self.cells, work, launcher, Limits()).results.items():
            if failure := next((r for r in results if isinstance(r, Failure)), None):
                raise CourseError(f"The worked solution of {name} fails: {failure.message}")
            pairs = zip(cases[name], results, strict=True)
            solved[name] = [replace(case, expected=result) for case, result in pairs]
        return solved

    def mistakes(self, exercise: Exercise, cases: Sequence[Case]) -> list[Mistake]:
        """The exercise's known mistakes, with their results on `cases`."""
        return [
            Mistake(wrong.message, [observe(wrong, Call.of(exercise, case)) for case in cases])
            for wrong in self.wrong_answers
            if wrong.exercise == exercise.name
        ]

    def grading_keys(self, secret: bytes, launcher: Launcher) -> dict[str, Key]:
        """Keys that add cases from the secret seed to the recorded ones."""
        exercises = self.assignment.exercises
        public = {n: self.assignment.public_key(e) for n, e in exercises.items() if e.is_recorded}
        drawn = {}
        for name, exercise in exercises.items():
            rounds = SECRET_ROUNDS if exercise.kind is Kind.FUNCTION else 1
            drawn[name] = exercise.draw(secret, rounds, public.get(name, Key([])).cases)
        keys = {}
        for name, cases in self.solve(drawn, launcher).items():
            exercise = exercises[name]
            if name in public:
                keys[name] = replace(public[name], cases=[*public[name].cases, *cases])
            else:
                keys[name] = Key(cases, self.mistakes(exercise, cases * exercise.is_question))
        return keys
