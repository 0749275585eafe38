"""Live demos for the lessons and the lecture hall. Each is started by one call, in a notebook.

None needs TensorFlow, and each is imported when it is called, so a lesson pays only for its own.
"""

from importlib import import_module

__all__ = [
    "augmentations",
    "backpropagation",
    "bias_and_variance",
    "bumps",
    "draw_a_digit",
    "optimizer_race",
    "perceptron",
    "playground",
    "sliding_kernel",
    "softmax_scores",
]


def perceptron() -> None:
    """Move a perceptron's line by hand against a gate, then step through the learning rule."""
    _start("threshold", "Threshold")


def playground() -> None:
    """Choose data and a network, and watch its boundary and its hidden units as it trains."""
    _start("classifier", "Classifier")


def bumps() -> None:
    """Build a curve from bumps, with more or less width and depth."""
    _start("pieces", "Pieces")


def softmax_scores() -> None:
    """Move three scores, and watch their probabilities and the cross-entropy."""
    _start("scores", "Scores")


def backpropagation() -> None:
    """Step forward and then backward through a small graph."""
    _start("chain_rule", "ChainRule")


def optimizer_race() -> None:
    """Race five optimisers over a surface, from any start."""
    _start("race", "Race")


def bias_and_variance() -> None:
    """Fit many training sets, with more or less capacity and data."""
    _start("fits", "Fits")


def sliding_kernel() -> None:
    """Slide a kernel over an image, and change its weights, stride, padding and pooling."""
    _start("window", "Window")


def draw_a_digit() -> None:
    """Draw with the mouse, and watch LeNet's feature maps and probabilities."""
    _start("digit", "Digit")


def augmentations() -> None:
    """Draw random variants of a photograph, within limits that you set."""
    _start("variants", "Variants")


def _start(module: str, name: str) -> None:
    from course_utils.demos.showing import show

    show(getattr(import_module(f"{__name__}.{module}"), name)())
