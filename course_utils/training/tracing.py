"""Tracing a training step once, where Keras would trace it two or three times."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from course_utils.training.device import load_keras


def is_ordinary(model: Any) -> bool:
    """Whether it is built, from Keras's own classes alone, for one TensorFlow device."""
    if load_keras().backend.backend() != "tensorflow" or not model.built:
        return False
    import tensorflow as tf

    current = tf.distribute.get_strategy()
    if tf.distribute.has_strategy() or model.distribute_strategy is not current:
        return False
    parts = [*with_sublayers(model), model.optimizer]
    return all(type(part).__module__.startswith("keras.") for part in parts)


def variables_made_outside(model: Any) -> AbstractContextManager[Any]:
    """TensorFlow traces a step again if it has made variables, as optimisers and metrics do."""
    if not is_ordinary(model):
        return nullcontext()
    import tensorflow as tf

    def create(next_creator: Any, **options: Any) -> Any:
        if not callable(options["initial_value"]):  # Nadam gives a tensor of the graph's
            return next_creator(**options)
        with tf.init_scope():
            return next_creator(**options | {"experimental_enable_variable_lifting": False})

    return tf.variable_creator_scope(create)


def with_sublayers(layer: Any) -> Iterator[Any]:
    """The layer or model, and all that it holds at any depth, containers included."""
    yield layer
    for inner in getattr(layer, "layers", ()):
        yield from with_sublayers(inner)
