"""Hashes of everything that can change a mark."""

import hashlib
from pathlib import Path

from course_utils.errors import CourseError
from course_utils.grading.pool import Options
from course_utils.grading.solution import Solution

PACKAGE = Path(__file__).parent.parent
CODE = ("checks", "data", "grading", "grading/sandbox", "training")


def material_hash(solution: Solution) -> str:
    """Of the recorded examples, which carry the fingerprint of their sources."""
    if not solution.is_built:  # or answers would be judged against two different solutions
        name = solution.assignment.name
        raise CourseError(f"{name} has been edited since it was built: run `course build {name}`.")
    return hashlib.sha256(solution.assignment.examples.read_bytes()).hexdigest()


def checks_hash(solution: Solution, options: Options) -> str:
    """The material's, followed by that of the limits and of the code that runs and judges."""
    conditions = repr((options.limits, options.trust, code_hash()))
    return material_hash(solution) + hashlib.sha256(conditions.encode()).hexdigest()


def code_hash() -> str:
    """Of the code that a runner's results and their marks rest on."""
    paths = sorted(path for folder in CODE for path in (PACKAGE / folder).glob("*.py"))
    return hashlib.sha256("".join(path.read_text("utf-8") for path in paths).encode()).hexdigest()
