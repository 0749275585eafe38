"""`model.fit` against `training.fit`: `python benchmarks/compile_settings.py`, on an idle machine.

Both sides get the same model, data, batch size and seed, each in a fresh process, and the clock
runs from before `compile` to the end of `fit`. With `--gpu` it times LeNet and the full AlexNet.
Set `KERAS_BACKEND=jax` to run it on JAX.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from multiprocessing import get_context
from typing import Any

import numpy as np

from course_utils import data, training

keras = training.load_keras()
layers = keras.layers


def mlp(*widths: int) -> list[Any]:
    return [layers.Flatten(), *(layers.Dense(width, "relu") for width in widths)]


def normalised() -> list[Any]:
    return [layers.BatchNormalization(momentum=0.9), layers.ReLU()]


def stage(filters: int, size: int = 3, pool: int = 0, **options: Any) -> list[Any]:
    convolution = layers.Conv2D(filters, size, **{"padding": "same", "use_bias": False, **options})
    return [
        convolution,
        *([layers.MaxPooling2D(pool, padding="same")] if pool else []),
        *normalised(),
    ]


def regularised() -> list[Any]:
    blocks = [[layers.Dense(128), *normalised(), layers.Dropout(0.5)] for _ in range(2)]
    return [layers.Flatten(), layers.Dropout(0.2), *keras.tree.flatten(blocks)]


def small_convnet() -> list[Any]:
    blocks = [[layers.Conv2D(n, 5, activation="relu"), layers.MaxPooling2D()] for n in (8, 16)]
    return [*keras.tree.flatten(blocks), layers.Flatten()]


def lenet() -> list[Any]:
    return [
        *stage(6, 5, pool=2), *stage(16, 5, pool=2, padding="valid"), layers.Flatten(),
        layers.Dense(120, use_bias=False), *normalised(), layers.Dense(84, "relu"),
    ]  # fmt: skip


def solids_convnet() -> list[Any]:
    return [
        layers.Rescaling(4, offset=-1), layers.Conv2D(16, 5, 2, "same", activation="relu"),
        layers.Conv2D(24, 3, activation="relu"), layers.MaxPooling2D(),
        layers.Conv2D(48, 3, activation="relu"), layers.GlobalMaxPooling2D(),
    ]  # fmt: skip


def small_alexnet() -> list[Any]:
    return [
        *stage(16, pool=2), *stage(32, pool=2), *stage(48), *stage(48), *stage(32, pool=2),
        *mlp(128), layers.Dropout(0.1), layers.Dense(128, "relu"), layers.Dropout(0.1),
    ]  # fmt: skip


def legible_convnet() -> list[Any]:
    first = stage(16, 7, pool=4, strides=2)
    return [*first, *stage(24), *stage(32), *stage(48), layers.GlobalAveragePooling2D()]


class ResponseNorm(layers.Layer):
    """AlexNet's normalisation, by a matrix of each channel's neighbours, for any backend."""

    def call(self, x: Any) -> Any:
        channels = np.arange(x.shape[-1])
        near = (abs(channels[:, None] - channels) <= 2).astype("float32")
        return x * keras.ops.power(2 + 1e-4 * keras.ops.matmul(x * x, near), -0.75)


def alexnet() -> list[Any]:
    def conv(filters: int, size: int, groups: int = 1) -> Any:
        return layers.Conv2D(filters, size, padding="same", groups=groups, activation="relu")

    return [
        layers.Resizing(227, 227), layers.Conv2D(96, 11, 4, activation="relu"), ResponseNorm(),
        layers.MaxPooling2D(3, 2), conv(256, 5, groups=2), ResponseNorm(),
        layers.MaxPooling2D(3, 2), conv(384, 3), conv(384, 3, groups=2), conv(256, 3, groups=2),
        layers.MaxPooling2D(3, 2), *mlp(4096), layers.Dropout(0.5), layers.Dense(4096, "relu"),
        layers.Dropout(0.5),
    ]  # fmt: skip


DATA: dict[str, Callable[[int], data.Splits]] = {
    "digits": data.mnist,
    "clothes": data.fashion_mnist,
    "spirals": lambda n: data.spirals(n, seed=0, held_out=200),
    "solids": lambda n: data.solids(n, seed=0),
    "large solids": lambda n: data.solids(n, size=48, seed=0),
}


@dataclass(frozen=True)
class Case:
    """A model without its output layer, and a run. `rate` is where Adam's cosine starts."""

    body: Callable[[], list[Any]]
    dataset: str
    examples: int
    batch_size: int
    epochs: int
    rate: float = 0.003
    validates: bool = False
    outputs: int = 10


