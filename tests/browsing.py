"""Real JupyterLab in headless Chromium, for the browser tests and benchmarks/demos.py."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright
from support import COURSE

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE = 60_000  # milliseconds


@contextmanager
def course_lab(folder, notebook=None, height=720):
    """A page showing what `course lab` opens in `folder`, or else one of the lessons."""
    names = ["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTERLAB_WORKSPACES_DIR"]
    env = os.environ | {name: str(folder / name) for name in names}
    command = [COURSE, "lab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    with subprocess.Popen(
        command, cwd=folder, env=env, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            found = (re.search(r"http://127\.0\.0\.1\S+token=\w+", line) for line in server.stderr)
            address = next(filter(None, found))[0]
            with sync_playwright() as driver:
                flags = ["--disable-background-networking"]
                browser = driver.chromium.launch(executable_path=CHROMIUM, args=flags)
                page = browser.new_page(viewport={"width": 1280, "height": height})
                page.set_default_timeout(PATIENCE)
                page.goto(address.replace("00_start", notebook or "00_start"))
                page.add_style_tag(content=".Toastify { display: none }")  # an offer of news
                yield page
                page.screenshot(path=folder / "last.png")
        finally:
            server.terminate()
            server.communicate()


def run_cell(page, code):
    """Run the cell that holds `code`, and return it."""
    cell = page.locator(".jp-CodeCell", has_text=code)
    cell.locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+Enter")
    return cell


class LiveDemo:
    """One of the gallery's demos, freshly started."""

    def __init__(self, page, name):
        self.page = page
        self.root = run_cell(page, f"demos.{name}()").locator(".demo")
        self.picture = self.root.locator("img")
        self.root.wait_for()
        self.settle()

    def settle(self):
        expect(self.root).to_have_attribute("aria-busy", "false", timeout=PATIENCE)

    def centre(self):
        self.root.evaluate("node => node.scrollIntoView({block: 'center'})")
        self.picture.hover()  # waits until the page has stopped moving

    @property
    def headline(self):
        self.settle()
        return self.picture.get_attribute("alt")

    def await_headline(self, pattern):
        expect(self.picture).to_have_attribute("alt", re.compile(pattern), timeout=PATIENCE)

    def pixels(self):
        self.settle()
        return self.picture.evaluate(
            """async image => {
                const bytes = await (await fetch(image.src)).arrayBuffer();
                return new Uint8Array(await crypto.subtle.digest("SHA-1", bytes)).join();
            }"""
        )

    def control(self, label):
        return self.root.get_by_label(label, exact=True)

    def press(self, text):
        self.root.get_by_role("button", name=text, exact=True).click()

    def drag(self, *places, steps=6):
        """With the mouse, through `places` in shares of the picture from its top left."""
        self.centre()
        box, mouse = self.picture.bounding_box(), self.page.mouse
        path = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in places]
        mouse.move(*path[0])
        mouse.down()
        for place in path[1:]:
            mouse.move(*place, steps=steps)
        mouse.up()
