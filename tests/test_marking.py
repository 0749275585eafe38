"""A person's marks, overrides and lateness, and how they last through regrades."""

import json
import shutil
from datetime import datetime

import pytest
from support import TRUST, notebook, rows, submit, worked
from support import course as run
from term import WRONG, Course, read_csv, write, write_csv, write_zip

from course_utils.authoring.build import build
from course_utils.authoring.scaffold import start
from course_utils.checks.assignment import find_assignment
from course_utils.errors import CourseError
from course_utils.grading.limits import Limits
from course_utils.grading.lms.origin import Origin
from course_utils.grading.marks.lateness import days_late

WAITING = {"007": ("awaiting_marking", "92"), "bo": ("awaiting_marking", "84")}
REWRITTEN = "def q_diagnosis(): return '=1+1 <script>other words</script>'"
POLICY = """time_zone = "America/New_York"
late_percent_per_day = 10
[assignments.a1]
due = "2027-01-22 23:59"
"""


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("graded"))
    submit(course.folder / "class" / "007.ipynb", *worked())
    submit(course.folder / "class" / "bo.ipynb", *worked(), WRONG)
    course.grade(course.folder / "class")
    return course.folder


@pytest.fixture
def course(graded, tmp_path):
    return Course(shutil.copytree(graded, tmp_path / "course"))


def test_the_folder_s_sheet_takes_marks_and_comments(course):
    assert course.marks == WAITING and "Two points each" in course.page("answers")
    course.fill("007", "q_diagnosis", mark="6.5", comment="-2: <b>why</b>?\nSee me.")
    assert (course.mark(), course.mark()) == (1, 0)
    assert course.marks == WAITING | {"007": ("graded", "98.5")}
    assert "-2: &lt;b&gt;why&lt;/b&gt;?\nSee me." in course.page("feedback/007")
    assert "Two points each" not in course.page("feedback/007")
    assert read_csv(course.sheet)[0]["comment"].startswith("'-2")
    assert "1 of 2 still to mark" in course.page("answers")
    course.fill("007", "q_diagnosis", mark="")
    assert (course.mark(), course.marks) == (1, WAITING)


SHEETS = {
    "clean": "student,item,mark\n007,q_diagnosis,6.5\nbo,q_diagnosis,0\n",
    "semicolons": "\ufeffStudent;Item;MARK\r\n007;q_diagnosis;6,5\r\nBO;Q_Diagnosis;0,00\r\n",
    "a title": 'a1, marks\n\nmark,item,student,\n,,,\n"6,5",q_diagnosis,7,\n0,q_diagnosis, bo',
    "tabs": "student\titem\tmark\tmine\n'007\tq_diagnosis\t6.50E+00\tx\nbo\tq_diagnosis\t-0\t\n",
}


@pytest.mark.parametrize("form", SHEETS)
def test_a_sheet_reads_alike_however_it_was_saved(course, form):
    assert course.mark("", header=SHEETS[form]) == 2
    assert course.marks == {"007": ("graded", "98.5"), "bo": ("graded", "84")}


def test_each_faulty_row_is_reported_and_nothing_changes(course):
    faults = {
        "cy,q_diagnosis,3,": "no student “cy”",
        "bo,q_diagnosis,9,": "9 is out of range",
        "bo,q_diagnosis,-1,": "-1 is out of range",
        "bo,q_diagnosis,nan,": "not a number",
        "bo,q_diagnosis,07.05.2027,": "not a number",
        'bo,q_diagnosis,"1,000",': "decimals or thousands",
        "bo,q_essay,3,": "no item “q_essay”",
        "bo,sigmoid,8,": "needs a reason",
        "bo,sigmoid,EX,Ill": "not a number",
        "007,q_diagnosis,4,": "row 2 marks the same thing differently",
    }
    with pytest.raises(CourseError) as caught:
        course.mark("007,q_diagnosis,5,", *faults)
    lines = str(caught.value).splitlines()[1:]
    for number, (line, words) in enumerate(zip(lines, faults.values(), strict=True), 3):
        assert line.startswith(f"  row {number}: ") and words in line
    course.grade()
    assert course.marks == WAITING


