"""Fit the labels of one panel into the room that a phone has for it. Sizes are in inches."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.text import Annotation, Text
from matplotlib.ticker import FixedFormatter, FixedLocator

from redlab.views.wrapping import wrap, wrapped

_LINE = 1.25 / 72  # the height of a line of text, for each point of its size
_MOST_TURNED = 5  # characters of a point's label that still fit between two rows when upright
_MOST_STRETCH = 4
_CLEARANCE = 8  # pixels between two texts that have been parted


def repeat_y_labels(source: Any, axes: Any) -> None:
    """Label a panel as the one that stood to its left, and shared its y axis."""
    axes.tick_params(axis="y", labelleft=True)
    if not axes.get_ylabel():
        name = source.yaxis.label
        axes.set_ylabel(name.get_text(), fontproperties=name.get_fontproperties())


def _ticks(axis: Any) -> tuple[list[float], list[Any]]:
    """The places and the labels of the ticks that are in view."""
    labels = axis.get_majorticklabels() if axis.axes.axison and axis.get_visible() else []
    low, high = sorted(axis.get_view_interval())
    pairs = zip(axis.get_majorticklocs(), labels, strict=False)
    shown = [(place, label) for place, label in pairs if low <= place <= high]
    return [place for place, _ in shown], [label for _, label in shown]


def fit_y_axis(axes: Any, width: float, height: float, points: float) -> float:
    """Wrap the y axis's labels to a width. Returns the height that the panel then needs."""
    places, labels = _ticks(axes.yaxis)
    if labels:
        axes.tick_params(axis="y", labelsize=min(labels[0].get_fontsize(), 1.1 * points))
    if labels and isinstance(axes.yaxis.get_major_locator(), FixedLocator):
        font = labels[0].get_fontproperties()
        texts = [wrapped(label.get_text(), font, width) for label in labels]
        if texts != [label.get_text() for label in labels]:
            axes.set_yticks(places, texts)
        lines = np.array([text.count("\n") + 1.15 for text in texts])
        shares = (axes.transScale + axes.transLimits).transform([(1, y) for y in places])[:, 1]
        apart = np.maximum(abs(np.diff(shares)), 0.01)
        needed = (lines[1:] + lines[:-1]) / 2 * _LINE * font.get_size_in_points() / apart
        height = max([height, *needed])
    name = axes.yaxis.label
    wrap(name, max(height, 1.1) if name.get_rotation() else width)
    if not name.get_rotation():
        height = max(height, (name.get_text().count("\n") + 1) * _LINE * name.get_fontsize())
    return height


def fit_x_axis(axes: Any, points: float) -> None:
    """Wrap a panel's title and its x axis's name, and turn or thin out ticks that would touch."""
    width = axes.bbox.width / axes.figure.dpi
    wrap(axes.xaxis.label, width)
    for child in axes.get_children():
        if isinstance(child, Text) and child not in axes.texts:  # one of its three titles
            wrap(child, width)
    places, labels = _ticks(axes.xaxis)
    if labels and axes.xaxis.get_major_formatter().get_offset():
        axes.xaxis.labelpad += axes.xaxis.get_offset_text().get_fontsize()  # a line for the 1e6
    if len(labels) < 2 or axes.name != "rectilinear":
        return
    texts = [label.get_text() for label in labels]
    centres = axes.get_xaxis_transform().transform([(x, 0) for x in places])[:, 0] / axes.figure.dpi
    size = min(labels[0].get_fontsize(), 1.1 * points)
    axes.tick_params(axis="x", labelsize=size, labelrotation=0)
    for label in labels:
        label.set(ha="center", rotation_mode="default")
    lying = np.array([label.get_window_extent().width for label in labels]) / axes.figure.dpi
    every = _stride(centres, lying + 0.4 * size / 72)
    is_listed = isinstance(axes.xaxis.get_major_locator(), FixedLocator)
    # The reader can fill in the ticks of a scale, but not those of a list.
    if every > 1 and is_listed and not _is_scale(places, texts):
        texts = [text.replace("\n", " ") for text in texts]
        axes.tick_params(axis="x", labelrotation=90)
        every = _stride(centres, np.full(len(texts), size / 72))
        axes.set_xticks(places[::every], texts[::every])
    elif every > 1:
        # Any other formatter is kept, since it may show a factor such as 1e6 at the axis's end.
        is_by_position = isinstance(axes.xaxis.get_major_formatter(), FixedFormatter)
        axes.set_xticks(places[::every], texts[::every] if is_by_position else None)


