"""Which of a lesson's code is being taught, as against loading, drawing, printing and checking."""

import ast
import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace

from course_utils.publishing.blocks import NOTHING, PREDICT, Block
from course_utils.publishing.fitting import COLUMNS

BRIEF, MOST_LINES = 6, 14
DEMO = re.compile(r"\bdemos\.\w+\(.*\)")
STAGING = re.compile(
    r"\b(print|plots|plt|ax|axes)\b|= data\.\w+\(|title=|\$"
    r"|\.(set|set_title|set_.ticks|plot|scatter|hist|legend|ax[hv]line)\("
)
LIST_ARGUMENT = re.compile(r"\(\n( *)    \[\n((?:\1        .*\n)+) *\],?\n(?: *(\w+=.*),\n)? *\)")
DEFINITION = ast.FunctionDef | ast.ClassDef


def with_listings(blocks: list[Block], heading: str) -> list[Block]:
    """Each cell becomes the code that it teaches, or else stays only to part two paragraphs."""
    shown: list[Block] = []
    prose, cell, since_equation = [""], "", len(blocks) + 2
    for block, following in zip(blocks, [*blocks[1:], NOTHING], strict=False):
        if block.kind != "cell":
            prose = [*prose, block.text] if block.kind in ("paragraph", "bullet") else [""]
            since_equation *= block.kind != "equation"
            titles = " ".join(re.findall(r'"(.+?)"', cell))
            shown.append(replace(block, marker=titles) if block.picture else block)
            continue
        cell, since_equation = block.text, since_equation + 1
        is_predicted = PREDICT.match(prose[-1])
        named = f"`{heading.lower()}`" if f".{heading.lower()}(" in cell else ""  # "Compile"
        lead = " ".join([named, *prose[-2 if is_predicted else -1 :]])
        is_next = since_equation == 1 and len(prose) <= 3
        follows_equation = is_next if is_predicted else since_equation <= 2
        if demo := DEMO.search(cell):
            shown.append(Block("code", demo[0], marker="demo"))
        elif is_predicted and _asks_about(prose[-1], cell):
            shown.append(Block("code", re.sub(r"\nassert .*", "", cell).strip(), marker="asked"))
        elif code := taught_code(cell, lead, follows_equation):
            is_asked = is_predicted and re.search(r"\bcells?\b", prose[-1])
            shown.append(Block("code", code, marker="asked" if is_asked else ""))
            prose, since_equation = [""], since_equation + 1
        elif following.kind not in ("picture", "printout", "cell"):
            shown.append(block)
    return shown


def _asks_about(prompt: str, cell: str) -> bool:
    """Whether a prediction cannot be made without seeing the cell."""
    is_small = "plots" not in cell and cell.count("\n") < 8
    return is_small and bool(re.search(r"`|\bcells?\b|^[^?]*$", prompt))


def taught_code(cell: str, lead: str, follows_equation: bool) -> str:
    """What the prose names, what puts an equation into code, or a network. Often nothing."""
    try:
        statements = ast.parse(cell).body
    except SyntaxError:  # an IPython magic
        return ""
    lines = cell.split("\n")
    staging = {number for node in _staging(statements) for number in _span(node)}

    def text(nodes: list[ast.stmt]) -> str:
        parts = (
            "".join(f"{lines[n]}\n" for n in _span(node) if n not in staging)
            + "\n" * isinstance(node, DEFINITION)
            for node in nodes
        )
        return LIST_ARGUMENT.sub(_closed_up, "".join(parts)).strip()

    def having(pattern: str) -> list[ast.stmt]:
        return [node for node in statements if re.search(pattern, text([node]))]

    names = re.findall(r"`(?!data\.)(?:\w+\.)*([A-Za-z_]\w+)[^`]*`", lead)
    kept = having(r"\S")
    named = having(rf"\b({'|'.join(names)})[(=.\n]") if names else []
    with_keras = having(r"\b(keras|layers|tf)\.") if "Keras" in lead else []
    with_keras = [node for node in with_keras if len(_span(node)) <= BRIEF]
    is_announced = "NumPy" in lead or lead.endswith(":")
    is_brief = text(kept).count("\n") <= BRIEF and "plots" not in cell
    whole = [kept] if is_announced or (is_brief and (named or with_keras)) else []
    choices = [*whole, named, with_keras]
    if follows_equation and not re.search(r"\b[Tt]o test\b", lead):
        longest = BRIEF if PREDICT.search(lead) else MOST_LINES  # a longer one runs the experiment
        choices.append([n for n in kept if isinstance(n, DEFINITION) and len(_span(n)) <= longest])
    is_worked = (follows_equation and not PREDICT.search(lead) and is_brief) or "ward pass" in lead
    if is_worked and " @ " in text(kept):
        choices.append(kept)
    legible = (code for code in map(text, choices) if _is_legible(code))
    return next(legible, text(having(r"^\w+ = keras.Sequential\(\[\n")))


def _is_legible(code: str) -> bool:
    lines = code.split("\n")
    return 1 < len(lines) <= MOST_LINES and sum(len(line) > COLUMNS for line in lines) <= 3


def _closed_up(call: re.Match[str]) -> str:
    """A list's brackets on the same lines as its call's, which saves two lines and an indent."""
    indent, items, option = call.groups()
    items = textwrap.indent(textwrap.dedent(items), f"{indent}    ")
    return f"([\n{items}{indent}]{f', {option}' if option else ''})"


def _staging(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in statements:
        is_check_or_import = isinstance(node, ast.Assert | ast.Import | ast.ImportFrom)
        if body := getattr(node, "body", None):
            inner = list(_staging(body))
            is_drawing = any("plots" in ast.unparse(child) for child in inner)
            yield from [node] if is_drawing or all(child in inner for child in body) else inner
        elif is_check_or_import or STAGING.search(ast.unparse(node)):
            yield node


def _span(node: ast.stmt) -> range:
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
    return range(first - 1, node.end_lineno or first)
