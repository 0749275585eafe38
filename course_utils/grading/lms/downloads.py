"""Recognising the downloads of Canvas, Moodle and Gradescope, and nbgrader's `submitted` tree."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import PurePosixPath
from zoneinfo import ZoneInfo

import yaml

from course_utils.errors import CourseError
from course_utils.grading.files import GRADESCOPE_RECORD, NBGRADER_RECORD, File, printable
from course_utils.grading.lms.origin import CANVAS, GRADESCOPE, MOODLE, NBGRADER, Origin

_UPLOAD = r"_(?:(?P<attachment>[1-9]\d*)_(?P<original>.+)|(?:text|link)\.html)"
CANVAS_FILE = re.compile(rf"(?P<name>\S*?)(?P<late>_LATE|_late)?_(?P<user>[1-9]\d*){_UPLOAD}")
CANVAS_ANONYMOUS = re.compile(r"(?P<late>LATE_)?(?P<user>anon_[A-Za-z0-9]+)_(?P<attachment>\d*).*")
MOODLE_FILE = re.compile(r"(?P<name>.+?)_(?P<participant>\d+)_assignsubmission_.*")


@dataclass(frozen=True)
class Claim:
    """That everything at or under `place` is this student's."""

    place: PurePosixPath
    student: str
    origin: Origin


def recognise(files: Sequence[File], stock: Container[str]) -> dict[PurePosixPath, list[Claim]]:
    """By path, whose each file is that lies in a download. A group's file has several owners.

    `stock` holds the names that come with the course.
    """
    work = [file for file in files if not file.is_record]
    records = {file.path: file for file in files if file.is_record}
    places = {place for file in work for place in _from_the_top(file)}
    claims: dict[PurePosixPath, list[Claim]] = defaultdict(list)
    for claim in (
        *_canvas({place for file in work for place in _uploads(file)}),
        *_moodle(places),
        *_gradescope(records),
        *_nbgrader(work, records, stock),
    ):
        claims[claim.place].append(claim)
    # The outermost name is the system's own. Those inside it are whatever the student chose.
    outermost = {f.path: next((p for p in _from_the_top(f) if p in claims), None) for f in work}
    return {path: claims[place] for path, place in outermost.items() if place}


def _from_the_top(file: File) -> list[PurePosixPath]:
    return [*reversed(file.path.parents), file.path]


def _uploads(file: File) -> list[PurePosixPath]:
    """The file, and the zips and folders around it that the grader's path includes."""
    return [place for place in _from_the_top(file) if len(place.parts) >= len(file.root.parts)]


def _canvas(places: set[PurePosixPath]) -> Iterator[Claim]:
    folders: dict[PurePosixPath, dict[PurePosixPath, re.Match[str]]] = defaultdict(dict)
    for place in places:
        name = printable(place.name)
        if match := CANVAS_ANONYMOUS.fullmatch(name):
            sequence, late = int(match["attachment"] or 0), bool(match["late"])
            yield Claim(place, match["user"], Origin(CANVAS, late=late, sequence=sequence))
        elif (match := CANVAS_FILE.fullmatch(name)) and match["name"] == match["name"].lower():
            folders[place.parent][place] = match
    for matches in folders.values():
        # Names such as ada_2027_1_hw and hw_1_2_ada only look like Canvas's: their ids repeat.
        found = matches.values()
        uploads = {
            (m["attachment"], PurePosixPath(m["original"]).stem) for m in found if m["original"]
        }
        if _is_one_to_one({(m["user"], m["name"]) for m in found}) and _is_one_to_one(uploads):
            for place, m in matches.items():
                late, sequence = bool(m["late"]), int(m["attachment"] or 0)
                origin = Origin(CANVAS, m["user"], name=m["name"], late=late, sequence=sequence)
                yield Claim(place, m["user"], origin)


def _is_one_to_one(pairs: set[tuple[str, str]]) -> bool:
    return len(dict(pairs)) == len(pairs)


def _moodle(places: set[PurePosixPath]) -> Iterator[Claim]:
    for place in places:
        if match := MOODLE_FILE.fullmatch(printable(place.name)):
            name, participant = match["name"], match["participant"]
            origin = Origin(MOODLE, participant, name="" if name == "Participant" else name)
            yield Claim(place, f"{name} ({participant})", origin)


def _gradescope(records: dict[PurePosixPath, File]) -> Iterator[Claim]:
    for path, record in records.items():
        # One that lies inside a student's own upload counts for nothing.
        is_inner = any(folder / GRADESCOPE_RECORD in records for folder in path.parents[1:])
        if path.name != GRADESCOPE_RECORD or is_inner:
            continue
        try:
            # This loader builds no objects, and leaves ids as text with their leading zeros.
            for folder, about in yaml.load(record.read(), yaml.CBaseLoader).items():
                when = _dated(Origin(GRADESCOPE), about.get(":created_at", ""))
                for person in about[":submitters"]:
                    name, *ids = (printable(person.get(k, "")) for k in (":name", ":sid", ":email"))
                    ids = [found for found in ids if found not in ("", "~", "null")]
                    origin = replace(when, ids=ids, name=name)
                    yield Claim(path.with_name(folder), next(iter(ids), name or folder), origin)
        except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError):
            raise CourseError(f"{record.shown} is damaged: export the submissions again.") from None


def _nbgrader(
    work: Sequence[File], records: dict[PurePosixPath, File], stock: Container[str]
) -> Iterator[Claim]:
    trees: dict[PurePosixPath, set[tuple[str, ...]]] = defaultdict(set)
    for file in work:
        tree = next(
            (folder for folder in file.path.parents[2:] if folder.name == "submitted"), None
        )
        if tree and file.is_notebook:
            trees[tree].add(file.path.relative_to(tree).parts)
    for tree, paths in trees.items():
        folders = {tree / student / assignment for student, assignment, *_ in paths}
        # Any folder may be called "submitted". In nbgrader's, students' paths end alike.
        endings = Counter(path[1:] for path in paths)
        usual = sum(n for end, n in endings.items() if n > 1 or all(p in stock for p in end))
        is_stamped = any(folder / NBGRADER_RECORD in records for folder in folders)
        if is_stamped or usual > len(paths) / 2:
            for folder in folders:
                stamp, student = (
                    records.get(folder / NBGRADER_RECORD),
                    printable(folder.parent.name),
                )
                when = stamp.read().decode("utf-8-sig", errors="replace") if stamp else ""
                yield Claim(folder, student, _dated(Origin(NBGRADER, ids=[student]), when))


def _dated(origin: Origin, text: str) -> Origin:
    """With a time such as "2027-01-22 23:58:00.5 Z", or with none if it cannot be read."""
    pattern = r"([\d-]+[ T][\d:.]+) ?(?:([+-][\d:]+)|Z|([\w/+-]+))?"
    try:
        clock, offset, zone = re.findall(f"^{pattern}$", text.strip())[0]
        moment = datetime.fromisoformat(clock + offset)
        moment = moment if offset else moment.replace(tzinfo=ZoneInfo(zone) if zone else UTC)
    except (LookupError, ValueError, OSError):
        return origin
    return replace(origin, handed_in=moment.isoformat(), sequence=moment.timestamp())
