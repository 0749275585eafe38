"""Opening a marks folder that has been graded, and taking a marking sheet into it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from course_utils import material
from course_utils.checks.assignment import find_assignment
from course_utils.errors import CourseError
from course_utils.grading.files import GRADEBOOK
from course_utils.grading.gradebook import Gradebook, Mark, open_gradebook
from course_utils.grading.limits import Limits
from course_utils.grading.marks import sheet
from course_utils.grading.marks.export import export
from course_utils.grading.marks.register import Register, take_register
from course_utils.grading.solution import Solution
from course_utils.grading.versions import material_hash
from course_utils.settings import Settings

TAKEN_IN = "imported"  # a copy of each sheet is kept there, with any columns of the marker's own


@contextmanager
def open_marks(folder: Path, settings: Settings) -> Iterator[Register]:
    with open_gradebook(folder / GRADEBOOK) as gradebook:
        require_settings(gradebook, settings)
        assignment = find_assignment(gradebook.assignment, settings.folder)
        if not gradebook["checks"].startswith(material_hash(Solution(assignment))):
            raise CourseError(
                f"{assignment.name} has changed since it was graded: first run "
                f"`course grade {assignment.short_name} --out {folder}`."
            )
        yield take_register(gradebook, assignment, settings)


def require_settings(gradebook: Gradebook, settings: Settings) -> None:
    """Without the folder that it was graded with, a class would quietly get other marks."""
    if settings.folder:
        gradebook["course"] = ascii(str(settings.folder))
    elif gradebook["course"]:
        raise CourseError(
            f"{gradebook.folder} was graded with the {material.SETTINGS} and material in "
            f"{gradebook['course']}: name that folder with --course."
        )


def enter_sheet(folder: Path, path: Path | None, settings: Settings) -> tuple[int, Register]:
    """Take in a sheet, by default the folder's own, and say how many marks it changed."""
    own = folder / sheet.SHEET
    with open_marks(folder, settings) as register:
        gradebook, table = register.gradebook, sheet.read_sheet(path or own)
        changes, content = sheet.changes_in(table, register), table.text.encode()
        if sheet.fingerprint(content) != gradebook["sheet"]:
            (folder / TAKEN_IN).mkdir(exist_ok=True)
            (folder / TAKEN_IN / f"{datetime.now():%Y%m%d-%H%M%S-%f}.csv").write_bytes(content)
        _enter(changes, register)
        gradebook["delimiter"] = ";" if table.delimiter == ";" else ","
        if own.exists() and own.read_bytes() == content:
            gradebook["sheet"] = sheet.fingerprint(content)
        register = take_register(gradebook, register.assignment, settings)
        export(register)
    return len(changes), register


def _enter(changes: list[Mark], register: Register) -> None:
    gradebook, marked = register.gradebook, {mark.student for mark in changes}
    for standing in register.standings:
        if standing.student in marked and not standing.entry.file:
            gradebook.amend(replace(standing.entry, note=""))  # so that it outlasts the roster
    gradebook.enter_marks(mark for mark in changes if mark.value != sheet.REMOVE)
    for mark in changes:
        if mark.value == sheet.REMOVE:
            gradebook.remove(mark.student)


def remembered_limits(folder: Path) -> Limits:
    """Those of the last run, so that adding one late file changes nobody else's mark."""
    if not (folder / GRADEBOOK).is_file() or not (folder / GRADEBOOK).stat().st_size:
        return Limits()
    with open_gradebook(folder / GRADEBOOK) as gradebook:
        return Limits(**json.loads(gradebook["limits"] or "{}"))
