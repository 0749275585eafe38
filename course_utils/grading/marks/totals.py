"""Each student's marks across the assignments."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from course_utils.grading.lms.origin import MOODLE
from course_utils.grading.marks.register import Register
from course_utils.grading.marks.standing import Standing
from course_utils.grading.spreadsheet import BOM, write_table
from course_utils.grading.status import Status

SETTLED = (Status.GRADED, Status.MISSING, Status.EXCUSED)


def format_totals(registers: Sequence[Register]) -> str:
    """A total stays empty while any of its parts is unsettled. Excused work is not counted."""
    students: dict[tuple[bool, str], dict[str, Standing]] = defaultdict(dict)
    for register in registers:
        namesakes = Counter(standing.name for standing in register.standings)
        for standing in register.standings:
            student = standing.person.student if standing.person else standing.student
            is_unique = standing.name and namesakes[standing.name] == 1
            if not standing.person and standing.entry.origin.system == MOODLE and is_unique:
                student = standing.name  # Moodle numbers its students afresh for each assignment
            students[not standing.person, student][register.assignment.name] = standing

    assignments = [register.assignment for register in registers]
    rows: list[Sequence[str | float | None]] = [
        ["student", "name", *(assignment.name for assignment in assignments), "total", "out_of"]
    ]
    for (_, student), theirs in sorted(students.items()):
        statuses = [
            theirs[a.name].status if a.name in theirs else Status.MISSING for a in assignments
        ]
        pairs = list(zip(assignments, statuses, strict=True))
        cells = [theirs[a.name].score if s is Status.GRADED else s.value for a, s in pairs]
        is_settled = all(status in SETTLED for status in statuses)
        total = sum(cell for cell in cells if isinstance(cell, int | float)) if is_settled else None
        out_of = sum(assignment.points for assignment, s in pairs if s is not Status.EXCUSED)
        rows.append([student, next(iter(theirs.values())).name, *cells, total, out_of])
    return BOM + write_table(rows, registers[0].gradebook["delimiter"] or ",")
