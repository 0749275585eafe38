"""A class's rows and pages, over reruns, faults and interruptions."""

import errno
import json
import os
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path
from zipfile import ZIP_LZMA, ZipFile

import psutil
import pytest
from support import COURSE, ROOT, TRUST, course, notebook, rows, submit, worked
from term import WRONG

from course_utils.authoring.build import build
from course_utils.authoring.scaffold import start
from course_utils.checks.assignment import Assignment, find_assignment
from course_utils.errors import CourseError
from course_utils.grading import judge, usage, versions
from course_utils.grading.batch import Options, grade_class
from course_utils.grading.gradebook import open_gradebook

A1 = find_assignment("a1")


@pytest.fixture
def grade(tmp_path):
    """Grades tmp_path/class into tmp_path/out, and returns how many files it had to run."""

    def run(*paths, assignment=A1):
        totals = [0]
        paths, options = paths or [tmp_path / "class"], Options(trust=bool(TRUST))
        grade_class(assignment, paths, tmp_path / "out", options, lambda _, n: totals.append(n))
        return totals[-1]

    submit(tmp_path / "class" / "ada.ipynb", *worked())
    submit(tmp_path / "class" / "bo.ipynb", *worked(), WRONG)
    return run


def marks(folder):
    return {student: (row["status"], row["score"]) for student, row in rows(folder / "out").items()}


def scores(folder):
    return [score for _, score in marks(folder).values()]


def test_only_what_changed_is_graded_again(grade, tmp_path):
    assert (grade(), grade(), scores(tmp_path)) == (2, 0, ["92", "84"])
    submit(tmp_path / "class" / "bo.ipynb", *worked(), "# mended")
    assert (grade(), scores(tmp_path)) == (1, ["92", "92"])


@pytest.mark.parametrize("folder", ["checks", "data", "grading/sandbox", "training"])
def test_an_upgrade_of_the_code_that_marks_rest_on_grades_again(
    grade, tmp_path, monkeypatch, folder
):
    monkeypatch.setattr(versions, "PACKAGE", tmp_path / "package")
    (module := versions.PACKAGE / folder / "module.py").parent.mkdir(parents=True)
    module.write_text("old")
    assert (grade(), grade()) == (2, 0)
    module.write_text("new")
    assert grade() == 2


def test_a_late_submission_is_added_to_the_rest(grade, tmp_path):
    grade()
    assert grade(submit(tmp_path / "cy.ipynb", *worked(), WRONG, "")) == 1
    assert scores(tmp_path) == ["92", "84", "84"]


def test_a_replaced_file_that_no_longer_runs_does_not_keep_its_mark(grade, tmp_path):
    grade()
    (tmp_path / "class" / "ada.ipynb").write_text("")
    grade()
    assert marks(tmp_path)["ada"] == ("unreadable", "")
    assert "92" not in (tmp_path / "out" / "feedback" / "ada.html").read_text("utf-8")


def test_a_mark_from_other_checks_is_not_exported(grade, tmp_path):
    start(tmp_path / "course", "a1")
    changed = Assignment(A1.name, tmp_path / "course")
    text = changed.definitions.read_text("utf-8")
    changed.definitions.write_text(text.replace('"values", 5', '"values", 6'), "utf-8")
    build(changed)
    grade()
    assert (
        grade(tmp_path / "class" / "ada.ipynb", assignment=Assignment(A1.name, changed.root)) == 2
    )
    assert scores(tmp_path) == ["93", "84"]


