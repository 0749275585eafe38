"""A stored notebook as a flat list of prose, code, pictures and printed text. Nothing is run."""

import base64
import hashlib
import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat
from bs4 import BeautifulSoup
from PIL import Image
from rich.text import Text

from course_utils.errors import CourseError

SUFFIXES = {"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "image/svg+xml": ".svg"}
PICTURE_SUFFIXES = {*SUFFIXES.values(), ".jpeg"}
PICTURE_LINE = re.compile(r"^!\[([^\]]*)\]\(([^)\s]+)\) *$", re.MULTILINE)
WIDGET = "application/vnd.jupyter.widget-view+json"
COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


@dataclass(frozen=True)
class Prose:
    text: str


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Printout:
    text: str


@dataclass(frozen=True)
class Picture:
    content: bytes
    suffix: str
    alt: str

    @property
    def name(self) -> str:
        return hashlib.sha256(self.content).hexdigest()[:16] + self.suffix

    @property
    def aspect(self) -> float:
        """Width over height. A drawing is taken to be wide."""
        if self.suffix == ".svg":
            return 3
        width, height = Image.open(io.BytesIO(self.content)).size
        return width / height

    def save_in(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / self.name).write_bytes(self.content)


Part = Prose | Code | Printout | Picture


@dataclass(frozen=True)
class Notebook:
    path: Path
    title: str
    parts: list[Part]


def read_notebook(path: Path) -> Notebook:
    try:
        cells = nbformat.read(path, as_version=4).cells
        parts = [part for cell in cells for part in _parts(cell, path.parent)]
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError):
        raise CourseError(f"{path} is not a readable notebook: save it in JupyterLab.") from None
    if parts and isinstance(parts[0], Prose) and (top := re.match(r"\s*# +(.+)", parts[0].text)):
        return Notebook(path, top[1].strip(), [Prose(parts[0].text[top.end() :]), *parts[1:]])
    return Notebook(path, path.stem.replace("_", " "), parts)


def picture_file(path: Path, alt: str) -> Picture | None:
    is_picture = path.suffix.lower() in PICTURE_SUFFIXES and path.is_file()
    return Picture(path.read_bytes(), path.suffix.lower(), alt) if is_picture else None


def _parts(cell: Any, folder: Path) -> Iterator[Part]:
    if cell.cell_type == "markdown":
        yield from _prose_and_pictures(cell, folder)
    elif cell.cell_type == "code" and cell.source.strip():
        yield Code(cell.source.strip("\n"))
        yield from _results(cell.outputs)


def _prose_and_pictures(cell: Any, folder: Path) -> Iterator[Prose | Picture]:
    text, start = COMMENT.sub("", cell.source), 0
    for line in PICTURE_LINE.finditer(text):
        alt, target = line[1], unquote(line[2])
        attached = cell.get("attachments", {}).get(target.removeprefix("attachment:"), {})
        if picture := _stored_picture(attached, alt) or picture_file(folder / target, alt):
            yield from (Prose(text[start : line.start()]), picture)
            start = line.end()
    yield Prose(text[start:])


def _results(outputs: list[Any]) -> Iterator[Picture | Printout]:
    """Rich outputs give their plain text, so no script or outside address reaches a page."""
    texts, pictures = [], []
    for output in outputs:
        bundle, metadata = output.get("data", {}), output.get("metadata", {})
        alt = next((metadata[kind].get("alt", "") for kind in SUFFIXES if kind in metadata), "")
        if picture := _stored_picture(bundle, alt) or _embedded_picture(bundle):
            pictures.append(picture)
        elif output.output_type == "error":
            texts.append(f"{output.ename}: {output.evalue}")
        elif WIDGET not in bundle:
            texts.append(output.get("text") or bundle.get("text/plain", ""))
    if text := "\n".join(Text.from_ansi(text.rstrip()).plain for text in texts).strip("\n"):
        yield Printout(text)
    yield from pictures


def _stored_picture(bundle: Mapping[str, str], alt: str) -> Picture | None:
    for kind, suffix in SUFFIXES.items():
        if stored := bundle.get(kind):
            content = stored.encode() if suffix == ".svg" else base64.b64decode(stored)
            return Picture(content, suffix, alt)
    return None


def _embedded_picture(bundle: Mapping[str, str]) -> Picture | None:
    """A picture within HTML, as a demo leaves its still."""
    image = BeautifulSoup(bundle.get("text/html", ""), "html.parser").find("img")
    if image and (data := re.fullmatch(r"data:(.+?);base64,(.+)", str(image.get("src")))):
        return _stored_picture({data[1]: data[2]}, str(image.get("alt", "")))
    return None
