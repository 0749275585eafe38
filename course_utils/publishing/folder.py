"""Updating a folder without touching a file that someone else wrote or changed."""

import hashlib
import shutil
from pathlib import Path

from course_utils.errors import CourseError

RECORD = ".published"  # a line for each file that we wrote: its hash and its name


def update_folder(folder: Path, fresh: Path) -> None:
    """Copy `fresh` in, and remove what an earlier run wrote and this one does not."""
    record = folder / RECORD
    old = set(record.read_text(encoding="utf-8").splitlines()) if record.exists() else set()
    names = [path.relative_to(fresh).as_posix() for path in fresh.rglob("*") if path.is_file()]
    new = {_line(fresh, name) for name in names}
    ours = old | new

    def is_ours(name: str) -> bool:
        is_inside = (folder / name).resolve() == folder.resolve() / name  # no link, and no ".."
        return is_inside and (folder / name).is_file() and _line(folder, name) in ours

    for name in sorted(names):
        path = folder / name
        if (path.exists() or path.is_symlink()) and not is_ours(name):
            raise CourseError(
                f"Publishing would overwrite {path}, which it did not write or which has been "
                "changed since: move that file, or choose another folder."
            )
    folder.mkdir(parents=True, exist_ok=True)
    _write(record, ours)  # first, so that an interrupted run can be repeated
    shutil.copytree(fresh, folder, dirs_exist_ok=True)
    for name in filter(is_ours, {line.partition("  ")[2] for line in old} - set(names)):
        (folder / name).unlink()
    _write(record, new)


def _line(folder: Path, name: str) -> str:
    return f"{hashlib.sha256((folder / name).read_bytes()).hexdigest()}  {name}"


def _write(record: Path, lines: set[str]) -> None:
    record.write_text("".join(f"{line}\n" for line in sorted(lines)), encoding="utf-8")
