"""The look that every figure shares, and its alt text."""

from io import BytesIO

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.rcsetup import cycler
from PIL import Image

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = COLOURS = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9",
)  # fmt: skip
GREY, INK = "#8A8A8A", "#222222"
MARKERS = "o^sDvP"  # a class has a shape as well as a colour
SIGNED = LinearSegmentedColormap.from_list("signed", [BLUE, "white", RED])

mpl.rcParams.update(
    {
        "figure.figsize": (6.0, 3.6),
        "figure.dpi": 90,
        "figure.constrained_layout.use": True,
        "figure.titlesize": 12,
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": 11,
        "legend.fontsize": 9,
        "legend.framealpha": 0.9,
        "lines.linewidth": 2,
    }
)


def number(value: float) -> str:
    """A number as short as it can be written, with a true minus sign."""
    return f"{value + 0.0:g}".replace("-", "\N{MINUS SIGN}")  # adding 0.0 turns -0.0 into 0.0


def axes(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    """`ax`, or the axes of a new figure."""
    return ax if ax is not None else plt.subplots(figsize=size)[1]


def panels(
    columns: int, rows: int = 1, *, size: tuple[float, float] = (3.4, 3.2), title: str = ""
) -> np.ndarray:
    """A new figure's axes, as a flat array. `size` is that of one panel, in inches."""
    figure, grid = plt.subplots(rows, columns, figsize=(size[0] * columns, size[1] * rows))
    if title:
        figure.suptitle(title)
    return np.ravel(grid)


def show(alt: str, *, full_colour: bool = False) -> None:
    """Show the current figure in a notebook. `alt` describes it for a reader who cannot see it.

    It is stored in 256 colours, which halves its size, unless that would leave bands.
    """
    drawn = BytesIO()
    plt.gcf().savefig(drawn, format="png", bbox_inches="tight")  # `plt.savefig` draws it again
    plt.close()
    show_image(Image.open(drawn).convert("RGB"), alt, full_colour=full_colour)


def show_image(image: Image.Image, alt: str, *, full_colour: bool = False) -> None:
    """As `show`, for a picture that is already drawn."""
    packed = BytesIO()
    (image if full_colour else image.quantize()).save(packed, "png")
    picture = {"image/png": packed.getvalue(), "text/plain": alt}
    display(picture, metadata={"image/png": {"alt": alt}}, raw=True)
