"""The whole class's standings on one assignment, from its gradebook, roster and settings."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from course_utils.checks.assignment import Assignment
from course_utils.errors import CourseError
from course_utils.grading.gradebook import Entry, Gradebook, Mark
from course_utils.grading.judge import Report
from course_utils.grading.lms.origin import CANVAS, Origin
from course_utils.grading.lms.roster import Person, Roster, loosely, read_roster
from course_utils.grading.lms.worksheet import completing_from
from course_utils.grading.marks.standing import Standing, identity_of
from course_utils.grading.status import Status
from course_utils.settings import Settings

NOTHING = Report(Status.MISSING, notes=["Nothing was handed in."])


@dataclass(frozen=True)
class Register:
    gradebook: Gradebook
    assignment: Assignment
    settings: Settings
    roster: Roster
    standings: list[Standing]
    changes: Sequence[str] = ()  # what the latest grading did to the rows that were there before

    def called(self, text: str) -> list[Standing]:
        """Those whom a typed id may mean or, failing that, a name."""
        found = self._by_id.get(loosely(text)) or self._by_name.get(text.casefold(), [])
        if re.fullmatch(r"[1-9]\d*", text):  # a spreadsheet may have dropped its leading zeros
            return found
        return [standing for standing in found if standing.student == text] or found

    def since(self, before: "Register") -> "Register":
        """With an account of each mark and file that has changed."""
        earlier = {s.person or s.student: s for s in before.standings if s.entry.file}
        changes = []
        for now in self.standings:
            then = earlier.get(now.person or now.student)
            if not then or then.status is Status.PENDING:
                continue
            is_new = then.entry.submission != now.entry.submission
            if is_new or then.result != now.result:
                files = f", as {now.entry.file} replaces {then.entry.file}" * is_new
                changes.append(f"{now.student}: {then.result} → {now.result}{files}")
        return replace(self, changes=changes)

    @property
    def unused_extensions(self) -> list[str]:
        return [who for who in self.settings.of(self.assignment).extensions if not self.called(who)]

    @cached_property
    def _by_id(self) -> dict[str, list[Standing]]:
        listed, others = defaultdict(list), defaultdict(list)
        for standing in self.standings:
            listed[loosely(standing.student)].append(standing)
            ids = [*standing.identity.ids, standing.entry.origin.number]
            ids += [standing.person.student] if standing.person else []
            for one in {loosely(one) for one in ids if one}:
                others[one].append(standing)
        return {**others, **listed}

    @cached_property
    def _by_name(self) -> dict[str, list[Standing]]:
        found = defaultdict(list)
        for standing in filter(lambda standing: standing.name, self.standings):
            found[standing.name.casefold()].append(standing)
        return found


def take_register(gradebook: Gradebook, assignment: Assignment, settings: Settings) -> Register:
    roster, terms = read_roster(settings.roster), settings.of(assignment)
    entries = list(_completed(gradebook, completing_from(terms.worksheet, settings)))
    marks: dict[str, list[tuple[int, Mark]]] = defaultdict(list)
    for order, mark in enumerate(gradebook.marks()):
        marks[mark.student].append((order, mark))

    standings = []
    for person, own in _by_person(entries, roster):
        entry = _counting(own)
        if roster.people and not person:
            entry = replace(entry, note=f"{entry.note} No one person on the roster fits.".strip())
        report = gradebook.report(entry.submission) if entry.file else NOTHING
        names = {entry.student for entry in own} | ({person.student} if person else set())
        theirs = {m.item: m for _, m in sorted(pair for name in names for pair in marks[name])}
        standings.append(Standing(assignment, settings, entry, report, person, terms.due, theirs))
    standings.sort(key=lambda standing: standing.student.casefold())
    return _with_extensions(Register(gradebook, assignment, settings, roster, standings))


def _completed(gradebook: Gradebook, complete: Callable[[Origin], Origin]) -> Iterator[Entry]:
    """A worksheet has the time of the latest upload, so a file keeps the first that it got."""
    for stored in gradebook.entries():
        entry = replace(stored, origin=complete(stored.origin))
        if entry.origin.handed_in and not stored.origin.handed_in:
            gradebook.amend(entry)
        elif entry.origin.handed_in != stored.origin.handed_in:
            note = f"{entry.note} The worksheet shows another upload than this.".strip()
            entry = replace(entry, note=note, origin=replace(entry.origin, handed_in=""))
        yield entry


def _counting(entries: Sequence[Entry]) -> Entry:
    """Of one student's entries, the last file to arrive."""
    *earlier, last = [entry for entry in entries if entry.file] or entries[:1]
    if not earlier:
        return last
    if upload := [e for e in earlier if e.submission == last.submission and e.origin.system]:
        return upload[-1]  # a copy of it is no later than it was
    return replace(last, replaced=earlier[-1].file)


def _by_person(
    entries: Sequence[Entry], roster: Roster
) -> Iterable[tuple[Person | None, list[Entry]]]:
    """One student may come in under two names, as by Canvas and then by email."""
    handed_in: dict[Person, list[Entry]] = defaultdict(list)
    for entry, person in zip(entries, roster.match(list(map(identity_of, entries))), strict=True):
        if person:
            handed_in[person].append(entry)
        else:
            yield None, [entry]
    taken = {entry.student for entry in entries}
    for person in roster.people:
        student = person.student + " (roster)" * (person.student in taken)
        origin = Origin(ids=[person.student, *person.ids], name=person.name)
        if roster.system == CANVAS:
            origin = Origin(CANVAS, person.number, person.ids, person.name)
        yield person, handed_in[person] or [Entry(student, "", "", "", "", origin=origin)]


def _with_extensions(register: Register) -> Register:
    due: dict[str, datetime] = {}
    for who, until in register.settings.of(register.assignment).extensions.items():
        found = register.called(who)
        if len(found) > 1 or (register.roster.people and not found):
            problem = "may mean more than one student" if found else "is not on the roster"
            raise CourseError(f"The settings give an extension to {who}, who {problem}.")
        due |= {standing.student: until for standing in found}
    standings = [replace(s, due=due.get(s.student, s.due)) for s in register.standings]
    return replace(register, standings=standings)
