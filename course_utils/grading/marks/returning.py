"""The end of an assignment or a term: totals, and a file to import into the learning system."""

from contextlib import ExitStack
from pathlib import Path

from course_utils.errors import CourseError
from course_utils.grading.files import GRADEBOOK
from course_utils.grading.marks import sheet
from course_utils.grading.marks.export import export, replace_file
from course_utils.grading.marks.folder import open_marks
from course_utils.grading.marks.totals import format_totals
from course_utils.grading.marks.upload import Filling, fill_in
from course_utils.settings import Settings

TOTALS, UPLOAD = "totals.csv", "upload.csv"


def return_marks(folder: Path, into: Path | None, settings: Settings) -> list[Filling]:
    """Write both in `folder`, which is one assignment's marks folder or holds several."""
    books = sorted(folder.glob(GRADEBOOK)) or sorted(folder.glob(f"*/{GRADEBOOK}"))
    if not books:
        raise CourseError(f"There are no marks in {folder}: `course grade` makes them.")
    if into and into.resolve() in [(folder / name).resolve() for name in (TOTALS, UPLOAD)]:
        raise CourseError(f"{into} would be overwritten: give your export another name.")
    with ExitStack() as stack:
        registers = [stack.enter_context(open_marks(book.parent, settings)) for book in books]
        seen: dict[str, Path] = {}
        for register in registers:
            own, name = register.gradebook.folder, register.assignment.name
            if seen.setdefault(name, own) != own:
                raise CourseError(f"{seen[name]} and {own} both hold marks for {name}: move one.")
            if sheet.is_edited(register.gradebook):
                raise CourseError(
                    f"{own / sheet.SHEET} has changed: first run `course mark {own}`."
                )
        text, fillings = fill_in(into, registers) if into else ("", [])
        for register in registers:
            export(register)  # the settings may have changed since the feedback was written
        replace_file(folder / TOTALS, format_totals(registers))
        if into:
            replace_file(folder / UPLOAD, text)
    return fillings
