"""The playground: a small network learns to divide the plane, with every unit on show."""

from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Rectangle
from scipy import special

from course_utils import data
from course_utils.demos.controls import Button, Choice, Play, Slider, steps
from course_utils.demos.demo import Demo
from course_utils.plots import points, tiles
from course_utils.plots.style import BLUE, INK, ORANGE, RED

DATA = {
    "blobs": data.blobs,
    "XOR": data.xor_clouds,
    "circles": data.circles,
    "moons": data.moons,
    "spirals": data.spirals,
}
# Each activation, and its slope in terms of its own output.
ACTIVATIONS = {
    "tanh": (np.tanh, lambda h: 1 - h * h),
    "ReLU": (lambda z: np.maximum(z, 0), lambda h: h > 0),
    "sigmoid": (special.expit, lambda h: h * (1 - h)),
    "none": (lambda z: z, lambda h: 1),
}
EXAMPLES, BATCH, LAST_EPOCH = 200, 20, 3000
REACH, SIDE = 2.6, 61  # the view's half width, in standard deviations, and its grid
AXIS = np.linspace(-REACH, REACH, SIDE)
GRID = np.stack(np.meshgrid(AXIS, AXIS[::-1]), axis=-1).reshape(-1, 2)
UNIT_COLOURS = LinearSegmentedColormap.from_list("units", [BLUE, "white", ORANGE])


