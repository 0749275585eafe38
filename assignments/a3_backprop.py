"""The marking scheme of assignment 3."""

from functools import partial
from itertools import pairwise

import numpy as np

from course_utils.checks import Aspect, Exercise, Fault, arrays, choice, number, written
from course_utils.checks.borrowing import unwatched
from course_utils.training import load_keras

LESSON_3, LESSON_5 = "03_universal_approximation", "05_gradient_descent"
LESSON_6 = "06_backpropagation"
CURVE_TOLERANCE = 2e-3  # float32 weights pass


def signs(rng, *shape):
    """Both signs, as nearly equal in number as they can be."""
    return (rng.permutation(np.prod(shape)) % 2 * 2 - 1).reshape(shape)


def tenths(rng, *shape, most=2):
    """Non-zero multiples of 0.1, of both signs."""
    return signs(rng, *shape) * rng.integers(1, 10 * most + 1, shape) / 10


def rate(rng):
    return float(rng.choice([0.07, 0.13, 0.3]))


def uneven_points(rng):
    for m in (3, 2, 4, 6, 12):
        gaps = rng.choice(
            [0.2, 0.3, 0.4, 0.5, 0.7, 0.8, 1.2, 1.5, 1.6, 2, 2.5], m - 1, replace=False
        )
        first = rng.integers(1, 30) / 10 * (1 if m == 4 else -1)
        values = rng.choice(np.r_[-30:0, 1:31], m, replace=False) / 10
        yield (first + np.r_[0, gaps.cumsum()]).round(1), values
    level, knots = rng.integers(1, 4), np.array([-2.0, 0.0, 1.0, 4.0, 6.0]) + rng.integers(-2, 3)
    yield (
        knots,
        level + np.array([0.0, 0.0, 1.0, 4.0, 0.0]),
    )  # a level piece, and a knot with no bend


def curve_of(result):
    """The network as a function, and the places where it may bend."""
    w1, *_ = arrays(result, (None,), (None,), (None,), ())
    w1, b1, w2, b2 = arrays(result, w1.shape, w1.shape, w1.shape, ())
    return (lambda x: b2 + np.maximum(w1 * x + b1, 0) @ w2), -b1 / w1


def meets_the_points(result, case):
    curve, _ = curve_of(result)
    for index, (knot, value) in enumerate(zip(*case.args, strict=True)):
        if abs(curve(knot) - value) > CURVE_TOLERANCE:
            reason = [
                "It misses the very first point. Check the output bias, and which units are on.",
                "It starts in the right place, but the first piece has the wrong slope.",
                "The first piece is right, but a later one is not. Units that are on stay on.",
            ][min(index, 2)]
            raise Fault(
                f"At x = {knot:g} your network gives {curve(knot):.4g}, not {value:g}. {reason}"
            )


def joins_the_points(result, case):
    """Two broken lines are the same if they agree wherever either bends."""
    meets_the_points(result, case)
    (knots, values), (curve, kinks) = case.args, curve_of(result)
    for x in kinks[(knots[0] < kinks) & (kinks < knots[-1])]:
        if abs(curve(x) - np.interp(x, knots, values)) > CURVE_TOLERANCE:
            raise Fault(f"It meets the points, but bends between two of them, at x = {x:.4g}.")


def uses_few_units(result, case):
    joins_the_points(result, case)
    units, m = len(result[0]), len(case.args[0])
    if units > m:
        raise Fault(f"The curve is right, but {units} hidden units are too many for {m} points.")


def descend_a_bowl(answer, a, c, w, lr, steps):
    return answer(lambda point: a @ point + c, w, lr, steps)


def bowl(rng, d):
    """The `a` and `c` of a gradient `a @ w + c`."""
    return np.diag(rng.integers(11, 30, d) / 10) + 0.2 * (1 - np.eye(d)), tenths(rng, d)


def descents(rng):
    for d, steps in [(1, 2), (2, 3), (3, 2), (4, 25)]:
        yield *bowl(rng, d), tenths(rng, d) + 3, rate(rng), steps


def unusual_descents(rng):
    for steps in (0, 1):
        yield *bowl(rng, 2), tenths(rng, 2), rate(rng), steps
    (a, _), w = bowl(rng, 2), tenths(rng, 2)
    yield a, -a @ w, w, rate(rng), 3  # already at the minimum
    yield *bowl(rng, 1), tenths(rng, 1) + 4, 2.3, 6  # runs away


def with_eigenvalues(rng, *pattern):
    """A full matrix of small integers, whose eigenvalues have the signs in `pattern`."""
    d = len(pattern)
    basis = np.tril(rng.choice([-1, 1], (d, d)), -1) + np.eye(d)
    return (basis * pattern * rng.integers(1, 4, d)) @ basis.T  # Sylvester's law of inertia


