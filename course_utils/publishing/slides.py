"""What goes on each slide of a lesson's deck, and what stays in the speaker notes.

Pictures, equations, tables, code and printed results are the exhibits. A paragraph gives its first
sentences to the exhibit above it, its last to the exhibit below it, and what it has in bold to a
slide of points.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile

from course_utils.publishing import fitting, sentences
from course_utils.publishing.blocks import NOTHING, NUMBERED, PREDICT, Block, blocks_of
from course_utils.publishing.listings import with_listings
from course_utils.publishing.notebook import Notebook

LABEL = re.compile(r"\*\*(Predict|Try it)\b")
LED_IN = ("equation", "table", "bullet", "quote", "code", "printout")
CAPTION, POINT, SETTING = 165, 250, 340  # characters


@dataclass
class Slide:
    kind: str  # its class in static/deck.css
    title: str
    blocks: list[Block] = field(default_factory=list)
    notes: list[Block] = field(default_factory=list)


def slides_of(lesson: Notebook) -> list[Slide]:
    front, *sections = _sections(list(blocks_of(lesson)))
    slides = [Slide("title", lesson.title, notes=[*front]), *_goals(front)]
    if len(slides) == 1 or not sections:  # otherwise the rest of the front is only the set-up
        _Section(slides, Block("heading", lesson.title), front).walk()
    for heading, *blocks in sections:
        if heading.text == "Sources":
            onward = [_unlabelled(b) for b in blocks if b.text.startswith("**Next:")]
            slides += [Slide("points", "Next", [block]) for block in onward]
            slides[-1].notes += blocks
        elif heading.text == "Recap":
            slides.append(Slide("recap", heading.text, with_listings(blocks, ""), [*blocks]))
        else:
            _Section(slides, heading, blocks).walk()
    return [
        replace(slide, blocks=page, kind=_layout(slide.kind, page))
        for slide in slides
        for page in fitting.paginate([block for block in slide.blocks if block.kind != "cell"])
    ]


def _layout(kind: str, blocks: list[Block]) -> str:
    """A few words are set large when alone, and beside a picture that needs the slide's height."""
    if sentences.length(*(block.text for block in blocks if not block.picture)) > 300:
        return kind
    if kind == "picture" and fitting.is_larger_beside(blocks):
        return "beside"
    return "statement" if kind == "points" and len(blocks) == 1 else kind


def _sections(blocks: list[Block]) -> list[list[Block]]:
    sections: list[list[Block]] = [[]]
    for block in blocks:
        if block.kind == "heading":
            sections.append([])
        sections[-1].append(block)
    return sections


def _goals(blocks: list[Block]) -> Iterator[Slide]:
    for index, block in enumerate(blocks):
        if block.text.startswith("**You will be able to"):
            goals = takewhile(lambda b: b.kind == "bullet", blocks[index + 1 :])
            yield Slide("goals", "You will be able to", list(goals), blocks[index:])


def _unlabelled(block: Block) -> Block:
    text = re.sub(r"^\*\*\w+[.:]\*\* *", "", block.text)
    return replace(block, text=re.sub(r"^\[?[a-z]", lambda first: first[0].upper(), text))


def _point(run: list[str]) -> list[Block]:
    return [Block("paragraph", " ".join(run))] if run else []


def _joined(blocks: list[Block]) -> list[Block]:
    """A paragraph that leans on the one before it becomes a part of that one."""
    joined: list[Block] = []
    for before, block in zip([NOTHING, *blocks], blocks, strict=False):
        first = sentences.split(block.text)[0]
        is_prose = all(b.kind == "paragraph" and not LABEL.match(b.text) for b in (before, block))
        runs_on = sentences.length(first) < sentences.TERSE and not sentences.is_statement(first)
        if is_prose and not sentences.is_question(first) and (sentences.leans(first) or runs_on):
            joined[-1] = replace(block, text=f"{joined[-1].text} {block.text}")
        else:
            joined.append(block)
    return joined


