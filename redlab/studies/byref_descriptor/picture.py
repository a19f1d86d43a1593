"""Two descriptors as boxes, with the fields that were never set."""

from collections.abc import Mapping
from typing import Any

from redlab.findings import Report
from redlab.studies.shared import openmp_model
from redlab.studies.shared.descriptors import bytes_written, first_exchange, read_integer
from redlab.studies.shared.panels import FAULT, GOOD, PLAIN, RunPanel, box, draw_panels, label
from redlab.views.charts import Drawn

__all__ = ["draw_descriptors"]

# The offset and the size of each field, in bytes
Layout = Mapping[str, tuple[int, int]]

MODEL_LAYOUT = {
    name: (word * openmp_model.WORD_BYTES, openmp_model.WORD_BYTES)
    for word, name in enumerate(openmp_model.WORD_NAMES)
}
# flang's descriptor of rank 1, less its version, its type's code and two bytes of flags
FLANG_LAYOUT = {
    "base": (0, 8),
    "element bytes": (8, 8),
    "rank": (20, 1),
    "lower bound": (24, 8),
    "extent": (32, 8),
    "stride": (40, 8),
}

_OWN = "own array"
_RECEIVED = "received array"
_LONGEST_NUMBER = 5  # digits that fit in a box


def draw_descriptors(reports: Mapping[str, Report]) -> Drawn:
    """Draw thread 0's descriptor, and the new one that its first shuffle hands to the combiner.

    Args:
        reports: Traced runs of `teams_reduction`, by their names.
    """
    return draw_panels({name: descriptor_panel(run, MODEL_LAYOUT) for name, run in reports.items()})


def descriptor_panel(report: Report, layout: Layout) -> RunPanel:
    exchange = first_exchange(report)
    if exchange is None:
        return RunPanel("no descriptor is pointed at the array that thread 0 receives")
    size = max(offset + count for offset, count in layout.values())
    first_use = exchange.next_access(
        "read", range(exchange.new_descriptor, exchange.new_descriptor + size)
    )
    memory = bytes_written(exchange.events[:first_use])
    arrays: dict[int | str, str] = {exchange.own_array: _OWN, exchange.received_array: _RECEIVED}

    def fields(start: int) -> dict[str, str]:
        values = {name: read_integer(memory, start + at, n) for name, (at, n) in layout.items()}
        return {name: arrays.get(value, str(value)) for name, value in values.items()}

    own = fields(exchange.own_descriptor)
    new = fields(exchange.new_descriptor)
    wanted = own | {"base": _RECEIVED}
    wrong = [name for name in layout if new[name] != wanted[name]]
    unset = list(new.values()).count("unset")
    key = {GOOD: "right"}
    if not wrong:
        finding = "the new descriptor has the old one's shape, and points to the received array"
    elif unset == len(wrong):
        finding = f"the combiner gets a descriptor with {unset} of its {len(layout)} fields unset"
        key[FAULT] = "whatever was on the stack"
    else:
        finding = f"the new descriptor is wrong in {len(wrong)} of its {len(layout)} fields"
        key[FAULT] = "wrong or unset"
    rows = [{"field": name, "own": own[name], "new": new[name]} for name in layout]
    return RunPanel(finding, lambda axes: _draw(axes, own, new, wrong), 2.0, rows, key)


def _draw(axes: Any, own: dict[str, str], new: dict[str, str], wrong: list[str]) -> None:
    # The base takes more room, for the name of its array.
    unit = 1 / (len(own) + 0.4)
    widths = [1.4 * unit, *[unit] * (len(own) - 1)]
    label(axes, 0, 0.55, "The descriptor of thread 0's own array", ha="left")
    label(axes, 0, 1.35, "The new one, for the array from another lane", ha="left")
    for index, (name, width) in enumerate(zip(own, widths, strict=True)):
        x = sum(widths[:index]) + width / 2
        label(axes, x, 0.22, name.replace(" ", "\n"), fontweight="bold")
        box(axes, x, 0.9, width, 0.46, _fitted(own[name]), PLAIN)
        box(axes, x, 1.7, width, 0.46, _fitted(new[name]), FAULT if name in wrong else GOOD)


def _fitted(value: str) -> str:
    if value in (_OWN, _RECEIVED):
        return value.replace(" ", "\n")
    return value if len(value) <= _LONGEST_NUMBER else "large"
