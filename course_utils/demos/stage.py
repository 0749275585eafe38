"""Runs a demo: events in, pictures out. Only what can have changed is drawn again."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from course_utils.demos.demo import Demo
from course_utils.plots.style import INK

T = TypeVar("T")


class Stage:
    def __init__(self, demo: Demo, dpi: int = 150) -> None:
        self.demo, self.figure = demo, demo.figure
        self.controls = {control.name: control for control in demo.controls}
        self.figure.set_dpi(dpi)
        self.canvas = FigureCanvasAgg(self.figure)
        demo.lay_out()
        self.canvas.draw()
        self.bare = self.dressed = self.canvas.copy_from_bbox(self.figure.bbox)
        self.scenery: object = object()
        self.held: Axes | None = None  # the panel in which the pointer was pressed
        self.headline = self.figure.text(0.5, 0.955, "", ha="center", va="center", size=12, c=INK)

    def handle(self, events: Iterable[tuple[str, Any]]) -> None:
        """An event is a control's name and its value, or "tick", "press" or "drag"."""
        for name, value in events:
            if name == "tick":
                if self.demo.playing:
                    self.demo.tick()
            elif name in ("press", "drag"):
                self._point(value, first=name == "press")
            else:
                self.controls[name].apply(self.demo, value)

    def picture(self) -> tuple[Image.Image, str]:
        """The demo as it is now, and its headline."""
        if self.scenery != self.demo.scenery():
            self.canvas.restore_region(self.bare)
            self._paint(self.demo.draw_scenery)
            self.scenery = self.demo.scenery()
            self.dressed = self.canvas.copy_from_bbox(self.figure.bbox)
        self.canvas.restore_region(self.dressed)
        self.headline.set_text(self._paint(self.demo.draw))
        self.figure.draw_artist(self.headline)
        size = self.canvas.get_width_height()
        image = Image.frombytes("RGBA", size, bytes(self.canvas.buffer_rgba()))
        return image.convert("RGB"), self.headline.get_text()

    def state(self) -> dict[str, Any]:
        """All that the browser needs besides the picture."""
        controls = [
            {"kind": type(control).__name__, "name": name, "label": control.label}
            | control.describe(self.demo)
            for name, control in self.controls.items()
        ]
        return {
            "controls": controls,
            "handles": [list(ax.get_position().extents) for ax in self.demo.handles],
            "playing": self.demo.playing,
            "pause": self.demo.pause,
        }

    def _paint(self, add_artists: Callable[[], T]) -> T:
        """Draw the artists that a function adds over the present pixels, and then drop them."""
        before = {artist for ax in self.figure.axes for artist in ax.get_children()}
        result = add_artists()
        for ax in self.figure.axes:
            added = [artist for artist in ax.get_children() if artist not in before]
            for artist in sorted(added, key=lambda artist: artist.get_zorder()):
                ax.draw_artist(artist)
                artist.remove()
            ax.containers.clear()
        return result

    def _point(self, place: tuple[float, float], first: bool) -> None:
        """`place` is in shares of the picture, from its bottom left."""
        pixel = self.figure.transFigure.transform(place)
        if first:
            self.held = next((ax for ax in self.demo.handles if ax.bbox.contains(*pixel)), None)
        if self.held:
            x, y = self.held.transData.inverted().transform(
                pixel.clip(*self.held.bbox.get_points())
            )
            self.demo.point(self.held, float(x), float(y), first)
