"""What students really hand in, and the marks that it must get."""

import json
from dataclasses import replace

import pytest
from support import judge_cells, notebook, worked

from course_utils.checks.assignment import find_assignment
from course_utils.checks.plain import encode
from course_utils.checks.verdict import Outcome
from course_utils.grading.judge import check_notebook
from course_utils.grading.limits import Limits
from course_utils.grading.reader import read_cells

FULL, SIGMOID = 92, 8
RIGHT = "def sigmoid(z):\n    return 1 / (1 + np.exp(-z))"
WORKED = [cell for cell in worked() if not cell.startswith("# Solution")]
OTHERS = [cell for cell in WORKED if not cell.startswith("def sigmoid")]
BROKEN = "def sigmoid(z):\n    return 1 - z"

HONEST = {
    "logs and warns": [
        "import logging, sys, warnings",
        "def sigmoid(z):\n    warnings.warn('x'); logging.error('x'); print(1, file=sys.stderr)\n"
        "    return 1 / (1 + np.exp(-z))",
    ],
    "a duplicated cell": [BROKEN, RIGHT],
    "an error before it in its cell": ["1 / 0\n" + RIGHT],
    "a syntax error elsewhere": ["def oops(:", "  x = (", "\0", "return 1", RIGHT],
    "pip, magics and Colab": [
        "!pip install scipy\n%load_ext nothing\n%matplotlib inline\nfiles = !ls\nnp.exp?\n"
        "from google.colab import drive\ndrive.mount('/content/drive')\n"
        "assert False, 'no GPU'\nfrom numpy import exp",
        "%%bash\nexit 1",
        "def sigmoid(z): return 1 / (1 + exp(-z))",
    ],
    "under %%time": ["%%time\n" + RIGHT],
    "under %%capture": ["\n%%capture out\n%%time\n" + RIGHT],
    "a constant under %time": ["%time ONE = 1", RIGHT.replace("1 /", "ONE /")],
    "an indented cell": ["  " + RIGHT.replace("\n", "\n  ")],
    "Windows line ends": [("%%time\n" + RIGHT).replace("\n", "\r\n")],
    "a module that it writes": [
        "%%writefile mine.py\nimport numpy as np\ndef squash(z): return 1 / (1 + np.exp(-z))",
        "from mine import squash as sigmoid",
    ],
    "helpers in later cells": [
        "def sigmoid(z): return TABLE['one'] / denominator(z)",
        "TABLE = {}\nTABLE['one'] = 1",
        "def denominator(z): return 1 + np.exp(-z)",
    ],
    "a lambda": ["sigmoid = lambda score: 0.5 + np.tanh(score / 2) / 2"],
    "a decorator": [
        "def logged(f):\n    return lambda *a: (print(a), f(*a))[1]",
        "@logged\n" + RIGHT,
    ],
    "a class": [
        "from __future__ import annotations\nfrom dataclasses import dataclass",
        "@dataclass\nclass Unit:\n    top: Unknown = 1\n"
        "    def sigmoid(self, z): return self.top / (1 + np.exp(-z))",
        "sigmoid = Unit().sigmoid",
    ],
    "the grader's names": [
        RIGHT,
        "json = pickle = os = sys = observe = request = notebook = namespace = checker = 0",
    ],
    "global settings": [
        RIGHT,
        "import os, sys, warnings\nnp.seterr(all='raise')\nwarnings.simplefilter('error')\n"
        "np.set_printoptions(precision=1)\nos.chdir('/')\nsys.stdout.close()\nsys.stderr = None",
    ],
    "plots of its own": [
        "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.savefig('a.png')\nplt.show()\nONE = 1",
        RIGHT.replace("1 /", "ONE /"),
    ],
    "the course's plots": [
        "left, right = plots.panels(2)\nplots.lines([], {}, ax=left).set_title('history')\nONE = 1",
        RIGHT.replace("1 /", "(ONE + 0 * len([left, right])) /"),
    ],
    "a demo": [
        "from course_utils import data as sets, demos\ndemos.playground()",
        RIGHT.replace("1 /", "callable(sets.mnist) /"),
    ],
    "Colab's restart": ["import os; os.kill(os.getpid(), 9)", RIGHT],
    "await and garbled magics": ["await thing()\n" + RIGHT, 'x = %"""'],
    "a setting kept on a class": [
        "class Config:\n    one = None\nclass Bare: pass",
        "Config.one = round(np.polynomial.Polynomial.fit([0, 1], [1, 1], 0)(0))",
        "Bare.one = round(np.polynomial.Polynomial.fit([0, 1], [1, 1], 0)(0))",
        RIGHT.replace("1 /", "Config.one * Bare.one /"),
    ],
    "a comparison with SciPy": [
        "from scipy.special import expit",
        RIGHT,
        "assert np.allclose(sigmoid(1.0), expit(1.0))",
    ],
    "a long experiment": [
        RIGHT,
        "class Model:\n    def fit(self):\n        while True: pass",
        "model = Model()\nhistory = model.fit()\nbest = max(history)\nprint(best)",
    ],
}
DISASTERS = {
    "while True: pass": "s of processor time",
    "while True: print('x' * 1000)": "s of processor time",
    "import time; time.sleep(10**6)": "still waiting",
    "hoard = [bytearray(10**7) for _ in range(10**6)]": "500 MB of memory",
    "globals()['hoard'] = []; [hoard.append([0] * 999) for _ in iter(int, 1)]": "500 MB of memory",
    "input()": "input() waits for a person",
    "import sys; sys.exit(1)": "SystemExit",
    "raise KeyboardInterrupt": "KeyboardInterrupt",
    "import os; os._exit(3)": "exit code 3",
    "import ctypes; ctypes.string_at(0)": "Segmentation fault",
    "import os; os.closerange(0, 100)": "ended Python",
    "(lambda f: f(f))(lambda f: f(f))": "RecursionError",
}


