"""`model.fit`, under the settings that suit the device, the model and the length of the run."""

import inspect
import math
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np

from course_utils.errors import CourseError
from course_utils.training.device import Device, current_device, load_keras
from course_utils.training.normalisation import fused_call
from course_utils.training.pipeline import no_autotuning, stream
from course_utils.training.settings import Run, Settings, choose_settings, convolutions, fusable
from course_utils.training.tracing import variables_made_outside

STEP_HOOKS = ("on_batch_begin", "on_batch_end", "on_train_batch_begin", "on_train_batch_end")
NOT_FOR_A_STREAM = ("sample_weight", "class_weight", "steps_per_epoch")


def fit(model: Any, *args: Any, **kwargs: Any) -> Any:
    """`model.fit(*args, **kwargs)` for a compiled model, but sooner. It returns Keras's `History`.

    The settings last only for this call. They are recorded in `history.params["settings"]`.
    """
    if getattr(model, "optimizer", None) is None:
        raise CourseError(
            "Call `model.compile` with an optimiser before `training.fit(model, ...)`."
        )
    call = inspect.signature(model.fit).bind(*args, **kwargs)
    call.apply_defaults()
    options, device = call.arguments, current_device()
    run = _describe(options, device)
    settings = choose_settings(model, run, device)
    if settings.one_stream:
        batches = stream(options["x"], options["y"], run.batch_size, options["shuffle"])
        options["validation_batch_size"] = options["validation_batch_size"] or run.batch_size
        options.update(
            x=batches, y=None, batch_size=None, shuffle=False, steps_per_epoch=run.steps_per_epoch
        )
    with _applied(settings, model, device):
        history = model.fit(**options)
    history.params["settings"] = settings
    return history


def _describe(options: dict[str, Any], device: Device) -> Run:
    keras = load_keras()
    x, given_steps = options["x"], options["steps_per_epoch"]
    inputs = keras.tree.flatten(x)
    batch_size = options["batch_size"] or 32  # also our guess for data that come in batches
    if inputs and all(getattr(part, "shape", None) for part in inputs):
        examples = int(inputs[0].shape[0] * (1 - options["validation_split"]))
        batches = math.ceil(examples / batch_size)
    elif hasattr(x, "cardinality"):
        batches = max(0, int(x.cardinality()))  # negative if endless or unknown
    else:
        batches = 0

    parts = keras.tree.flatten((x, options["y"]))
    arrays = batches > 0 and all(isinstance(part, np.ndarray) and part.ndim for part in parts)
    plain = (
        all(options[name] is None for name in NOT_FOR_A_STREAM)
        and not options["validation_split"]
        and isinstance(options["shuffle"], bool)
    )
    # Arrays of unequal length go to Keras, which says so.
    aligned = arrays and len({len(part) for part in parts}) == 1
    callbacks = keras.tree.flatten(options["callbacks"] or [])
    return Run(
        batch_size,
        given_steps or batches,
        epochs=options["epochs"] - options["initial_epoch"],
        can_stream=aligned and plain and device.backend == "tensorflow",
        exact_epochs=given_steps is not None,
        # Groups would also run on past `validation_steps`.
        watched=any(map(_sees_steps, callbacks)) or options["validation_steps"] is not None,
        saved=any(not getattr(callback, "save_weights_only", True) for callback in callbacks),
    )


def _sees_steps(callback: Any) -> bool:
    return overrides(callback, load_keras().callbacks.Callback, STEP_HOOKS)


def overrides(instance: Any, base: type, methods: Iterable[str]) -> bool:
    """Whether any of these methods of `base` is replaced, by a subclass or on the instance."""
    return any(
        getattr(getattr(instance, name), "__func__", None) is not getattr(base, name)
        for name in methods
    )


@contextmanager
def _applied(settings: Settings, model: Any, device: Device) -> Iterator[None]:
    """Afterwards the model is as compiled: in float32, and with no groups to slow `predict`."""
    changes = [
        (model, name, getattr(settings, name))
        for name in ("steps_per_execution", "jit_compile")
        if getattr(model, name) != getattr(settings, name)
    ]
    fused = fusable(model) if settings.fused_batch_norm else []
    if settings.precision != "float32":
        mixed = convolutions(model, device, fused)
        changes += [(layer, "dtype_policy", settings.precision) for layer in mixed]
    if changes or fused:  # Keras's traced steps hold the old settings
        changes += [(model, "train_function", None), (model, "test_function", None)]
    scaler = load_keras().optimizers.LossScaleOptimizer
    if settings.precision == "mixed_float16" and not isinstance(model.optimizer, scaler):
        model.optimizer = scaler(model.optimizer)  # as `compile` does, or small gradients vanish
    with ExitStack() as stack:
        for owner, name, value in changes:
            stack.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)
        for layer in fused:
            stack.enter_context(patch.object(layer, "call", partial(fused_call, layer)))
        if device.backend == "tensorflow":
            stack.enter_context(no_autotuning())
            stack.enter_context(variables_made_outside(model))
        yield
