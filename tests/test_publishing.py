"""`course publish`: what the site holds, and how it and its decks look in Chromium."""

import json
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from browsing import CHROMIUM
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import expect, sync_playwright
from support import ROOT, course

from course_utils.cli import publish as verb
from course_utils.errors import CourseError
from course_utils.publishing.folder import update_folder

LESSONS = [path.stem for path in sorted(ROOT.glob("notebooks/[0-9]*.ipynb"))]
OWN = "20 my lesson"
SECRET = "def secret(): return 'the whole of an answer that is private'"
SENTENCE = "A sentence that goes on for long enough to fill most of a line of a slide. "
OWN_TEXT = [
    "# 20 · Mine & <b>\n\nSee [the key](../solutions/b1.py) and [ours](01_perceptron.ipynb).",
    "Our ![logo](https://example.invalid/logo.png).\n\n![A check.](check.png)\n<!-- an aside -->",
    "## Too much\n\n" + f"- {SENTENCE * 2}\n" * 20,
    "| a | b |\n| - | - |\n" + f"| $x^2$ | {SENTENCE} |\n" * 30,
    "Take\n$$\n" + r" \qquad ".join([r"\frac{a + b + c + d}{e} = f + g"] * 7) + "\n$$\nfor $a$.",
    "```python\n" + "total = total + 1\n" * 50 + "```",
    f"**1.** Why?\n\n<details><summary>Answer</summary>\n\n{SENTENCE * 30}\n\n</details>",
]
# The edges of everything on the current slide, in the slide's own pixels.
FAULTS = """() => {
    const faults = [];
    for (const [index, slide] of Reveal.getSlides().entries()) {
        Reveal.slide(index, 0, 9);
        const say = fault => faults.push(`slide ${index + 1}: ${fault}`);
        const sheet = slide.querySelector(".sheet");
        const top = sheet.querySelector("h1, h2").getBoundingClientRect();
        const foot = sheet.querySelector("footer").getBoundingClientRect();
        if (top.top < 0 || top.bottom > foot.top) say("its title runs off");
        for (const node of sheet.querySelectorAll(".body *:not(svg *)")) {
            const box = node.getBoundingClientRect(), size = getComputedStyle(node).fontSize;
            if (!box.width) continue;
            if (box.left < 0 || box.right > 1280 || box.top < top.bottom || box.bottom > foot.top)
                say(`${node.tagName} runs off`);
            if (parseFloat(size) < 23) say(`${node.tagName} is set at ${size}`);
            if (node.matches("img") && !(node.naturalWidth && box.height >= 270))
                say(`a picture is ${box.height} high`);
            if (node.matches("svg") && box.width < 0.75 * node.width.baseVal.value)
                say("an equation is squeezed");
        }
    }
    return [...new Set(faults)];
}"""
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The whole course, with an instructor's own lesson that keeps to none of our habits."""
    own = tmp_path_factory.mktemp("own")
    for name in ("notebooks", "solutions", "docs"):
        (own / name).mkdir()
    for name in ("solutions/b1.py", "docs/private.md"):
        (own / name).write_text(SECRET)
    shutil.copy(ROOT / "docs/check.png", own / "notebooks")
    printed = new_output("stream", text="<script>alert(1)</script> ```\n")
    cells = [*map(new_markdown_cell, OWN_TEXT), new_code_cell("%time 1", outputs=[printed])]
    nbformat.write(new_notebook(cells=cells), own / f"notebooks/{OWN}.ipynb")
    folder = tmp_path_factory.mktemp("site")
    result = course("publish", folder, "--course", own)
    assert (result.returncode, result.stderr) == (0, "")
    assert f"{len(LESSONS) + 1} decks" in result.stdout
    return folder


@pytest.fixture(scope="module")
def pages(site):
    return {path: BeautifulSoup(path.read_bytes(), "html.parser") for path in site.rglob("*.html")}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as driver:
        flags = ["--disable-background-networking"]
        yield driver.chromium.launch(executable_path=CHROMIUM, args=flags)


