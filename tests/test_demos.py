"""The demos' arithmetic, what their lessons say of them, and what they must leave alone."""

import inspect
import pkgutil
import random
import subprocess
import sys
from dataclasses import replace
from importlib import import_module

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from handwriting import DIGITS, on_the_picture
from numpy.polynomial import Legendre
from test_assignments import accepts, every_assignment, passes

from course_utils import data, demos, plots, training
from course_utils.demos import fits, lenet, race
from course_utils.demos.chain_rule import LAST, ChainRule
from course_utils.demos.classifier import Classifier
from course_utils.demos.controls import Choice, Slider, Weights
from course_utils.demos.digit import AS_DRAWN, Digit
from course_utils.demos.pieces import Pieces
from course_utils.demos.scores import Scores
from course_utils.demos.stage import Stage
from course_utils.demos.threshold import Threshold
from course_utils.demos.variants import Variants
from course_utils.demos.window import Window

KINDS = [
    Threshold,
    Classifier,
    Pieces,
    Scores,
    ChainRule,
    race.Race,
    fits.Fits,
    Window,
    Digit,
    Variants,
]


def headline(kind, *events, **state):
    stage = Stage(kind(), dpi=40)
    for name, value in state.items():
        setattr(stage.demo, name, value)
        stage.demo.changed(name)
    stage.handle(events)
    return stage.picture()[1]


def playing(ticks):
    return [("play", None), *[("tick", None)] * ticks]


def drawing(strokes, size=0.7, centre=(0.5, 0.5)):
    for stroke in strokes:
        for index, (x, y) in enumerate(on_the_picture(stroke, size, centre)):
            yield "drag" if index else "press", (x, 1 - y)


def any_event(demo, rng):
    if rng.random() < 0.3:
        return rng.choice(["press", "drag", "tick"]), (rng.uniform(-0.1, 1.1), rng.random())
    match control := rng.choice(demo.controls):
        case Slider():
            last = len(control.values) - 1
            return control.name, rng.choice([0, last, rng.randint(0, last)])
        case Choice():
            return control.name, rng.choice(control.options)
        case Weights():
            return control.name, rng.choice(
                [[0] * 9, [1e300] * 9, [rng.gauss(0, 3) for _ in range(9)]]
            )
    return control.name, None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
def test_any_use_of_the_controls_draws_cleanly_and_leaves_nothing_behind(kind):
    stage, rng = Stage(kind(), dpi=50), random.Random(0)
    artists = len(stage.figure.findobj())
    for _ in range(30):
        stage.handle([any_event(stage.demo, rng) for _ in range(8)])
        picture, text = stage.picture()
        assert "nan" not in text and stage.headline.get_window_extent().x0 > 0, text
    assert stage.picture()[0] == picture
    assert len(stage.figure.findobj()) < artists + 60  # ticks are made on demand


def test_demos_leave_a_lesson_s_state_alone(capsys):
    def state():
        numpy_state = np.random.get_state()  # noqa: NPY002
        return (
            random.getstate(),
            numpy_state[1].tolist(),
            numpy_state[2],
            np.geterr(),
            plt.get_fignums(),
            plt.gcf(),
            dict(mpl.rcParams),
        )

    plt.figure()
    before = state()
    for name in demos.__all__:
        getattr(demos, name)()
    assert state() == before
    plt.close()


