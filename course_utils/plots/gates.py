"""Threshold units: their wiring, the gates they compute, and their corrections as they learn."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from course_utils.plots.boundaries import points
from course_utils.plots.style import BLUE, COLOURS, GREY, INK, ORANGE, RED, axes, panels

Table = tuple[int, ...]  # a gate's outputs on the four corners, in this order
Unit = tuple[np.ndarray, float]  # weights `(2,)` and a bias

CORNERS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
OUTPUTS = ("silent (0)", "fires (1)")
_NAMES = (
    "never", "AND", "$x_1$ only", "$x_1$", "$x_2$ only", "$x_2$", "XOR", "OR",
    "NOR", "XNOR", "NOT $x_2$", "$x_1 \\geq x_2$", "NOT $x_1$", "$x_1 \\leq x_2$", "NAND", "always",
)  # fmt: skip
NAMES: dict[Table, str] = dict(zip(product((0, 1), repeat=4), _NAMES, strict=True))


def mark_one(card: np.ndarray, *, ax: Axes | None = None) -> Axes:
    """A sketch of the Mark I's three stages, with `card` `(20, 20, 1)` on its retina."""
    ax = axes(ax, (8.0, 3.3))
    edges = np.linspace(0, 4, 21)
    ax.pcolormesh(edges, edges, np.squeeze(card)[::-1], cmap="gray_r", ec="0.8", lw=0.2)
    wiring = np.random.default_rng(0)
    for height in np.linspace(0.2, 3.8, 7):
        for cell in wiring.integers(0, 20, (3, 2)) / 5 + 0.1:
            ax.plot([cell[0], 7], [cell[1], height], ".-", color=GREY, lw=0.6, ms=4)
        for response in (1.3, 2.7):
            ax.plot([7, 11], [height, response], color=RED, lw=1.2)
        _node(ax, (7, height), 0.22)
    for response in (1.3, 2.7):
        _node(ax, (11, response), 0.32)
    for x, name in {
        2: "400 photocells",
        7: "512 association units",
        11: "8 response units",
    }.items():
        ax.text(x, -0.5, name, ha="center")
    ax.text(5.4, 4.15, "fixed, random wires", ha="center", color="0.35")
    ax.text(9.2, 4.15, "learned weights", ha="center", color=RED)
    ax.set(xlim=(-0.2, 12.2), ylim=(-0.7, 4.7), aspect="equal")
    ax.set_title("In the Mark I, only the last stage learned (a few units shown)")
    ax.set_axis_off()
    return ax


def threshold_unit(*, ax: Axes | None = None) -> Axes:
    """The wiring of one unit: inputs, weights, bias, sum, step and output."""
    ax = axes(ax, (5.0, 3.4))
    for index, height in {"1": 1.6, "2": 0.3, "d": -1.6}.items():
        _arrow(ax, (0, height), (2.6, 0), gap=23)
        _node(ax, (0, height), 0.38, f"$x_{index}$")
        ax.text(1.15, 0.56 * height + 0.2, f"$w_{index}$", color=RED, size=13, ha="center")
    ax.text(0, -0.75, r"$\vdots$", ha="center", size=14)
    _arrow(ax, (2.6, 1.4), (2.6, 0), gap=23)
    ax.text(2.6, 1.5, "$b$", color=RED, size=13, ha="center")
    _node(ax, (2.6, 0), 0.5, r"$\Sigma$")
    _arrow(ax, (2.6, 0), (4.6, 0), gap=23)
    ax.text(3.55, 0.15, "$z$", size=13, ha="center")
    _node(ax, (4.6, 0), 0.5)
    ax.plot([4.3, 4.6, 4.6, 4.9], [-0.2, -0.2, 0.2, 0.2], color=BLUE, zorder=5)
    _arrow(ax, (4.6, 0), (5.8, 0))
    ax.text(5.85, 0, r"$\hat{y}$", size=13, va="center")
    ax.text(2.6, -0.95, "add up", ha="center")
    ax.text(4.6, -0.95, "above 0?", ha="center")
    ax.set(xlim=(-0.5, 6.3), ylim=(-2.2, 2.2), aspect="equal", title="Weigh, add, compare")
    ax.set_axis_off()
    return ax


