"""Computational graphs, and the derivatives that flow back through them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from course_utils.plots.style import BLUE, COLOURS, GREY, INK, MARKERS, RED, SIGNED, axes, number

Graph = Mapping[str, tuple[float, Mapping[str, float]]]
Layout = Mapping[str, tuple[str, float, float]]
Place = tuple[float, float]


def computation(
    graph: Graph,
    layout: Layout,
    gradients: Mapping[str, float],
    *,
    title: str = "",
    ax: Axes | None = None,
) -> Axes:
    """A graph of numbers, with each node's value above it and its gradient below.

    `graph[name]` is a node's value and its local slope with respect to each of its inputs, which
    is written on that edge. `layout[name]` is the node's label and its position across and up.
    """
    ax = skeleton(graph, layout, title=title, ax=ax)
    values = {name: value for name, (value, _) in graph.items()}
    return readings(graph, layout, values, gradients, ax=ax)


def skeleton(graph: Graph, layout: Layout, *, title: str = "", ax: Axes | None = None) -> Axes:
    """The nodes and edges of a `computation`, with no numbers."""
    ax = axes(ax, (10.0, 3.9))
    places = _places(layout)
    outline = {"boxstyle": "round,pad=0.4", "edgecolor": INK}
    boxes = {}
    for name, (_, inputs) in graph.items():
        box = {**outline, "facecolor": "#FBEBC8" if inputs else "white"}
        label = ax.text(*places[name], layout[name][0], ha="center", va="center", bbox=box)
        boxes[name] = label.get_bbox_patch()
    for name, (_, inputs) in graph.items():
        for source in inputs:
            arrow = {"arrowstyle": "-|>", "color": GREY, "patchA": boxes[source]}
            ax.annotate(
                "", places[name], places[source], arrowprops={**arrow, "patchB": boxes[name]}
            )
    low, high = np.min(list(places.values()), axis=0), np.max(list(places.values()), axis=0)
    ax.set(title=title, xlim=(low[0] - 0.3, high[0] + 0.6), ylim=(low[1] - 0.5, high[1] + 0.5))
    ax.set_axis_off()
    return ax


def readings(
    graph: Graph,
    layout: Layout,
    values: Mapping[str, float],
    gradients: Mapping[str, float],
    *,
    ax: Axes,
) -> Axes:
    """On a `skeleton`, the `values` and `gradients` so far, and the slopes of the valued nodes."""
    places = _places(layout)
    for name, gradient in gradients.items():
        _beside(ax, places[name], number(gradient), -22, RED)
    for name, value in values.items():
        _beside(ax, places[name], number(value), 20, BLUE)
        for source, slope in graph[name][1].items():
            middle = np.mean([places[source], places[name]], axis=0)
            blank = {"facecolor": "white", "edgecolor": "none", "pad": 1}
            text = f"×({number(slope)})" if slope < 0 else f"×{number(slope)}"
            ax.text(middle[0], middle[1], text, ha="center", va="center", fontsize=9, bbox=blank)
    return ax


def matrix(values: ArrayLike, *, ax: Axes | None = None, **settings: Any) -> Axes:
    """A small matrix `(rows, columns)` as a table: negative blue, zero white and positive red.

    `settings` go to `Axes.set`: title, xlabel, ylabel...
    """
    ax, table = axes(ax, (3.2, 3.2)), np.asarray(values, dtype=float)
    limit = 1.6 * np.abs(table).max() or 1.0  # pale enough to write on
    ax.imshow(table, cmap=SIGNED, vmin=-limit, vmax=limit)
    for (row, column), value in np.ndenumerate(table):
        ax.text(column, row, number(round(value, 2)), ha="center", va="center", fontsize=9)
    ax.set(xticks=[], yticks=[], **settings)
    ax.spines[:].set(visible=True, color=GREY)
    return ax


def agreement(
    reference: ArrayLike,
    others: Mapping[str, ArrayLike],
    *,
    ax: Axes | None = None,
    **settings: Any,
) -> Axes:
    """Named estimates `(m,)` against a `reference` `(m,)`. Those that agree are on the diagonal."""
    ax = axes(ax, (4.2, 3.8))
    ax.axline((0, 0), slope=1, color=GREY, linewidth=1)
    for k, (name, values) in enumerate(others.items()):
        look: dict[str, Any] = {"marker": MARKERS[k], "edgecolors": COLOURS[k], "label": name}
        ax.scatter(np.ravel(reference), np.ravel(values), 90 / 3**k, facecolors="none", **look)
    ax.set(**settings)
    ax.legend(loc="upper left")
    return ax


def _beside(ax: Axes, place: Place, text: str, points_up: float, colour: str) -> None:
    look: dict[str, Any] = {"ha": "center", "va": "center", "color": colour, "weight": "bold"}
    ax.annotate(text, place, (0, points_up), textcoords="offset points", **look)


def _places(layout: Layout) -> dict[str, Place]:
    return {name: (across, up) for name, (_, across, up) in layout.items()}
