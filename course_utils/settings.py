"""course.toml: an instructor's dates, late policy, roster and weekly plan."""

import tomllib
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from course_utils import material
from course_utils.checks.assignment import Assignment, all_assignments
from course_utils.errors import CourseError

TEN_WEEKS = [
    ["00", "01", "gallery"],
    ["02", "a1"],
    ["03", "04", "a2"],
    ["05", "06", "a3"],
    ["07", "a4"],
    ["08", "09", "a5"],
    ["10", "a6"],
    ["11", "12", "a7"],
    ["13", "14", "a8"],
    ["15", "16"],
]


def _moment(value: Any) -> datetime:
    """A date alone means the end of that day."""
    text = str(value).strip()
    try:
        if len(text) > len("2027-01-22"):
            return datetime.fromisoformat(text)
        return datetime.combine(date.fromisoformat(text), time(23, 59))
    except ValueError:
        raise ValueError(f'write {text!r} in the form "2027-01-22 23:59"') from None


Moment = Annotated[datetime, BeforeValidator(_moment)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt setting must not go unnoticed


class AssignmentSettings(Table):
    due: Moment | None = None
    extensions: dict[str, Moment] = {}
    column: str = ""  # its heading in the learning system's file
    worksheet: Path | None = None  # Moodle's, which tells addresses and times


class Settings(Table):
    folder: Path | None = None  # where the file is; paths in it start from there
    time_zone: ZoneInfo | None = None
    roster: Path | None = None
    late_percent_per_day: float = Field(default=0, ge=0, le=100, strict=True)
    grace_minutes: float = Field(default=0, ge=0, le=10**6, strict=True)
    weeks: list[list[str]] = TEN_WEEKS
    assignments: dict[str, AssignmentSettings] = {}

    def of(self, assignment: Assignment) -> AssignmentSettings:
        found = (terms for name, terms in self.assignments.items() if assignment.is_called(name))
        return next(found, AssignmentSettings())

    def zoned(self, moment: datetime) -> datetime:
        """The instant at which the course's clocks show `moment`, unless it has its own offset."""
        if moment.tzinfo:
            return moment
        if not self.time_zone:
            raise ValueError(f'{moment} needs a line such as time_zone = "Europe/Paris" at the top')
        first, second = (moment.replace(tzinfo=self.time_zone, fold=fold) for fold in (0, 1))
        if first.utcoffset() != second.utcoffset():
            raise ValueError(f"the clocks change at {moment}: add an offset, such as +01:00")
        return first.astimezone(UTC)

    @model_validator(mode="after")
    def _resolve(self) -> Self:
        folder = self.folder or Path()
        self.roster = self.roster and folder / self.roster
        for name, terms in self.assignments.items():
            if terms.extensions and not terms.due:
                raise ValueError(f"assignments.{name} has extensions, but no `due`")
            terms.due = terms.due and self.zoned(terms.due)
            terms.extensions = {who: self.zoned(until) for who, until in terms.extensions.items()}
            terms.worksheet = terms.worksheet and folder / terms.worksheet
        return self


def load_settings(course: Path | None = None) -> Settings:
    """The settings in the instructor's folder, or the defaults."""
    folder = material.own_folder(course)
    if not folder or not (path := folder / material.SETTINGS).exists():
        return Settings(folder=folder)
    try:
        written = tomllib.loads(path.read_text("utf-8-sig"))
        settings = Settings.model_validate(written | {"folder": folder})
    except ValidationError as error:
        raise CourseError(f"In {path}, {_explain(error.errors()[0])}.") from None
    except ValueError as error:
        raise CourseError(f"{path} is not valid TOML in UTF-8: {error}.") from None
    unclaimed = list(settings.assignments)
    for assignment in all_assignments(folder):
        if name := next(filter(assignment.is_called, unclaimed), None):
            unclaimed.remove(name)
    if unclaimed:
        raise CourseError(f"In {path}, assignments.{unclaimed[0]} is unknown, or set twice.")
    return settings


def _explain(error: Any) -> str:
    place, message = ".".join(map(str, error["loc"])), error["msg"].removeprefix("Value error, ")
    if error["type"] != "extra_forbidden":
        return f"{place}: {message}" if place else message
    if error["loc"][-1] in Settings.model_fields:
        return f"{error['loc'][-1]} must come above the first line in [brackets]"
    return f"there is no setting called {place}"