def test_ids_that_differ_only_in_zeros_are_never_confused(course):
    course.grade(submit(course.folder / "7.ipynb", *worked(), WRONG))
    with pytest.raises(CourseError, match="“7” may be 007 or 7"):
        course.mark("7,q_diagnosis,1,")
    course.fill("7", "q_diagnosis", mark="1")
    records = read_csv(course.sheet)
    records[0] |= {"student": "7", "mark": "8"}  # as a spreadsheet saves 007
    write_csv(course.sheet, records)
    course.mark()
    assert (course.marks["007"][1], course.marks["7"][1]) == ("100", "85")


def test_marks_and_overrides_survive_a_regrade_without_the_files(course):
    course.mark("007,q_diagnosis,8,", "bo,q_diagnosis,2,", "bo,sigmoid,4,Half for the working")
    expected = {"007": ("graded", "100"), "bo": ("graded", "90")}
    shutil.rmtree(course.folder / "class")
    course.grade(limits=Limits(time_factor=2))
    assert course.marks == expected and "Half for the working" in course.page("feedback/bo")
    course.mark("bo,sigmoid,clear,")
    assert course.marks["bo"] == ("graded", "86")


def test_new_work_keeps_only_the_marks_that_still_describe_it(course):
    course.mark("007,q_diagnosis,8,", "bo,q_diagnosis,2,", "bo,sigmoid,4,Half")
    stale = write(course.folder / "stale.csv", course.sheet.read_bytes())
    submit(course.folder / "class" / "007.ipynb", *worked(), REWRITTEN)
    submit(course.folder / "class" / "bo.ipynb", *worked(), "# mended")
    course.grade(course.folder / "class")
    assert course.marks == {"007": ("awaiting_marking", "92"), "bo": ("awaiting_marking", "86")}
    assert "&lt;script&gt;other" in course.page("answers")
    with pytest.raises(CourseError, match="007 has handed in other work"):
        course.mark("", header=stale.read_text("utf-8"))
    course.fill("bo", "sigmoid", mark="clear")
    course.mark()
    assert course.marks["bo"] == ("graded", "94")


def test_grading_leaves_a_half_filled_sheet_alone(course):
    course.fill("bo", "q_diagnosis", mark="3")
    course.grade(submit(course.folder / "cy.ipynb", *worked()))
    course.mark("007,q_diagnosis,8,")
    assert course.mark() == 1
    assert [row["mark"] for row in read_csv(course.sheet)] == ["8", "3", ""]


def test_two_markers_copies_do_not_undo_each_other(course):
    blank = course.sheet.read_bytes()
    for student, mark in [("007", "5"), ("bo", "6")]:
        write(course.sheet, blank)
        course.fill(student, "q_diagnosis", mark=mark)
        course.mark()
    assert course.marks == {"007": ("graded", "97"), "bo": ("graded", "90")}
    earlier = course.sheet.read_text("utf-8")
    course.mark("bo,q_diagnosis,7,")
    blank_row = blank.decode().replace("bo,,q_diagnosis,,8,,", "bo,,q_diagnosis,{},8,{},")
    for copy in (earlier, blank_row.format(6, ""), blank_row.format("", "A comment")):
        with pytest.raises(CourseError, match="row 3: this was changed to “7”"):
            course.mark("", header=copy)


def test_a_score_for_no_file_outlasts_the_roster(course):
    write(course.folder / "roster.csv", 'Student,ID,Section\n"Fox, Cy",8,A\n"Wu, Di",9,A\n')
    course.configure('roster = "roster.csv"')
    course.mark("8,score,EX,Ill", "9,score,100,In a group")
    write(course.folder / "roster.csv", "id,name\nc17,Cy Fox\n")
    course.grade()
    assert course.marks == WAITING | {"8": ("excused", ""), "9": ("graded", "100")}
    assert course.mark() == 0
    course.mark("9,score,remove,", "bo,score,Remove,")
    assert course.marks == {"007": WAITING["007"], "8": ("excused", "")}


def test_a_score_above_the_new_maximum_awaits_a_person(course):
    write(course.folder / "roster.csv", "id\n9\n")
    course.configure('roster = "roster.csv"')
    course.mark("9,score,100,In a group")
    start(course.folder, "a1")
    scheme = course.folder / "assignments" / "a1_perceptron.py"
    write(scheme, scheme.read_text("utf-8").replace('"values", 5', '"values", 3'))
    build(find_assignment("a1", course.folder))
    assert course.grade().changes == ["007: 92 → 90"]
    assert course.marks["9"] == ("awaiting_marking", "")


