"""The checks inside a notebook."""

import subprocess
import sys

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from course_utils.checks import Checker, checker
from course_utils.checks.assignment import all_assignments
from course_utils.checks.comparison import same
from course_utils.checks.plain import Failure
from course_utils.errors import CourseError

RIGHT = "e = np.exp(z - z.max(1, keepdims=True)); return e / e.sum(1, keepdims=True)"


@pytest.fixture
def shown(monkeypatch):
    """The (html, text) pairs that the checker displays."""
    pairs = []
    monkeypatch.setattr(checker, "_display", lambda html, text: pairs.append((str(html), text)))
    return pairs


def in_notebook(source, name):
    namespace = {"__name__": "__main__", "np": np}
    exec(source, namespace)
    return namespace[name]


def softmax_with(body):
    return in_notebook(f"def softmax(z):\n    {body}", "softmax")


@pytest.mark.parametrize(
    ("body", "heading", "words"),
    [
        ("raise NotImplementedError", "not attempted (0 / 14)", "Replace"),
        ("pass", "not attempted (0 / 14)", "add a `return`"),
        ("return z[99]", "crashed (0 / 14)", "IndexError"),
        ("raise SystemExit", "crashed (0 / 14)", "SystemExit"),
        ("return object()", "wrong shape (0 / 14)", "an object of type object"),
        ("return z.sum(axis=1)", "wrong shape (0 / 14)", "shape (2, 3), but it is an array"),
        ("return np.exp(z) / np.exp(z).sum()", "known mistake (0 / 14)", "the whole batch"),
        ("e = np.exp(z); return e / e.sum(1)[:, None]", "known mistake (10 / 14)", "overflow"),
        ("return np.exp(z) / 7", "wrong value (0 / 14)", "at [0, 0]"),
        (
            "import scipy.special as s; return s.softmax(z, 1)",
            "known mistake (0 / 14)",
            "from scratch",
        ),
        (RIGHT, "passed (14 / 14)", ""),
    ],
)
def test_a_check_tells_the_outcomes_apart(shown, body, heading, words):
    Checker("a2").check("softmax", softmax_with(body))
    assert shown[0][1].startswith(f"softmax: {heading}") and words in shown[0][1]


def test_a_mistake_is_known_by_its_error_under_any_numpy():
    old, new = (
        Failure(f"TypeError: only {words} arrays can be converted to Python scalars")
        for words in ("length-1", "0-dimensional")
    )
    assert same(old, new) and not same(old, Failure("TypeError: another"))


def test_a_failure_shows_the_input_with_expected_and_actual(shown):
    Checker("a1").check("perceptron", lambda x, w, b: np.full(len(x), 7))
    labels = [line[:11].strip() for line in shown[0][1].splitlines()[2:]]
    assert list(filter(None, labels)) == ["x", "w", "b", "expected", "yours"]
    assert "[7, 7, 7, 7]" in shown[0][0] and "The threshold unit" in shown[0][0]


def test_an_unwritten_dependency_is_named(shown):
    source = "def helper(): raise NotImplementedError\ndef softmax(z): return helper()"
    Checker("a2").check("softmax", in_notebook(source, "softmax"))
    assert "It calls `helper`, which is not written yet." in shown[0][1]


def test_a_student_s_text_stays_text(shown):
    Checker("a2").check("softmax", softmax_with("raise ValueError('<img src=x> `<b>`')"))
    assert "<img" not in shown[0][0] and "<code>&lt;b&gt;</code>" in shown[0][0]


def test_hints_come_in_steps(shown):
    checks = Checker("a2")
    for _ in range(4):
        checks.hint("softmax")
    assert [len(text.splitlines()) for _, text in shown] == [1, 2, 3, 3]


@pytest.mark.parametrize("answer", ["a", "D", " (d) "])
def test_a_question_gives_nothing_away_at_home(shown, answer):
    Checker("a2").check("q_temperature", lambda: answer)
    assert shown[0][1] == "q_temperature: answered, marked on submission (? / 4)"


@pytest.mark.parametrize("answer", ["e", "ab", 3, ["a", "d"]])
def test_an_answer_of_the_wrong_form_is_caught_at_home(shown, answer):
    Checker("a2").check("q_temperature", lambda: answer)
    assert "Return one letter from a to d" in shown[0][1]


def test_the_summary_follows_the_latest_checks(shown):
    checks = Checker("a2")
    checks.check("softmax", softmax_with("return z"))
    assert not checks.passed("softmax")
    checks.check("softmax", softmax_with(RIGHT))
    checks.check("q_first_loss", lambda: 1.0)
    checks.summary()
    assert checks.passed("softmax") and not checks.passed("softmax", "one_hot")
    assert "14 of 96 points so far." in shown[-1][1]
    assert "Another 4 cannot be verified here" in shown[-1][1]


def test_an_unknown_exercise_is_refused_with_the_names():
    with pytest.raises(CourseError, match="softmax, q_temperature"):
        Checker("a2").hint("sofmax")


def test_array_checks_data_and_plots_never_import_tensorflow():
    program = """
import sys
from course_utils import cli, data, plots, training
from course_utils.checks import Checker
Checker("a2").check("softmax", lambda z: z)
sys.exit("tensorflow" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


@pytest.mark.parametrize("assignment", all_assignments(), ids=lambda a: a.name)
def test_a_blank_assignment_runs_from_top_to_bottom(assignment, tmp_path):
    notebook = nbformat.read(assignment.notebook, as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    texts = [output.get("data", {}).get("text/plain", "") for output in outputs]
    for name in assignment.exercises:
        assert sum(f"{name}: not attempted" in text for text in texts) >= 2  # check and summary
