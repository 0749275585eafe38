"""Totals, and marks filled into the instructor's own Canvas and Moodle files."""

import shutil

import pytest
from support import notebook, worked
from term import WRONG, Course, read_csv, write, write_zip

from course_utils.errors import CourseError
from course_utils.grading.marks.returning import return_marks

RIGHT, FLAWED = notebook(*worked()), notebook(*worked(), WRONG)
EXPORT = (
    "\ufeffStudent,ID,SIS User ID,Section,Assignment 10 (6),Assignment 1 (7),a6: CNNs (8),Total\r\n"
    ",,,,,Manual Posting,,\r\n"
    "    Points Possible,,,,5.00,100.00,20.00,(read only)\r\n"
    '"Doe, Jane",1,007,"A ""1""\nB",4.50,{},{},=1+1\r\n'
    '"Roe, Ann",2,008,A,,{},,\r\n'
    '"Wu, Di",3,009,A,,55,,\r\n'
    "\r\n"
    '"Fox, Cy",4,010,A,,EX,,\r\n'
    '"Li, Bo",5,011,A,,{},,'
)
WORKSHEET = (
    '"Identifier","Full name","Email address","Status","Grade","Maximum Grade",'
    '"Last modified (submission)","Feedback comments"\n'
    '"Participant 11","Jo Li","a@x.edu","Submitted","{}","50.00",'
    '"Friday, 22 January 2027, 11:59 PM",""\n'
    '"Participant 12","Jo Li","b@x.edu","Submitted","{}","50.00",'
    '"Saturday, 23 January 2027, 12:10 AM","Hi"\n'
    '"Participant 13","Cy Fox","c@x.edu","No submission","","50.00","-",""\n'
)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("graded"))
    course.configure('roster = "canvas.csv"')
    write(course.folder / "canvas.csv", EXPORT.format("", "", '"1"', ""))
    files = {
        "doe_1_1": RIGHT,
        "roe_2_2": FLAWED,
        "wu_3_3": RIGHT,
        "fox_4_4": RIGHT,
        "new_9_5": RIGHT,
    }
    course.grade(write_zip(course.folder / "a1.zip", {f"{n}_hw.ipynb": files[n] for n in files}))
    course.mark(*(f"{student},q_diagnosis,7.5," for student in (1, 2, 4, 9)), "5,score,ex,Ill")
    other = write_zip(course.folder / "a6.zip", {"doe_1_9_hw.ipynb": notebook(*worked("a6"))})
    course.grade(other, name="a6")
    course.mark("1,q_detector,1,", name="a6")
    return course.folder


@pytest.fixture
def course(graded, tmp_path):
    return Course(shutil.copytree(graded, tmp_path / "course"))


def give_back(course, text, folder="marks"):
    export = write(course.folder / "export.csv", text)
    fillings = return_marks(course.folder / folder, export, course.settings)
    assert export.read_bytes() == text.encode()
    return (course.folder / folder / "upload.csv").read_bytes().decode(), fillings


def test_only_final_marks_go_into_canvas_s_file_and_no_other_byte_changes(course):
    filled, (first, second) = give_back(course, EXPORT.format("", "", '"1"', ""))
    assert filled == EXPORT.format("99.5", "18.6", '"91.5"', "EX")
    assert first.left_out == [
        ("3 Wu, Di", "awaiting_marking; its 55 stays"),
        ("4 Fox, Cy", "excused there"),
        ("9 new", "no one row fits them"),
    ]
    assert (first.scaled_to, second.scaled_to) == (None, 20)


def test_a_mark_that_was_corrected_in_canvas_stays(course):
    (first, _) = give_back(course, EXPORT.format("", "", "1", ""))[1]
    assert first.replaced == [("2 Roe, Ann", "1 → 91.5")]
    filled, (first, _) = give_back(course, EXPORT.format("97.00", "18.60", "1", "EX"))
    assert filled == EXPORT.format("97.00", "18.60", "91.5", "EX")
    assert first.left_out[0] == ("1 Doe, Jane", "changed there from 99.5 to 97, which stays")


