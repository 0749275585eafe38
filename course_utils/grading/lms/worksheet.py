"""What Moodle's grading worksheet knows, and its download does not: addresses and times."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from course_utils.grading.lms.origin import MOODLE, Origin
from course_utils.grading.lms.roster import roster_of
from course_utils.grading.spreadsheet import read_table
from course_utils.settings import Settings

TIMES = ("%A, %d %B %Y, %I:%M %p", "%A, %d %B %Y, %H:%M", "%A, %B %d, %Y, %I:%M %p")


def completing_from(path: Path | None, settings: Settings) -> Callable[[Origin], Origin]:
    """A function that adds to an origin whatever the worksheet at `path` says."""
    if path is None:
        return lambda origin: origin
    table = read_table(path, lambda headings: len(headings) > 4, "Moodle's columns")
    people = {person.number: person for person in roster_of(table, MOODLE).people}
    saved = table.column("last modified submission")
    times = {row.number: row[saved] for row in table.rows}

    def complete(origin: Origin) -> Origin:
        if origin.system != MOODLE or not (person := people.get(origin.number)):
            return origin
        for pattern in TIMES:
            with suppress(ValueError):  # then a person is asked how late it was
                moment = settings.zoned(datetime.strptime(times[person.row], pattern))
                origin = replace(origin, handed_in=moment.isoformat())
        return replace(origin, ids=person.ids, name=origin.name or person.name)

    return complete
