"""Slides as reveal.js pages."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from markdown_it.token import Token
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from course_utils.pages import TEMPLATES
from course_utils.publishing.blocks import markdown
from course_utils.publishing.fitting import clauses
from course_utils.publishing.notebook import Notebook
from course_utils.publishing.slides import slides_of

COLOURS = HtmlFormatter(nowrap=True, style="sas")


def write_deck(lesson: Notebook, site: Path) -> None:
    """The deck shares its pictures with the lesson's page."""
    slides = slides_of(lesson)
    for block in (block for slide in slides for block in slide.blocks):
        if block.picture:
            block.picture.save_in(site / "_images")
    page = DECK.render(
        lesson=lesson,
        slides=slides,
        colours=Markup(COLOURS.get_style_defs(".code")),
        prose=_prose,
        inline=lambda text: Markup(RENDERER.renderInline(text)),
        equation=_equation,
        code_lines=_code_lines,
    )
    (site / "slides").mkdir(exist_ok=True)
    (site / "slides" / f"{lesson.path.stem}.html").write_text(page, encoding="utf-8")


def _prose(text: str) -> Markup:
    """A full stop or a comma stays on the line of the mathematics before it."""
    stopped = r'<span class="math">[^<]*</span>[.,:;?)]+'
    return Markup(re.sub(stopped, r'<span class="unbroken">\g<0></span>', RENDERER.render(text)))


def _maths(tex: str) -> Markup:
    return Markup(r'<span class="math">\({}\)</span>').format(tex)


def _equation(tex: str) -> Markup:
    parts = (_maths(rf"\displaystyle {clause}") for clause in clauses(tex))
    return Markup('<div class="equation">{}</div>').format(Markup().join(parts))


def _inline_code(code: str) -> Markup:
    """A call may wrap after its opening bracket."""
    return Markup("<code>{}</code>").format(Markup("<wbr>").join(re.split(r"(?<=\w\()", code)))


def _code_lines(code: str) -> list[tuple[int, Markup]]:
    """Each coloured line with its indent, under which it wraps."""
    coloured = highlight(code, PythonLexer(), COLOURS).split("\n")
    indents = [len(line) - len(line.lstrip()) for line in code.split("\n")]
    return list(zip(indents, map(Markup, coloured), strict=False))


def _rule(write: Callable[[str], Markup]) -> Callable[..., str]:
    def rule(_: Any, tokens: list[Token], index: int, *rest: Any) -> str:
        return str(write(tokens[index].content))

    return rule


RENDERER = markdown()
RULES: dict[str, Callable[[str], Markup]] = {
    "code_inline": _inline_code,
    "math_inline": _maths,
    "math_inline_double": _equation,
    "math_block": _equation,
}
# A link on a slide is only its words, and a picture within a sentence its alt text.
RULES |= {"link_open": escape, "link_close": escape, "image": escape}
for name, write in RULES.items():
    RENDERER.add_render_rule(name, _rule(write))
DECK = TEMPLATES.from_string((Path(__file__).parent / "deck.html").read_text(encoding="utf-8"))