def clear_hessians(rng):
    for sign in (1, -1):
        small, large = rng.integers(1, 4), rng.integers(4, 8)
        yield (np.array([[sign * small]], dtype=float),)
        yield (sign * np.array([[small, large], [large, small]], dtype=float),)
        yield (sign * np.array([[large, -small], [-small, large]], dtype=float),)
        for pattern in [(1, 1, 1), (1, -1, -1), (1, 1, 1, 1), (1, 1, -1, -1), (1, 1, 1, 1, -1)]:
            yield (with_eigenvalues(rng, *sign * np.array(pattern)),)


def flat_directions(rng):
    for pattern in [
        (1, 0),
        (-1, 0),
        (0,),
        (0, 0),
        (1, -1, 0),
        (1, 1, 0),
        (-1, -1, 0),
        (1, -1, 0, 0),
    ]:
        yield (np.diag(rng.permutation(pattern * rng.integers(1, 6, len(pattern)))).astype(float),)


def nearly_flat_directions(rng):
    """The zero eigenvalue is moved by 1e-11, which does not count, or by 1e-5, which does."""
    for size in (1e-11, 1e-5):
        for pattern in [(1, 0), (-1, 0), (1, 1, 0), (-1, -1, 0)]:
            for sign in (1, -1):
                yield (with_eigenvalues(rng, *pattern) + sign * size * np.eye(len(pattern)),)


def nudge_a_function(answer, w, a, k):
    original = w.copy()

    def f(u):
        if np.shape(u) != original.shape:
            raise ValueError(f"f takes an array of shape {original.shape}, not {np.shape(u)}.")
        return np.sum(a * np.sin(u)) + np.sum(u) ** 2 / 2 + k * np.sum((u - original) ** 2)

    gradient = answer(f, w)
    if gradient is None:
        return None
    return {"gradient": gradient, "w is unchanged": np.allclose(w, original, rtol=0, atol=1e-9)}


def points_of(rng, shapes, k=0):
    for shape in shapes:
        w = tenths(rng, *shape)
        w.flat[0] *= w.size < 4  # the larger arrays hold a 0
        yield w, tenths(rng, *shape), k


def vectors(rng):
    yield from points_of(rng, [(2,), (1,), (5,)])


def other_shapes(rng):
    yield from points_of(rng, [(2, 3), (3, 1), (2, 2), (2, 3, 2), (2, 1, 2, 3)])


def sharp_curves(rng):
    yield from points_of(rng, [(2,), (4,)], k=2000)


def is_unchanged(result, case):
    if result is not True:
        raise Fault("The caller's `w` is left changed: a nudge was not undone.")


def dense_layers(rng):
    for n, d, units in [(2, 3, 4), (4, 2, 3), (3, 3, 3), (1, 2, 3), (3, 1, 2), (5, 4, 1)]:
        yield tenths(rng, n, d), tenths(rng, d, units), tenths(rng, n, units)


