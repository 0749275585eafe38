"""The verb that writes the site and the slides."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument

from course_utils.cli.options import CourseFolder
from course_utils.errors import CourseError

SITE_EXTRA = ("furo", "myst_parser", "sphinx", "sphinx-mathjax-offline", "sphinx_revealjs")


def publish(
    folder: Annotated[Path, Argument(metavar="DIR", help="For the site and its slides.")],
    course: CourseFolder = None,
) -> None:
    """Write a static site of the course, with slides for every lesson."""
    if not all(map(find_spec, SITE_EXTRA)):
        raise CourseError(
            'Publishing needs the site extra: run `pip install ".[site]"` in the repository.'
        )
    from course_utils.publishing import site

    decks = site.publish(folder, course)
    print(f"Wrote the site and {decks} decks. Open {folder.resolve() / 'index.html'}")
