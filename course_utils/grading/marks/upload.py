"""Filling final marks into an instructor's own Canvas gradebook export or Moodle worksheet."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from course_utils.errors import CourseError
from course_utils.grading.lms.origin import CANVAS, MOODLE, Origin
from course_utils.grading.lms.roster import Roster, is_canvas, roster_of
from course_utils.grading.marks.register import Register
from course_utils.grading.marks.standing import EXCUSED, Standing
from course_utils.grading.spreadsheet import Table, format_number, heading, read_table
from course_utils.grading.status import Status


@dataclass
class Filling:
    """What was done to one column."""

    assignment: str
    column: str
    scaled_to: float | None = None
    cells: dict[tuple[int, int], str] = field(default_factory=dict)
    left_out: list[tuple[str, str]] = field(default_factory=list)  # who, and why
    replaced: list[tuple[str, str]] = field(default_factory=list)  # who, from what and to what


def fill_in(path: Path, registers: Sequence[Register]) -> tuple[str, list[Filling]]:
    """The file's text with the marks in it, and an account for each assignment."""
    grade_headings = {"grade", *(heading(r.settings.of(r.assignment).column) for r in registers)}
    table = read_table(
        path,
        lambda row: is_canvas(row) or (len(row) > 4 and any(h in grade_headings for h in row if h)),
        "Canvas's “Student”, “ID” and “Section”, or Moodle's “Grade” (for a worksheet in another "
        "language, set the assignment's `column` to that heading)",
    )
    if is_canvas(list(map(heading, table.header.cells))):
        roster = roster_of(table, CANVAS)
        fillings = [_fill(table, roster, r, *_canvas_column(table, r)) for r in registers]
    else:
        roster = roster_of(table, MOODLE)
        register = _owner_of_worksheet(table, roster, registers)
        own = register.settings.of(register.assignment).column
        if (column := table.column(*filter(None, [own]), "grade")) is None:
            raise CourseError(
                f"Set {register.assignment.name}'s `column` to {path}'s grade column."
            )
        fillings = [_fill(table, roster, register, column, table.rows[0][column + 1])]
    for title, times in Counter(filling.column for filling in fillings).items():
        if times > 1:
            raise CourseError(f"Two assignments would go in the column “{title}” of {path}.")
    cells = {place: text for filling in fillings for place, text in filling.cells.items()}
    return table.with_cells(cells), fillings


def _canvas_column(table: Table, register: Register) -> tuple[int, str]:
    """Its place, and its points possible."""
    name = register.assignment.short_name
    wanted = register.settings.of(register.assignment).column
    spelt_out = re.sub(r"^a(\d+)$", r"(a|assignment) ?0?\1", re.escape(heading(name)))
    pattern = re.escape(heading(wanted)) if wanted else rf"{spelt_out}( \D.*)?"
    found = [
        column
        for column, title in enumerate(table.header.cells)
        if re.fullmatch(pattern, heading(re.sub(r"\(\d+\)\s*$", "", title)))
        or (wanted and heading(title) == heading(wanted))
    ]
    if len(found) != 1:
        raise CourseError(
            f"{table.path} has {len(found) or 'no'} columns that look like {wanted or name}'s: in "
            f'course.toml, under [assignments.{name}], write column = "its heading".'
        )
    above_students = (row[found[0]] for row in table.rows if not row[table.column("id")])
    return found[0], next((cell for cell in above_students if cell[:1].isdigit()), "")


def _owner_of_worksheet(table: Table, roster: Roster, registers: Sequence[Register]) -> Register:
    """Participants are numbered afresh for each assignment, which tells whose worksheet it is."""
    origins = [[s.entry.origin for s in register.standings] for register in registers]
    found = [r for r, own in zip(registers, origins, strict=True) if roster.has_numbers_of(own)]
    if len(registers) == 1 and not any(origin.system == MOODLE for origin in origins[0]):
        return registers[0]
    if len(found) != 1:
        raise CourseError(
            f"A Moodle worksheet is for one assignment, and the participants in {table.path} fit "
            f"{len(found) or 'none'} of those graded: name its own marks folder."
        )
    return found[0]


def _fill(table: Table, roster: Roster, register: Register, column: int, out_of: str) -> Filling:
    filling = Filling(register.assignment.name, table.header[column])
    points = register.assignment.points
    try:
        most = table.number(out_of) if out_of else points
        if most <= 0:
            raise ValueError("it is worth no points")
    except ValueError as error:
        raise CourseError(f"“{filling.column}” in {table.path} takes no marks: {error}.") from None
    filling.scaled_to = None if most == points else most
    comma = "," in out_of or ("." not in out_of and table.delimiter == ";")
    rows = {row.number: row for row in table.rows}
    people = roster.match([_identity(s, register.roster) for s in register.standings])
    claims = Counter(p for s, p in zip(register.standings, people, strict=True) if _has_work(s))
    # For each student, the mark that we last filled in, and what stood there before it.
    returned = json.loads(register.gradebook["returned"] or "{}")
    for standing, person in zip(register.standings, people, strict=True):
        row, score = rows[person.row] if person else None, standing.score
        who = f"{standing.student} {standing.name}".strip()
        mark = EXCUSED if score is None else format_number(round(score * most / points, 2))
        there = _plainly(table, row[column]) if row else ""
        last, before = returned.get(standing.student, ("", ""))
        if standing.status not in (Status.GRADED, Status.EXCUSED):
            why = standing.status.value + f"; its {there} stays" * bool(there)
        elif not row or column >= len(row.cells):
            why = "no one row fits them"
        elif claims[person] > 1:
            why = f"row {row.number} also fits another submission"
        elif there == EXCUSED != mark:
            why = "excused there"
        elif mark == EXCUSED and roster.system == MOODLE:
            why = "excused, which a worksheet cannot say"
        elif mark == last and there not in ("", mark, before):
            why = f"changed there from {mark} to {there}, which stays"
        else:
            if there != mark:
                filling.replaced += [(who, f"{there} → {mark}")] * bool(there)
            text = mark.replace(".", ",") if comma else mark
            filling.cells[row.number, column] = row[column] if there == mark else text
            returned[standing.student] = mark, there
            continue
        filling.left_out.append((who, why))
    register.gradebook["returned"] = json.dumps(returned)
    return filling


def _plainly(table: Table, cell: str) -> str:
    try:
        return format_number(table.number(cell))
    except ValueError:
        return cell.upper()


def _has_work(standing: Standing) -> bool:
    return standing.status is not Status.MISSING


def _identity(standing: Standing, roster: Roster) -> Origin:
    """With Canvas's own id, wherever the class roster knows it."""
    if standing.person and roster.system == CANVAS:
        return replace(standing.identity, system=CANVAS, number=standing.person.number)
    return standing.identity
