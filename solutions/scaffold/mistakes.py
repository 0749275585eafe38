"""Known mistakes in NAME. Students get the messages, and never the code."""

import numpy as np

from course_utils.checks import mistake


@mistake("rescale", "You used one range for the whole array; each column needs its own.")
def one_range(x):
    return (x - x.min()) / np.ptp(x)


@mistake("rescale", "A column whose values are all equal gives NaN, from dividing by zero.")
def divides_by_zero(x):
    return (x - x.min(axis=0)) / np.ptp(x, axis=0)


@mistake("q_statistics", "Then the test set would have helped to shape the model.")
def from_all_the_data():
    return "a"
