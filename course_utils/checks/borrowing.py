"""Noticing when a from-scratch exercise is handed to the library function that it asks for."""

import inspect
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from types import CodeType, FrameType
from typing import Any

LIBRARIES = {"jax", "keras", "scipy", "sklearn", "tensorflow", "torch"}


@contextmanager
def watch_for(banned: Sequence[str], answer: Any) -> Iterator[list[str]]:
    """Yield a list that collects the banned library functions called inside the block."""
    found: list[str] = []
    if not banned:
        yield found
        return
    # SciPy's ufuncs are compiled, so calling one makes no frame: look for their names instead.
    special = vars(sys.modules["scipy.special"]) if "scipy.special" in sys.modules else {}
    compiled = {name: special[name] for name in banned if hasattr(special.get(name), "nin")}
    found.extend(name for name, ufunc in compiled.items() if answer is ufunc)

    seen: dict[int, CodeType] = {}  # Keras makes thousands of calls to a few hundred functions

    def on_call(frame: FrameType, event: str, arg: Any) -> None:
        if id(code := frame.f_code) in seen:
            return
        scope = frame.f_globals
        package = str(scope.get("__name__")).partition(".")[0]
        if package != "__main__":  # whose names may be bound anew between calls
            seen[id(code)] = code
        if package in LIBRARIES and code.co_flags & inspect.CO_OPTIMIZED:
            found.extend(f"{package}.{code.co_name}" for word in banned if word in code.co_name)
        elif package == "__main__":
            for name, ufunc in compiled.items():
                named = (scope.get(used, compiled.get(used)) for used in code.co_names)
                found.extend(f"scipy.special.{name}" for value in named if value is ufunc)

    with _traced_by(on_call):
        yield found


def unwatched() -> AbstractContextManager[None]:
    """For a probe's own preparations, which the watch would slow by half."""
    return _traced_by(None)


@contextmanager
def _traced_by(tracer: Any) -> Iterator[None]:
    previous = sys.gettrace()
    sys.settrace(tracer)
    try:
        yield
    finally:
        sys.settrace(previous)