def test_leaving_a_group_moves_no_mark(tmp_path):
    def export(*members):
        record = {"submission_1": {":submitters": [{":sid": member} for member in members]}}
        files = {"submission_metadata.yml": json.dumps(record)}
        return write_zip(tmp_path / "a1.zip", files | {"submission_1/a.ipynb": notebook(*worked())})

    course = Course(tmp_path)
    course.grade(export("ann", "bob"))
    course.mark("bob,score,0,Took no part")
    course.grade(export("ann"))
    assert course.marks == {"ann": ("awaiting_marking", "92"), "bob": ("graded", "0")}


def test_the_wrong_download_is_undone_by_the_right_one(tmp_path):
    course = Course(tmp_path)
    right = write_zip(tmp_path / "a1.zip", {"doe_1_10_hw.ipynb": notebook(*worked())})
    course.grade(right)
    course.mark("1,q_diagnosis,8,")
    wrong = write_zip(tmp_path / "a4.zip", {"doe_1_20_hw.ipynb": notebook(*worked("a4"))})
    (change,) = course.grade(wrong).changes
    assert change.startswith("1: 100 → wrong_assignment, as a4.zip/doe_1_20_hw.ipynb replaces")
    course.grade(right)
    assert course.marks == {"1": ("graded", "100")}


def test_a_later_run_keeps_the_limits(course):
    submit(course.folder / "cy.ipynb", *worked(), "while True: pass")
    for args in (["cy.ipynb", "--time-factor=0.01"], []):
        run("grade", "a1", "--course", ".", *args, *TRUST, cwd=course.folder)
        assert "limit of 0.3 s" in course.page("feedback/cy")


def test_a_roster_names_students_and_shows_who_is_missing(course):
    write(course.folder / "roster.csv", "id,name\n7,=Ada\n8,Cy Fox\n9,Di Wu\n")
    course.configure('roster = "roster.csv"')
    course.mark("9,score,EX,Ill")
    assert course.marks == WAITING | {"8": ("missing", ""), "9": ("excused", "")}
    table = rows(course.out)
    assert table["007"]["name"] == "'=Ada" and "roster" in table["bo"]["note"]
    course.mark("Cy Fox,score,0,Nothing came")
    assert course.marks["8"] == ("graded", "0")
    course.grade(submit(course.folder / "fox_cy.ipynb", *worked()))
    course.mark("8,q_diagnosis,8,")
    assert course.marks["fox_cy"] == ("awaiting_marking", "100")  # the 0 must be withdrawn
    assert "8" not in course.marks and not (course.out / "feedback" / "8.html").exists()


def test_an_old_download_does_not_undo_a_later_file(tmp_path):
    course, right, wrong = Course(tmp_path), notebook(*worked()), notebook(*worked(), WRONG)
    first = write_zip(tmp_path / "1.zip", {"doe_1_10_hw.ipynb": wrong, "roe_2_11_hw.ipynb": wrong})
    course.grade(first)
    course.grade(write_zip(tmp_path / "2.zip", {"doe_LATE_1_20_hw.ipynb": right}))
    course.grade(write(tmp_path / "2.ipynb", right))
    course.grade(first)
    assert [score for _, score in course.marks.values()] == ["92", "92"]
    course.grade(write(tmp_path / "again" / "2.ipynb", wrong))
    assert course.marks["2"][1] == "84"


def test_revealing_moodle_s_names_keeps_the_marks(tmp_path):
    course, work = Course(tmp_path), notebook(*worked())
    course.grade(
        write_zip(tmp_path / "1.zip", {"Participant_5_assignsubmission_file_a.ipynb": work})
    )
    course.mark("5,q_diagnosis,8,")
    course.grade(write_zip(tmp_path / "2.zip", {"Jo Li_5_assignsubmission_file_a.ipynb": work}))
    assert course.marks == {"Jo Li (5)": ("graded", "100")}


