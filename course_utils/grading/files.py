"""The files under the paths that a grader names, inside folders and zips. Nothing is unpacked."""

import io
import os
import threading
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from zipfile import ZipFile, ZipInfo

from course_utils.errors import CourseError
from course_utils.grading.reader import MAX_FILE_MB
from course_utils.grading.status import Status, Ungradable

NOTEBOOKS = (".ipynb", ".ipynb.json", ".ipynb.txt")  # some browsers add an ending of their own
OTHER_WORK = (
    ".py", ".html", ".htm", ".pdf", ".doc", ".docx",
    ".zip", ".rar", ".7z", ".tar", ".tar.gz", ".tgz",
)  # fmt: skip
PERHAPS_NOTEBOOKS = (".json", ".txt", "")  # these count if their content says so
ENDINGS = NOTEBOOKS + OTHER_WORK + PERHAPS_NOTEBOOKS
IGNORED = ("__MACOSX", "__pycache__", "site-packages")  # and every name that starts with a dot
GRADEBOOK, FEEDBACK = "gradebook.sqlite", "feedback"  # what grading leaves in its own folder
RECORDS = GRADESCOPE_RECORD, NBGRADER_RECORD = "submission_metadata.yml", "timestamp.txt"
MAX_ZIP_DEPTH = 3
MAX_UNPACKED_GB = 20
_UNZIPPING = threading.RLock()


@dataclass(frozen=True)
class File:
    path: PurePosixPath  # absolute, with a zip counted as a folder
    root: PurePosixPath  # where the grader pointed
    modified: tuple[int, ...]
    read: Callable[[], bytes]  # or raises `Ungradable`

    @property
    def is_notebook(self) -> bool:
        return not self.path.name.lower().endswith(OTHER_WORK)

    @property
    def is_record(self) -> bool:
        """Whether it is a learning system's account of the files beside it."""
        return self.path.name in RECORDS

    @property
    def shown(self) -> str:
        return str(self.path.relative_to(self.root.parent))


def find_files(given: Path, records: bool = False) -> Iterator[File]:
    """Whatever may be a student's work at or under `given` and, if asked, the records of it."""
    if not given.exists():
        raise CourseError(f"There is no file or folder at {given}.")
    top = given.resolve() if given.is_dir() else given.parent.resolve() / given.name
    return (f for f in _candidates(top) if (records if f.is_record else _is_work(f)))


def printable(text: str) -> str:
    """A file's name as text: accents composed, and stray bytes and control characters escaped."""
    composed = unicodedata.normalize("NFC", text)
    hidden = ("Cc", "Cs")
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in hidden else c for c in composed)


def _is_work(file: File) -> bool:
    if file.path == file.root or file.path.name.lower().endswith(NOTEBOOKS + OTHER_WORK):
        return True
    try:
        content = file.read()
    except Ungradable as error:
        return error.status is Status.UNREADABLE
    return b'"cells"' in content and b'"cell_type"' in content


def _candidates(top: Path) -> Iterator[File]:
    for path in _walk(top) if top.is_dir() else [top]:
        saved = datetime.fromtimestamp(path.lstat().st_mtime)
        modified = (*saved.timetuple()[:6], saved.microsecond)  # as a zip gives it, but finer
        file = partial(
            File, PurePosixPath(path.as_posix()), PurePosixPath(top.as_posix()), modified
        )
        if path != top and path.is_symlink():  # it might point at the solutions
            yield file(_refusal(Status.UNREADABLE, "This is a link, and not the file itself."))
        elif path.suffix.lower() == ".zip":
            yield from _inside(file(partial(read_file, path)), partial(ZipFile, path), 1)
        else:
            yield file(partial(read_file, path))


def read_file(path: Path) -> bytes:
    if not path.is_file():
        raise Ungradable(Status.UNREADABLE, f"There is no file at {path}.")
    return _read(path.stat().st_size, path.read_bytes)


