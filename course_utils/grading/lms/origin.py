"""What a learning system says about a file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

CANVAS, MOODLE, GRADESCOPE, NBGRADER = "Canvas", "Moodle", "Gradescope", "nbgrader"


@dataclass(frozen=True)
class Origin:
    """All empty for a plain file."""

    system: str = ""
    number: str = ""  # Canvas's user id, or Moodle's participant id for this one assignment
    ids: Sequence[str] = ()  # those that hold outside the system: a student id, login or address
    name: str = ""
    handed_in: str = ""  # in ISO 8601, with an offset
    late: bool | None = None  # where the system says so without giving the time
    sequence: float = 0  # higher for one student's later uploads

    def after(self, earlier: "Origin") -> "Origin":
        """For a file that has been seen before: a copy of it is no later than it was."""
        if not self.system:
            return earlier
        return replace(self, handed_in=self.handed_in or earlier.handed_in)
