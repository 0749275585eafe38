"""The course's photographs, cut square."""

from functools import cache

import numpy as np
from PIL import Image, ImageOps

from course_utils import data


@cache
def square(name: str, side: int) -> Image.Image:
    return ImageOps.fit(Image.fromarray((255 * data.photo(name)).astype(np.uint8)), (side, side))
