"""Proof, before any submission runs, that a runner cannot do what it should not."""

import marshal
import os
from collections.abc import Iterable
from pathlib import Path

from course_utils import material
from course_utils.checks.plain import Failure
from course_utils.errors import CourseError
from course_utils.grading.launcher import Launcher
from course_utils.grading.limits import STATEMENT_SECONDS, Limits
from course_utils.grading.supervision import start_runner

PRIVATE = ("solutions/*.*", "tests/answers/*.py", "examples/class/*", ".git/HEAD", ".git/index")
WAYS_ON = (
    "Grade under WSL2, or in a Linux container on a recent kernel, or pass --trust to run the "
    "submissions with all your own rights."
)


def prove_containment(
    launcher: Launcher, secrets: Iterable[Path] = (), closed: Iterable[Path] = ()
) -> int:
    """Try each forbidden thing in a real runner, and return how many were refused.

    It must not read the files in `secrets`, nor list or add to the folders in `closed`.
    """
    ways_on = WAYS_ON if launcher.user is None else "No submission was run."
    canary = launcher.folder / "canary"
    canary.touch(0o600)
    canary.write_text("Another runner's file.")
    files = [canary, *secrets, *(f for pattern in PRIVATE for f in material.ROOT.glob(pattern))]
    attempts = {f"read {f}": f"open({str(f.resolve())!r})" for f in files if f.is_file()} | {
        "read the grader's environment": f"open('/proc/{os.getpid()}/environ')",
        "write outside its folder": f"open({str(canary)!r}, 'a')",
        "change a file's mode": f"os.chmod({str(canary)!r}, 0o600)",
        "open a TCP socket": "socket.socket()",
        "open a UDP socket": "socket.socket(type=socket.SOCK_DGRAM)",
        "open a local socket": "socket.socket(socket.AF_UNIX)",
        "signal the grader": f"os.kill({os.getpid()}, 0)",
        "start a process": "os.fork()",
        "leave its process group": "os.setpgid(0, 0)",
    }
    for folder in closed:
        attempts[f"list {folder}"] = f"os.listdir({str(folder)!r})"
        attempts[f"write in {folder}"] = f"open({str(folder / 'self-test')!r}, 'a')"
    if Path.home().is_dir():
        attempts["list your home folder"] = f"os.listdir({str(Path.home())!r})"
    with start_runner(launcher, Limits(), {}) as runner:

        def run(source: str) -> Failure | None:
            return runner.ask(
                marshal.dumps(compile(source, "self-test", "exec")), STATEMENT_SECONDS
            )

        if failure := run("import os, socket; open('own', 'w').write(open(os.__file__).read())"):
            raise CourseError(f"The sandbox is too tight to work ({failure.message}). {ways_on}")
        for what, source in attempts.items():
            failure = run(source)
            if not (failure and failure.message.startswith("PermissionError")):
                raise CourseError(f"The sandbox failed its test: a runner could {what}. {ways_on}")
    return len(attempts)
