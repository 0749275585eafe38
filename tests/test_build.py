import shutil

import pytest
from nbformat import v4
from support import ROOT

from course_utils.authoring.blanking import blank
from course_utils.authoring.build import build, what_is_stale
from course_utils.checks.assignment import Assignment, find_assignment
from course_utils.errors import CourseError

NAME = "a1_perceptron"


@pytest.fixture
def root(tmp_path):
    for folder in ("assignments", "solutions"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    return tmp_path


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


@pytest.mark.parametrize(
    ("file", "old", "new", "stale"),
    [
        (f"solutions/{NAME}.ipynb", "You will build", "You build", ".ipynb"),
        (f"solutions/{NAME}.ipynb", "np.exp(-np.abs(z))", "np.exp(-1.01 * np.abs(z))", ".json"),
        (f"solutions/{NAME}_mistakes.py", "The biases are left out", "No biases", ".json"),
        (f"assignments/{NAME}.py", "(4, 2), (5, 3)", "(4, 2), (6, 3)", ".json"),
    ],
)
def test_a_change_to_any_source_is_noticed_and_built(root, file, old, new, stale):
    assert what_is_stale(Assignment(NAME, root)) is None
    edit(root / file, old, new)
    assert what_is_stale(Assignment(NAME, root)) == NAME + stale
    build(Assignment(NAME, root))
    assert what_is_stale(Assignment(NAME, root)) is None


@pytest.mark.parametrize(
    ("file", "old", "new", "reason"),
    [
        (f"solutions/{NAME}.ipynb", "0.5 - needed", "-needed", "gate_weights fails"),
        (f"solutions/{NAME}.ipynb", "0.5 - needed", "1 / 0", "ZeroDivisionError"),
        (f"solutions/{NAME}.ipynb", "def forward(", "def onward(", "`def forward`"),
        (
            f"solutions/{NAME}_mistakes.py",
            "x @ w + b >= 0\n",
            "x @ w + b > 0\n",
            "passes with full",
        ),
    ],
)
def test_a_faulty_assignment_is_refused_and_nothing_is_written(root, file, old, new, reason):
    assignment = Assignment(NAME, root)
    before = assignment.examples.read_bytes()
    edit(root / file, old, new)
    with pytest.raises(CourseError, match=reason):
        build(assignment)
    assert assignment.examples.read_bytes() == before


def test_only_the_signature_and_docstring_of_an_answer_survive():
    source = 'SECRET = 1\n\n@secret\ndef sigmoid(z):  # secret\n    """Doc."""\n    return secret'
    cells = [v4.new_code_cell(source), v4.new_markdown_cell("**Solution.** secret")]
    exercises = {"sigmoid": find_assignment("a1").exercises["sigmoid"]}
    (cell,) = blank(v4.new_notebook(cells=cells), exercises).cells
    assert cell.source == 'def sigmoid(z):\n    """Doc."""\n    raise NotImplementedError'