@pytest.mark.parametrize("has_addresses", [True, False])
def test_moodle_s_namesakes_get_a_total_only_if_they_can_be_told_apart(tmp_path, has_addresses):
    course, settings = Course(tmp_path), ""
    for name, first, question in [("a1", "1", "q_diagnosis"), ("a6", "2", "q_detector")]:
        sheet = WORKSHEET.format("", "").replace("Participant 1", f"Participant {first}")
        write(tmp_path / f"{name}.csv", sheet)
        settings += f'[assignments.{name}]\nworksheet = "{name}.csv"\n' * has_addresses
        course.configure(settings)
        work = notebook(*worked(name))
        files = {f"Jo Li_{first}{n}_assignsubmission_file_a.ipynb": work for n in (1, 2)}
        course.grade(write_zip(tmp_path / f"{name}.zip", files), name=name)
        course.mark(f"{first}1,{question},8,", f"{first}2,{question},0,", name=name)
    return_marks(tmp_path / "marks", None, course.settings)
    totals = [row["total"] for row in read_csv(tmp_path / "marks" / "totals.csv")]
    assert totals == (["200", "184"] if has_addresses else [""] * 4)


def test_a_file_with_semicolons_gets_decimal_commas(course):
    text = "Marks\nStudent;ID;Section;HW one (7)\nPoints Possible;;;10,00\nDoe;1;A;{}\n"
    course.configure('[assignments.a1]\ncolumn = "hw ONE"')
    assert give_back(course, text.format(""), "marks/a1")[0] == text.format("9,95")


def test_totals_wait_for_what_is_unsettled(course):
    return_marks(course.folder / "marks", None, course.settings)
    assert [list(row.values()) for row in read_csv(course.folder / "marks" / "totals.csv")] == [
        ["1", "Doe, Jane", "99.5", "93", "192.5", "200"],
        ["2", "Roe, Ann", "91.5", "missing", "91.5", "200"],
        ["3", "Wu, Di", "awaiting_marking", "missing", "", "200"],
        ["4", "Fox, Cy", "99.5", "missing", "99.5", "200"],
        ["5", "Li, Bo", "excused", "missing", "0", "100"],
        ["9", "new", "99.5", "missing", "99.5", "200"],
    ]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("Assignment 1 (7)", "Reading for assignment 1 (7)", "no columns that look like a1's"),
        ("Assignment 10", "A1 redo", "2 columns that look like a1's"),
        ("100.00", "0.00", "worth no points"),
        ("Section", "Group", "no row of headings"),
    ],
)
def test_a_doubtful_file_is_refused(course, old, new, words):
    with pytest.raises(CourseError, match=words):
        give_back(course, EXPORT.format("", "", "", "").replace(old, new))
    assert not (course.folder / "marks" / "upload.csv").exists()


def test_marks_that_were_typed_and_not_taken_in_stop_a_return(course):
    course.fill("3", "q_diagnosis", mark="8")
    with pytest.raises(CourseError, match="first run `course mark"):
        return_marks(course.folder / "marks", None, course.settings)


def test_moodle_s_worksheet_tells_namesakes_apart_gives_times_and_takes_marks(tmp_path):
    course = Course(tmp_path)
    write(tmp_path / "sheet.csv", WORKSHEET.format("", ""))
    write(tmp_path / "roster.csv", "name,email\nJo Li,b@x.edu\nJo Li,a@x.edu\nCy Fox,c@x.edu\n")
    course.configure(
        'roster = "roster.csv"\ntime_zone = "Asia/Tokyo"\nlate_percent_per_day = 10\n'
        '[assignments.a1]\ndue = 2027-01-22\nworksheet = "sheet.csv"\ncolumn = "Bewertung"'
    )
    files = {f"Jo Li_{n}_assignsubmission_file/a.ipynb": w for n, w in [(11, RIGHT), (12, FLAWED)]}
    course.grade(write_zip(tmp_path / "moodle.zip", files))
    course.mark("11,q_diagnosis,8,", "b@x.edu,q_diagnosis,7,")
    assert give_back(course, WORKSHEET.format("", ""))[0] == WORKSHEET.format("50", "40.5")
    totals = {row["student"]: row["total"] for row in read_csv(tmp_path / "marks" / "totals.csv")}
    assert totals == {"a@x.edu": "100", "b@x.edu": "81", "c@x.edu": "0"}

    german = "ID,Name,E-Mail-Adresse,Status,Bewertung,Bestwertung\n"
    german += 'Teilnehmer/in12,Jo Li,b@x.edu,,{},"50,00"'
    assert give_back(course, german.format(""))[0] == german.format('"40,5"')
    with pytest.raises(CourseError, match="fit none of those graded"):
        give_back(course, WORKSHEET.format("", "").replace("Participant 1", "Participant 2"))

    write(tmp_path / "sheet.csv", WORKSHEET.format("", "").replace("Friday, 22", "Tuesday, 26"))
    course.grade(tmp_path / "moodle.zip")  # the old download, beside a fresh worksheet
    assert course.marks["Jo Li (11)"] == ("awaiting_marking", "100")
