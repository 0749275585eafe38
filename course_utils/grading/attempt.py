"""Running one notebook's answers, so that a hang or a crash costs only what it touches."""

from collections import Counter, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from course_utils.checks.exercise import Case, Exercise
from course_utils.checks.observation import Call
from course_utils.checks.plain import Failure
from course_utils.grading.launcher import Launcher
from course_utils.grading.limits import STATEMENT_SECONDS, Limits
from course_utils.grading.reader import Cells, defined_names
from course_utils.grading.skipping import needed_by, worth_running
from course_utils.grading.statements import Program, Statement, compile_cells
from course_utils.grading.status import Status, Ungradable
from course_utils.grading.supervision import Packed, Runner, Stopped, pack, start_runner

PATIENCE = 3  # after this many statements have stopped a runner, only the needed ones run
MAX_STOPS = 20
MAX_NOTES = 30


@dataclass(frozen=True)
class Work:
    """What one answer is asked to do. It holds no expected value, label or points."""

    name: str
    cpu_seconds: float  # for each call
    groups: list[dict[int, Packed]]  # each generator's calls, by their place among the cases

    @classmethod
    def of(cls, exercise: Exercise, cases: Sequence[Case]) -> Self:
        groups: dict[str, dict[int, Packed]] = {}
        for index, case in enumerate(cases):
            groups.setdefault(case.group, {})[index] = pack(Call.of(exercise, case))
        return cls(exercise.name, exercise.cpu_seconds, list(groups.values()))


@dataclass
class Attempt:
    """For each exercise, a result or `Failure` for each case; and notes on the notebook."""

    results: dict[str, list[Any]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def attempt(cells: Cells, work: Sequence[Work], launcher: Launcher, limits: Limits) -> Attempt:
    """Run the notebook as "Restart and Run All" would, past errors, then call each answer."""
    program, names = compile_cells(cells), [w.name for w in work]
    statements = worth_running(names, program.statements)
    errors: dict[Statement, str] = {}
    results: dict[str, list[Any]] = {w.name: [None] * sum(map(len, w.groups)) for w in work}
    # A stop costs the rest of one generator's cases, so the other aspects can still be earned.
    groups = deque((w, calls) for w in work for calls in w.groups)
    stops = 0
    while groups:
        with start_runner(launcher, limits, cells) as runner:
            fatal = _run_statements(runner, statements, errors)
            while groups and not fatal:
                asked, calls = groups.popleft()
                if not _run_calls(runner, calls, asked.cpu_seconds, results[asked.name]):
                    break
        if fatal:
            statements.remove(fatal)
            stops += 1
            if stops == PATIENCE:
                needed = needed_by(names, statements)
                needed |= {s for s in statements if s.is_definition or "open" in s.mentions}
                statements = [s for s in statements if s in needed]
            if stops == MAX_STOPS:
                reason = f"{MAX_STOPS} of the notebook's statements hang or crash Python."
                raise Ungradable(Status.UNREADABLE, reason)
    return Attempt(_blame_syntax_errors(results, program), _notes(program, names, errors))


def _run_statements(
    runner: Runner, statements: Sequence[Statement], errors: dict[Statement, str]
) -> Statement | None:
    """Returns the statement that stopped the runner, if one did."""
    for statement in statements:
        try:
            failure = runner.ask(statement.code, STATEMENT_SECONDS)
            runner.audit()
        except Stopped as stopped:
            errors[statement] = f"{statement.place} {stopped}, so grading went on without it."
            return statement
        if isinstance(failure, Failure) and failure.message != "NotImplementedError":
            errors[statement] = f"{statement.place}: {failure.message}\n{failure.trace}"[:2000]
    return None


def _run_calls(runner: Runner, calls: dict[int, Packed], seconds: float, found: list[Any]) -> bool:
    """Fills their places in `found`, and returns whether the runner is still alive."""
    waiting = list(calls)
    try:
        for index, call in calls.items():
            found[index] = runner.ask(call, seconds)
            if len(waiting) == 1:
                runner.audit()
            waiting.remove(index)
    except Stopped as stopped:
        for index in waiting:
            found[index] = Failure(f"It {stopped}.")
        return False
    return True


def _blame_syntax_errors(results: dict[str, list[Any]], program: Program) -> dict[str, list[Any]]:
    """An answer in a cell that does not parse was attempted, though it was never defined."""
    for cell, error in program.syntax_errors.items():
        for name in defined_names(program.sources[cell]) & results.keys():
            results[name] = [
                error if isinstance(r, Failure) and not r.attempted else r for r in results[name]
            ]
    return results


def _notes(program: Program, names: Sequence[str], errors: Mapping[Statement, str]) -> list[str]:
    notes = [f"{error.message}\n{error.trace}" for error in program.syntax_errors.values()]
    notes += errors.values()
    counts = Counter(name for statement in program.statements for name in statement.binds)
    last = {name: s for s in program.statements for name in s.binds}
    repeats = [
        f"`{name}` is defined {counts[name]} times. The last counts, in cell {last[name].cell}."
        for name in names
        if counts[name] > 1
    ]
    return repeats + [note.strip() for note in notes[:MAX_NOTES]]
