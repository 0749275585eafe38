"""marking.csv: the spreadsheet through which a person enters marks, comments and overrides."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from course_utils.errors import CourseError
from course_utils.grading.gradebook import Gradebook, Mark
from course_utils.grading.marks.register import Register
from course_utils.grading.marks.standing import DAYS_LATE, EXCUSED, SCORE, Item, Standing
from course_utils.grading.spreadsheet import BOM, Row, Table, format_number, read_table, write_table

SHEET = "marking.csv"
COLUMNS = ("student", "name", "item", "mark", "out_of", "comment", "note", "version")
WITHDRAW, REMOVE = "clear", "remove"
MAX_PROBLEMS = 30


def format_sheet(register: Register) -> str:
    """A row for everything that needs a person, or has had one, item by item."""
    rows: list[list[str | float | None]] = [list(COLUMNS)]
    for name in [*register.assignment.exercises, DAYS_LATE, SCORE]:
        for standing in register.standings:
            item = standing.items.get(name)
            if item and (
                item.is_waiting or item.value or (name == SCORE and standing.score is None)
            ):
                mark = item.value if item.value in ("", EXCUSED) else float(item.value)
                version = _work(standing, item) + _content(item.value, item.comment)
                about = item.most, item.comment, _note(standing, item), version
                rows.append([standing.student, standing.name, name, mark, *about])
    return BOM + write_table(rows, register.gradebook["delimiter"] or ",")


def is_edited(gradebook: Gradebook) -> bool:
    """Whether the folder's sheet holds anything that has not been taken in."""
    sheet = gradebook.folder / SHEET
    return sheet.exists() and fingerprint(sheet.read_bytes()) != gradebook["sheet"]


def fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read_sheet(path: Path) -> Table:
    needed = {"student", "item", "mark"}
    return read_table(path, needed.issubset, "“student”, “item” and “mark”")


def changes_in(table: Table, register: Register) -> list[Mark]:
    """What the sheet changes. If any row is at fault, none counts."""
    problems, found = [], dict[tuple[str, str], tuple[Row, Mark, Item]]()
    for row in table.rows:
        try:
            for mark, item in _read_row(table, row, register):
                first, same, _ = found.setdefault((mark.student, mark.item), (row, mark, item))
                if same != mark:
                    raise ValueError(f"row {first.number} marks the same thing differently")
        except ValueError as problem:
            problems.append(f"  row {row.number}: {problem}")
    if problems:
        more = [f"  and {len(problems) - MAX_PROBLEMS} more"] * (len(problems) > MAX_PROBLEMS)
        start = f"Nothing was changed. Mend {table.path}, and run this again:"
        raise CourseError("\n".join([start, *problems[:MAX_PROBLEMS], *more]))
    return [
        mark
        for _, mark, item in found.values()
        if item.is_outdated or (mark.value, mark.comment) != (item.value, item.comment)
    ]


def _read_row(table: Table, row: Row, register: Register) -> Iterator[tuple[Mark, Item]]:
    who, what, typed, comment, version = (
        row[table.column(name)] for name in ("student", "item", "mark", "comment", "version")
    )
    if not (typed or comment) and version[9:] in ("", _content("", "")):
        return  # as it was, or still to do: another marker's copy may have filled it since
    standing = _student(register, who, version)
    item = _item(standing, what)
    value, comment = _value(table, typed, item), comment.replace("\r\n", "\n")
    if version and not _is_theirs(version, standing):
        raise ValueError(
            f"{who} has handed in other work since this row was written: look at that, and empty "
            "the row's `version` to mark it"
        )
    if version.startswith(_work(standing, item)) and not item.is_outdated:
        if (value, comment) == (item.value, item.comment):
            return
        if version != _work(standing, item) + _content(item.value, item.comment):
            raise ValueError(
                f"this was changed to “{item.value}” after the row was written: delete the row to "
                "keep that, or empty its `version` to overrule it"
            )
    if value not in ("", REMOVE) and not comment and not item.is_asked:
        raise ValueError(f"an override of {item.name} needs a reason, in `comment`")
    if not (typed or version or item.is_asked):
        raise ValueError("the mark is empty")
    if not (typed or version):  # a comment alone leaves the mark as it is
        value = item.value
    yield Mark(standing.student, item.name, item.basis, value, comment), item


def _student(register: Register, who: str, version: str) -> Standing:
    found = register.called(who)
    found = [standing for standing in found if _is_theirs(version, standing)] or found
    if not found:
        rounded = ", which looks like an id that a spreadsheet has rounded" * ("E+" in who)
        raise ValueError(f"there is no student “{who}”{rounded}")
    if len(found) > 1:
        raise ValueError(f"“{who}” may be {' or '.join(standing.student for standing in found)}")
    return found[0]


def _item(standing: Standing, what: str) -> Item:
    for name, item in standing.items.items():
        if name.casefold() == what.casefold().replace(" ", "_"):
            return item
    if not standing.report.verdicts:
        raise ValueError(f"{standing.student} is {standing.status}, so only `score` can be set")
    raise ValueError(f"there is no item “{what}”: choose from {', '.join(standing.items)}")


def _value(table: Table, typed: str, item: Item) -> str:
    if typed.casefold() in ("", WITHDRAW):
        return ""
    for word in (EXCUSED, REMOVE):
        if typed.casefold() == word.casefold() and item.name == SCORE:
            return word
    if not 0 <= (number := table.number(typed)) <= item.most:
        raise ValueError(f"{typed} is out of range: {item.name} takes 0 to {item.most:g}")
    return format_number(abs(number))


def _note(standing: Standing, item: Item) -> str:
    if item.mark and item.is_outdated:
        earlier = f"It was {item.mark.value} before the work or its terms changed."
        advice = "" if item.is_asked else f"Enter it again, or `{WITHDRAW}`."
        return " ".join(filter(None, [earlier, item.mark.comment, advice]))
    if item.name == DAYS_LATE and item.is_asked:
        due = standing.due and standing.due.astimezone(standing.settings.time_zone)
        known = "Marked late" if standing.entry.origin.late else "No time came with the file"
        return f"{known}: how many days late?" + (f" Due {due:%Y-%m-%d %H:%M %Z}." if due else "")
    if item.name == SCORE and not standing.report.verdicts:
        return " ".join(standing.report.notes)
    return ""


# A row's version says whose work it was written for, and what it held then.
def _work(standing: Standing, item: Item) -> str:
    return "v" + fingerprint(ascii((standing.student, item.basis)).encode())[:8]


def _content(value: str, comment: str) -> str:
    return fingerprint(ascii((value, comment)).encode())[:6]


def _is_theirs(version: str, standing: Standing) -> bool:
    """Any item's will do, since a new row is often a copy of another."""
    return any(version.startswith(_work(standing, item)) for item in standing.items.values())
