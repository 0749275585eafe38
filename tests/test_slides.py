"""What a lesson's slides say."""

import re

import pytest
from support import ROOT

from course_utils.publishing import sentences
from course_utils.publishing.blocks import blocks_of
from course_utils.publishing.listings import taught_code
from course_utils.publishing.notebook import Code, Notebook, Picture, Printout, Prose, read_notebook
from course_utils.publishing.slides import slides_of

LESSONS = sorted(ROOT.glob("notebooks/[0-9]*.ipynb"))
FIGURE = Picture(b"<svg/>", ".svg", "A falling loss.")


def outline(*parts):
    slides = slides_of(Notebook(ROOT, "Title", [Prose("## Section"), *parts]))
    return [(slide.kind, [block.text for block in slide.blocks]) for slide in slides[2:]]


def test_sentences_do_not_end_inside_mathematics_code_or_brackets():
    said = ["Take $a. B$, e.g. One.", "**Why? Ask.**", "(It is `x. Y`. Quite.)", "$x$ is 0.5 ∎"]
    assert sentences.split(" ".join(said)) == said


def test_a_term_comes_with_the_sentence_that_it_leans_on():
    aside = "Networks have a long history, " + "and a longer one " * 12 + "than most."
    point = "A large network can fit the noise in its training examples. This is **overfitting**."
    assert outline(Prose(f"{aside} {point}")) == [("points", [aside, point])]
    assert outline(Prose(point.replace(" This", "\n\nThis"))) == [("statement", [point])]


def test_a_point_that_leans_on_nothing_in_view_stays_in_the_notes():
    assert outline(Code("x = 1"), Prose("This is why we **regularise**.")) == []


def test_an_equation_keeps_the_whole_of_its_sentence():
    assert outline(Prose("The score is\n$$\nz = wx\n$$\nwhere $w$ is the weight.")) == [
        ("equation", ["The score is", "z = wx", "where $w$ is the weight."])
    ]


def test_a_prediction_comes_before_the_picture_and_is_recalled_above_it():
    parts = Prose("**Predict.** Will it fall?"), Code("plots.show()"), FIGURE, Prose("It does.")
    assert outline(*parts) == [
        ("predict", ["Will it fall?"]),
        ("picture", ["Will it fall?", FIGURE.alt, "It does."]),
    ]


def test_a_prediction_has_its_equation_in_view():
    lesson = Prose("Take\n$$\nw = 2\n$$\n**Predict.** What is $w^2$?")
    assert outline(lesson)[-1] == ("predict", ["w = 2", "What is $w^2$?"])


def test_a_picture_that_the_prose_passes_over_is_captioned_by_its_alt_text():
    assert outline(Code("plots.show()"), FIGURE, Prose("Keras came later.")) == [
        ("picture", [FIGURE.alt, FIGURE.alt])
    ]


def test_a_demo_shows_its_still_and_its_line():
    cell = Code("from course_utils import demos\n\ndemos.bumps()")
    assert outline(cell, FIGURE) == [("demo", [FIGURE.alt, "demos.bumps()"])]


def test_a_log_is_no_evidence():
    assert outline(Prose("We train."), Code("fit()"), Printout("epoch\n" * 40)) == []


def test_taught_code_leaves_out_drawing_printing_and_checking():
    cell = "import keras\n\ndef f(x):\n    print(x)\n    return x\n\nassert f(1)\nplots.lines(f)"
    assert taught_code(cell, "", follows_equation=True) == "def f(x):\n    return x"
    assert taught_code(cell, "", follows_equation=False) == ""


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_deck_follows_its_lesson(path):
    lesson = read_notebook(path)
    blocks, slides = list(blocks_of(lesson)), slides_of(lesson)
    shown = [block for slide in slides if slide.kind != "predict" for block in slide.blocks]
    kinds = [slide.kind for slide in slides]
    assert kinds[:2] == ["title", "goals"] and "recap" in kinds
    assert kinds.count("predict") == sum(b.text.startswith("**Predict") for b in blocks)
    assert kinds.count("demo") == sum(b.kind == "cell" and "demos." in b.text for b in blocks)
    for kind in ("equation", "answer"):
        assert [b for b in shown if b.kind == kind] == [b for b in blocks if b.kind == kind]

    # No prose is lost, and a point is made of the lesson's whole sentences.
    kept = " ".join(block.text for slide in slides for block in slide.blocks + slide.notes)
    said = [s for b in blocks if b.kind == "paragraph" for s in sentences.split(b.text)]
    assert [s for s in said if s not in kept and not re.fullmatch(r"\*\*\d+\.\*\*", s)] == []
    for slide in slides:
        for block, following in zip(slide.blocks, [*slide.blocks[1:], None], strict=False):
            if block.kind == "paragraph" and not following:
                assert re.search(r"[.?!∎][*)\"]*$", block.text), block.text
        if slide.kind in ("points", "statement") and slide.title != "Next":
            assert not sentences.leans(sentences.split(slide.blocks[0].text)[0]), slide.blocks[0]


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_the_teaching_guide_times_real_sections_to_fill_a_lecture(path):
    guide = (ROOT / "docs/teaching.md").read_text(encoding="utf-8")
    entry = " ".join(guide.split(f"\n## {path.name[:2]} · ")[1].replace("*", "").split())
    timing = entry.partition("Timing.")[2].partition("Demo.")[0]
    headings = [block.text for block in blocks_of(read_notebook(path)) if block.marker == "h2"]
    for heading in headings[: headings.index("Recap")]:
        assert heading in timing
    assert sum(map(int, re.findall(r"(\d+)(?: ·|\.)", timing))) == 70
