"""What a check concludes about one answer."""

from dataclasses import dataclass, field
from enum import StrEnum


class Outcome(StrEnum):
    NOT_ATTEMPTED = "not attempted"
    CRASHED = "crashed"
    WRONG_SHAPE = "wrong shape"
    KNOWN_MISTAKE = "known mistake"
    WRONG_VALUE = "wrong value"
    PASSED = "passed"
    ANSWERED = "answered, marked on submission"
    AWAITING_MARKING = "awaiting marking"
    MARKED = "marked by a person"


@dataclass(frozen=True)
class Verdict:
    name: str
    outcome: Outcome
    max_points: float
    points: float | None = 0  # None until someone who has the key marks it
    message: str = ""
    reading: str = ""  # the lesson section to reread
    aspects: list[tuple[str, float, float]] = field(default_factory=list)  # name, earned, possible
    evidence: dict[str, str] = field(default_factory=dict)  # the failing input, expected, yours
    memorised: bool = False  # right on every public case and on no fresh one that tells

    @property
    def score(self) -> str:
        earned = "?" if self.points is None else f"{self.points:g}"
        return f"{earned} / {self.max_points:g}"

    def __str__(self) -> str:
        lines = [f"{self.name}: {self.outcome} ({self.score})", self.message]
        for label, text in self.evidence.items():
            lines.append(f"  {label:<9} " + text.replace("\n", "\n" + " " * 12))
        return "\n".join(filter(None, lines))


def total(verdicts: list[Verdict]) -> float:
    """The points so far."""
    return sum(verdict.points or 0 for verdict in verdicts)


def summarise(verdicts: list[Verdict]) -> list[str]:
    """For checks at home: the points, what cannot be verified there, and what is unanswered."""
    unverified = [v for v in verdicts if v.points is None]
    checkable = sum(v.max_points for v in verdicts if v.points is not None)
    lines = [f"{total(verdicts):g} of {checkable:g} points so far."]
    if unverified:
        points, names = sum(v.max_points for v in unverified), [v.name for v in unverified]
        lines.append(
            f"Another {points:g} cannot be verified here, and are marked on submission: "
            f"{', '.join(names)}."
        )
    if missing := [v.name for v in verdicts if v.outcome is Outcome.NOT_ATTEMPTED]:
        lines.append(f"Still unanswered: {', '.join(missing)}.")
    return lines
