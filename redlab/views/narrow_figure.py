"""Lay a figure out again, so that it can be read on a phone.

The title goes on top, the panels go one under another, and the legend goes below them. Sizes are
in inches unless a name says otherwise.
"""

import io
import math
import pickle
import types
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Bbox

from redlab.views import narrow_labels
from redlab.views.style import PICTURE_WIDTH
from redlab.views.wrapping import LEGEND_SPACING, legend_columns, wrap, wrapped

PHONE_PIXELS = 366  # of a page's text, on a screen of 390
_LEAST_TEXT_PIXELS = 9.1
_DEVICE_PIXELS = 2 * PHONE_PIXELS
_WIDTH = 4.2
_MARGIN = 0.04
_GAP = 0.1
_BAR = 0.12  # the thickness of a colour bar
_CODE = (types.FunctionType, type)


@dataclass
class _Panel:
    """The axes that lie at one place, which are several if they are twins."""

    axes: list[Any]
    height: float
    aspect: float | None = None  # its height over its width, if that must be kept
    colour_bars: list[Any] = field(default_factory=list)


def fits_a_phone(figure: Figure) -> bool:
    """Whether all of a figure's text can be read when it is shrunk to a phone's width."""
    least = _least_points(figure.get_figwidth())
    return all(text.get_fontsize() >= least for text in _texts(figure) if text.get_text().strip())


def narrowed(drawn: Figure) -> tuple[Figure, float]:
    """A copy of a figure that has been drawn, and its width on a phone in CSS pixels.

    That is more than `PHONE_PIXELS` if the labels inside a panel fit in no less.
    """
    figure = _copy_of(drawn)
    screen = drawn.get_figwidth() if drawn.get_figwidth() <= PICTURE_WIDTH else _WIDTH
    panels = _panels_of(figure)
    figure.set_layout_engine("none")
    figure.set_dpi(_DEVICE_PIXELS / screen)
    FigureCanvasAgg(figure)
    captions = _captions(figure, screen)
    overlaps = {axes: narrow_labels.overlapping(axes) for panel in panels for axes in panel.axes}
    least = _least_points(screen)
    for text in _texts(figure):
        text.set_fontsize(max(text.get_fontsize(), least))
    legends = _legends(figure, screen)
    for panel in panels:
        needed = [
            narrow_labels.fit_y_axis(a, 0.3 * screen, panel.height, least) for a in panel.axes
        ]
        panel.height = max(needed)

    figure.set_figwidth(screen)
    _stack(figure, captions, panels, legends)
    widest = 1.0
    for panel in panels:
        for axes in panel.axes:
            wider, higher = narrow_labels.fit_inner_texts(axes, overlaps[axes], least)
            widest = max(widest, wider)
            panel.height *= higher
    if widest > 1:
        figure.set_figwidth(screen + (widest - 1) * panels[0].axes[0].bbox.width / figure.dpi)
        _stack(figure, captions, panels, legends)
    for axes in overlaps:
        narrow_labels.fit_x_axis(axes, least)
    _stack(figure, captions, panels, legends)
    return figure, PHONE_PIXELS * figure.get_figwidth() / screen


def _least_points(width: float) -> float:
    return _LEAST_TEXT_PIXELS * 72 * width / PHONE_PIXELS


def _texts(figure: Figure) -> list[Any]:
    return [text for text in figure.findobj(Text) if text.get_visible()]


def _copy_of(figure: Figure) -> Figure:
    """A copy by pickling, since `copy.deepcopy` leaves artists tied to the first figure's lists.

    Functions and classes are shared, because a formatter's lambda cannot be pickled.
    """
    shared: list[Any] = []

    class Saver(pickle.Pickler):
        def persistent_id(self, item: Any) -> int | None:
            if not isinstance(item, _CODE):
                return None
            shared.append(item)
            return len(shared) - 1

    class Loader(pickle.Unpickler):
        def persistent_load(self, index: int) -> Any:
            return shared[index]

    content = io.BytesIO()
    Saver(content).dump(figure)
    twin = Loader(io.BytesIO(content.getvalue())).load()
    if twin.canvas.manager:  # pyplot has adopted the copy, and would show it
        from matplotlib import pyplot

        pyplot.close(twin)
    return twin


def _panels_of(figure: Figure) -> list[_Panel]:
    """The panels, column by column. Each gets the labels that it shared with a neighbour."""
    drawings = [art for axes in figure.axes for art in (*axes.images, *axes.collections)]
    bars: dict[Any, Any] = {
        art.colorbar.ax: art.axes
        for art in drawings
        if art.colorbar and art.colorbar.orientation == "vertical"
    }
    panels: dict[tuple[float, float], _Panel] = {}
    every: list[Any] = figure.axes
    for axes in every:
        if axes.get_visible() and axes not in bars:
            place = axes.get_position(original=True)
            width, height = axes.bbox.size / figure.dpi
            aspect = None if axes.get_aspect() == "auto" else height / width
            corner = (round(place.x0, 2), -round(place.y1, 2))
            panel = panels.setdefault(corner, _Panel([], height, aspect))
            panel.axes.append(axes)
            panel.colour_bars += [bar for bar, parent in bars.items() if parent is axes]
    for axes in every:
        axes.set_axes_locator(None)
        axes.set_box_aspect(None)
    leftmost: dict[float, Any] = {}
    for corner in sorted(panels):
        axes = panels[corner].axes[0]
        first = leftmost.setdefault(corner[1], axes)
        if first is not axes and axes.get_shared_y_axes().joined(axes, first):
            narrow_labels.repeat_y_labels(first, axes)
    return [panels[corner] for corner in sorted(panels)]


