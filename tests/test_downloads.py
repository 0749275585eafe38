"""Learning systems' downloads and rosters: the right student for each file."""

import pytest
from support import notebook, worked
from term import write, write_zip

from course_utils.checks.assignment import find_assignment
from course_utils.errors import CourseError
from course_utils.grading.files import find_files
from course_utils.grading.lms.origin import CANVAS, GRADESCOPE, MOODLE, Origin
from course_utils.grading.lms.roster import read_roster
from course_utils.grading.students import find_submissions

A1 = "a1_perceptron.ipynb"
GRADESCOPE_RECORD = """---
submission_1:
  :submitters:
  - :name: Ada Lovelace
    :sid: 007
    :email: ada@example.edu
  - :name: Bo Li
    :sid:
    :email: bo@example.edu
  :created_at: !ruby/object:Time 2027-01-23 05:10:00.123456000 Z
  :score: 0.0
submission_2:
  :submitters:
  - :name: "=Cy"
    :sid: '12'
  :created_at: 2027-01-22 20:00:00.000000000 -08:00
"""
DOWNLOADS = {
    "Canvas": {
        "123": "doejane_123_456_a1_perceptron-1.ipynb",
        "124": "doejane_LATE_124_457_a1_perceptron.ipynb",
        "9": "李雷_9_12_my_2_3_work.ipynb",
        "77": "team1_77_500_hw-0b5f6a1e-88c1-4d7e-9a51-2f0c8e1b7c33.ipynb",
        "78": "roeann_78_text.html",
    },
    "Canvas, anonymous": {
        "anon_aB3x9": "anon_aB3x9_4_hw.ipynb",
        "anon_5": "LATE_anon_5_6_hw.ipynb",
    },
    "Moodle": {
        "Jane Doe (11)": f"Jane Doe_11_assignsubmission_file/{A1}",
        "Jane Doe (12)": "Jane Doe_12_assignsubmission_file_/deep/hw.ipynb",
        "Zoë O_Neil (13)": "Zoe\u0308 O_Neil_13_assignsubmission_file_hw_1_2_x.ipynb",
        "Participant (14)": f"Participant_14_assignsubmission_file/{A1}",
    },
    "nbgrader": {"ada": "submitted/ada/ps1/p.ipynb", "007": "submitted/007/ps1/p.ipynb"},
    "names like Canvas's": {
        "ada_2027_1_hw": "ada_2027_1_hw.ipynb",
        "bo_2027_1_hw": "bo_2027_1_hw.ipynb",
    },
    "more of those": {"hw_1_2_ada": "hw_1_2_ada.ipynb", "hw_1_2_bo": "hw_1_2_bo.ipynb"},
    "any folder called submitted": {"ada": f"submitted/x/ada/{A1}", "bo": f"submitted/x/bo/{A1}"},
}


def collect(*paths):
    files = [file for path in paths for file in find_files(path, records=True)]
    return {s.student: s for s in find_submissions(files, find_assignment("a1"))}


@pytest.fixture(params=["zip", "folder"])
def download(request, tmp_path):
    def make(members):
        if request.param == "zip":
            return write_zip(tmp_path / "download.zip", members)
        for name, content in members.items():
            write(tmp_path / "download" / name, content)
        return tmp_path / "download"

    return make


@pytest.mark.parametrize("layout", DOWNLOADS)
def test_each_file_goes_to_its_student(download, layout):
    found = collect(download({name: name for name in DOWNLOADS[layout].values()}))
    assert {student: s.file.read().decode() for student, s in found.items()} == DOWNLOADS[layout]


def test_canvas_s_latest_upload_counts_and_tells_lateness(download):
    work = notebook(*worked())
    names = ["doe_LATE_1_100_hw-1.ipynb", "doe_LATE_1_99_hw.ipynb", "roe_2_98_hw.ipynb"]
    found = collect(download(dict.fromkeys(names, work) | {"doe_LATE_1_101_notes.pdf": ""}))
    assert (found["1"].file.path.name, found["1"].origin.late) == (names[0], True)
    assert names[1] in found["1"].note and found["2"].origin.late is False


def test_a_name_inside_an_upload_cannot_claim_another_student(download, tmp_path):
    inner = {"roe_2_999_hw.ipynb": "doe's", "Roe_2_assignsubmission_file/hw.ipynb": "doe's"}
    packed = write_zip(tmp_path / "inner.zip", inner).read_bytes()
    found = collect(download({"doe_1_5_work.zip": packed, "roe_2_6_hw.ipynb": "roe's"}))
    assert {student: s.file.read() for student, s in found.items()} == {
        "1": b"doe's",
        "2": b"roe's",
    }


def test_gradescope_s_export_gives_groups_ids_and_times(download):
    members = {f"export/submission_{n}/{A1}": str(n) for n in (1, 2)}
    members["export/submission_metadata.yml"] = GRADESCOPE_RECORD
    members["export/submission_2/submission_metadata.yml"] = "[ a student's own"
    found = {
        student: (s.file.read(), s.origin.name, s.origin.handed_in)
        for student, s in collect(download(members)).items()
    }
    assert found == {
        "007": (b"1", "Ada Lovelace", "2027-01-23T05:10:00.123456+00:00"),
        "bo@example.edu": (b"1", "Bo Li", "2027-01-23T05:10:00.123456+00:00"),
        "12": (b"2", "=Cy", "2027-01-22T20:00:00-08:00"),
    }


