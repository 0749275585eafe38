"""Starting Keras on this machine's best device, and training there without a long wait."""

from course_utils.training.device import current_device, describe_device, load_keras, setup
from course_utils.training.fitting import fit

__all__ = ["current_device", "describe_device", "fit", "load_keras", "setup"]
