"""The class's written answers, with each question's text and rubric from the worked notebook."""

import json
import re
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markupsafe import Markup

from course_utils.checks.assignment import Assignment
from course_utils.checks.exercise import Kind
from course_utils.grading.marks.register import Register
from course_utils.grading.marks.standing import Item, Standing
from course_utils.grading.reader import defined_names
from course_utils.grading.solution import Solution

WRAPPED = re.compile(r"(?<=.{60})\n(?=[^\W\d]|[(“\"])")  # the end of a long line within a sentence


@dataclass(frozen=True)
class Question:
    name: str
    text: Markup
    rubric: Markup
    answers: list[tuple[Standing, Item, str]]


def written_questions(register: Register) -> list[Question]:
    render = MarkdownIt("js-default").render  # which lets no HTML through
    return [
        Question(name, Markup(render(text)), Markup(render(rubric)), _answers(register, name))
        for name, (text, rubric) in rubrics(register.assignment).items()
    ]


def rubrics(assignment: Assignment) -> dict[str, tuple[str, str]]:
    """For each written answer, the text cell before it and the next one that starts "**Rubric"."""
    written = {name for name, e in assignment.exercises.items() if e.kind is Kind.WRITTEN}
    found: dict[str, tuple[str, str]] = {}
    text, latest = "", set[str]()
    for cell in json.loads(Solution(assignment).notebook.read_bytes())["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "code":
            latest = defined_names(source) & written or latest
            found = dict.fromkeys(sorted(latest), (text, "")) | found
        elif re.match(r"[\W_]*(marking |grading )?rubric", source, re.IGNORECASE):
            found |= {name: (found[name][0], source) for name in latest}
        else:
            text = source
    return {name: found[name] for name in assignment.exercises if name in found}


def _answers(register: Register, name: str) -> list[tuple[Standing, Item, str]]:
    return [
        (standing, standing.items[name], WRAPPED.sub(" ", verdict.evidence["answer"]))
        for standing in register.standings
        for verdict in standing.report.verdicts
        if verdict.name == name and standing.items[name].is_asked
    ]
