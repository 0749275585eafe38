"""Calling an answer once, in the same way in a notebook and in the grader."""

import io
import linecache
import random
import re
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from copy import deepcopy
from dataclasses import dataclass
from types import FrameType
from typing import Any

import numpy as np

from course_utils.checks.borrowing import watch_for
from course_utils.checks.exercise import Case, Exercise
from course_utils.checks.plain import Failure, NotPlain, to_plain
from course_utils.checks.shortcuts import shortcuts
from course_utils.checks.verdict import Outcome
from course_utils.training import load_keras

MAX_MESSAGE = 600
MAX_FRAMES = 6
KERAS_SETTINGS = {
    "dtype_policy": "float32",
    "floatx": "float32",
    "epsilon": 1e-7,
    "image_data_format": "channels_last",
}
TERMINAL_STYLE = re.compile(r"\x1b\[[\d;]*m")  # Keras puts bold type in its errors


@dataclass(frozen=True)
class Call:
    """All that it takes to run one case: no expected value and no points."""

    name: str
    probe: Callable[..., Any]
    args: tuple[Any, ...]
    seed: int
    banned: Sequence[str]
    uses_keras: bool

    @classmethod
    def of(cls, exercise: Exercise, case: Case) -> "Call":
        banned, uses_keras = exercise.banned, exercise.uses_keras
        return cls(exercise.name, exercise.probe, case.args, case.seed, banned, uses_keras)


def observe(answer: Any, call: Call) -> Any:
    """The answer's result as plain data, or a `Failure`."""
    if not callable(answer):
        return Failure(f"`{call.name}` is not a function. Was the name reused for a variable?")
    try:
        with _controlled(call), watch_for(call.banned, answer) as borrowed:
            result = to_plain(call.probe(answer, *deepcopy(call.args)))
    except NotPlain as error:
        return Failure(f"Your function returned {error}.", outcome=Outcome.WRONG_SHAPE)
    except NotImplementedError as error:
        return _unwritten(error, call.name)
    except (Exception, SystemExit) as error:
        return describe_error(error)
    if borrowed:
        message = f"This one is to be written from scratch, but it calls `{borrowed[0]}`."
        return Failure(message, outcome=Outcome.KNOWN_MISTAKE)
    return result


def describe_error(error: BaseException) -> Failure:
    """An exception, with those lines of its traceback that are in the student's notebook."""
    trace = [
        f"{_place(frame.f_code.co_filename)}line {line}, in {frame.f_code.co_name}:\n"
        f"    {linecache.getline(frame.f_code.co_filename, line).strip()[:200]}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if _is_students(frame)
    ]
    summary = TERMINAL_STYLE.sub("", "".join(traceback.format_exception_only(error))).strip()
    return Failure(summary[:MAX_MESSAGE], "\n".join(trace[-MAX_FRAMES:]))


def _place(filename: str) -> str:
    return f"{filename}, " if filename.startswith("cell ") else ""


def _unwritten(error: NotImplementedError, name: str) -> Failure:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    own = [frame.f_code.co_name for frame in frames if _is_students(frame)]
    if not _is_students(frames[-1]):
        return describe_error(error)
    if len(own) > 1 and own[-1] != name:
        return Failure(
            f"It calls `{own[-1]}`, which is not written yet.", outcome=Outcome.NOT_ATTEMPTED
        )
    return Failure(
        "Replace `raise NotImplementedError` with your answer.", outcome=Outcome.NOT_ATTEMPTED
    )


def _is_students(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__") == "__main__"


class _Sink(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


@contextmanager
def _controlled(call: Call) -> Iterator[None]:
    """Seeded and silent, whatever global settings the notebook has made."""
    with ExitStack() as stack:
        if call.uses_keras:
            keras = load_keras()
            for setting, usual in KERAS_SETTINGS.items():
                change = getattr(keras.config, f"set_{setting}")
                stack.callback(change, getattr(keras.config, setting)())
                change(usual)
            stack.enter_context(shortcuts())
            keras.utils.set_random_seed(call.seed)
        random.seed(call.seed)
        np.random.seed(call.seed)  # noqa: NPY002 (answers may use the global generator)
        stack.enter_context(np.errstate(all="ignore"))
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        stack.enter_context(redirect_stdout(_Sink()))
        stack.enter_context(redirect_stderr(_Sink()))
        yield
