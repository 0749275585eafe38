"""The untrusted process: it runs a student's statements and functions, and reports plain data.

It is sent code and inputs. It never sees an expected value, the secret seed or any points.
"""

import builtins
import json
import linecache
import marshal
import os
import pickle
import random
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

import course_utils
from course_utils import checks
from course_utils.checks.observation import Call, describe_error, observe
from course_utils.checks.plain import Failure, encode
from course_utils.checks.verdict import Outcome
from course_utils.grading.limits import Limits
from course_utils.grading.reader import Cells
from course_utils.grading.sandbox import contain

OUT_OF_MEMORY = 99  # the exit code, when too little is left even to report an error


@dataclass(frozen=True)
class Setup:
    """The first request."""

    scratch: Path
    sources: Cells
    limits: Limits
    hidden: tuple[Path, ...] | None  # None runs the code uncontained
    user: int | None


class Inert(ModuleType):
    """Stands in for checks, plots, demos and IPython: whatever is asked of it, nothing happens."""

    __path__: list[str] = []  # noqa: RUF012 (it passes for a package)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> "Inert":
        return self

    def __bool__(self) -> bool:
        return False

    def __getitem__(self, key: Any) -> "Inert":
        return self

    def __iter__(self) -> Any:
        return iter(())


def serve() -> NoReturn:
    """Answer the pickled requests on standard input with lines of JSON, until they end."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    notebook = ModuleType("__main__")
    # Held here, in case the student's code replaces or patches the modules.
    receive, dumps, leave, pid = pickle.load, json.JSONEncoder().encode, os._exit, os.getpid()
    try:
        while True:
            result = _handle(receive(requests), notebook)
            if os.getpid() != pid:  # a copy that the student's code forked
                break
            replies.write(dumps(encode(result)).encode() + b"\n")
            replies.flush()
    except MemoryError:
        leave(OUT_OF_MEMORY)
    finally:
        leave(0)


def _handle(request: Setup | bytes | Call, notebook: ModuleType) -> Any:
    namespace = vars(notebook)
    try:
        match request:
            case Setup():
                _prepare(request, notebook)
            case bytes():
                exec(marshal.loads(request), namespace)
            case Call(name=name) if name not in namespace:
                return Failure(f"The notebook defines no `{name}`.", outcome=Outcome.NOT_ATTEMPTED)
            case Call():
                return observe(namespace[request.name], request)
    except BaseException as error:
        return describe_error(error)
    return None


def _prepare(setup: Setup, notebook: ModuleType) -> None:
    topics = [path.stem for path in (Path(course_utils.__file__).parent / "plots").glob("*.py")]
    if setup.hidden is not None:
        contain(setup.scratch, setup.hidden, setup.limits, setup.user)
    os.chdir(setup.scratch)
    tempfile.tempdir = str(setup.scratch)
    os.environ.update(dict.fromkeys(["HOME", "TMPDIR", "MPLCONFIGDIR"], str(setup.scratch)))
    sys.path.insert(0, str(setup.scratch))
    sys.modules["__main__"] = notebook
    for cell, source in setup.sources.items():
        linecache.cache[f"cell {cell}"] = (len(source), None, source.split("\n"), f"cell {cell}")

    inert = Inert("inert")
    vars(inert).update(panels=lambda columns, rows=1, **options: [inert] * (columns * rows))
    vars(builtins).update(get_ipython=inert, display=inert, input=_no_input)
    vars(checks).update(Checker=inert)
    vars(course_utils).update(plots=inert, demos=inert)
    for module in ("demos", "plots", *(f"plots.{topic}" for topic in topics)):
        sys.modules[f"course_utils.{module}"] = inert
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002 (the notebook may use the global generator)


def _no_input(prompt: str = "") -> NoReturn:
    raise EOFError("input() waits for a person, and there is none in grading")


if __name__ == "__main__":
    serve()