@pytest.fixture
def address(request, site):
    """Where the site is opened: from its files, or from a server."""
    if getattr(request, "param", "file") == "file":
        yield site.as_uri()
        return
    handler = partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def page(browser, address):
    """A page that is refused whatever lies outside the site, and must not ask for it."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.route(
            lambda url: not url.startswith(address),
            lambda route: (faults.append(route.request.url), route.abort()),
        )
        context.on("weberror", lambda error: faults.append(error.error))
        yield context.new_page()
    assert not faults


def squeezed(text):
    return re.sub(r"\s+", "", text)


def text_of(path):
    text = path.read_text(encoding="utf-8", errors="replace")
    try:
        return "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
    except (ValueError, KeyError):  # no notebook, or one that is broken on purpose
        return text


def test_nothing_private_is_published(site, pages):
    patterns = ["solutions/*.*", "tests/answers/*.py", "examples/class/*.*"]
    files = [path for pattern in patterns for path in ROOT.glob(pattern)]
    public = [*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("assignments/*.ipynb")]
    known = squeezed("".join(map(text_of, public)))
    lines = {squeezed(line) for path in files for line in text_of(path).split("\n")}
    private = {line for line in lines if len(line) > 25 and line not in known} | {squeezed(SECRET)}
    # A mistake's message is public, since a check shows it.
    private = {line for line in private if not line.startswith(("@mistake", '"', "from"))}
    assert len(private) > 1000

    others = [path for path in site.rglob("*") if path.is_file() and path not in pages]
    others = [path for path in others if path.parent.name not in ("_images", "reveal", "mathjax")]
    texts = [*(page.get_text() for page in pages.values()), *map(text_of, others)]
    published = squeezed("".join(texts))
    assert [line for line in private if line in published] == []
    for name in ("notebooks/01_perceptron.ipynb", "assignments/a2_softmax.ipynb"):
        assert (site / name).read_bytes() == (ROOT / name).read_bytes()


def test_every_link_leads_somewhere_and_nothing_is_loaded_from_elsewhere(site, pages):
    ids = {
        path: {node["id"] for node in page.select("[id]")} | {""} for path, page in pages.items()
    }
    for path, page in pages.items():
        for node in page.select("[href], [src]"):
            target = urlsplit(node.get("href") or node.get("src", ""))
            if target.scheme:
                assert node.name == "a" or target.scheme == "data", (path, node)
                continue
            file = (path.parent / unquote(target.path)).resolve() if target.path else path
            assert file.is_file() and file.is_relative_to(site), (path, node)
            assert target.fragment in ids.get(file, {""}), (path, node)
    start = pages[site / "notebooks/00_start.html"].article
    assert start.find("a", string="assignment 2")["href"] == "../assignments/a2_softmax.html"
    assert pages[site / "index.html"].select_one('.sidebar-tree [href="docs/teaching.html"]')


@pytest.mark.parametrize("name", [*LESSONS, "gallery"])
def test_every_figure_is_shown_with_its_alt_text(site, pages, name):
    cells = nbformat.read(ROOT / f"notebooks/{name}.ipynb", 4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    alts = [o.metadata["image/png"]["alt"] for o in outputs if "image/png" in o.get("data", {})]
    assert [image["alt"] for image in pages[site / f"notebooks/{name}.html"]("img")] == alts
    if name != "gallery":
        shown = [image["alt"] for image in pages[site / f"slides/{name}.html"]("img")]
        assert list(dict.fromkeys(shown)) == alts


def test_printed_text_stays_text(site, pages):
    article = pages[site / f"notebooks/{OWN}.html"].article
    assert "<script>alert(1)</script> ```" in article.get_text()
    assert not article("script") and "an aside" not in str(article)


@needs_chromium
@pytest.mark.parametrize("name", [*LESSONS, OWN])
def test_every_slide_fits_legibly_with_its_equations_typeset(page, address, name):
    page.goto(f"{address}/slides/{name}.html")
    page.wait_for_selector(".reveal.ready")
    assert page.evaluate(FAULTS) == []
    assert page.locator(".math svg").count() >= page.locator(".math").count()
    assert page.locator("[data-mml-node=merror], [data-mml-node=mtext][fill=red]").count() == 0
    assert "$" not in "".join(page.locator(".sheet").all_text_contents())


@needs_chromium
@pytest.mark.parametrize("address", ["file", "server"], indirect=True)
def test_a_reader_searches_reads_and_presents(page, address):
    page.goto(f"{address}/index.html")
    page.get_by_placeholder("Search").fill("Lambert")
    page.keyboard.press("Enter")
    page.locator("#search-results").get_by_role("link", name="12 · Data augmentation").first.click()
    expect(page.locator("div.math svg").first).to_be_visible()
    expect(page.locator(".math:not(:has(svg)), [data-mml-node=merror]")).to_have_count(0)

    page.get_by_role("link", name="Slides", exact=True).click()
    page.wait_for_selector(".reveal.ready")
    with page.expect_popup() as speaker:
        page.keyboard.press("s")
    expect(speaker.value.locator(".speaker-controls-notes")).to_contain_text("You need")

    page.evaluate("Reveal.slide(Reveal.getSlides().findIndex(s => s.querySelector('.fragment')))")
    current = speaker.value.frame_locator("#current-slide iframe")
    expect(current.locator("section.present h2")).to_have_text("Question 1")
    answer = page.locator(".present .sheet .answer")
    expect(answer).to_be_hidden()
    page.locator(".present .sheet h2").click()
    expect(answer).to_be_visible()


def fresh(folder, **files):
    for name, text in files.items():
        (folder / "sub").mkdir(parents=True, exist_ok=True)
        (folder / "sub" / name).write_text(text)
    return folder


def contents(folder):
    return {path.name: path.read_text() for path in (folder / "sub").iterdir()}


def test_publishing_again_replaces_and_removes_only_its_own_files(tmp_path):
    out = fresh(tmp_path / "out", mine="mine")
    update_folder(out, fresh(tmp_path / "first", kept="1", gone="1", edited="1"))
    fresh(out, edited="mine")
    update_folder(out, fresh(tmp_path / "second", kept="2"))
    assert contents(out) == {"mine": "mine", "kept": "2", "edited": "mine"}


@pytest.mark.parametrize("was_published", [False, True])
def test_a_file_in_the_way_stops_publishing_before_anything_changes(tmp_path, was_published):
    out = tmp_path / "out"
    if was_published:
        update_folder(out, fresh(tmp_path / "first", index="1"))
    fresh(out, index="mine")
    with pytest.raises(CourseError, match=r"would overwrite .*index"):
        update_folder(out, fresh(tmp_path / "second", about="2", index="2"))
    assert contents(out) == {"index": "mine"}


def test_a_broken_notebook_is_named(tmp_path):
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "notebooks/00_broken.ipynb").write_text("{")
    result = course("publish", tmp_path / "site", "--course", tmp_path)
    assert result.stderr.count("\n") == 1 and "00_broken.ipynb is not a readable" in result.stderr
    assert not (tmp_path / "site").exists()


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(verb, "find_spec", lambda name: name != "furo")
    with pytest.raises(CourseError, match="site extra"):
        verb.publish(tmp_path)
