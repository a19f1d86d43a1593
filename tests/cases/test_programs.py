"""Host programs in pairs: the broken one's findings name its `# fault` line, and the fixed one has none."""

import runpy
from pathlib import Path

import pytest

import redlab
from redlab.errors import LaunchError

pytestmark = pytest.mark.filterwarnings("ignore:.*Grid size")

FOLDER = Path(__file__).with_name("programs")
FIXED = sorted(FOLDER.glob("*_fixed.py"))
KINDS = {
    "host_reads_before_copy_ends": "race",
    "pinned_buffer_refilled_too_soon": "race",
    "second_stream_reads_too_soon": "race",
    "ticket_counter_not_reset": "uninitialized",
}


def findings_of(path):
    with redlab.checking() as reports:
        runpy.run_path(str(path))
    assert reports and all(report.is_complete for report in reports)
    return [finding for report in reports for finding in report.findings]


@pytest.mark.parametrize("path", FIXED, ids=lambda path: path.stem)
def test_a_fixed_program_has_no_findings(path):
    assert findings_of(path) == []


@pytest.mark.parametrize("name", KINDS)
def test_a_broken_program_is_caught_at_its_fault(name):
    findings = findings_of(FOLDER / f"{name}_broken.py")
    assert {(finding.severity, finding.kind) for finding in findings} == {("error", KINDS[name])}
    assert all(any(site.source.endswith("# fault") for site in f.sites) for f in findings)


def test_too_much_shared_memory_is_refused():
    with pytest.raises(LaunchError, match="opt-in"):
        findings_of(FOLDER / "shared_over_48k_without_opt_in_broken.py")
