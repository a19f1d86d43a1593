"""Show a notebook's answer at its top, although the cells that work it out come later."""

from collections.abc import Sequence
from typing import Any

from IPython.display import DisplayHandle
from IPython.utils.capture import capture_output

from redlab.views import page
from redlab.views.charts import Drawn

__all__ = ["Opening"]

_BLANK = {"text/html": "", "text/plain": ""}


class Opening:
    """A place for the answer, in the output of the cell that makes it. A later cell fills it.

    Running that first cell again empties the place, so an answer never outlives its parameters.
    """

    def __init__(self) -> None:
        self._places = [DisplayHandle() for _ in ("headline", "paragraphs", "chart")]
        with _captured() as waiting:
            page.note("The answer appears here once the cells below have run.")
        bundles = [waiting.outputs[0].data if waiting.outputs else _BLANK, _BLANK, _BLANK]
        for place, bundle in zip(self._places, bundles, strict=True):
            place.display(bundle, raw=True)

    def fill(
        self,
        headline: str,
        paragraphs: Sequence[str],
        chart: Drawn | None = None,
        name: str = "answer",
    ) -> None:
        """Show a headline, paragraphs and perhaps a chart, whose table is saved under `name`."""
        with _captured() as first:
            page.headline(headline)
        with _captured() as prose:
            for paragraph in paragraphs:
                page.say(paragraph)
        with _captured() as picture:
            if chart:
                page.chart(chart, name)
        joined = {kind: "\n".join(each.data[kind] for each in prose.outputs) for kind in _BLANK}
        self._places[1].update(joined, raw=True)
        for place, shown in ((self._places[0], first), (self._places[2], picture)):
            if shown.outputs:
                place.update(shown.outputs[0].data, metadata=shown.outputs[0].metadata, raw=True)
            else:
                place.update(_BLANK, raw=True)


def _captured() -> Any:
    return capture_output(stdout=False, stderr=False)
