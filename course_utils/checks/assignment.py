"""An assignment's public files: its notebook, its exercises and their recorded examples."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from course_utils import material
from course_utils.checks.exercise import Case, Exercise
from course_utils.checks.marking import Key
from course_utils.checks.mistakes import Mistake
from course_utils.checks.plain import decode, encode
from course_utils.errors import CourseError


@dataclass(frozen=True)
class Assignment:
    name: str
    root: Path

    @property
    def short_name(self) -> str:
        return self.name.partition("_")[0]

    def is_called(self, name: str) -> bool:
        return name.lower() in (self.name.lower(), self.short_name.lower())

    @property
    def notebook(self) -> Path:
        return self.root / "assignments" / f"{self.name}.ipynb"

    @property
    def definitions(self) -> Path:
        return self.notebook.with_suffix(".py")

    @property
    def examples(self) -> Path:
        return self.notebook.with_suffix(".json")

    @cached_property
    def exercises(self) -> dict[str, Exercise]:
        listed = getattr(load_module(self.definitions), "EXERCISES", [])
        exercises = {exercise.name: exercise for exercise in listed}
        if not listed or len(exercises) < len(listed):
            raise CourseError(f"{self.definitions} needs a list EXERCISES, each with its own name.")
        return exercises

    @property
    def points(self) -> float:
        return sum(exercise.points for exercise in self.exercises.values())

    @property
    def uses_keras(self) -> bool:
        return any(exercise.uses_keras for exercise in self.exercises.values())

    @cached_property
    def record(self) -> dict[str, Any]:
        if not self.examples.exists():
            raise CourseError(f"{self.name} has not been built: run `course build`.")
        return json.loads(self.examples.read_bytes())

    def public_key(self, exercise: Exercise) -> Key:
        """What the exercise is checked against at home."""
        if not (entry := self.record["exercises"].get(exercise.name)):
            raise CourseError(f"{exercise.name} is new to {self.name}: run `course build`.")
        mistakes = [
            Mistake(m["message"], list(map(decode, m["results"]))) for m in entry["mistakes"]
        ]
        if not exercise.is_recorded:
            return Key(exercise.draw(), mistakes)
        cases = [
            Case(**{field: decode(value) for field, value in c.items()}) for c in entry["cases"]
        ]
        return Key(cases, mistakes)

    def format_record(self, keys: Mapping[str, Key], fingerprint: str) -> str:
        """The text of the examples file. What would give a question away is left out."""
        entries = {}
        for name, exercise in self.exercises.items():
            key = Key([]) if exercise.is_question else keys[name]
            if not exercise.is_recorded:
                key = Key([], [replace(mistake, results=[]) for mistake in key.mistakes])
            entries[name] = {
                "cases": [{f: encode(value) for f, value in vars(c).items()} for c in key.cases],
                "mistakes": [
                    {"message": m.message, "results": encode(list(m.results))} for m in key.mistakes
                ],
            }
        lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(e)}" for name, e in entries.items())
        return f'{{"definitions": "{fingerprint}", "exercises": {{\n{lines}\n}}}}\n'


def all_assignments(course: Path | None = None) -> list[Assignment]:
    schemes = material.find("assignments/*.py", course)
    return [Assignment(path.stem, path.parent.parent) for path in schemes]


def find_assignment(name: str, course: Path | None = None) -> Assignment:
    """By its full name, "a2_softmax", or its number, "a2"."""
    assignments = all_assignments(course)
    for assignment in assignments:
        if assignment.is_called(name):
            return assignment
    names = ", ".join(assignment.name for assignment in assignments)
    raise CourseError(f"There is no assignment called {name!r}: choose from {names}.")


def load_module(path: Path) -> ModuleType:
    """It is left out of `sys.modules`, so a probe in it is sent to a runner without the rest."""
    spec = spec_from_file_location(f"course_material_{path.stem}", path)
    assert spec and spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
