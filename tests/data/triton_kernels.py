"""Writes triton_*.ptx beside it. Triton is no dependency: run this where it is installed."""

import re
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def row_sum(x, out, length, WIDTH: tl.constexpr):
    row, columns = tl.program_id(0), tl.arange(0, WIDTH)
    values = tl.load(x + row * length + columns, mask=columns < length, other=0.0)
    tl.store(out + row, tl.sum(values, axis=0))


@triton.jit
def softmax(x, out, length, WIDTH: tl.constexpr):
    row, columns = tl.program_id(0), tl.arange(0, WIDTH)
    values = tl.load(x + row * length + columns, mask=columns < length, other=-float("inf"))
    weights = tl.exp(values - tl.max(values, axis=0))
    tl.store(out + row * length + columns, weights / tl.sum(weights, axis=0), mask=columns < length)


for function in (row_sum, softmax):
    signature = {"x": "*fp32", "out": "*fp32", "length": "i32", "WIDTH": "constexpr"}
    source = ASTSource(function, signature, {"WIDTH": 512})
    ptx = triton.compile(source, target=GPUTarget("cuda", 90, 32)).asm["ptx"]
    # The debug sections and the file names hold paths of the machine that compiled it.
    ptx = re.sub(r'(\.file\s+\d+\s+")[^"]*/', r"\1", ptx.partition("\t.section")[0])
    Path(__file__).with_name(f"triton_{function.__name__}.ptx").write_text(ptx)
