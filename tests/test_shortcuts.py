"""The checks' shortcuts leave a student's training as plain Keras would have it."""

from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
import psutil
import pytest

from course_utils.checks.shortcuts import ANY_BATCH_SIZE, predict, shortcuts
from course_utils.grading.launcher import Launcher
from course_utils.grading.limits import Limits
from course_utils.grading.supervision import start_runner
from course_utils.training import load_keras

keras = load_keras()
layers = keras.layers
import tensorflow as tf  # noqa: E402 (after the quiet start)

rng = np.random.default_rng(0)
X, Y = rng.random((22, 5), np.float32), rng.integers(0, 3, 22)
IMAGES = rng.random((22, 6, 6, 1), np.float32)
OPTIMISERS = "Adadelta Adafactor Adagrad Adamax Ftrl Lamb Lion Nadam RMSprop SGD"
LOSS = "sparse_categorical_crossentropy"


def network(optimizer="adam", loss=LOSS, **options):
    hidden = [layers.Dense(4, "tanh"), layers.BatchNormalization(), layers.Dropout(0.3)]
    model = keras.Sequential([keras.Input((5,)), *hidden, layers.Dense(3, "softmax")])
    model.compile(optimizer, loss, metrics=["accuracy"], **options)
    return model


def fitted(model, *data, **options):
    data = data or (X, Y, 8)
    model.fit(*data, **{"epochs": 2, "verbose": 0} | options)
    return model


def of_unknown_length():
    batches = tf.data.Dataset.from_tensor_slices((X, Y)).batch(8).filter(lambda x, y: True)
    return fitted(network(keras.optimizers.AdamW(0.1, weight_decay=0.5)), batches, epochs=3)


def with_a_loss_that_counts_the_batch():
    def loss(y, p):
        return keras.losses.get(LOSS)(y, p) / p.shape[0]

    return fitted(network(loss=loss), X, Y, 32)


def frozen_and_compiled_again():
    model = fitted(network())
    model.layers[0].trainable = False
    model.compile("sgd", LOSS)
    return fitted(model)


def then_on_one_batch():
    model = fitted(network())
    model.train_on_batch(X, Y)
    return fitted(model, X[:16].astype(float), Y[:16], 4)


def with_a_step_of_its_own():
    class Twice(keras.Sequential):
        def train_step(self, data):
            super().train_step(data)
            return super().train_step(data)

    model = Twice([keras.Input((5,)), layers.Dense(3, "softmax")])
    model.compile("adam", LOSS)
    return fitted(model)


