"""The student edition: an installable folder, and its zip, copied from an allow-list."""

import hashlib
import json
import re
from collections import defaultdict
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import nbformat

import course_utils
from course_utils import material
from course_utils.authoring.build import require_built
from course_utils.checks.assignment import Assignment, all_assignments
from course_utils.errors import CourseError
from course_utils.grading.reader import defined_names, read_cells
from course_utils.pages import PLAIN_TEMPLATES
from course_utils.settings import Settings

PACKAGE = Path(course_utils.__file__).parent
PACKAGE_FILES = ("**/*.py", "py.typed", "templates/*.html", "data/files/*", "demos/*.*")
FOR_TESTS = ("nbval", "pytest")
MANIFEST = ".release.json"  # the hash of each file, so that the next release replaces only ours
SET_UP = """\
# On Colab, this installs the course. Anywhere else it does nothing.
import subprocess
import sys

if "google.colab" in sys.modules:
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--", {!r}], check=True)"""


@dataclass(frozen=True)
class Edition:
    archive: Path
    notebooks: list[str]
    unplanned: list[str]  # left out, since they are in no week


def write_release(
    folder: Path, settings: Settings, week: int | None = None, install_from: str | None = None
) -> Edition:
    """The whole course or, given a week, its notebooks up to the end of that week."""
    if week and week > len(settings.weeks):
        raise CourseError(f"There are {len(settings.weeks)} weeks: leave out --week for them all.")
    assignments = all_assignments(settings.folder)
    lessons = material.find("notebooks/*.ipynb", settings.folder)
    notebooks, unplanned = [*lessons, *(assignment.notebook for assignment in assignments)], []
    if week:
        weeks = _weeks(notebooks, settings)
        unplanned = [path.stem for path in notebooks if path not in weeks]
        notebooks = [path for path in notebooks if weeks.get(path, week + 1) <= week]

    files = _material(notebooks, assignments, install_from)
    for path in (path for pattern in PACKAGE_FILES for path in PACKAGE.glob(pattern)):
        files[path.relative_to(PACKAGE.parent).as_posix()] = path.read_bytes()
    hashes = {name: _hash(content) for name, content in files.items()}
    for name, content in _packaging(hashes, week, install_from).items():
        files[name], hashes[name] = content, _hash(content)
    files[MANIFEST] = json.dumps(hashes, sort_keys=True).encode()
    folder = folder.resolve()
    archive = folder.with_name(f"{folder.name}.zip")
    _write(files, folder, archive)
    return Edition(archive, [path.stem.partition("_")[0] for path in notebooks], unplanned)


def _weeks(notebooks: list[Path], settings: Settings) -> dict[Path, int]:
    weeks: dict[Path, int] = {}
    for week, names in enumerate(settings.weeks, 1):
        for name in names:
            found = [path for path in notebooks if name in (path.stem, path.stem.partition("_")[0])]
            if not found and "weeks" in settings.model_fields_set:
                raise CourseError(
                    f"Week {week} of the settings has {name!r}, which is no notebook."
                )
            weeks = dict.fromkeys(found, week) | weeks
    return weeks


def _material(
    notebooks: list[Path], assignments: list[Assignment], install_from: str | None
) -> dict[str, bytes]:
    code = {
        path: "\n".join(read_cells(path.read_bytes()).values())
        for path in notebooks
        if path.exists()
    }
    lessons = {p: defined_names(code[p]) for p in code if p.parent.name == "notebooks"}
    paths = list(notebooks)
    for assignment in assignments:
        # The first lesson shows what a check looks like, before its assignment is given out.
        call = f'Checker("{assignment.name}")'
        if assignment.notebook in notebooks or any(call in source for source in code.values()):
            require_built(assignment)
            paths += [assignment.definitions, assignment.examples]
        for path, defined in lessons.items():
            if len(defined & assignment.exercises.keys()) > len(assignment.exercises) / 2:
                raise CourseError(f"{path} answers {assignment.name}: move it out of the lessons.")
    return {f"{path.parent.name}/{path.name}": _content(path, install_from) for path in paths}


def _content(path: Path, install_from: str | None) -> bytes:
    if not install_from or path.suffix != ".ipynb":
        return path.read_bytes()
    notebook = nbformat.convert(nbformat.read(path, as_version=4), 4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(SET_UP.format(install_from), id="set-up"))
    return nbformat.writes(notebook).encode()


def _packaging(hashes: dict[str, str], week: int | None, address: str | None) -> dict[str, bytes]:
    installed = metadata.distribution("perceptron-to-alexnet")
    requirements = defaultdict(list)
    for line in installed.requires or []:
        requirement, *extra = re.split(
            r"(?:;| and) extra == ['\"](\w+)['\"]", line.replace('"', "'")
        )
        if not requirement.startswith(FOR_TESTS):
            requirements["".join(extra)].append(requirement)
    # A version of its own, or pip would take a later release for the one that it has.
    content = _hash("".join(hashes[name] for name in sorted(hashes)).encode())[:8]
    version = f"{installed.version.partition('+')[0]}+r{content}"
    project = PLAIN_TEMPLATES.get_template("release/pyproject.txt").render(
        version=version, python=installed.metadata["Requires-Python"], requirements=requirements
    )
    readme = PLAIN_TEMPLATES.get_template("release/README.md").render(
        week=week, install_from=address
    )
    licence = installed.read_text("licenses/LICENSE")
    assert licence
    return {
        "pyproject.toml": project.encode(),
        "README.md": readme.encode(),
        "LICENSE": licence.encode(),
    }


def _write(files: dict[str, bytes], folder: Path, archive: Path) -> None:
    """Only what an earlier release wrote is replaced or removed."""
    if (folder / MANIFEST).exists():
        earlier = json.loads((folder / MANIFEST).read_bytes())
    elif folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
        raise CourseError(
            f"{folder} has files in it, and is no earlier release: name a new folder."
        )
    else:
        earlier = {}
    for name in (earlier.keys() | files.keys()) - {MANIFEST}:
        if (folder / name).exists():
            content = (folder / name).read_bytes()
            if _hash(content) != earlier.get(name) and content != files.get(name):
                raise CourseError(
                    f"{folder / name} has been edited: move it, or name a new folder."
                )
    if archive.exists() and not _is_release(archive):
        raise CourseError(f"{archive} exists, and is no earlier release: choose another name.")

    for name in earlier.keys() - files.keys():
        (folder / name).unlink(missing_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    with ZipFile(draft := folder / ".draft", "w", ZIP_DEFLATED) as packed:
        for name in sorted(files):
            is_packed = name.endswith((".npz", ".png", ".jpg"))
            packed.write(
                folder / name, f"{folder.name}/{name}", compresslevel=0 if is_packed else 6
            )
    draft.replace(archive)


def _is_release(archive: Path) -> bool:
    try:
        with ZipFile(archive) as packed:
            return any(name.endswith(f"/{MANIFEST}") for name in packed.namelist())
    except BadZipFile:
        return False


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
