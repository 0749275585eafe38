"""Our marking scheme. Each question is all or nothing, as a test in the other graders is."""

from dataclasses import replace

from course_utils.checks import Aspect, Exercise, model_builder, relabelled_images, trainer

LESSON = "04_softmax_and_losses#Softmax"
SHAPES = [(2, 3), (5, 10)]


def scores(rng):
    for shape in SHAPES:
        yield (rng.uniform(-3, 3, shape),)


def labels(rng):
    for n, k in SHAPES:
        yield rng.integers(0, k, n), k


def predictions(rng):
    for n, k in SHAPES:
        yield rng.dirichlet([2] * k, n), rng.integers(0, k, n)


def architectures(rng):
    yield (28, 28, 1), int(rng.integers(16, 128)), 10


model = model_builder(
    "build_mlp(input_shape, hidden, classes)",
    lesson=LESSON,
    cases=architectures,
    layers=0,
    outputs=0,
    loss=0,
    hints=[],
)
EXERCISES = [
    Exercise("softmax(z)", lesson=LESSON, aspects=[Aspect("values", 20, scores)]),
    Exercise("one_hot(y, k)", lesson=LESSON, aspects=[Aspect("values", 20, labels)]),
    Exercise("cross_entropy(p, y)", lesson=LESSON, aspects=[Aspect("values", 20, predictions)]),
    replace(model, aspects=[Aspect("model", 20, architectures)]),
    trainer(
        "train(x, y)",
        lesson=LESSON,
        cases=relabelled_images("mnist", train=2000, held_out=1000),
        targets={0.7: 20},
        max_parameters=250_000,
        hints=[],
    ),
]
