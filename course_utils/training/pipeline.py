"""Feeding arrays to TensorFlow without waiting for the input pipeline."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import numpy as np

from course_utils.training.device import load_keras


@contextmanager
def no_autotuning() -> Iterator[None]:
    """For the pipelines that Keras makes from arrays, in which there is nothing to tune.

    The tuner sleeps for twice as long each time, and the end of an epoch often waits for it to
    wake. That can double the epoch.
    """
    import tensorflow as tf

    usual = tf.data.Options
    with patch.object(tf.data, "Options", lambda: _untuned(usual())):
        yield


def stream(x: Any, y: Any, batch_size: int, shuffle: bool) -> Any:
    """Epoch after epoch of batches. Starting a pipeline takes longer than a short epoch does."""
    import tensorflow as tf

    tree = load_keras().tree

    def tensor(array: np.ndarray) -> Any:
        floating = np.issubdtype(array.dtype, np.floating)
        return tf.constant(array, load_keras().config.floatx() if floating else None)

    arrays = tree.lists_to_tuples(tree.map_structure(tensor, (x, y)))
    count = len(tree.flatten(x)[0])
    rows = tf.data.Dataset.range(count)
    batches = (rows.shuffle(count) if shuffle else rows).batch(batch_size).repeat()
    pairs = batches.map(lambda batch: tree.map_structure(lambda a: tf.gather(a, batch), arrays))
    return pairs.with_options(_untuned(tf.data.Options()))


def _untuned(options: Any) -> Any:
    options.autotune.enabled = False
    return options