def on_images(*body):
    model = keras.Sequential([keras.Input((6, 6, 1)), *body, layers.Flatten(), layers.Dense(3)])
    model.compile("sgd", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    return fitted(model, IMAGES, Y, 8)


def with_an_elastic_warp():
    return on_images(keras.Sequential([layers.RandomElasticTransform(1.0, value_range=(0, 1))]))


def with_tensorflow_s_own_dropout():
    return on_images(layers.Lambda(lambda x: tf.nn.dropout(x, 0.3)))


def with_every_layer_that_is_traced_once():
    body = [
        layers.Rescaling(2), layers.ZeroPadding2D(), layers.Conv2D(4, 3), layers.LeakyReLU(),
        layers.BatchNormalization(), layers.ReLU(), layers.Dropout(0.2), layers.Softmax(),
        layers.MaxPooling2D(2, 1), layers.AveragePooling2D(2, 1), layers.Activation("tanh"),
    ]  # fmt: skip
    h = image = keras.Input((6, 6, 1))
    for layer in body:
        h = layer(h)
    pooled = [layers.GlobalAveragePooling2D()(h), layers.GlobalMaxPooling2D()(h)]
    h = layers.Concatenate()([layers.Add()(pooled), layers.Flatten()(h)])
    inner = keras.Model(image, layers.Dense(4)(layers.Reshape((2, -1))(h)))
    assert {type(layer).__name__ for layer in inner.layers} == ANY_BATCH_SIZE
    return on_images(inner)


def with_callbacks():
    halve = keras.callbacks.LearningRateScheduler(lambda epoch, rate: rate / 2)
    stop = keras.callbacks.EarlyStopping(min_delta=9, restore_best_weights=True)
    return fitted(network(), validation_split=0.2, epochs=4, callbacks=[halve, stop])


recent = pytest.mark.skipif(
    int(keras.__version__.split(".")[1]) < 16,
    reason="plain Keras 3.10 hides the batch's size, and begins a step when the data have run out",
)
WAYS = [
    pytest.param(of_unknown_length, marks=recent),
    pytest.param(with_a_loss_that_counts_the_batch, marks=recent),
    frozen_and_compiled_again,
    then_on_one_batch,
    with_a_step_of_its_own,
    with_callbacks,
    with_an_elastic_warp,
    with_tensorflow_s_own_dropout,
    with_every_layer_that_is_traced_once,
    pytest.param(lambda: fitted(network(), class_weight={0: 1, 1: 2, 2: 5}), id="class weights"),
    pytest.param(lambda: fitted(network(steps_per_execution=2)), id="grouped"),
    *(
        pytest.param(lambda name=name: fitted(network(getattr(keras.optimizers, name)())), id=name)
        for name in OPTIMISERS.split()
    ),
]


@pytest.mark.filterwarnings("ignore:.*(ran out of data|shuffle)")
@pytest.mark.parametrize("train", WAYS)
def test_training_ends_where_it_would_have(train):
    ends = []
    for context in (nullcontext(), shortcuts()):
        keras.utils.set_random_seed(0)
        with context:
            model = train()
        ends.append([*model.get_weights(), *model.history.history.values()])
        ends[-1] += [variable.numpy() for variable in model.optimizer.variables]
    for plain, short in zip(*ends, strict=True):
        np.testing.assert_allclose(short, plain, rtol=1e-3, atol=1e-5)


def test_the_step_is_traced_once_despite_metrics_and_a_short_last_batch():
    step, traces = keras.Model.train_step, []

    def counted(model, data):
        traces.append(data)
        return step(model, data)

    with patch.object(keras.Model, "train_step", counted), shortcuts():
        fitted(network())
    assert len(traces) == 1


@pytest.mark.parametrize("loss", ["categorical_crossentropy", pytest.param("mse", marks=recent)])
def test_a_mistake_is_put_in_keras_own_words(loss):
    messages = []
    for context in (nullcontext(), shortcuts()):
        keras.backend.clear_session()  # or the layers' names would differ
        with context, pytest.raises(ValueError, match="shape") as error:
            fitted(network(loss=loss))
        messages.append(str(error.value).replace("None", "8"))  # as Keras 3.10 gives the size
    assert messages[0] == messages[1]


def test_predictions_are_the_model_s_own():
    class Averaging(keras.Sequential):
        def predict_step(self, data):
            return self(data) + self(data[:, ::-1])

    averaging, patched = Averaging([keras.Input((5,)), layers.Dense(3)]), network()
    patched.predict = lambda x, **options: x[:, :3]
    for model in (network(), averaging, patched):
        np.testing.assert_allclose(predict(model, X, 8), model.predict(X, verbose=0), atol=1e-6)


def test_the_notebook_gets_its_keras_back():
    def state():
        options = tf.config.optimizer.get_experimental_options()
        return keras.Model.make_train_function, options

    before = state()
    with pytest.raises(ZeroDivisionError), shortcuts():
        assert state() != before
        raise ZeroDivisionError
    assert state() == before


def test_the_fork_server_has_no_threads_for_a_runner_to_lose():
    with Launcher(uses_keras=True) as launcher:
        if launcher.trust:
            pytest.skip("nothing is forked without the sandbox")
        with start_runner(launcher, Limits(), {}) as runner:
            assert psutil.Process(runner._child.pid).parent().num_threads() == 1
