"""A curve from a layer of bumps, behind layers that fold the input."""

from collections.abc import Callable, Hashable

import numpy as np

from course_utils.demos.controls import Choice, Slider
from course_utils.demos.demo import Demo
from course_utils.plots import approximation
from course_utils.plots.style import COLOURS, INK

Curve = Callable[[np.ndarray], np.ndarray]
TARGETS: dict[str, Curve] = {
    "wave": lambda x: np.sin(2 * np.pi * x) + 0.4 * np.cos(7 * np.pi * x),
    "ripples": lambda x: np.cos(16 * np.pi * x),
    "arches": lambda x: 2 * np.abs(np.sin(4 * np.pi * x)) - 1,
    "jump": lambda x: np.where(x > 0.49, 1.0, -1.0),
}
WIDTHS, DEPTHS = range(2, 41), range(1, 6)
X = np.linspace(0, 1, 1025)


class Pieces(Demo):
    alt = "Triangular bumps add up to straight pieces that follow a wave. More bumps, less error."
    controls = (
        Choice("target", "Target", list(TARGETS)),
        Slider("width", "Width (bumps)", WIDTHS),
        Slider("depth", "Depth (layers)", DEPTHS),
    )
    target, width, depth = "wave", 9, 1

    def lay_out(self) -> None:
        self.curve = self.panel(
            0.6, 0.5, 4.4, 2.6, xlim=(0, 1), ylim=(-1.6, 1.9), yticks=[-1, 0, 1]
        )
        self.curve.set(xlabel="$x$", ylabel="$y$")
        for colour, dashes, name in [
            (INK, "--", "target"),
            (COLOURS[0], "-", "network"),
            (COLOURS[1], "-", "bumps"),
        ]:
            self.curve.plot([], dashes, color=colour, linewidth=1.5, label=name)
        self.curve.legend(loc="upper center", ncols=3, frameon=False, borderaxespad=0, borderpad=0)
        self.errors = self.panel(5.75, 0.5, 2.1, 2.6, xlim=(0, 41), yscale="log", ylim=(3e-4, 3))
        self.errors.set(xlabel="bumps", ylabel="worst error")
        self.errors.set_yticks([0.001, 0.01, 0.1, 1], ["0.001", "0.01", "0.1", "1"])
        self.errors.yaxis.labelpad = -4
        self.errors.minorticks_off()

    def scenery(self) -> Hashable:
        return self.target, self.depth

    def draw_scenery(self) -> None:
        for depth, colour in {1: "0.7", self.depth: COLOURS[0]}.items():
            worst = [self._worst(width, depth) for width in WIDTHS]
            self.errors.plot(WIDTHS, worst, color=colour)
            height = 5e-4 if depth == 1 else 1e-3
            self.errors.text(
                2, height, f"depth {depth}", color="0.4" if depth != self.depth else colour
            )

    def draw(self) -> str:
        folded, knots, heights = self._network(self.width, self.depth)
        parts = np.column_stack([np.interp(folded, knots, row) for row in np.diag(heights)])
        truth, worst = TARGETS[self.target](X), self._worst(self.width, self.depth)
        approximation.comparison(
            X, truth, parts.sum(axis=1), parts=parts, legend=False, ax=self.curve
        )
        self.errors.plot(self.width, worst, "o", color=INK)
        units, pieces = (
            3 * self.width + 2 * (self.depth - 1),
            (self.width - 1) * 2 ** (self.depth - 1),
        )
        return f"{units} ReLUs make up to {pieces} straight pieces. Worst error: {worst:.2g}"

    def _network(self, width: int, depth: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """`X` after the folds, and the bumps' knots and heights.

        Several inputs fold on to each knot, and its height is the target's average over them.
        """
        knots = np.linspace(0, 1, width)
        folded, sources = X, knots[None]
        for _ in range(depth - 1):
            folded = 1 - np.abs(2 * folded - 1)
            sources = np.concatenate([sources / 2, 1 - sources / 2])
        return folded, knots, TARGETS[self.target](sources).mean(axis=0)

    def _worst(self, width: int, depth: int) -> float:
        return np.abs(np.interp(*self._network(width, depth)) - TARGETS[self.target](X)).max()
