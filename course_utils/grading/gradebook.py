"""The gradebook: one SQLite file with the secret seed, each student's code, results and marks."""

import json
import secrets
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, astuple, dataclass, field, replace
from pathlib import Path

from course_utils.checks.verdict import Outcome, Verdict
from course_utils.errors import CourseError
from course_utils.grading.judge import Report
from course_utils.grading.lms.origin import Origin
from course_utils.grading.status import Status

# The statements that lead to each version of the format from the one before.
FORMATS = (
    (
        "CREATE TABLE course (assignment TEXT NOT NULL, secret BLOB NOT NULL)",
        """CREATE TABLE students (
            student TEXT PRIMARY KEY, file TEXT NOT NULL, note TEXT NOT NULL,
            submission TEXT NOT NULL, source TEXT NOT NULL, replaced TEXT NOT NULL
        )""",
        """CREATE TABLE results (
            submission TEXT NOT NULL, checks TEXT NOT NULL, status TEXT NOT NULL,
            report TEXT NOT NULL, PRIMARY KEY (submission, checks)
        )""",
    ),
    (
        "ALTER TABLE students ADD origin TEXT NOT NULL DEFAULT '{}'",
        "CREATE TABLE code (submission TEXT PRIMARY KEY, cells TEXT NOT NULL)",
        "CREATE TABLE superseded (student TEXT, submission TEXT, UNIQUE (student, submission))",
        """CREATE TABLE marks (
            student TEXT NOT NULL, item TEXT NOT NULL, basis TEXT NOT NULL, value TEXT NOT NULL,
            comment TEXT NOT NULL, PRIMARY KEY (student, item)
        )""",
        "CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
        "INSERT INTO facts SELECT 'checks', checks FROM results ORDER BY rowid DESC LIMIT 1",
    ),
)
PENDING = Report(Status.PENDING, notes=["Not yet graded with the current checks: grade it again."])


@dataclass(frozen=True)
class Entry:
    """What a student last handed in. It has no file if they have only been given a score."""

    student: str
    file: str
    note: str
    submission: str  # the hash of the file
    source: str  # its whole path
    replaced: str = ""  # the path of a different file that this student had before
    origin: Origin = field(default_factory=Origin)

    @property
    def remarks(self) -> str:
        return f"{self.note} {self.replaced and f'It replaces {self.replaced}.'}".strip()


@dataclass(frozen=True)
class Mark:
    """What a person has entered for one item of one student's work."""

    student: str
    item: str
    basis: str  # the hash of what they were looking at
    value: str  # a number, "EX", or nothing
    comment: str


