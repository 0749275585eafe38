"""The student edition: what is in it, what is not, and that it works."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
from zipfile import ZipFile

import nbformat
import pytest
from support import ROOT, submit, worked
from term import WRONG, write

from course_utils.authoring.blanking import PRIVATE
from course_utils.authoring.release import write_release
from course_utils.authoring.scaffold import start
from course_utils.checks.assignment import all_assignments
from course_utils.checks.exercise import Kind
from course_utils.errors import CourseError
from course_utils.grading.solution import Solution
from course_utils.settings import TEN_WEEKS, Settings

COURSE = "from course_utils.cli import main; main()"  # from whichever copy is first on the path
ADDRESS = "https://example.edu/a b/students.zip?x='$HOME{1}"


@pytest.fixture(scope="module")
def edition(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release") / "students"
    write_release(folder, Settings(), install_from=ADDRESS)
    return folder


def files_in(folder):
    return {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}


def text_of(path):
    if path.suffix == ".ipynb":
        return "\n".join(cell.source for cell in nbformat.read(path, as_version=4).cells)
    return path.read_text("utf-8", errors="replace")


def bodies(source):
    """The code of each top-level function, without its name, docstring, comments or layout."""
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef):
            yield node.name, ast.unparse(node.body[bool(ast.get_docstring(node)) :])


def test_the_zip_is_the_folder_and_holds_only_what_is_allowed(edition):
    with ZipFile(edition.with_suffix(".zip")) as archive:
        packed = {name.removeprefix("students/"): archive.read(name) for name in archive.namelist()}
    assert packed == {name: path.read_bytes() for name, path in files_in(edition).items()}
    assert {name.partition("/")[0] for name in packed} == {
        *("assignments", "course_utils", "notebooks"),
        *("README.md", "LICENSE", "pyproject.toml", ".release.json"),
    }
    assert [name for name in packed if re.search(r"_mistakes|scaffold/|\.pyc", name)] == []


@pytest.mark.parametrize("assignment", all_assignments(), ids=lambda a: a.name)
def test_no_solution_mistake_or_key_is_in_it(edition, assignment):
    files = [path for path in files_in(edition).values() if path.suffix != ".npz"]
    text = " ".join(" ".join(map(text_of, files)).split())
    sources = [path.read_text("utf-8") for path in files if path.suffix == ".py"]
    for path in (path for path in files if path.suffix == ".ipynb"):
        sources += [c.source for c in nbformat.read(path, 4).cells if c.cell_type == "code"]
    public = {(name, body) for source in sources for name, body in bodies(source)}

    solution = Solution(assignment)
    answers = {n: b for cell in solution.cells.values() for n, b in bodies(cell)}
    secret = {name: answers[name] for name in assignment.exercises}
    mistakes = dict(bodies(solution.mistakes_file.read_text("utf-8")))
    secret |= {w.function.__name__: mistakes[w.function.__name__] for w in solution.wrong_answers}
    assert len(secret) > 30 and public.isdisjoint(secret.items())
    # Renamed, too. A body of a few words, such as `return x`, is no secret.
    assert {body for _, body in public} & {b for b in secret.values() if len(b) > 40} == set()

    hidden = [
        c.source for c in nbformat.read(solution.notebook, 4).cells if PRIVATE.match(c.source)
    ]
    record = json.loads((edition / "assignments" / assignment.examples.name).read_bytes())
    for name, exercise in assignment.exercises.items():
        if exercise.is_question:
            assert record["exercises"][name] == {"cases": [], "mistakes": []}
            hidden += [wrong.message for wrong in solution.wrong_answers if wrong.exercise == name]
            hidden += [ast.literal_eval(secret[name][7:])] if exercise.kind is Kind.WRITTEN else []
    assert len(hidden) > 3 and [words for words in hidden if " ".join(words.split()) in text] == []


def test_it_installs_and_checks_on_its_own(edition, tmp_path):
    source = shutil.copytree(edition, tmp_path / "source")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel"]
    subprocess.run(build, cwd=source, check=True, capture_output=True)
    with ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")

    def student(*args):
        command = [
            sys.executable,
            "-c",
            COURSE,
            *map(str, args),
        ]
        env = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    blank = student("check", edition / "assignments" / "a1_perceptron.ipynb")
    assert "0 of 100 points" in blank.stdout and "While the notebook ran" not in blank.stdout
    mine = submit(tmp_path / "mine.ipynb", *worked(), WRONG)
    assert "Your curve falls" in student("check", mine).stdout
    assert "needs the worked solution" in student("grade", "a1", mine, "--trust").stderr
    needed = {p.relative_to(ROOT) for p in (ROOT / "course_utils").rglob("*.*")}
    missing = {p.parts[1] for p in needed if not (site / p).exists() and p.suffix != ".pyc"}
    assert missing <= {"publishing", "templates"}


def test_on_colab_the_first_cell_installs_from_the_address(edition, monkeypatch):
    calls = []
    monkeypatch.setattr(subprocess, "run", lambda command, check: calls.append(command[-1]))
    (cell,) = {nbformat.read(path, 4).cells[0].source for path in edition.glob("*/*.ipynb")}
    exec(cell)
    monkeypatch.setitem(sys.modules, "google.colab", object())
    exec(cell)
    assert calls == [ADDRESS]


def test_a_later_release_keeps_the_student_s_work(tmp_path):
    folder, workspace = tmp_path / "students", tmp_path / "my-course"
    lab = [sys.executable, "-B", "-c", COURSE, "lab", workspace, "--version"]

    def release_and_open(week):
        write_release(folder, Settings(), week)
        subprocess.run(lab, cwd=folder, check=True, capture_output=True)
        return [path.stem[:2] for path in sorted(workspace.glob("*/*.ipynb"))]

    assert release_and_open(1) == ["00", "01", "ga"]
    assert (folder / "assignments" / "a1_perceptron.json").exists()  # lesson 00 shows a check
    assert release_and_open(2) == ["a1", "00", "01", "02", "ga"]
    mine = write(workspace / "assignments" / "a1_perceptron.ipynb", "my work")
    inside = write(folder / "my-course" / "notes.ipynb", "more work")
    assert release_and_open(3) == ["a1", "a2", "00", "01", "02", "03", "04", "ga"]
    assert (mine.read_text(), inside.read_text()) == ("my work", "more work")

    write_release(folder, Settings(), 2)
    assert list(folder.glob("*/a2*")) == []
    assert [n for n in ZipFile(tmp_path / "students.zip").namelist() if "my-course" in n] == []


def test_the_ten_weeks_hold_the_whole_course(tmp_path):
    edition = write_release(tmp_path / "students", Settings(), len(TEN_WEEKS))
    assert edition.unplanned == [] and len(edition.notebooks) == sum(map(len, TEN_WEEKS))


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("students/notes.txt", "has files in it"),
        ("students.zip", "is no earlier release"),
        ("assignments/a1_perceptron.ipynb", "out of date"),
        ("notebooks/17_extra.ipynb", "answers a1_perceptron"),
    ],
)
def test_a_release_neither_overwrites_nor_leaks(tmp_path, fault, words):
    start(tmp_path, "a1")
    solved = (ROOT / "solutions" / "a1_perceptron.ipynb").read_bytes()
    write(tmp_path / fault, solved)
    with pytest.raises(CourseError, match=words):
        write_release(tmp_path / "students", Settings(folder=tmp_path))
    assert (tmp_path / fault).read_bytes() == solved
    assert not (tmp_path / "students" / "README.md").exists()
