import dataclasses
import functools
import json
import subprocess
import sys
from pathlib import Path

import pytest

import redlab
from redlab.hardware import __main__, gpu_timing, measured
from redlab.hardware.gpu_estimates import estimated, gpu_named
from redlab.hardware.gpu_table import read_table
from redlab.model.gpus import H100
from redlab.views import page


def test_a_rehearsal_runs_everything_and_times_nothing(tmp_path, monkeypatch):
    path = tmp_path / "table.json"
    subprocess.run(
        [sys.executable, "-m", "redlab.hardware", "--rehearse", "--out", path], check=True
    )
    table = read_table(path)
    assert not table["is_hardware"] and {row["microseconds"] for row in table["timings"]} == {None}
    assert all(row["same_bits"] for row in table["comparisons"])
    assert [row["checker"] for row in table["buggy"]][:2] == [["store-conflict"], ["race"]]
    assert not any(row["device"].startswith("failed") for row in table["buggy"])
    assert len(table["buggy"]) == 5
    ours = [row for row in table["timings"] if row["implementation"] == "redlab" or "block" in row]
    assert table["estimated_for"] == "h100" and all(
        row["estimated_microseconds"] > 2 for row in ours
    )

    shown = []
    monkeypatch.setattr(page, "display", lambda data, **_: shown.append(data))
    measured.show_timings(str(path))
    assert shown == []

    # Made-up times, only to exercise the charts
    for row in table["timings"]:
        row.update(microseconds=1.0, gb_per_s=2.0)
    path.write_text(json.dumps(table | {"is_hardware": True}))
    measured.show_timings(str(path))
    assert sum("image/png" in data for data in shown) == 5
    assert shown[-1]["text/plain"].endswith(f"0 of {len(ours)} times are within 25%")


def test_a_table_without_estimates_is_still_charted(tmp_path, monkeypatch):
    table = read_table(Path(__file__).parents[1] / "data" / "stored" / "gpu-rehearsal-1.json")
    table["timings"] = [
        row | {"microseconds": 1.0, "gb_per_s": 2.0} for row in table["timings"][-2:]
    ]
    (tmp_path / "old.json").write_text(json.dumps(table | {"is_hardware": True}))
    shown = []
    monkeypatch.setattr(page, "display", lambda data, **_: shown.append(data))
    measured.show_timings(str(tmp_path / "old.json"))
    assert sum("image/png" in data for data in shown) == 1


@pytest.mark.filterwarnings("ignore:.*Grid size")
def test_no_implementation_is_timed_on_a_buffer_that_it_has_not_used(monkeypatch):
    events = []
    monkeypatch.setattr(gpu_timing, "launch", lambda *_: events.append("timing"))
    calls = [functools.partial(events.append, buffer) for buffer in range(8)]
    with redlab.checking():
        gpu_timing.median_microseconds(calls, repeats=2)
    assert events == [*range(8), "timing", 0, "timing", 1]


def test_only_known_gpus_get_estimates():
    names = {
        "NVIDIA H100 80GB HBM3": "h100",
        "NVIDIA H100 PCIe": "h100-pcie",
        "NVIDIA GH200 480GB": "gh200",
        "NVIDIA A100-SXM4-80GB": "a100",
        "NVIDIA H200": "h200",
        "Tesla T4": "t4",
        "NVIDIA GeForce RTX 4090": "rtx4090",
    }
    assert {name: gpu_named(name).name for name in names} == names
    others = ["H100 NVL", "H200 NVL", "A100-PCIE-40GB", "L40", "GeForce RTX 4090 Laptop GPU"]
    assert not any(gpu_named(f"NVIDIA {name}") for name in others)
    row = {"study": "size", "implementation": "CuPy (CUB)", "elements": 1 << 22, "buffers": 1}
    assert estimated(row, None)["estimated_microseconds"] is None
    limits = [estimated(row | {"buffers": count}, H100)["limited_by"] for count in (1, 16)]
    assert limits == ["launch", "memory bandwidth"]  # one buffer stays in L2


def test_someone_elses_file_is_not_replaced(tmp_path, monkeypatch, capsys):
    path = tmp_path / "notes.json"
    path.write_text("{}")
    monkeypatch.setattr(sys, "argv", ["gpu", "--rehearse", "--out", str(path)])
    with pytest.raises(SystemExit):
        __main__.main()
    assert "replaces only its own" in capsys.readouterr().err and path.read_text() == "{}"


def test_a_failed_estimate_keeps_the_measurement(capsys):
    row = {"study": "size", "implementation": "CuPy (CUB)", "elements": 4, "buffers": 1}
    too_few_registers = dataclasses.replace(H100, multiprocessor_registers=1024)
    result = estimated(row | {"microseconds": 3}, too_few_registers)
    assert (result["microseconds"], result["estimated_microseconds"]) == (3, None)
    assert "no estimate for CuPy (CUB)" in capsys.readouterr().err
