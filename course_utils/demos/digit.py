"""A digit drawn with the pointer, and what each layer of LeNet makes of it."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.transforms import Bbox
from PIL import Image, ImageDraw
from scipy import ndimage

from course_utils.demos import lenet
from course_utils.demos.controls import Button, Choice
from course_utils.demos.demo import Demo
from course_utils.plots import tiles
from course_utils.plots.style import BLUE, ORANGE

Strokes = list[list[tuple[float, float]]]  # in the unit square, from its top left
CENTRED, AS_DRAWN = "centred and resized", "as drawn"
PEN, FINE = 2.4 / 28, 8  # MNIST's usual stroke, and how finely a pixel is divided to draw it
# In inches: where each layer's maps begin, their side, and how many columns they fill.
MAPS = {"C1": (0.8, 0.42, 1), "S2": (1.35, 0.32, 1), "C3": (1.82, 0.305, 2), "S4": (2.6, 0.24, 2)}
UNITS = {"C5": (3.26, 4), "F6": (3.68, 3)}
TALL = 2.7
BOXES = {
    (name, index): (
        left + index % columns * (side + 0.03),
        (index // columns + 0.5) * TALL * columns / count - side / 2,
        side,
        side,
    )
    for (name, (left, side, columns)), count in zip(MAPS.items(), (6, 6, 16, 16), strict=True)
    for index in range(count)
}


class Digit(Demo):
    alt = "A drawn 7, the feature maps that it makes in each layer of LeNet, and a long bar at 7."
    controls = (
        Choice("view", "LeNet sees the drawing", [CENTRED, AS_DRAWN]),
        Button("clear", "Clear"),
        Button("undo", "Undo"),
    )

    def __init__(self) -> None:
        super().__init__()
        self.view = CENTRED
        self.strokes: Strokes = []
        self.enlarged: tuple[str, int] | None = None  # a layer's name, and one of its maps

    def clear(self) -> None:
        self.strokes, self.enlarged = [], None

    def undo(self) -> None:
        self.strokes = self.strokes[:-1]

    def point(self, ax: Axes, x: float, y: float, first: bool) -> None:
        if ax is self.layers:
            under = [key for key, box in BOXES.items() if Bbox.from_bounds(*box).contains(x, y)]
            self.enlarged = (
                under[0] if under and not (first and under[0] == self.enlarged) else None
            )
            return
        self.enlarged = None
        if first or not self.strokes:
            self.strokes.append([])
        self.strokes[-1].append((x, y))

    def pose(self) -> None:
        self.strokes = [[(0.25, 0.24), (0.5, 0.22), (0.75, 0.2), (0.57, 0.5), (0.45, 0.83)]]

    def lay_out(self) -> None:
        self.pad = self.bare_panel(0.08, 0.3, 2.4, 2.4, xlim=(0, 1), ylim=(1, 0), title="Draw here")
        self.layers = self.bare_panel(2.6, 0.15, 4.0, TALL, xlim=(0, 4), ylim=(TALL, 0))
        self.handles = [self.pad, self.layers]
        middles = {
            name: left + columns * (side + 0.03) / 2 for name, (left, side, columns) in MAPS.items()
        }
        middles |= {name: left + 0.04 * columns for name, (left, columns) in UNITS.items()}
        for name, middle in (middles | {"input": 0.34}).items():
            self.layers.text(middle, -0.08, name, ha="center", size=11)
        self.bars = self.panel(
            6.9,
            0.15,
            1.0,
            TALL,
            xlim=(0, 1),
            ylim=(9.5, -0.5),
            xticks=[],
            yticks=range(10),
            title="Probability",
        )
        self.bars.tick_params(length=0, labelsize=12)
        self.bars.spines[:].set_visible(False)
        self.bars.barh(range(10), 1, color="0.93")

    def draw(self) -> str:
        ink = np.asarray(_inked(self.strokes, 360, 0.055))
        tiles.heat(ink, (0, 0, 1, 1), "gray_r", (-8, 255), ax=self.pad)
        pixels = self._pixels()
        seen = lenet.activations(pixels)
        tiles.heat(pixels, (0, TALL / 2 - 0.34, 0.68, 0.68), "gray_r", (0, 1), ax=self.layers)
        shown = {name: output * bool(self.strokes) for name, output in seen.items()}
        for (name, index), box in BOXES.items():
            values, limits = shown[name][..., index], (0, 0.8 * shown[name].max())
            tiles.heat(values, box, "Blues", limits, ax=self.layers)
            if (name, index) == self.enlarged:
                tiles.heat(values, (0, 0, 1, 1), "Blues", limits, ax=self.pad)
                self.layers.add_patch(Rectangle(box[:2], *box[2:], fill=False, color=ORANGE, lw=2))
        note = "Click a feature map to enlarge it"
        if self.enlarged:
            note = f"Map {self.enlarged[1] + 1} of {self.enlarged[0]}"
        self.pad.text(0.5, 1.03, note, ha="center", va="top")
        for name, (left, columns) in UNITS.items():
            units = shown[name].reshape(-1, columns)
            box = left, TALL / 2 - 0.04 * len(units), 0.08 * columns, 0.08 * len(units)
            tiles.heat(units, box, "Blues", (0, units.max()), ax=self.layers)
        if not self.strokes:
            return "Draw a digit in the square"
        p = seen["output"]
        best, second = np.argsort(-p)[:2]
        self.bars.barh(range(10), p, color=[ORANGE if k == best else BLUE for k in range(10)])
        return (
            f"LeNet reads {best} ({p[best]:.1%}). Its second choice is {second} ({p[second]:.1%})"
        )

    def _pixels(self) -> np.ndarray:
        """The network's input `(28, 28)`.

        MNIST's digits were scaled to fit 20 pixels, and then centred on their centre of mass.
        """
        strokes = self.strokes
        if strokes and self.view == CENTRED:
            every = np.concatenate(strokes)
            middle, span = (every.min(axis=0) + every.max(axis=0)) / 2, np.ptp(every, axis=0).max()
            scale = (20 / 28 - PEN) / max(span, 0.05)
            strokes = [((stroke - middle) * scale + 0.5).tolist() for stroke in strokes]
            mass = np.array(ndimage.center_of_mass(np.asarray(_inked(strokes, 112, PEN))))[::-1]
            strokes = [(stroke + (14.5 / 28 - mass / 112)).tolist() for stroke in strokes]
        return np.asarray(_inked(strokes, 28 * FINE, PEN).reduce(FINE), dtype=np.float32) / 255


def _inked(strokes: Strokes, side: int, pen: float) -> Image.Image:
    """White strokes on black. `pen` is their width, as a share of the `side`."""
    image = Image.new("L", (side, side))
    draw, radius = ImageDraw.Draw(image), side * pen / 2
    for stroke in strokes:
        path = [(side * x, side * y) for x, y in stroke]
        draw.line(path, 255, round(2 * radius))
        for x, y in path:
            draw.ellipse((x - radius, y - radius, x + radius, y + radius), 255)
    return image