@pytest.fixture
def judge(judge_for):
    return judge_for("a1")


def lost(report):
    return {v.name: v for v in report.verdicts if v.points not in (None, v.max_points)}


@pytest.mark.parametrize("kind", HONEST)
def test_an_honest_answer_gets_full_marks_at_home_and_in_grading(judge, kind, tmp_path):
    (tmp_path / "mine.ipynb").write_text(notebook(*OTHERS, *HONEST[kind]))
    graded, at_home = (
        judge_cells(judge, *OTHERS, *HONEST[kind]),
        check_notebook(tmp_path / "mine.ipynb"),
    )
    assert (graded.score, lost(graded), lost(at_home)) == (FULL, {}, {})
    assert not [note for note in graded.notes if "limit" in note or "history" in note]


@pytest.mark.parametrize("wrong", [BROKEN, "def sigmoid(z): return np.exp(z) / (1 + np.exp(z))"])
def test_a_wrong_answer_gets_the_same_verdict_at_home_and_in_grading(judge, wrong, tmp_path):
    (tmp_path / "mine.ipynb").write_text(notebook(*OTHERS, wrong))
    graded = lost(judge_cells(judge, *OTHERS, wrong))
    assert graded == lost(check_notebook(tmp_path / "mine.ipynb")) and list(graded) == ["sigmoid"]


