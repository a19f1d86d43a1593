"""What a native program's calls cost."""

from pathlib import Path

from redlab.hosts.native.program_runs import run_program
from redlab.model.options import DEFAULT_OPTIONS


def microseconds(repeats: int = 2000) -> dict[str, float]:
    run = run_program(str(Path(__file__).with_suffix(".cu")), DEFAULT_OPTIONS, [str(repeats)])
    run.require_clean()
    rows = (line.rpartition(": ") for line in run.output.splitlines())
    return {name: float(time) for name, _, time in rows}


def report() -> None:
    print("\nWall time of a native program's calls")
    for name, time in microseconds().items():
        print(f"  {name:<48} {time:7,.0f} us")


if __name__ == "__main__":
    report()
