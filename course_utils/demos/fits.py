"""Polynomials fitted to many noisy samples of one sine: their bias, and their variance."""

from collections.abc import Hashable
from functools import lru_cache

import numpy as np
from numpy.polynomial.legendre import legvander

from course_utils.demos.controls import Button, Play, Slider, steps
from course_utils.demos.demo import Demo
from course_utils.plots import generalization
from course_utils.plots.style import BLUE, INK, ORANGE

DEGREES, SHOWN = range(16), 20
GRID = np.linspace(-1, 1, 151)
TRUTH = np.sin(np.pi * GRID)
PARTS = {"noise": "0.8", "bias²": ORANGE, "variance": BLUE}


class Fits(Demo):
    alt = "One fit, twenty fits around their average, and the expected error in three parts."
    pause = 0.3
    controls = (
        Slider("degree", "Degree", DEGREES),
        Slider("count", "Examples", [16, 20, 30, 40, 80, 160, 320]),
        Slider("noise", "Noise", steps(0, 0.6, 0.05)),
        Play(),
        Button("step", "New sample"),
    )
    degree, count, noise, seed = 1, 20, 0.3, 0

    def tick(self) -> None:
        self.seed += 1

    def pose(self) -> None:
        self.degree = 12

    def lay_out(self) -> None:
        view = {"xlim": (-1.03, 1.03), "ylim": (-2.2, 2.2), "xticks": [-1, 0, 1], "xlabel": "$x$"}
        self.one = self.panel(0.4, 0.5, 2.25, 2.35, title="One training set", **view)
        self.many = self.panel(
            2.8, 0.5, 2.25, 2.35, title=f"{SHOWN} fits, and the average", yticklabels=[], **view
        )
        self.parts = self.panel(
            5.6,
            0.5,
            2.3,
            2.35,
            xlim=(-0.6, 15.6),
            ylim=(0, 1),
            xlabel="degree",
            title="Expected error",
        )
        for name, colour in PARTS.items():
            self.parts.fill([], [], color=colour, label=name)
        self.parts.legend(loc="upper center", frameon=False, reverse=True)

    def scenery(self) -> Hashable:
        return self.count, self.noise

    def draw_scenery(self) -> None:
        edges, tops = np.arange(17) - 0.5, self._parts().cumsum(axis=0)
        for top, colour in zip(tops[::-1], reversed(PARTS.values()), strict=True):
            self.parts.stairs(top, edges, fill=True, color=colour)

    def draw(self) -> str:
        x, smoother = np.linspace(-1, 1, self.count), _smoothers(self.count)[self.degree]
        exact = np.sin(np.pi * x)
        streams = map(np.random.default_rng, range(self.seed, self.seed + SHOWN))
        y = exact + self.noise * np.array([rng.normal(size=self.count) for rng in streams])
        curves = np.einsum("gn,mn->mg", smoother, y)
        generalization.fit(GRID, TRUTH, curves[-1], (x, y[-1]), ax=self.one)
        generalization.many_fits(GRID, TRUTH, curves, smoother @ exact, ax=self.many)
        noise, bias, variance = self._parts()[:, self.degree]
        total = noise + bias + variance
        self.parts.plot(
            [self.degree] * 2, [0, min(total, 1)], "o-", color=INK, markevery=[1], clip_on=False
        )
        return f"bias² {bias:.3f} + variance {variance:.3f} + noise {noise:.3f} = {total:.3f}"

    def _parts(self) -> np.ndarray:
        """`PARTS` by degree, `(3, 16)`. A fit is linear in its readings, so these are exact."""
        smoothers = _smoothers(self.count)
        averages = smoothers @ np.sin(np.pi * np.linspace(-1, 1, self.count))
        gains = np.einsum("dgn,dgn->d", smoothers, smoothers) / len(GRID)
        bias = np.mean((averages - TRUTH) ** 2, axis=1)
        return np.array([np.full(len(DEGREES), self.noise**2), bias, self.noise**2 * gains])


@lru_cache(maxsize=1)
def _smoothers(count: int) -> np.ndarray:
    """For each degree, the matrix that turns `count` readings into their fit over `GRID`."""
    q, r = np.linalg.qr(legvander(np.linspace(-1, 1, count), DEGREES[-1]))
    basis = legvander(GRID, DEGREES[-1]) @ np.linalg.inv(r)  # orthonormal over the readings
    return np.einsum("gd,nd->dgn", basis, q).cumsum(axis=0)