def test_a_damaged_gradescope_record_is_refused(download):
    with pytest.raises(CourseError, match="yml is damaged"):
        collect(download({f"submission_1/{A1}": "", "submission_metadata.yml": "a: [b"}))


@pytest.mark.parametrize(
    ("stamp", "expected"),
    [
        ("2027-01-22 23:58:00.5 America/New_York\n", "2027-01-22T23:58:00.500000-05:00"),
        ("2027-01-22 23:58:00 UTC", "2027-01-22T23:58:00+00:00"),
        ("2027-01-22T23:58:00", "2027-01-22T23:58:00+00:00"),
        ("2027-01-22 23:58:00 Mars/Olympus", ""),
        ("yesterday", ""),
    ],
)
def test_nbgrader_s_tree_gives_this_assignment_and_its_time(download, stamp, expected):
    members = {f"submitted/ada/a1/{A1}": "", "submitted/ada/a1/timestamp.txt": stamp}
    members |= {f"submitted/{who}/a2/a2_softmax.ipynb": "" for who in ("ada", "bo")}
    (ada,) = collect(download(members)).values()
    assert (ada.student, ada.note, ada.origin.handed_in) == ("ada", "", expected)


ROSTERS = {
    "clean": "id,name\n007,Ada Lovelace\n12,Zoë Li\n",
    "semicolons and a BOM": "\ufeffID;NAME\r\n007;Ada Lovelace\r\n12;Zoë Li\r\n",
    "a title and blank rows": "Class\n\n,\nStudent ID,Full name\n\n007,Ada Lovelace\n,\n12,Zoë Li",
    "a title like a heading": "Student\nid\tname\n007\tAda Lovelace\n12\tZoë Li\n",
    "sep line and padding": "sep=;\nId ;Name;;\n007 ; Ada  Lovelace;;\n12;Zoë Li;;\n",
    "two name columns": "Last name,First name,SID\nLovelace,Ada,007\nLi,Zoë,12\n",
    "two sections": "id,name,group\n007,Ada Lovelace,x\n12,Zoë Li,x\n007,Ada Lovelace,y\n",
}


@pytest.mark.parametrize("form", ROSTERS)
def test_a_roster_reads_alike_however_it_was_saved(tmp_path, form):
    people = read_roster(write(tmp_path / "roster.csv", ROSTERS[form])).people
    assert [(p.student, p.name) for p in people] == [("007", "Ada Lovelace"), ("12", "Zoë Li")]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("007,Ada\n", "no row of headings"),
        ("id,name\n", "lists no students"),
        ("id,name\n1,Ada\n1,Bo\n", "Rows 2 and 3 .* the id 1 to two people"),
        ("id,name\n1.23457E+11,Ada\n", "row 2 .* rounded the id"),
        ("id,name\n1,Lovelace, Ada\n", "Row 2 .* more cells"),
        ('id,name\n1,"Ada\n2,Bo\n', "Row 2 .* quotes"),
        ("id,name,ID\n1,Ada,2\n", "two columns headed"),
        ("id,name\n1,Zoë\n".encode("cp1252"), "CSV UTF-8"),
        ("id\n" + "1\n" * 11_000_000, "limit of 20 MB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_roster_is_refused_with_the_cause(tmp_path, content, words):
    with pytest.raises(CourseError, match=words):
        read_roster(write(tmp_path / "roster.csv", content))


def plain(stem):
    return Origin(ids=[stem], name=stem)


LIST = "id,name,email\n007,Ada Lovelace,al@x.edu\n12,Zoë Li,\n13,Jane Doe,jd@x.edu\n14,Jane Doe,\n"
EXPORT = (
    'Student,ID,SIS User ID,Section\n Points Possible,,,\n"Doe, Jane",1,2,x\n"Roe, Ann",2,3,x\n'
)


@pytest.mark.parametrize(
    ("roster", "origins", "expected"),
    [
        (
            LIST,
            [plain("7"), plain("AL"), plain("li_zoe"), plain("nobody")],
            ["007", "007", "12", None],
        ),
        (LIST, [plain("jane doe"), Origin(MOODLE, "5", ["JD@x.edu"], "Jane Doe")], [None, "13"]),
        (LIST, [Origin(CANVAS, "900", name="lovelaceada")], ["007"]),
        (LIST, [Origin(CANVAS, "12", name="lovelaceada")], [None]),  # the id says Zoë
        (LIST, [Origin(MOODLE, n, name="Zoë Li") for n in ("5", "6")], [None, None]),
        (
            EXPORT,
            [Origin(CANVAS, "2", name="team1"), Origin(CANVAS, "8", name="doejane")],
            ["2", None],
        ),
        (EXPORT, [Origin(GRADESCOPE, ids=["2"]), plain("1"), plain("2")], ["1", "1", None]),
    ],
)
def test_a_file_is_matched_only_where_there_is_no_doubt(tmp_path, roster, origins, expected):
    people = read_roster(write(tmp_path / "roster.csv", roster)).match(origins)
    assert [person and person.student for person in people] == expected
