"""The student's notebook, made from the worked one by taking the answers out."""

import ast
import re
from collections.abc import Mapping

import nbformat
from nbformat import NotebookNode, v4

from course_utils.checks.exercise import Exercise, Kind
from course_utils.errors import CourseError

# A cell that starts with "**Solution.**", "**Rubric.**", "# Solution" or the like is left out.
_WORDS = r"((begin|model|worked|sample|reference|marking|grading) )?(solution|rubric)s?"
_WORDS += r"|(model|sample) answers?|answer key"
PRIVATE = re.compile(
    rf"[\s>]*([#*_]+ *({_WORDS})(?![a-z])|({_WORDS})[*_]*:|(solution|rubric)\.)", re.IGNORECASE
)
STUBS = {
    Kind.QUESTION: "return None  # replace None with your answer",
    Kind.WRITTEN: 'return """\n\n    """  # write between the quotes',
}


def blank(worked: NotebookNode, exercises: Mapping[str, Exercise]) -> NotebookNode:
    """A notebook with no outputs, private cells or answers: only each answer's docstring stays."""
    kernel = {k: v for k, v in worked.metadata.items() if k in ("kernelspec", "language_info")}
    notebook, blanked = v4.new_notebook(metadata=kernel), []  # widget state would hold outputs
    for cell in worked.cells:
        if PRIVATE.match(cell.source):
            continue
        if cell.cell_type == "code":
            source, names = _without_answers(cell.source, exercises)
            notebook.cells.append(v4.new_code_cell(source))
            blanked += names
        else:
            source = cell.source
            pictures = {"attachments": cell.attachments} if cell.get("attachments") else {}
            notebook.cells.append(v4.new_markdown_cell(source, **pictures))
        if line := next(filter(PRIVATE.match, source.splitlines()), None):
            raise CourseError(
                f"“{line.strip()}” is in a public cell: make it start a cell of its own."
            )
        notebook.cells[-1].id = f"cell-{len(notebook.cells)}"
    for name in exercises:
        if blanked.count(name) != 1:
            raise CourseError(f"The worked notebook must hold exactly one top-level `def {name}`.")
    nbformat.validate(notebook)
    return notebook


def _without_answers(source: str, exercises: Mapping[str, Exercise]) -> tuple[str, list[str]]:
    if exercises.keys().isdisjoint(re.findall(r"\bdef\s+(\w+)", source)):
        return source, []
    # Anything else in an answer's cell is a helper or a comment of the solution's, and goes too.
    stubs, names = [], []
    try:
        body = ast.parse(source).body
    except SyntaxError as error:
        raise CourseError(f"An answer's cell is not plain Python, at `{error.text}`.") from None
    for node in body:
        if isinstance(node, ast.FunctionDef) and node.name in exercises:
            head = [f"def {node.name}({ast.unparse(node.args)}):"]
            if ast.get_docstring(node):  # without a comment or any code that shares its line
                head.append(f"    {ast.get_source_segment(source, node.body[0])}")
            stub = STUBS.get(exercises[node.name].kind, "raise NotImplementedError")
            stubs.append("\n".join([*head, f"    {stub}"]))
            names.append(node.name)
    return "\n\n\n".join(stubs), names
