"""The verbs that take a class from its submissions to its marks."""

from dataclasses import astuple
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from course_utils.cli.options import CourseFolder
from course_utils.grading.limits import Limits

MARKS = "marks"


def _limit(name: str, meaning: str = "For each submission.", **bounds: Any) -> Any:
    default = f"as last time, or {getattr(Limits, name):g}"
    return Option(help=meaning, show_default=default, rich_help_panel="Limits", **bounds)


def grade(
    assignment: Annotated[str, Argument(help="Such as a2 or a2_softmax.")],
    paths: Annotated[
        list[Path] | None,
        Argument(
            metavar="[PATH]...", help="Downloads, notebooks, folders or zips; none to regrade."
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The marks folder. By default, such as marks/a2.")
    ] = None,
    course: CourseFolder = None,
    workers: Annotated[int, Option(min=0, help="How many at a time; 0 for one a core.")] = 0,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the submissions on this Dask cluster.")
    ] = None,
    trust: Annotated[bool, Option("--trust", help="Run the submissions with no sandbox.")] = False,
    time_factor: Annotated[
        float | None, _limit("time_factor", "Multiplies every time limit.", min=0.01, max=1000)
    ] = None,
    memory_mb: Annotated[int | None, _limit("memory_mb", min=200)] = None,
    disk_mb: Annotated[int | None, _limit("disk_mb", min=1)] = None,
    processes: Annotated[int | None, _limit("processes", min=1)] = None,
    threads: Annotated[int | None, _limit("threads", min=16)] = None,
    reply_mb: Annotated[int | None, _limit("reply_mb", "For each result.", min=1)] = None,
) -> None:
    """Grade a class. Running it again grades only what has changed."""
    from course_utils.checks.assignment import find_assignment
    from course_utils.cli.output import print_register, progress_bar
    from course_utils.grading.batch import grade_class
    from course_utils.grading.marks.folder import remembered_limits
    from course_utils.grading.pool import Options
    from course_utils.settings import load_settings

    settings, found = load_settings(course), find_assignment(assignment, course)
    out = out or _marks_folder(settings.folder) / found.short_name
    given: tuple[Any, ...] = time_factor, memory_mb, disk_mb, processes, threads, reply_mb
    limits = (new or old for new, old in zip(given, astuple(remembered_limits(out)), strict=True))
    options = Options(workers, Limits(*limits), trust, scheduler)
    with progress_bar() as progress:
        register = grade_class(found, paths or [], out, options, progress, settings)
    print_register(register)


def mark(
    folder: Annotated[Path, Argument(metavar="DIR", help="A marks folder, such as marks/a2.")],
    sheet: Annotated[Path | None, Argument(help="By default, its own marking.csv.")] = None,
    course: CourseFolder = None,
) -> None:
    """Take in a spreadsheet of marks, comments and overrides."""
    from course_utils.cli.output import print_register
    from course_utils.grading.marks.folder import enter_sheet
    from course_utils.settings import load_settings

    changed, register = enter_sheet(folder, sheet, load_settings(course))
    print(f"{changed} {'mark' if changed == 1 else 'marks'} entered.")
    print_register(register)


def return_(
    folder: Annotated[
        Path | None,
        Argument(metavar="[DIR]", help="One marks folder or, by default, all in marks/."),
    ] = None,
    into: Annotated[
        Path | None,
        Option(metavar="FILE", help="Your Canvas gradebook export or Moodle worksheet."),
    ] = None,
    course: CourseFolder = None,
) -> None:
    """Write the totals, and a file of final marks to import into Canvas or Moodle."""
    from course_utils.cli.output import print_fillings
    from course_utils.grading.marks.returning import TOTALS, UPLOAD, return_marks
    from course_utils.settings import load_settings

    settings = load_settings(course)
    folder = folder or _marks_folder(settings.folder)
    print_fillings(return_marks(folder, into, settings))
    print(f"The totals are in {folder / TOTALS}." + f" Import {folder / UPLOAD}." * bool(into))


def _marks_folder(course: Path | None) -> Path:
    return Path(MARKS) if course in (None, Path.cwd()) else Path(course or "", MARKS)
