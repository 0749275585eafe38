"""The verbs that make what students get."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from course_utils import material
from course_utils.cli.options import CourseFolder
from course_utils.errors import CourseError


def new(
    name: Annotated[
        str | None,
        Argument(metavar="[ASSIGNMENT]", help="A new name, such as a9_rnn, or one to change."),
    ] = None,
    course: CourseFolder = None,
) -> None:
    """Start a course folder with its settings file, or an assignment of your own in it."""
    from course_utils.authoring.scaffold import start

    written = start(course or material.own_folder() or Path(), name)
    print(*(f"Wrote {path}." for path in written), sep="\n")
    if name:
        print(f"After each edit, run `course build {name}`.")


def build(
    names: Annotated[list[str] | None, Argument(metavar="[ASSIGNMENT]...")] = None,
    check: Annotated[bool, Option("--check", help="Only verify that they are current.")] = False,
    gradescope: Annotated[
        Path | None, Option(metavar="ZIP", help="Write one assignment's Gradescope autograder.")
    ] = None,
    course: CourseFolder = None,
) -> None:
    """Generate the students' assignments from the worked solutions, and prove their checks."""
    from course_utils.authoring import build as building
    from course_utils.checks.assignment import all_assignments, find_assignment

    root = material.own_folder(course) or material.ROOT
    own = [assignment for assignment in all_assignments(course) if assignment.root == root]
    chosen = [find_assignment(name, course) for name in names] if names else own
    if gradescope:
        from course_utils.authoring.gradescope import write_bundle

        if len(names or []) != 1:
            raise CourseError("An autograder is for one assignment: name it, such as a2.")
        building.require_built(chosen[0])
        write_bundle(chosen[0], gradescope)
        print(f"Wrote {gradescope}. It holds the solution: keep it from students.")
        return
    if not chosen:
        print(f"{root} has no assignments of its own: `course new NAME` starts one.")
    for assignment in chosen:
        if not check:
            building.build(assignment)
        elif stale := building.what_is_stale(assignment):
            raise CourseError(f"assignments/{stale} is out of date: run `course build`.")
        print(f"{assignment.name} is {'current' if check else 'built'}.")


def release(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to write it, beside DIR.zip.")],
    week: Annotated[int | None, Option(min=1, help="Leave out what comes after this week.")] = None,
    install_from: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Where you will put the zip. Adds a set-up cell for Colab."),
    ] = None,
    course: CourseFolder = None,
) -> None:
    """Write the student edition, which holds no solutions."""
    from course_utils.authoring.release import write_release
    from course_utils.settings import load_settings

    edition = write_release(folder, load_settings(course), week, install_from)
    print(f"Wrote {folder} and {edition.archive.name}, with {', '.join(edition.notebooks)}.")
    if edition.unplanned:
        print(f"Left out, as they are in no week of the settings: {', '.join(edition.unplanned)}.")
