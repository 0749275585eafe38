"""Making submissions, and running the `course` command."""

import csv
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from course_utils.checks.assignment import find_assignment
from course_utils.grading.sandbox import why_unavailable
from course_utils.grading.solution import Solution

ROOT = Path(__file__).parent.parent
COURSE = Path(sys.executable).with_name("course")
TRUST = ["--trust"] * bool(why_unavailable())


def worked(name="a1"):
    """The worked solution's code cells."""
    return list(Solution(find_assignment(name)).cells.values())


def notebook(*sources):
    cells = [{"cell_type": "code", "source": source} for source in sources]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})


def submit(path, *sources):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(notebook(*sources), encoding="utf-8")
    return path


def judge_cells(judge, *sources, only=None):
    if only:
        judge = replace(judge, keys={name: judge.keys[name] for name in only})
    return judge(dict(enumerate(sources, 1)))


def verdict_on(judge, name, *sources):
    return judge_cells(judge, *sources, only=[name]).verdicts[0]


def course(*args, **options):
    command = [COURSE, *map(str, args)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)


def rows(out):
    with (out / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}
