"""The zip, and its real run_autograder in a copy of Gradescope's container."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import gradescope_copy as copy
import pytest
from support import ROOT, judge_cells, notebook, worked

from course_utils.authoring.gradescope import write_bundle
from course_utils.checks.assignment import Assignment, find_assignment
from course_utils.errors import CourseError
from course_utils.grading.judge import Judge
from course_utils.grading.launcher import Launcher
from course_utils.grading.solution import Solution

A1 = find_assignment("a1")
SYSTEM = ("/bin", "/etc", "/lib", "/lib64", "/sbin", "/usr")
RIGHT = notebook(*worked())


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    """Of an assignment in an instructor's own folder."""
    own = tmp_path_factory.mktemp("own")
    for folder in ("assignments", "solutions"):
        shutil.copytree(ROOT / folder, own / folder)
    write_bundle(Assignment(A1.name, own), own / "autograder.zip")
    return own / "autograder.zip"


@pytest.fixture
def root(bundle, tmp_path):
    """As setup.sh leaves it, but with this machine's Python. benchmarks/ runs the script itself."""
    if sys.platform != "linux" or os.geteuid() or subprocess.call(["unshare", "--mount", "true"]):
        pytest.skip("a copy of the container needs root")
    tmp_path.chmod(0o755)
    copy.unpack(bundle, tmp_path)
    shutil.copytree(tmp_path / "autograder/source/lib", tmp_path / "opt/course/lib")
    (tmp_path / "root").mkdir(0o700)
    yield tmp_path
    shutil.rmtree(tmp_path)  # two copies of the data sets


def inside(root, *arguments):
    # Python goes outside root's home, as setup.sh puts it.
    venv = root / "opt/course/venv"
    if not venv.exists():
        (venv / "bin").mkdir(parents=True)
        (venv / "bin/python").symlink_to(f"/opt/python/bin/{Path(sys.executable).resolve().name}")
        (venv / "pyvenv.cfg").write_text("home = /opt/python/bin\n")
    borrowed = [(folder, folder) for folder in SYSTEM if Path(folder).exists()] + [
        (sys.base_prefix, sys.base_prefix),  # where it looks for its shared library
        (sys.base_prefix, "/opt/python"),
        (Path(sys.prefix, "lib"), "/opt/course/venv/lib"),
    ]
    command = copy.command(root, *arguments, borrowed=borrowed)
    return subprocess.run(command, capture_output=True, text=True, check=False)


def run(root, files):
    """The results of uploading these files."""
    copy.upload(root, files)
    finished = inside(root, "./run_autograder")
    assert finished.returncode == 0, finished.stderr
    return copy.results(root)


def shown(results, visibility="visible"):
    return {test["name"]: test for test in results["tests"] if test["visibility"] == visibility}


def hidden(results):
    return shown(results, "after_published")


def edit_script(root, old, new):
    script = root / "autograder/run_autograder"
    assert old in script.read_text()
    script.write_text(script.read_text().replace(old, new))


def test_the_zip_holds_one_assignments_secrets_and_runnable_scripts(bundle):
    with ZipFile(bundle) as archive:
        private = {name for name in archive.namelist() if name.startswith("solutions/")}
        assert private == {f"solutions/{A1.name}.ipynb", f"solutions/{A1.name}_mistakes.py"}
        for script in ("setup.sh", "run_autograder"):
            assert archive.getinfo(script).external_attr >> 16 & 0o111
            assert archive.read(script).startswith(b"#!")
        needed = archive.read("requirements.txt").decode()
    assert "tensorflow==" in needed and "jupyterlab" not in needed and "distributed" not in needed


def test_a_new_zip_has_a_new_seed_and_a_rebuilt_one_keeps_its_own(bundle, tmp_path):
    shutil.copy(bundle, tmp_path / "rebuilt.zip")
    seeds = []
    for path in (tmp_path / "rebuilt.zip", tmp_path / "new.zip"):
        write_bundle(A1, path)
    for path in (bundle, tmp_path / "rebuilt.zip", tmp_path / "new.zip"):
        with ZipFile(path) as archive:
            seeds.append(archive.read("seed"))
    assert seeds[0] == seeds[1] != seeds[2]


def test_it_overwrites_nothing_else_and_needs_the_solution(tmp_path):
    (other := tmp_path / "class.zip").write_text("the students' work")
    with pytest.raises(CourseError, match="another name"):
        write_bundle(A1, other)
    assert other.read_text() == "the students' work"
    shutil.copytree(ROOT / "assignments", tmp_path / "assignments")
    with pytest.raises(CourseError, match=r"solutions.* is missing"):
        write_bundle(Assignment(A1.name, tmp_path), tmp_path / "autograder.zip")


def test_the_copy_has_neither_landlock_nor_user_namespaces(root):
    ask = "from course_utils.grading.sandbox import why_unavailable as why; print(why())"
    python = ["env", "PYTHONPATH=/opt/course/lib", "/opt/course/venv/bin/python"]
    assert "Landlock" in inside(root, *python, "-c", ask).stdout
    assert "not implemented" in inside(root, "unshare", "--user", "true").stderr