@dataclass(frozen=True)
class Gradebook:
    """A result counts only for the file and the checks whose hashes it carries."""

    database: sqlite3.Connection
    folder: Path
    assignment: str
    secret: bytes

    def __getitem__(self, fact: str) -> str:
        """Something that is remembered between runs, such as the current checks' hash."""
        row = self.database.execute("SELECT value FROM facts WHERE name = ?", [fact]).fetchone()
        return row[0] if row else ""

    def __setitem__(self, fact: str, value: str) -> None:
        if value != self[fact]:
            with self.database:
                self.database.execute("REPLACE INTO facts VALUES (?, ?)", (fact, value))

    def entries(self) -> list[Entry]:
        """In order of arrival."""
        rows = self.database.execute("SELECT * FROM students ORDER BY rowid")
        return [Entry(*row[:-1], Origin(**json.loads(row[-1]))) for row in rows]  # type: ignore

    def enter(
        self,
        entries: Sequence[Entry],
        anonymous: Collection[str] = (),
        picked: Collection[str] = (),
    ) -> None:
        """Add or replace these students' files.

        An `anonymous` name's file is never replaced. A file that a later one has replaced comes
        back only if its source is among those `picked` out one by one.
        """
        with self.database:
            self._follow_renaming(entries)
            current = {entry.student: entry for entry in self.entries()}
            sources = {entry.source for entry in entries}
            for entry in entries:
                old = current.get(entry.student)
                if old and old.submission == entry.submission:
                    entry = replace(entry, origin=entry.origin.after(old.origin))
                if old and old.source != entry.source:
                    if entry.source not in picked and self._is_outdated(entry, old):
                        continue
                    is_other = old.submission != entry.submission
                    if is_other and entry.student in anonymous and old.source not in sources:
                        raise CourseError(
                            f"Nothing says whose {entry.file} is, and the gradebook has another "
                            "file of that name: name it after its student."
                        )
                    entry = replace(entry, replaced=old.file if is_other else old.replaced)
                elif old:
                    entry = replace(entry, replaced=old.replaced)
                self._store(entry, old, is_arrival=entry.source in picked)
                current[entry.student] = entry

    def _store(self, entry: Entry, old: Entry | None, is_arrival: bool) -> None:
        values = [*astuple(entry)[:-1], json.dumps(asdict(entry.origin))]
        place = "(SELECT rowid FROM students WHERE student = ?1)"
        if old and old.submission != entry.submission:
            earlier = old.student, old.submission
            self.database.execute("REPLACE INTO superseded VALUES (?, ?)", earlier)
        if not old or old.submission != entry.submission or is_arrival:
            place = "(SELECT max(rowid) + 1 FROM students)"
        columns = "rowid, student, file, note, submission, source, replaced, origin"
        query = f"REPLACE INTO students ({columns}) VALUES ({place}, ?1, ?2, ?3, ?4, ?5, ?6, ?7)"
        self.database.execute(query, values)

    def amend(self, entry: Entry) -> None:
        """Store it in the same place in the order, or at the end if it is new."""
        with self.database:
            query = "SELECT 1 FROM students WHERE student = ?"
            is_known = self.database.execute(query, [entry.student]).fetchone()
            self._store(entry, entry if is_known else None, is_arrival=False)

    def remove(self, student: str) -> None:
        with self.database:
            for table in ("students", "marks", "superseded"):
                self.database.execute(f"DELETE FROM {table} WHERE student = ?", [student])

    def _is_outdated(self, entry: Entry, old: Entry) -> bool:
        query = "SELECT 1 FROM results WHERE submission = ? AND status = ?"
        if self.database.execute(query, (old.submission, Status.WRONG_ASSIGNMENT)).fetchone():
            return False
        if entry.origin.system == old.origin.system and entry.origin.sequence:
            return entry.origin.sequence < old.origin.sequence
        query = "SELECT 1 FROM superseded WHERE student = ? AND submission = ?"
        was_replaced = self.database.execute(query, (entry.student, entry.submission)).fetchone()
        return bool(was_replaced) and entry.submission != old.submission

    def _follow_renaming(self, entries: Sequence[Entry]) -> None:
        """A file or an account that now goes by another name takes its marks along."""
        students = {entry.student for entry in entries}
        files = {e.source: e for e in entries}
        accounts = {(e.origin.system, e.origin.number): e for e in entries if e.origin.number}
        for old in self.entries():
            heir = files.get(old.source)
            if old.origin.system:  # its file may be a group's, and so another person's too
                same_file = heir if heir and not heir.origin.system else None
                heir = accounts.get((old.origin.system, old.origin.number), same_file)
            if heir and old.student not in students:
                for table in ("marks", "superseded"):
                    query = f"UPDATE OR IGNORE {table} SET student = ? WHERE student = ?"
                    self.database.execute(query, (heir.student, old.student))
                self.database.execute("DELETE FROM students WHERE student = ?", [old.student])

    def keep_code(self, code: Iterable[tuple[str, str]]) -> None:
        """By the hash of each file, what is needed to grade it again without the file."""
        with self.database:
            self.database.executemany("REPLACE INTO code VALUES (?, ?)", code)

    def has_code(self, submission: str) -> bool:
        query = "SELECT 1 FROM code WHERE submission = ?"
        return self.database.execute(query, [submission]).fetchone() is not None

    def ungraded_code(self) -> dict[str, str]:
        query = """SELECT submission, cells FROM students JOIN code USING (submission)
            WHERE submission NOT IN
                (SELECT submission FROM results WHERE checks = ? AND status != ?)
            ORDER BY students.rowid"""
        return dict(self.database.execute(query, (self["checks"], Status.GRADER_ERROR)))

    def record(self, submission: str, report: Report) -> None:
        with self.database:
            values = submission, self["checks"], report.status, json.dumps(asdict(report))
            self.database.execute("REPLACE INTO results VALUES (?, ?, ?, ?)", values)

    def report(self, submission: str) -> Report:
        query = "SELECT report FROM results WHERE submission = ? AND checks = ?"
        row = self.database.execute(query, (submission, self["checks"])).fetchone()
        return _load(row[0]) if row else PENDING

    def marks(self) -> list[Mark]:
        """In order of entry."""
        return [Mark(*row) for row in self.database.execute("SELECT * FROM marks ORDER BY rowid")]

    def enter_marks(self, marks: Iterable[Mark]) -> None:
        with self.database:
            query = "REPLACE INTO marks VALUES (?, ?, ?, ?, ?)"
            self.database.executemany(query, map(astuple, marks))


@contextmanager
def open_gradebook(path: Path, assignment: str | None = None) -> Iterator[Gradebook]:
    """Hold it against other runs until the block ends. Given an assignment, it may be new."""
    if not assignment and not path.is_file():
        raise CourseError(f"There is no gradebook in {path.parent}: `course grade` makes one.")
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            with database:
                database.execute("BEGIN EXCLUSIVE")
                version = database.execute("PRAGMA user_version").fetchone()[0]
                if version > len(FORMATS):
                    raise CourseError(f"{path} is from a newer release of the course: upgrade.")
                for number, statements in enumerate(FORMATS[version:], version + 1):
                    for statement in (*statements, f"PRAGMA user_version = {number}"):
                        database.execute(statement)
                if version == 0 and not assignment:
                    raise CourseError(f"{path} is empty: delete it, and grade again.")
                if version == 0:
                    path.chmod(0o600)
                    values = assignment, secrets.token_bytes(32)
                    database.execute("INSERT INTO course VALUES (?, ?)", values)
            owner, secret = database.execute("SELECT * FROM course").fetchone()
            if assignment and owner != assignment:
                raise CourseError(f"{path.parent} holds the marks for {owner}: use another --out.")
            yield Gradebook(database, path.parent, owner, secret)
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise CourseError(f"Another run is grading into {path.parent}: wait for it.") from None
        raise CourseError(f"The gradebook {path} cannot be used: {error}.") from None


def _load(text: str) -> Report:
    report = json.loads(text)
    verdicts = [Verdict(**v | {"outcome": Outcome(v["outcome"])}) for v in report["verdicts"]]
    return Report(Status(report["status"]), verdicts, report["notes"])
