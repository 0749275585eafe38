"""The `course` command. Each verb imports what it needs, so that `--help` is instant."""

import errno
import io
import sys
from collections.abc import Callable

import typer

from course_utils.cli import grading, preparing, publish, studying
from course_utils.errors import CourseError

app = typer.Typer(
    help="From Perceptron to AlexNet: learn, check your work, and teach a class.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
VERBS: dict[str, list[Callable[..., None]]] = {
    "Studying": [studying.lab, studying.check, studying.doctor],
    "Preparing a course": [preparing.new, preparing.build, preparing.release, publish.publish],
    "Grading a class": [grading.grade, grading.mark, grading.return_],
}
for group, verbs in VERBS.items():
    for verb in verbs:
        passes_on = dict.fromkeys(
            ["allow_extra_args", "ignore_unknown_options"], verb is studying.lab
        )
        name = verb.__name__.rstrip("_")
        app.command(name, context_settings=passes_on, rich_help_panel=group)(verb)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a name may not fit the locale
    try:
        app()
    except CourseError as error:
        sys.exit(str(error))
    except OSError as error:
        if error.errno == errno.ENOSPC:
            sys.exit("The disk is full: free some space, and run the same command again.")
        place = error.filename2 or error.filename or "A file"
        sys.exit(f"{place} cannot be used: {error.strerror or error}.")
