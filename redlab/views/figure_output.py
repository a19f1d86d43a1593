"""A figure as the output of a cell."""

import base64
from typing import Any

from matplotlib.figure import Figure

from redlab.views.style import png_of


def figure_output(figure: Figure) -> tuple[dict[str, Any], dict[str, Any]]:
    """The data and the metadata of an output that shows the figure."""
    picture = base64.b64encode(png_of(figure)).decode()
    data = {"image/png": picture, "text/plain": figure.get_suptitle()}
    return data, {"image/png": {"width": round(96 * figure.get_figwidth())}}
