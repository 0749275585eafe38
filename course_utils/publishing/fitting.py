"""How tall a block is on a slide, so that too much goes on to another slide and never shrinks.

Sizes are in pixels of a 1280 × 720 slide, and follow static/deck.css.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

from course_utils.publishing import sentences
from course_utils.publishing.blocks import Block, parse

ROOM = 570  # below the title
GAP = 20
LINE, LETTERS = 42, 82  # prose: a line's height, and the characters in it
SMALL_LINE, SMALL_LETTERS = 35, 92  # tables and prompts
CODE_LINE, COLUMNS = 31, 78
LEAST_PICTURE = 280
BESIDE = 740  # the width of a picture with its words to one side
TALL = re.compile(r"\\(d?frac|sum|prod|int|binom|underbrace|begin)")


def fits(blocks: list[Block]) -> bool:
    return sum(height(block) + GAP for block in blocks) <= ROOM + GAP


def is_larger_beside(blocks: list[Block]) -> bool:
    """Whether a slide's picture gains by standing beside its words, and not between them."""
    words = sum(height(block) + GAP // 2 for block in blocks if not block.picture)
    return any(b.picture and BESIDE / b.picture.aspect > 1.05 * (ROOM - words) for b in blocks)


def paginate(blocks: list[Block]) -> list[list[Block]]:
    """As few slides as hold the blocks, about equally full."""
    pieces = [piece for block in blocks for piece in _pieces(block)]
    fewest = len(_fill(pieces, ROOM))
    tries = (_fill(pieces, room) for room in range(ROOM % 30, ROOM + 1, 30))
    return next(pages for pages in tries if len(pages) <= fewest)


def _fill(blocks: list[Block], room: int) -> list[list[Block]]:
    pages: list[list[Block]] = [[]]
    for block in blocks:
        if pages[-1] and sum(height(b) + GAP for b in [*pages[-1], block]) > room + GAP:
            pages.append([])
        pages[-1].append(block)
    return pages


def _pieces(block: Block) -> Iterator[Block]:
    """Halve a block until each piece fits a slide. A table's halves both keep its header."""
    by_line = block.kind in ("table", "code", "printout") or "\n\n" in block.text
    units = block.text.split("\n") if by_line else sentences.split(block.text)
    header, units = (units[:2], units[2:]) if block.kind == "table" else ([], units)
    if fits([block]) or len(units) < 2 or block.kind == "equation":
        yield block
        return
    for half in (units[: len(units) // 2], units[len(units) // 2 :]):
        yield from _pieces(replace(block, text=("\n" if by_line else " ").join(header + half)))


def height(block: Block) -> int:
    match block.kind:
        case "picture":
            return LEAST_PICTURE
        case "code" | "printout":
            rows = (math.ceil(max(len(line), 1) / COLUMNS) for line in block.text.split("\n"))
            return 28 + CODE_LINE * sum(rows)
        case "equation":
            return _equation_height(block.text)
        case "table":
            return _table_height(block.text)
        case "answer" | "quote":
            inner = parse(re.sub(r"(?m)^> ?", "", block.text))
            return 30 + sum(height(replace(b, text=b.text + " " * 12)) + GAP for b in inner)
        case "prompt":
            return SMALL_LINE * math.ceil(sentences.length(block.text) / SMALL_LETTERS)
        case _:
            lines = math.ceil(
                sentences.length(block.text) / (LETTERS - 3 * (block.kind == "bullet"))
            )
            return LINE * (lines + block.text.count("\n- ")) + 14 * len(TALL.findall(block.text))


def clauses(tex: str) -> list[str]:
    """An equation cut at its wide spaces, where it may wrap."""
    found = [""]
    for piece in re.split(r"\\qquad\b", tex):
        last = found[-1]
        opened = len(re.findall(r"(?<!\\)\{|\\begin\b|\\left\b", last))
        if not last or opened > len(re.findall(r"(?<!\\)\}|\\end\b|\\right\b", last)):
            found[-1] += rf"\qquad{piece}" if last else piece
        else:
            found.append(piece)
    return found


def _equation_height(tex: str) -> int:
    stacked = re.findall(r"\\begin.*?\\end", tex, re.DOTALL)
    rows = 1 + max((len(re.findall(r"\\cr|\\\\", part)) for part in stacked), default=0)
    is_tall = TALL.search(tex.replace(r"\begin", ""))
    wraps = min(len(clauses(tex)), math.ceil(sentences.symbols(tex) / rows / LETTERS))
    return 16 + rows * max(wraps, 1) * (100 if is_tall else 54)


def _table_height(table: str) -> int:
    header, _, *body = table.split("\n")
    rows = [
        [sentences.length(cell) for cell in row.strip("| ").split("|")] for row in [header, *body]
    ]
    widest = [max(column) for column in zip(*rows, strict=False)]
    squeeze = min(1, (SMALL_LETTERS - 3 * len(widest)) / max(sum(widest), 1))
    widths = [max(width * squeeze, min(width, 12), 1) for width in widest]
    lines = (max(math.ceil(n / w) for n, w in zip(row, widths, strict=False)) for row in rows)
    return sum(14 + SMALL_LINE * count for count in lines) + 24 * len(TALL.findall(table))
