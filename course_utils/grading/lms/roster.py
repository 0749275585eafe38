"""Who is in the class, and which of them a file belongs to."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from course_utils.errors import CourseError
from course_utils.grading.lms.origin import CANVAS, MOODLE, Origin
from course_utils.grading.spreadsheet import Table, heading, read_table

IDS = (
    "id", "student id", "sid", "student number", "id number", "user id", "canvas id", "sis user id",
    "sis login id", "login", "username", "email", "e mail", "email address",
)  # fmt: skip
NAMES = ("name", "full name", "student name", "student")
FIRST_NAMES, LAST_NAMES = ("first name", "given name"), ("last name", "surname", "family name")


@dataclass(frozen=True)
class Person:
    row: int
    student: str  # what they are listed as while they have handed nothing in
    name: str
    ids: tuple[str, ...]
    number: str = ""  # their id in the learning system, if the roster is that system's own file


class Roster:
    def __init__(self, people: Sequence[Person] = (), system: str = "") -> None:
        self.people, self.system = people, system
        self._numbers = {person.number: person for person in people if person.number}
        self._ids: dict[str, set[Person]] = defaultdict(set)
        self._names: dict[str, set[Person]] = defaultdict(set)
        for person in people:
            for one in person.ids:
                self._ids[loosely(one)].add(person)
                self._ids[loosely(one.partition("@")[0])].add(person)
            for spelling in _spellings(person.name):
                self._names[spelling].add(person)

    def match(self, origins: Sequence[Origin]) -> list[Person | None]:
        """Each one's person, or None where there is none or there is any doubt."""
        # A Moodle worksheet's numbers hold for its own assignment alone.
        is_own = self.system == CANVAS or self.has_numbers_of(origins)
        found = [self._find(origin, is_own) for origin in origins]
        pairs = list(zip(origins, found, strict=True))
        # Two accounts in one system are two people, however alike their names.
        accounts = {(o.system, o.number or tuple(o.ids), person) for o, (person, _) in pairs}
        counts = Counter((system, person) for system, _, person in accounts if system)
        return [p if by_id or counts[o.system, p] < 2 else None for o, (p, by_id) in pairs]

    def has_numbers_of(self, origins: Iterable[Origin]) -> bool:
        return any(o.system == self.system and o.number in self._numbers for o in origins)

    def _find(self, origin: Origin, is_own: bool) -> tuple[Person | None, bool]:
        """And whether an id decided it."""
        if is_own and origin.system == self.system and origin.number:
            return self._numbers.get(origin.number), True
        ids = [*origin.ids, origin.number] if origin.system == CANVAS else origin.ids
        by_id = {person for one in ids for person in self._with_id(one)}
        if self.system == CANVAS and not origin.system:  # a file may be named after a Canvas id
            by_id |= {self._numbers[one] for one in ids if one in self._numbers}
        by_name = self._names.get(_letters(origin.name), set())
        people = by_id & by_name if by_id and by_name else by_id or by_name
        return (next(iter(people)) if len(people) == 1 else None), bool(by_id)

    def _with_id(self, one: str) -> set[Person]:
        people = self._ids.get(loosely(one), set())
        return {person for person in people if one in person.ids} or people


def loosely(one: str) -> str:
    """An id without what spreadsheets and typists change: letter case and leading zeros."""
    one = unicodedata.normalize("NFC", one).strip().casefold()
    return match[1] if (match := re.fullmatch(r"'?0*(\d+)(?:[.,]0+)?", one)) else one


def read_roster(path: Path | None) -> Roster:
    """From any table with ids or names, such as Canvas's gradebook or Moodle's worksheet."""
    if path is None:
        return Roster()
    known = {*IDS, *NAMES, *LAST_NAMES}
    table = read_table(path, lambda row: not known.isdisjoint(row), "“id”, “email” or “name”")
    if is_canvas(list(map(heading, table.header.cells))):
        return roster_of(table, CANVAS)
    return roster_of(table, MOODLE if heading(table.header[0]) == "identifier" else "")


def is_canvas(headings: Sequence[str]) -> bool:
    return {"id", "section"} <= set(headings) and headings[0] in ("student", "lastname")


def roster_of(table: Table, system: str) -> Roster:
    people: dict[str, Person] = {}
    for person in _people(table, system):
        if mangled := [
            one for one in (person.number, *person.ids) if re.fullmatch(r"\d[.,]\d+E\+\d+", one)
        ]:
            raise CourseError(
                f"In row {person.row} of {table.path}, a spreadsheet has rounded the id to "
                f"{mangled[0]}: download the file again, and open that column as text."
            )
        first = people.setdefault(person.student, person)
        if first.name != person.name:  # one student may well be listed for two sections
            raise CourseError(
                f"Rows {first.row} and {person.row} of {table.path} give the id "
                f"{person.student} to two people."
            )
    if not people:
        raise CourseError(f"{table.path} lists no students.")
    return Roster(list(people.values()), system)


def _people(table: Table, system: str) -> Iterator[Person]:
    columns = [table.column(name) for name in IDS]
    whole = table.column(*NAMES)
    parts = table.column(*FIRST_NAMES, "firstname"), table.column(*LAST_NAMES, "lastname")
    for row in table.rows:
        name = " ".join((row[whole] or " ".join(row[part] for part in parts)).split())
        ids = tuple(filter(None, (row[column] for column in columns)))
        if system == CANVAS:
            if number := row[table.column("id")]:  # "Points Possible" and its like have none
                yield Person(row.number, number, name, ids[1:], number)
        elif system == MOODLE:  # its headings may be in any language, but its order is fixed
            if match := re.fullmatch(r"\D+(\d+)", row[0]):
                ids = ids or tuple(row[column] for column in (2, 3) if "@" in row[column])
                name = name or (row[1] if ids else "")
                yield Person(
                    row.number, f"{name or 'Participant'} ({match[1]})", name, ids, match[1]
                )
        elif ids or name:
            yield Person(row.number, next(iter(ids), name), name, ids)


def _spellings(name: str) -> set[str]:
    """With the family name first or last, as in doejane and Jane Doe."""
    words = re.split(r"[\s,]+", name)
    return {_letters("".join(words[i:] + words[:i])) for i in range(len(words))} - {""}


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))
