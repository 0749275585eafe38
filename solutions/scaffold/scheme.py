"""The marking scheme of NAME. Students can read this file, so it holds no answers."""

from course_utils.checks import Aspect, Exercise, choice, written

LESSON = "06_backpropagation#Input scaling"


def ordinary_columns(rng):
    for n, d in [(3, 2), (2, 4), (6, 3)]:  # the smallest first: students see the first failure
        yield (rng.uniform(-5, 5, (n, d)).round(2),)


def constant_columns(rng):
    for n, d in [(3, 2), (5, 4)]:
        x = rng.uniform(-5, 5, (n, d)).round(2)
        x[:, rng.integers(d)] = rng.integers(1, 9)
        yield (x,)


EXERCISES = [
    Exercise(
        "rescale(x)",
        lesson=LESSON,
        aspects=[
            Aspect("values", 50, ordinary_columns),
            Aspect("constant columns", 20, constant_columns),
        ],
        hints=[
            "Each column needs a least and a greatest value of its own.",
            "What would you divide by in a column whose values are all equal?",
        ],
    ),
    choice("q_statistics", 10, lesson=LESSON, options="abc"),
    written("q_outliers", 20, lesson=LESSON),
]
