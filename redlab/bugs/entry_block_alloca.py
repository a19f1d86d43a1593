"""LLVM PR 181359: the combiner's temporaries were allocated outside the entry block."""

import re
from typing import Any

import numpy as np
from numba import cuda

from redlab.bugs import openmp
from redlab.bugs.case import Case
from redlab.bugs.openmp import HELPERS, WORDS, combine_arrays, copy_descriptor, describe
from redlab.bundle import COMPILER_OUTPUT
from redlab.kernels.intrinsics import alloca_words, frame_words


@cuda.jit(device=True)
def buggy(into: int, other: int, op: Any, element: Any) -> None:
    left, right = alloca_words(WORDS), alloca_words(WORDS)
    copy_descriptor(left, into)
    copy_descriptor(right, other)
    combine_arrays(left, right, op, element)


@cuda.jit(device=True)
def fixed(into: int, other: int, op: Any, element: Any) -> None:
    left, right = frame_words(WORDS), frame_words(WORDS)
    copy_descriptor(left, into)
    copy_descriptor(right, other)
    combine_arrays(left, right, op, element)


def model(
    combiner: Any, iterations: int = 100, addend: int = 4422, dtype: str = "int32", teams: int = 2
) -> Case:
    """The PR's example: a loop adds a constant to an array of one element.

    The launch reserves only the static frame.
    """
    kernel = openmp.kernel((describe,) * len(HELPERS), combiner, "sum", dtype)
    x = np.full((iterations, 1), addend, dtype)
    return openmp.case(kernel, x, (1,), "sum", teams).with_options(stack_bytes=0)


def amd_metadata(file: str) -> dict[str, str]:
    """What LLVM tells the gfx90a runtime about the kernel's stack."""
    text = (COMPILER_OUTPUT / "amdgcn" / f"{file}.txt").read_text()
    return dict(re.findall(r"\.(private_segment_fixed_size|uses_dynamic_stack):\s*(\w+)", text))
