"""A lesson as the blocks that slides are made of."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin

from course_utils.publishing.notebook import Code, Notebook, Picture, Printout, Prose

Kind = Literal[
    "heading", "paragraph", "bullet", "quote", "equation", "table", "answer",
    "cell", "code", "printout", "picture", "prompt",
]  # fmt: skip
PREDICT = re.compile(r"\*\*Predict\b")
NUMBERED = re.compile(r"\*\*(\d+)\.\*\* *")
ANSWER = re.compile(r"<details>\s*<summary>.*?</summary>(.*?)</details>", re.DOTALL)
DISPLAYED = re.compile(r"^\$\$(.+?)\$\$ *$", re.DOTALL | re.MULTILINE)
WHOLE: dict[str, Kind] = {"table": "table", "blockquote": "quote"}


@dataclass(frozen=True)
class Block:
    kind: Kind
    text: str
    picture: Picture | None = None
    marker: str = ""  # a heading's level, a bullet's number, a picture's titles, or code's role


NOTHING = Block("cell", "")


def markdown() -> MarkdownIt:
    """Raw HTML is left as text."""
    return MarkdownIt("js-default").use(dollarmath_plugin, allow_labels=False, double_inline=True)


PARSER = markdown()


def blocks_of(lesson: Notebook) -> Iterator[Block]:
    for part in lesson.parts:
        match part:
            case Prose(text):
                for index, piece in enumerate(ANSWER.split(text)):
                    yield from [Block("answer", piece.strip())] if index % 2 else parse(piece)
            case Code(text):
                yield Block("cell", text)
            case Printout(text):
                yield Block("printout", text)
            case Picture(alt=alt):
                yield Block("picture", alt, part)


def parse(text: str) -> Iterator[Block]:
    text = DISPLAYED.sub(lambda equation: f"\n{equation[0]}\n", text)  # even within a paragraph
    lines = text.split("\n")

    def source(node: SyntaxTreeNode) -> str:
        return "\n".join(lines[slice(*node.map or (0, 0))]).strip()

    for node in SyntaxTreeNode(PARSER.parse(text)).children:
        if node.type == "heading":
            yield Block("heading", node.children[0].content, marker=node.tag)
        elif node.type == "paragraph":
            yield Block("paragraph", " ".join(source(node).split()))
        elif node.type == "math_block":
            yield Block("equation", node.content.strip())
        elif node.type in ("fence", "code_block"):
            yield Block("code", node.content.rstrip())
        elif node.type in WHOLE:
            yield Block(WHOLE[node.type], source(node))
        for item in node.children if node.type.endswith("_list") else []:
            first, _, rest = source(item).partition("\n")
            body = f"{first.partition(' ')[2].strip()}\n{textwrap.dedent(rest)}".strip()
            yield Block("bullet", body, marker=item.info)
