"""What a native program's calls cost."""

import tempfile
from pathlib import Path

from redlab.compilers.programs.building import prepare_program
from redlab.hosts.native.running import run_executable
from redlab.model.options import DEFAULT_OPTIONS


def microseconds(repeats: int = 2000) -> dict[str, float]:
    source = Path(__file__).with_suffix(".cu")
    output = bytearray()
    with tempfile.TemporaryDirectory() as folder:
        program = prepare_program(str(source), [], DEFAULT_OPTIONS.gpu, Path(folder))
        ending = run_executable(program, [str(repeats)], DEFAULT_OPTIONS, show=output.extend)
    if ending.failure or any(report.findings for report in ending.reports):
        raise AssertionError(f"the program does not run clean: {ending.failure}")
    rows = (line.rpartition(": ") for line in output.decode().splitlines())
    return {name: float(time) for name, _, time in rows}


def report() -> None:
    print("\nWall time of a native program's calls")
    for name, time in microseconds().items():
        print(f"  {name:<48} {time:7,.0f} us")


if __name__ == "__main__":
    report()
