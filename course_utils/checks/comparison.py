"""Comparing a result with the expected one, and saying how they differ."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from course_utils.checks.plain import Failure

Shape = tuple[int | None, ...]
# What NumPy's releases word differently in an error that a recorded mistake may raise.
REWORDED = re.compile(r"size-1|length-1|0-dimensional")


class Fault(Exception):
    """What is wrong with a result, in a sentence for the student."""


class ShapeFault(Fault):
    """The result does not have the form that was asked for."""


def compare(result: Any, expected: Any, rtol: float, atol: float, what: str = "result") -> None:
    """Raise a `Fault` unless `result` is `expected`, within the tolerances."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            compare(part_of(result, key), value, rtol, atol, key)
    elif isinstance(expected, tuple | list):
        items = _items(result, len(expected), what)
        for index, value in enumerate(expected):
            compare(items[index], value, rtol, atol, f"{what}[{index}]")
    elif expected is None or isinstance(expected, str | Failure):
        if type(result) is not type(expected) or result != expected:
            raise Fault(f"Expected `{what}` to be {expected!r}, but it is {show(result)[:200]}.")
    else:
        wanted = np.asarray(expected, dtype=float)
        actual = _array(result, wanted.shape, what)
        wrong = ~np.isclose(actual, wanted, rtol, atol, equal_nan=True)
        if wrong.any():
            at = tuple(np.argwhere(wrong)[0].tolist())
            where = f" at {list(at)}" if at else ""
            message = f"Expected `{what}`{where} to be {wanted[at]:.6g}, not {actual[at]:.6g}."
            if np.asarray(result).dtype.kind == "i" and np.array_equal(actual, np.trunc(wanted)):
                message += " Yours is made of integers, so the fractions were cut off."
            raise Fault(message)


def same(first: Any, second: Any, rtol: float = 1e-9, atol: float = 0) -> bool:
    if isinstance(first, Failure) and isinstance(second, Failure):
        return REWORDED.sub("", first.message) == REWORDED.sub("", second.message)
    try:
        compare(first, second, rtol, atol)
    except Fault:
        return False
    return True


def arrays(result: Any, *shapes: Shape, finite: bool = True) -> list[np.ndarray]:
    """For rules: the result as one float array for each shape, or else a `Fault`.

    None in a shape stands for any size. With one shape, the result is that array itself.
    """
    if len(shapes) == 1:
        found = [_array(result, shapes[0], "result")]
    else:
        items = _items(result, len(shapes), "result")
        found = [_array(items[i], s, f"result[{i}]") for i, s in enumerate(shapes)]
    if finite and not all(np.isfinite(array).all() for array in found):
        raise Fault("The result holds NaN or infinity.")
    return found


def luck(draws: int) -> float:
    """For rules: how far a share of so many draws may stray from its probability.

    By Hoeffding's inequality it strays further less than once in 1e11, so 10,000 such comparisons
    fail a right answer less than once in ten million.
    """
    return float(np.sqrt(np.log(2e11) / (2 * draws)))


def part_of(result: Any, part: int | str | None) -> Any:
    """One item of a tuple or dict of results. None selects the whole."""
    if part is None or isinstance(result, Failure):
        return result
    if isinstance(part, str) and isinstance(result, dict) and part in result:
        return result[part]
    if isinstance(part, int) and _is_sequence(result) and part < len(result):
        return result[part]
    raise ShapeFault(f"The result is {_form(result)}, which has no item {part!r}.")


def show(value: Any) -> str:
    """A value as a student should read it."""
    if isinstance(value, np.ndarray):
        if value.size > 2000:
            return f"an array of shape {value.shape}"
        return np.array2string(
            value, 90, 5, suppress_small=True, separator=", ", threshold=120, legacy=False
        )
    if isinstance(value, dict):
        return "\n".join(f"{key}: {show(item)}" for key, item in value.items())
    if isinstance(value, tuple | list):
        items = [show(item) for item in value[:30]] + ["..."] * (len(value) > 30)
        gap = ",\n" if any("\n" in item for item in items) else ", "
        opening, closing = "[]"
        if isinstance(value, tuple):
            opening, closing = "(", ",)" if len(value) == 1 else ")"
        return opening + gap.join(items).replace("\n", "\n ") + closing
    return f"{value:.6g}" if isinstance(value, float) else repr(value)


def _is_sequence(result: Any) -> bool:
    return isinstance(result, tuple | list) or getattr(result, "ndim", 0) > 0


def _items(result: Any, count: int, what: str) -> Sequence[Any] | np.ndarray:
    if not _is_sequence(result) or len(result) != count:
        raise ShapeFault(f"Expected `{what}` to hold {count} items, but it is {_form(result)}.")
    return result


def _array(result: Any, shape: Shape, what: str) -> np.ndarray:
    try:
        array = np.asarray(result)
    except ValueError:  # rows of unequal length
        array = np.asarray(None)
    fits = array.ndim == len(shape) and all(
        wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
    )
    if array.dtype.kind not in "biuf" or not fits:
        wanted = f"an array of shape {shape}".replace("None", "any") if shape else "one number"
        numeric = array.dtype.kind in "biuf"
        raise ShapeFault(
            f"Expected `{what}` to be {wanted}, but it is {_form(array if numeric else result)}."
        )
    return array.astype(float)


def _form(value: Any) -> str:
    if value is None:
        return "None (is a `return` missing?)"
    if isinstance(value, np.ndarray) and value.ndim:
        return f"an array of shape {value.shape}"
    if isinstance(value, tuple | list | dict):
        return f"a {type(value).__name__} of {len(value)} items"
    return "text" if isinstance(value, str) else "one number"
