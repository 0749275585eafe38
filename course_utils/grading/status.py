"""The `status` column of grades.csv."""

from enum import StrEnum, auto

from course_utils.errors import CourseError


class Status(StrEnum):
    GRADED = auto()
    AWAITING_MARKING = auto()
    # With any of the rest, there is no score.
    MISSING = auto()
    EXCUSED = auto()
    UNREADABLE = auto()
    NOT_A_NOTEBOOK = auto()
    TOO_LARGE = auto()
    WRONG_ASSIGNMENT = auto()
    NO_ANSWERS = auto()
    GRADER_ERROR = auto()
    PENDING = auto()


class Ungradable(CourseError):
    """Why a file cannot be graded."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status = status
