"""Notebooks that look as if they had been run, so that tests of pages need no kernel."""

from pathlib import Path
from unittest import mock

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from redlab.batch.pages import summarise
from redlab.batch.selection import Task
from redlab.views import page


def ran(source, show=None, *, number=1, **metadata):
    """A code cell, with the outputs that `show()` makes through `page`."""
    cell = new_code_cell(source, execution_count=number, metadata=metadata)

    def display(data, metadata, raw):
        cell.outputs.append(new_output("display_data", data, metadata=metadata))

    if show:
        with mock.patch.object(page, "display", display):
            show()
    return cell


def showing(html):
    return new_code_cell("shown", outputs=[new_output("display_data", {"text/html": html})])


def result(path, *cells, crash="", **about):
    """Text stands for a markdown cell."""
    cells = [new_markdown_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    notebook = new_notebook(cells=cells, metadata={"redlab": about})
    return summarise(Task(Path(path), notebook, {}, {}), notebook, crash, 0)
