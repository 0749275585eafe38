"""Grading on a real Dask scheduler and real worker processes, all on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial

import cloudpickle
import psutil
import pytest
from support import ROOT, course, rows, submit, worked

from course_utils.checks.assignment import find_assignment
from course_utils.errors import CourseError
from course_utils.grading import cluster, pool
from course_utils.grading.pool import Options, grade_all
from course_utils.grading.sandbox import why_unavailable
from course_utils.grading.solution import Solution
from course_utils.grading.status import Status

pytestmark = pytest.mark.skipif(bool(why_unavailable()), reason="workers need the sandbox")

SECRET = b"a seed that must stay at home"
SLOW = "import time; open('running', 'w').close(); time.sleep(2)"
CLASS = {
    "right": worked(),
    "wrong": [*worked(), "def sigmoid(z): return 1 / (1 + np.exp(z))"],
    "crash": [*worked(), "def forward(*a): __import__('os')._exit(1)"],
    "reader": [*worked(), f"open({str(Solution(find_assignment('a1')).notebook)!r})"],
    "ungradable": ["import os\ndef sigmoid(z): return os", *["os.x = os._exit(1)"] * 20],
    "empty": ["print(1)"],
}


class Loopback:
    """A scheduler, and workers that import their own copy of the package, with no material."""

    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        self.address = f"tcp://127.0.0.1:{free_port()}"
        self.scheduler = self.dask(
            "scheduler", "--host", self.address, "--dashboard-address=127.0.0.1:0"
        )

    def dask(self, *args, **environment):
        command = [sys.executable, "-m", "dask", *args, "--no-dashboard"]
        process = psutil.Popen(
            command, cwd=self.folder, env=os.environ | environment, stderr=subprocess.DEVNULL
        )
        self.stack.callback(kill, process)
        return process

    def worker(self, change=lambda home: None):
        home = self.folder / f"worker{len(list(self.folder.glob('worker*')))}"
        shutil.copytree(ROOT / "course_utils", home / "course_utils", copy_function=copy_or_link)
        change(home)
        options = (
            "--no-nanny",
            "--nthreads=1",
            "--host=127.0.0.1",
            "--dashboard-address=127.0.0.1:0",
        )
        worker = self.dask("worker", self.address, *options, PYTHONPATH=str(home), TMPDIR=str(home))
        worker.home = home
        return worker

    def wait_for_workers(self, count):
        with cluster.distributed.Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=120)


def copy_or_link(source, copy):
    (os.symlink if source.endswith(".npz") else shutil.copy2)(source, copy)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def kill(process):
    with suppress(psutil.NoSuchProcess):
        process.kill()
    process.wait()


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def kill_mid_notebook(worker):
    until(lambda: any(worker.home.glob("course-*/*/running")))
    family = worker.children(recursive=True)
    kill(worker)
    assert len(family) >= 2  # its fork server and a runner
    until(lambda: all(map(is_gone, family)))


def grade(notebooks, scheduler=None, name="a1", reports=None, **options):
    reports = {} if reports is None else reports
    todo = {student: partial(dict, enumerate(cells, 1)) for student, cells in notebooks.items()}
    solution, options = Solution(find_assignment(name)), Options(scheduler=scheduler, **options)
    grade_all(todo, solution, SECRET, [], options, reports.__setitem__)
    return reports


@pytest.fixture
def loopback(tmp_path):
    with ExitStack() as stack:
        yield Loopback(tmp_path, stack)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 3)


def test_marks_equal_a_local_run_though_a_worker_is_killed(loopback):
    doomed, survivor = loopback.worker(), loopback.worker()
    notebooks = {f"slow{n}": [SLOW, *worked()] for n in range(3)} | CLASS
    local = grade(notebooks)
    loopback.wait_for_workers(2)
    with ThreadPoolExecutor() as threads:
        killing = threads.submit(kill_mid_notebook, doomed)
        remote = grade(notebooks, loopback.address)
        killing.result()
    assert remote == local
    assert remote["slow0"].score == remote["right"].score == 92 > remote["wrong"].score
    assert "PermissionError" in remote["reader"].notes[-1]
    assert remote["ungradable"].status is Status.UNREADABLE
    until(lambda: not survivor.children() and not any(survivor.home.glob("course-*")))


def test_the_command_grades_keras_answers_on_a_worker_that_joins_midway(loopback, tmp_path):
    first = loopback.worker()
    submit(tmp_path / "class" / "ada.ipynb", SLOW, *worked("a2"))
    loopback.wait_for_workers(1)
    arguments = "a2", tmp_path / "class", "--out", tmp_path / "out", "--scheduler", loopback.address
    with ThreadPoolExecutor() as threads:
        grading = threads.submit(course, "grade", *arguments, timeout=240)
        kill_mid_notebook(first)
        loopback.worker()
    assert (grading.result().returncode, grading.result().stderr) == (0, "")
    assert rows(tmp_path / "out")["ada"]["score"] == "92"


def other_code(home):
    with (home / "course_utils/checks/plain.py").open("a") as file:
        file.write("MAX_ITEMS = 1\n")


def other_numpy(home):
    (home / "numpy-1.0.dist-info").mkdir()
    (home / "numpy-1.0.dist-info/METADATA").write_text("Name: numpy\nVersion: 1.0\n")


def no_course(home):
    shutil.rmtree(home / "course_utils/grading")


def leaky_sandbox(home):
    (home / "sitecustomize.py").write_text(
        "from course_utils.grading.sandbox import landlock\n"
        "landlock.restrict = lambda *args: None\n"
    )


@pytest.mark.filterwarnings("ignore:Mismatched versions")
def test_unfit_workers_are_named_and_run_nothing(loopback, impatient, caplog):
    unfit = list(map(loopback.worker, [other_code, other_numpy, no_course, leaky_sandbox]))
    loopback.wait_for_workers(4)
    with pytest.raises(CourseError, match="no worker that is fit"):
        grade(CLASS, loopback.address)
    for reason in ["has course code", "has numpy 1.0", "lacks this release", "its self-test"]:
        assert reason in caplog.text

    loopback.worker()
    loopback.wait_for_workers(5)
    where = "import course_utils; raise ValueError(course_utils.__file__)"
    reports = grade({n: [where, *worked()] for n in range(8)}, loopback.address)
    assert all(f"worker{len(unfit)}" in report.notes[0] for report in reports.values())


@pytest.mark.parametrize("lost", ["worker", "scheduler"])
def test_losing_the_cluster_gives_a_sentence_and_no_zero(loopback, impatient, lost):
    worker, reports = loopback.worker(), {}
    loopback.wait_for_workers(1)
    with ThreadPoolExecutor() as threads:
        notebooks = {"slow": [SLOW, *worked()]}
        grading = threads.submit(grade, notebooks, loopback.address, reports=reports)
        until(lambda: any(worker.home.glob("course-*/*/running")))
        kill(worker if lost == "worker" else loopback.scheduler)
    with pytest.raises(CourseError, match=r"has had no workers|No Dask scheduler answers"):
        grading.result()
    assert (reports["slow"].status, reports["slow"].score) == (Status.GRADER_ERROR, None)


def test_nothing_that_marks_an_answer_travels(judge_for):
    judge = judge_for("a2")
    sent = cloudpickle.dumps(judge.work)
    emptied = {
        name: replace(key, cases=[replace(c, expected=None, withheld=None) for c in key.cases])
        for name, key in judge.keys.items()
    }
    assert sent == cloudpickle.dumps(replace(judge, keys=emptied).work)
    (training,) = judge.keys["train_classifier"].cases
    assert training.args[1].tobytes() in sent and training.withheld.tobytes() not in sent


def test_what_cannot_work_gets_one_sentence(impatient, monkeypatch):
    nobody = f"tcp://127.0.0.1:{free_port()}"
    for address in [nobody, "carrier-pigeon://127.0.0.1:1"]:
        with pytest.raises(CourseError, match="No Dask scheduler answers"):
            grade(CLASS, address)
    with pytest.raises(CourseError, match="Leave out --trust"):
        grade(CLASS, nobody, trust=True)
    monkeypatch.setattr(pool, "find_spec", lambda name: None)
    with pytest.raises(CourseError, match="needs the cluster extra"):
        grade(CLASS, nobody)
