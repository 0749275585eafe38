"""Cutting a paragraph into points that can be read without the rest of it.

A point is always a run of whole, consecutive sentences, in the author's words. It starts at a
sentence that leans on no earlier one, or at the top of a paragraph that follows its subject.
"""

import re

# A full stop within mathematics, code, a link, emphasis or brackets ends no sentence.
UNBROKEN = re.compile(
    r"\$[^$]+\$|`[^`]+`|\[[^\]]*\]\([^)]*\)|\*\*.+?\*\*|\*[^*]+\*|\([^()]*\)|\"[^\"]*\""
    r"|\b(?:e\.g|i\.e|et al|vs|cf|Fig|Dr)\."
)
LEANING_START = re.compile(
    r"(That|So|But|And|Or|Nor|Yet|Then|Thus|Hence|Both|Either|Neither|Next|Even|Otherwise|First"
    r"|Second|Third|Finally|Still|Ours|Several|Others|Another|Not|No,|Yes|At last|Only (the|then)"
    r"|Here(?! (is|are))|Each (of|\w+s)|All (four|three|five|of)|For (example|instance)"
    r"|In (words|return|short|other|fact|all)|On the (left|right|other)"
    r"|There (are|is) (\w+\.|a (catch|way|second))"
    r"|The (first|second|third|others?|last|rest|two|three|former|latter|result|catch|trick|price"
    r"|answer|reason|cure|remedy|way out|difference|cause|sum|next|middle|left|right|same))\b"
)
LEANING_WORD = re.compile(
    r"^(\S+ ){0,5}\W*(it|its|they|them|their|there(?! (is|are))|then|also|still)\b"
    r"|^(From|With|In|On|For|At|By|After)\b[^.:;]*?, (it|they)\b"
    r"|\b(th(is|ese)(?! (lesson|course))|those(?! (that|of|who|in|with))|such(?! (as|that))"
    r"|(of|for|with|from|to|do|does|apply|in|test|by|about|on|at|than|will|if) that|instead(?! of)"
    r"|the (\w+ )?one|too[.,:]|as well(?! as)|again|above[.,]|likewise|n?either[.,]|both[.,]"
    r"|therefore|thus|however|the same (way|trick|idea|argument|method))(?!\w)",
    re.IGNORECASE,
)
# These steer a reader through the notebook, and say nothing to a hall.
SIGNPOST = re.compile(
    r"^\W*(Now|Let us|Look|Here (is|are)|To (see|test|watch|check|find out)|First we|Next)\b"
    r"|\b([Ww]e (shall|will|now|turn|can)|let us|(the|The|this|This) (\w+ )?(cell|assertion)s?"
    r"|below[.,]|[Aa]ssignment)|[?:]\W*$"
)
BOLD = re.compile(r"\*\*(.+?)\*\*")
TERSE = 45  # characters, below which a sentence seldom stands alone


def split(paragraph: str) -> list[str]:
    masked = UNBROKEN.sub(_mask, paragraph)
    cuts = [gap.end() for gap in re.finditer(r"[.?!] +(?=[^a-z∎])", masked)]
    return [paragraph[a:b].strip() for a, b in zip([0, *cuts], [*cuts, None], strict=True)]


def _mask(span: re.Match[str]) -> str:
    ends_sentence = re.search(r"[.?!](\*+|\))$", span[0])
    return "X" * (len(span[0]) - 1) + ("." if ends_sentence else "X")


def length(*texts: str) -> int:
    """Roughly how many characters wide some Markdown is, once it is typeset."""
    text = re.sub(r"\]\([^)]*\)|\*+|\[", "", " ".join(texts))
    text = re.sub(r"`([^`]+)`", lambda code: "x" * round(1.2 * len(code[1])), text)
    return len(re.sub(r"\$([^$]+)\$", lambda maths: "x" * symbols(maths[1]), text))


def symbols(tex: str) -> int:
    """Roughly how many characters wide an equation is."""
    unseen = r"\\(math\w+|text|operatorname|boldsymbol|left|right|hat|tilde|bar|[dt]?frac)\b"
    tex = re.sub(r"[{}^_ ]", "", re.sub(r"\\[a-zA-Z]+", "xx", re.sub(unseen, "", tex)))
    return round(1.1 * len(tex) + 1.5 * len(re.findall(r"[=+-]", tex)))


def is_question(sentence: str) -> bool:
    return sentence.rstrip("*").endswith("?")


