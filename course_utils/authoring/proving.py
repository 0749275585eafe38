"""Proof that an assignment's checks tell right from wrong, before students meet them."""

from course_utils.checks.exercise import Exercise, Kind
from course_utils.checks.marking import Key, mark
from course_utils.checks.verdict import Outcome
from course_utils.errors import CourseError
from course_utils.grading.judge import Judge
from course_utils.grading.launcher import Launcher
from course_utils.grading.marks.answers import rubrics
from course_utils.grading.marks.export import FIRST_COLUMNS, LAST_COLUMNS
from course_utils.grading.reader import read_cells
from course_utils.grading.solution import Solution

SEED = b"proving"
RIGHT = (Outcome.PASSED, Outcome.AWAITING_MARKING)


def prove_scheme(solution: Solution) -> None:
    """What can be seen without running anything."""
    exercises = solution.assignment.exercises
    if unknown := {wrong.exercise for wrong in solution.wrong_answers} - set(exercises):
        raise CourseError(f"{solution.mistakes_file.name} names no such exercise: {min(unknown)}.")
    if taken := exercises.keys() & {*FIRST_COLUMNS, *LAST_COLUMNS}:
        raise CourseError(f"`{min(taken)}` is a column of grades.csv: give it another name.")
    for name, (_, rubric) in rubrics(solution.assignment).items():
        if not rubric:
            raise CourseError(f"{name} needs a text cell after it that starts with **Rubric.**")


def prove_at_home(exercise: Exercise, key: Key) -> None:
    """The solution must pass, and each known mistake must lose points under its own message."""
    verdict = mark(exercise, key, [case.expected for case in key.cases])
    if verdict.outcome is not Outcome.PASSED:
        raise CourseError(f"The worked solution of {exercise.name} fails: {verdict.message}")
    _prove_mistakes(exercise, key, key)


def prove_in_grading(solution: Solution, launcher: Launcher) -> None:
    """Through the grader, the solution must earn everything, and the blank notebook nothing."""
    assignment = solution.assignment
    judge = Judge(assignment, solution.grading_keys(SEED, launcher), launcher)
    for verdict in judge(solution.cells).verdicts:
        if verdict.outcome not in RIGHT:
            raise CourseError(f"The worked solution of {verdict.name} fails: {verdict.message}")
    blank = judge(read_cells(assignment.notebook.read_bytes()))
    for verdict in blank.verdicts:
        if verdict.points != 0:
            raise CourseError(
                f"The blank notebook scores on {verdict.name}: a public cell answers it, or its "
                "rule accepts anything."
            )
    if blank.notes:
        raise CourseError(f"The blank notebook does not run cleanly. {blank.notes[0]}")
    for name, key in judge.keys.items():
        exercise = assignment.exercises[name]
        if not exercise.is_recorded and exercise.kind is not Kind.WRITTEN:
            _prove_mistakes(exercise, key, Key(key.cases, solution.mistakes(exercise, key.cases)))


def _prove_mistakes(exercise: Exercise, key: Key, tried: Key) -> None:
    for mistake in tried.mistakes:
        verdict = mark(exercise, key, mistake.results)
        if verdict.points == exercise.points:
            raise CourseError(
                f"In {exercise.name}, the known mistake “{mistake.message}” passes with full "
                "points: add a case that it gets wrong."
            )
        if mistake.message not in verdict.message:
            raise CourseError(
                f"In {exercise.name}, the known mistake “{mistake.message}” is reported as "
                f"“{verdict.message or verdict.outcome}”: add a case that tells it apart."
            )
