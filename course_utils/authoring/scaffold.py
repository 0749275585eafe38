"""Starting an instructor's own course folder, and assignments in it."""

import re
from pathlib import Path

from course_utils import material
from course_utils.checks.assignment import Assignment, all_assignments
from course_utils.errors import CourseError
from course_utils.grading.solution import Solution
from course_utils.pages import PLAIN_TEMPLATES
from course_utils.settings import TEN_WEEKS

SCAFFOLD = material.ROOT / "solutions" / "scaffold"


def start(folder: Path, name: str | None = None) -> list[Path]:
    """Write the settings file if there is none, and the assignment `name`. Nothing is replaced."""
    folder.mkdir(parents=True, exist_ok=True)
    files = _assignment(folder, name) if name else {}
    if not (settings := folder / material.SETTINGS).exists() or not name:
        files[settings] = PLAIN_TEMPLATES.get_template("course.toml").render(weeks=TEN_WEEKS)
    if taken := next(filter(Path.exists, files), None):
        raise CourseError(f"{taken} is there already: edit it.")
    for path, text in files.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
    return list(files)


def _assignment(folder: Path, name: str) -> dict[Path, str]:
    """A copy of an assignment of that name, to change, or else a small one to grow."""
    if not SCAFFOLD.is_dir():
        raise CourseError("Writing an assignment needs the instructor's edition of the course.")
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,60}", name) or name.endswith("_mistakes"):
        raise CourseError("Name it in small letters, digits and underscores, such as a9_rnn.")
    for existing in all_assignments(folder):
        if existing.is_called(name):
            pairs = zip(_files(Assignment(existing.name, folder)), _files(existing), strict=True)
            return {path: source.read_text("utf-8") for path, source in pairs if source.exists()}
        if existing.is_called(name.partition("_")[0]):
            raise CourseError(
                f"{existing.short_name} means {existing.name}: start with another word."
            )
    sources = (SCAFFOLD / file for file in ("worked.ipynb", "mistakes.py", "scheme.py"))
    texts = (source.read_text("utf-8").replace("NAME", name) for source in sources)
    return dict(zip(_files(Assignment(name, folder)), texts, strict=False))


def _files(assignment: Assignment) -> list[Path]:
    return [*Solution(assignment).sources, assignment.notebook, assignment.examples]
