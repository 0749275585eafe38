"""Batch normalisation as one TensorFlow operation, where Keras spells it out in a dozen."""

from typing import Any

from course_utils.training.device import load_keras

FEWEST_CHANNELS = 16  # the operation works on this many at once, and is slower with fewer


def can_fuse(layer: Any) -> bool:
    """Whether it is a plain batch normalisation of feature maps, with the channels last."""
    if type(layer) is not load_keras().layers.BatchNormalization or not layer.built:
        return False
    plain = layer.trainable and not layer.synchronized and not getattr(layer, "renorm", False)
    maps = layer.input_spec.ndim == 4 and layer.axis in (-1, 3)
    wide = layer.moving_mean.shape[0] >= FEWEST_CHANNELS
    return plain and maps and wide and layer.dtype_policy.name == "float32"


def fused_call(layer: Any, inputs: Any, training: bool | None = None, mask: Any = None) -> Any:
    """What `layer.call` computes. The statistics are float32, whatever the layer's policy."""
    import tensorflow as tf

    if not (training and layer.trainable) or mask is not None:
        return type(layer).call(layer, inputs, training=training, mask=mask)
    channels = inputs.shape[-1]
    outputs, mean, variance, *_ = tf.raw_ops.FusedBatchNormV3(
        x=tf.cast(inputs, layer.compute_dtype),
        scale=layer.gamma.value if layer.scale else tf.ones(channels),
        offset=layer.beta.value if layer.center else tf.zeros(channels),
        mean=[],
        variance=[],
        epsilon=layer.epsilon,
    )
    count = tf.cast(tf.size(inputs) // channels, "float32")
    variance *= (count - 1) / count  # the operation divides by one fewer than Keras does
    for moving, new in (layer.moving_mean, mean), (layer.moving_variance, variance):
        moving.assign(moving * layer.momentum + new * (1 - layer.momentum))
    return outputs
