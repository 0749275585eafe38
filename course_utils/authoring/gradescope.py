"""An assignment as a Gradescope autograder: one zip, with the grader and its secret seed in it."""

import re
import secrets
import sys
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

import course_utils
from course_utils.checks.assignment import Assignment, all_assignments
from course_utils.errors import CourseError
from course_utils.grading.autograder import NAME, SEED
from course_utils.grading.solution import Solution

PACKAGE = Path(course_utils.__file__).parent
SCRIPTS = ("setup.sh", "run_autograder")
UNNEEDED = {"anywidget", "ipywidgets", "jupyterlab", "nbval", "pytest", "typer"}
UNIX, FILE, PROGRAM = 3, 0o100644, 0o100755


def write_bundle(assignment: Assignment, path: Path) -> None:
    """A bundle that is already at `path` hands on its seed, so a regrade draws the same cases."""
    entries = _material(assignment) | {
        NAME: assignment.name.encode(),
        SEED: _seed(path),
        "python-version": f"{sys.version_info.major}.{sys.version_info.minor}".encode(),
        "requirements.txt": "".join(f"{line}\n" for line in _requirements()).encode(),
    }
    for script in SCRIPTS:  # read as text, since a checkout on Windows may have other line ends
        entries[script] = (PACKAGE / "templates/gradescope" / script).read_text("utf-8").encode()
    for file in PACKAGE.rglob("*"):
        if file.is_file() and file.parent.name != "__pycache__":
            entries[f"lib/{file.relative_to(PACKAGE.parent).as_posix()}"] = file.read_bytes()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as folder:
            _write_zip(entries, draft := Path(folder, path.name))
            draft.replace(path)
    except OSError as error:
        raise CourseError(f"{path} cannot be written: {error.strerror}.") from None


def _material(assignment: Assignment) -> dict[str, bytes]:
    """Its own files, and the others' public definitions, by which a wrong notebook is known."""
    solution = Solution(assignment)
    own = [assignment.definitions, assignment.examples, solution.notebook, solution.mistakes_file]
    if missing := next((file for file in own if not file.is_file()), None):
        raise CourseError(f"A Gradescope autograder needs {missing}, which is missing.")
    files = [*own, *(other.definitions for other in all_assignments(assignment.root))]
    return {f"{file.parent.name}/{file.name}": file.read_bytes() for file in files}


def _seed(path: Path) -> bytes:
    if not path.exists():
        return secrets.token_hex().encode()
    try:
        with ZipFile(path) as bundle:
            return bundle.read(SEED)
    except (BadZipFile, KeyError, OSError):
        raise CourseError(f"{path} exists, and is no autograder: choose another name.") from None


def _requirements() -> list[str]:
    """At the versions installed here, so that Gradescope marks as `course grade` does."""
    lines = [line for line in metadata.requires("perceptron-to-alexnet") or [] if ";" not in line]
    names = {re.split(r"[^\w.-]", line)[0] for line in lines} - UNNEEDED
    return [f"{name}=={metadata.version(name).partition('+')[0]}" for name in sorted(names)]


def _write_zip(entries: dict[str, bytes], path: Path) -> None:
    path.touch(0o600)
    with ZipFile(path, "w") as bundle:
        for name, content in sorted(entries.items()):
            entry = ZipInfo(name)
            entry.create_system = UNIX
            entry.external_attr = (PROGRAM if name in SCRIPTS else FILE) << 16
            bundle.writestr(entry, content, ZIP_DEFLATED, compresslevel=1)
