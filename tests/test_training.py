"""`training.fit`: what it chooses, that it trains as Keras does, and what it leaves behind."""

import os
import subprocess
import sys
from unittest.mock import patch

import numpy as np
import pytest

from course_utils import data, training
from course_utils.errors import CourseError
from course_utils.training import device as devices
from course_utils.training import fitting, pipeline
from course_utils.training.device import Device
from course_utils.training.settings import Run, Settings, choose_settings

keras = training.load_keras()
layers = keras.layers

PLAIN_CPU = Device("a CPU", False, "float32")
BFLOAT_CPU = Device("a CPU", False, "mixed_bfloat16")
OLD_GPU = Device("a GPU", True, "mixed_float16")
NEW_GPU = Device("a GPU", True, "mixed_bfloat16")
LONG = Run(batch_size=32, steps_per_epoch=1719, epochs=10, can_stream=True)
LOSS = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
X, Y = data.mnist(100).train


def compiled(*body, **options):
    keras.utils.set_random_seed(0)
    model = keras.Sequential([keras.Input((28, 28, 1)), *body, layers.Flatten(), layers.Dense(10)])
    model.compile(keras.optimizers.SGD(0.05, momentum=0.5), LOSS, **options)
    return model


def mlp(**options):
    return compiled(layers.Flatten(), layers.Dense(16, "relu"), **options)


def convnet():
    return compiled(layers.Conv2D(4, 3, 2), layers.MaxPooling2D(), layers.BatchNormalization())


def normalised(channels=16, **options):
    keras.utils.set_random_seed(0)
    norm = layers.BatchNormalization(momentum=0.5, **options)
    return compiled(layers.Conv2D(channels, 3, strides=9), norm, layers.ReLU())


class Spy(keras.callbacks.Callback):
    def on_epoch_begin(self, epoch, logs=None):
        self.dtypes = [layer.compute_dtype for layer in self.model.layers]


@pytest.fixture
def force(monkeypatch):
    return lambda settings: monkeypatch.setattr(fitting, "choose_settings", lambda *_: settings)


@pytest.mark.parametrize(
    ("build", "run", "device", "expected"),
    [
        (mlp, LONG, BFLOAT_CPU, Settings(128, jit_compile=True)),
        (mlp, Run(128, 430, 3), BFLOAT_CPU, Settings(128)),
        (mlp, Run(100, 10, 40, can_stream=True), PLAIN_CPU, Settings(10, one_stream=True)),
        (mlp, Run(32, 10, 2, can_stream=True), BFLOAT_CPU, Settings()),
        (mlp, Run(32, 430, 3, exact_epochs=True), PLAIN_CPU, Settings(86)),
        (mlp, Run(32, 430, 3, watched=True), PLAIN_CPU, Settings()),
        (mlp, Run(32, 0, 100), PLAIN_CPU, Settings()),
        (mlp, LONG, NEW_GPU, Settings(128)),
        (lambda: mlp(steps_per_execution=7), Run(32, 20, 40, True), PLAIN_CPU, Settings(7)),
        (lambda: mlp(run_eagerly=True), LONG, PLAIN_CPU, Settings()),
        (lambda: compiled(layers.Dropout(0.5)), LONG, BFLOAT_CPU, Settings(128)),
        (convnet, LONG, BFLOAT_CPU, Settings(128, precision="mixed_bfloat16")),
        (convnet, LONG, PLAIN_CPU, Settings(128)),
        (convnet, Run(32, 10, 2), BFLOAT_CPU, Settings()),
        (normalised, LONG, PLAIN_CPU, Settings(128, fused_batch_norm=True)),
        (normalised, LONG, NEW_GPU, Settings(128)),
        (lambda: normalised(6), LONG, PLAIN_CPU, Settings(128)),
        (lambda: normalised(axis=1), LONG, PLAIN_CPU, Settings(128)),
        (lambda: normalised(trainable=False), LONG, PLAIN_CPU, Settings(128)),
        (convnet, LONG, NEW_GPU, Settings(128)),
        (convnet, Run(500_000, 10, 10), NEW_GPU, Settings(precision="mixed_bfloat16")),
        (convnet, Run(500_000, 10, 10), OLD_GPU, Settings(precision="mixed_float16")),
    ],
)
def test_settings_suit_the_model_the_run_and_the_device(build, run, device, expected):
    model = build()
    model.jit_compile = False  # as Keras has it on a CPU
    assert choose_settings(model, run, device) == expected


