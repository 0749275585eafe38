"""Grading a class: only what has changed, recording each result as it comes."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from itertools import count, islice
from pathlib import Path

from course_utils.checks.assignment import Assignment
from course_utils.errors import CourseError
from course_utils.grading.files import GRADEBOOK, File, find_files, printable
from course_utils.grading.gradebook import Entry, Gradebook, open_gradebook
from course_utils.grading.judge import Report
from course_utils.grading.marks.export import export
from course_utils.grading.marks.folder import require_settings
from course_utils.grading.marks.register import Register, take_register
from course_utils.grading.pool import Options, grade_all
from course_utils.grading.reader import Cells, read_cells
from course_utils.grading.sandbox import why_unavailable
from course_utils.grading.self_test import WAYS_ON
from course_utils.grading.solution import Solution
from course_utils.grading.status import Status, Ungradable
from course_utils.grading.students import Submission, find_submissions
from course_utils.grading.versions import checks_hash
from course_utils.settings import Settings

Progress = Callable[[int, int], None]  # called with how many are done, and of how many


def grade_class(
    assignment: Assignment,
    paths: Sequence[Path],
    out: Path,
    options: Options | None = None,
    progress: Progress = lambda done, total: None,
    settings: Settings | None = None,
) -> Register:
    """Add the work at `paths` to the marks folder `out`, and grade whatever there needs it."""
    options, settings, solution = options or Options(), settings or Settings(), Solution(assignment)
    if not (options.trust or options.scheduler) and (reason := why_unavailable()):
        raise CourseError(f"Nothing was run, as there is no sandbox here: {reason}. {WAYS_ON}")
    if any(assignment.root.is_relative_to(path.resolve()) for path in paths):
        raise CourseError(f"{assignment.root} is the course itself: name the submissions alone.")
    files = [file for path in paths for file in find_files(path, records=True)]
    submissions = find_submissions(files, assignment)
    if paths and not submissions:
        raise CourseError(f"There are no notebooks in {', '.join(map(str, paths))}.")
    if not paths and not (out / GRADEBOOK).exists():
        raise CourseError(f"There is nothing in {out} to grade again: name the submissions.")
    checks = checks_hash(solution, options)
    out.mkdir(parents=True, exist_ok=True)
    with open_gradebook(out / GRADEBOOK, assignment.name) as gradebook:
        require_settings(gradebook, settings)
        before = take_register(gradebook, assignment, settings)
        _enter(submissions, gradebook)
        gradebook["limits"] = json.dumps(asdict(options.limits))
        gradebook["checks"] = checks
        todo = {key: partial(_cells, code) for key, code in gradebook.ungraded_code().items()}
        done = count(1)

        def record(submission: str, report: Report) -> None:
            gradebook.record(submission, report)
            progress(next(done), len(todo))

        try:
            if todo:
                stored = (Path(s.file.path) for s in submissions)
                sample = islice((f for f in stored if f.is_file() and not f.is_symlink()), 1)
                private = [out / GRADEBOOK, out, *paths, *sample, *filter(None, [settings.folder])]
                progress(0, len(todo))
                grade_all(todo, solution, gradebook.secret, private, options, record)
        finally:
            export(register := take_register(gradebook, assignment, settings))
    return register.since(before)


def _enter(submissions: Sequence[Submission], gradebook: Gradebook) -> None:
    entries, code, picked = [], {}, set()
    for submission in submissions:
        file, key = submission.file, _file_hash(submission.file)
        shown, source = printable(file.shown), printable(str(file.path))
        entries.append(
            Entry(submission.student, shown, submission.note, key, source, "", submission.origin)
        )
        if file.path == file.root:
            picked.add(source)
        if key not in code and not gradebook.has_code(key):
            code[key] = _code(file)
    gradebook.keep_code(code.items())
    gradebook.enter(entries, {s.student for s in submissions if s.is_anonymous}, picked)


def _content(file: File) -> bytes:
    content = file.read()
    if not file.is_notebook and not content.lstrip().startswith(b"{"):
        reason = f"This is a {file.path.suffix} file: hand in the .ipynb notebook itself."
        raise Ungradable(Status.NOT_A_NOTEBOOK, printable(reason))
    return content


def _file_hash(file: File) -> str:
    try:
        content = _content(file)
    except Ungradable as error:
        content = repr(error).encode(errors="replace")
    return hashlib.sha256(content).hexdigest()


def _code(file: File) -> str:
    """As JSON, its code cells, or why it has none."""
    try:
        return json.dumps({"cells": list(read_cells(_content(file)).items())})
    except Ungradable as error:
        return json.dumps({"status": error.status, "reason": str(error)})


def _cells(code: str) -> Cells:
    if "reason" in (stored := json.loads(code)):
        raise Ungradable(Status(stored["status"]), stored["reason"])
    return dict(stored["cells"])
