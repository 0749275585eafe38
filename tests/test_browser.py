"""A student's first minutes, in real JupyterLab. Needs Chromium on the PATH."""

import pytest
from browsing import CHROMIUM, course_lab
from playwright.sync_api import expect

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
WRONG = "def softmax(z): return np.exp(z) / np.exp(z).sum()"
RIGHT = "def softmax(z): e = np.exp(z.T - z.max(axis=1)); return (e / e.sum(axis=0)).T"


@pytest.fixture
def lab(tmp_path):
    with course_lab(tmp_path, height=900) as page:
        yield page


def test_from_the_start_page_to_a_passing_softmax(lab, tmp_path):
    lab.get_by_role("heading", name="00 · Start here").wait_for()
    lab.screenshot(path=tmp_path / "start.png")
    lab.get_by_role("link", name="assignment 2").first.click()
    panel = lab.locator(".jp-NotebookPanel:not(.lm-mod-hidden)")
    panel.get_by_role("heading", name="Assignment 2").wait_for()
    lab.get_by_text("| Idle").wait_for()
    lab.get_by_role("menuitem", name="Run", exact=True).click()
    lab.get_by_text("Run All Cells", exact=True).click()
    panel.get_by_text("0 of 100 points so far.").wait_for()
    lab.screenshot(path=tmp_path / "blank.png")

    panel.locator(".jp-WindowedPanel-outer").last.evaluate("node => node.scrollTo(0, 600)")
    steps = [
        ("wrong", WRONG, "normalised over the whole batch"),
        ("right", RIGHT, "14 / 14 points"),
    ]
    for name, code, message in steps:
        panel.locator(".cm-content", has_text="def softmax").click()
        lab.keyboard.press("ControlOrMeta+a")
        lab.keyboard.insert_text(code)
        lab.keyboard.press("Shift+Enter")
        panel.locator(".cm-content", has_text='check("softmax"').click()
        lab.keyboard.press("ControlOrMeta+Enter")
        panel.get_by_text(message).scroll_into_view_if_needed()
        lab.screenshot(path=tmp_path / f"{name}.png")
        expect(panel.get_by_text(message)).to_be_visible()
