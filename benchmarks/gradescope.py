"""Each assignment's memory and processor time in a copy of Gradescope's container. As root:

    debootstrap --variant=minbase --include=python3,ca-certificates bookworm IMAGE
    python benchmarks/gradescope.py IMAGE

The real setup.sh runs in IMAGE the first time. Then the real run_autograder grades each worked
solution, and its marks are compared with those of the usual sandbox on the same seed.
"""

import resource
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from course_utils.authoring.gradescope import write_bundle
from course_utils.checks.assignment import Assignment, all_assignments, find_assignment
from course_utils.checks.exercise import Kind
from course_utils.grading.judge import Report
from course_utils.grading.pool import Options, grade_all
from course_utils.grading.solution import Solution

sys.path.append(str(Path(__file__).parent.parent / "tests"))
import gradescope_copy as copy


def install(assignment: Assignment, image: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_bundle(assignment, bundle := Path(folder, "autograder.zip"))
        copy.unpack(bundle, image)
    if (image / "opt/course/lib").exists():  # the libraries are the same for every assignment
        shutil.copytree(
            image / "autograder/source/lib", image / "opt/course/lib", dirs_exist_ok=True
        )
    else:
        subprocess.run(copy.command(image, "source/setup.sh"), check=True, stdout=sys.stderr)


def measure(image: Path) -> tuple[float, float]:
    """The peak of all its processes' proportional set sizes in MiB, and their CPU seconds."""
    before, peak = resource.getrusage(resource.RUSAGE_CHILDREN), 0
    process = psutil.Popen(copy.command(image, "./run_autograder"))
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_full_info().pss for member in family))
        time.sleep(0.05)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return peak / 2**20, sum(after[:2]) - sum(before[:2])


def usual_marks(solution: Solution, seed: bytes) -> dict[str, float | None]:
    reports: dict[str, Report] = {}
    grade_all({"": lambda: solution.cells}, solution, seed, [], Options(1), reports.__setitem__)
    exercises = solution.assignment.exercises
    return {
        v.name: v.points for v in reports[""].verdicts if exercises[v.name].kind != Kind.WRITTEN
    }


def main(image: Path, names: list[str]) -> None:
    print("| assignment | score | as `course grade` | peak MiB | CPU s |\n" + "| --- " * 5 + "|")
    for assignment in list(map(find_assignment, names)) or all_assignments():
        solution = Solution(assignment)
        install(assignment, image)
        copy.upload(image, {"mine.ipynb": solution.notebook.read_text("utf-8")})
        memory, seconds = measure(image)
        results = copy.results(image)
        marks = {test["name"]: test["score"] for test in results["tests"] if "score" in test}
        same = marks == usual_marks(solution, (image / "autograder/source/seed").read_bytes())
        row = assignment.name, f"{results['score']:g}", same, f"{memory:.0f}", f"{seconds:.0f}"
        print("|", " | ".join(map(str, row)), "|", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