class _Section:
    """Walks the blocks under one heading, and adds their slides to a deck."""

    def __init__(self, slides: list[Slide], heading: Block, blocks: list[Block]) -> None:
        self.title = heading.text
        self.blocks = _joined(with_listings(blocks, self.title))  # those still to come
        self.slides = slides
        self.open: Slide | None = None  # the slide whose exhibit came just before
        self.lead: list[Block] = []  # what introduces the next exhibit
        self.asked: list[Block] = []  # a prediction that awaits its answer
        self.notes: list[Block] = []  # prose since the last slide
        if heading.marker in ("h1", "h2"):
            first = sentences.split(self._next().text)[0]
            is_asked = self._next().kind == "paragraph" and sentences.is_question(first)
            question = _point([first.replace("**", "")] * is_asked)
            self.slides.append(Slide("section", self.title, question, blocks[:1]))

    def walk(self) -> None:
        while self.blocks:
            self._take(self.blocks.pop(0))
        self.slides[-1].notes += self.notes

    def _next(self) -> Block:
        return self.blocks[0] if self.blocks else NOTHING

    def _take(self, block: Block) -> None:
        kinds = [b.kind for b in self.blocks]
        if "answer" in kinds and (NUMBERED.match(block.text) or kinds[0] == "answer"):
            self._question(block, kinds.index("answer") + 1)
        elif block.kind == "paragraph" and PREDICT.match(block.text):
            self._predict(block)
        elif block.text.startswith("**Try it"):  # a demo's instructions
            self.notes.append(block)
        elif block.kind == "paragraph":
            self._paragraph(block)
        elif block.marker == "demo":
            still = [self.blocks.pop(0)] if kinds[:1] == ["picture"] else []
            self._add("demo", [*still, block], f"Demo · {self.title}")
            self.open = None
        elif block.kind == "cell" or (block.kind == "printout" and not self._is_evidence(block)):
            self.open, self.lead = None, []
            self.notes.append(block)
        else:
            self._exhibit(block)

    def _add(self, kind: str, blocks: list[Block], title: str = "") -> Slide:
        self.open = Slide(kind, title or self.title, blocks, self.notes)
        self.slides.append(self.open)
        self.lead, self.notes = [], []
        return self.open

    def _question(self, first: Block, count: int) -> None:
        rest, self.blocks = self.blocks[:count], self.blocks[count:]
        number = NUMBERED.match(first.text)
        first = replace(first, text=first.text[number.end() :] if number else first.text)
        self.notes.append(rest[-1])
        self._add("question", [first, *rest], f"Question {number[1]}" if number else "Question")
        self.open = None

    def _predict(self, block: Block) -> None:
        prompt = replace(_unlabelled(block), marker="ask")
        code = list(takewhile(lambda b: b.marker == "asked", self.blocks))
        self.blocks = self.blocks[len(code) :]
        setting = self._setting(prompt)
        if self._next().kind == "code" and not self._next().marker:  # not between it and its answer
            self.lead = []
            self._exhibit(self.blocks.pop(0))
        self.notes.append(block)
        while setting and not fitting.fits([*setting, prompt, *code]):
            setting = setting[1:]
        self._add("predict", [*setting, prompt, *code], f"Predict · {self.title}")
        said = sentences.split(prompt.text)
        last = max((i for i, s in enumerate(said) if sentences.is_question(s)), default=0)
        recalled = Block("prompt", " ".join(sentences.closing(said[: last + 1], CAPTION)))
        self.asked, self.open = [recalled, *code], None

    def _setting(self, prompt: Block) -> list[Block]:
        """The words that lead to a prediction, under the equation or table that they follow."""
        has_moved_on = any(block.kind == "cell" for block in self.notes)
        last = [] if has_moved_on else self.slides[-1].blocks
        exhibit = [block for block in last if block.kind in ("equation", "table")][-1:]
        comment = [block for block in last[-1:] if exhibit and block.kind == "paragraph"]
        return exhibit + (self.lead or comment * sentences.leans(prompt.text))

    def _is_evidence(self, printout: Block) -> bool:
        """A log, a table too wide for its columns, or a remark in passing is for the notes."""
        lines = printout.text.split("\n")
        is_narrow = len(lines) < 4 or max(map(len, lines)) <= fitting.COLUMNS
        is_aside = self._next().kind == "picture" and 1 < len(lines) < 5
        is_with_code = self.open and _belongs(self.open, printout, [])
        is_explained = self.asked or self.lead or is_with_code or self._next().kind != "cell"
        return bool(is_narrow and len(lines) <= 14 and is_explained and not is_aside)

    def _exhibit(self, block: Block) -> None:
        asked = self.asked if block.kind in ("picture", "printout") else []
        if (slide := self.open) and not self.lead and _belongs(slide, block, asked):
            slide.blocks = [b for b in asked[:1] if b not in slide.blocks] + [*slide.blocks, block]
            slide.kind = "picture" if block.kind == "picture" else slide.kind
        else:
            lead = asked[: 1 if block.kind == "picture" else None] or self.lead
            has_room = block.kind == "equation" or fitting.fits([*lead, block])
            slide = self._add(block.kind, [*lead, block] if has_room else [block])
        if block.kind == "picture" and not self._is_discussed(block):
            slide.blocks += _point([block.text] if block.text else [])
            self.open = None
        if asked and self._next().kind != "picture":
            self.asked = []

    def _is_discussed(self, picture: Block) -> bool:
        """Whether the next paragraph opens by saying something of the picture."""
        text = self._next().text
        if self._next().kind != "paragraph" or PREDICT.match(text):
            return False
        first = sentences.split(text)[0]
        shared = sentences.topics(text) & sentences.topics(f"{picture.text} {picture.marker}")
        is_related = (shared or sentences.leans(first)) and not sentences.SIGNPOST.search(first)
        is_about_it = is_related or self.asked or not picture.text
        return sentences.is_statement(first) and bool(is_about_it)

    def _paragraph(self, block: Block) -> None:
        said, above, below = sentences.split(block.text), self.open, self._next()
        if above and above.blocks[-1].kind == "code" and not sentences.leans(said[0]):
            above = None  # the prose has moved on
        shown = _comment(above, said, must_lead=below.kind == "equation") if above else 0
        lead = _lead(said, shown, below)
        if above and above.kind != "picture" and not _runs_on(above, said):
            shown = min(shown, len(said) - len(lead))  # so that nothing is said twice
        if above and shown:
            above.blocks += _point(said[:shown])
            above.notes.append(block)
            if above.kind == "picture":
                spare = len(lead) or 2 * (below.kind == "picture")  # these are about what is next
                shown = self._dwell(above, said[: len(said) - spare], shown)
        elif above and [b.kind for b in above.blocks] == ["printout"]:
            self.notes += self.slides.pop().notes + above.blocks  # nothing explains it after all
        if lead or not shown:
            self.notes.append(block)
        # One sentence may lead from one exhibit to the next.
        self.open = above if shown == len(said) and below.kind in ("equation", "code") else None
        for run in sentences.key_points(said[: len(said) - len(lead)], shown, POINT):
            self._bullets(run, block)
        self.lead = _point(lead)

    def _dwell(self, slide: Slide, said: list[str], shown: int) -> int:
        """Keep a picture in view for each further point about it, and count the sentences used."""
        if not fitting.fits(slide.blocks):
            slide.notes += [block for block in slide.blocks if block.kind == "printout"]
            slide.blocks = [block for block in slide.blocks if block.kind != "printout"]
        pictures = [block for block in slide.blocks if block.picture]
        for span in sentences.further_captions(said, shown, POINT + 50):
            caption, shown = _point(said[span.start : span.stop]), span.stop
            self.slides.append(Slide("picture", self.title, pictures + caption, [*slide.notes]))
        return shown

    def _bullets(self, run: list[str], paragraph: Block) -> None:
        bullets = [Block("bullet", line) for line in sentences.lines(run)]
        last = self.slides[-1]
        has_room = len(last.blocks + bullets) <= 4 and fitting.fits(last.blocks + bullets)
        if not has_room or (last.kind, last.title) != ("points", self.title):
            self.slides.append(Slide("points", self.title))
        self.slides[-1].blocks += bullets
        self.slides[-1].notes += [*self.notes, paragraph]
        self.open, self.notes = None, []


