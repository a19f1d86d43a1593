"""A figure as the output of a cell.

Under `redlab report`, the output also carries the figure as it looks on a dark page and on a phone.
"""

import base64
import io
import os
import warnings
from typing import Any

from matplotlib.figure import Figure
from PIL import Image

from redlab.views.dark_figure import light_and_dark
from redlab.views.narrow_figure import fits_a_phone, narrowed
from redlab.views.style import DPI, png_of

VARIANTS_VARIABLE = "REDLAB_FIGURE_VARIANTS"
VARIANTS_KEY = "redlab_variants"


def figure_output(figure: Figure) -> tuple[dict[str, Any], dict[str, Any]]:
    """The data and the metadata of an output that shows the figure."""
    metadata: dict[str, Any] = {"image/png": {"width": round(96 * figure.get_figwidth())}}
    if os.environ.get(VARIANTS_VARIABLE):
        picture, metadata[VARIANTS_KEY] = _with_variants(figure)
    else:
        picture = base64.b64encode(png_of(figure)).decode()
    return {"image/png": picture, "text/plain": figure.get_suptitle()}, metadata


def _with_variants(figure: Figure) -> tuple[str, dict[str, Any]]:
    own_dpi = figure.dpi
    figure.set_dpi(DPI)
    try:
        light, dark = light_and_dark(figure)
    finally:
        figure.set_dpi(own_dpi)
    return _encoded(light, "png"), {"dark": _webp(dark), **_phone_variants(figure)}


def _phone_variants(figure: Figure) -> dict[str, Any]:
    if fits_a_phone(figure) or figure.subfigs:  # subfigures have a layout of their own
        return {}
    try:
        narrow, width = narrowed(figure)
        light, dark = light_and_dark(narrow)
    except Exception as error:  # a figure may hold any artist, and its results matter more
        warnings.warn(f"a phone will show this chart shrunk: {error!r}", stacklevel=1)
        return {}
    return {"narrow": _webp(light), "narrow_dark": _webp(dark), "narrow_width": round(width)}


def _webp(image: Image.Image) -> str:
    """At this effort, WebP takes half of PNG's time and half of its room."""
    return _encoded(image, "webp", lossless=True, method=1, quality=0)


def _encoded(image: Image.Image, kind: str, **options: Any) -> str:
    content = io.BytesIO()
    image.save(content, kind, **options)
    return base64.b64encode(content.getvalue()).decode()