def _stride(centres: np.ndarray, widths: np.ndarray) -> int:
    """The least n for which every nth label is clear of the next."""
    for every in range(1, len(centres)):
        kept = widths[::every]
        if (abs(np.diff(centres[::every])) >= (kept[1:] + kept[:-1]) / 2).all():
            return every
    return len(centres)


def _is_scale(places: Sequence[float], texts: Sequence[str]) -> bool:
    """Whether the labels are numbers that grow evenly with their places."""
    if all("mathdefault" in text for text in texts):  # powers, as a logarithmic axis writes them
        return True
    try:
        numbers = [float(text.replace(",", "").replace("−", "-")) for text in texts]
    except ValueError:
        return False
    slopes = np.diff(numbers) / np.diff(places)
    return bool(np.allclose(slopes, slopes[0]))


def _inner_texts(axes: Any) -> list[Any]:
    return [text for text in axes.texts if text.get_visible()]


def _extents(axes: Any) -> np.ndarray:
    """The left, bottom, right and top of each text inside a panel, in pixels."""
    boxes = [text.get_window_extent().extents for text in _inner_texts(axes)]
    return np.reshape(boxes, (-1, 4))


def overlapping(axes: Any) -> np.ndarray:
    """For each two texts inside a panel, whether they touch."""
    left, bottom, right, top = _extents(axes).T
    slack = 0.2 * (top - bottom)  # a line's box is higher than its letters
    is_before = (left[:, None] < right + 2) & ((bottom + slack)[:, None] < top - slack)
    return is_before & is_before.T & (right > left) & (right > left)[:, None]


def fit_inner_texts(axes: Any, overlapped: np.ndarray, points: float) -> tuple[float, float]:
    """Part the texts inside a panel that have come to touch, by shrinking, wrapping or turning them.

    Returns how many times wider and higher the panel must be, if none of that is enough.
    """
    texts = _inner_texts(axes)
    for text in texts:
        wrap(text, _room_of(text, axes.bbox) / axes.figure.dpi)

    def new_overlaps() -> np.ndarray:
        return np.argwhere(np.triu(overlapping(axes) & ~overlapped, 1))

    if len(new_overlaps()):
        for text in texts:
            text.set_fontsize(points)
    pairs = new_overlaps()
    if not len(pairs):
        return 1, 1
    wider, higher = _stretch_for(_extents(axes)[pairs])

    crowded = [texts[index] for index in np.unique(pairs)]
    words = [text.get_text() for text in crowded]
    for text in crowded:
        wrap(text, text.get_window_extent().width / axes.figure.dpi / wider)
    if not len(new_overlaps()):
        return 1, 1
    for text, old in zip(crowded, words, strict=True):
        text.set_text(old)

    if all(isinstance(text, Annotation) and len(text.get_text()) <= _MOST_TURNED for text in texts):
        angles = [text.get_rotation() for text in texts]
        for text in texts:
            text.set_rotation(90)
        if not len(new_overlaps()):
            return 1, 1
        for text, angle in zip(texts, angles, strict=True):
            text.set_rotation(angle)
    return wider, higher


def _room_of(text: Any, panel: Any) -> float:
    """The pixels that a text may take from its anchor to the panel's edge, or a little past it."""
    box = text.get_window_extent()
    middle = (box.x0 + box.x1) / 2
    rooms = {"left": panel.x1 - box.x0, "right": box.x1 - panel.x0}
    centred = 2 * min(middle - panel.x0, panel.x1 - middle)
    return max(rooms.get(text.get_horizontalalignment(), centred), 0.35 * panel.width)


def _stretch_for(pairs: np.ndarray) -> tuple[float, float]:
    """How many times wider and higher a panel must be to part each pair of extents."""
    sizes = pairs[..., 2:] - pairs[..., :2]
    centres = (pairs[..., 2:] + pairs[..., :2]) / 2
    factors = (sizes.mean(axis=1) + _CLEARANCE) / np.maximum(abs(centres[:, 0] - centres[:, 1]), 1)
    # A pair is parted in the direction that takes less, and left if that is still too much.
    is_chosen = (factors == factors.min(axis=1, keepdims=True)) & (factors <= _MOST_STRETCH)
    wider, higher = np.where(is_chosen, factors, 1).max(axis=0).clip(min=1)
    return wider, higher
