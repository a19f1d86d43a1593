"""Put the model's estimate beside each time that `make gpu` measures, where it has one."""

import dataclasses
import re
import sys
from collections.abc import Mapping
from typing import Any

from redlab.errors import RedlabError
from redlab.hardware.gpu_table import FLOAT32_BYTES
from redlab.measure import modelled
from redlab.model.gpus import GPUS, Gpu
from redlab.timing.estimate import Estimate, combined

# The driver's names for the GPUs that the model knows. Other variants have other memory.
_NAMES = {
    "gh200": r"GH200(?!.*144G)",
    "h100-pcie": r"H100 PCIe",
    "h100": r"H100 (80GB HBM3|SXM)",
    "a100": r"A100.*80GB",
    "h200": r"\bH200$",
    "b200": r"\bB200$",
    "t4": r"\bT4$",
    "l4": r"\bL4$",
    "rtx3090": r"RTX 3090$",
    "rtx4090": r"RTX 4090$",
    "rtx5090": r"RTX 5090$",
}
_AXES = {"size": None, "rows": 1, "columns": 0}


def gpu_named(device_name: str) -> Gpu | None:
    """The model's constants for the GPU that the driver calls `device_name`, if it has any."""
    names = (name for name, pattern in _NAMES.items() if re.search(pattern, device_name))
    return GPUS.get(next(names, ""))


def estimated(row: Mapping[str, Any], gpu: Gpu | None) -> dict[str, Any]:
    """A row of `gpu_timing.timings`, with `estimated_microseconds` and `limited_by`."""
    try:
        seconds, limit = combined(_estimates(row, gpu) if gpu else [])
    except RedlabError as error:  # such as a missing compiler, which must not cost the measurements
        print(f"no estimate for {row['implementation']}: {error}", file=sys.stderr)
        seconds = 0
        limit = ""
    return {**row, "estimated_microseconds": 1e6 * seconds or None, "limited_by": limit or None}


def _estimates(row: Mapping[str, Any], gpu: Gpu) -> list[Estimate]:
    name = row["implementation"]
    study = row["study"]
    elements = row["elements"]
    if FLOAT32_BYTES * elements * row["buffers"] > gpu.l2_bytes:
        # The timed calls take turns among buffers, which then push each other out of L2.
        gpu = dataclasses.replace(gpu, l2_bytes=1)
    if study == "block":
        return modelled.of_strategy(name, elements, "float32", "sum", row["block"], gpu)
    if name == "redlab":
        return modelled.of_reduce(row["shape"], "float32", "sum", _AXES[study], gpu)
    return (
        modelled.of_cub(FLOAT32_BYTES * elements, gpu)
        if (name, study) == ("CuPy (CUB)", "size")
        else []
    )
