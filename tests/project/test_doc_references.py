"""The links, source paths and modules that the manual names exist."""

import functools
import importlib.util
import re

import pytest

from tests.project.pages import DOCS, PAGES, ROOT, inline_code, name_of, read, without_blocks

SOURCE_FOLDERS = (".ci", "data", "docs", "notebooks", "redlab", "tests")
SOURCE_SUFFIXES = "py|cu|cl|c|f90|ll|mlir|ptx|awk|sh|md|txt|toml|yml|ipynb"

# Paths that commands write to, and that stand for a reader's own files
NOT_SOURCES = {"data/gpu", "example.py", "gpu/", "other.ipynb", "reports/", "reproducers/new-bugs/"}

each_page = pytest.mark.parametrize("page", PAGES, ids=name_of)


def links(page):
    """The file and the anchor of each link that stays in the repository."""
    prose = re.sub(r"`.*?`", "", without_blocks(read(page)), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        yield (page.parent / target).resolve() if target else page, anchor


def anchors(page):
    titles = re.findall(r"^#+ (.*)", without_blocks(read(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@functools.cache
def source_paths():
    """Each file, and each folder that holds one, with a slash before it and after a folder."""
    files = [path for folder in SOURCE_FOLDERS for path in (ROOT / folder).rglob("*")]
    files = [path.relative_to(ROOT) for path in [*files, *ROOT.iterdir()] if path.is_file()]
    # A folder that is gone from Git can linger for the sake of its bytecode.
    files = [path for path in files if "__pycache__" not in path.parts]
    folders = {folder for path in files for folder in path.parents}
    return [f"/{path.as_posix()}" for path in files] + [f"/{path.as_posix()}/" for path in folders]


def missing_paths(text):
    """A page may leave out the start of a path, as in `machine/events.py`."""
    pattern = rf"\w[\w/-]*(/|\.({SOURCE_SUFFIXES}))|({'|'.join(SOURCE_FOLDERS)})(/[\w-]+)+"
    named = {span for span in inline_code(text) if re.fullmatch(pattern, span)} - NOT_SOURCES
    return sorted(
        name
        for name in named
        if not any(path.endswith((f"/{name}", f"/{name}/")) for path in source_paths())
    )


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    for linked, anchor in links(page):
        assert linked.exists()
        assert not anchor or anchor in anchors(linked)


def test_the_index_lists_every_page():
    index = DOCS / "README.md"
    assert set(DOCS.rglob("*.md")) - {index} <= {linked for linked, _ in links(index)}


@each_page
def test_source_paths_exist(page):
    assert missing_paths(read(page)) == []


def test_a_source_path_that_is_gone_is_noticed():
    text = "`machine/events.py`, `checks/events.py`, `vents.py`, `lower/`, `upper/`, `tests/none`"
    assert missing_paths(text) == ["checks/events.py", "tests/none", "upper/", "vents.py"]


@each_page
def test_modules_that_a_page_runs_exist(page):
    for module in re.findall(r"python -m ((?:redlab|tests)[\w.]*\w)", read(page)):
        assert importlib.util.find_spec(module), module
