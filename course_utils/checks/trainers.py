"""Exercises that train a model, judged by its accuracy on images that it has not seen."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from course_utils.checks.comparison import Fault, arrays, part_of
from course_utils.checks.exercise import Aspect, Case, Exercise, Kind
from course_utils.checks.models import RIGHT_LOSS, loss_of, require_model
from course_utils.checks.shortcuts import predict
from course_utils.data.embedded import TRAIN_SIZE, scaled, stored_arrays

# Grading draws other images than the notebook does. This much is forgiven there, so that a model
# that passed at home is not failed by the luck of the draw.
ALLOWANCE = 0.02
Cases = Callable[[np.random.Generator], Iterable[Case]]


def train_and_predict(
    train: Callable[..., Any], x: np.ndarray, y: np.ndarray, held_out: np.ndarray
) -> Any:
    model = train(x, y)
    if model is None:
        return None
    scores = predict(require_model(model), held_out)
    are_probabilities = (scores >= 0).all() and np.allclose(scores.sum(axis=-1), 1, atol=0.02)
    return {
        "predictions": np.argmax(scores, axis=-1),
        "parameters": model.count_params(),
        "softmax missing": not are_probabilities and loss_of(model) == (RIGHT_LOSS, False),
    }


def train_and_recite(
    train: Callable[..., Any], x: np.ndarray, y: np.ndarray, held_out: np.ndarray
) -> Any:
    """The usual probe, which also finds the share of its training labels that the model repeats."""
    seen = train_and_predict(train, x, y, np.concatenate([x, held_out]))
    if seen is None:
        return None
    recited, predictions = np.split(seen["predictions"], [len(x)])
    agreement = np.mean(recited == y) if recited.shape == y.shape else 0.0
    return seen | {"predictions": predictions, "agreement": agreement}


def trainer(
    signature: str,
    *,
    lesson: str,
    cases: Cases,
    targets: Mapping[float, float],
    max_parameters: int,
    hints: Sequence[str],
    cpu_seconds: float = 120,
    probe: Callable[..., Any] = train_and_predict,
    explain: Callable[[Any], str] = lambda result: "",
) -> Exercise:
    """A function `(x, y)` that returns a trained model. `targets` maps accuracies to points.

    `explain` adds a sentence when a target is missed, from whatever `probe` has measured.
    """
    reaches = partial(_reaches, max_parameters, explain)
    return Exercise(
        signature,
        lesson=lesson,
        aspects=[
            Aspect(f"{target:.0%} accuracy", points, cases, rule=partial(reaches, target))
            for target, points in targets.items()
        ],
        hints=hints,
        probe=probe,
        cpu_seconds=cpu_seconds,
        uses_keras=True,
        kind=Kind.TRAINING,
    )


def relabelled_images(dataset: str, train: int, held_out: int = 5000) -> Cases:
    """A random subset of "mnist" or "fashion_mnist", with its classes numbered afresh.

    The held-out images are others, with a little noise added. The course's validation and test
    images are never among them.
    """

    def images(rng: np.random.Generator) -> Iterator[Case]:
        x, y, _, _ = stored_arrays(f"{dataset}.npz")
        chosen = rng.choice(TRAIN_SIZE, train + held_out, replace=False)
        x, y = scaled(x[chosen]), rng.permutation(y.max() + 1)[y[chosen]]
        noise = 0.01 * rng.standard_normal(x[train:].shape, dtype=np.float32)
        yield Case((x[:train], y[:train], np.clip(x[train:] + noise, 0, 1)), withheld=y[train:])

    return images


def _reaches(
    max_parameters: int, explain: Callable[[Any], str], target: float, result: Any, case: Case
) -> str:
    labels = case.withheld
    (predictions,) = arrays(part_of(result, "predictions"), labels.shape)
    (parameters,) = arrays(part_of(result, "parameters"), ())
    if parameters > max_parameters:
        raise Fault(
            f"Your model is over the budget: it has {parameters:,.0f} parameters, "
            f"and may have {max_parameters:,}."
        )
    accuracy = np.mean(predictions == labels)
    found = f"Your model gets {accuracy:.1%} of the held-out images right."
    if accuracy >= target - ALLOWANCE * case.secret:
        return found
    cause = f"It is learning, but falls short of the target of {target:.0%}."
    if part_of(result, "softmax missing") is True:
        cause = "Its loss expects probabilities, but its last layer has no softmax."
    elif len(np.unique(predictions)) == 1:
        cause = (
            "It predicts one class for every image, so training has broken down: look at the "
            "learning rate, the last layer and the loss."
        )
    elif accuracy < 1.5 / len(np.unique(labels)) + 0.15:
        cause = (
            "That is little better than guessing. Was it fitted, on the `x` and `y` that are "
            "passed in? The classes are numbered afresh each time."
        )
    raise Fault(f"{found} {cause} {explain(result)}".strip())
