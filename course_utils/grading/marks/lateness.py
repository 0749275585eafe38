"""How late a piece of work is."""

from datetime import datetime, timedelta
from math import ceil

from course_utils.grading.lms.origin import Origin


def days_late(origin: Origin, due: datetime | None, grace_minutes: float) -> int | None:
    """Each 24 hours begun count as a day. None means that only a person can tell."""
    if not due or not origin.handed_in:
        return None if origin.late or (due and origin.late is None) else 0
    # Work that is due at 23:59 is on time for the whole of that minute.
    delay = datetime.fromisoformat(origin.handed_in).replace(second=0, microsecond=0) - due
    return ceil(delay / timedelta(days=1)) if delay > timedelta(minutes=grace_minutes) else 0