def gates(rng):
    for shape in [(4,), (2, 4), (4, 4), (2, 3, 2)]:
        x, dout = np.abs(tenths(rng, *shape)), np.abs(tenths(rng, *shape))
        order = rng.permutation(x.size).reshape(shape)  # every pairing of the two signs
        yield x * (-1) ** order, dout * (-1) ** (order // 2)
    yield 1e-4 * signs(rng, 4), tenths(rng, 4)


def gates_at_zero(rng):
    for shape in [(4,), (2, 3)]:
        x = tenths(rng, *shape)
        x.flat[rng.integers(x.size)] = 0
        yield x, tenths(rng, *shape)


def has_a_slope_at_zero(result, case):
    x, dout = case.args
    (dx,) = arrays(result, x.shape, finite=False)
    if not np.allclose(dx[x != 0], case.expected[x != 0], atol=1e-5):
        raise Fault("The gradient is wrong at an input that is not 0.")
    if not np.all(np.abs(dx / dout - 0.5)[x == 0] < 0.5001):
        raise Fault("Where the input is exactly 0, the slope must be a number from 0 to 1.")


def logits_and_labels(rng):
    for n, k in [(2, 3), (5, 2), (3, 3), (1, 4), (6, 10)]:
        yield tenths(rng, n, k), rng.integers(0, k, n)
    yield tenths(rng, 3, 4), np.full(3, rng.integers(0, 3))  # the last class is absent


def large_logits(rng):
    for offsets in [[1000, 1000], [-1000, -1000], [1000, 0, -1000, 0]]:
        z = rng.integers(-2, 3, (len(offsets), 3)) + np.array(offsets, dtype=float)[:, None]
        yield z, rng.integers(0, 3, len(z))
    z = rng.permuted(np.tile([1000.0, 999.0, -1000.0, 0.0], (2, 1)), axis=1)
    yield z, z.argmax(axis=1)


def networks(rng):
    for n, d, units, k in [(2, 1, 4, 3), (5, 3, 4, 2), (3, 3, 3, 3), (1, 2, 5, 4), (7, 4, 6, 5)]:
        b1 = (tenths(rng, units, most=1) + 0.005).round(3)  # so that no hidden score is 0
        first = tenths(rng, d, units, most=1), b1
        second = tenths(rng, units, k, most=1), tenths(rng, k, most=1)
        yield tenths(rng, n, d, most=1), rng.integers(0, k, n), *first, *second


def step_a_model(answer, weights, frozen, loss, x, y, lr):
    keras = load_keras()
    *hidden, outputs = [len(bias) for bias in weights[1::2]]
    dense = partial(keras.layers.Dense, kernel_initializer="zeros")  # quicker than random ones
    with unwatched():
        layers = [*(dense(units, "tanh") for units in hidden), dense(outputs)]
        model = keras.Sequential([keras.Input(x.shape[1:]), *layers])
        model.set_weights(weights)
    for index in frozen:
        layers[index].trainable = False
    if loss == "squared error":
        loss_fn, y = keras.losses.MeanSquaredError(), y.astype(np.float32)
    else:
        loss_fn = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    returned = answer(model, loss_fn, x.astype(np.float32), y, lr)
    return {"loss": returned, "new weights": model.get_weights()}


def model_and_batch(rng, n, sizes, loss, frozen=()):
    shapes = [shape for d, units in pairwise(sizes) for shape in [(d, units), (units,)]]
    y = tenths(rng, n, sizes[-1]) if loss == "squared error" else rng.integers(0, sizes[-1], n)
    weights = [tenths(rng, *shape, most=1) for shape in shapes]
    return weights, list(frozen), loss, tenths(rng, n, sizes[0]), y, rate(rng)


def models(rng):
    yield model_and_batch(rng, 3, [2, 1], "squared error")
    yield model_and_batch(rng, 4, [2, 5, 3], "cross-entropy")
    yield model_and_batch(rng, 5, [3, 4, 3, 2], "squared error")


def partly_frozen_models(rng):
    yield model_and_batch(rng, 4, [1, 3, 2], "squared error", frozen=[0])
    yield model_and_batch(rng, 2, [3, 4, 5, 3], "cross-entropy", frozen=[int(rng.integers(1, 3))])


EXERCISES = [
    Exercise(
        "relu_curve(knots, values) -> w1, b1, w2, b2",
        lesson=f"{LESSON_3}#A curve from bumps",
        aspects=[
            Aspect("at the points", 5, uneven_points, rule=meets_the_points),
            Aspect("between the points", 2, uneven_points, rule=joins_the_points),
            Aspect("at most m units", 2, uneven_points, rule=uses_few_units),
        ],
        hints=[
            "Work from left to right. A unit that switches on at a knot changes nothing before it.",
            "Find the slope of each straight piece. The gaps between the knots differ.",
            "A unit stays on once it is on, so each new unit supplies only the change of slope at "
            "its knot. The output bias sets the starting height.",
        ],
    ),
    number("q_pieces", 4, lesson=f"{LESSON_3}#Depth against width"),
    Exercise(
        "gradient_descent(gradient, w, lr, steps)",
        lesson=f"{LESSON_5}#The learning rate",
        aspects=[Aspect("the path", 5, descents), Aspect("unusual runs", 2, unusual_descents)],
        probe=descend_a_bowl,
        inputs=["a", "c", "w", "lr", "steps"],
        hints=[
            "Keep a list of points, which begins with the start.",
            "Each step needs the gradient at the point where you are now.",
            "`w -= ...` changes the array that is in your list, and `w = w - ...` does not.",
        ],
    ),
    number("q_rate_limit", 4, lesson=f"{LESSON_5}#The condition number", within=0.001),
    Exercise(
        "classify_critical_point(hessian)",
        lesson=f"{LESSON_5}#Minima, maxima and saddles",
        aspects=[
            Aspect("clear cases", 4, clear_hessians),
            Aspect("zero eigenvalues", 2, flat_directions),
            Aspect(
                "tiny eigenvalues",
                2,
                nearly_flat_directions,
                advice="One eigenvalue here is tiny, by less than the digits shown. It counts as "
                "zero only if it is within 1e-8 of 0.",
            ),
        ],
        hints=[
            "`np.linalg.eigvalsh` gives the eigenvalues of a symmetric matrix.",
            "Find which eigenvalues are clearly positive, and which clearly negative.",
            "One way up and one way down make a saddle, even if a third direction is flat.",
        ],
    ),
    Exercise(
        "numerical_gradient(f, w)",
        lesson=f"{LESSON_6}#Checking a gradient",
        aspects=[
            Aspect("vectors", 3, vectors, part="gradient"),
            Aspect("any shape", 3, other_shapes, part="gradient"),
            Aspect("w is unchanged", 1, vectors, part="w is unchanged", rule=is_unchanged),
            Aspect("sharp curves", 2, sharp_curves, part="gradient"),
        ],
        probe=nudge_a_function,
        inputs=["w", "a", "k"],
        banned=["approx_fprime", "approx_derivative"],
        atol=1e-3,  # a one-sided difference fails only on the sharp curves
        hints=[
            "Nudge one entry at a time, but always give `f` the whole array.",
            "`for index in np.ndindex(w.shape)` visits every entry, however many axes there are.",
            "`moved = w` is a second name for the same array. `w.copy()` is a new one.",
        ],
    ),
    Exercise(
        "dense_backward(x, w, dout) -> dx, dw, db",
        lesson=f"{LESSON_6}#Matrix calculus",
        aspects=[
            Aspect("dx", 3, dense_layers, part=0),
            Aspect("dw", 4, dense_layers, part=1),
            Aspect("db", 3, dense_layers, part=2),
        ],
        hints=[
            "A sum over an index that two matrices share is a matrix product.",
            "Write down the shapes. Only one product of `w` and `dout`, with a transpose, has the "
            "shape of `x`.",
            "The bias was added to every row, so its gradient gathers from every row.",
        ],
    ),
    Exercise(
        "relu_backward(x, dout)",
        lesson=f"{LESSON_6}#The chain rule on a graph",
        aspects=[
            Aspect("values", 4, gates),
            Aspect("inputs of 0", 1, gates_at_zero, rule=has_a_slope_at_zero),
        ],
        hints=[
            "A ReLU is a gate. Which of the two arrays decides whether it is open?",
            "A comparison gives True and False, which multiply as 1 and 0.",
        ],
    ),
    Exercise(
        "softmax_loss(z, labels) -> loss, dz",
        lesson=f"{LESSON_6}#The gradient of the softmax loss",
        aspects=[
            Aspect("loss", 2, logits_and_labels, part=0),
            Aspect("dz", 5, logits_and_labels, part=1),
            Aspect("large logits", 3, large_logits),
        ],
        banned=["softmax", "crossentropy", "cross_entropy", "log_loss"],
        atol=2e-4,  # float32 passes on logits of 1,000
        hints=[
            "Subtract each row's own maximum before you exponentiate.",
            "Indexing with `[np.arange(n), labels]` reaches each row's true class.",
            "Find the loss before you alter the probabilities. It is a mean, so its gradient is "
            "divided by the same number.",
        ],
    ),
    Exercise(
        "two_layer_loss(x, labels, w1, b1, w2, b2) -> loss, dw1, db1, dw2, db2",
        lesson=f"{LESSON_6}#Backpropagation through a network",
        aspects=[  # in the order of the backward pass, so the first fault shown is the earliest
            Aspect("loss", 3, networks, part=0),
            Aspect("dw2", 3, networks, part=3),
            Aspect("db2", 2, networks, part=4),
            Aspect("dw1", 3, networks, part=1),
            Aspect("db1", 2, networks, part=2),
        ],
        hints=[
            "Give every result of the forward pass a name. The backward pass needs them.",
            "Go back in reverse order: the loss, the second layer, the ReLU, the first layer.",
            "Each backward function takes the input that its layer had, and the gradient that the "
            "previous backward call gave for that layer's output.",
        ],
    ),
    choice("q_zero_start", 4, lesson=f"{LESSON_6}#Random initialisation"),
    Exercise(
        "tape_step(model, loss_fn, x, y, lr)",
        lesson=f"{LESSON_6}#A training loop by hand",
        aspects=[
            Aspect("new weights", 5, models, part="new weights"),
            Aspect("loss", 2, models, part="loss"),
            Aspect("frozen layers", 2, partly_frozen_models, part="new weights"),
        ],
        probe=step_a_model,
        inputs=["the model's weights", "frozen layers", "loss_fn", "x", "y", "lr"],
        banned=["train_on_batch", "train_step"],
        uses_keras=True,
        rtol=2e-3,  # a GPU may multiply matrices with fewer digits
        atol=2e-3,
        hints=[
            "Call both the model and the loss inside the `with` block.",
            "`model.trainable_variables` leaves frozen layers out, and `tape.gradient` returns a "
            "list in the same order.",
            "`variable = variable - step` only moves a Python name. `assign_sub` changes the "
            "variable itself.",
        ],
    ),
    written("q_diagnosis", 8, lesson=f"{LESSON_6}#A clinic of broken runs"),
]
