"""Notebooks and documents as the Markdown pages that Sphinx reads."""

import posixpath
import re
from collections.abc import Container
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote, urlsplit

from course_utils.publishing.blocks import DISPLAYED
from course_utils.publishing.notebook import Code, Notebook, Picture, Printout, Prose, picture_file

# Code comes first, so that what looks like a link within it is passed over.
LINK = re.compile(r"(`+).+?\1|(!?)\[([^\[\]]*)\]\(([^)\s]+)\)", re.DOTALL)


class Pages:
    """Writes pages into a folder. Each has the name that links know it by, as `docs/data.md`."""

    def __init__(self, folder: Path, names: Container[str]) -> None:
        self.folder, self.names = folder, names

    def add_document(self, name: str, source: Path) -> None:
        self.write(name, self._relinked(source.read_text(encoding="utf-8"), name, source))

    def add_notebook(self, name: str, notebook: Notebook, has_deck: bool) -> None:
        file = self.folder / "downloads" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(notebook.path.read_bytes())
        links = [deck_link(notebook, "../")] if has_deck else []
        links.append(f'<a href="{quote(file.name)}" download>Download the notebook</a>')
        texts = [f"# {notebook.title}", " · ".join(links)]
        for part in notebook.parts:
            match part:
                case Prose(text):
                    text = DISPLAYED.sub(lambda equation: f"\n{equation[0]}\n", text)
                    texts.append(self._relinked(text, name, notebook.path))
                case Code(text):
                    texts.append(_fenced(text, "python"))
                case Printout(text):
                    texts.append(_fenced(text, "text"))
                case Picture():
                    texts.append(self._picture(part))
        self.write(name, "\n\n".join(texts))

    def write(self, name: str, text: str) -> None:
        path = (self.folder / name).with_suffix(".md")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def _picture(self, picture: Picture) -> str:
        picture.save_in(self.folder / "pictures")
        alt = re.sub(r"([^\w ])", r"\\\1", " ".join(picture.alt.split()))
        return f"![{alt}](/pictures/{picture.name})"

    def _relinked(self, text: str, name: str, source: Path) -> str:
        """A link to what is not published keeps only its words."""

        def relink(link: re.Match[str]) -> str:
            is_code, is_picture, words, target = link.groups()
            if is_code:
                return link[0]
            address = urlsplit(target)
            if address.scheme or not address.path:
                return link[0].removeprefix("!")  # a page loads nothing from another host
            path = unquote(address.path)
            if is_picture and (picture := picture_file(source.parent / path, words)):
                return self._picture(picture)
            page = posixpath.normpath(posixpath.join(posixpath.dirname(name), path))
            if page not in self.names:
                return words
            anchor = f"#{address.fragment.lower()}" if address.fragment else ""
            return f"[{words}](</{PurePosixPath(page).with_suffix('.md')}{anchor}>)"

        return LINK.sub(relink, text)


def deck_link(lesson: Notebook, up: str = "") -> str:
    return f'<a href="{up}slides/{quote(lesson.path.stem)}.html">Slides</a>'


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
