"""One class, graded by us, nbgrader and otter-grader: `python benchmarks/peers.py --help`.

Each is timed through its command line, from a cold start to a table of marks, and every mark must
be the deserved one. Writing the assignment is not timed. All three call the answers on as many
cases of the same kind. Ours alone also contains the code, and writes feedback pages. The peers run
plain Keras, and ours has the shortcuts that it takes in every assignment.

The peers get their best settings: compiled bytecode, quiet logs, no search for a GPU, test data in
one uncompressed copy, and for nbgrader a kernel that is killed without waiting. Otter's batch
command needs Docker, so it is `otter run` for each notebook, which starts no container.
"""

import argparse
import csv
import json
import os
import pickle
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import nbformat
from five_questions.answers import IMPORTS, QUESTIONS, answers
from nbformat.v4 import new_code_cell, new_notebook

from course_utils.checks.assignment import find_assignment
from course_utils.grading.launcher import ENVIRONMENT, Launcher
from course_utils.grading.solution import Solution

COURSE = Path(sys.executable).with_name("course")
FILES = Path(__file__).with_name("five_questions")
NAME = "p1_five"
CONTENDERS = ["ours", "nbgrader", "otter", "pair"]  # the last is the faster peer, two at a time
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
NBGRADER_CONFIG = """c = get_config()
c.Execute.timeout = 600
c.Execute.shutdown_kernel = "immediate"
c.Execute.extra_arguments = [
    "--HistoryManager.enabled=False", "--IPKernelApp.capture_fd_output=False"
]
"""
OTTER_TEST = """from otter.test_files import test_case
OK_FORMAT = False
name = "{name}"

@test_case(points=20)
def test(env):
    import peer_tests
    peer_tests.check("{name}", env["{name}"])
"""

Marks = dict[str, dict[str, float]]  # by student, then by question


def run(*command: object, **options) -> None:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")


def write_notebook(path: Path, cells: Sequence[nbformat.NotebookNode]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=[new_code_cell(IMPORTS), *cells], metadata=KERNEL), path)


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


class Race:
    """Each contender's method sets it up, and returns the part that is timed."""

    def __init__(self, root: Path, size: int, peers: Path) -> None:
        self.root, self.peers = root, peers
        self.students = {f"s{number:03}": answers(number) for number in range(size)}
        self.worked = answers(0, mistake_rate=0)[0]
        for student, (code, _) in self.students.items():
            cells = list(map(new_code_cell, code.values()))
            write_notebook(root / "class" / f"{student}.ipynb", cells)
        self.build()

    def build(self) -> None:
        """Our assignment, and from its keys the peers' test data."""
        course, tests = self.root / "course", self.root / "peer_tests"
        cells = list(map(new_code_cell, self.worked.values()))
        write_notebook(course / "solutions" / f"{NAME}.ipynb", cells)
        (course / "solutions" / f"{NAME}_mistakes.py").touch()
        (course / "assignments").mkdir()
        shutil.copy(FILES / "scheme.py", course / "assignments" / f"{NAME}.py")
        run(COURSE, "build", NAME, "--course", course)
        with Launcher(uses_keras=True) as launcher:
            keys = Solution(find_assignment(NAME, course)).grading_keys(b"peers", launcher)
        tests.mkdir()
        shutil.copy(FILES / "peer_tests.py", tests)
        for name, key in keys.items():
            cases = [(c.args, c.withheld if name == "train" else c.expected) for c in key.cases]
            (tests / f"{name}.pickle").write_bytes(pickle.dumps(cases))

    def peer(self, program: str, *args: object, cwd: Path, lanes: int = 1) -> None:
        settings = {k: v for k, v in ENVIRONMENT.items() if lanes > 1 or "THREADS" not in k}
        del settings["GLIBC_TUNABLES"]  # they suit a forked process, and gain the peers nothing
        settings |= {
            "HOME": str(self.root),  # none of the user's own Jupyter settings or kernels
            "PATH": f"{self.peers / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(self.root / "peer_tests"),
        }
        run(self.peers / "bin" / program, *args, cwd=cwd, env=os.environ | settings)

    def ours(self) -> Callable[[], Marks]:
        def grade() -> Marks:
            out, course = self.root / "graded", self.root / "course"
            run(COURSE, "grade", NAME, self.root / "class", "--out", out, "--course", course)
            rows = read_table(out / "grades.csv")
            return {row["student"]: {q: float(row[q]) for q in QUESTIONS} for row in rows}

        return grade

    def nbgrader(self, lanes: int = 1) -> Callable[[], Marks]:
        """Each lane has a course folder of its own, so that none waits for another's database."""
        folders = [self.root / f"nbgrader{lanes}{lane}" for lane in range(lanes)]
        for lane, folder in enumerate(folders):
            write_notebook(folder / "source/five/five.ipynb", nbgrader_cells(self.worked))
            (folder / "nbgrader_config.py").write_text(NBGRADER_CONFIG)
            self.peer("nbgrader", "generate_assignment", "five", cwd=folder)
            for student in list(self.students)[lane::lanes]:
                cells = nbgrader_cells(self.students[student][0])
                write_notebook(folder / "submitted" / student / "five/five.ipynb", cells)

        def grade_lane(folder: Path) -> None:
            self.peer("nbgrader", "autograde", "five", cwd=folder, lanes=lanes)
            self.peer("nbgrader", "export", cwd=folder)

        def grade() -> Marks:
            with ThreadPoolExecutor(lanes) as threads:
                list(threads.map(grade_lane, folders))
            return {
                row["student_id"]: nbgrader_points(folder, row)
                for folder in folders
                for row in read_table(folder / "grades.csv")
            }

        return grade

    def otter(self, lanes: int = 1) -> Callable[[], Marks]:
        folder = self.root / f"otter{lanes}"
        (folder / "tests").mkdir(parents=True)
        for name in QUESTIONS:
            (folder / "tests" / f"{name}.py").write_text(OTTER_TEST.format(name=name))
        self.peer("otter", "generate", cwd=folder)

        def grade_student(student: str) -> dict[str, float]:
            (out := folder / student).mkdir()
            notebook = self.root / "class" / f"{student}.ipynb"
            self.peer("otter", "run", notebook, "-o", out, cwd=folder, lanes=lanes)
            tests = json.loads((out / "results.json").read_text())["tests"]
            return {test["name"]: test["score"] for test in tests if "score" in test}

        def grade() -> Marks:
            with ThreadPoolExecutor(lanes) as threads:
                found = threads.map(grade_student, self.students)
                return dict(zip(self.students, found, strict=True))

        return grade

    def time(self, label: str, grade: Callable[[], Marks]) -> float:
        started, cpu = time.monotonic(), sum(os.times()[2:4])
        marks = grade()
        seconds, cpu = time.monotonic() - started, sum(os.times()[2:4]) - cpu
        for student, (_, deserved) in self.students.items():
            if marks.get(student) != deserved:
                sys.exit(f"{label} gave {student} {marks.get(student)}, and not {deserved}.")
        each = f"{seconds / len(marks):.2f} s a submission; {cpu:.1f} s of processor time"
        print(f"{label}: {seconds:.1f} s ({each}), every mark right", flush=True)
        return seconds


