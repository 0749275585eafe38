"""The class's answers. Right or wrong, each one does the whole of its work."""

import random

IMPORTS = "import keras\nimport numpy as np"
MLP = """keras.Sequential([
        keras.Input({shape}),
        keras.layers.Flatten(),
        keras.layers.Dense({hidden}, activation="{activation}"),
        keras.layers.Dense({classes}, activation="softmax"),
    ])"""
# For each question: its code, the right ways to fill the gap, and the wrong ones.
QUESTIONS = {
    "softmax": (
        "def softmax(z):\n    e = np.exp(z - z.max(axis=1, keepdims=True))\n    return {gap}",
        ["e / e.sum(axis=1, keepdims=True)", "(e.T / e.sum(axis=1)).T"],
        ["e / e.sum()", "e / e.sum(axis=1)"],
    ),
    "one_hot": (
        "def one_hot(y, k):\n    return {gap}",
        ["np.eye(k)[y]", "(y[:, None] == np.arange(k)).astype(float)"],
        ["np.eye(k)[y].T", "np.eye(k)[y - 1]"],
    ),
    "cross_entropy": (
        "def cross_entropy(p, y):\n    right = p[np.arange(len(y)), y]\n    return {gap}",
        ["-np.log(right).mean()", "np.log(1 / right).sum() / len(y)"],
        ["-np.log(right).sum()", "np.log(right).mean()"],
    ),
    "build_mlp": (
        "def build_mlp(input_shape, hidden, classes):\n    model = "
        + MLP.format(shape="input_shape", hidden="hidden", activation="{gap}", classes="classes")
        + '\n    model.compile("adam", "sparse_categorical_crossentropy")\n    return model',
        ["relu"],
        ["tanh", "sigmoid"],
    ),
    "train": (
        "def train(x, y):\n    model = "
        + MLP.format(shape="x.shape[1:]", hidden="{width}", activation="relu", classes=10)
        + '\n    model.compile(keras.optimizers.Adam({gap}), "sparse_categorical_crossentropy")'
        + "\n    model.fit(x, y, epochs=2, verbose=0)\n    return model",
        ["1e-3", "3e-3"],
        ["1e-7"],
    ),
}


def answers(student: int, mistake_rate: float = 0.3) -> tuple[dict[str, str], dict[str, float]]:
    """A student's code for each question, and the points that it deserves."""
    rng, code, points = random.Random(student), {}, {}
    for name, (template, right, wrong) in QUESTIONS.items():
        is_right = rng.random() >= mistake_rate
        gap = rng.choice(right if is_right else wrong)
        code[name] = template.format(gap=gap, width=64 + student % 200)
        points[name] = 20.0 * is_right
    return code, points
