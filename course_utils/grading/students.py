"""Whose file is whose, and which of a student's files counts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from course_utils import material
from course_utils.checks.assignment import Assignment, all_assignments
from course_utils.grading.files import ENDINGS, File, printable
from course_utils.grading.lms.downloads import recognise
from course_utils.grading.lms.origin import Origin
from course_utils.grading.reader import defined_names, read_cells
from course_utils.grading.status import Ungradable

COPY_MARKS = re.compile(r"^Copy of |( ?\(\d+\)|-Copy\d*| - Copy| copy( \d+)?)+$", re.IGNORECASE)
WORKSPACE_FOLDERS = {"assignments", "my-course", "notebooks"}

Owner = PurePosixPath  # a student's folder, or the path of their file without its ending


@dataclass(frozen=True)
class Submission:
    student: str
    file: File
    note: str  # says which file was chosen, if there was a choice
    is_anonymous: bool = False  # nothing in its path says whose it is
    origin: Origin = field(default_factory=Origin)


class Stock:
    """The names that come with the course, and so tell nothing of a student."""

    def __init__(self, assignment: Assignment) -> None:
        lessons = material.find("notebooks/*.ipynb", assignment.root)
        self.others = [a for a in all_assignments(assignment.root) if a.name != assignment.name]
        tasks = (name for a in [assignment, *self.others] for name in (a.name, a.short_name))
        self._names = {name.lower() for name in (*tasks, *(path.stem for path in lessons))}
        self._names |= WORKSPACE_FOLDERS

    def __contains__(self, name: object) -> bool:
        base = _base(str(name)).lower()
        return base in self._names or bool(re.fullmatch(r"untitled\d*", base))


def find_submissions(files: Sequence[File], assignment: Assignment) -> list[Submission]:
    """One for each student in a download, and then one for each owner of plain files."""
    stock, files = Stock(assignment), list({file.path: file for file in files}.values())
    claims = recognise(files, stock)
    uploads: dict[str, dict[File, Origin]] = defaultdict(dict)
    for file in files:
        for claim in claims.get(file.path, ()):
            # nbgrader's tree has a folder for each of the term's assignments.
            if not any(other.is_called(claim.place.name) for other in stock.others):
                newest_last = replace(file, modified=(int(claim.origin.sequence), *file.modified))
                uploads[claim.student][newest_last] = claim.origin
    found = []
    for student, origins in sorted(uploads.items()):
        file, note = _choose(list(origins), assignment)
        found.append(Submission(student, file, note, origin=origins[file]))
    plain = [file for file in files if file.path not in claims and not file.is_record]
    return found + _of_plain_files(plain, assignment, stock)


def _of_plain_files(files: list[File], assignment: Assignment, stock: Stock) -> list[Submission]:
    trees: dict[PurePosixPath, list[File]] = defaultdict(list)
    for file in files:
        trees[file.root].append(file)
    named = trees.keys() & {file.path for file in files}  # one by one, on the command line
    owned: dict[Owner, list[File]] = defaultdict(list)
    for root in trees.keys() - named:
        for file, owner in _in_tree(trees[root], root, stock):
            owned[owner].append(file)
    for file, owner in _one_by_one([trees[root][0] for root in named], list(owned), stock):
        owned[owner].append(file)
    names = _shortest_distinct(sorted(owned))
    found = [
        Submission(names[owner], *_choose(owned[owner], assignment), owner.name in stock)
        for owner in owned
    ]
    return sorted(found, key=lambda submission: submission.student.casefold())


def _one_by_one(
    files: list[File], others: list[Owner], stock: Stock
) -> Iterator[tuple[File, Owner]]:
    """By stem, or by folder where that repeats. A namesake of one other student is that student."""
    places = Counter(base for base, _ in {(_base(f.path.name), f.path.parent) for f in files})
    namesakes: dict[str, list[Owner]] = defaultdict(list)
    for other in others:
        namesakes[other.name].append(other)
    for file in files:
        owner = _by_stem(file, stock)
        if places[_base(file.path.name)] > 1:
            owner = next(folder for folder in file.path.parents if folder.name not in stock)
        is_known = len(namesakes[owner.name]) == 1 and owner.name not in stock
        yield file, namesakes[owner.name][0] if is_known else owner


def _in_tree(files: list[File], root: PurePosixPath, stock: Stock) -> Iterator[tuple[File, Owner]]:
    """A file goes by its stem, unless it lies in a folder or zip that is one student's."""
    inside: dict[PurePosixPath, list[File]] = defaultdict(list)
    for file in files:
        for folder in file.path.parents[: len(file.path.parts) - len(root.parts)]:
            inside[folder].append(file)

    def home(file: File) -> PurePosixPath:
        return next(f for f in file.path.parents if f == root or f.name not in stock)

    def could_be_personal(folder: PurePosixPath) -> bool:
        """Its notebooks lie together, and at most one has a name of its own."""
        work = [file for file in inside[folder] if file.is_notebook] or inside[folder]
        own = {_base(file.path.name) for file in work if file.path.name not in stock}
        homes = set(map(home, work))
        return len(own) <= 1 and (
            homes == {folder} or (len(homes) == 1 and folder.suffix == ".zip")
        )

    possible = {folder for folder in inside if could_be_personal(folder)}
    mixed = {folder.parent for folder in inside.keys() - possible}
    siblings = Counter(folder.parent for folder in possible)
    personal = set()
    for folder in possible:
        names = [file.path.name for file in inside[folder] if file.is_notebook]
        has_stock = any(name in stock for name in names)
        if len(inside[folder]) == len(files) and (folder == root or folder.parent == root):
            # It holds everything, so it may be a class whose files a browser has numbered.
            is_plain = has_stock and all(name in stock for name in names)
            is_numbered = len(names) > 1 and any(re.search(r"\(\d+\)", name) for name in names)
            is_zip = folder.suffix == ".zip" and folder != root
            is_personal = (is_plain or is_zip) and not is_numbered
        else:
            is_one_of_many = siblings[folder.parent] > 1 and folder.parent not in mixed
            is_personal = has_stock or folder.suffix == ".zip" or is_one_of_many
        if is_personal and (folder.name not in stock or folder == root):
            personal.add(folder)
    for file in files:
        outermost = next((f for f in reversed(file.path.parents) if f in personal), None)
        yield (
            file,
            outermost.with_name(_base(outermost.name)) if outermost else _by_stem(file, stock),
        )


