"""LLVM PR 181359 on real compilers: the allocas in flang's combiners."""

import re
from typing import Any

import pandas as pd

from redlab.compilers.builds import Build
from redlab.compilers.openmp.device_runtime import pinned_runtime
from redlab.compilers.openmp.ir_text import allocas_outside_entry_blocks, functions_in
from redlab.compilers.openmp.linking import link
from redlab.compilers.openmp.regions import regions_in, without_file_ids
from redlab.errors import CompileError
from redlab.studies.shared import flang_output
from redlab.studies.shared.flang_output import AFTER, BEFORE

_COMBINER = "$reduction_func"  # a part of the name of each of flang's combiners
_ALLOCA = re.compile(r"%(?P<name>\w+) = alloca (?P<type>.*), (?P<align>align \d+)")
_ALLOCA_WITH_HIDDEN_COUNT = (
    r'%count.\g<name> = call i32 asm "mov.u32 $0, 1;", "=r"()\n'
    r"  %\g<name> = alloca \g<type>, i32 %count.\g<name>, \g<align>"
)


def late_allocas(ir: str) -> list[list[str]]:
    """For each combiner, its allocas that lie outside its entry block."""
    late = allocas_outside_entry_blocks(ir)
    return [late.get(name, []) for name in functions_in(ir) if _COMBINER in name]


def without_hoisting(ir: str) -> str:
    """The IR with NVIDIA's hoisting of allocas turned off in the combiners.

    The back end moves an alloca to the entry block only if its count is a constant. So each one
    that lies outside a combiner's entry block takes its count, 1, from inline assembly. The other
    functions keep the hoisting, because they have late allocas with or without the PR.
    """
    for name, function in functions_in(ir).items():
        if _COMBINER in name:
            entry_block, gap, later_blocks = function.body.partition("\n\n")
            edited = _ALLOCA.sub(_ALLOCA_WITH_HIDDEN_COUNT, later_blocks)
            ir = ir.replace(function.body, entry_block + gap + edited)
    return ir


def late_allocas_elsewhere(ir: str) -> int:
    """How many allocas lie outside the entry blocks of the functions that are no combiners."""
    late = allocas_outside_entry_blocks(ir)
    return sum(len(allocas) for name, allocas in late.items() if _COMBINER not in name)


def taking_over(ir: str) -> str:
    """The block of flang's shuffle helper in which a lane takes over what it has received."""
    blocks = functions_in(ir)["_omp_reduction_shuffle_and_reduce_func"].body.split("\n\n")
    block = next(block for block in reversed(blocks) if block.startswith("then"))
    return re.sub(r", !dbg !\d+| +; preds.*", "", block)


def gfx90a_table() -> pd.DataFrame | None:
    """What LLVM's back end says of the whole kernel's stack. None without the AMD runtime."""
    if (runtime := pinned_runtime("amdgpu")) is None:
        return None
    fields = {
        "combiner_has_dynamic_stack": r"reduction_func\.has_dyn_sized_stack, (?:or\()?(\d)",
        "combiner_frame_bytes": r"reduction_func\.private_seg_size, (\d+)",
        "kernel_fixed_bytes": r"\.private_segment_fixed_size: (\d+)",
        "kernel_has_recursion": r"_l\d+\.has_recursion, (?:or\()?(\d)",
        "kernel_uses_dynamic_stack": r"\.uses_dynamic_stack: (\w+)",
    }
    rows = []
    for compiler in (BEFORE, AFTER):
        ir = without_file_ids(flang_output.ir("one_element", compiler, "gfx90a"))
        assembly = link(ir, regions_in(ir)[0], runtime, 0)
        row: dict[str, Any] = {"compiler": compiler}
        for name, pattern in fields.items():
            text = re.findall(pattern, assembly)[0]
            row[name] = int(text) if name.endswith("bytes") else text in ("1", "true")
        rows.append(row)
    return pd.DataFrame(rows)


def probe(build: Build) -> tuple[bool, str]:
    """Whether a build has the bug. NVIDIA's back end would hide it, so this reads the IR."""
    if not (combiners := late_allocas(flang_output.ir_from(build, "one_element"))):
        raise CompileError("its IR has no combiner of the kind that the PR changed")
    count = sum(map(len, combiners))
    return (
        count > 0,
        f"its {len(combiners)} combiners have {count} allocas outside their entry blocks",
    )
