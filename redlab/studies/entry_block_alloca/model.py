"""LLVM PR 181359: the building blocks and the launch of our Numba model."""

import functools

from redlab.kernels.intrinsics import alloca_words, frame_words
from redlab.studies.shared import openmp_model
from redlab.studies.shared.case import Case
from redlab.studies.shared.notebook_kernels import run_kernel_cells

__all__ = ["alloca_words", "frame_words"]


@functools.cache
def model(name: str, dtype: str = "int32") -> Case:
    """A launch of two teams with the notebook's combiner "broken" or "fixed", and no spare stack."""
    cells = run_kernel_cells("05_entry_block_alloca", dtype=dtype)
    kernel = openmp_model.teams_reduction("sum", dtype, combiner=cells[name])
    return openmp_model.case(kernel, cells["x"], (1,), "sum", teams=2).with_options(stack_bytes=0)
