"""Our recipes against two published ones: `python benchmarks/time_to_accuracy.py`, when idle.

The published ones are rewritten here from their descriptions:

- Fashion-MNIST: the CNN in chapter 14 of Aurélien Géron's Hands-On Machine Learning, 3rd edition.
- MNIST: François Chollet's "Simple MNIST convnet" on keras.io.

Each run has a fresh process, and is timed from building the model to the end of training, so
compiling counts. Géron's takes a quarter of an hour on two cores: `--ours-only` leaves both out.
"""

import argparse
import math
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from typing import Any

import numpy as np

from course_utils import data, training

keras = training.load_keras()
layers = keras.layers

Recipe = Callable[[data.Splits], Any]
HOT = np.eye(10, dtype=np.float32)


def geron(splits: data.Splits) -> Any:
    he = {"activation": "relu", "kernel_initializer": "he_normal"}
    stack = [keras.Input((28, 28, 1))]
    for filters, sizes in (64, [7]), (128, [3, 3]), (256, [3, 3]):
        stack += [layers.Conv2D(filters, size, padding="same", **he) for size in sizes]
        stack += [layers.MaxPooling2D()]
    stack += [layers.Flatten()]
    for units in (128, 64):
        stack += [layers.Dense(units, **he), layers.Dropout(0.5)]
    model = keras.Sequential([*stack, layers.Dense(10, "softmax")])
    assert model.count_params() == 1_413_834
    model.compile("nadam", "sparse_categorical_crossentropy", metrics=["accuracy"])
    model.fit(*splits.train, 32, epochs=10, validation_data=tuple(splits.validation), verbose=0)
    return model


def keras_io(splits: data.Splits) -> Any:
    stack = [keras.Input((28, 28, 1))]
    for filters in (32, 64):
        stack += [layers.Conv2D(filters, 3, activation="relu"), layers.MaxPooling2D()]
    head = [layers.Flatten(), layers.Dropout(0.5), layers.Dense(10, "softmax")]
    model = keras.Sequential(stack + head)
    assert model.count_params() == 34_826
    x, y = (np.concatenate(parts) for parts in zip(splits.train, splits.validation, strict=True))
    model.compile("adam", "categorical_crossentropy", metrics=["accuracy"])
    model.fit(x, HOT[y], 128, epochs=15, validation_split=0.1, verbose=0)
    return model


def normalised() -> list[Any]:
    return [layers.BatchNormalization(momentum=0.9, scale=False), layers.ReLU()]


def stage(filters: int, size: int = 3, padding: str = "same", pool: bool = False) -> list[Any]:
    """Pooling comes first, which leaves a quarter as many numbers to normalise."""
    convolution = layers.Conv2D(filters, size, padding=padding, use_bias=False)
    return [convolution, *([layers.MaxPooling2D()] if pool else []), *normalised()]


def head(units: int, dropout: float) -> list[Any]:
    hidden = [layers.Dropout(dropout), layers.Dense(units, use_bias=False), *normalised()]
    return [layers.Flatten(), *hidden, layers.Dense(10)]


def one_cycle(stack: list[Any], splits: data.Splits, epochs: int, peak: float, decay: float) -> Any:
    """Lesson 15's recipe: AdamW, a warm-up and a cosine, smoothed labels, and `training.fit`."""
    x, y = splits.train
    steps = epochs * math.ceil(len(x) / 128)
    rate = keras.optimizers.schedules.CosineDecay(
        peak / 50, steps - steps // 5, warmup_target=peak, warmup_steps=steps // 5
    )
    model = keras.Sequential([keras.Input((28, 28, 1)), *stack])
    loss = keras.losses.CategoricalCrossentropy(from_logits=True, label_smoothing=0.1)
    model.compile(keras.optimizers.AdamW(rate, weight_decay=decay), loss)
    training.fit(model, x, HOT[y], 128, epochs, verbose=0)
    return model


def our_clothes(splits: data.Splits) -> Any:
    body = [*stage(24, pool=True), *stage(48, pool=True), *stage(64)]
    return one_cycle(body + head(128, 0.0), splits, epochs=5, peak=0.005, decay=0.4)


def our_digits(splits: data.Splits) -> Any:
    body = [*stage(16, 5, "valid", pool=True), *stage(32), *stage(48, 3, "valid", pool=True)]
    return one_cycle(body + head(128, 0.2), splits, epochs=5, peak=0.007, decay=0.3)


@dataclass(frozen=True)
class Race:
    """Our recipe must reach `accuracy`, `sooner` times as quickly as the published one ends."""

    load: Callable[[], data.Splits]
    published: Recipe
    ours: Recipe
    accuracy: float
    sooner: float


RACES = {
    "mnist": Race(data.mnist, keras_io, our_digits, accuracy=0.994, sooner=2),
    "fashion": Race(data.fashion_mnist, geron, our_clothes, accuracy=0.925, sooner=20),
}


def run(race: Race, recipe: Recipe, seed: int, split: str) -> tuple[float, float]:
    """Follow a recipe, and print and return its seconds and its accuracy on `split`."""
    splits = race.load()
    keras.utils.set_random_seed(seed)
    wall, cpu = time.perf_counter(), time.process_time()
    model = recipe(splits)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    x, y = getattr(splits, split)
    accuracy = float(np.mean(model.predict(x, batch_size=500, verbose=0).argmax(axis=1) == y))
    print(
        f"{recipe.__name__}, seed {seed}: {accuracy:.2%} on the {split} set in {wall:.1f} s "
        f"({cpu:.0f} s of CPU time), with {model.count_params():,} parameters",
        flush=True,
    )
    return wall, accuracy


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=RACES, default=list(RACES))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--ours-only", action="store_true")
    parser.add_argument("--split", choices=["validation", "test"], default="test")
    args = parser.parse_args()

    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        device = fresh.submit(training.current_device).result()
        print(f"Keras {keras.__version__} with {device.backend} on {device.name}", flush=True)
        for name in args.only:
            race = RACES[name]
            runs = [
                fresh.submit(run, race, race.ours, seed, args.split).result()
                for seed in range(args.seeds)
            ]
            seconds, accuracy = map(statistics.median, zip(*runs, strict=True))
            print(
                f"{name}: a median of {accuracy:.2%} in {seconds:.1f} s; "
                f"the target of {race.accuracy:.1%} is {verdict(accuracy >= race.accuracy)}",
                flush=True,
            )
            if not args.ours_only:
                theirs, _ = fresh.submit(run, race, race.published, 0, args.split).result()
                print(
                    f"{name}: {theirs / seconds:.1f}× sooner; the target of {race.sooner}× is "
                    f"{verdict(theirs / seconds >= race.sooner)}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
