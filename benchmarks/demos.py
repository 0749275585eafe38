"""How soon each demo starts and answers, in JupyterLab: `python benchmarks/demos.py`.

A start runs from the key press that runs the cell to the first live picture, in a new kernel that
has run only `from course_utils import demos`. An answer runs from a control's event to its picture
being decoded. Both are timed in the browser, which shares the cores. Run it on an idle machine.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from course_utils import demos

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from browsing import LiveDemo, course_lab, run_cell

STOPWATCH = """() => {
    window.times = [];
    let began;
    for (const kind of ["keydown", "input", "change", "pointerdown", "click"])
        addEventListener(kind, event => began = event.timeStamp, true);
    document.addEventListener("load", async ({target}) => {
        if (!began || !target.matches?.(".demo > img")) return;
        const since = began;
        began = null;
        await target.decode().catch(() => {});
        window.times.push(performance.now() - since);
    }, true);
}"""
PLACES = [(0.08, 0.4), (0.15, 0.5), (0.2, 0.6), (0.25, 0.45)]  # where every demo's handles are


def actions(demo: LiveDemo):
    """Every option of every control, sliders at both ends and left high, where most is drawn."""
    for button in demo.root.locator(".demo-button").all():
        yield button.click
    for slider in demo.root.locator("[type=range]").all():
        for key in ("Home", "ArrowRight", "End", "ArrowLeft"):
            if key != "Home" or slider.input_value() != "0":
                yield lambda slider=slider, key=key: slider.press(key)
    for select in demo.root.locator("select").all():
        for index in range(select.locator("option").count()):
            yield lambda select=select, index=index: select.select_option(index=index)
    for weight in demo.root.locator("[type=number]").all():
        yield lambda weight=weight: weight.fill("3")
    if demo.picture.evaluate("image => image.style.touchAction"):
        for place in PLACES:
            yield lambda place=place: demo.drag(place)


def restart(page) -> None:
    page.get_by_role("menuitem", name="Kernel", exact=True).click()
    page.get_by_text("Restart Kernel…", exact=True).click()
    with page.expect_response("**/restart*"):
        page.get_by_role("button", name="Confirm Kernel Restart").click()
    page.get_by_text("| Idle").wait_for()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, course_lab(Path(folder), "gallery") as page:
        page.get_by_text("| Idle").wait_for()
        page.evaluate(STOPWATCH)
        print("| demo | start (s) | answers | median (ms) | slowest (ms) |\n" + "| --- " * 5 + "|")
        for name in sys.argv[1:] or demos.__all__:
            restart(page)
            run_cell(page, "from course_utils import demos").get_by_text("[1]:").wait_for()
            demo = LiveDemo(page, name)
            demo.centre()
            for action in actions(demo):
                action()
                demo.settle()
                page.wait_for_timeout(50)
            start, *answers = page.evaluate("window.times.splice(0)")
            figures = f"{statistics.median(answers):.0f} | {max(answers):.0f}"
            print(f"| {name} | {start / 1000:.1f} | {len(answers)} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
