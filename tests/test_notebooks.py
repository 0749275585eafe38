"""What is stored in the notebooks. Running them is nbval's job."""

import re

import nbformat
import pytest
from support import ROOT

from course_utils import demos

LESSONS = sorted(ROOT.glob("notebooks/[0-9]*.ipynb"))
GALLERY = ROOT / "notebooks" / "gallery.ipynb"
STORED = [*LESSONS, GALLERY, *sorted(ROOT.glob("solutions/*.ipynb"))]


def cells(path, kind):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == kind]


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_outputs_come_from_one_clean_run(path):
    assert "jupyter.widget" not in path.read_text("utf-8")
    code = cells(path, "code")
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    for output in (output for cell in code for output in cell.outputs):
        assert output.output_type != "error" and output.get("name") != "stderr"
        text = output.get("text") or output.get("data", {}).get("text/plain", "")
        assert not re.search(r"/(home|root|tmp|Users)/|site-packages|\x08|\r| at 0x", text), text
        if "image/png" in output.get("data", {}):
            assert len(output.metadata["image/png"]["alt"]) > 20


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_has_its_opening_and_its_close(path):
    text = "\n".join(cell.source for cell in cells(path, "markdown"))
    parts = ["You will be able to", "You need", "Time", "Predict", "## Recap", "## Sources"]
    assert [part for part in [*parts, "<details>"] if part not in text] == []


@pytest.mark.parametrize(
    "path",
    [*LESSONS, GALLERY, *sorted(ROOT.glob("assignments/*.ipynb"))],
    ids=lambda path: path.stem,
)
def test_links_lead_to_notebooks_in_the_workspace(path):
    text = "\n".join(cell.source for cell in cells(path, "markdown"))
    for target in re.findall(r"\]\(((?!http)[\w./]+\.\w+)[)#]", text):
        assert (path.parent / target).exists() and target.endswith(".ipynb"), target


def test_the_start_page_links_to_everything():
    text = "\n".join(cell.source for cell in cells(LESSONS[0], "markdown"))
    everything = [*LESSONS[1:], GALLERY, *ROOT.glob("assignments/*.ipynb")]
    assert [path.name for path in everything if f"{path.name})" not in text] == []


@pytest.mark.parametrize("demo", demos.__all__)
def test_a_demo_has_a_still_in_one_lesson_and_in_the_gallery(demo):
    def stills(paths):
        code = [cell for path in paths for cell in cells(path, "code")]
        return [[*o.data] for c in code if c.source == f"demos.{demo}()" for o in c.outputs]

    assert stills(LESSONS) == stills([GALLERY]) == [["image/png", "text/plain"]]


def test_the_stored_notebooks_stay_small():
    assert sum(path.stat().st_size for path in STORED) < 12_000_000
