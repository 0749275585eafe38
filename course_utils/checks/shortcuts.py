"""Sparing Keras the preparation that outlasts the training itself, on an exercise's small data."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from unittest.mock import patch

from course_utils.training import load_keras
from course_utils.training.pipeline import no_autotuning
from course_utils.training.tracing import is_ordinary, variables_made_outside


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
        if model.train_function is not before and not tuned and is_ordinary(model):
            model.train_function = _traced_once(model, model.train_function)

    patched = patch.object(keras.Model, "make_train_function", make_train_function)
    with patched, no_autotuning(), _unoptimised():
        yield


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
            # A loss may need to know the batch's size. And a mistake is Keras's to put into words.
            with suppress(Exception), variables_made_outside(model):
                graphs[shapes] = step.get_concrete_function(batches.element_spec)
        return graphs[shapes](next(batches)) if graphs[shapes] else usual(batches)

    return train_function
