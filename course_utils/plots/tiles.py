"""Arrays as pictures, for figures that are drawn many times a second."""

from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import Colormap
from PIL import Image, ImageOps

Box = tuple[float, float, float, float]  # left, bottom, width and height, in the axes' units


class Tile(Artist):
    """Pillow scales a picture in a small part of the time that `imshow` takes."""

    def __init__(self, image: Image.Image, box: Box, smooth: bool) -> None:
        super().__init__()
        self.image, self.box = image, box
        self.resampling = Image.Resampling.BILINEAR if smooth else Image.Resampling.NEAREST

    def draw(self, renderer: Any) -> None:
        left, bottom, width, height = self.box
        corners = self.get_transform().transform([(left, bottom), (left + width, bottom + height)])
        low, high = np.sort(corners, axis=0).round().astype(int)
        scaled = self.image.resize(tuple(high - low), self.resampling)
        framed = ImageOps.expand(scaled.convert("RGBA"), 1, "darkgrey")
        renderer.draw_image(renderer.new_gc(), *(low - 1), np.array(framed)[::-1])


def picture(image: Image.Image, box: Box, *, smooth: bool = True, ax: Axes) -> Axes:
    """An `image` that fills `box`, the right way up, in a thin frame."""
    ax.add_artist(Tile(image, box, smooth))
    return ax


def heat(
    values: np.ndarray,
    box: Box,
    colours: Colormap | str,
    limits: tuple[float, float],
    *,
    smooth: bool = False,
    ax: Axes,
) -> Axes:
    """`values` `(rows, columns)` as a `picture`, with row 0 at the top."""
    shares = (values.astype(float) - limits[0]) / (limits[1] - limits[0] or 1)
    pixels = mpl.colormaps.get_cmap(colours)(shares, bytes=True)
    return picture(Image.fromarray(pixels).convert("RGB"), box, smooth=smooth, ax=ax)
