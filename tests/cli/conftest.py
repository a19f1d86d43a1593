import nbformat
import pytest

from redlab.batch.selection import bundled_notebooks
from redlab.studies.your_kernel import version_page
from redlab.views import page


@pytest.fixture
def notebook(monkeypatch):
    """Run notebook 07's cells here. The result has their variables, and the page's `text`."""
    (path,) = [path for path in bundled_notebooks() if path.stem.startswith("07")]
    first, *rest = [c.source for c in nbformat.read(path, 4).cells if c.cell_type == "code"]

    def run(**parameters):
        names = {"text": "", "charts": {}}

        def display(shown, **_):
            names["text"] += f"{shown['text/plain'] if isinstance(shown, dict) else shown}\n"

        monkeypatch.setattr(page, "display", display)
        monkeypatch.setattr(version_page, "display", display)
        monkeypatch.setattr(page, "headline", lambda text: names.update(headline=text))
        monkeypatch.setattr(
            page, "chart", lambda drawn, name: names["charts"].update({name: drawn})
        )
        exec(first, names)
        names.update(parameters)
        for cell in rest:
            exec(cell, names)
        return names

    return run
