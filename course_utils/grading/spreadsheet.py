"""CSV files as spreadsheets save them, and text that stays text when a spreadsheet opens it."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from course_utils.errors import CourseError

MAX_MB = 20
DELIMITERS = ",;\t"
BOM = "\ufeff"
FORMULA = re.compile(r"'*\s*[=+\-@]")


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet shows it
    cells: list[str]
    start: int  # where it lies in the file's text

    def __getitem__(self, column: int | None) -> str:
        text = "" if column is None or column >= len(self.cells) else self.cells[column].strip()
        return text[1:] if text.startswith("'") and FORMULA.match(text) else text


@dataclass(frozen=True)
class Table:
    path: Path
    text: str
    delimiter: str
    header: Row
    rows: list[Row]  # those below the header that are not blank

    def column(self, *headings: str) -> int | None:
        """The place of the first of these headings that the table has."""
        own = list(map(heading, self.header.cells))
        for wanted in map(heading, headings):
            if own.count(wanted) > 1:
                raise CourseError(f"{self.path} has two columns headed “{wanted}”: remove one.")
            if wanted in own:
                return own.index(wanted)
        return None

    def number(self, text: str) -> float:
        """With a decimal point or a decimal comma."""
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
        if not re.fullmatch(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]{1,2})?", text):
            raise ValueError(f"“{text}” is not a number")
        if self.delimiter != ";" and re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
            raise ValueError(f"the comma in “{text}” may mark decimals or thousands: use a point")
        return float(text.replace(",", "."))

    def with_cells(self, changes: Mapping[tuple[int, int], str]) -> str:
        """The file's text with new cells, by row number and column, and every other byte kept."""
        field = re.compile(rf'"(?:[^"]|"")*"|[^{self.delimiter}\r\n]*')
        starts, pieces, done = {row.number: row.start for row in self.rows}, [], 0
        for (number, column), value in sorted(changes.items()):
            match = field.match(self.text, starts[number])
            for _ in range(column):
                match = match and field.match(self.text, match.end() + 1)
            assert match
            is_quoted = match[0].startswith('"') or self.delimiter in value
            pieces += [self.text[done : match.start()], f'"{value}"' if is_quoted else value]
            done = match.end()
        return "".join([*pieces, self.text[done:]])


def heading(text: str) -> str:
    """Letter case, spacing and punctuation make no difference to a heading."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


def read_table(path: Path, is_header: Callable[[list[str]], bool], needs: str) -> Table:
    """The table under the first row whose headings satisfy `is_header`, which `needs` describes."""
    if not path.is_file():
        raise CourseError(f"There is no file at {path}.")
    if path.stat().st_size > MAX_MB * 10**6:
        raise CourseError(f"{path} is over the limit of {MAX_MB} MB for a spreadsheet.")
    try:
        text = path.read_bytes().decode()
    except UnicodeDecodeError:
        raise CourseError(f"{path} is not UTF-8 text: save it as “CSV UTF-8”.") from None
    found = []
    for delimiter in DELIMITERS:
        rows = _rows(text, delimiter, path, strict=False)
        for row in rows:
            if is_header(headings := list(map(heading, row.cells))):
                found.append((sum(map(bool, headings)), -row.number, delimiter, row))
                if len(headings) > 1:  # a title above the header may pass for a table of one column
                    break
    if not found:
        raise CourseError(f"{path} has no row of headings with {needs}.")
    *_, delimiter, header = max(found, key=lambda candidate: candidate[:2])
    rows = _rows(text, delimiter, path, strict=True)
    body = [r for r in rows if r.number > header.number and r.cells != header.cells]
    for row in body:
        if "".join(row.cells[len(header.cells) :]).strip():
            raise CourseError(
                f"Row {row.number} of {path} has more cells than there are headings: "
                f"put quotes round any cell with “{delimiter}” in it."
            )
    return Table(path, text, delimiter, header, [r for r in body if "".join(r.cells).strip()])


def _rows(text: str, delimiter: str, path: Path, strict: bool) -> Iterator[Row]:
    stream = io.StringIO(text, newline="")
    start, number = stream.seek(int(text.startswith(BOM))), 0
    try:
        for number, cells in enumerate(csv.reader(stream, delimiter=delimiter, strict=strict), 1):
            yield Row(number, cells, start)
            start = stream.tell()
    except csv.Error as error:
        if strict:
            message = f"Row {number + 1} of {path} cannot be read, so check its quotes: {error}."
            raise CourseError(message) from None


def write_table(rows: Iterable[Sequence[str | float | None]], delimiter: str = ",") -> str:
    """With semicolons go decimal commas."""

    def cell(value: str | float | None) -> str:
        if isinstance(value, str):  # an apostrophe keeps it from being run as a formula
            return f"'{value}" if FORMULA.match(value) else value
        return "" if value is None else format_number(value, decimal_comma=delimiter == ";")

    table = io.StringIO()
    csv.writer(table, delimiter=delimiter).writerows(map(cell, row) for row in rows)
    return table.getvalue()


def format_number(value: float, decimal_comma: bool = False) -> str:
    return f"{round(value, 4):.10g}".replace(".", "," if decimal_comma else ".")
