"""Kernels modelled on public bug reports: each `fixed` is clean, each `broken` is caught."""

import importlib
from pathlib import Path

import pytest

import redlab

FILES = sorted(Path(__file__).with_name("kernels").glob("*.py"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_the_fixed_kernel_is_clean_and_the_broken_one_is_caught_at_its_fault(path):
    case = importlib.import_module(f"tests.cases.kernels.{path.stem}")

    def launch(kernel, args, seed=None):
        options = {"shared_bytes": case.SHARED_BYTES, "seed": seed, "max_steps": 1_000_000}
        return redlab.check(kernel, case.GRID, case.BLOCK, args, **options)

    for seed in (None, 1, 2):
        args = case.arguments()
        launch(case.fixed, args, seed).require_clean()
        case.verify(*args)

    if hasattr(case, "broken"):
        report = launch(case.broken, case.arguments())
        assert report.verdict != "clean"
        wanted = [f for f in report.findings if f.kind in case.KINDS]
        wanted = [f for f in wanted if f.severity == "error" or f.kind == "hang"]
        assert any(
            site.source.endswith(("# fault", "// fault")) for f in wanted for site in f.sites
        ), report
