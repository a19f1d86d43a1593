import pytest

import redlab


@pytest.fixture
def reports():
    with redlab.checking() as reports:
        yield reports


@pytest.fixture
def clean():
    with redlab.checking() as reports:
        yield reports
    assert [str(report) for report in reports if report.findings] == []
