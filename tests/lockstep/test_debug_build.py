"""REDLAB_DEBUG=1 builds an engine that checks its own pointers and assertions."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from redlab.lockstep.engine.dialect.jit import compiled

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def engine_cache():
    """Do not wait for the usual engine, so that another core can compile it meanwhile."""


def run_in_debug_build(*tests):
    command = [sys.executable, "-m", "pytest", "-q", "-x", "-p", "no:cacheprovider", *tests]
    environment = os.environ | {"REDLAB_DEBUG": "1", "REDLAB_FUZZ_ROUNDS": "60"}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-2000:]


def test_the_debug_build_catches_faults_and_finds_none_in_the_engine():
    names = ("debug_probes", "test_fuzz", "test_rules", "test_undefined_use", "test_memory_model")
    names += ("test_wgmma", "test_tensor_maps", "test_screen", "test_helpers")
    run_in_debug_build(*(f"tests/lockstep/{name}.py" for name in names), "tests/cases")


def test_engine_code_can_print(capfd):
    @compiled
    def halve(number: int) -> int:
        print("100% of", number, number / 2, number > 0)
        return number // 2

    assert halve(5) == 2
    assert capfd.readouterr().out == "100% of 5 2.5 1\n"
