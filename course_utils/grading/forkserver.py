"""A process that imports the heavy libraries once, and forks a runner for each request.

It never runs a TensorFlow operation, after which forking hangs, and never loads a solution.
"""

import gc
import os
import pkgutil
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module

from course_utils import data  # noqa: F401 (every notebook imports it)
from course_utils.grading import runner
from course_utils.training import load_keras

START = 0  # any other request is the pid of a runner to stop


def send(channel: socket.socket, number: int, fds: tuple[int, ...] = ()) -> None:
    socket.send_fds(channel, [str(number).encode()], fds)


def serve(channel: socket.socket) -> None:
    """Serve until the grader closes the channel or dies, then stop the runners that are left."""
    running: set[int] = set()
    try:
        while True:
            message, fds, _, _ = socket.recv_fds(channel, 32, 2)
            if not message:
                return
            if (pid := int(message)) == START:
                running.add(pid := _fork(channel, *fds))
                send(channel, pid)
            else:
                running.remove(pid)
                send(channel, _stop(pid))
    finally:
        for pid in running:
            _stop(pid)


def _fork(channel: socket.socket, requests: int, replies: int) -> int:
    pid = os.fork()
    if pid == 0:
        channel.detach()
        os.dup2(requests, 0)
        os.dup2(replies, 1)
        os.closerange(3, os.sysconf("SC_OPEN_MAX"))
        runner.serve()
    os.setpgid(pid, pid)
    os.close(requests)
    os.close(replies)
    return pid


def _stop(pid: int) -> int:
    os.killpg(pid, signal.SIGKILL)  # the sandbox lets nothing leave the group
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _preload_keras() -> None:
    """Do once what every runner would, short of anything that starts TensorFlow's threads."""
    # Keras takes half a second to import this for audio files, and does without if it is absent.
    sys.modules["scipy.signal"] = None  # type: ignore[assignment]
    load_keras()
    del sys.modules["scipy.signal"]
    import_module("tensorflow").debugging.disable_traceback_filtering()  # we filter them ourselves
    with suppress(ImportError, AttributeError):  # these are TensorFlow's own to rename
        from tensorflow.python.data import ops
        from tensorflow.python.framework import kernels

        kernels.get_registered_kernels_for_op("Const")  # the first look-up sorts them all
        for module in pkgutil.iter_modules(ops.__path__, f"{ops.__name__}."):
            import_module(module.name)


if __name__ == "__main__":
    gc.disable()  # importing makes many objects, and hardly any garbage
    if "keras" in sys.argv:
        _preload_keras()
    gc.freeze()  # or each runner's first collection copies every page of the imports
    gc.enable()
    serve(socket.socket(fileno=os.dup(0)))
    os._exit(0)  # TensorFlow takes most of a second to unload
