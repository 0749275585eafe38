"""Where the lessons, assignments and solutions are."""

import os
from pathlib import Path

from course_utils.errors import CourseError

_BESIDE_PACKAGE = Path(__file__).resolve().parent.parent
_INSTALLED = _BESIDE_PACKAGE / "course_material"

# A wheel installs the material in a folder of its own. In a checkout it is at the top.
ROOT = _INSTALLED if _INSTALLED.is_dir() else _BESIDE_PACKAGE
SETTINGS = "course.toml"
VARIABLE = "COURSE_FOLDER"  # how `course lab --course DIR` tells its notebooks


def own_folder(given: Path | None = None) -> Path | None:
    """An instructor's own folder: the one given, or the nearest above us with a settings file."""
    if named := given or os.environ.get(VARIABLE):
        if not Path(named).is_dir():
            raise CourseError(f"There is no course folder at {named}: `course new` starts one.")
        return Path(named).resolve()
    here = Path.cwd()
    return next((folder for folder in [here, *here.parents] if (folder / SETTINGS).is_file()), None)


def find(pattern: str, course: Path | None = None) -> list[Path]:
    """The built-in files that match, and the instructor's own, which replace their namesakes."""
    roots = filter(None, [ROOT, own_folder(course)])
    found = {path.name: path for root in roots for path in root.glob(pattern)}
    return [found[name] for name in sorted(found) if not name.startswith(".")]


def handouts(course: Path | None = None) -> list[Path]:
    """The notebooks that students get."""
    return [*find("notebooks/*.ipynb", course), *find("assignments/*.ipynb", course)]
