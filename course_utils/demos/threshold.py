"""A perceptron's line against a gate: moved by hand, or by the learning rule."""

import numpy as np
from matplotlib.axes import Axes

from course_utils.demos.controls import Button, Choice, Play, Slider, steps
from course_utils.demos.demo import Demo
from course_utils.plots import gates
from course_utils.plots.gates import CORNERS
from course_utils.plots.style import GREEN, GREY, INK, RED, number

TABLES = {name: table for table, name in gates.NAMES.items()}
RANGE = steps(-4, 4, 0.1)
ARROW = 0.5  # its length on the plane
COLUMNS = ("$x_1$", "$x_2$", "score", "output", "wanted")


class Threshold(Demo):
    alt = "A perceptron's line across the four corners of a gate, beside its truth table."
    pause = 0.6
    controls = (
        Choice("gate", "Gate", ["AND", "OR", "NAND", "NOR", "XOR"]),
        Slider("w1", "Weight w₁", RANGE),
        Slider("w2", "Weight w₂", RANGE),
        Slider("b", "Bias b", RANGE),
        Play(label="Learn"),
        Button("step", "Step"),
        Button("reset", "Reset"),
    )

    def __init__(self) -> None:
        super().__init__()
        self.gate = "AND"
        self.pivot: np.ndarray | None = None  # what the line turns about, while its arrow is held
        self.reset()

    def reset(self) -> None:
        self.w1, self.w2, self.b = -1.0, 2.0, -0.5
        self.changed("b")

    def changed(self, name: str) -> None:
        self.playing, self.shown, self.corrections, self.news = False, 0, 0, ""
        self.previous: gates.Unit | None = None

    @property
    def w(self) -> np.ndarray:
        return np.array([self.w1, self.w2])

    @property
    def scores(self) -> np.ndarray:
        return (CORNERS @ self.w + self.b).round(6)

    @property
    def errors(self) -> np.ndarray:
        """For each corner, 1 if it should fire and does not, and -1 for the opposite."""
        return np.array(TABLES[self.gate]) - (self.scores > 0)

    def tick(self) -> None:
        corner, error = CORNERS[self.shown % 4], self.errors[self.shown % 4]
        self.shown += 1
        self.previous = (self.w, self.b) if error else None
        self._set(self.w + error * corner, self.b + error)
        self.corrections += abs(error)
        self.news = (
            f"({corner[0]}, {corner[1]}) "
            + {
                0: "was right: no change",
                1: "should have fired: add it to w, and 1 to b",
                -1: "should not have fired: take it from w, and 1 from b",
            }[error]
        )
        self.playing = self.playing and bool(self.errors.any())

    def point(self, ax: Axes, x: float, y: float, first: bool) -> None:
        if not self.w.any():
            return
        place, (foot, tip) = np.array([x, y]), self._arrow()
        if first:
            self.pivot = foot if np.linalg.norm(place - tip) < 0.2 else None
        if self.pivot is None:
            self._set(self.w, -self.w @ place)
        elif distance := np.linalg.norm(place - self.pivot):
            w = (place - self.pivot) * np.linalg.norm(self.w) / distance
            self._set(w, -w @ self.pivot)
        self.changed("b")

    def pose(self) -> None:
        self.step()
        self.step()

    def lay_out(self) -> None:
        self.plane = self.panel(0.6, 0.48, 2.65, 2.65, xlabel="$x_1$", ylabel="$x_2$")
        self.plane.set(xlim=(-0.6, 1.6), ylim=(-0.6, 1.6), xticks=[0, 1], yticks=[0, 1])
        self.handles = [self.plane]
        self.table = self.bare_panel(3.6, 0.1, 4.2, 3.0, xlim=(-0.5, 5.3), ylim=(5.8, -0.5))
        for column, name in enumerate(COLUMNS):
            self.table.text(column, 0, name, ha="center", va="center", size=12)
        self.table.axhline(0.5, color=GREY, linewidth=1)
        self.table.text(2.4, 5.5, "Drag the line to slide it, or its arrow to turn it", ha="center")

    def draw(self) -> str:
        wanted, wrong = TABLES[self.gate], self.errors != 0
        gates.gate(wanted, (self.w, self.b), ax=self.plane)
        self.plane.plot(*CORNERS[wrong].T, "o", ms=20, mfc="none", mec=RED, mew=2)
        if self.previous:
            gates.former_line(self.previous, ax=self.plane)
        if self.w.any():
            foot, tip = self._arrow()
            self.plane.arrow(
                *foot,
                *(tip - foot),
                width=0.025,
                fc=INK,
                lw=0,
                head_length=0.12,
                length_includes_head=True,
            )
        if self.shown:
            row = (self.shown - 1) % 4 + 1
            self.table.axhspan(row - 0.45, row + 0.45, color="#FBEBC8")
        for row, (corner, score) in enumerate(zip(CORNERS, self.scores, strict=True)):
            for column, value in enumerate([*corner, score, score > 0, wanted[row]]):
                self.table.text(column, row + 1, number(value), ha="center", va="center", size=13)
            mark, colour = ("✗", RED) if wrong[row] else ("✓", GREEN)
            self.table.text(4.8, row + 1, mark, color=colour, va="center", size=16)
        if self.shown:
            tally = f"Epoch {(self.shown + 3) // 4}, corrections so far: {self.corrections}"
            self.table.text(2.4, 4.95, tally, ha="center", size=11)
        verdict = f"{4 - wrong.sum()} of 4 right" if wrong.any() else f"This is {self.gate}"
        return f"{self.news}.  {verdict}" if self.news else verdict

    def _set(self, w: np.ndarray, b: float) -> None:
        self.w1, self.w2, self.b = np.round([*w, b], 2).tolist()

    def _arrow(self) -> tuple[np.ndarray, np.ndarray]:
        """From the point of the line nearest the middle of the square, along `w`."""
        length = np.linalg.norm(self.w)
        foot = 0.5 - (self.w.sum() / 2 + self.b) * self.w / length**2
        return foot, foot + ARROW * self.w / length
