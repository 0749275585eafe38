"""Loading Keras quietly, and saying where it will run."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

CPU_INFO = Path("/proc/cpuinfo")


@dataclass(frozen=True)
class Device:
    """Where Keras computes. `precision` is the quickest policy that its hardware has."""

    name: str
    is_gpu: bool
    precision: str
    backend: str = "tensorflow"


def setup(seed: int = 0) -> None:
    """Start Keras, seed Python, NumPy and Keras, and print the device. Call it first."""
    keras = load_keras()
    keras.utils.set_random_seed(seed)
    print(f"Keras {keras.__version__} is running on {describe_device()}.")


def load_keras() -> ModuleType:
    """Import Keras without TensorFlow's start-up chatter. This runs no operation."""
    if "keras" not in sys.modules:
        os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
        # Otherwise the first notebook takes the GPU's whole memory, and a second cannot start.
        os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # the same, for JAX
        with _native_logs_hidden():
            import keras
        logging.getLogger("tensorflow").setLevel("ERROR")
    import keras

    return keras


def describe_device() -> str:
    """The GPUs that Keras can use or, with none, the CPU."""
    return current_device().name


def current_device() -> Device:
    """The GPUs if there are any, or else the CPU. `COURSE_FLOAT32=1` rules out 16-bit numbers."""
    backend = load_keras().backend.backend()
    with _native_logs_hidden():
        gpus = _jax_gpus() if backend == "jax" else _tensorflow_gpus()
    if gpus:
        name = f"the GPU ({', '.join(card for card, _ in gpus)})"
        # NVIDIA's tensor cores took float16 from generation 7, and bfloat16 from 8.
        oldest = min(generation for _, generation in gpus)
        precision = (
            "mixed_bfloat16" if oldest >= 8 else "mixed_float16" if oldest == 7 else "float32"
        )
    else:
        name = f"the CPU ({os.cpu_count()} cores)"
        precision = (
            "mixed_bfloat16" if backend == "tensorflow" and _cpu_has_bfloat16() else "float32"
        )
    if os.environ.get("COURSE_FLOAT32") == "1":
        precision = "float32"
    return Device(name, bool(gpus), precision, backend)


def _tensorflow_gpus() -> list[tuple[str, int]]:
    """Each card's name and generation (its compute capability), which is 0 if not NVIDIA's."""
    import tensorflow as tf

    cards = map(tf.config.experimental.get_device_details, tf.config.get_visible_devices("GPU"))
    return [(c.get("device_name", ""), (c.get("compute_capability") or (0,))[0]) for c in cards]


def _jax_gpus() -> list[tuple[str, int]]:
    cards = [card for card in sys.modules["jax"].devices() if card.platform == "gpu"]
    capabilities = [str(getattr(card, "compute_capability", "")).split(".")[0] for card in cards]
    return [
        (card.device_kind, int(major) if major.isdigit() else 0)
        for card, major in zip(cards, capabilities, strict=True)
    ]


def _cpu_has_bfloat16() -> bool:
    """TensorFlow reaches the instructions through oneDNN. Without them it emulates, slowly."""
    with suppress(OSError):  # only Linux has the file
        has = "avx512_bf16" in CPU_INFO.read_text()
        return has and os.environ.get("TF_ENABLE_ONEDNN_OPTS") != "0"
    return False


@contextmanager
def _native_logs_hidden() -> Iterator[None]:
    """TensorFlow's C++ writes some lines before it reads its log level, straight to stderr."""
    original = os.dup(2)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)
