"""Puts a demo in a notebook: live for a person, and as a still picture for everyone else."""

from base64 import b64encode
from io import BytesIO
from pathlib import Path
from typing import Any

from anywidget import AnyWidget
from IPython.core.getipython import get_ipython
from IPython.display import display
from PIL import Image

from course_utils.demos.demo import Demo
from course_utils.demos.stage import Stage
from course_utils.pages import TEMPLATES
from course_utils.plots.style import show_image


class Screen(AnyWidget):
    """The browser sends its events only once the last picture has come, so none can queue up.

    It also keeps time for a demo that is playing: nothing runs here unless it is asked to.
    """

    _esm = Path(__file__).with_name("screen.js").read_text("utf-8")
    _css = Path(__file__).with_name("screen.css").read_text("utf-8")

    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self.stage = stage
        self.on_msg(self._answer)

    def _answer(self, _widget: Any, events: list[tuple[str, Any]], _buffers: Any) -> None:
        self.stage.handle(events)
        image, headline = self.stage.picture()
        self.send(self.stage.state() | {"headline": headline}, [_jpeg(image)])


def show(demo: Demo) -> None:
    if not _someone_is_there():
        demo.pose()
        show_image(Stage(demo, demo.still_dpi).picture()[0], demo.alt)
        return
    screen = Screen(Stage(demo))
    # A saved widget cannot be shown again, so a still is saved before it, to take its place.
    picture = b64encode(_jpeg(screen.stage.picture()[0])).decode()
    still = TEMPLATES.get_template("still.html").render(picture=picture, alt=demo.alt)
    display({"text/html": still, "text/plain": demo.alt}, raw=True)
    display(screen, exclude=["text/plain"])


def _someone_is_there() -> bool:
    """Programs that run a notebook unattended tell the kernel that nobody can type an answer."""
    kernel = getattr(get_ipython(), "kernel", None)
    return kernel is not None and kernel.get_parent()["content"].get("allow_stdin", False)


def _jpeg(image: Image.Image) -> bytes:
    packed = BytesIO()
    image.save(packed, "jpeg", quality=92, subsampling=0)  # several times as quick as PNG
    return packed.getvalue()