def test_xla_stays_on_where_keras_turned_it_on():
    model = compiled(layers.Conv2D(4, 3), jit_compile=True)
    assert choose_settings(model, LONG, NEW_GPU).jit_compile


@pytest.mark.parametrize(
    ("capabilities", "precision"),
    [
        ([(9, 0)], "mixed_bfloat16"),
        ([(8, 6), (7, 5)], "mixed_float16"),
        ([(6, 1)], "float32"),
        ([None], "float32"),
    ],
)
def test_the_oldest_gpu_sets_the_precision(monkeypatch, capabilities, precision):
    import tensorflow as tf

    cards = [{"device_name": "Card", "compute_capability": c} for c in capabilities]
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda kind: cards)
    monkeypatch.setattr(tf.config.experimental, "get_device_details", dict)
    device = training.current_device()
    assert (device.is_gpu, device.precision) == (True, precision) and "Card" in device.name


@pytest.mark.parametrize(
    ("flags", "environment", "precision"),
    [
        ("avx2 avx512_bf16", {}, "mixed_bfloat16"),
        ("avx2 avx512f", {}, "float32"),
        (None, {}, "float32"),
        ("avx512_bf16", {"TF_ENABLE_ONEDNN_OPTS": "0"}, "float32"),
        ("avx512_bf16", {"COURSE_FLOAT32": "1"}, "float32"),
    ],
)
def test_a_cpu_gets_bfloat16_only_in_hardware(monkeypatch, tmp_path, flags, environment, precision):
    monkeypatch.setattr(devices, "_tensorflow_gpus", list)
    monkeypatch.setattr(devices, "CPU_INFO", tmp_path / "cpuinfo")
    monkeypatch.setattr(os, "environ", environment)
    if flags:
        devices.CPU_INFO.write_text(f"flags : {flags}")
    assert training.current_device().precision == precision