def is_statement(sentence: str) -> bool:
    """As against a question, or words that run on into a list or an equation."""
    return sentence.rstrip('*)"').endswith((".", "!", "∎"))


def leans(sentence: str) -> bool:
    """Whether it needs what came before. In doubt it does, which only makes a point longer."""
    words = re.sub(r"\$[^$]+\$|`[^`]+`", "X", sentence).replace("*", "").lstrip("[")
    if BOLD.fullmatch(sentence) and is_question(sentence):
        return False  # it opens a topic
    return not words[:1].isupper() or bool(LEANING_START.match(words) or LEANING_WORD.search(words))


def starts(sentences: list[str]) -> list[int]:
    """Where a point may begin. Further down, "the" or a reply also refers to something."""

    def refers(before: str, sentence: str) -> bool:
        is_definite = re.match(r"(The|Each|Our) (?!\*\*)", sentence)
        return bool(is_definite or is_question(before) or length(sentence) < TERSE)

    pairs = enumerate(zip(["", *sentences], sentences, strict=False))
    return [i for i, (before, s) in pairs if not leans(s) and not (i and refers(before, s))]


def opening(sentences: list[str], room: int) -> list[str]:
    """The first sentence, and as many more as fit: further, for a key term or a curt start."""
    count = 1
    for last, sentence in enumerate(sentences[1:], start=1):
        if SIGNPOST.search(sentence):
            break
        is_wanted = BOLD.search(sentence) or length(*sentences[:last]) < 70
        is_herald = length(sentence) < TERSE and last + 1 < len(sentences)  # of what is cut
        fits = length(*sentences[: last + 1]) <= room + 85 * bool(is_wanted)
        if fits and (is_wanted or not is_herald):
            count = last + 1
    return sentences[:count]


def closing(sentences: list[str], room: int) -> list[str]:
    """The last sentence with all that it leans on, and as much more as fits the room."""
    places = starts(sentences) or [0]
    return sentences[next((i for i in places if length(*sentences[i:]) <= room), places[-1]) :]


def key_points(sentences: list[str], shown: int, room: int) -> list[list[str]]:
    """The runs round what is in bold past the first `shown` sentences, or else the first run."""
    spans: list[range] = []
    for last, sentence in enumerate(sentences):
        done = spans[-1].stop if spans else shown
        if last < done or not BOLD.search(sentence) or is_question(sentence):
            continue
        first = last + 1 - len(closing(sentences[: last + 1], room))
        if first < done:  # repeat as little as will do
            first = max((i for i in range(last + 1) if not leans(sentences[i])), default=0)
        if leans(sentences[first]) or length(*sentences[first : last + 1]) > 2 * room:
            continue
        stop = max(last + 1, first + len(opening(sentences[first:], room)))
        spans.append(range(spans.pop().start if spans and first <= done else first, stop))
    if not spans and not shown and sentences and not leans(sentences[0]):
        run = opening(sentences, room)
        return [run] if length(*run) > 2 * TERSE and not SIGNPOST.search(run[-1]) else []
    is_topic = spans and spans[0].start and not (shown or leans(sentences[0]))
    if is_topic and not SIGNPOST.search(sentences[0]):
        spans.insert(0, range(1))
    return [sentences[span.start : span.stop] for span in spans]


def further_captions(sentences: list[str], shown: int, room: int) -> list[range]:
    """The short runs round what is in bold, which may refer to a picture that is still in view."""
    spans: list[range] = []
    for last, sentence in enumerate(sentences):
        done = spans[-1].stop if spans else shown
        first = max((i for i in range(last + 1) if not leans(sentences[i])), default=0)
        if last >= done and BOLD.search(sentence) and length(*sentences[first : last + 1]) <= room:
            spans.append(range(first, max(last + 1, first + len(opening(sentences[first:], 160)))))
    return spans


def lines(run: list[str]) -> list[str]:
    """A run set out with a sentence to a bullet, or two where one is terse or leans."""
    found: list[str] = []
    for sentence in run:
        is_terse = found and min(length(found[-1]), length(sentence)) < TERSE
        if is_terse or (found and leans(sentence) and length(found[-1], sentence) < 240):
            found[-1] += f" {sentence}"
        else:
            found.append(sentence)
    return found


def topics(text: str) -> set[str]:
    """The stems of its longer words, less the commonest."""
    common = "that this with from each than then they thei ther what when whic have into only were"
    return {word[:4] for word in re.findall(r"[a-z]{4,}", text.lower())} - set(common.split())