def half_plane(w: np.ndarray, b: float, *, ax: Axes | None = None) -> Axes:
    """Lines of equal score for weights `w` `(2,)`, with `w` drawn as an arrow on the boundary."""
    ax = axes(ax, (4.0, 3.8))
    _shade(ax, (w, b), (-2, 4))
    across, up, score = _scores((w, b), (-2, 4))
    levels = ax.contour(across, up, score, [-6, -2, 2, 6], colors=GREY, linewidths=0.8)
    ax.clabel(levels, fmt=lambda z: f"$z = {z:g}$", fontsize=9, colors=INK)
    foot = -b * w / np.dot(w, w)
    _arrow(ax, tuple(foot), tuple(foot + w), colour=RED)
    ax.annotate(r"$\mathbf{w}$", tuple(foot + 0.8 * w + [0, -0.45]), color=RED, size=13)
    ax.set(
        xlabel="$x_1$", ylabel="$x_2$", title=r"It fires on the side that $\mathbf{w}$ points to"
    )
    return ax


def inverter(w: float, b: float, *, title: str = "", ax: Axes | None = None) -> Axes:
    """The score of a one-input unit along its input, with the outputs that NOT asks for."""
    ax = axes(ax, (3.2, 3.2))
    ends, crossing = np.array([-0.5, 1.5]), -b / w
    for end in ends:
        ax.axvspan(end, crossing, color=ORANGE if w * end + b > 0 else BLUE, alpha=0.18, lw=0)
    ax.plot(ends, w * ends + b, color=GREY)
    ax.axhline(0, color=GREY, ls=":", lw=1)
    ax.axvline(crossing, color=INK, lw=1.5)
    scored = np.array([[0, b], [1, w + b]])
    points(scored, np.array([1, 0]), title=title, labels=("$x$", "score $z$"), legend=False, ax=ax)
    ax.set(xlim=tuple(ends), xticks=[0, 1], box_aspect=1)
    return ax


