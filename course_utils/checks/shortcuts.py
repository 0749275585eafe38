"""Sparing Keras the preparation that outlasts the training itself, on an exercise's small data."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from unittest.mock import patch

import numpy as np

from course_utils.training import load_keras
from course_utils.training.fitting import overrides
from course_utils.training.pipeline import no_autotuning
from course_utils.training.tracing import is_ordinary, variables_made_outside

# These compute the same when the batch's size is unknown. `RandomElasticTransform` does not.
ANY_BATCH_SIZE = {
    "Activation", "Add", "AveragePooling2D", "BatchNormalization", "Concatenate", "Conv2D", "Dense",
    "Dropout", "Flatten", "GlobalAveragePooling2D", "GlobalMaxPooling2D", "InputLayer", "LeakyReLU",
    "MaxPooling2D", "ReLU", "Rescaling", "Reshape", "Softmax", "ZeroPadding2D",
}  # fmt: skip


@contextmanager
def shortcuts() -> Iterator[None]:
    """Inside it, `fit` takes the same steps on the same batches, and starts sooner."""
    keras = load_keras()
    if keras.backend.backend() != "tensorflow":
        yield
        return
    usual = keras.Model.make_train_function

    def make_train_function(model: Any, force: bool = False) -> None:
        before = model.train_function
        usual(model, force)
        tuned = model.run_eagerly or model.jit_compile or model.steps_per_execution > 1
        suits = not tuned and is_ordinary(model) and _takes_any_batch(model)
        if suits and model.train_function is not before:
            model.train_function = _traced_once(model, model.train_function)

    patched = patch.object(keras.Model, "make_train_function", make_train_function)
    with patched, no_autotuning(), _unoptimised():
        yield


def predict(model: Any, x: np.ndarray, batch_size: int = 500) -> Any:
    """`model.predict`, without tracing a graph unless the student has changed what it does."""
    if overrides(model, load_keras().Model, ("predict", "predict_step")):
        return model.predict(x, batch_size=batch_size, verbose=0)
    batches = np.split(x, range(batch_size, len(x), batch_size))
    return np.concatenate([model(batch, training=False) for batch in batches])


@contextmanager
def _unoptimised() -> Iterator[None]:
    """Rewriting the graphs repays its time in none of the assignments. It alters only rounding."""
    import tensorflow as tf

    option, optimizer = "disable_meta_optimizer", tf.config.optimizer
    before = optimizer.get_experimental_options().get(option, False)
    optimizer.set_experimental_options({option: True})
    try:
        yield
    finally:
        optimizer.set_experimental_options({option: before})


def _takes_any_batch(part: Any) -> bool:
    if isinstance(part, load_keras().Model):
        return all(map(_takes_any_batch, getattr(part, "operations", part.layers)))
    return type(part).__name__ in ANY_BATCH_SIZE


def _traced_once(model: Any, usual: Any) -> Any:
    """One graph for every size of batch. Keras traces another for an epoch's short last one."""
    import tensorflow as tf

    step = tf.function(model.train_step, autograph=False)
    graphs: dict[str, Any] = {}

    def train_function(batches: Any) -> Any:
        if not isinstance(batches, tf.data.Iterator):  # from `train_on_batch`
            return usual(batches)
        if (shapes := repr(batches.element_spec)) not in graphs:
            graphs[shapes] = None
            with suppress(Exception), variables_made_outside(model):  # a loss may need the size
                graphs[shapes] = step.get_concrete_function(batches.element_spec)
        batch = next(batches)
        if graphs[shapes]:
            with suppress(tf.errors.OpError):
                return graphs[shapes](batch)
            graphs[shapes] = None
        return usual([batch])  # which also puts a student's mistake into Keras's own words

    return train_function
