"""Three scores, their probabilities, and the loss."""

import numpy as np
from matplotlib.axes import Axes
from scipy import special

from course_utils.demos.controls import Button, Choice, Slider, steps
from course_utils.demos.demo import Demo
from course_utils.plots.style import BLUE, GREY, INK, ORANGE, number

CLASSES = ("cat", "dog", "fox")
LIMIT, TOP = 6, 12  # the largest score, and the largest loss in view
RANGE = steps(-LIMIT, LIMIT, 0.1)


class Scores(Demo):
    alt = "Three scores as bars, their softmax probabilities, and the loss on its curve."
    controls = (
        *(Slider(name, name.capitalize(), RANGE) for name in CLASSES),
        Choice("label", "True class", CLASSES),
        Slider("shift", "Add to all", steps(-3, 3, 0.5)),
        Slider("temperature", "Temperature", [0.1, 0.2, 0.5, 1, 2, 5, 10]),
        Button("reset", "Reset"),
    )

    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self) -> None:
        self.label, self.shift, self.temperature = CLASSES[0], 0.0, 1.0
        vars(self).update(zip(CLASSES, (2.0, 1.0, -1.0), strict=True))

    def point(self, ax: Axes, x: float, y: float, first: bool) -> None:
        if first:
            self.held = CLASSES[np.clip(round(x), 0, 2)]
        setattr(self, self.held, float(np.clip(round(y - self.shift, 1), -LIMIT, LIMIT)))

    def lay_out(self) -> None:
        self.logits = self.panel(
            0.5, 0.5, 1.9, 2.35, ylim=(-10.5, 10.5), title="Scores (drag them)"
        )
        self.logits.axhline(0, color=GREY, linewidth=1)
        self.shares = self.panel(3.0, 0.5, 1.9, 2.35, ylim=(0, 1.12), title="Probabilities")
        for ax in (self.logits, self.shares):
            ax.set(xlim=(-0.6, 2.6), xticks=range(3), xticklabels=CLASSES)
        self.loss = self.panel(
            5.5, 0.5, 2.35, 2.35, xlim=(-9, 9), ylim=(-0.4, TOP + 0.4), title="Cross-entropy"
        )
        self.loss.set_xlabel("the true class's score")
        self.handles = [self.logits]

    def draw(self) -> str:
        z, true = (
            np.array([getattr(self, name) for name in CLASSES]) + self.shift,
            CLASSES.index(self.label),
        )
        logs = special.log_softmax(z / self.temperature)
        p, loss = np.exp(logs), abs(logs[true])
        colours = [ORANGE if name == self.label else BLUE for name in CLASSES]
        self.logits.bar_label(
            self.logits.bar(range(3), z, color=colours), [number(round(v, 1)) for v in z]
        )
        self.shares.bar_label(self.shares.bar(range(3), p, color=colours), fmt="%.3f")
        tried = np.tile(z, (181, 1))
        tried[:, true] = np.linspace(-9, 9, 181)
        losses = -special.log_softmax(tried / self.temperature, axis=1)[:, true]
        self.loss.plot(tried[:, true], losses, color=GREY)
        marker = "o" if loss <= TOP else "^"
        self.loss.plot(z[true], min(loss, TOP), marker, color=ORANGE, mec=INK, ms=10, clip_on=False)
        return f"The {self.label} gets probability {p[true]:.3g}, so the loss is {loss:.3f}"
