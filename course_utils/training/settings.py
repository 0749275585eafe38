"""Which compile settings suit a run. The choice rests on counts, never on a clock, so it repeats.

Every setting costs some time at the start and saves some on each step, so each has a shortest
run that repays it. `benchmarks/compile_settings.py` tests the thresholds.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from course_utils.training.device import Device, load_keras
from course_utils.training.normalisation import can_fuse
from course_utils.training.tracing import is_ordinary, with_sublayers

STEPS_TO_REPAY_GROUPING = 300
STEPS_TO_START_AN_EPOCH = 30  # what starting an input pipeline costs, in steps' overheads
STEPS_TO_REPAY_XLA = 8_000
EXAMPLES_TO_REPAY_MIXED = 50_000
LARGEST_GROUP = 128  # a group cannot be interrupted, and hardly gains from being longer
# Sizes of a step, as weights times examples.
LARGEST_STEP_FOR_XLA = 20_000_000  # beyond it, TensorFlow's own matrix products win on a CPU
HEAVY_STEP = 500_000_000  # beside it Python's overhead is nothing, and a GPU is kept busy


@dataclass(frozen=True)
class Settings:
    """How to run the steps. `precision` names the Keras policy of the convolutions."""

    steps_per_execution: int = 1
    jit_compile: bool = False
    precision: str = "float32"
    one_stream: bool = False  # one input pipeline for the whole run, and not one for each epoch
    fused_batch_norm: bool = False


@dataclass(frozen=True)
class Run:
    """What a call of `fit` asks for. `steps_per_epoch` is 0 where the data do not tell."""

    batch_size: int
    steps_per_epoch: int
    epochs: int
    can_stream: bool = False  # the data are plain arrays
    exact_epochs: bool = False  # the data run on past an epoch's end, so groups must divide it
    watched: bool = False  # a callback wants to see every step
    saved: bool = False  # a callback saves the whole model, which would keep any policy of ours


def choose_settings(model: Any, run: Run, device: Device) -> Settings:
    """The quickest settings for a compiled model. It keeps what `compile` was told to turn on."""
    as_compiled = Settings(model.steps_per_execution, bool(model.jit_compile))
    if model.run_eagerly or _needs_batch_size(model):
        return as_compiled
    # A model that has trained before has a traced step already, which new settings would waste.
    epochs = run.epochs / 5 if model.optimizer.built else run.epochs
    steps = run.steps_per_epoch * epochs
    size = run.batch_size * (model.count_params() if model.built else 0)
    alone = _replicas(model) == 1

    group = model.steps_per_execution
    streams = run.can_stream and alone and run.steps_per_epoch <= LARGEST_GROUP
    overheads = steps + streams * STEPS_TO_START_AN_EPOCH * epochs
    grouped = overheads >= STEPS_TO_REPAY_GROUPING and size < HEAVY_STEP and not run.watched
    # Keras 3.16 fails on a group of steps that is spread over several devices.
    if group == 1 and grouped and alone and device.backend == "tensorflow":
        group = _group(run)

    # On a GPU, and under JAX, Keras has already turned XLA on wherever it can.
    light_and_long = steps >= STEPS_TO_REPAY_XLA and size <= LARGEST_STEP_FOR_XLA
    xla = not device.is_gpu and alone and light_and_long and _is_mlp(model)

    repaid = steps * run.batch_size >= EXAMPLES_TO_REPAY_MIXED
    busy = size >= HEAVY_STEP or not device.is_gpu
    allowed = not run.saved and _can_mix(model, device)
    mixed = repaid and busy and allowed and convolutions(model, device)
    by_xla = device.is_gpu or as_compiled.jit_compile  # which fuses operations itself
    return Settings(
        steps_per_execution=group,
        jit_compile=as_compiled.jit_compile or xla,
        precision=device.precision if mixed else "float32",
        one_stream=streams and grouped and run.steps_per_epoch % group == 0,
        fused_batch_norm=repaid and not by_xla and bool(fusable(model)),
    )


def fusable(model: Any) -> list[Any]:
    """The batch normalisations that can each be one operation."""
    return list(filter(can_fuse, _leaves(model))) if is_ordinary(model) else []


def convolutions(model: Any, device: Device, fused: Sequence[Any] = ()) -> list[Any]:
    """The layers that gain from 16 bits: convolutions, and the cheap layers straight after them.

    Those are pooling, the `fused` batch normalisations, and a ReLU that follows one of these.
    An output layer is never among them, nor a subclass, nor one with a policy of its own.
    """
    layers = load_keras().layers
    leaves = list(_leaves(model))
    last = max((i for i, layer in enumerate(leaves) if layer.weights), default=0)
    outputs = getattr(model, "output_names", ())
    found: list[Any] = []
    for before, layer in zip([None, *leaves], leaves[:last], strict=False):
        # On a CPU, Keras hands a grouped convolution to XLA, which is slow in 16 bits.
        convolves = type(layer) is layers.Conv2D and (device.is_gpu or layer.groups == 1)
        rectifies = type(layer) is layers.ReLU and before in fused
        follows = type(layer) is layers.MaxPooling2D or layer in fused or rectifies
        free = layer.dtype_policy.name == "float32" and layer.name not in outputs
        if (convolves or (follows and before in found)) and free:
            found.append(layer)
    return found


def _group(run: Run) -> int:
    longest = min(run.steps_per_epoch, LARGEST_GROUP)
    if not run.exact_epochs:
        return longest
    return max(size for size in range(1, longest + 1) if run.steps_per_epoch % size == 0)


def _is_mlp(model: Any) -> bool:
    """On a CPU, XLA speeds these layers up. It slowed convolutions, and dropout with batch norm."""
    layers = load_keras().layers
    known = (
        layers.Activation, layers.Dense, layers.Flatten, layers.InputLayer, layers.ReLU,
        layers.Rescaling, layers.Softmax,
    )  # fmt: skip
    return all(type(layer) in known for layer in _leaves(model))


def _needs_batch_size(model: Any) -> bool:
    """Groups and streams hide it, and then this layer silently mixes up a batch's images."""
    warp = load_keras().layers.RandomElasticTransform
    return any(isinstance(layer, warp) for layer in with_sublayers(model))


def _can_mix(model: Any, device: Device) -> bool:
    """float16 needs the optimiser wrapped, which would reset one that has taken steps."""
    scales = isinstance(model.optimizer, load_keras().optimizers.LossScaleOptimizer)
    return device.precision != "mixed_float16" or scales or not model.optimizer.built


def _replicas(model: Any) -> int:
    strategy = getattr(model, "distribute_strategy", None)  # only under TensorFlow
    return strategy.num_replicas_in_sync if strategy else 1


def _leaves(model: Any) -> Iterator[Any]:
    for layer in model.layers:
        yield from _leaves(layer) if isinstance(layer, load_keras().Model) else [layer]
