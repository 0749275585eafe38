"""docs/instructors.md, followed word for word with a class of 30."""

import re
import shlex

import pytest
from support import ROOT, course, notebook, rows, worked
from term import WRONG, read_csv, write, write_csv, write_zip

from course_utils.grading.sandbox import why_unavailable

GUIDE = (ROOT / "docs" / "instructors.md").read_text("utf-8")
STUDENTS = range(1001, 1031)
LATE, EMAILED, ABSENT = 1005, 1030, 1029
UNTRAINED = "def train_classifier(x, y): pass"  # loses 12 points, and saves a minute


def export(marks):
    lines = ["Student,ID,SIS User ID,Section,Assignment 1 (71),Assignment 2 (72)"]
    lines += ["    Points Possible,,,,100.00,100.00"]
    lines += [f'"Student, No. {n}",{n},00{n}0,A,{",".join(map(str, marks(n)))}' for n in STUDENTS]
    return "\n".join(lines) + "\n"


def download(folder):
    handed_in = [n for n in STUDENTS if n not in (EMAILED, ABSENT)]
    first = {
        f"studentno{n}{'_LATE' * (n == LATE)}_{n}_{n + 5000}_a1_perceptron.ipynb": notebook(
            *worked(), WRONG * (n % 3 == 0), f"# {n}"
        )
        for n in handed_in
    }
    write_zip(folder / "a1.zip", first)
    wrong = "def q_temperature(): return 'c'"
    second = {
        f"studentno{n}_{n}_{n + 6000}_a2.ipynb": notebook(
            *worked("a2"), UNTRAINED * (n != 1001), wrong * (n % 2)
        )
        for n in [*handed_in, EMAILED]
    }
    write_zip(folder / "a2.zip", second)
    write(folder / f"{EMAILED}.ipynb", notebook(*worked()))


def fill_in(sheet):
    records = read_csv(sheet)
    for record in records:
        if record["item"] != "score":
            days = 1 if record["student"] == str(LATE) else 2
            record["mark"] = days if record["item"] == "days_late" else int(record["student"]) % 9
    if sheet.parent.name == "a2":
        records.append({"student": 1002, "item": "train_classifier", "mark": 6, "comment": "Seen"})
    write_csv(sheet, records)


def expected(n):
    """After the regrade, q_temperature is worth 1 point, and q_validation 7."""
    first = 92 + n % 9 - 8 * (n % 3 == 0) - {LATE: 10, EMAILED: 20}.get(n, 0)
    second = 80 + n % 9 - n % 2 + {1001: 12, 1002: 6}.get(n, 0)
    return ("", "") if n == ABSENT else (first, second)


@pytest.mark.skipif(bool(why_unavailable()), reason="the guide's commands need the sandbox")
def test_a_term(tmp_path):
    here, done = tmp_path, []
    for language, block in re.findall(r"```(\w+)\n(.*?)```", GUIDE, re.DOTALL):
        if language == "toml":
            write(here / "course.toml", block)
            write(here / "canvas.csv", export(lambda n: ("", "")))
            download(here)
            continue
        for program, *args in map(shlex.split, block.splitlines()):
            if program == "cd":
                here /= args[0]
                continue
            if args[0] == "mark":
                fill_in(here / args[1] / "marking.csv")
            if args[0] == "build":
                scheme = here / "assignments" / "a2_softmax.py"
                text = scheme.read_text("utf-8").replace('"q_temperature", 4', '"q_temperature", 1')
                write(scheme, text.replace('"q_validation", 4', '"q_validation", 7'))
            result = course(*args, cwd=here)
            assert (result.returncode, result.stderr) == (0, ""), args
            done.append(args[0])

    assert set(done) == {"new", "release", "grade", "mark", "build", "return"}
    assert (here / "students.zip").exists()
    assert (here / "marks" / "upload.csv").read_text("utf-8") == export(expected)
    assert rows(here / "marks" / "a1")[str(ABSENT)]["status"] == "missing"
    totals = {int(row["student"]): row["total"] for row in read_csv(here / "marks" / "totals.csv")}
    assert totals == {n: str(0 if n == ABSENT else sum(expected(n))) for n in STUDENTS}
