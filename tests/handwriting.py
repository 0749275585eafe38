"""The ten digits as a mouse might draw them: strokes in the unit square, from its top left."""

import numpy as np


def arc(x, y, across, down, start, end):
    angles = np.radians(np.linspace(start, end, 14))
    return list(zip(x + across * np.cos(angles), y - down * np.sin(angles), strict=True))


DIGITS = {
    0: [arc(0.5, 0.5, 0.33, 0.5, 90, 450)],
    1: [[(0.53, 0), (0.47, 1)]],
    2: [[*arc(0.48, 0.27, 0.3, 0.27, 160, -35), (0.15, 1), (0.9, 0.98)]],
    3: [arc(0.45, 0.24, 0.3, 0.24, 150, -90) + arc(0.45, 0.74, 0.35, 0.26, 90, -150)],
    4: [[(0.3, 0), (0.15, 0.58), (0.88, 0.58)], [(0.7, 0.05), (0.68, 1)]],
    5: [[(0.82, 0), (0.28, 0), (0.24, 0.42), *arc(0.45, 0.7, 0.35, 0.3, 110, -150)]],
    6: [arc(0.7, 0.68, 0.48, 0.68, 95, 180) + arc(0.5, 0.73, 0.28, 0.27, 180, 530)],
    7: [[(0.12, 0.02), (0.88, 0), (0.4, 1)]],
    8: [arc(0.5, 0.23, 0.25, 0.23, -90, 270), arc(0.5, 0.73, 0.29, 0.27, 90, 450)],
    9: [[*arc(0.48, 0.26, 0.28, 0.26, 20, 380), (0.68, 1)]],
}


def on_the_picture(stroke, size, centre):
    """A stroke, scaled and moved on the demo's pad, in shares of the whole picture."""
    on_the_pad = (np.array(stroke) - 0.5) * size + centre
    return ((on_the_pad * 2.4 + (0.08, 0.8)) / (8, 3.5)).tolist()
