"""One trained LeNet, run with SciPy because importing Keras takes longer than a demo may."""

from functools import cache
from pathlib import Path

import numpy as np
from scipy import ndimage, special

WEIGHTS = Path(__file__).with_name("lenet.npz")  # written by scripts/train_demo_lenet.py


def activations(digit: np.ndarray) -> dict[str, np.ndarray]:
    """Every layer's output for one `digit` `(28, 28)`, ending with the ten probabilities."""
    k1, b1, k3, b3, w5, b5, w6, b6, w7, b7 = _weights()
    seen, x = {}, np.pad(digit, 2)[..., None]
    for maps, pooled, kernels, biases in [("C1", "S2", k1, b1), ("C3", "S4", k3, b3)]:
        # SciPy also slides along the channels. At the middle one, the kernel covers them all.
        inside = np.s_[2:-2, 2:-2, x.shape[-1] // 2]
        scores = [ndimage.correlate(x, kernel)[inside] for kernel in np.moveaxis(kernels, -1, 0)]
        seen[maps] = (np.dstack(scores) + biases).clip(0)
        seen[pooled] = x = ndimage.maximum_filter(seen[maps], (2, 2, 1))[1::2, 1::2]
    seen["C5"] = (x.ravel() @ w5 + b5).clip(0)
    seen["F6"] = (seen["C5"] @ w6 + b6).clip(0)
    return seen | {"output": special.softmax(seen["F6"] @ w7 + b7)}


@cache
def _weights() -> list[np.ndarray]:
    with np.load(WEIGHTS) as stored:
        return [array.astype(np.float32) for array in stored.values()]