def test_the_marks_are_the_usual_graders_and_a_written_answer_waits(root):
    cells = [*worked(), "def sigmoid(z):\n    return 1 / (1 + np.exp(-z)) * (np.ndim(z) < 2)"]
    results = run(root, {"mine.ipynb": notebook(*cells)})
    with Launcher(A1.uses_keras) as launcher:
        keys = Solution(A1).grading_keys((root / "autograder/source/seed").read_bytes(), launcher)
        report = judge_cells(Judge(A1, keys, launcher), *cells)
    marks = {name: test["score"] for name, test in hidden(results).items() if "score" in test}
    assert marks == {v.name: v.points for v in report.verdicts if v.points is not None}
    assert 0 < results["score"] == report.score < 92
    (written,) = (verdict for verdict in report.verdicts if verdict.points is None)
    entry = hidden(results)[f"{written.name}: marked by hand, out of 8"]
    assert entry["output"] == written.evidence["answer"]


def test_students_code_reaches_neither_the_secrets_nor_the_results(root):
    refused = [
        f"open('/autograder/source/solutions/{A1.name}.ipynb')",
        "open('/autograder/source/seed')",
        "open('/autograder/submission_metadata.json')",
        "open('/autograder/results/results.json', 'w')",
        "os.rename('/autograder/results', '/autograder/old')",
        "open('/opt/course/lib/course_utils/grading/judge.py', 'a')",
        "open('/tmp/kept', 'w')",
        "open('/dev/shm/kept', 'w')",
        "open(f'/proc/{os.getppid()}/mem')",
        "os.setuid(0)",
        "socket.socket()",
    ]
    facts = "raise ValueError(os.getuid(), os.getgid())"
    results = run(root, {"mine.ipynb": notebook("import os, socket", facts, *refused, *worked())})
    for tests in (shown(results), hidden(results)):
        text = "\n".join(test["output"] for test in tests.values())
        assert "ValueError: (61234, 61234)" in text
        for cell in range(3, 3 + len(refused)):
            assert f"Cell {cell}, line 1: PermissionError" in text
    assert results["score"] == 92


def test_no_submission_runs_if_the_solutions_are_open(root):
    edit_script(root, "chmod go= /autograder", "")
    results = run(root, {"mine.ipynb": notebook("open('/autograder/results/ran', 'w')", *worked())})
    assert not (root / "autograder/results/ran").exists()
    assert results["score"] == -1
    assert "a runner could read" in hidden(results)["Not graded (grader_error)"]["output"]


def test_what_students_see_depends_on_nothing_secret(root):
    """Neither on the seed, nor on the key, nor on how the secret run ends."""
    telltale = "def sigmoid(z):\n    raise ValueError('<b>\\0\\ud800', z)"
    upload = {"mine.ipynb": notebook(*worked(), telltale)}
    first = run(root, upload)
    (root / "autograder/source/seed").write_text("another")
    question = next(name for name, e in A1.exercises.items() if e.kind.name == "QUESTION")
    other_key = notebook(*worked(), f"def {question}():\n    return 12345")
    (root / f"autograder/source/solutions/{A1.name}.ipynb").write_text(other_key)
    second = run(root, upload)
    edit_script(root, "$((560 - SECONDS))", "0.1")
    killed = run(root, upload)
    assert shown(first) == shown(second) == shown(killed)
    assert first["score"] > second["score"] > killed["score"] == -1
    assert not any("score" in test for test in shown(first).values())
    assert {test["output_format"] for test in first["tests"]} == {"text"}
    assert (first["visibility"], first["stdout_visibility"]) == ("after_published", "hidden")


def test_students_text_cannot_spoil_the_results(root):
    results = run(root, {"mine.ipynb": notebook("raise ValueError('<b>\\0\\ud800')", *worked())})
    assert "ValueError: <b>??" in json.dumps(results)


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({}, "No notebook"),
        ({"mine.ipynb": RIGHT[:500]}, "cut off"),
        ({"mine.ipynb": notebook(*worked("a3"))}, "answers a3"),
    ],
)
def test_an_upload_that_cannot_be_graded_is_no_zero(root, files, reason):
    results = run(root, files)
    assert reason in shown(results)["This upload cannot be graded"]["output"]
    assert results["score"] == -1 and hidden(results)


def test_of_several_files_the_answered_notebook_counts(root):
    blank = {A1.notebook.name: A1.notebook.read_text("utf-8")}
    others = {"a.ipynb": "", "b.ipynb": notebook(*worked("a3")), "c.pdf": "%PDF"}
    others["scrap.ipynb"] = notebook("def sigmoid(z):\n    return z")
    unfinished = notebook(*worked(), "def q_diagnosis():\n    raise NotImplementedError")
    results = run(root, blank | others | {"work.ipynb": unfinished})
    assert results["score"] == 92
    summary = results["tests"][0]["output"]
    assert "counts is work.ipynb" in summary and f"Passed over: {A1.notebook.name}" in summary
