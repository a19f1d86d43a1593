"""A picture of the blocks of a cluster, drawn from a recorded run."""

from typing import Any

import pandas as pd
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from redlab.findings import Report
from redlab.views import style
from redlab.views.charts import Drawn
from redlab.views.pictures import events_of
from redlab.views.style import legend_below, new_figure, number_text, plain


def _owner(event: Any) -> int:
    """The block whose shared memory an event accesses."""
    is_remote = event.ranks and event.ranks[0] is not None
    return event.ranks[0] if is_remote else event.block[0]


def remote_accesses(report: Report, variable: str, title: str) -> Drawn:
    """Draw when each block of a cluster runs, and when its copy of a shared scalar is accessed."""
    events = events_of(report)
    table = pd.DataFrame(
        {
            "step": step,
            "kind": event.kind,
            "block": event.block[0],
            "owner": _owner(event),
            "value": event.values[0],
        }
        for step, event in enumerate(events)
        if event.variable == variable
    )
    blocks = sorted({event.block[0] for event in events})
    figure, axes = new_figure(title, 1.5 + 0.5 * len(blocks))
    for block in blocks:
        steps = [step for step, event in enumerate(events) if event.block[0] == block]
        axes.barh(block, steps[-1] - steps[0] + 1, 0.4, steps[0] - 0.5, color=style.PALE)
    own = table[table.block == table.owner]
    remote = table[table.block != table.owner]
    own_look: dict[str, Any] = {"color": style.BLUE, "marker": "o", "linestyle": ""}
    remote_look: dict[str, Any] = {
        "color": style.RED,
        "marker": "X",
        "markersize": 9,
        "linestyle": "",
    }
    axes.plot(own.step, own.owner, markersize=5, **own_look)
    axes.plot(remote.step, remote.owner, **remote_look)
    axes.vlines(remote.step, remote.block, remote.owner, color=style.RED, linewidth=1)
    for step, owner, value in zip(remote.step, remote.owner, remote.value, strict=True):
        place = {"xytext": (0, -15), "textcoords": "offset points", "ha": "center"}
        axes.annotate(number_text(value), (step, owner), fontsize=8, **place)
    axes.set_yticks(blocks, [f"block {block}" for block in blocks])
    axes.set(ylim=(len(blocks) - 0.3, -0.6), xlabel="steps, in the order that they ran")
    key = [
        Patch(color=style.PALE, label="from a block's first step to its last"),
        Line2D([], [], label=plain(f"it accesses its own {variable}"), **own_look),
        Line2D([], [], label="another block accesses it", **remote_look),
    ]
    legend_below(figure, key)
    return figure, table