@pytest.mark.parametrize(
    ("handed_in", "grace", "expected"),
    [
        ("2027-03-13T23:59:59-05:00", 0, 0),
        ("2027-03-14T05:00:00+00:00", 0, 1),
        ("2027-03-14T14:04:59+09:00", 5, 0),
        ("2027-03-14T14:05:00+09:00", 5, 1),
        ("2027-03-15T00:59:00-04:00", 0, 1),  # 24 hours on, across a change of the clocks
        ("2027-03-15T01:00:00-04:00", 0, 2),
    ],
)
def test_days_late(handed_in, grace, expected):
    due = datetime.fromisoformat("2027-03-13T23:59-05:00")
    assert days_late(Origin(handed_in=handed_in), due, grace) == expected


def test_penalties_follow_times_zones_and_extensions(tmp_path):
    course, stamps = Course(tmp_path), {"ada": "23 04:59", "bo": "24 06:00", "cy": "24 06:00"}
    for student, stamp in (stamps | {"di": "31 23:00"}).items():
        submit(tmp_path / "submitted" / student / "a1" / "a1.ipynb", *worked(), WRONG)
        write(tmp_path / "submitted" / student / "a1" / "timestamp.txt", f"2027-01-{stamp}:30 UTC")
    course.configure(POLICY + 'extensions = { CY = "2027-01-24" }')
    course.grade(tmp_path / "submitted")
    assert [score for _, score in course.marks.values()] == ["84", "64", "84", "0"]
    assert "penalty of 20 points, for being 2 days late" in course.page("feedback/bo")
    course.mark("bo,days_late,0,The server was down")
    course.grade(limits=Limits(time_factor=2))
    assert course.marks["bo"][1] == "84"


def test_a_person_is_asked_where_the_time_is_unknown(course):
    course.configure(POLICY)
    names = ["doe_LATE_1_5_hw.ipynb", "roe_2_6_hw.ipynb"]
    course.grade(write_zip(course.folder / "c.zip", dict.fromkeys(names, notebook(*worked()))))
    course.mark(*(f"{student},q_diagnosis,8," for student in course.marks))
    asked = [row["student"] for row in read_csv(course.sheet) if row["item"] == "days_late"]
    assert asked == ["007", "1", "bo"]
    assert (course.marks["1"][0], course.marks["2"]) == ("awaiting_marking", ("graded", "100"))
    course.mark("1,days_late,3,")
    assert course.marks["1"] == ("graded", "70")
    course.configure(POLICY + 'extensions.1 = "2027-02-12"')
    course.grade()
    assert course.marks["1"] == ("awaiting_marking", "100")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("late_penalty = 10", "no setting called late_penalty"),
        ('late_percent_per_day = "10%"', "late_percent_per_day: "),
        ('time_zone = "Boston"', "time_zone: "),
        ('[assignments.a1]\ndue = "2027-01-22"', "needs a line such as time_zone"),
        ('[assignments.a1]\ndue = "1/2/2027"', "assignments.a1.due: write '1/2/2027' in the form"),
        ('[assignments.a1]\nroster = "r.csv"', "roster must come above"),
        ("[assignments.a11]", "assignments.a11 is unknown"),
        ("[assignments.a1]\n[assignments.a1_perceptron]", "set twice"),
        (POLICY.replace("01-22 23:59", "03-14 02:30"), "the clocks change"),
        ("roster = roster.csv", "not valid TOML .*line 1"),
        ('roster = "none.csv"', "no file at"),
        ('roster = "r.csv"\n' + POLICY + 'extensions.zed = "2027-02-01"', "zed, who is not on"),
    ],
)
def test_a_faulty_setting_is_named(course, text, words):
    write(course.folder / "r.csv", "id\n7\nbo\n")
    course.configure(text)
    with pytest.raises(CourseError, match=words):
        course.grade()


def test_marks_are_never_worked_out_without_their_settings(course, tmp_path):
    done = run("mark", course.out, cwd=tmp_path)
    assert done.returncode == 1 and "--course" in done.stderr


def test_the_report_counts_each_mistake_and_names_its_lesson(course):
    for student in ("cy", "di", "ed"):
        submit(course.folder / "class" / f"<{student}>.ipynb", *worked(), WRONG * (student == "cy"))
    course.grade(course.folder / "class")
    page = course.page("report")
    mistakes = page[page.index("What to teach again") : page.index("The spread")]
    for words in ("40%", "Your curve falls", "lesson 02, “Activation functions”", "&lt;cy&gt;; bo"):
        assert words in mistakes
    assert '<td>sigmoid</td>\n<td class="number">60%' in page and "median is <b>92</b>" in page