class Classifier(Demo):
    alt = "A network with a map for each unit, the spiral that it has learned, and its loss."
    controls = (
        Choice("shape", "Data", list(DATA)),
        Slider("noise", "Noise", steps(0, 0.3, 0.05)),
        Slider("depth", "Hidden layers", range(4)),
        Slider("width", "Units a layer", range(1, 9)),
        Choice("activation", "Activation", list(ACTIVATIONS)),
        Slider("rate", "Rate", [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10]),
        Slider("penalty", "L2 penalty", [0, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1]),
        Play(label="Train"),
        Button("step", "Step"),
        Button("restart", "New weights"),
    )

    def __init__(self) -> None:
        super().__init__()
        self.enlarged: tuple[int, int] | None = None  # a layer, and one of its units
        self.shape, self.noise, self.activation = "circles", 0.1, "tanh"
        self.depth, self.width, self.rate, self.penalty, self.seed = 2, 4, 0.1, 0.0, 0
        self._begin()

    def changed(self, name: str) -> None:
        if name not in ("rate", "penalty"):
            self._begin()

    def restart(self) -> None:
        self.seed += 1
        self._begin()

    def play(self) -> None:
        if self.finished:
            self._begin()
        super().play()

    def step(self) -> None:
        self.playing = False
        self._train(1)

    def tick(self) -> None:
        self._train(min(1 + self.epoch // 25, 10))  # slowly at first, when most is happening

    def point(self, ax: Axes, x: float, y: float, first: bool) -> None:
        near = [
            (layer, int(unit))
            for layer, places in enumerate(self._places()[:-1])
            for unit in np.flatnonzero(np.abs(places - (x, y)).max(axis=1) < 0.6 * self.tile)
        ]
        self.enlarged = near[0] if near and not (first and near[0] == self.enlarged) else None

    def pose(self) -> None:
        self.shape, self.noise, self.width = "spirals", 0.05, 8
        self._begin()
        while self.epoch < 600:
            self.tick()

    @property
    def tile(self) -> float:
        """The side of a unit's picture, in inches."""
        return min(0.56 - 0.05 * self.depth, 2.4 / self.width)

    @property
    def diverged(self) -> bool:
        return not all(np.abs(w).max() < 1e6 for w in self.weights)

    @property
    def finished(self) -> bool:
        return self.diverged or self.epoch >= LAST_EPOCH

    def _begin(self) -> None:
        self.rng = np.random.default_rng(self.seed)
        spread = self.noise * {"blobs": 3, "XOR": 3, "spirals": 0.5}.get(self.shape, 1)
        splits = DATA[self.shape](EXAMPLES, noise=spread)
        scale = splits.train.x.std()
        self.sets = [(x.astype(float) / scale, y) for x, y in (splits.train, splits.validation)]
        sizes = list(pairwise([2, *[self.width] * self.depth, 1]))
        self.weights = [self.rng.normal(0, m**-0.5, (m, n)) for m, n in sizes]
        self.biases = [self.rng.normal(0, 0.3, n) for _, n in sizes]
        self.epoch = 0
        self.enlarged = None
        self.history = [self._measure()]

    def _outputs(self, x: np.ndarray) -> list[np.ndarray]:
        """The input, each hidden layer's output, and the logit."""
        outputs = [x]
        for layer, (w, b) in enumerate(zip(self.weights, self.biases, strict=True)):
            z = outputs[-1] @ w + b
            outputs.append(ACTIVATIONS[self.activation][0](z) if layer < self.depth else z)
        return outputs

    @np.errstate(all="ignore")  # a rate that is too high is part of the game
    def _train(self, epochs: int) -> None:
        if self.finished:
            return
        (x, y), slope = self.sets[0], ACTIVATIONS[self.activation][1]
        for _ in range(epochs):
            for rows in self.rng.permutation(EXAMPLES).reshape(-1, BATCH):
                *inputs, logits = self._outputs(x[rows])
                blame = (special.expit(logits) - y[rows, None]) * (self.rate / BATCH)
                for h, w, b in zip(
                    inputs[::-1], self.weights[::-1], self.biases[::-1], strict=True
                ):
                    change = h.T @ blame + 2 * self.rate * self.penalty * w
                    b -= blame.sum(axis=0)
                    blame = blame @ w.T * slope(h)
                    w -= change
        self.epoch += epochs
        self.history.append(self._measure())
        self.playing = self.playing and not self.finished

    def _measure(self) -> list[float]:
        """The epoch, the loss on each set, and the accuracy on each."""
        margins = [self._outputs(x)[-1][:, 0] * (2 * y - 1) for x, y in self.sets]
        losses = [-special.log_expit(margin).mean() for margin in margins]
        return [self.epoch, *losses, *((margin > 0).mean() for margin in margins)]

    def lay_out(self) -> None:
        self.network = self.bare_panel(0.05, 0.25, 3.25, 2.8, xlim=(0, 3.25), ylim=(1.4, -1.4))
        self.network.set_xlabel("Click a unit to enlarge it", labelpad=2)
        self.handles = [self.network]
        view = (-REACH, REACH)
        self.plane = self.bare_panel(3.35, 0.25, 2.8, 2.8, xlim=view, ylim=view)
        self.curves = self.panel(6.55, 0.5, 1.35, 2.3, ylim=(0, 1), xticks=[], title="Loss")
        self.curves.set_yticks([0, 0.5, 1], ["0", "0.5", "1"])
        self.curves.plot([], color=INK, label="training")
        self.curves.plot([], "--", color=RED, label="validation")
        self.curves.legend(loc="upper right", frameon=False, borderaxespad=0, handlelength=1.5)

    def draw(self) -> str:
        if self.diverged:
            points(*self.sets[0], legend=False, ax=self.plane)
            return "The weights have blown up. Lower the rate, and train again"
        maps = [h.T.reshape(-1, SIDE, SIDE) for h in self._outputs(GRID)]
        if self.activation == "sigmoid":
            maps[1:-1] = [2 * layer - 1 for layer in maps[1:-1]]
        maps[-1] = np.tanh(maps[-1] / 2)  # the probability, from -1 to 1
        self._draw_network(maps)
        layer, unit = self.enlarged or (-1, 0)
        shown, box = maps[layer][unit], (-REACH, -REACH, 2 * REACH, 2 * REACH)
        paleness = 1.6 if self.enlarged else 2.8  # so that the points stand out
        limit = paleness * max(1, np.abs(shown).max())
        tiles.heat(shown, box, UNIT_COLOURS, (-limit, limit), smooth=True, ax=self.plane)
        if not self.enlarged and shown.min() < 0 < shown.max():
            self.plane.contour(AXIS, AXIS[::-1], shown, [0], colors=INK, linewidths=1.2)
        points(*self.sets[0], legend=False, ax=self.plane)
        name = f"Unit {unit + 1} of layer {layer}" if self.enlarged else "The output"
        self.plane.text(0, -1.03 * REACH, name, ha="center", va="top")
        epochs, training, validation, *accuracies = np.transpose(self.history)
        across = epochs / max(self.epoch, 10)
        self.curves.plot(across, training, color=INK, linewidth=1.5)
        self.curves.plot(across, validation, "--", color=RED, linewidth=1.5)
        self.curves.text(0.5, -0.04, f"epochs 0 to {max(self.epoch, 10)}", ha="center", va="top")
        seen, unseen = (accuracy[-1] for accuracy in accuracies)
        return f"Epoch {self.epoch}: {seen:.0%} right in training, {unseen:.0%} in validation"

    def _places(self) -> list[np.ndarray]:
        """For each layer, the centres of its units `(units, 2)`."""
        counts = [2, *[self.width] * self.depth, 1]
        gap = min(0.68, 2.8 / max(counts))
        return [
            np.column_stack([np.full(n, across), gap * (np.arange(n) - (n - 1) / 2)])
            for across, n in zip(np.linspace(0.5, 2.95, len(counts)), counts, strict=True)
        ]

    def _draw_network(self, maps: list[np.ndarray]) -> None:
        places, edge = self._places(), np.array([self.tile / 2, 0])
        wires = [
            (a + edge, b - edge) for here, there in pairwise(places) for a in here for b in there
        ]
        w = np.concatenate([w.ravel() for w in self.weights])
        colours, widths = np.where(w > 0, ORANGE, BLUE).tolist(), 0.25 + 2 * np.tanh(np.abs(w) / 3)
        self.network.add_collection(
            LineCollection(wires, colors=colours, lw=widths, alpha=0.8, zorder=-1)
        )
        for layer, (centres, pictures) in enumerate(zip(places, maps, strict=True)):
            for unit, (centre, values) in enumerate(zip(centres, pictures, strict=True)):
                (left, top), limit = centre - self.tile / 2, max(1, np.abs(values).max())
                box = left, top, self.tile, self.tile
                tiles.heat(values, box, UNIT_COLOURS, (-limit, limit), ax=self.network)
                if (layer, unit) == self.enlarged:
                    self.network.add_patch(
                        Rectangle((left, top), self.tile, self.tile, fill=False, lw=2)
                    )
        for name, (across, down) in zip(("x₁", "x₂"), places[0], strict=True):
            self.network.text(across - self.tile / 2 - 0.03, down, name, ha="right", va="center")
