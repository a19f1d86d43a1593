"""Estimates that a release has stored keep opening."""

import json
from pathlib import Path

import pytest

from redlab import Estimate, RedlabError

STORED = (Path(__file__).parents[1] / "data" / "stored" / "estimate-1.json").read_text()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_version_1_opens_whole(encoding):
    estimate = Estimate.from_json(STORED.encode(encoding))
    assert estimate.grid == (4096, 1, 1)
    assert estimate.block == (256, 1, 1)
    assert "tree_sum (grid 4096, block 256) takes about" in str(estimate)
    assert json.loads(estimate.to_json()) == json.loads(STORED)


def changed(**fields):
    return json.dumps(json.loads(STORED) | fields)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STORED[:100], "not a whole redlab estimate"),
        ("[]", "not in the format redlab-estimate"),
        (changed(format="redlab-report"), "not in the format redlab-estimate"),
        (changed(version=2), "version 2 is unknown"),
        (changed(grid=[1, 2]), "not a whole redlab estimate"),
        (changed(seconds=None), "not a whole redlab estimate"),
        (changed(limits=[]), "not a whole redlab estimate"),
        (changed(limited_by="luck"), "unknown limit 'luck'"),
    ],
)
def test_other_text_is_refused(text, message):
    with pytest.raises(RedlabError, match=message):
        Estimate.from_json(text)
