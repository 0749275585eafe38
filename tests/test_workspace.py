import pytest

from course_utils import material
from course_utils.authoring.workspace import LEDGER, fill_workspace
from course_utils.errors import CourseError

LESSON, TASK = "notebooks/01.ipynb", "assignments/a1.ipynb"


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setattr(material, "ROOT", tmp_path / "course")
    for name in (LESSON, TASK, "assignments/a1.py", "solutions/a1.ipynb"):
        (tmp_path / "course" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "course" / name).write_text("first edition")
    return tmp_path / "course"


@pytest.fixture
def mine(root, tmp_path):
    assert fill_workspace(tmp_path / "mine").copied == [LESSON, TASK]
    (tmp_path / "mine" / TASK).write_text("my work")
    return tmp_path / "mine"


def test_running_again_keeps_edits_and_restores_what_is_missing(root, mine):
    (mine / LESSON).unlink()
    changes = fill_workspace(mine)
    assert (changes.copied, changes.newer_versions) == ([LESSON], [])
    assert (mine / TASK).read_text() == "my work"
    assert not (mine / "solutions").exists()


def test_a_new_edition_updates_untouched_files_and_goes_beside_edited_ones(root, mine):
    for name in (LESSON, TASK):
        (root / name).write_text("second edition")
    (beside,) = fill_workspace(mine).newer_versions
    assert (mine / LESSON).read_text() == (mine / beside).read_text() == "second edition"
    (mine / beside).write_text("more of my work")
    assert fill_workspace(mine).newer_versions == []
    assert [(mine / name).read_text() for name in (TASK, beside)] == ["my work", "more of my work"]


@pytest.mark.parametrize("ledger", ["", "[1]", "{}"])
def test_edits_survive_a_damaged_ledger(root, mine, ledger):
    (mine / LEDGER).write_text(ledger)
    for _ in range(2):
        fill_workspace(mine)
    assert (mine / TASK).read_text() == "my work"


def test_the_originals_are_no_workspace(root):
    with pytest.raises(CourseError, match="originals"):
        fill_workspace(root)
