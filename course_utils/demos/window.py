"""A 3 × 3 kernel on its way over a grey image."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from scipy import ndimage

from course_utils.demos.controls import Button, Choice, Play, Slider, Weights
from course_utils.demos.demo import Demo
from course_utils.demos.photographs import square
from course_utils.plots import tiles
from course_utils.plots.style import GREEN, INK, ORANGE, SIGNED, number

EDGE = np.outer([1, 2, 1], [-1.0, 0, 1])
KERNELS = {
    "vertical edges": EDGE,
    "horizontal edges": EDGE.T,
    "blur": np.full((3, 3), 0.11),
    "sharpen": np.array([[0, -1.0, 0], [-1, 5, -1], [0, -1, 0]]),
    "spots": np.pad([[8.0]], 1, constant_values=-1),
    "copy": np.pad([[1.0]], 1),
}
OWN = "your own"
POOLS = {"max": ndimage.maximum_filter, "average": ndimage.uniform_filter}
WHOLE = (0, 0, 1, 1)
SCALE = SIGNED.with_extremes(bad="0.85")  # grey where the kernel has not yet been


class Window(Demo):
    alt = "A window on an image, its pixels and weights, the feature map, and the pooled map."
    pause = 0.15
    controls = (
        Weights("kernel", "Weight"),
        Choice("preset", "Kernel", [*KERNELS, OWN]),
        Choice("image", "Image", ["shapes", "cat", "astronaut", "coffee"]),
        Slider("stride", "Stride", range(1, 4)),
        Slider("padding", "Padding", range(3)),
        Choice("pooling", "Pooling", list(POOLS)),
        Play(label="Slide"),
        Button("step", "Step"),
    )

    def __init__(self) -> None:
        super().__init__()
        self.preset, self.kernel = "vertical edges", EDGE
        self.image, self.stride, self.padding, self.pooling = "shapes", 1, 0, "max"
        self.stop, self.unfinished = 20, False  # the window's place, counted along the rows
        self.images = {"shapes": _shapes()} | {
            name: np.asarray(square(name, 48).convert("L")) / 255
            for name in ("cat", "astronaut", "coffee")
        }

    def changed(self, name: str) -> None:
        if name == "kernel":
            self.preset = OWN
        elif name == "preset":
            self.kernel = KERNELS.get(self.preset, self.kernel)
        self.stop = min(self.stop, self._feature_map().size - 1)
        self.unfinished = self.playing

    def play(self) -> None:
        if not self.unfinished:
            self.stop, self.unfinished = 0, True
        super().play()

    def tick(self) -> None:
        side = len(self._feature_map())
        self.stop = min(self.stop + 1 + side**2 // 150, side**2 - 1)
        self.playing = self.unfinished = self.stop < side**2 - 1

    def step(self) -> None:
        self.stop, self.playing = (self.stop + 1) % self._feature_map().size, False

    def point(self, ax: Axes, x: float, y: float, first: bool) -> None:
        side, place = len(self._feature_map()), np.array([y, x])
        cell = (
            (place * len(self._padded()) - 1.5) / self.stride
            if ax is self.input
            else place * side - 0.5
        )
        row, column = cell.round().clip(0, side - 1).astype(int)
        self.stop, self.playing, self.unfinished = int(row * side + column), False, False

    def lay_out(self) -> None:
        view = {"xlim": (0, 1), "ylim": (1, 0)}
        self.input = self.bare_panel(0.1, 0.45, 2.35, 2.35, title="Image (drag the window)", **view)
        self.patch = self.bare_panel(2.65, 1.75, 1.15, 1.05, title="Its pixels", **view)
        self.weights = self.bare_panel(2.65, 0.35, 1.15, 1.05, title="× the kernel", **view)
        self.output = self.bare_panel(4.0, 0.45, 2.35, 2.35, title="Feature map", **view)
        self.pooled = self.bare_panel(6.55, 0.95, 1.35, 1.35, title="Pooled 2 × 2", **view)
        self.handles = [self.input, self.output]

    def draw(self) -> str:
        image, output = self._padded(), self._feature_map()
        row, column = divmod(self.stop, len(output))
        top, left, total = row * self.stride, column * self.stride, output[row, column]
        limit = np.abs(output).max() or 1
        pooled = POOLS[self.pooling](output, 2)[1::2, 1::2]
        if self.unfinished:
            output.flat[self.stop + 1 :] = np.nan
            pooled[np.isnan(output[1::2, 1::2])] = np.nan
        tiles.heat(image, WHOLE, "gray", (0, 1), ax=self.input)
        if self.padding:
            inner = len(image) - 2 * self.padding
            _frame(self.input, self.padding, self.padding, inner, len(image), "white", 0.8)
        _frame(self.input, top, left, 3, len(image), ORANGE)
        _numbers(self.patch, image[top : top + 3, left : left + 3], signed=False)
        _numbers(self.weights, self.kernel, signed=True)
        tiles.heat(output, WHOLE, SCALE, (-limit, limit), ax=self.output)
        tiles.heat(pooled, WHOLE, SCALE, (-limit, limit), ax=self.pooled)
        if max(row, column) // 2 < len(pooled):
            _frame(self.output, row // 2 * 2, column // 2 * 2, 2, len(output), GREEN)
            _frame(self.pooled, row // 2, column // 2, 1, len(pooled), GREEN)
        _frame(self.output, row, column, 1, len(output), INK)
        for ax, grid in [(self.input, image), (self.output, output), (self.pooled, pooled)]:
            padded = ", with padding" if ax is self.input and self.padding else ""
            ax.text(0.5, 1.04, f"{len(grid)} × {len(grid)}{padded}", ha="center", va="top", size=11)
        return f"Row {row}, column {column}: the nine products add up to {number(round(total, 2))}"

    def _padded(self) -> np.ndarray:
        return np.pad(self.images[self.image].round(2), self.padding)

    def _feature_map(self) -> np.ndarray:
        inside = slice(1, -1, self.stride)
        return ndimage.correlate(self._padded(), self.kernel.astype(float))[inside, inside]


def _shapes() -> np.ndarray:
    """A block, a dot and a triangle on a dim ground, `(12, 12)`."""
    image = np.full((12, 12), 0.2)
    image[2:7, 2:6] = image[2, 9] = 1
    image[6:11, 6:11] += 0.8 * np.tri(5)[:, ::-1]
    return image


def _frame(
    ax: Axes, top: int, left: int, size: int, of: int, colour: str, width: float = 2
) -> None:
    corner, side = (left / of, top / of), size / of
    ax.add_patch(Rectangle(corner, side, side, fill=False, color=colour, lw=width, clip_on=False))


def _numbers(ax: Axes, grid: np.ndarray, signed: bool) -> None:
    limit = 2 * np.abs(grid).max() or 1
    tiles.heat(
        grid, WHOLE, SIGNED if signed else "gray", (-limit, limit) if signed else (0, 1), ax=ax
    )
    for (row, column), value in np.ndenumerate(grid):
        colour = INK if signed or value > 0.5 else "white"
        place = (column + 0.5) / 3, (row + 0.5) / 3
        ax.text(*place, number(round(value, 2)), color=colour, ha="center", va="center", size=9.5)
