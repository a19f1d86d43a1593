"""Files in tests/data/stored were written by released versions. Never regenerate one."""

import json
from pathlib import Path

import numpy as np
import pytest

from redlab import RedlabError, Report
from redlab.campaign.results import read_results
from redlab.hardware.gpu_table import newest_table, read_table
from tests.support import run

STORED = Path(__file__).parents[1] / "data" / "stored"


def test_a_report_survives_json_whole():
    body = "setp.eq.u32 %p1, %t, 0; selp.f32 %r1, 0f7F800000, 0f3F800000, %p1; st.global.f32 [%a], %r1;"
    report = run(body, a=np.zeros(1, "f4"))[0]
    copy = Report.from_json(report.to_json())
    assert copy.findings == report.findings and copy.findings[0].sites[0].value == float("inf")
    assert copy.to_json() == report.to_json()


def test_a_stored_report_of_version_1_is_read_and_written_back_unchanged():
    text = (STORED / "report-1.json").read_text()
    assert json.loads(Report.from_json(text).to_json()) == json.loads(text)


def test_a_stored_run_of_version_1_opens():
    (report,) = Report.list_from_json((STORED / "run-1.json").read_text())
    assert report.kinds == ["uninitialized"]


def test_a_stored_campaign_of_version_1_opens():
    header, rows = read_results(STORED / "campaign-1.jsonl")
    assert (header["seed"], list(rows)) == (0, [0, 1, 2])


def test_a_stored_gpu_table_of_version_1_opens():
    assert len(read_table(STORED / "gpu-rehearsal-1.json")["buggy"]) == 5
    assert newest_table(STORED / "gpu-rehearsal-1.json") is None


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        '{"format": "redlab-report", "version": 99}',
        '{"format": "redlab-report", "version": 1}',
    ],
)
def test_what_is_no_report_is_refused(text):
    with pytest.raises(RedlabError):
        Report.from_json(text)
