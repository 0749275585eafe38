"""Tracing a training step once, where Keras would trace it two or three times."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from course_utils.training.device import load_keras


def is_ordinary(model: Any) -> bool:
    """Whether it is built, from Keras's own classes alone, for one TensorFlow device."""
    if load_keras().backend.backend() != "tensorflow" or not model.built:
        return False
    import tensorflow as tf

    alone = model.distribute_strategy is tf.distribute.get_strategy()
    alone = alone and not tf.distribute.has_strategy()
    return alone and _is_from_keras(model) and _is_from_keras(model.optimizer)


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


def _is_from_keras(part: Any) -> bool:
    own = type(part).__module__.startswith("keras.")
    return own and all(map(_is_from_keras, getattr(part, "layers", ())))
