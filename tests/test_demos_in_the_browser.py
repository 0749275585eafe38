"""Every demo in the gallery, driven in real JupyterLab. One server and kernel serve them all."""

import pytest
from browsing import CHROMIUM, LiveDemo, course_lab, run_cell
from handwriting import DIGITS, on_the_picture
from playwright.sync_api import expect

from course_utils import demos

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
# A drag for each demo that takes one, in shares of its picture from the top left.
DRAGS = {
    "perceptron": [(0.15, 0.7), (0.3, 0.3)],
    "playground": [(0.068, 0.43)],
    "softmax_scores": [(0.1, 0.45), (0.1, 0.7)],
    "optimizer_race": [(0.2, 0.3), (0.45, 0.8)],
    "sliding_kernel": [(0.1, 0.4), (0.25, 0.7)],
    "draw_a_digit": [(0.05, 0.3), (0.1, 0.35), (0.05, 0.5)],
}


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with course_lab(tmp_path_factory.mktemp("gallery"), "gallery") as page:
        page.get_by_text("| Idle").wait_for()
        expect(page.locator(".jp-RenderedImage img")).to_have_count(len(demos.__all__))
        run_cell(page, "from course_utils import demos")
        yield page


def operate(control):
    if control.evaluate("node => node.tagName") == "SELECT":
        control.select_option(index=0 if control.evaluate("node => node.selectedIndex") else 1)
    elif control.get_attribute("type") == "number":
        control.fill("3")
    else:
        control.press(
            "ArrowLeft" if control.input_value() == control.get_attribute("max") else "ArrowRight"
        )


@pytest.mark.parametrize("name", demos.__all__)
def test_every_control_changes_the_picture(page, name):
    demo = LiveDemo(page, name)
    demo.centre()
    expect(demo.root).to_be_in_viewport(ratio=0.99)
    expect(
        page.locator(".jp-CodeCell", has=page.locator(".demo")).locator("img:visible")
    ).to_have_count(page.locator(".demo").count())

    def changes(action, *args):
        before = demo.pixels()
        action(*args)
        return demo.pixels() != before

    if name in DRAGS:
        assert changes(demo.drag, *DRAGS[name])
    for control in demo.root.locator("input, select").all():
        if (label := control.get_attribute("aria-label")) not in ("Rate", "L2 penalty"):
            assert changes(operate, control), label  # those two act only through training
    for button in demo.root.locator(".demo-button").all():
        if name == "draw_a_digit":
            demo.drag(*DRAGS[name])
        assert changes(button.click), button.inner_text()
    for button in demo.root.locator(".demo-play").all():
        before = demo.pixels()
        button.click()
        assert any(demo.pixels() != before or page.wait_for_timeout(50) for _ in range(200))
        button.evaluate("node => node.textContent === 'Pause' && node.click()")


def test_the_playground_learns_unless_its_rate_or_penalty_forbids(page):
    demo = LiveDemo(page, "playground")
    demo.press("Train")
    demo.await_headline(r"(9\d|100)% in validation")
    demo.control("L2 penalty").press("End")
    demo.await_headline(r"[45]\d% in validation")
    demo.control("Activation").select_option("none")
    demo.control("L2 penalty").press("Home")
    demo.control("Rate").press("End")
    demo.await_headline("blown up")
    expect(demo.root.locator(".demo-play")).to_have_text("Train")


def test_a_demo_that_is_out_of_sight_rests(page):
    demo = LiveDemo(page, "playground")
    demo.centre()
    demo.press("Train")
    demo.await_headline(r"Epoch [1-9]")
    page.get_by_role("heading", name="Augmentations").scroll_into_view_if_needed()
    page.wait_for_timeout(1000)
    resting = demo.headline
    page.wait_for_timeout(700)
    assert demo.headline == resting
    demo.centre()
    expect(demo.picture).not_to_have_attribute("alt", resting)
    demo.press("Pause")


def test_a_fast_drag_draws_only_its_first_and_last_values(page):
    demo = LiveDemo(page, "bias_and_variance")
    demo.root.evaluate(
        """root => {
            window.pictures = 0;
            new MutationObserver(changes => window.pictures += changes.length)
                .observe(root.querySelector("img"), {attributeFilter: ["src"]});
            const slider = root.querySelector("input");
            for (slider.value = 2; ; slider.value++) {
                slider.dispatchEvent(new Event("input"));
                if (slider.value === slider.max) break;
            }
        }"""
    )
    demo.settle()
    assert page.evaluate("window.pictures") == 2
    expect(demo.control("Degree")).to_have_attribute("aria-valuetext", "15")


@pytest.mark.parametrize(
    ("digit", "size", "centre"),
    [(7, 0.7, (0.5, 0.5)), (7, 0.25, (0.8, 0.2)), (4, 0.95, (0.5, 0.5)), (2, 0.4, (0.3, 0.7))],
)
def test_a_digit_drawn_with_the_mouse_is_read(page, digit, size, centre):
    demo = LiveDemo(page, "draw_a_digit")
    for stroke in DIGITS[digit]:
        demo.drag(*on_the_picture(stroke, size, centre), steps=3)
    assert demo.headline.startswith(f"LeNet reads {digit} ")


def test_a_saved_demo_reopens_as_a_still(page):
    """This restarts the kernel, so it comes last."""
    page.get_by_role("menuitem", name="Edit", exact=True).click()
    page.get_by_text("Clear Outputs of All Cells", exact=True).click()  # so that it is trusted
    demo = LiveDemo(page, "perceptron")
    with page.expect_response(
        lambda response: response.request.method == "PUT" and "gallery" in response.url
    ):
        page.locator('[data-command="docmanager:save"]').first.click()
    page.get_by_role("menuitem", name="Kernel", exact=True).click()
    page.get_by_text("Restart Kernel…", exact=True).click()
    with page.expect_response("**/restart*"):
        page.get_by_role("button", name="Confirm Kernel Restart").click()
    demo.press("Step")
    page.get_by_text("Waiting for the kernel").wait_for()

    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    error = page.get_by_text("model not found")
    error.wait_for(state="attached")
    expect(error).to_be_hidden()
    expect(page.get_by_alt_text("A perceptron's line across")).to_be_visible()