def nbgrader_cells(code: dict[str, str]) -> list[nbformat.NotebookNode]:
    cells = []
    for name, source in code.items():
        test = f'import peer_tests\npeer_tests.check("{name}", {name})'
        answer = {"grade_id": f"answer_{name}", "solution": True, "grade": False, "locked": False}
        graded = {"grade_id": name, "solution": False, "grade": True, "locked": True, "points": 20}
        for text, role in [(source, answer), (test, graded)]:
            cells.append(new_code_cell(text, metadata={"nbgrader": role | {"schema_version": 3}}))
    return cells


def nbgrader_points(folder: Path, row: dict[str, str]) -> dict[str, float]:
    """Its table has only totals, so each question's mark comes from its database."""
    query = """SELECT base_cell.name, auto_score FROM grade
        JOIN base_cell ON base_cell.id = cell_id
        JOIN submitted_notebook AS notebook ON notebook.id = grade.notebook_id
        JOIN submitted_assignment AS work ON work.id = notebook.assignment_id
        WHERE student_id = ?"""
    with closing(sqlite3.connect(folder / "gradebook.db")) as database:
        points = dict(database.execute(query, [row["student_id"]]))
    assert sum(points.values()) == float(row["score"])
    return points


def install_peers(folder: Path) -> None:
    """With our own versions of the numerical libraries."""
    same = [f"{name}=={version(name)}" for name in ("tensorflow", "keras", "numpy")]
    run("uv", "venv", "--allow-existing", "--python", sys.executable, folder)
    install = "uv", "pip", "install", "--python", folder, "--compile-bytecode"
    run(*install, "nbgrader", "otter-grader", *same)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--submissions", type=int, default=60)
    parser.add_argument("--only", nargs="+", choices=CONTENDERS, default=CONTENDERS)
    parser.add_argument("--peers", type=Path, help="their environment, which uv fills if need be")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        peers = (options.peers or Path(temporary, "peers")).resolve()
        if set(options.only) != {"ours"}:
            install_peers(peers)
            found = sorted(p.stem for p in peers.glob("lib/*/*/*grader-*.dist-info"))
            print(f"Against {' and '.join(found)}.")
        print(f"{options.submissions} submissions, on {os.cpu_count()} cores.", flush=True)
        race = Race(Path(temporary), options.submissions, peers)
        chosen = [name for name in CONTENDERS[:3] if name in options.only]
        times = {name: race.time(name, getattr(race, name)()) for name in chosen}
        if "pair" in options.only:
            faster = min(times.keys() - {"ours"}, key=times.get, default="nbgrader")
            label = f"{faster}, two at a time"
            times[label] = race.time(label, getattr(race, faster)(lanes=2))
    if ours := times.pop("ours", None):
        for label, seconds in times.items():
            print(f"Ours is {seconds / ours:.1f} times as fast as {label}.")


if __name__ == "__main__":
    main()
