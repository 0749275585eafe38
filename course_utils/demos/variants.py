"""Random variants of one photograph, each drawn within the limits that the controls set."""

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

from course_utils import data
from course_utils.demos.controls import Button, Choice, Play, Slider, steps
from course_utils.demos.demo import Demo
from course_utils.demos.photographs import square
from course_utils.plots import tiles
from course_utils.plots.style import COLOURS

FLIPS = {"none": (False, False), "left-right": (True, False), "both ways": (True, True)}
SOURCE, SIDE = 300, 150
CORNERS = np.array([[-1, -1], [-1, 1], [1, 1], [1, -1]]) / 2  # in the order that Pillow wants


class Variants(Demo):
    alt = "A cat under six coloured frames, and the turned and cropped pictures that they hold."
    pause = 0.7
    still_dpi = 72  # photographs are costly to store
    controls = (
        Choice("photo", "Photograph", list(data.PHOTOS)),
        Choice("flips", "Flips", list(FLIPS)),
        Slider("crop", "Crop", range(0, 95, 5), "%"),
        Slider("turn", "Rotation", range(0, 185, 5), "°"),
        Slider("shear", "Shear", steps(0, 0.6, 0.05)),
        Slider("brightness", "Brightness", steps(0, 0.6, 0.05)),
        Slider("contrast", "Contrast", steps(0, 0.9, 0.1)),
        Slider("colour", "Colour cast", steps(0, 0.3, 0.02)),
        Slider("blur", "Blur", steps(0, 5, 0.5)),
        Play(),
        Button("step", "Draw again"),
        Button("switch_off", "All off"),
    )

    def __init__(self) -> None:
        super().__init__()
        self.photos = {name: square(name, SOURCE) for name in data.PHOTOS}
        self.photo, self.seed = "cat", 0
        self.switch_off()
        self.flips, self.crop, self.turn, self.brightness = "left-right", 50, 15, 0.15

    def switch_off(self) -> None:
        self.flips, self.crop, self.turn = "none", 0, 0
        self.shear = self.brightness = self.contrast = self.colour = self.blur = 0.0

    def tick(self) -> None:
        self.seed += 1

    def lay_out(self) -> None:
        self.original = self.bare_panel(0.2, 0.12, 3.0, 3.0, xlim=(0, 1), ylim=(1, 0))
        self.grid = self.bare_panel(3.35, 0.08, 4.6, 3.07, xlim=(0, 3), ylim=(2, 0))

    def draw(self) -> str:
        photo = self.photos[self.photo]
        tiles.picture(photo, (0, 0, 1, 1), ax=self.original)
        for index, colour in enumerate(COLOURS):
            # The same random numbers on every draw, so that a slider changes one thing only.
            rng = np.random.default_rng([self.seed, index])
            corners = self._window(rng)
            quad = (SOURCE * corners).ravel().tolist()
            cut = photo.transform(
                (SIDE, SIDE), Image.Transform.QUAD, quad, Image.Resampling.BILINEAR
            )
            row, column = divmod(index, 3)
            tiles.picture(
                self._relit(cut, rng), (column + 0.04, row + 0.04, 0.92, 0.92), ax=self.grid
            )
            frame = 0.92 * CORNERS + (column + 0.5, row + 0.5)
            self.grid.fill(*frame.T, fill=False, color=colour, linewidth=2.5)
            self.original.fill(*corners.T, fill=False, color=colour, linewidth=1.5)
        return (
            f"Draw {self.seed + 1}: six examples from one photograph, all labelled “{self.photo}”"
        )

    def _window(self, rng: np.random.Generator) -> np.ndarray:
        """Where a variant's corners lie in the photograph `(4, 2)`, as shares of its side."""
        side = 1 - self.crop / 100 * rng.uniform(0.3, 1)
        angle, shear = rng.uniform(-1, 1, 2) * (np.radians(self.turn), self.shear)
        mirror = np.where((rng.random(2) < 0.5) & FLIPS[self.flips], -1, 1)
        turn = [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
        centre = 0.5 + rng.uniform(-0.5, 0.5, 2) * (1 - side)
        return centre + side * mirror * CORNERS @ [[1, 0], [shear, 1]] @ turn

    def _relit(self, image: Image.Image, rng: np.random.Generator) -> Image.Image:
        light, contrast, *cast = rng.uniform(-1, 1, 5)
        image = image.filter(ImageFilter.GaussianBlur(self.blur * rng.random()))
        image = ImageEnhance.Contrast(image).enhance(1 + self.contrast * contrast)
        offsets = 255 * (self.brightness * light + self.colour * np.array(cast))
        return image.point(
            (np.arange(256) + offsets[:, None]).clip(0, 255).astype(int).ravel().tolist()
        )
