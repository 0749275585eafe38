"""Hashes of everything that can change a mark."""

import hashlib
from pathlib import Path

from course_utils.errors import CourseError
from course_utils.grading.pool import Options
from course_utils.grading.solution import Solution


def material_hash(solution: Solution) -> str:
    """Of the recorded examples, which carry the fingerprint of their sources."""
    if not solution.is_built:  # or answers would be judged against two different solutions
        name = solution.assignment.name
        raise CourseError(f"{name} has been edited since it was built: run `course build {name}`.")
    return hashlib.sha256(solution.assignment.examples.read_bytes()).hexdigest()


def checks_hash(solution: Solution, options: Options) -> str:
    """The material's, followed by that of the limits and of the code that runs and judges."""
    package = Path(__file__).parent.parent
    digest = hashlib.sha256(repr((options.limits, options.trust)).encode())
    for pattern in ("checks/*.py", "grading/*.py", "grading/sandbox/*.py"):
        for path in sorted(package.glob(pattern)):
            digest.update(path.read_bytes())
    return material_hash(solution) + digest.hexdigest()
