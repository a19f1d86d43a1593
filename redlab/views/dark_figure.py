"""Draw a figure for a light page and for a dark one, in one pass over its artists.

On the dark page a colour stays as it is, since prose and legends name it. Greys change places:
white becomes the page's background, and black becomes nearly white. Text takes whichever shade
reads best on what has been drawn under it.
"""

import math
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from PIL import Image

_PAPER = 0x18 / 255  # as `--jp-layout-color0` in the pages' dark style
_INK = 0xDE / 255
_LEAST_CONTRAST = 4.5  # what WCAG asks of text
_SAMPLES = 9  # pixels that stand for what lies under a text


def light_and_dark(figure: Figure) -> tuple[Image.Image, Image.Image]:
    """The figure's two pictures, at its own resolution."""
    width, height = map(round, figure.bbox.size)
    renderer: Any = _TwoRenderers(width, height, figure.dpi)
    figure.draw(renderer)
    return _image_of(renderer.light), _image_of(renderer.dark)


def on_dark(colour: str) -> str:
    """The colour that a dark page has in place of this one, for HTML."""
    red, green, blue = _flipped(to_rgb(colour))
    return to_hex((red, green, blue))


def _image_of(renderer: RendererAgg) -> Image.Image:
    return Image.fromarray(np.asarray(renderer.buffer_rgba())).convert("RGB")


def _flipped(colours: Any) -> np.ndarray:
    """Colours for the dark page. The last axis is RGB or RGBA, from 0 to 1."""
    result = np.array(colours, float)
    if result.size:
        rgb = result[..., :3]
        is_grey = np.ptp(rgb, axis=-1) < 0.003
        # The power lifts the pale greys, which would vanish on a dark ground.
        rgb[is_grey] = _PAPER + (_INK - _PAPER) * (1 - rgb[is_grey]) ** 0.75
    return result


def _luminance(colour: np.ndarray) -> float:
    return float(colour[:3] ** 2.2 @ (0.2126, 0.7152, 0.0722))


def _contrast(one: np.ndarray, other: np.ndarray) -> float:
    darker, lighter = sorted((_luminance(one), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def _clearer(colour: np.ndarray, ground: np.ndarray) -> np.ndarray:
    """A colour or its flipped self, whichever stands out more from the ground."""
    return max(colour, _flipped(colour), key=lambda shade: _contrast(shade, ground))


def _legible(colour: np.ndarray, ground: np.ndarray) -> np.ndarray:
    """A colour for text, made lighter or darker until it can be read on the ground."""
    shade = _clearer(colour, ground)
    extreme = max(np.zeros(3), np.ones(3), key=lambda end: _contrast(end, ground))
    for _ in range(12):
        if _contrast(shade, ground) >= _LEAST_CONTRAST:
            break
        shade[:3] += 0.15 * (extreme - shade[:3])
    return shade


class _TwoRenderers:
    """A Matplotlib renderer that draws everything twice. It measures as the light one does."""

    def __init__(self, width: int, height: int, dpi: float) -> None:
        self.light: Any = RendererAgg(width, height, dpi)
        self.dark: Any = RendererAgg(width, height, dpi)
        self._pixels = np.asarray(self.dark.buffer_rgba())
        self._pixels[...] = (*[round(255 * _PAPER)] * 3, 255)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.light, name)

    def draw_path(self, gc: Any, path: Any, transform: Any, face: Any = None) -> None:
        self.light.draw_path(gc, path, transform, face)
        colour = np.array(gc.get_rgb())
        stroke = _flipped(colour)
        is_hollow = face is None or (len(face) == 4 and face[3] == 0)
        is_closed = path.codes is not None and path.CLOSEPOLY in path.codes[-1:]
        if is_hollow and is_closed and colour[:3].max() < 0.5:
            # A black frame on a pale cell stays black.
            stroke = _clearer(colour, self._ground(transform.transform(path.vertices[:-1])))
        self.dark.draw_path(self._pen(gc, stroke), path, transform, _face(face))

    def draw_markers(
        self, gc: Any, marker: Any, scale: Any, path: Any, transform: Any, face: Any = None
    ) -> None:
        self.light.draw_markers(gc, marker, scale, path, transform, face)
        self.dark.draw_markers(self._pen(gc), marker, scale, path, transform, _face(face))

    def draw_path_collection(self, gc: Any, *given: Any, **options: Any) -> None:
        self.light.draw_path_collection(gc, *given, **options)
        colours = map(_flipped, given[5:7])  # of the faces and of the edges
        self.dark.draw_path_collection(self._pen(gc), *given[:5], *colours, *given[7:], **options)

    def draw_quad_mesh(self, gc: Any, *given: Any) -> None:
        self.light.draw_quad_mesh(gc, *given)
        *mesh, faces, antialiased, edges = given
        self.dark.draw_quad_mesh(gc, *mesh, _flipped(faces), antialiased, _flipped(edges))

    def draw_gouraud_triangles(self, *given: Any) -> None:
        self.light.draw_gouraud_triangles(*given)
        self.dark.draw_gouraud_triangles(*given)

    def draw_image(self, gc: Any, x: float, y: float, image: np.ndarray) -> None:
        self.light.draw_image(gc, x, y, image)
        shown = np.array(image)
        is_grey = (shown[..., 0] == shown[..., 1]) & (shown[..., 1] == shown[..., 2])
        shown[is_grey] = (255 * _flipped(shown[is_grey] / 255)).round()
        self.dark.draw_image(gc, x, y, shown)

    def draw_text(
        self, gc: Any, x: float, y: float, text: str, font: Any, angle: float, **options: Any
    ) -> None:
        self.light.draw_text(gc, x, y, text, font, angle, **options)
        size = self.light.points_to_pixels(font.get_size_in_points())
        along = np.array([math.cos(math.radians(angle)), math.sin(math.radians(angle))])
        # The baseline starts at x and y, with y counted from the top.
        start = (x, self.light.height - y) + 0.35 * size * np.array([-along[1], along[0]])
        points = np.linspace(start, start + 0.5 * size * len(text) * along, _SAMPLES)
        colour = _legible(np.array(gc.get_rgb()), self._ground(points))
        self.dark.draw_text(self._pen(gc, colour), x, y, text, font, angle, **options)

    def _ground(self, points: np.ndarray) -> np.ndarray:
        """The middling colour of the dark picture so far, at points counted from its lower left."""
        height, width, _ = self._pixels.shape
        inside = np.nan_to_num(points).clip(0, (width - 1, height - 1)).astype(int)
        if not len(inside):
            return np.full(3, _PAPER)
        return np.median(self._pixels[height - 1 - inside[:, 1], inside[:, 0], :3], axis=0) / 255

    def _pen(self, gc: Any, colour: np.ndarray | None = None) -> Any:
        """A copy of a graphics context in this colour, or else in its own flipped."""
        pen = self.dark.new_gc()
        pen.copy_properties(gc)
        pen.set_foreground(tuple(_flipped(gc.get_rgb()) if colour is None else colour), isRGBA=True)
        if gc.get_hatch():
            pen.set_hatch_color(tuple(_flipped(gc.get_hatch_color())))
        return pen


def _face(colour: Any) -> tuple[float, ...] | None:
    return None if colour is None else tuple(_flipped(colour))
