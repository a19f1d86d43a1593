"""How long `redlab check` of a small PTX file takes beside importing NumPy, and the first compile."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks import everyday

_REPEATS = 10


def _seconds(command: list[str], **environment: str) -> tuple[float, float]:
    """The CPU time and the wall time."""
    before = os.times()
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4]), after.elapsed - before.elapsed


def report() -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "k.ptx")
        file.write_text(everyday.WORKLOADS["integer hash, converted to float"].kernel().ptx)
        check = [sys.executable, "-m", "redlab", "check", str(file), "--entry", "hash"]
        check += ["-a", "u32[32]", "-a", "f32[32]"]
        first = _seconds(check, REDLAB_CACHE_DIR=str(Path(folder, "cache")))[0]
        commands = check, [sys.executable, "-c", "import numpy"]
        turns = [[_seconds(command) for command in commands] for _ in range(_REPEATS)]
    print("\nredlab check of a PTX file, in a new process")
    for index, clock in enumerate(("CPU", "wall")):
        ours, numpy = (min(turn[which][index] for turn in turns) for which in range(2))
        print(f"  {ours:.2f} s of {clock} time, {ours / numpy:.1f} x importing NumPy")
    print(f"  {first:.0f} s of CPU time with an empty cache")
