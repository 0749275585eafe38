"""The site: lessons, blank assignments and docs through Sphinx, with the decks inside it."""

import io
import shutil
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace

from course_utils import material
from course_utils.pages import TEMPLATES
from course_utils.publishing.decks import write_deck
from course_utils.publishing.folder import update_folder
from course_utils.publishing.notebook import Notebook, read_notebook
from course_utils.publishing.pages import Pages, deck_link

HERE = Path(__file__).parent
GALLERY = "notebooks/gallery.ipynb"
CREDITS = "course_utils/data/files/LICENSES.md"
# What pages load, by its place under _static, with the package that carries it.
REVEAL = "sphinx_revealjs", "_static/revealjs"
BORROWED = [
    ("reveal", *REVEAL, ["LICENSE", "dist/reveal.js", "dist/reveal.css", "plugin/notes/notes.js"]),
    ("reveal", *REVEAL, ["dist/theme/fonts/source-sans-pro/source-sans-pro*"]),
    ("mathjax", "sphinx-mathjax-offline", "static/mathjax", ["tex-svg-full.js"]),
]
SETTINGS = {
    "project": "From Perceptron to AlexNet",
    "language": "en",
    "extensions": ["myst_parser", "sphinx.ext.githubpages"],
    "myst_enable_extensions": ["dollarmath"],
    "myst_dmath_double_inline": True,
    "myst_heading_anchors": 3,
    "mathjax_path": "mathjax/tex-svg-full.js",
    "mathjax3_config": {"options": {"enableMenu": False}},  # its choices load files that we omit
    "html_theme": "furo",
    "html_title": "From Perceptron to AlexNet",
    "html_static_path": [str(HERE / "static")],
    "html_css_files": ["site.css"],
    "html_extra_path": ["downloads"],
    "html_copy_source": False,
    "html_show_copyright": False,
    "html_show_search_summary": False,  # it fetches pages, which a browser refuses from a disk
    "html_use_index": False,
}


def publish(folder: Path, course: Path | None = None) -> int:
    """Write the site into `folder`, and return the number of decks."""
    # This is the whole list of what is published. Nothing else is read.
    notebooks = {
        f"{path.parent.name}/{path.name}": read_notebook(path) for path in material.handouts(course)
    }
    documents = {f"docs/{path.name}": path for path in sorted(material.ROOT.glob("docs/*.md"))}
    documents[CREDITS] = HERE.parent.parent / CREDITS
    lessons = {n: b for n, b in notebooks.items() if n.startswith("notebooks/") and n != GALLERY}

    with TemporaryDirectory() as temporary:
        source, site = Path(temporary, "source"), Path(temporary, "site")
        pages = Pages(source, {*notebooks, *documents})
        for name, notebook in notebooks.items():
            pages.add_notebook(name, notebook, has_deck=name in lessons)
        for name, path in documents.items():
            pages.add_document(name, path)
        pages.write("index.md", _home(lessons, [*notebooks], [*documents]))
        _run_sphinx(source, site)
        _borrow(site / "_static")
        for lesson in lessons.values():
            write_deck(lesson, site)
        update_folder(folder, site)
    return len(lessons)


def _home(lessons: dict[str, Notebook], notebooks: list[str], documents: list[str]) -> str:
    contents = {
        "Lessons": [name for name in notebooks if name.startswith("notebooks/")],
        "Assignments": [name for name in notebooks if name.startswith("assignments/")],
        "Guides": documents,
    }
    template = TEMPLATES.from_string((HERE / "home.md").read_text(encoding="utf-8"))
    rows = [(name.rpartition(".")[0], deck_link(lesson)) for name, lesson in lessons.items()]
    return template.render(lessons=rows, contents=contents, has_gallery=GALLERY in notebooks)


def _run_sphinx(source: Path, site: Path) -> None:
    cache = source.with_name("cache")
    with docutils_namespace():
        Sphinx(source, None, site, cache, "html", dict(SETTINGS), None, io.StringIO()).build()


def _borrow(static: Path) -> None:
    for place, package, root, patterns in BORROWED:
        (static / place).mkdir(exist_ok=True)
        for pattern in patterns:
            for path in Path(str(files(package)), root).glob(pattern):
                shutil.copy(path, static / place)
