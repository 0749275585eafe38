"""The verbs that everyone uses."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from course_utils import material
from course_utils.cli.options import CourseFolder


def lab(
    context: typer.Context,
    folder: Annotated[str, Argument(metavar="[DIR]", help="Your workspace.")] = "my-course",
    course: CourseFolder = None,
) -> None:
    """Open the course in JupyterLab. Your edits are never overwritten.

    Other options, such as --no-browser or --port=9000, go to JupyterLab.
    """
    from course_utils.authoring.workspace import START_PAGE, fill_workspace

    options = context.args
    if folder.startswith("-"):
        folder, options = "my-course", [folder, *options]
    changes = fill_workspace(Path(folder), course)
    if own := material.own_folder(course):
        os.environ[material.VARIABLE] = str(own)
    print(f"Your workspace is {Path(folder).resolve()}: {len(changes.copied)} notebooks copied in.")
    for name in changes.newer_versions:
        print(f"A notebook that you edited has a newer version, now beside yours: {name}")
    command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={Path(folder).resolve()}"]
    command += [f"--LabApp.default_url=/lab/tree/{START_PAGE}", *options]
    sys.stdout.flush()
    if os.name == "posix":
        os.execv(sys.executable, command)  # so that Ctrl-C is JupyterLab's to handle
    raise typer.Exit(subprocess.call(command))


def check(
    notebook: Annotated[Path, Argument(help="Your saved assignment.")], course: CourseFolder = None
) -> None:
    """Check your notebook from a clean start, as the grader will run it."""
    from course_utils.cli.output import print_report
    from course_utils.grading.judge import check_notebook

    print_report(check_notebook(notebook, course))


def doctor() -> None:
    """Report versions, devices, data and sandbox, with the fix for each problem."""
    from course_utils.authoring.doctor import examine
    from course_utils.cli.output import print_findings

    findings = list(examine())
    print_findings(findings)
    raise typer.Exit(any(finding.fix and finding.is_fatal for finding in findings))