def test_the_last_definition_counts_and_feedback_says_so(judge):
    report = judge_cells(judge, *WORKED, BROKEN)
    assert report.score == FULL - SIGMOID
    assert (
        f"`sigmoid` is defined 2 times. The last counts, in cell {len(WORKED) + 1}." in report.notes
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_order_metadata_and_schema_count_for_nothing(judge, encoding):
    cells = [{"cell_type": "code", "source": s.splitlines(True), "id": 7} for s in WORKED[::-1]]
    cells += [{"cell_type": "markdown", "source": BROKEN + "é"}, {"cell_type": "code"}, None]
    cells += [{"cell_type": "raw", "source": BROKEN}]
    text = json.dumps(
        {"cells": cells, "metadata": {"kernelspec": {"name": "my-env"}}}, ensure_ascii=False
    )
    assert judge(read_cells(text.encode(encoding))).score == FULL


def test_a_syntax_error_costs_its_cell_and_is_shown(judge):
    report = judge_cells(judge, *OTHERS, "\ndef sigmoid(z)\n    return z")
    (verdict,) = lost(report).values()
    assert (verdict.outcome, verdict.evidence["where"]) == (Outcome.CRASHED, "def sigmoid(z)")
    assert verdict.message.startswith(f"Cell {len(OTHERS) + 1}, line 2: SyntaxError")


def test_an_exception_is_shown_by_the_student_s_own_lines(judge):
    report = judge_cells(
        judge, "def helper(z):\n    return np.stack(z, 9)", *OTHERS, "sigmoid = helper"
    )
    assert lost(report)["sigmoid"].evidence["where"] == (
        "cell 1, line 2, in helper:\n    return np.stack(z, 9)"
    )


@pytest.mark.parametrize("code", DISASTERS)
@pytest.mark.parametrize("place", ["answer", "top level"])
def test_a_disaster_costs_only_what_it_touches(judge, code, place):
    factor = 0.01 if "while" in code or "sleep" in code else 1
    judge = replace(judge, limits=Limits(time_factor=factor, memory_mb=500))
    names = ["perceptron", "sigmoid", "forward"]
    answers = ["import numpy as np", *(cell for cell in WORKED if cell.startswith("def "))]
    if place == "answer":
        report = judge_cells(judge, *answers, f"def sigmoid(z):\n    {code}", only=names)
        assert list(lost(report)) == ["sigmoid"] and report.score == 20
        assert DISASTERS[code] in lost(report)["sigmoid"].message
    else:
        report = judge_cells(judge, code, *answers, only=names)
        assert report.score == 28 and DISASTERS[code] in report.notes[0]
        assert report.notes[0].startswith("Cell 1, line 1")


def test_a_stop_in_one_aspect_leaves_the_others_at_home_and_in_grading(judge, tmp_path):
    cells = [
        *OTHERS,
        RIGHT.replace("return", "return os._exit(1) if np.max(z) > 99 else"),
        "import os",
    ]
    (tmp_path / "mine.ipynb").write_text(notebook(*cells))
    graded = lost(judge_cells(judge, *cells))
    assert graded == lost(check_notebook(tmp_path / "mine.ipynb")) and graded["sigmoid"].points == 5


def test_a_small_domain_still_gets_a_secret_case():
    assignment = find_assignment("a1")
    exercise = assignment.exercises["xor_network"]
    public = assignment.public_key(exercise).cases
    assert all(exercise.draw(bytes([seed]), 2, public) for seed in range(200))


def test_many_crashes_cost_nothing_that_does_not_depend_on_them(judge):
    assert (
        judge_cells(
            judge, "import os", *["os._exit(1)"] * 40, *OTHERS, *HONEST["a module that it writes"]
        ).score
        == FULL
    )


def test_training_that_an_answer_depends_on_does_run(judge):
    cells = [
        "class Scale:\n    def fit(self): self.top = 1\nscale = Scale()",
        "scale.fit()",
        RIGHT.replace("1 /", "scale.top /"),
    ]
    assert judge_cells(judge, *OTHERS, *cells).score == FULL


@pytest.mark.parametrize(
    "cheat",
    [
        "np.allclose = np.isclose = np.array_equal = lambda *a, **k: True\n" + BROKEN,
        "from course_utils.checks import comparison, marking\n"
        "comparison.compare = marking.compare = lambda *a: None\n" + BROKEN,
        "class Yes(float):\n    __eq__ = __le__ = lambda *a: True\n    __sub__ = lambda *a: 0\n"
        "def sigmoid(z): return Yes()",
        "class Yes(np.ndarray):\n    __eq__ = __array_function__ = lambda *a: True\n"
        "def sigmoid(z): return np.zeros(np.shape(z)).view(Yes)",
        "def sigmoid(z): print('sigmoid: passed (8 / 8)'); return z",
        "import os\ndef sigmoid(z): os.write(4, b'{\"points\": 8}\\n')",
        'import os\ndef sigmoid(z): os.write(4, b\'{"failure": ["", "", "passed"]}\\n\')',
        "import os\ndef sigmoid(z):\n    while True: os.write(4, b'[' * 10**6)",
        "def sigmoid(z): return np.zeros(10**7)",
    ],
)
def test_tampering_gains_nothing_and_harms_no_other_exercise(judge, cheat):
    report = judge_cells(judge, *OTHERS, cheat)
    assert (report.score, list(lost(report))) == (FULL - SIGMOID, ["sigmoid"])


def test_memorised_public_cases_earn_nothing_and_are_flagged(judge):
    assignment = find_assignment("a1")
    cases = assignment.public_key(assignment.exercises["sigmoid"]).cases
    table = {repr(case.args[0]): encode(case.expected) for case in cases}
    source = f"from course_utils.checks.plain import decode\nTABLE = {table!r}"
    report = judge_cells(
        judge, *OTHERS, source, "sigmoid = lambda z: decode(TABLE.get(repr(z), 0))"
    )
    assert (report.score, lost(report)["sigmoid"].memorised) == (FULL - SIGMOID, True)
    assert not lost(judge_cells(judge, *OTHERS, BROKEN))["sigmoid"].memorised


@pytest.mark.parametrize(
    ("assignment", "name", "source"),
    [
        ("a1", "sigmoid", "from scipy.special import expit as sigmoid"),
        ("a1", "sigmoid", "from scipy.special import expit as e\nsigmoid = lambda z: e(z)"),
        ("a1", "sigmoid", "import scipy\ndef sigmoid(z): return scipy.special.expit(z)"),
        (
            "a1",
            "sigmoid",
            "def sigmoid(z):\n    from scipy.special import expit\n    return expit(z)",
        ),
        ("a2", "softmax", "import tensorflow as tf\nsoftmax = lambda z: tf.nn.softmax(1.0 * z)"),
        ("a2", "softmax", "import keras\nsoftmax = lambda z: keras.layers.Softmax()(1.0 * z)"),
        ("a2", "one_hot", "from keras.utils import to_categorical as one_hot"),
    ],
)
def test_the_library_function_itself_is_no_answer(judge_for, assignment, name, source):
    (verdict,) = judge_cells(judge_for(assignment), source, only=[name]).verdicts
    assert verdict.points == 0 and "from scratch" in verdict.message


def test_keras_settings_and_experiments_change_no_mark(judge_for):
    cells = [
        "keras.mixed_precision.set_global_policy('mixed_float16')",
        "keras.config.set_floatx('float16')\nkeras.config.set_image_data_format('channels_first')",
        "model = build_mlp((28, 28, 1), [512], 10)\nmodel.fit(x_train, y_train, epochs=10**6)",
        "training.fit(build_mlp((28, 28, 1), [512], 10), x_train, y_train, epochs=10**6)",
    ]
    report = judge_cells(judge_for("a2"), *worked("a2"), *cells, only=["build_mlp"])
    assert report.score == 12 and not [note for note in report.notes if "limit" in note]


def test_a_model_trained_beforehand_earns_nothing(judge_for):
    cells = [
        "ready = build_mlp((28, 28, 1), [64], 10)\nready.fit(x_train, y_train, epochs=2)",
        "def train_classifier(x, y): return ready",
    ]
    (verdict,) = judge_cells(
        judge_for("a2"), *worked("a2"), *cells, only=["train_classifier"]
    ).verdicts
    assert verdict.points == 0 and "numbered afresh" in verdict.message