def _by_stem(file: File, stock: Stock) -> Owner:
    name = file.path.name
    return file.path.with_name(_stem(name) if name in stock else _base(name))


def _choose(files: list[File], assignment: Assignment) -> tuple[File, str]:
    """The newest of the files with work on this assignment in them, and a note of the rest."""
    if len(files) == 1:
        return files[0], ""
    handout = set(read_cells(assignment.notebook.read_bytes()).values())

    def rank(file: File) -> tuple[object, ...]:
        try:
            code = "\n".join(set(read_cells(file.read()).values()) - handout)
        except Ungradable:
            code = ""
        has_work = not defined_names(code).isdisjoint(assignment.exercises)
        is_named = _base(file.path.name).lower() == assignment.name
        return has_work, file.is_notebook, has_work or is_named, file.modified, file.shown

    chosen, *rest = sorted(files, key=rank, reverse=True)
    others = ", ".join(file.shown for file in rest)
    return chosen, printable(f"{chosen.shown} was graded, and not {others}.")


def _shortest_distinct(owners: list[Owner]) -> dict[Owner, str]:
    """Each owner's name, such as ada or, if two folders hold one, late/ada."""
    names: dict[Owner, str] = {}
    for length in range(1, max((len(owner.parts) for owner in owners), default=0) + 1):
        tails = {owner: printable("/".join(owner.parts[-length:])) for owner in owners}
        counts = Counter(tail.casefold() for tail in tails.values())
        names = {o: tail for o, tail in tails.items() if counts[tail.casefold()] == 1} | names
    twins = (owner for owner in owners if owner not in names)  # they differ only in letter case
    return names | {owner: f"{printable(owner.name)} #{n}" for n, owner in enumerate(twins, 1)}


def _stem(name: str) -> str:
    ending = next((ending for ending in ENDINGS if name.lower().endswith(ending)), "")
    return name[: len(name) - len(ending)] or name


def _base(name: str) -> str:
    return COPY_MARKS.sub("", _stem(name)) or _stem(name)