def gate(
    table: Sequence[int],
    unit: Unit | None = None,
    *,
    title: str = "",
    legend: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """The four outputs in `table` on the corners of the square, over the regions of `unit`."""
    ax = points(CORNERS, np.array(table), title=title, names=OUTPUTS, legend=legend, ax=ax)
    if unit is not None:
        _shade(ax, unit, (-0.6, 1.6))
    ax.set(xlim=(-0.6, 1.6), ylim=(-0.6, 1.6), xticks=[0, 1], yticks=[0, 1], aspect="equal")
    return ax


def former_line(unit: Unit, *, ax: Axes) -> Axes:
    """On a `gate`, the dashed line of a unit that has since been corrected."""
    if np.any(unit[0]):
        ax.contour(*_scores(unit, (-0.6, 1.6)), [0], colors=GREY, linestyles="--")
    return ax


def concept_space(units: Mapping[Table, Unit]) -> np.ndarray:
    """All 16 two-input gates in a new figure, each with its line if `units` has one for it."""
    title = f"One line is enough for {len(units)} of the 16 gates"
    grid = panels(4, 4, size=(1.75, 1.65), title=title)
    for ax, (table, name) in zip(grid, NAMES.items(), strict=True):
        gate(table, units.get(table), title=name, ax=ax).label_outer()
        if table not in units:
            ax.spines[:].set(visible=True, color=RED, linewidth=2)
            ax.text(0.5, 0.5, "no line", color=RED, ha="center", va="center")
    return grid


def weight_space(table_of: Callable[[np.ndarray], Table], *, ax: Axes | None = None) -> Axes:
    """The plane of weights, divided by the gate that `table_of` gives for weights `(2,)`."""
    ax = axes(ax, (4.8, 4.6))
    across, up = np.meshgrid(*[np.linspace(-1.5, 3, 200)] * 2)
    names = np.array([[NAMES[table_of(w)] for w in row] for row in np.dstack([across, up])])
    for name, colour in zip(np.unique(names), (*COLOURS, GREY), strict=False):
        inside = names == name
        ax.contourf(across, up, inside, [0.5, 1], colors=[colour], alpha=0.35)
        ax.contour(across, up, inside, [0.5], colors=INK, linewidths=1)
        ax.text(across[inside].mean(), up[inside].mean(), name, ha="center", va="center")
    ax.set(xlabel="$w_1$", ylabel="$w_2$", aspect="equal")
    ax.set(xticks=range(-1, 4), yticks=range(-1, 4))
    return ax


def corrections(table: Sequence[int], states: Sequence[Unit], *, title: str = "") -> np.ndarray:
    """A new figure with a panel for each change in `states`, from a run over the four corners.

    `states[0]` is the unit at the start of an epoch, and `states[t]` the unit `t` examples later.
    """
    changes = [t for t in range(len(states) - 1) if states[t][1] != states[t + 1][1]]
    grid = panels(len(changes), size=(2.25, 3.5), title=title)
    for ax, t in zip(grid, changes, strict=True):
        (w, b), corner = states[t + 1], CORNERS[t % 4]
        action = f"{'add' if table[t % 4] else 'subtract'} ({corner[0]}, {corner[1]})"
        caption = f"{action}\n$\\mathbf{{w}} = ({w[0]:g}, {w[1]:g})$, $b = {b:g}$"
        gate(table, (w, b), title=caption, ax=ax).label_outer()
        former_line(states[t], ax=ax)
        ax.scatter(*corner, s=420, facecolors="none", edgecolors=RED, linewidths=2, zorder=4)
    return grid


def margin(
    x: np.ndarray, y: np.ndarray, u: np.ndarray, gamma: float, *, ax: Axes | None = None
) -> Axes:
    """Points `(n, 2)` in [-1, 1]², and the band where the separator `u` `(3,)` scores ±`gamma`."""
    ax = points(x, y, title=f"A margin of $\\gamma = {gamma:g}$", legend=False, ax=ax)
    across, up, score = _scores((u[:2], u[2]), (-1.05, 1.05))
    ax.contourf(across, up, score, [-gamma, gamma], colors=[GREY], alpha=0.25)
    ax.contour(across, up, score, [0], colors=INK, linewidths=1.5)
    ax.set(aspect="equal", xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    return ax


def _scores(unit: Unit, limits: tuple[float, float]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    (w1, w2), b = unit
    across, up = np.meshgrid(*[np.linspace(*limits, 40)] * 2)
    return across, up, w1 * across + w2 * up + b


def _shade(ax: Axes, unit: Unit, limits: tuple[float, float]) -> None:
    across, up, score = _scores(unit, limits)
    ax.contourf(across, up, score, [-np.inf, 0, np.inf], colors=[BLUE, ORANGE], alpha=0.18)
    if score.min() < 0 < score.max():
        ax.contour(across, up, score, [0], colors=INK, linewidths=1.5)
    ax.set_aspect("equal")


def _node(ax: Axes, centre: tuple[float, float], radius: float, label: str = "") -> None:
    ax.add_patch(Circle(centre, radius, facecolor="white", edgecolor=INK, lw=1.3, zorder=4))
    ax.text(*centre, label, ha="center", va="center", size=13, zorder=5)


def _arrow(
    ax: Axes,
    start: tuple[float, float],
    end: tuple[float, float],
    *,
    gap: float = 0,
    colour: str = INK,
) -> None:
    """An arrow that stops `gap` points short of `end`."""
    style = {"arrowstyle": "-|>", "color": colour, "lw": 1.5, "shrinkA": 0, "shrinkB": gap}
    ax.annotate("", end, start, arrowprops=style)
