"""A small class's files, as instructors have them."""

import csv
import io
from zipfile import ZipFile

from support import TRUST, rows

from course_utils.checks.assignment import find_assignment
from course_utils.grading.batch import grade_class
from course_utils.grading.marks.folder import enter_sheet
from course_utils.grading.pool import Options
from course_utils.settings import load_settings

WRONG = "def sigmoid(z): return 1 / (1 + np.exp(z))"  # loses 8 points of a1


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_zip(path, members):
    path.parent.mkdir(parents=True, exist_ok=True)
    with ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def read_csv(path):
    return list(csv.DictReader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))


def write_csv(path, records):
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(records[0]))
        writer.writeheader()
        writer.writerows(records)
    return path


class Course:
    """A course folder, with the verbs as methods."""

    def __init__(self, folder):
        self.folder, self.out = folder, folder / "marks" / "a1"
        self.sheet = self.out / "marking.csv"

    def configure(self, text):
        write(self.folder / "course.toml", text)

    @property
    def settings(self):
        return load_settings(self.folder)

    def grade(self, *paths, name="a1", **limits):
        options = Options(trust=bool(TRUST), **limits)
        assignment, out = find_assignment(name, self.folder), self.out.with_name(name)
        return grade_class(assignment, paths, out, options, settings=self.settings)

    def mark(self, *lines, name="a1", header="student,item,mark,comment"):
        """Take in these rows or, with none, the folder's own sheet."""
        path = write(self.folder / "typed.csv", "\n".join([header, *lines])) if lines else None
        return enter_sheet(self.out.with_name(name), path, self.settings)[0]

    def fill(self, student, item, **cells):
        records = read_csv(self.sheet)
        (record,) = [r for r in records if (r["student"], r["item"]) == (student, item)]
        record.update(cells)
        write_csv(self.sheet, records)

    @property
    def marks(self):
        return {student: (row["status"], row["score"]) for student, row in rows(self.out).items()}

    def page(self, name):
        return (self.out / f"{name}.html").read_text("utf-8")