def _captions(figure: Figure, width: float) -> list[Text]:
    """Move the title and the figure's other texts to its left edge, in shorter lines."""
    notes = [
        text
        for axes in figure.axes
        for text in axes.texts
        if isinstance(text, Annotation) and any(text.xycoords is own for own in figure.texts)
    ]
    captions = []
    for old in [*figure.texts, *notes]:
        old.remove()
        words = old.get_text().replace("\n", " ")
        new = figure.text(0, 0, words, va="top", color=old.get_color())
        new.set_fontproperties(old.get_fontproperties())
        least = _least_points(width)
        new.set_fontsize(min(max(old.get_fontsize(), least), 1.35 * least))
        wrap(new, width - 2 * _MARGIN)
        captions.append(new)
    return captions


def _legends(figure: Figure, width: float) -> list[Any]:
    """Replace each legend with one that has as many columns as fit."""
    legends = []
    for old in [*figure.legends, *filter(None, (axes.get_legend() for axes in figure.axes))]:
        old.remove()
        if not old.get_texts():
            continue
        font = old.get_texts()[0].get_fontproperties()
        em = font.get_size_in_points() / 72
        labels = [wrapped(text.get_text(), font, width - 4 * em) for text in old.get_texts()]
        handles: Any = old.legend_handles
        legends.append(
            figure.legend(
                handles,
                labels,
                title=old.get_title().get_text() or None,
                title_fontproperties=font,
                prop=font,
                ncols=legend_columns(labels, font, width - 2 * _MARGIN),
                loc="upper left",
                frameon=False,
                borderpad=0,
                borderaxespad=0,
                **LEGEND_SPACING,
            )
        )
    return legends


def _overhang(panel: _Panel) -> tuple[float, float, float, float]:
    """How far a panel's labels reach past its left, bottom, right and top."""
    frame = panel.axes[0].bbox
    whole = Bbox.union([frame, *_boxes(panel.axes), *_boxes(panel.colour_bars)])
    left, bottom = (frame.min - whole.min) / panel.axes[0].figure.dpi
    right, top = (whole.max - frame.max) / panel.axes[0].figure.dpi
    return left, bottom, right, top


def _boxes(group: list[Any]) -> Iterator[Bbox]:
    for axes in group:
        texts = [text for text in axes.texts if text.get_in_layout() and not text.get_clip_on()]
        yield axes.get_tightbbox(for_layout_only=True, bbox_extra_artists=texts)


def _stack(figure: Figure, captions: list[Text], panels: list[_Panel], legends: list[Any]) -> None:
    """Place everything from the top down, and give the figure the height that this takes."""
    overhangs = [_overhang(panel) for panel in panels]
    most = 0.45 * figure.get_figwidth()
    left = _MARGIN + min(max((each[0] for each in overhangs), default=0), most)
    right = _MARGIN + min(max((each[2] for each in overhangs), default=0), 0.7 * most)
    inner = figure.get_figwidth() - left - right

    depth = _MARGIN
    tops: dict[Any, float] = {}
    for caption in captions:
        tops[caption] = depth
        depth += caption.get_window_extent().height / figure.dpi + _GAP
    for panel, (_, below, _, above) in zip(panels, overhangs, strict=True):
        panel.height = inner * panel.aspect if panel.aspect else panel.height
        tops[panel.axes[0]] = depth + above
        depth += above + panel.height + below + _GAP
    for legend in legends:
        tops[legend] = depth
        depth += legend.get_window_extent().height / figure.dpi + _GAP
    figure.set_figheight(math.ceil(depth * figure.dpi) / figure.dpi)

    to_figure = figure.dpi_scale_trans + figure.transFigure.inverted()
    for caption in captions:
        caption.set_position(tuple(to_figure.transform((_MARGIN, depth - tops[caption]))))
    for legend in legends:
        legend.set_bbox_to_anchor(tuple(to_figure.transform((_MARGIN, depth - tops[legend]))))
    for panel in panels:
        bottom = depth - tops[panel.axes[0]] - panel.height
        frame = Bbox.from_bounds(left, bottom, inner, panel.height)
        bar = Bbox.from_bounds(frame.x1 + _GAP, bottom, _BAR, panel.height)
        for group, box in ((panel.axes, frame), (panel.colour_bars, bar)):
            for axes in group:
                axes.set_position(box.transformed(to_figure))
