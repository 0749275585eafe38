"""The whole class's standings on one assignment, from its gradebook, roster and settings."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from course_utils.checks.assignment import Assignment
from course_utils.errors import CourseError
from course_utils.grading.gradebook import Entry, Gradebook, Mark
from course_utils.grading.judge import Report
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

    def called(self, text: str) -> list[Standing]:
        """Those whom a typed id may mean or, failing that, a name."""
        found = self._by_id.get(loosely(text)) or self._by_name.get(text.casefold(), [])
        if re.fullmatch(r"[1-9]\d*", text):  # a spreadsheet may have dropped its leading zeros
            return found
        return [standing for standing in found if standing.student == text] or found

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
    complete = completing_from(terms.worksheet, settings)
    entries = [replace(entry, origin=complete(entry.origin)) for entry in gradebook.entries()]
    marks: dict[str, list[tuple[int, Mark]]] = defaultdict(list)
    for order, mark in enumerate(gradebook.marks()):
        marks[mark.student].append((order, mark))

    standings = []
    for person, own in _by_person(entries, roster):
        entry = replace(own[-1], replaced=own[-2].file) if len(own) > 1 else own[-1]
        if len({e.submission for e in own}) == 1 < len(own):  # a copy is no later than the upload
            entry = max(own, key=lambda entry: bool(entry.origin.system))
        if roster.people and not person:
            entry = replace(entry, note=f"{entry.note} No one person on the roster fits.".strip())
        report = gradebook.report(entry.submission) if entry.file else NOTHING
        names = {entry.student for entry in own} | ({person.student} if person else set())
        theirs = {m.item: m for _, m in sorted(pair for name in names for pair in marks[name])}
        standings.append(Standing(assignment, settings, entry, report, person, terms.due, theirs))
    standings.sort(key=lambda standing: standing.student.casefold())
    return _with_extensions(Register(gradebook, assignment, settings, roster, standings))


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
        yield person, handed_in[person] or [Entry(student, "", "", "", "")]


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
