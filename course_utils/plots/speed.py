"""Where the time goes in training, and what 16-bit numbers give up to save it."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from course_utils.plots.style import BLUE, GREY, INK, MARKERS, ORANGE, SKY, axes

Span = tuple[float, float]


def durations(
    times: Mapping[str, float], *, label: str, title: str = "", ax: Axes | None = None
) -> Axes:
    """A bar for each named time, marked with its speed relative to the first."""
    ax = axes(ax, (6.0, 0.45 * len(times) + 1.1))
    first = next(iter(times.values()))
    bars = ax.barh(list(times), list(times.values()), color=[GREY] + [BLUE] * (len(times) - 1))
    speeds = [f"{first / time:.1f}× the speed" for time in times.values()]
    ax.bar_label(bars, ["", *speeds[1:]], fontsize=9, padding=3)
    ax.invert_yaxis()
    ax.set(title=title, xlabel=label, xlim=(0, 1.35 * max(times.values())))
    return ax


def measurements(
    series: Mapping[str, tuple[ArrayLike, ArrayLike]], *, ax: Axes | None = None, **settings: Any
) -> Axes:
    """Named points `(x, y)`, marked and joined. `settings` go to `Axes.set`."""
    ax = axes(ax)
    for (name, (x, y)), marker in zip(series.items(), cycle(MARKERS)):
        ax.plot(x, y, marker=marker, markersize=5, linewidth=1.5, label=name)
    ax.set(**settings)
    ax.grid(alpha=0.25)
    if len(series) > 1:
        ax.legend()
    return ax


def timeline(
    spans: Mapping[str, Sequence[Span]], *, title: str = "", ax: Axes | None = None
) -> Axes:
    """A row for each named worker, with a numbered box for each `(start, end)`, in seconds."""
    ax = axes(ax, (7.0, 1.6))
    origin = min(start for row in spans.values() for start, _ in row)
    for row, (work, colour) in enumerate(zip(spans.values(), cycle((ORANGE, SKY)))):
        for number, (start, end) in enumerate(1000 * (np.array(work) - origin), 1):
            box = ax.barh(row, end - start, left=start, height=0.7, color=colour, ec="w")
            ax.bar_label(box, [str(number)], label_type="center", fontsize=9)
    ax.set_yticks(range(len(spans)), list(spans))
    ax.invert_yaxis()
    ax.set(title=title, xlabel="milliseconds")
    return ax


def bit_fields(
    formats: Mapping[str, tuple[int, int]], *, title: str = "", ax: Axes | None = None
) -> Axes:
    """A box for each bit of each named format, given its `(exponent, fraction)` bits."""
    ax = axes(ax, (8.0, 2.4))
    for row, (exponent, fraction) in enumerate(formats.values()):
        colours = [GREY] + [ORANGE] * exponent + [SKY] * fraction
        ax.barh(row, 1, left=range(len(colours)), height=0.42, color=colours, ec="w")
        names = {"sign": 0.5, f"exponent: {exponent}": 1 + exponent / 2}
        names[f"fraction: {fraction}"] = 1 + exponent + fraction / 2
        for name, centre in names.items():
            ax.text(centre, row - 0.25, name, ha="center", va="bottom", fontsize=9, color=INK)
    ax.set_yticks(range(len(formats)), list(formats))
    ax.set(title=title, xlabel="bits", xticks=range(0, 33, 8))
    ax.set(xlim=(-0.6, 32.4), ylim=(len(formats) - 0.6, -0.7))
    return ax
