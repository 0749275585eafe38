"""HTML from the package's templates. Whatever goes into one stays text."""

from jinja2 import Environment, PackageLoader, StrictUndefined

TEMPLATES = Environment(
    loader=PackageLoader("course_utils"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters["points"] = "{:g}".format

PLAIN_TEMPLATES = TEMPLATES.overlay(autoescape=False, keep_trailing_newline=True)  # not for HTML
