"""What a page needs to know of an output that is a picture."""

import base64
import io
from dataclasses import dataclass
from typing import Any

from PIL import Image

from redlab.views.figure_output import VARIANTS_KEY
from redlab.views.narrow_figure import PHONE_PIXELS


@dataclass(frozen=True)
class PageImage:
    """A picture, and its looks on a dark page and on a phone if it has those."""

    kind: str  # its MIME type
    data: str  # in base64, as the variants are
    description: str
    width: int  # in CSS pixels
    shape: str  # its width over its height, for CSS
    variants: dict[str, Any]
    narrow_shape: str

    @property
    def narrow_share(self) -> float:
        """Its width on a phone, as a share of the screen's. Above 1, it scrolls sideways."""
        return self.variants.get("narrow_width", PHONE_PIXELS) / PHONE_PIXELS


def page_image(output: Any, kind: str) -> PageImage:
    metadata = output.get("metadata", {})
    given = metadata | metadata.get(kind, {})
    variants = metadata.get(VARIANTS_KEY, {})
    width, height = _size(output.data[kind])
    narrow_width, narrow_height = _size(variants.get("narrow", output.data[kind]))
    shown = str(given.get("width"))
    return PageImage(
        kind,
        output.data[kind],
        given.get("alt") or output.data.get("text/plain", ""),
        int(shown) if shown.isdecimal() else width,
        f"{width}/{height}",
        variants,
        f"{narrow_width}/{narrow_height}",
    )


def _size(data: str) -> tuple[int, int]:
    try:
        return Image.open(io.BytesIO(base64.b64decode(data))).size
    except (OSError, ValueError):  # the browser will show its description instead
        return 300, 30
