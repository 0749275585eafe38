"""A student's own copy of the lessons and assignments."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

from course_utils import material
from course_utils.errors import CourseError

START_PAGE = "notebooks/00_start.ipynb"
LEDGER = ".course-files.json"  # the hash of each file as it was handed out


@dataclass
class Changes:
    copied: list[str] = field(default_factory=list)
    newer_versions: list[str] = field(default_factory=list)  # put beside files that were edited


def fill_workspace(workspace: Path, course: Path | None = None) -> Changes:
    """Copy in what is missing, and update what is untouched. An edited file is never written."""
    if workspace.resolve() in (material.ROOT, material.own_folder(course)):
        raise CourseError("That folder holds the course's originals: name another to work in.")
    ledger, changes = _read_ledger(workspace / LEDGER), Changes()
    for source in material.handouts(course):
        name, content = f"{source.parent.name}/{source.name}", source.read_bytes()
        target, current = workspace / name, _hash(content)
        theirs = _hash(target.read_bytes()) if target.exists() else None
        if theirs != current and theirs in (None, ledger.get(name)):
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
            changes.copied.append(name)
        elif current not in (theirs, ledger.get(name, current)):
            beside = target.with_stem(f"{target.stem}-new-{current[:6]}")
            if not beside.exists():
                beside.write_bytes(content)
                changes.newer_versions.append(beside.relative_to(workspace).as_posix())
        ledger[name] = current
    (workspace / LEDGER).write_text(json.dumps(ledger, indent=1))
    return changes


def _read_ledger(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}  # then every file that is there counts as edited


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
