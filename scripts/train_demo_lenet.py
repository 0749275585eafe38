"""Train the network that `demos.draw_a_digit` runs: `python scripts/train_demo_lenet.py`."""

import numpy as np
from PIL import Image

from course_utils import data, training
from course_utils.demos.lenet import WEIGHTS

EPOCHS, BATCH = 10, 128


def distorted(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A digit `(28, 28, 1)`, stretched and slanted as a hand on a mouse might leave it."""
    matrix, centre = np.eye(2) + rng.normal(0, [[0.14, 0.16], [0.12, 0.07]]), np.full(2, 14)
    offset = centre - matrix @ centre + rng.normal(0, 0.6, 2)
    affine = np.column_stack([matrix, offset]).ravel().tolist()
    moved = Image.fromarray(image[..., 0]).transform(
        (28, 28), Image.Transform.AFFINE, affine, Image.Resampling.BILINEAR
    )
    return np.asarray(moved)[..., None]


def main() -> None:
    training.setup(0)
    import keras
    from keras import layers

    digits, rng = data.mnist(), np.random.default_rng(0)
    model = keras.Sequential(
        [
            keras.Input((28, 28, 1)),
            layers.Conv2D(6, 5, padding="same", activation="relu"),
            layers.MaxPooling2D(),
            layers.Conv2D(16, 5, activation="relu"),
            layers.MaxPooling2D(),
            layers.Flatten(),
            layers.Dense(120, activation="relu"),
            layers.Dense(84, activation="relu"),
            layers.Dense(10),
        ]
    )
    rate = keras.optimizers.schedules.CosineDecay(0.004, EPOCHS * len(digits.train.x) // BATCH)
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile(keras.optimizers.Adam(rate), loss, metrics=["accuracy"], steps_per_execution=43)
    for _ in range(EPOCHS):
        x = np.stack([distorted(image, rng) for image in digits.train.x])
        model.fit(x, digits.train.y, BATCH, validation_data=tuple(digits.validation), verbose=2)
    np.savez_compressed(WEIGHTS, *(w.astype(np.float16) for w in model.get_weights()))


if __name__ == "__main__":
    main()
