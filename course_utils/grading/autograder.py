"""What runs inside Gradescope: `public`, which students see at once, and then `secret`.

They are two processes. The first reads neither the seed nor the solution, and the second only
replaces what is hidden until the grades are published.
"""

import json
import sys
import traceback
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from course_utils.checks.assignment import Assignment, all_assignments
from course_utils.checks.exercise import Kind
from course_utils.checks.verdict import Outcome, Verdict, summarise, total
from course_utils.grading.files import File, find_files
from course_utils.grading.judge import Judge, Report
from course_utils.grading.launcher import Launcher
from course_utils.grading.pool import grade_one
from course_utils.grading.reader import Cells, defined_names, identify, read_cells
from course_utils.grading.self_test import prove_containment
from course_utils.grading.solution import Solution
from course_utils.grading.status import Status, Ungradable

HOME = Path("/autograder")
SOURCE, SUBMISSION, RESULTS = HOME / "source", HOME / "submission", HOME / "results/results.json"
NAME, SEED = "assignment", "seed"  # files in the zip
STUDENT = 61234  # a user id that owns nothing in the image
NOT_GRADED = -1  # Gradescope must have a score, and 0 would pass for a mark
# Not `after_due_date`: whoever has an extension could read the secret cases, and submit again.
NOW, LATER = "visible", "after_published"
MAX_OUTPUT = 25_000
UNFINISHED = Report(
    Status.GRADER_ERROR, notes=["The run was cut short, probably for lack of time or memory."]
)

Test = dict[str, Any]  # an entry in Gradescope's results


def main(run: str) -> None:
    assignment = Assignment((SOURCE / NAME).read_text("utf-8"), SOURCE)
    candidates = [assignment, *(a for a in all_assignments(SOURCE) if a != assignment)]
    if run == "public":
        save(public_tests(UNFINISHED, []), assignment, UNFINISHED)
    files = sorted(find_files(SUBMISSION), key=partial(_rank, candidates))
    report = _grade(files, candidates, is_secret=run == "secret")
    if run == "public":
        names = [str(file.path.relative_to(SUBMISSION)) for file in files]
        save(public_tests(report, names), assignment, UNFINISHED)
    else:
        tests = json.loads(RESULTS.read_bytes())["tests"]
        save([test for test in tests if test["visibility"] == NOW], assignment, report)


def _rank(candidates: Sequence[Assignment], file: File) -> tuple[Any, ...]:
    """The first is graded. Uploaded files have no dates, and an untouched copy must not win."""
    assignment = candidates[0]
    try:
        cells = read_cells(file.read())
        is_other = identify(cells, candidates) != assignment
    except Ungradable:
        return True, True, not file.is_notebook, file.path
    code = "\n".join(cells.values())
    absent = assignment.exercises.keys() - defined_names(code)
    unanswered = len(absent) + code.count("raise NotImplementedError")
    return False, is_other, unanswered, file.path.name != assignment.notebook.name, file.path


def _grade(files: Sequence[File], candidates: Sequence[Assignment], is_secret: bool) -> Report:
    if not files:
        return Report(Status.NOT_A_NOTEBOOK, notes=["No notebook was uploaded."])
    assignment, solution = candidates[0], Solution(candidates[0])

    def read() -> Cells:
        return read_cells(files[0].read())

    try:
        with Launcher(assignment.uses_keras, user=STUDENT) as launcher:
            secrets = [solution.notebook, SOURCE / SEED, RESULTS, HOME / "submission_metadata.json"]
            prove_containment(launcher, secrets, [SOURCE, RESULTS.parent, launcher.folder.parent])
            if is_secret:
                keys = solution.grading_keys((SOURCE / SEED).read_bytes(), launcher)
            else:
                keys = {name: assignment.public_key(e) for name, e in assignment.exercises.items()}
            return grade_one(read, Judge(assignment, keys, launcher), candidates)
    except Exception as error:
        traceback.print_exc()  # only instructors see what is printed
        return Report(Status.GRADER_ERROR, notes=[f"The grader failed: {error}"])


def public_tests(report: Report, files: Sequence[str]) -> list[Test]:
    """They carry no points."""
    lines = [f"The file that counts is {name}." for name in files[:1]]
    lines += [f"Passed over: {name}." for name in files[1:20]]
    if report.status is Status.GRADER_ERROR:
        lines += [*report.notes, "This is not a mark. If it happens again, tell your instructor."]
        return [_test("The public checks did not finish", lines, NOW, status="failed")]
    if not report.verdicts:
        lines += [*report.notes, "Upload your notebook again."]
        return [_test("This upload cannot be graded", lines, NOW, status="failed")]
    lines += summarise(report.verdicts)
    lines += ["Your mark also rests on fresh cases, and is shown when grades are published."]
    tests = [_test("Public checks, which are not your mark", [*lines, *report.notes], NOW)]
    for verdict in report.verdicts:
        status = "passed" if verdict.outcome is Outcome.PASSED else "failed"
        fields = {} if verdict.points is None else {"status": status}
        tests.append(_test(f"Public check: {verdict.name}", _feedback(verdict), NOW, **fields))
    return tests


def marks(assignment: Assignment, report: Report) -> tuple[float, list[Test]]:
    """The score and its tests. There is always one at least, which keeps the score hidden."""
    if not report.verdicts:
        lines = [*report.notes, f"The score of {NOT_GRADED} is not a mark: a person must decide."]
        return NOT_GRADED, [_test(f"Not graded ({report.status})", lines, LATER, status="failed")]
    tests = []
    for verdict in report.verdicts:
        if assignment.exercises[verdict.name].kind is Kind.WRITTEN:
            name = f"{verdict.name}: marked by hand, out of {verdict.max_points:g}"
            tests.append(_test(name, [verdict.evidence.get("answer", verdict.message)], LATER))
        else:
            points = {"score": verdict.points, "max_score": verdict.max_points}
            tests.append(_test(verdict.name, _feedback(verdict), LATER, **points))
    if report.notes:
        tests.append(_test("While the notebook ran", report.notes, LATER))
    return total(report.verdicts), tests


def save(public: list[Test], assignment: Assignment, report: Report) -> None:
    score, hidden = marks(assignment, report)
    results = {"score": score, "visibility": LATER, "stdout_visibility": "hidden"}
    draft = RESULTS.with_suffix(".draft")
    draft.write_text(json.dumps(results | {"tests": public + hidden}, indent=1))
    draft.replace(RESULTS)


def _feedback(verdict: Verdict) -> list[str]:
    return [str(verdict), *[f"Reread {verdict.reading}."] * bool(verdict.reading)]


def _test(name: str, lines: Sequence[str], visibility: str, **fields: Any) -> Test:
    # A null or half a surrogate pair could get the whole file refused, which students would see.
    output = "\n".join(lines)[:MAX_OUTPUT].encode(errors="replace").decode().replace("\0", "?")
    shown = {"output": output, "output_format": "text", "visibility": visibility}
    return {"name": name, **shown, **fields}


if __name__ == "__main__":
    main(sys.argv[1])
