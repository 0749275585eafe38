"""The same marking for nbgrader and Otter, on cases drawn by our scheme and saved beside this."""

import pickle
from pathlib import Path

import keras
import numpy as np


def check(name, answer):
    cases = pickle.loads(Path(__file__).with_name(f"{name}.pickle").read_bytes())
    test = {"build_mlp": same_model, "train": accurate}.get(name, same_array)
    for args, expected in cases:
        test(answer(*args[:2]) if name == "train" else answer(*args), args, expected)


def same_array(result, args, expected):
    assert np.shape(result) == np.shape(expected) and np.allclose(result, expected, 1e-4, 1e-5)


def same_model(model, args, expected):
    rng = np.random.RandomState(0)
    x = rng.rand(3, *args[0]).astype(np.float32)
    assert " ".join(str(tuple(w.shape)) for w in model.weights) == expected["weight shapes"]
    for w in model.weights:
        w.assign(rng.normal(0, np.sqrt(2 / w.shape[0]) if len(w.shape) > 1 else 0.3, w.shape))
    assert np.allclose(model(x), expected["probabilities"], 5e-3, 1e-3)
    loss = keras.losses.get(model.loss)(keras.ops.array([1]), keras.ops.array([[0.2, 0.5, 0.3]]))
    assert np.allclose(loss, np.log(2), 1e-4)


def accurate(model, args, labels):
    assert model.count_params() <= 250_000
    assert np.mean(np.argmax(model(args[2]), axis=-1) == labels) >= 0.68
