"""How long users wait: `python benchmarks/waiting.py [PART]...`. Run it on an idle machine."""

import csv
import io
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, redirect_stdout
from functools import partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import nbformat
import numpy as np
from margins import definitions
from nbclient import NotebookClient
from PIL import Image

from course_utils import data, material, plots
from course_utils.checks import Checker
from course_utils.checks.assignment import all_assignments, find_assignment
from course_utils.grading.solution import Solution
from course_utils.training import load_keras

Timings = Iterator[tuple[str, float]]


def seconds(action: Callable[..., object], *args: object, repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        with redirect_stdout(io.StringIO()):
            action(*args)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def course(line: str, *args: object) -> None:
    command = [Path(sys.executable).with_name("course"), *line.split(), *args]
    subprocess.run(command, check=True, capture_output=True)


def commands() -> Timings:
    yield "course --help", seconds(course, "--help", repeats=5)
    for line in ("doctor", "build --check", "release students", "publish site", "new a9", "build"):
        yield f"course {line}", seconds(course, line)


def term() -> Timings:
    """The classes hand in one notebook each, all alike, so that running them takes no time."""
    work = Solution(find_assignment("a1")).notebook.read_bytes()
    Path("course.toml").write_text('roster = "canvas.csv"')
    for size in (30, 3000):
        students, out = range(1, size + 1), Path(f"marks{size}")
        rows = "".join(f'"Student, {n}",{n},A,\n' for n in students)
        Path("canvas.csv").write_text(f"Student,ID,Section,Assignment 1 (7)\n{rows}")
        with ZipFile("a1.zip", "w", ZIP_DEFLATED, compresslevel=1) as download:
            for n in students:
                download.writestr(f"student{n}_{n}_{n}_hw.ipynb", work)
        yield f"collecting {size}", seconds(course, f"grade a1 a1.zip --out {out}")
        sheet = list(csv.reader((out / "marking.csv").read_text("utf-8").splitlines()))
        with (out / "marking.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([sheet[0], *([*r[:3], 5, *r[4:]] for r in sheet[1:])])
        yield f"course mark, {size}", seconds(course, f"mark {out}")
        yield f"course return, {size}", seconds(course, f"return {out} --into canvas.csv")


def loaders() -> Timings:
    for load in (data.mnist, data.fashion_mnist):
        yield f"{load.__name__}()", seconds(load)
    yield "photo()", seconds(data.photo, "astronaut")
    for load, large in [(data.spirals, 10**6), (data.cards, 10**5), (data.solids, 20_000)]:
        for n in (1000, large):
            yield f"{load.__name__}({n:,})", seconds(load, n)
    for count, side in [(3000, 200), (60, 4000)]:
        picture = io.BytesIO()
        Image.fromarray((data.photo("cat") * 255).astype(np.uint8)).resize((side, side)).save(
            picture, "jpeg"
        )
        for n in range(count):
            (folder := Path(f"photos{side}", str(n % 3))).mkdir(parents=True, exist_ok=True)
            (folder / f"{n}.jpg").write_bytes(picture.getvalue())
        yield f"image_folder, {count} of {side} px", seconds(data.image_folder, f"photos{side}")


def figures() -> Timings:
    def shown(plot: Callable[..., object], *args: object) -> None:
        plot(*args)
        plots.show("A figure to be timed.")

    for n in (100, 100_000):
        x, y = data.moons(n).train
        yield f"points, {n:,}", seconds(shown, plots.points, x, y)
        regions = partial(plots.decision_regions, lambda grid: grid[:, 0] > 0)
        yield f"decision_regions, {n:,}", seconds(shown, regions, x, y)
        yield f"lines, {n:,}", seconds(shown, plots.lines, np.arange(n), {"loss": x[:, 0]})
    for n in (8, 200):
        yield f"images, {n}", seconds(shown, plots.images, data.mnist(n).train.x)


def checks() -> Timings:
    load_keras()
    for assignment in all_assignments():
        solution, checker = Solution(assignment), Checker(assignment.name)
        answers = definitions("\n".join(solution.cells.values()))
        times = {name: seconds(checker.check, name, answers[name]) for name in assignment.exercises}
        for uses_keras in (False, True):
            names = [n for n, e in assignment.exercises.items() if e.uses_keras == uses_keras]
            if slowest := max(names, key=times.get, default=None):
                yield f"{assignment.name}: the check of {slowest}", times[slowest]
        yield f"{assignment.name}: course check", seconds(course, "check", solution.notebook)


def lessons() -> Timings:
    total = 0.0
    for lesson in material.find("notebooks/[0-9]*.ipynb"):
        took = seconds(NotebookClient(nbformat.read(lesson, as_version=4)).execute)
        total += took
        yield lesson.stem, took
    yield "all the lessons", total


if __name__ == "__main__":
    for part in (commands, term, loaders, figures, checks, lessons):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                for label, took in part():
                    print(f"{label}: {took:.3g} s", flush=True)
