"""Turn the timings in a checkout of gpu-benches into the tables that `fitting` reads.

FOLDER/fit gets the timings that the constants are fitted to, and FOLDER/test the others.
"""

import argparse
import csv
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from redlab._support.source_text import read_text
from redlab.errors import RedlabError

Row = dict[str, str | int]

# The name of each GPU's file in a benchmark's folder
_FILES = {
    "a100": "a100_80.txt",
    "h100-pcie": "h100_pcie.txt",
    "gh200": "h200.txt",
    "a40": "a40.txt",
    "l40": "l40.txt",
}

# In the order of the last columns of gpu-stream, and of gpu-small-kernels
_STREAM_KERNELS = ("fill", "read", "scale", "triad", "stencil3", "stencil5")
_BLOCK_SIZES = (32, 64, 128, 256, 512, 1024)

_FITTED_KERNELS = ("fill", "read", "scale")

# The sizes of gpu-small-kernels lie only a few percent apart.
_SIZE_STEP = 8


def convert(checkout: Path) -> dict[str, list[Row]]:
    """The rows of each table, by the table's path."""
    streams = [row for gpu in _FILES for row in _occupancy(checkout, gpu)]
    return {
        "fit/occupancy.csv": [row for row in streams if row["kernel"] in _FITTED_KERNELS],
        "fit/sizes.csv": [row for gpu in ("gh200", "a40", "l40") for row in _sizes(checkout, gpu)],
        "test/occupancy.csv": [row for row in streams if row["kernel"] not in _FITTED_KERNELS],
        "test/sizes.csv": list(_sizes(checkout, "a100")),
        "test/caches.csv": [
            row for gpu in _FILES if gpu != "a40" for row in _caches(checkout, gpu)
        ],
        "test/latency.csv": list(_latency(checkout, "h100-pcie")),
    }


def _occupancy(checkout: Path, gpu: str) -> Iterator[Row]:
    for words in _timings(checkout / "gpu-stream" / _FILES[gpu], least_words=12):
        rates = words[-len(_STREAM_KERNELS) :]
        for kernel, rate in zip(_STREAM_KERNELS, rates, strict=True):
            yield {"gpu": gpu, "kernel": kernel, "block": words[0], "gb_per_s": rate}


def _sizes(checkout: Path, gpu: str) -> Iterator[Row]:
    timings = _timings(checkout / "gpu-small-kernels" / _FILES[gpu], least_words=8)
    for words in timings[::_SIZE_STEP]:
        # The A100's file has further columns before these, for blocks smaller than a warp.
        rates = words[-len(_BLOCK_SIZES) :]
        for block, rate in zip(_BLOCK_SIZES, rates, strict=True):
            yield {"gpu": gpu, "elements": words[0], "block": block, "gb_per_s": rate}


def _caches(checkout: Path, gpu: str) -> Iterator[Row]:
    for words in _timings(checkout / "gpu-l2-cache" / _FILES[gpu], least_words=7):
        yield {"gpu": gpu, "kib": words[2], "gb_per_s": words[6]}


def _latency(checkout: Path, gpu: str) -> Iterator[Row]:
    for words in _timings(checkout / "gpu-latency" / _FILES[gpu], least_words=5):
        yield {"gpu": gpu, "kib": words[2], "cycles": words[4], "clock_mhz": words[1]}


def _timings(path: Path, least_words: int) -> list[list[str]]:
    """The words of each line that starts with a number, which headings and blank lines do not."""
    timings = []
    # A run that was stopped has left its last line unfinished.
    for number, line in enumerate(read_text(path).split("\n")[:-1], start=1):
        words = line.split()
        if not words or not words[0].isdigit():
            continue
        if len(words) < least_words:
            raise RedlabError(f"{path}, line {number}: expected at least {least_words} columns")
        timings.append(words)
    if not timings:
        raise RedlabError(f"{path} holds no timings")
    return timings


def _write(path: Path, rows: Sequence[Row]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m redlab.measure.gpu_benches", description=__doc__
    )
    parser.add_argument("checkout", type=Path, help="of te42kyfo/gpu-benches, at commit 1c36d50")
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="where the tables go")
    given = parser.parse_args(argv)
    try:
        for name, rows in convert(given.checkout).items():
            _write(given.folder / name, rows)
            print(f"{given.folder / name}: {len(rows)} timings")
    except (RedlabError, OSError) as error:
        parser.error(str(error))
    return 0


if __name__ == "__main__":
    sys.exit(main())
