"""A demo's controls. Each is named after the attribute that it sets, or the method that it calls.

`describe` tells the browser how a control should look now, and `apply` takes the browser's answer.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from course_utils.plots.style import number


@dataclass(frozen=True)
class Slider:
    name: str
    label: str
    values: Sequence[float]
    unit: str = ""

    def describe(self, demo: Any) -> dict[str, Any]:
        value = getattr(demo, self.name)  # a demo may have moved it off the slider's own values
        nearest = int(np.abs(np.subtract(self.values, value)).argmin())
        return {"value": nearest, "last": len(self.values) - 1, "text": number(value) + self.unit}

    def apply(self, demo: Any, index: int) -> None:
        setattr(demo, self.name, self.values[index])
        demo.changed(self.name)


@dataclass(frozen=True)
class Choice:
    name: str
    label: str
    options: Sequence[str]

    def describe(self, demo: Any) -> dict[str, Any]:
        return {"value": getattr(demo, self.name), "options": list(self.options)}

    def apply(self, demo: Any, option: str) -> None:
        setattr(demo, self.name, option)
        demo.changed(self.name)


@dataclass(frozen=True)
class Weights:
    """Nine numbers to type, in three rows."""

    name: str
    label: str
    limit: float = 99

    def describe(self, demo: Any) -> dict[str, Any]:
        return {"value": getattr(demo, self.name).round(2).ravel().tolist(), "limit": self.limit}

    def apply(self, demo: Any, numbers: list[float]) -> None:
        setattr(demo, self.name, np.reshape(numbers, (3, 3)).clip(-self.limit, self.limit))
        demo.changed(self.name)


@dataclass(frozen=True)
class Button:
    name: str
    label: str

    def describe(self, demo: Any) -> dict[str, Any]:
        return {"text": self.label}

    def apply(self, demo: Any, _: None) -> None:
        getattr(demo, self.name)()


@dataclass(frozen=True)
class Play(Button):
    """Starts and stops the calls to a demo's `tick`."""

    name: str = "play"
    label: str = "Play"

    def describe(self, demo: Any) -> dict[str, Any]:
        return {"text": "Pause" if demo.playing else self.label}


Control = Slider | Choice | Weights | Button


def steps(low: float, high: float, step: float) -> list[float]:
    """From `low` to `high` inclusive, with no rounding dust."""
    return np.arange(low, high + step / 2, step).round(6).tolist()
