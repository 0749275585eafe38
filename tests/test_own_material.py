"""An instructor's own assignment, in a folder of their own, from scaffold to marks."""

import shutil

import nbclient
import nbformat
import pytest
from support import TRUST, course, rows, submit

from course_utils.authoring.build import build
from course_utils.authoring.scaffold import start
from course_utils.checks.assignment import find_assignment
from course_utils.errors import CourseError

WORKED, SCHEME = "solutions/a9_scaling.ipynb", "assignments/a9_scaling.py"
MISTAKES = "solutions/a9_scaling_mistakes.py"


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def test_from_a_scaffold_to_a_release_and_marks(tmp_path):
    def run(*args):
        done = course(*args, "--course", "mine", cwd=tmp_path)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    run("new", "a9_scaling")
    assert run("build") == "a9_scaling is built.\n"
    worked = nbformat.read(tmp_path / "mine" / WORKED, as_version=4)
    nbclient.execute(worked, cwd=tmp_path / "mine" / "solutions")
    assert "70 of 70 points" in worked.cells[-1].outputs[0].data["text/plain"]

    wrong = "def rescale(x): return (x - x.min()) / (x.max() - x.min())"
    ada = submit(tmp_path / "class" / "ada.ipynb", wrong, "def q_statistics(): return 'b'")
    shutil.copy(tmp_path / "mine" / WORKED, ada.with_stem("bo"))
    assert "each column needs its own" in run("check", ada)
    run("grade", "a9", "class", *TRUST)
    assert [row["score"] for row in rows(tmp_path / "mine/marks/a9").values()] == ["10", "80"]

    assert "no week of the settings: a9_scaling" in run("release", "students", "--week", "2")
    run("release", "students")
    handed_out = (tmp_path / "students" / "assignments" / "a9_scaling.ipynb").read_text("utf-8")
    assert "def rescale" in handed_out and "np.ptp" not in handed_out

    edit(tmp_path / "mine" / WORKED, 'return \\"b\\"', 'return \\"c\\"')
    for verb in (["grade", "a9"], ["release", "students"], ["mark", "mine/marks/a9"]):
        assert "`course build" in course(*verb, "--course", "mine", cwd=tmp_path).stderr
    run("build")
    assert "`course grade a9" in course("return", "--course", "mine", cwd=tmp_path).stderr
    run("grade", "a9", *TRUST)
    assert [row["score"] for row in rows(tmp_path / "mine/marks/a9").values()] == ["0", "70"]


@pytest.mark.parametrize(
    ("file", "old", "new", "reason"),
    [
        (
            WORKED,
            "np.where(spread > 0, spread, 1)",
            "spraed",
            "solution of rescale fails: NameError",
        ),
        (WORKED, 'return \\"b\\"', 'return \\"e\\"', "solution of q_statistics fails"),
        (
            WORKED,
            "checker.summary()",
            "q_statistics = lambda: 'b'",
            "blank notebook scores on q_st",
        ),
        (WORKED, "checker.summary()", "undefined", "blank notebook does not run cleanly"),
        (WORKED, "- **c.**", "**Solution.** b", "is in a public cell"),
        (WORKED, "**Rubric.** Ten", "Marks: ten", "q_outliers needs a text cell"),
        (MISTAKES, 'return "a"', 'return "b"', "“Then the test set .* passes with full points"),
        (MISTAKES, "np.ptp(x, axis=0)", "np.maximum(np.ptp(x, axis=0), 1e-9)", "passes with full"),
        (MISTAKES, '@mistake("rescale"', '@mistake("scale"', "no such exercise: scale"),
        (SCHEME, "rng.uniform", "rng.uniformly", r"a9_scaling.py, line \d+: AttributeError"),
        (SCHEME, "EXERCISES = [", "EXERCISES = [,", r"a9_scaling.py, line \d+: SyntaxError"),
        (SCHEME, "EXERCISES", "TASKS", "needs a list EXERCISES"),
    ],
)
def test_a_faulty_assignment_is_refused_with_the_reason(tmp_path, file, old, new, reason):
    start(tmp_path, "a9_scaling")
    edit(tmp_path / file, old, new)
    with pytest.raises(CourseError, match=reason):
        build(find_assignment("a9", tmp_path))
    assert [path.suffix for path in (tmp_path / "assignments").glob("*.*")] == [".py"]


@pytest.mark.parametrize(
    "marker", ["**Solution:**", "## solution", "# SOLUTION", "> **Model solution.**"]
)
def test_a_private_cell_stays_private_however_it_is_marked(tmp_path, marker):
    start(tmp_path, "a9_scaling")
    edit(tmp_path / WORKED, "**Solution.**", marker)
    build(assignment := find_assignment("a9", tmp_path))
    assert "A note for you" not in assignment.notebook.read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "words"),
    [("a1", "there already"), ("a2_mine", "a2 means a2_softmax"), ("../x", "small letters")],
)
def test_a_new_assignment_replaces_nothing(tmp_path, name, words):
    start(tmp_path, "a1")
    with pytest.raises(CourseError, match=words):
        start(tmp_path, name)
