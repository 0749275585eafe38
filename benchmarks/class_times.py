"""What a class of each real assignment costs: `python benchmarks/class_times.py --help`.

Each submission is the worked notebook with a comment of its own, so none is a copy of another, and
all of them do the whole of the work. Each must get full marks.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from course_utils.checks.assignment import Assignment, all_assignments, find_assignment
from course_utils.checks.exercise import Kind
from course_utils.grading.solution import Solution

COURSE = Path(sys.executable).with_name("course")


def write_class(assignment: Assignment, folder: Path, size: int) -> None:
    worked = [c for c in Solution(assignment).cells.values() if not c.startswith("# Solution")]
    folder.mkdir()
    for number in range(size):
        cells = [{"cell_type": "code", "source": s} for s in [f"# student {number}", *worked]]
        (folder / f"s{number:04}.ipynb").write_text(json.dumps({"cells": cells}))


def grade(assignment: Assignment, folder: Path, out: Path) -> float:
    command = [COURSE, "grade", assignment.name, folder, "--out", out]
    started = time.monotonic()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - started


def measure(assignment: Assignment, size: int) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder, out = Path(temporary, "class"), Path(temporary, "graded")
        write_class(assignment, folder, size)
        first, again = grade(assignment, folder, out), grade(assignment, folder, out)
        with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            scores = [float(row["score"]) for row in csv.DictReader(file)]
    full = sum(e.points for e in assignment.exercises.values() if e.kind is not Kind.WRITTEN)
    assert scores == [full] * size, scores
    print(
        f"{assignment.name}: {size} submissions in {first:.1f} s, or {first / size:.2f} s each "
        f"with start-up; again with nothing changed, {again:.1f} s",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignments", nargs="*", help="all of them by default")
    parser.add_argument("--submissions", type=int, help="300 by default, or 20 with training")
    options = parser.parse_args()
    for assignment in list(map(find_assignment, options.assignments)) or all_assignments():
        trains = any(e.kind is Kind.TRAINING for e in assignment.exercises.values())
        measure(assignment, options.submissions or (20 if trains else 300))


if __name__ == "__main__":
    main()
