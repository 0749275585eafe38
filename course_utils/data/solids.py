"""Colour pictures of lit solids, rendered on demand.

The camera's axes are right, up and towards the viewer, and the picture spans -1 to 1. Each pixel
sends a ray straight into the scene. A solid is given by a function that says how far a point is
from its surface, so a ray can safely advance by that much, again and again, until it lands or has
passed by. Vectors are stored as `(3, ...)`, which keeps each coordinate contiguous and NumPy fast.
"""

from collections.abc import Callable

import numpy as np

from course_utils.data.splits import Splits
from course_utils.data.toys import three_parts

# From x, y and z to the distance outside the surface, or less. Every solid fits in the unit ball.
Distance = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
SOLIDS: dict[str, Distance] = {
    "sphere": lambda x, y, z: np.sqrt(x * x + y * y + z * z) - 0.75,
    "cube": lambda x, y, z: np.maximum(np.maximum(abs(x), abs(y)), abs(z)) - 0.57,
    "cylinder": lambda x, y, z: np.maximum(np.sqrt(x * x + z * z) - 0.42, abs(y) - 0.9),
    "cone": lambda x, y, z: np.maximum(0.89 * np.sqrt(x * x + z * z) + 0.45 * (y - 1), -y - 0.55),
    "torus": lambda x, y, z: np.sqrt((np.sqrt(x * x + z * z) - 0.72) ** 2 + y * y) - 0.26,
    "octahedron": lambda x, y, z: (abs(x) + abs(y) + abs(z) - 1) / 3**0.5,
}
STEPS = 14  # along each ray
PIXELS_AT_ONCE = 32_768  # few enough to stay in the processor's cache


def solids(n: int = 1000, *, size: int = 32, seed: int = 0, held_out: int = 500) -> Splits:
    """Float32 pictures `(n, size, size, 3)` in [0, 1], each of one solid, and its label `(n,)`.

    The six classes are balanced. Pose, position, size, colour, gloss, light and background are
    random, and are drawn in the same way for every class. A mirrored or turned picture is as
    plausible as the original. As in the toy sets, validation and test have `held_out` examples
    each, which do not depend on `n`.
    """
    if n < 0 or held_out < 0:
        raise ValueError(f"n and held_out cannot be negative, but are {n} and {held_out}.")
    if size < 8:
        raise ValueError(f"size must be at least 8 pixels, not {size}.")
    at_once = max(1, PIXELS_AT_ONCE // size**2)

    def draw(rng: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        y = rng.permutation(count) % len(SOLIDS)
        x = np.empty((count, size, size, 3), np.float32)
        for label, distance in enumerate(SOLIDS.values()):
            rows = np.flatnonzero(y == label)
            for start in range(0, len(rows), at_once):
                batch = rows[start : start + at_once]
                x[batch] = _render(distance, len(batch), size, rng)
        return x, y

    return three_parts(draw, n, seed, held_out, tuple(SOLIDS))


def _render(distance: Distance, n: int, size: int, rng: np.random.Generator) -> np.ndarray:
    """`n` random scenes `(n, size, size, 3)` of one kind of solid."""
    from scipy.spatial.transform import Rotation  # at the top, it would slow every command's start

    ticks = (2 * np.arange(size, dtype=np.float32) + 1) / size - 1
    screen = np.stack(np.meshgrid(ticks, -ticks)).reshape(2, 1, -1)
    radius = _uniform(rng, 0.6, 0.9, n)
    centre = _uniform(rng, -1, 1, 2, n) * (1.05 - radius)
    pose = Rotation.from_quat(rng.normal(size=(n, 4))).as_matrix().astype(np.float32)

    normal, gap = _trace(distance, (screen - centre) / radius, pose)
    cover = np.clip(1 - gap * radius * size / 2, 0, 1)  # the outline fades over one pixel
    scene = cover * _shade(normal, rng) + (1 - cover) * _background(screen, n, rng)
    scene += 0.015 * rng.standard_normal(scene.shape, np.float32)  # the sensor's noise
    return np.moveaxis(scene.clip(0, 1), 0, -1).reshape(n, size, size, 3)


def _trace(distance: Distance, rays: np.ndarray, pose: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Follow rays `(2, n, pixels)` to solids that are turned by `pose` `(n, 3, 3)`.

    Returns the unit normal `(3, n, pixels)` where each came nearest, and the gap that was left.
    """
    right, up, back = pose.transpose(1, 2, 0)[..., None]  # the camera's axes, as the solid has them
    start = rays[0] * right + rays[1] * up
    depth = np.ones_like(rays[0])
    nearest, gap = depth, np.full_like(depth, np.inf)
    for _ in range(STEPS):
        step = distance(*(start + depth * back))
        nearest, gap = np.where(step < gap, depth, nearest), np.minimum(step, gap)
        depth = depth - step

    point = start + nearest * back
    slope = np.stack([distance(*(point + 0.01 * axis)) - gap for axis in (right, up, back)])
    return _unit(slope), gap


def _shade(normal: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The colour `(3, n, pixels)` of a surface: ambient light, Lambert's law and a highlight."""
    n = normal.shape[1]
    light = _uniform(rng, -1, 1, 3, n)
    light[2] = 1  # the lamp is on the camera's side
    light = _unit(light)
    facing = (normal * light).sum(axis=0)
    mirrored = 2 * facing * normal[2] - light[2]  # how directly it is reflected at the camera
    specular = _uniform(rng, 0, 0.6, n) * np.maximum(mirrored, 0.05) ** _uniform(rng, 5, 25, n)

    albedo = _uniform(rng, 0.15, 1, 3, n)
    albedo /= albedo.max(axis=0)
    diffuse = albedo * (_uniform(rng, 0.2, 0.4, n) + 0.7 * np.maximum(facing, 0))
    return _uniform(rng, 0.8, 1.1, 3, n) * (diffuse + specular)  # the lamp has a tint


def _background(screen: np.ndarray, n: int, rng: np.random.Generator) -> np.ndarray:
    """Dim backdrops `(3, n, pixels)`: two colours, in soft bands of any width and direction."""
    phase = (_uniform(rng, -5, 5, 2, n) * screen).sum(axis=0) + _uniform(rng, 0, 2 * np.pi, n)
    first, second = _uniform(rng, 0, 0.35, 2, 3, n)
    return first + (second - first) * (1 + np.sin(phase)) / 2


def _uniform(rng: np.random.Generator, low: float, high: float, *shape: int) -> np.ndarray:
    """Random settings `(*shape, 1)`, to be shared by all the pixels of a picture."""
    return rng.uniform(low, high, (*shape, 1)).astype(np.float32)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt((vectors * vectors).sum(axis=0) + 1e-12)