def test_a_fault_in_a_check_is_never_a_0_and_is_tried_again(grade, tmp_path, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(judge, "mark", lambda *args: 1 / 0)
        grade()
    assert marks(tmp_path)["ada"] == ("grader_error", "")
    assert (grade(), scores(tmp_path)) == (2, ["92", "84"])


@pytest.mark.skipif(bool(TRUST), reason="only the sandbox can tell who sent the signal")
def test_a_runner_that_the_system_kills_is_never_a_0(grade, tmp_path, monkeypatch):
    def kill_if_busy(processes, scratch, limits):
        if (scratch / "busy").exists():
            processes[0].kill()

    monkeypatch.setattr(usage, "exceeded", kill_if_busy)
    submit(tmp_path / "class" / "bo.ipynb", "open('busy', 'w')", "while True: pass", *worked())
    grade()
    assert marks(tmp_path) == {"ada": ("awaiting_marking", "92"), "bo": ("grader_error", "")}


def test_a_resubmission_replaces_its_student_s_row_and_says_so(grade, tmp_path):
    grade()
    late = submit(tmp_path / "late" / "bo.ipynb", *worked(), "# mended")
    for paths in ([late], [late], [tmp_path / "class", late]):
        grade(*paths)
        assert scores(tmp_path) == ["92", "92"]
        assert "It replaces class/bo.ipynb." in rows(tmp_path / "out")["bo"]["note"]


def test_a_file_with_no_owner_never_replaces_another(grade, tmp_path):
    first = submit(tmp_path / "cy" / "a1_perceptron.ipynb", *worked())
    second = submit(tmp_path / "di" / "a1_perceptron.ipynb", *worked(), WRONG)
    grade(first)
    with pytest.raises(CourseError, match="Nothing says whose"):
        grade(second)
    grade(first.parent)
    grade(second.parent)
    assert {student: score for student, (_, score) in marks(tmp_path).items()} == {
        "cy": "92",
        "di": "84",
    }


def test_one_damaged_file_does_not_stop_the_class(grade, tmp_path):
    (tmp_path / "class" / "aa.ipynb").symlink_to(tmp_path / "class" / "aa.ipynb")
    with ZipFile(path := tmp_path / "class" / "cy.zip", "w", ZIP_LZMA) as archive:
        archive.writestr("hw.ipynb", notebook(*worked()))
    path.write_bytes(path.read_bytes()[:60] + bytes(40) + path.read_bytes()[100:])
    grade()
    assert scores(tmp_path) == ["", "92", "84", ""] and marks(tmp_path)["cy"][0] == "unreadable"


def test_a_gradebook_in_format_1_opens_whole(tmp_path):
    with closing(sqlite3.connect(tmp_path / "gradebook.sqlite")) as database:
        database.executescript((ROOT / "tests" / "gradebook_1.sql").read_text("utf-8"))
    with open_gradebook(tmp_path / "gradebook.sqlite", A1.name) as gradebook:
        (entry,) = gradebook.entries()
        report = gradebook.report(entry.submission)
    assert (gradebook.secret, entry.student, report.score) == (b"\x01\x02", "ada", 5)
    assert [(v.name, v.outcome, v.points) for v in report.verdicts] == [
        ("sigmoid", "known mistake", 5),
        ("q_diagnosis", "awaiting marking", None),
    ]


def test_what_cannot_be_graded_says_why_and_has_no_score(grade, tmp_path):
    whole = notebook(*worked())
    files = {
        "empty.ipynb": ("", "unreadable", "empty"),
        "cut.ipynb": (whole[:900], "unreadable", "cut off"),
        "page.ipynb": ("<!DOCTYPE html>", "not_a_notebook", "web page"),
        "print.ipynb": ("%PDF-1.7", "not_a_notebook", "PDF"),
        "export.py": ("def sigmoid(z): ...", "not_a_notebook", ".ipynb"),
        "other.ipynb": (notebook(*worked("a2")), "wrong_assignment", "a2_softmax"),
        "nothing.ipynb": (notebook("print(1)"), "no_answers", "defines none"),
        "deep.ipynb": ("[" * 10**6, "too_large", "nested"),
        "long.ipynb": (notebook("#" * 2_000_000), "too_large", "characters"),
    }
    for name, (content, _, _) in files.items():
        (tmp_path / "class" / name).write_text(content)
    grade()
    for name, (_, status, words) in files.items():
        row = rows(tmp_path / "out")[Path(name).stem]
        assert (row["status"], row["score"], row["sigmoid"]) == (status, "", "")
        assert words in row["note"]


def test_a_50_mb_notebook_of_plots_is_graded(grade, tmp_path):
    content = json.loads(notebook(*worked()))
    content["cells"][0]["outputs"] = [{"data": {"image/png": "A" * 100_000}}] * 500
    (tmp_path / "class" / "bo.ipynb").write_text(json.dumps(content))
    grade()
    assert scores(tmp_path) == ["92", "92"]


def test_names_and_output_stay_text_in_any_locale(tmp_path):
    names = ["José Ñ", "李雷", "a+b c", "=1+1", "<b>x", "@x"]
    written = "def q_diagnosis(): return '<script>é李\\ud800</script>'"
    for name in names:
        submit(tmp_path / "class" / f"{name}.ipynb", *worked(), written, "raise OSError('<i>é')")
    env = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    done = course("grade", "a1", tmp_path / "class", "--out", tmp_path / "é", *TRUST, env=env)
    assert (done.returncode, done.stderr) == (0, "")
    assert set(rows(tmp_path / "é")) == {"José Ñ", "李雷", "a+b c", "'=1+1", "<b>x", "'@x"}
    page = (tmp_path / "é" / "feedback" / "%3Cb%3Ex.html").read_text("utf-8")
    assert "&lt;b&gt;x" in page and "&lt;script&gt;é李" in page and "&lt;i&gt;é" in page
    assert "<script" not in page and "<i>" not in page
    assert course("check", tmp_path / "class" / "李雷.ipynb", env=env).returncode == 0


def test_feedback_teaches_and_holds_no_solution(grade, tmp_path):
    stubs = [f"def {name}(*args): return 1 / 0" for name in A1.exercises]
    submit(tmp_path / "class" / "bo.ipynb", "import numpy as np", *stubs, WRONG)
    grade()
    page = (tmp_path / "out" / "feedback" / "bo.html").read_text("utf-8")
    for words in ("Your curve falls", "expected", "large scores: 0/3", "“Activation functions”"):
        assert words in page
    lines = {
        line.strip() for cell in worked() if cell.startswith("def") for line in cell.split("\n")
    }
    assert [line for line in lines if len(line) > 25 and line in page] == []
    assert "http" not in page.replace("http-equiv", "")


def test_a_folder_serves_one_run_and_one_assignment(grade, tmp_path):
    grade()
    path = tmp_path / "out" / "gradebook.sqlite"
    with open_gradebook(path, A1.name):
        done = course("grade", "a1", tmp_path / "class", "--out", tmp_path / "out", *TRUST)
    assert done.returncode == 1 and "Another run" in done.stderr
    with pytest.raises(CourseError, match="holds the marks for a1_perceptron"):
        grade(assignment=find_assignment("a2"))
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(CourseError, match="newer release"):
        grade()
    assert scores(tmp_path) == ["92", "84"]


def test_a_full_disk_leaves_whole_files_and_loses_no_mark(grade, tmp_path, monkeypatch):
    def half_write(path, content):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    grade()
    submit(tmp_path / "class" / "bo.ipynb", *worked(), "# mended")
    with monkeypatch.context() as patched, pytest.raises(OSError, match="No space"):
        patched.setattr(Path, "write_bytes", half_write)
        grade()
    left = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert len(left) == 7 and scores(tmp_path) == ["92", "84"]
    assert (grade(), scores(tmp_path)) == (0, ["92", "92"])


@pytest.mark.skipif(bool(TRUST), reason="only the sandbox can promise to stop a runner")
@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill -9"])
def test_an_interrupted_run_keeps_its_marks_and_leaves_nothing_running(grade, tmp_path, sign):
    submit(tmp_path / "class" / "cy.ipynb", *worked(), "open('busy', 'w')", "while True: pass")
    (temp := tmp_path / "temp").mkdir()
    command = [COURSE, "grade", "a1", tmp_path / "class", "--out", tmp_path / "out", "--workers=1"]
    with psutil.Popen(
        command, env=os.environ | {"TMPDIR": str(temp)}, stderr=subprocess.PIPE
    ) as run:
        while not list(temp.glob("*/*/busy")):
            assert run.poll() is None
            time.sleep(0.1)
        time.sleep(0.5)
        children = run.children(recursive=True)
        run.send_signal(sign)
        assert b"Traceback" not in run.communicate()[1]
    _, alive = psutil.wait_procs(children, timeout=3)
    assert len(children) == 2 and [p for p in alive if p.status() != psutil.STATUS_ZOMBIE] == []
    if sign == signal.SIGINT:
        assert marks(tmp_path)["cy"] == ("pending", "")
    submit(tmp_path / "class" / "cy.ipynb", *worked(), "# mended")
    assert (grade(), scores(tmp_path)) == (1, ["92", "84", "92"])
