"""The files in a marks folder, all written from the register."""

import hashlib
import re
from pathlib import Path
from urllib.parse import quote

from course_utils.grading.files import FEEDBACK
from course_utils.grading.marks import sheet
from course_utils.grading.marks.answers import written_questions
from course_utils.grading.marks.class_report import summarise_class
from course_utils.grading.marks.register import Register
from course_utils.grading.marks.standing import Standing
from course_utils.grading.spreadsheet import write_table
from course_utils.pages import TEMPLATES

FIRST_COLUMNS = ("student", "status", "score", "max_score")
LAST_COLUMNS = ("name", "days_late", "late_penalty", "file", "note")
OUR_PAGE = b'<meta name="generator" content="course">'


def export(register: Register) -> None:
    """A marking sheet with edits that have not been taken in is left alone."""
    gradebook, assignment, out = register.gradebook, register.assignment, register.gradebook.folder

    def page(path: Path, template: str, **values: object) -> None:
        replace_file(path, TEMPLATES.get_template(template).render(assignment=assignment, **values))

    (out / FEEDBACK).mkdir(exist_ok=True)
    pages = {out / FEEDBACK / f"{_file_name(s.student)}.html": s for s in register.standings}
    for path in set((out / FEEDBACK).glob("*.html")) - pages.keys():
        if OUR_PAGE in path.read_bytes():  # it would show a mark that no longer counts
            path.unlink()
    for path, standing in pages.items():
        page(path, "feedback.html", standing=standing)
    header = [*FIRST_COLUMNS, *assignment.exercises, *LAST_COLUMNS]
    replace_file(out / "grades.csv", write_table([header, *map(_row, register.standings)]))
    page(out / "answers.html", "answers.html", questions=written_questions(register))
    page(out / "report.html", "report.html", summary=summarise_class(register))
    if not sheet.is_edited(gradebook):
        replace_file(out / sheet.SHEET, sheet.format_sheet(register))
        gradebook["sheet"] = sheet.fingerprint((out / sheet.SHEET).read_bytes())


def replace_file(path: Path, text: str) -> None:
    """The file is whole at every moment: the old one or the new."""
    content, draft = text.encode(errors="replace"), path.with_name(".draft")
    try:
        if not path.exists() or path.read_bytes() != content:
            draft.write_bytes(content)
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _row(standing: Standing) -> list[str | float | None]:
    points = {verdict.name: verdict.points for verdict in standing.verdicts}
    return [
        *(standing.student, standing.status.value, standing.score, standing.assignment.points),
        *map(points.get, standing.assignment.exercises),
        *(standing.name, standing.days_late or None, standing.penalty or None),
        *(standing.entry.file, " ".join(filter(None, _notes(standing)))),
    ]


def _notes(standing: Standing) -> list[str]:
    origin, items = standing.entry.origin, standing.items.values()
    notes = [standing.entry.remarks, *([] if standing.verdicts else standing.report.notes)]
    notes += [f"{origin.system} marks it late."] * bool(origin.late)
    notes += [f"{v.name} passes only the public cases." for v in standing.verdicts if v.memorised]
    notes += [f"{i.name} is overridden: {i.comment}" for i in items if i.value and not i.is_asked]
    return notes + [
        f"{i.name} was marked before the work or its terms changed." for i in items if i.is_outdated
    ]


def _file_name(student: str) -> str:
    name = re.sub(r'[<>:"/\\|?*%\x00-\x1f]', lambda match: quote(match[0], safe=""), student)
    if len(name.encode()) > 200:
        return f"{name[:40]}-{hashlib.sha256(name.encode()).hexdigest()[:12]}"
    return name
