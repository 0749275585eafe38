"""Grading a class: only what has changed, on every core, recording each result as it comes."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count, islice
from pathlib import Path

from course_utils.checks.assignment import Assignment
from course_utils.errors import CourseError
from course_utils.grading.export import export
from course_utils.grading.files import GRADEBOOK, File, find_files
from course_utils.grading.gradebook import Entry, open_gradebook
from course_utils.grading.judge import Report
from course_utils.grading.pool import Options, grade_all
from course_utils.grading.reader import Cells, read_cells
from course_utils.grading.sandbox import why_unavailable
from course_utils.grading.self_test import WAYS_ON
from course_utils.grading.solution import Solution
from course_utils.grading.status import Status, Ungradable
from course_utils.grading.students import Submission, find_submissions, printable

Progress = Callable[[int, int], None]  # called with how many are done, and of how many


def grade_class(
    assignment: Assignment,
    paths: Sequence[Path],
    out: Path,
    options: Options | None = None,
    progress: Progress = lambda done, total: None,
) -> Counter[Status]:
    """Grade into the folder `out`, and count its rows of each status."""
    options, solution = options or Options(), Solution(assignment)
    if not (options.trust or options.scheduler) and (reason := why_unavailable()):
        raise CourseError(f"Nothing was run, as there is no sandbox here: {reason}. {WAYS_ON}")
    submissions = find_submissions([f for path in paths for f in find_files(path)], assignment)
    if not submissions:
        raise CourseError(f"There are no notebooks in {', '.join(map(str, paths))}.")
    checks = _checks_hash(solution, options)
    out.mkdir(parents=True, exist_ok=True)
    with open_gradebook(out / GRADEBOOK, assignment.name, checks) as gradebook:
        entries = list(map(_entry, submissions))
        gradebook.enter(entries, {s.student for s in submissions if s.is_anonymous})
        todo = {
            entry.submission: partial(_cells, submission.file)
            for entry, submission in zip(entries, submissions, strict=True)
            if not gradebook.has_result(entry.submission)
        }
        done = count(1)

        def record(submission: str, report: Report) -> None:
            gradebook.record(submission, report)
            progress(next(done), len(todo))

        try:
            if todo:
                stored = (Path(s.file.path) for s in submissions)
                sample = islice((f for f in stored if f.is_file() and not f.is_symlink()), 1)
                private = [out / GRADEBOOK, out, *paths, *sample]
                progress(0, len(todo))
                grade_all(todo, solution, gradebook.secret, private, options, record)
        finally:
            counts = export(gradebook, assignment, out)
    return counts


def _cells(file: File) -> Cells:
    return read_cells(_content(file))


def _content(file: File) -> bytes:
    content = file.read()
    if not file.is_notebook and not content.lstrip().startswith(b"{"):
        reason = f"This is a {file.path.suffix} file: hand in the .ipynb notebook itself."
        raise Ungradable(Status.NOT_A_NOTEBOOK, printable(reason))
    return content


def _entry(submission: Submission) -> Entry:
    file = submission.file
    shown, source = printable(file.shown), printable(str(file.path))
    return Entry(submission.student, shown, submission.note, _file_hash(file), source)


def _file_hash(file: File) -> str:
    try:
        content = _content(file)
    except Ungradable as error:
        content = repr(error).encode(errors="replace")
    return hashlib.sha256(content).hexdigest()


def _checks_hash(solution: Solution, options: Options) -> str:
    """Of everything that can change a mark: the exercises, the answers, the limits and our code."""
    package, assignment = Path(__file__).parent.parent, solution.assignment
    digest = hashlib.sha256(repr((solution.cells, options.limits, options.trust)).encode())
    code = sorted([*package.glob("checks/*.py"), *package.glob("grading/**/*.py")])
    for path in [assignment.definitions, assignment.examples, solution.mistakes_file, *code]:
        digest.update(path.read_bytes())
    return digest.hexdigest()
