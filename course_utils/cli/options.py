"""Options that several verbs share."""

from pathlib import Path
from typing import Annotated

from typer import Option

CourseFolder = Annotated[
    Path | None,
    Option(
        "--course",
        metavar="DIR",
        help="Your own settings and material. By default, the nearest folder with a course.toml.",
    ),
]
