"""Show what `make gpu` measured."""

from pathlib import Path

import pandas as pd

from redlab.hardware.gpu_table import FOLDER, errors_text, estimate_errors, newest_table
from redlab.views import charts, page, style

__all__ = ["show_buggy_kernel", "show_timings"]


def _table(path: str | None) -> dict | None:
    """The newest table of measurements, if any, after a heading and a note of where it comes from."""
    table = newest_table(Path(path) if path else FOLDER)
    if table is not None:
        page.heading("Measured on a GPU")
        page.note(
            f"Measured on {table['gpu']}, driver {table['driver']}, at commit {table['commit']}, {table['date']}."
        )
    return table


def show_buggy_kernel(pull_request: int, path: str | None = None) -> None:
    """Show what a GPU made of one bug's broken kernel. With no table from `make gpu`, show nothing.

    `path` is a table, or a folder of them. By default it is the newest under `data/gpu`.
    """
    if table := _table(path):
        rows = [row for row in table["buggy"] if row["pull_request"] == str(pull_request)]
        page.table(
            pd.DataFrame([row | {"checker": tuple(row["checker"])} for row in rows]), "on_gpu"
        )


def show_timings(path: str | None = None) -> None:
    """Chart the times in a table from `make gpu`, by default the newest. With none, show nothing."""
    if not (table := _table(path)):
        return
    timings = pd.DataFrame(table["timings"])
    bandwidth = {"gb_per_s": "bandwidth (GB/s)"}
    studies = {
        "size": (
            "elements",
            {"microseconds": "device time (µs)"} | bandwidth,
            "float32 sums by size",
        ),
        "rows": ("length", bandwidth, "sums along rows, by row length"),
        "columns": ("length", bandwidth, "sums down columns, by column length"),
        "block": ("block", bandwidth, "strategies by block shape"),
    }
    for study, rows in timings.groupby("study", sort=False):
        x, panels, subject = studies[study]
        rows = rows.assign(
            shape=rows["shape"].map(tuple), block=rows.block.map(tuple, na_action="ignore")
        )
        best = rows[rows.implementation != "device copy"].nlargest(1, "gb_per_s").iloc[0]
        title = f"{table['gpu']}, {subject}: {best.implementation} is highest, at {best.gb_per_s:,.0f} GB/s"
        page.chart(charts.lines(rows, x, "implementation", panels, title), f"gpu_{study}")
    if errors := estimate_errors(table):
        page.chart(_beside_estimates(timings, errors_text(errors)), "gpu_estimates")


def _beside_estimates(timings: pd.DataFrame, title: str) -> charts.Drawn:
    columns = ["study", "implementation", "elements", "microseconds", "estimated_microseconds"]
    rows = timings[[*columns, "limited_by"]].dropna()
    figure, axes = style.new_figure(title, 4.5)
    for index, (study, points) in enumerate(rows.groupby("study", sort=False)):
        look = {"color": style.SERIES[index], "marker": style.MARKERS[index], "label": study}
        axes.scatter(points.microseconds, points.estimated_microseconds, s=14, **look)
    ends = rows.microseconds.min(), rows.microseconds.max()
    axes.plot(ends, ends, color=style.GREY, linewidth=1, label="estimate = measurement")
    axes.set(xscale="log", yscale="log", xlabel="measured (µs)", ylabel="estimated (µs)")
    style.legend_below(figure, axes.get_legend_handles_labels()[0], 5)
    return figure, rows
