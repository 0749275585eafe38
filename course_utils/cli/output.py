"""What the commands print."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from course_utils.checks.verdict import Outcome, summarise
from course_utils.grading.status import Status

if TYPE_CHECKING:  # each verb loads only its own part of the package
    from course_utils.authoring.doctor import Finding
    from course_utils.grading.batch import Progress as OnProgress
    from course_utils.grading.judge import Report
    from course_utils.grading.marks.register import Register
    from course_utils.grading.marks.upload import Filling

console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
COLOURS = {Outcome.PASSED: "green", Outcome.ANSWERED: "blue", Outcome.NOT_ATTEMPTED: "yellow"}


def print_report(report: "Report") -> None:
    for verdict in report.verdicts:
        heading, _, details = str(verdict).partition("\n")
        console.print(heading, style=COLOURS.get(verdict.outcome, "red"))
        if verdict.reading:
            console.print(f"  {details}\n  Reread {verdict.reading}.")
    if report.notes:
        console.print("\nWhile the notebook ran:", style="bold")
        console.print(*report.notes, sep="\n")
    console.print("", *summarise(report.verdicts), sep="\n", style="bold")


@contextmanager
def progress_bar() -> Iterator["OnProgress"]:
    """A bar that appears once there is something to grade."""
    bar = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), refresh_per_second=4)
    task = bar.add_task("Grading")

    def update(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        bar.start()

    try:
        yield update
    finally:
        if bar.live.is_started:
            bar.stop()


def print_register(register: "Register") -> None:
    counts, out = Counter(s.status for s in register.standings), register.gradebook.folder
    parts = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
    for change in register.changes:
        console.print(f"Changed {change}.")
    console.print(f"{counts.total()} in all: {parts}.")
    console.print(f"{out} holds grades.csv, the class's report.html and each student's feedback.")
    if strangers := [
        s.student for s in register.standings if register.roster.people and not s.person
    ]:
        console.print(f"No one person on the roster fits {', '.join(strangers)}.", style="yellow")
    if unused := register.unused_extensions:
        console.print(f"With an extension, and nothing in: {', '.join(unused)}.", style="yellow")
    if counts[Status.AWAITING_MARKING]:
        console.print(f"Next, read answers.html, fill in marking.csv, and run `course mark {out}`.")


def print_fillings(fillings: Sequence["Filling"]) -> None:
    for filling in fillings:
        scale = f", scaled to its {filling.scaled_to:g} points" if filling.scaled_to else ""
        console.print(
            f"{filling.assignment}: {len(filling.cells)} marks in “{filling.column}”{scale}."
        )
        for who, change in filling.replaced:
            console.print(f"  changed: {who} ({change})")
        for who, why in filling.left_out:
            console.print(f"  left out: {who} ({why})", style="yellow")


def print_findings(findings: list["Finding"]) -> None:
    for finding in findings:
        word = "ok" if not finding.fix else "FAIL" if finding.is_fatal else "note"
        style = {"ok": None, "FAIL": "red", "note": "yellow"}[word]
        console.print(f"{word:<5} {finding.subject:<11} {finding.found}", style=style)
        if finding.fix:
            console.print(f"{'':<17} {finding.fix}")