def test_no_demo_needs_tensorflow():
    code = (
        "import sys; from course_utils import demos\n"
        "for name in demos.__all__: getattr(demos, name)()\n"
        "assert not {'tensorflow', 'keras'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True, stdout=subprocess.DEVNULL)


def computing_functions():
    """Every function in `demos` and `plots`, but for those that return axes or nothing."""
    for package in (demos, plots):
        for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            for function in vars(import_module(found.name)).values():
                if (
                    inspect.isfunction(inspect.unwrap(function))
                    and function.__module__ == found.name
                ):
                    returns = inspect.signature(function).return_annotation
                    if returns not in (None, plt.Axes):
                        yield function


@every_assignment
def test_no_answer_can_be_lifted_from_a_demo_or_a_plot(assignment, judge_for):
    keys, tried = judge_for(assignment.name).keys, 0
    for name, exercise in assignment.exercises.items():
        for function in computing_functions():
            if exercise.is_recorded and accepts(function, exercise):
                tried += 1
                assert not passes(function, replace(exercise, banned=()), keys[name]), function
                plt.close("all")
    assert tried


@pytest.mark.parametrize("gate", ["AND", "OR", "NAND", "NOR", "XOR"])
def test_the_rule_learns_every_gate_but_xor(gate):
    assert headline(Threshold, *playing(100), gate=gate).endswith(f"This is {gate}") == (
        gate != "XOR"
    )


def test_dragging_the_arrow_turns_the_line_and_dragging_elsewhere_slides_it():
    demo = Threshold()
    tip = 0.5 + 0.5 * demo.w / np.linalg.norm(demo.w)
    demo.point(None, *tip, first=True)
    demo.point(None, 1, 1, first=False)
    assert demo.w1 == demo.w2 == -demo.b > 0
    demo.point(None, 1.5, 0, first=True)
    assert demo.w1 == demo.w2 == pytest.approx(-demo.b / 1.5)


@pytest.mark.parametrize(
    ("state", "learns"),
    [
        ({"depth": 1, "width": 2}, False),
        ({"depth": 1, "width": 3}, True),
        ({"activation": "ReLU"}, True),
        ({"activation": "sigmoid", "rate": 1}, True),
        ({"activation": "none", "depth": 3}, False),
        ({"penalty": 0.1}, False),
        ({"shape": "spirals", "width": 8}, True),
    ],
)
def test_what_the_playground_can_learn(state, learns):
    *_, accuracy, _, _ = headline(Classifier, *playing(150), **state).split()
    assert (int(accuracy[:-1]) > 90) == learns


def test_depth_helps_only_a_target_with_symmetry():
    def error(**state):
        return float(headline(Pieces, **state).split()[-1])

    assert error(target="ripples", width=9, depth=5) < error(target="ripples", width=40) / 5
    assert error(target="wave", width=40) < 0.05 < 1 < error(target="wave", width=40, depth=5)


def test_the_loss_ignores_a_shift_and_feels_the_temperature():
    loss = np.log(np.exp([2, 1, -1]).sum()) - 2
    assert headline(Scores).endswith(f"{loss:.3f}") and headline(Scores, shift=3) == headline(
        Scores
    )
    assert headline(Scores, label="fox", temperature=0.1).endswith("30.000")


def test_the_last_step_adds_the_two_paths_to_w():
    assert headline(ChainRule, done=LAST).endswith("= −18, added to the 4 there")
    assert headline(ChainRule, done=LAST, b=-8).endswith("= 0, added to the 4 there")


def test_the_racers_follow_keras():
    keras = training.load_keras()
    optimizers = [
        keras.optimizers.SGD(0.02),
        keras.optimizers.SGD(0.02, momentum=0.8),
        keras.optimizers.Adagrad(0.1, initial_accumulator_value=0),
        keras.optimizers.RMSprop(0.1),
        keras.optimizers.Adam(0.1),
    ]
    for path, optimizer in zip(
        race._paths("ravine", (-2.6, 1.3), 0.02, 0.8, 0.1), optimizers, strict=True
    ):
        w = keras.Variable(path[0], dtype="float32")
        for _ in range(12):
            optimizer.apply([w * np.float32([1, 50])], [w])
        assert np.allclose(w, path[12], atol=1e-3), optimizer.name


def test_plain_descent_fails_beyond_its_limit_and_momentum_does_not():
    assert "plain" in headline(race.Race, rate=0.038)
    beyond = headline(race.Race, rate=0.042)
    assert "plain" not in beyond and "momentum" in beyond and "RMSprop" not in beyond


@pytest.mark.parametrize("degree", [1, 12])
def test_bias_and_variance_match_a_simulation(degree):
    x, rng = np.linspace(-1, 1, 20), np.random.default_rng(0)
    samples = np.sin(np.pi * x) + rng.normal(0, 0.3, (1000, 20))
    curves = np.array([Legendre.fit(x, y, degree)(fits.GRID) for y in samples])
    words = headline(fits.Fits, degree=degree).split()
    assert float(words[1]) == pytest.approx(np.mean((curves.mean(0) - fits.TRUTH) ** 2), abs=0.003)
    assert float(words[4]) == pytest.approx(curves.var(axis=0).mean(), rel=0.1)


@pytest.mark.parametrize(("stride", "padding"), [(1, 0), (2, 1), (3, 2)])
def test_the_feature_map_matches_keras(stride, padding):
    demo = Window()
    demo.stride, demo.padding, demo.kernel = stride, padding, np.arange(9.0).reshape(3, 3)
    image = np.pad(demo.images["shapes"], padding)[None, ..., None]
    expected = training.load_keras().ops.conv(image, demo.kernel[..., None, None], stride)
    assert np.allclose(demo._feature_map(), np.squeeze(expected), atol=1e-4)


def test_the_stored_lenet_reads_mnist():
    x, y = (part[:300] for part in data.mnist(1).validation)
    assert np.mean([lenet.activations(image[..., 0])["output"].argmax() for image in x] == y) > 0.97


@pytest.mark.parametrize("digit", DIGITS)
def test_a_drawn_digit_is_read_at_any_size_and_place(digit):
    stage = Stage(Digit(), dpi=40)
    for size, centre in [(0.95, (0.5, 0.5)), (0.5, (0.3, 0.7)), (0.2, (0.85, 0.15))]:
        stage.handle([("clear", None), *drawing(DIGITS[digit], size, centre)])
        assert stage.picture()[1].startswith(f"LeNet reads {digit} ")


def test_without_centring_a_digit_in_a_corner_is_misread():
    def right(*place):
        read = {d: headline(Digit, *drawing(DIGITS[d], *place), view=AS_DRAWN) for d in DIGITS}
        return sum(text.startswith(f"LeNet reads {digit} ") for digit, text in read.items())

    assert right(0.63, (0.5, 0.5)) == 10 and right(0.35, (0.2, 0.2)) < 5