# A number in front names the lesson whose run the case follows.
CASES = {
    "mlp": Case(lambda: mlp(300, 100), "clothes", 55_000, 32, 10, 0.001, validates=True),
    "11-lenet": Case(lenet, "digits", 55_000, 128, 6, 0.01, validates=True),
    "13-small-alexnet": Case(small_alexnet, "clothes", 55_000, 128, 6, validates=True),
    "00-first-mlp": Case(lambda: mlp(128), "digits", 55_000, 128, 3),
    "02-tiny": Case(lambda: mlp(8), "spirals", 320, 32, 20, 0.02, validates=True),
    "03-many-epochs": Case(lambda: mlp(75), "spirals", 1024, 64, 125, 0.01),
    "04-linear": Case(mlp, "digits", 55_000, 128, 8, validates=True),
    "05-full-batch": Case(lambda: mlp(16), "spirals", 100, 100, 10),
    "06-short": Case(lambda: mlp(32), "digits", 6400, 64, 3),
    "07-one-of-many": Case(lambda: mlp(64), "clothes", 5000, 100, 15),
    "08-wide": Case(lambda: mlp(512), "digits", 1000, 100, 50),
    "09-regularised": Case(regularised, "digits", 1000, 100, 40, validates=True),
    "10-convnet": Case(small_convnet, "digits", 2000, 50, 4),
    "12-convnet": Case(solids_convnet, "solids", 3000, 30, 10, validates=True),
    "14-convnet": Case(legible_convnet, "large solids", 6600, 64, 12),
    "alexnet": Case(alexnet, "large solids", 6400, 128, 16, 0.0002, outputs=1000),
}
ON_A_GPU = ["11-lenet", "alexnet"]


def train(name: str, tuned: bool, seed: int, share: float) -> tuple[float, float, float, str]:
    """Seconds by the clock and on the processor, validation accuracy, and the settings chosen."""
    case = replace(CASES[name], examples=int(CASES[name].examples * share))
    splits = DATA[case.dataset](case.examples)
    x, y = splits.train
    keras.utils.set_random_seed(seed)
    model = keras.Sequential([keras.Input(x.shape[1:]), *case.body(), layers.Dense(case.outputs)])
    steps = case.epochs * -(-len(x) // case.batch_size)
    adam = keras.optimizers.Adam(keras.optimizers.schedules.CosineDecay(case.rate, steps))
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    options = {"validation_data": tuple(splits.validation) if case.validates else None}

    wall, cpu = time.perf_counter(), time.process_time()
    model.compile(adam, loss, metrics=["accuracy"])
    fit = training.fit if tuned else keras.Sequential.fit
    history = fit(model, x, y, case.batch_size, case.epochs, verbose=0, **options)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu

    guesses = model.predict(splits.validation.x, batch_size=250, verbose=0).argmax(axis=1)
    accuracy = float(np.mean(guesses == splits.validation.y))
    return wall, cpu, accuracy, str(history.params.get("settings"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES)[:-1])
    parser.add_argument("--gpu", dest="only", action="store_const", const=ON_A_GPU)
    parser.add_argument("--repeats", type=int, default=1, help="seeds to take the median of")
    parser.add_argument("--share", type=float, default=1, help="of the examples, for a short trial")
    args = parser.parse_args()

    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        device = fresh.submit(training.current_device).result()
        print(f"Keras {keras.__version__} with {device.backend} on {device.name}", flush=True)
        for name in args.only:
            runs: dict[bool, list[Any]] = {False: [], True: []}
            for seed in range(args.repeats):
                for tuned, results in runs.items():
                    results.append(fresh.submit(train, name, tuned, seed, args.share).result())
            default, ours = (
                [statistics.median(run[i] for run in results) for i in range(3)]
                for results in runs.values()
            )
            print(
                f"{name:17}{default[0]:6.2f} s to {ours[0]:5.2f} s, {default[0] / ours[0]:.2f}× "
                f"({default[1] / ours[1]:.2f}× in CPU time); "
                f"accuracy {default[2]:.2%} and {ours[2]:.2%}\n{'':17}{runs[True][0][3]}",
                flush=True,
            )


if __name__ == "__main__":
    main()
