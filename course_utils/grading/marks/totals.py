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
    counts = (Counter(s.name for s in register.standings) for register in registers)
    shared = {name for count in counts for name in count if count[name] > 1} | {""}
    unknown = set()
    for register in registers:
        for standing in register.standings:
            student, origin = standing.student, standing.entry.origin
            if standing.person:
                student = standing.person.student
            elif origin.system == MOODLE:  # it numbers its students afresh for each assignment
                if standing.name not in shared:
                    student = standing.name
                elif origin.ids:
                    student = origin.ids[0]
                else:
                    unknown.add(student)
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
        is_whole = student not in unknown or len(theirs) == len(assignments)
        is_settled = is_whole and all(status in SETTLED for status in statuses)
        total = sum(cell for cell in cells if isinstance(cell, int | float)) if is_settled else None
        out_of = sum(assignment.points for assignment, s in pairs if s is not Status.EXCUSED)
        rows.append([student, next(iter(theirs.values())).name, *cells, total, out_of])
    return BOM + write_table(rows, registers[0].gradebook["delimiter"] or ",")
