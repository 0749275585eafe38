"""What every demo is: some state, the controls that change it, and a way to draw it."""

from collections.abc import Hashable
from typing import Any, ClassVar

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from course_utils.demos.controls import Control

WIDTH, HEIGHT = 8.0, 3.5  # inches: a small figure, shown large, has large type


class Demo:
    """A picture has three layers: `lay_out` draws once, `draw_scenery` seldom, and `draw` always.

    The last two add artists to the panels and keep none. Titles, ticks and limits belong to the
    first, and a later change to them is not shown.
    """

    alt: ClassVar[str]  # describes the still picture
    controls: ClassVar[tuple[Control, ...]]
    pause: ClassVar[float] = 0.05  # the least time between ticks, in seconds
    still_dpi: ClassVar[int] = 100
    playing = False

    def __init__(self) -> None:
        # Made without pyplot, whose current figure is the lesson's.
        self.figure = Figure((WIDTH, HEIGHT), facecolor="white")
        self.figure.set_layout_engine("none")
        self.handles: list[Axes] = []  # the panels that answer the pointer

    def panel(
        self, left: float, bottom: float, width: float, height: float, **settings: Any
    ) -> Axes:
        """New axes, placed in inches. `settings` go to `Axes.set`."""
        ax = self.figure.add_axes((left / WIDTH, bottom / HEIGHT, width / WIDTH, height / HEIGHT))
        ax.set(autoscale_on=False, **settings)
        return ax

    def bare_panel(
        self, left: float, bottom: float, width: float, height: float, **settings: Any
    ) -> Axes:
        """A panel with no ticks or spines."""
        return self.panel(
            left, bottom, width, height, frame_on=False, xticks=[], yticks=[], **settings
        )

    def lay_out(self) -> None:
        raise NotImplementedError

    def scenery(self) -> Hashable:
        """Whatever `draw_scenery` depends on."""
        return None

    def draw_scenery(self) -> None:
        pass

    def draw(self) -> str:
        """Draw the present state, and return a line that sums it up."""
        raise NotImplementedError

    def changed(self, name: str) -> None:
        """A control has just set the attribute `name`."""

    def point(self, ax: Axes, x: float, y: float, first: bool) -> None:
        """The pointer was pressed in one of `handles` (`first`), or has since been dragged."""

    def play(self) -> None:
        self.playing = not self.playing

    def step(self) -> None:
        self.playing = False
        self.tick()

    def tick(self) -> None:
        """Move on by one picture, while `playing`."""

    def pose(self) -> None:
        """Go to the state that makes the most telling still picture."""