def _comment(slide: Slide, said: list[str], must_lead: bool) -> int:
    """How many of a paragraph's first sentences go under the exhibit that they follow."""
    last, runs_on = slide.blocks[-1], _runs_on(slide, said)
    is_comment = sentences.is_statement(said[0]) and last.kind not in ("bullet", "quote")
    is_aside = last.kind != "picture" and sentences.SIGNPOST.search(said[0])
    if not runs_on and (not is_comment or is_aside):
        return 0
    free = said[:-1] if must_lead and len(said) > 1 else said
    rooms = [POINT] * (last.kind == "printout") + [CAPTION, 0]
    heads = (sentences.opening(free, room) for room in rooms)
    needed = said[:1] if runs_on or last.kind == "picture" else []
    return len(next((h for h in heads if fitting.fits([*slide.blocks, *_point(h)])), needed))


def _runs_on(slide: Slide, said: list[str]) -> bool:
    """Whether a paragraph ends the sentence that an equation is a part of."""
    return slide.blocks[-1].kind == "equation" and not re.match(r"[A-Z*(]", said[0])


def _lead(said: list[str], shown: int, below: Block) -> list[str]:
    """The end of a paragraph, where it introduces what is below it."""
    is_asking = bool(PREDICT.match(below.text))
    if not (is_asking or below.kind in LED_IN) or shown == len(said):
        return []
    if is_asking and shown and not sentences.leans(_unlabelled(below).text):
        return []  # the paragraph is about the last experiment
    room = SETTING if is_asking else POINT
    most = room + (50 if below.kind == "code" else 150)
    safe = [i for i in sentences.starts(said) if i >= shown]
    fair = [i for i in range(shown, len(said)) if not sentences.leans(said[i])]
    for places, limit in ((safe, room), (safe[-1:], most), (fair, room)):
        for start in places:
            if sentences.length(*said[start:]) <= limit:
                return said[start:]
    return sentences.closing(said, 0) if below.kind == "equation" else []


def _belongs(slide: Slide, block: Block, asked: list[Block]) -> bool:
    """Whether an exhibit shares the slide of the one just before it."""
    last, kinds = slide.blocks[-1], [b.kind for b in slide.blocks]
    match last.kind, block.kind:
        case ("bullet", "bullet") | ("paragraph", "equation"):
            return "picture" not in kinds
        case "printout", "picture":
            return "\n" not in last.text and not {"code", "paragraph"} & set(kinds)
        case "equation" | "paragraph", "code":
            return slide.kind == "equation" and fitting.fits([*slide.blocks, block])
        case "code", "printout":
            return fitting.fits([*asked[:1], *slide.blocks, block])
    return False