@pytest.mark.parametrize(
    "settings", [Settings(3), Settings(4, jit_compile=True), Settings(4, one_stream=True)]
)
def test_it_takes_the_same_steps_as_keras(force, settings):
    force(settings)
    plain, tuned = mlp(), mlp()
    options = {"epochs": 3, "shuffle": False, "validation_data": (X[:45], Y[:45]), "verbose": 0}
    expected = plain.fit(X, Y, 30, **options).history
    found = training.fit(tuned, X, Y, 30, **options).history
    assert int(tuned.optimizer.iterations) == 12
    np.testing.assert_allclose(list(found.values()), list(expected.values()), rtol=1e-3)
    for ours, theirs in zip(tuned.get_weights(), plain.get_weights(), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


@pytest.mark.parametrize("options", [{}, {"scale": False, "center": False, "epsilon": 0.1}])
def test_a_fused_normalisation_learns_what_keras_does(force, options):
    force(Settings(fused_batch_norm=True))
    plain, tuned = normalised(**options), normalised(**options)
    # Batches of 3 and 1 images: so few numbers that the divisor of the variance shows.
    run = {"epochs": 2, "shuffle": False, "validation_data": (X, Y), "verbose": 0}
    expected = plain.fit(X[:4], Y[:4], 3, **run).history
    with patch.object(fitting, "fused_call", wraps=fitting.fused_call) as fused:
        found = training.fit(tuned, X[:4], Y[:4], 3, **run).history
    assert fused.called and "call" not in vars(tuned.layers[1])
    np.testing.assert_allclose(list(found.values()), list(expected.values()), rtol=1e-3)
    for ours, theirs in zip(tuned.get_weights(), plain.get_weights(), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_a_fused_normalisation_that_is_frozen_keeps_its_statistics():
    layer = normalised().layers[1]
    layer.trainable = False
    fitting.fused_call(layer, np.ones((2, 3, 3, 16), np.float32), training=True)
    assert not layer.moving_mean.numpy().any()


def test_a_fused_normalisation_joins_the_16_bit_layers(force):
    force(Settings(precision="mixed_bfloat16", fused_batch_norm=True))
    model, spy = normalised(), Spy()
    found = training.fit(model, X, Y, 100, 9, verbose=0, callbacks=[spy]).history["loss"]
    expected = normalised().fit(X, Y, 100, 9, verbose=0).history["loss"]
    np.testing.assert_allclose(found, expected, rtol=0.01)
    assert spy.dtypes == ["bfloat16"] * 3 + ["float32"] * 2
    assert {layer.compute_dtype for layer in model.layers} == {"float32"}


def test_a_model_can_be_saved_while_it_is_fused(force, tmp_path):
    force(Settings(fused_batch_norm=True))
    model, path = normalised(), tmp_path / "best.keras"
    training.fit(model, X, Y, verbose=0, callbacks=[keras.callbacks.ModelCheckpoint(path)])
    np.testing.assert_allclose(keras.saving.load_model(path)(X), model(X), atol=1e-5)


@pytest.mark.parametrize("settings", [Settings(), Settings(4, one_stream=True)])
def test_no_pipeline_waits_for_the_autotuner(force, monkeypatch, settings):
    import tensorflow as tf

    force(settings)
    tuned, start = [], tf.data.Dataset.__iter__

    def watched(dataset):
        tuned.append(dataset.options().autotune.enabled)
        return start(dataset)

    monkeypatch.setattr(tf.data.Dataset, "__iter__", watched)
    training.fit(mlp(), X, Y, 25, validation_data=(X, Y), verbose=0)
    assert len(tuned) >= 2 and set(tuned) == {False}
    assert tf.data.Options().autotune.enabled is None


def test_a_stream_deals_every_example_once_an_epoch_in_a_new_order():
    rows = np.arange(50)
    batches = list(pipeline.stream({"a": rows / 2}, [rows, -rows], 20, True).take(6))
    assert all(np.array_equal(2 * x["a"], y) and np.array_equal(y, -z) for x, (y, z) in batches)
    first, second = np.concatenate([y for _, (y, _) in batches]).reshape(2, 50)
    assert sorted(first) == sorted(second) == list(rows) and list(first) != list(second)


def test_an_elastic_warp_is_given_batches_as_keras_gives_them():
    def warping():
        keras.utils.set_random_seed(0)
        return compiled(layers.Pipeline([layers.RandomElasticTransform(value_range=(0, 1))]))

    options = {"epochs": 10, "shuffle": False, "verbose": 0}
    expected = warping().fit(X[:10], Y[:10], 5, **options).history["loss"]
    found = training.fit(warping(), X[:10], Y[:10], 5, **options).history["loss"]
    np.testing.assert_allclose(found, expected, rtol=1e-3)


def test_a_seed_repeats_a_run():
    runs = [training.fit(mlp(), X, Y, 30, 10, verbose=0) for _ in range(2)]
    assert runs[0].params["settings"].one_stream and runs[0].history == runs[1].history


def test_an_endless_data_set_gets_exactly_its_steps():
    import tensorflow as tf

    model, endless = mlp(), tf.data.Dataset.from_tensors((X[:4], Y[:4])).repeat()
    run = training.fit(model, endless, steps_per_epoch=130, epochs=3, shuffle=False, verbose=0)
    assert run.params["settings"].steps_per_execution == 65
    assert int(model.optimizer.iterations) == 390


def test_a_callback_that_watches_steps_sees_each_one():
    seen = []
    watcher = keras.callbacks.LambdaCallback(
        on_train_batch_end=lambda step, logs: seen.append(step)
    )
    training.fit(mlp(), X, Y, 30, 10, verbose=0, callbacks=[watcher])
    assert seen == [0, 1, 2, 3] * 10
    by_epoch = keras.callbacks.LambdaCallback(on_epoch_end=lambda epoch, logs: None)
    run = training.fit(mlp(), X, Y, 30, 10, verbose=0, callbacks=[by_epoch])
    assert run.params["settings"].steps_per_execution == 4


@pytest.mark.parametrize("options", [{"validation_split": 0.2}, {"class_weight": {0: 2.0}}])
def test_options_that_a_stream_would_lose_are_left_to_keras(options):
    assert not training.fit(mlp(), X, Y, 30, 10, verbose=0, **options).params["settings"].one_stream


@pytest.mark.parametrize("half", ["bfloat16", "float16"])
def test_only_the_convolutions_use_16_bits_and_only_while_training(force, half):
    force(Settings(4, precision=f"mixed_{half}"))
    model, spy = convnet(), Spy()
    loss = training.fit(model, X, Y, 25, 5, verbose=0, callbacks=[spy]).history["loss"]
    assert spy.dtypes == [half, half, "float32", "float32", "float32"] and loss[-1] < loss[0] / 2
    assert isinstance(model.optimizer, keras.optimizers.LossScaleOptimizer) == (half == "float16")
    assert {layer.dtype_policy.name for layer in model.layers} == {"float32"}
    assert {weight.dtype for weight in model.weights} == {keras.config.dtype_policy().name}
    assert model.steps_per_execution == 1
    steps = int(model.optimizer.iterations)
    model.fit(X, Y, 25, verbose=0)
    assert int(model.optimizer.iterations) == steps + 4


def test_an_output_convolution_stays_in_float32(force):
    force(Settings(precision="mixed_bfloat16"))
    body = [layers.Conv2D(4, 3), layers.Conv2D(10, 3), layers.GlobalAveragePooling2D()]
    model, spy = keras.Sequential([keras.Input((28, 28, 1)), *body]), Spy()
    model.compile("sgd", LOSS)
    training.fit(model, X, Y, verbose=0, callbacks=[spy])
    assert spy.dtypes == ["bfloat16", "float32", "float32"]


def test_an_interrupted_run_leaves_the_model_as_compiled(force):
    def interrupt(*_):
        raise KeyboardInterrupt

    force(Settings(4, precision="mixed_bfloat16"))
    model = convnet()
    with pytest.raises(KeyboardInterrupt):
        training.fit(model, X, Y, callbacks=[keras.callbacks.LambdaCallback(interrupt)], verbose=0)
    assert (model.steps_per_execution, model.layers[0].compute_dtype) == (1, "float32")


def test_a_checkpoint_holds_a_float32_model(monkeypatch, tmp_path):
    monkeypatch.setattr(fitting, "current_device", lambda: BFLOAT_CPU)
    monkeypatch.setattr("course_utils.training.settings.EXAMPLES_TO_REPAY_MIXED", 1)
    for name, precision in ("model.keras", "float32"), ("only.weights.h5", "mixed_bfloat16"):
        saver = keras.callbacks.ModelCheckpoint(tmp_path / name, save_weights_only="only" in name)
        run = training.fit(convnet(), X, Y, 100, verbose=0, callbacks=[saver])
        assert run.params["settings"].precision == precision
    assert keras.saving.load_model(tmp_path / "model.keras").layers[0].compute_dtype == "float32"


def test_bad_input_is_named():
    with pytest.raises(CourseError, match="compile"):
        training.fit(keras.Sequential([layers.Dense(1)]), X, Y)
    with pytest.raises(ValueError, match="cardinality"):
        training.fit(mlp(), X, Y[:90], epochs=50)


MIRRORED = """
import os
import numpy as np
from course_utils import data, training
training.setup()
import keras, tensorflow as tf

assert os.environ["TF_FORCE_GPU_ALLOW_GROWTH"] == "true"
cpu = tf.config.list_physical_devices("CPU")[0]
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
x, y = data.mnist(320).train
weights = []
for strategy in tf.distribute.get_strategy(), tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"]):
    keras.utils.set_random_seed(0)
    with strategy.scope():
        layers = [keras.Input((28, 28, 1)), keras.layers.Flatten(), keras.layers.Dense(10)]
        model = keras.Sequential(layers)
        model.compile("sgd", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    training.fit(model, x, y, 8, 8, shuffle=False, verbose=0)
    assert int(model.optimizer.iterations.numpy()) == 320
    weights.append(model.get_weights()[0])
assert model.distribute_strategy.num_replicas_in_sync == 2
np.testing.assert_allclose(*weights, atol=1e-4)
"""


def test_two_logical_devices_learn_what_one_does():
    """In a process of its own, since devices are fixed by TensorFlow's first operation."""
    clean = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
    done = subprocess.run(
        [sys.executable, "-c", MIRRORED], capture_output=True, text=True, env=clean
    )
    assert done.returncode == 0, done.stderr