def _walk(top: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise CourseError(f"The folder {error.filename} cannot be read: {error.strerror}.")

    for folder, folders, names in os.walk(top, onerror=refuse):
        ours = FEEDBACK if GRADEBOOK in names else None
        folders[:] = sorted(name for name in folders if not _ignored(name) and name != ours)
        links = [name for name in folders if Path(folder, name).is_symlink()]
        yield from (Path(folder, name) for name in [*sorted(filter(_may_be_work, names)), *links])


def _inside(archive: File, open_zip: Callable[[], ZipFile], depth: int) -> list[File]:
    """The work in a zip. A zip that yields none stands for itself, with the reason."""

    def itself(status: Status, reason: str) -> list[File]:
        return [replace(archive, read=_refusal(status, reason))]

    if depth > MAX_ZIP_DEPTH:
        return itself(Status.TOO_LARGE, f"Zips are nested more than {MAX_ZIP_DEPTH} deep.")
    try:
        entries = _opened(open_zip).infolist()
    except Ungradable as error:
        return itself(error.status, str(error))
    except Exception:  # each kind of compression has errors of its own
        return itself(Status.UNREADABLE, "The zip is cut off or damaged.")
    if sum(entry.file_size for entry in entries) > MAX_UNPACKED_GB * 10**9:
        return itself(Status.TOO_LARGE, f"The zip unpacks to over {MAX_UNPACKED_GB} GB.")

    files = []
    for entry in entries:
        parts = [p for p in _name_of(entry).split("/") if p not in ("", ".", "..")]
        if entry.is_dir() or not parts or any(map(_ignored, parts)) or not _may_be_work(parts[-1]):
            continue
        read = partial(_read, entry.file_size, partial(_extract, open_zip, entry))
        file = File(archive.path.joinpath(*parts), archive.root, entry.date_time, read)
        is_zip = parts[-1].lower().endswith(".zip")
        files += _inside(file, partial(_open_inner, read), depth + 1) if is_zip else [file]
    if work := [file for file in files if not file.is_record and _is_work(file)]:
        return work + [file for file in files if file.is_record]
    return itself(Status.NOT_A_NOTEBOOK, "The zip holds no notebook.")


def _name_of(entry: ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and old Windows tools use backslashes."""
    name = entry.filename.replace("\\", "/")
    with suppress(UnicodeError):
        return name.encode("cp437").decode()
    return name


@lru_cache(maxsize=8)
def _opened(open_zip: Callable[[], ZipFile]) -> ZipFile:
    """Opening a zip reads its whole index, so the latest few are kept open."""
    return open_zip()


def _open_inner(read: Callable[[], bytes]) -> ZipFile:
    return ZipFile(io.BytesIO(read()))


def _extract(open_zip: Callable[[], ZipFile], entry: ZipInfo) -> bytes:
    with _UNZIPPING, _opened(open_zip).open(entry) as member:
        return member.read(entry.file_size + 1)  # in case the stated size is a lie


def _read(size: int, read: Callable[[], bytes]) -> bytes:
    if size > MAX_FILE_MB * 10**6:
        reason = f"The file is over the limit of {MAX_FILE_MB} MB: clear its outputs."
        raise Ungradable(Status.TOO_LARGE, reason)
    try:
        return read()
    except Exception as error:
        raise Ungradable(Status.UNREADABLE, f"The file cannot be read: {error}.") from None


def _refusal(status: Status, reason: str) -> Callable[[], bytes]:
    def read() -> bytes:
        raise Ungradable(status, reason)

    return read


def _ignored(name: str) -> bool:
    return name.startswith(".") or name in IGNORED


def _may_be_work(name: str) -> bool:
    is_known = name.lower().endswith(NOTEBOOKS + OTHER_WORK) or name in RECORDS
    return not _ignored(name) and (is_known or Path(name).suffix.lower() in PERHAPS_NOTEBOOKS)
