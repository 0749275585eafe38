"""Generating an assignment's public notebook and recorded examples from its solution."""

import shutil
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from course_utils.authoring.blanking import blank
from course_utils.authoring.proving import prove_at_home, prove_in_grading, prove_scheme
from course_utils.checks.assignment import Assignment
from course_utils.checks.marking import Key, mark
from course_utils.checks.verdict import Outcome
from course_utils.errors import CourseError
from course_utils.grading.launcher import Launcher
from course_utils.grading.reader import read_cells
from course_utils.grading.solution import Solution


def build(assignment: Assignment) -> None:
    """Nothing is written unless every proof holds."""
    solution = Solution(assignment)
    with _authors_errors(solution), TemporaryDirectory() as folder:
        notebook, exercises = _student_notebook(solution), assignment.exercises
        prove_scheme(solution)
        drawn = {name: e.draw() if e.is_recorded else [] for name, e in exercises.items()}
        with Launcher(assignment.uses_keras) as launcher:
            solved = solution.solve(drawn, launcher)
            keys = {n: Key(c, solution.mistakes(exercises[n], c)) for n, c in solved.items()}
            for name, key in keys.items():
                if exercises[name].is_recorded:
                    prove_at_home(exercises[name], key)
            trial = Solution(Assignment(assignment.name, Path(folder)))
            for source, copy in zip(solution.sources, trial.sources, strict=True):
                copy.parent.mkdir(exist_ok=True)
                shutil.copyfile(source, copy)
            record = assignment.format_record(keys, solution.fingerprint)
            _write(trial.assignment, notebook, record)
            prove_in_grading(trial, launcher)
    _write(assignment, notebook, record)


def require_built(assignment: Assignment) -> None:
    """Otherwise students might get a notebook in which the author has tried the answers."""
    if stale := _unlike_its_source(assignment):
        raise CourseError(f"assignments/{stale} is out of date: run `course build`.")


def what_is_stale(assignment: Assignment) -> str | None:
    """The generated file that no longer matches its sources or their results, if there is one."""
    if stale := _unlike_its_source(assignment):
        return stale
    solution, examples = Solution(assignment), assignment.examples
    exercises = {name: e for name, e in assignment.exercises.items() if e.is_recorded}
    recorded = {name: assignment.public_key(e) for name, e in exercises.items()}
    with Launcher(assignment.uses_keras) as launcher:
        solved = solution.solve({name: key.cases for name, key in recorded.items()}, launcher)
    # Marked, not compared: a random mask or an eigenvector's sign may differ between machines.
    for name, cases in solved.items():
        verdict = mark(exercises[name], recorded[name], [case.expected for case in cases])
        if verdict.outcome is not Outcome.PASSED:
            return examples.name
    return None


def _unlike_its_source(assignment: Assignment) -> str | None:
    solution, notebook, examples = Solution(assignment), assignment.notebook, assignment.examples
    with _authors_errors(solution):
        expected = _student_notebook(solution)
    if not notebook.exists() or notebook.read_text("utf-8") != expected:
        return notebook.name
    if not solution.is_built:
        return examples.name
    return None


def _write(assignment: Assignment, notebook: str, record: str) -> None:
    assignment.examples.write_text(record, encoding="utf-8", newline="\n")
    assignment.notebook.write_text(notebook, encoding="utf-8", newline="\n")


@contextmanager
def _authors_errors(solution: Solution) -> Iterator[None]:
    """An exception in the author's own files is reported by its line there."""
    if missing := next((path for path in solution.sources if not path.exists()), None):
        raise CourseError(f"{solution.assignment.name} needs {missing}, which is missing.")
    try:
        yield
    except CourseError:
        raise
    except Exception as error:
        places = [
            (frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)
        ]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno))
        own = {path.name: path for path in solution.sources}
        for file, line in reversed(places):
            if path := own.get(Path(file).name):
                raise CourseError(f"{path}, line {line}: {type(error).__name__}: {error}") from None
        raise


def _student_notebook(solution: Solution) -> str:
    read_cells(solution.notebook.read_bytes())  # which says what is wrong with a damaged one
    worked = nbformat.reads(solution.notebook.read_text("utf-8-sig"), as_version=4)
    return nbformat.writes(blank(worked, solution.assignment.exercises)) + "\n"
