"""Five optimisers on one surface."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from course_utils.demos.controls import Choice, Play, Slider
from course_utils.demos.demo import Demo
from course_utils.plots import landscapes
from course_utils.plots.style import COLOURS, INK, MARKERS

Place = tuple[float, float]


class Surface(NamedTuple):
    height: Callable[[np.ndarray, np.ndarray], np.ndarray]  # 0 at its lowest
    start: Place
    minima: list[Place]

    def loss(self, w: np.ndarray) -> np.ndarray:
        return self.height(w[..., 0], w[..., 1])


SURFACES = {
    "ravine": Surface(lambda x, y: (x**2 + 50 * y**2) / 2, (-2.6, 1.0), [(0, 0)]),
    "turned ravine": Surface(
        lambda x, y: ((x + y) ** 2 + 50 * (y - x) ** 2) / 4, (-2.5, -1.1), [(0, 0)]
    ),
    "banana": Surface(
        lambda x, y: (x - 1.5) ** 2 / 2 + 4 * (y + 1 - x**2 / 2) ** 2, (-2.2, 1.8), [(1.5, 0.125)]
    ),
    "saddle": Surface(
        lambda x, y: x**2 / 2 + (y**2 - 2) ** 2 / 8, (-2.6, 0.0001), [(0, 2**0.5), (0, -(2**0.5))]
    ),
    "potholes": Surface(
        lambda x, y: x**2 / 2 + 2 * y**2 + 0.8 * np.sin(2 * x) ** 2, (-2.7, 1.6), [(0, 0)]
    ),
}
RACERS = ("plain", "momentum", "Adagrad", "RMSprop", "Adam")
RATES = [0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.038, 0.042, 0.05, 0.1, 0.2, 0.5, 1]
STEPS, FINISH, VIEW = 200, 0.01, ((-3, 3), (-2, 2))


class Race(Demo):
    alt = "The paths of five optimisers down a ravine, and their losses step by step."
    controls = (
        Choice("surface", "Surface", list(SURFACES)),
        Slider("rate", "Plain rate", RATES),
        Slider("momentum", "Momentum", [0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99]),
        Slider("adaptive_rate", "Adaptive rate", RATES),
        Slider("done", "Step", range(STEPS + 1)),
        Play(label="Race"),
    )
    surface, rate, momentum, adaptive_rate, done = "ravine", 0.03, 0.7, 0.1, STEPS
    start = SURFACES[surface].start

    def changed(self, name: str) -> None:
        if name == "surface":
            self.start = SURFACES[self.surface].start

    def point(self, ax: Axes, x: float, y: float, first: bool) -> None:
        self.start = x, y

    def play(self) -> None:
        self.done %= STEPS
        super().play()

    def tick(self) -> None:
        self.done = min(self.done + 1 + self.done // 80, STEPS)
        self.playing = self.done < STEPS

    def lay_out(self) -> None:
        self.map = self.bare_panel(0.1, 0.3, 4.2, 2.8, xlim=VIEW[0], ylim=VIEW[1])
        self.map.set_xlabel("Click or drag to move the start")
        self.handles = [self.map]
        self.losses = self.panel(
            5.0,
            0.5,
            2.8,
            2.1,
            xlim=(0, STEPS),
            yscale="log",
            ylim=(1e-5, 1e3),
            xlabel="step",
            ylabel="loss",
        )
        self.losses.set(yticks=[1e-4, FINISH, 1, 100], yticklabels=["0.0001", "finish", "1", "100"])
        self.losses.minorticks_off()
        self.losses.yaxis.labelpad = -12
        self.losses.axhline(FINISH, color=INK, linestyle=":", linewidth=1)
        for name, colour, marker in zip(RACERS, COLOURS, MARKERS, strict=False):
            self.losses.plot([], color=colour, marker=marker, label=name)
        self.losses.legend(
            loc="lower center",
            bbox_to_anchor=(0.42, 1),
            ncols=3,
            frameon=False,
            columnspacing=0.8,
            handlelength=1.2,
            handletextpad=0.4,
        )

    def scenery(self) -> Hashable:
        return self.surface

    def draw_scenery(self) -> None:
        surface = SURFACES[self.surface]
        landscapes.contours(surface.loss, *VIEW, minima=surface.minima, ax=self.map)

    def draw(self) -> str:
        paths = _paths(self.surface, self.start, self.rate, self.momentum, self.adaptive_rate)
        losses = SURFACES[self.surface].loss(paths).clip(1e-12, 1e12)
        # A racer finishes when its loss goes below the line and stays there.
        settled = np.logical_and.accumulate(losses[:, ::-1] < FINISH, axis=1)
        paths, losses = paths[:, : self.done + 1], losses[:, : self.done + 1]
        for path, loss, colour, marker in zip(paths, losses, COLOURS, MARKERS, strict=False):
            lost = np.logical_or.accumulate(loss > 1e5)  # its last leaps would only cover the map
            self.map.plot(*path[~lost].T, color=colour, linewidth=1.4)
            self.map.plot(*path[-1], marker, color=colour, mec="white", ms=9, zorder=3)
            self.losses.plot(loss, color=colour, linewidth=1.4)
        self.map.plot(*self.start, "o", color=INK)
        finishes = sorted(zip((~settled).sum(axis=1), RACERS, strict=True))
        order = [f"{name} {step}" for step, name in finishes if step <= self.done]
        return f"Step {self.done}. Finished: {', '.join(order) or 'nobody'}"


@lru_cache(maxsize=1)
def _paths(surface: str, start: Place, rate: float, mu: float, adaptive_rate: float) -> np.ndarray:
    """Each racer's path, `(5, STEPS + 1, 2)`.

    All five divide one weighted sum of their past gradients by the root of another, of their
    squares. They differ only in how the weights depend on a gradient's age.
    """
    age = np.arange(STEPS)
    newest = 1.0 * (age == 0)
    above = np.array([newest, mu**age, newest, newest, 0.9**age])
    below = np.array([np.ones(STEPS), 0.1 * 0.9**age, 0.999**age])
    rates = np.array([rate] * 2 + [adaptive_rate] * 3)[:, None]
    paths, past = np.full((5, STEPS + 1, 2), start), np.zeros((5, STEPS, 2))
    nudges = 1e-20j * np.eye(2)  # an imaginary nudge gives a slope with no rounding error
    for t in range(STEPS):
        past[:, t] = SURFACES[surface].loss(paths[:, t, None] + nudges).imag * 1e20
        move = (above[:, None, t::-1] @ past[:, : t + 1])[:, 0]
        squares = (below[:, None, t::-1] @ past[2:, : t + 1] ** 2)[:, 0]
        move[-1] /= above[-1, : t + 1].sum()  # Adam's sums are averages
        squares[-1] /= below[-1, : t + 1].sum()
        move[2:] /= np.sqrt(squares) + 1e-7
        paths[:, t + 1] = (paths[:, t] - rates * move).clip(-1e6, 1e6)
    return paths
