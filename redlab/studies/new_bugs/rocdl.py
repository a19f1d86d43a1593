"""Run MLIR's lowering for AMD in a checker that knows only PTX, by swapping its intrinsics.

The arithmetic around them, where the bug lies, stays as the compiler wrote it. Waves have 32 lanes.
"""

import re

from redlab.errors import CompileError

TO_ROCDL = (
    "convert-scf-to-cf,gpu.module(convert-gpu-to-rocdl{{chipset=gfx1030 {options}}}),"
    "reconcile-unrealized-casts"
)

# ds_bpermute takes a byte offset, and reads zero from a lane that is not active.
_HELPERS = """
llvm.func internal @bpermute(%offset: i32, %value: i32) -> i32 attributes {passthrough = ["convergent"]} {
  %c0 = llvm.mlir.constant(0 : i32) : i32
  %c2 = llvm.mlir.constant(2 : i32) : i32
  %c31 = llvm.mlir.constant(31 : i32) : i32
  %word = llvm.lshr %offset, %c2 : i32
  %lane = llvm.and %word, %c31 : i32
  %mask = llvm.call_intrinsic "llvm.nvvm.activemask"() : () -> i32
  %read = nvvm.shfl.sync idx %mask, %value, %lane, %c31 : i32 -> i32
  %bit = llvm.lshr %mask, %lane : i32
  %is_active = llvm.trunc %bit : i32 to i1
  %result = llvm.select %is_active, %read, %c0 : i1, i32
  llvm.return %result : i32
}
llvm.func internal @local_size(%axis: i32) -> i64 {
  %c0 = llvm.mlir.constant(0 : i32) : i32
  %c1 = llvm.mlir.constant(1 : i32) : i32
  %x = nvvm.read.ptx.sreg.ntid.x : i32
  %y = nvvm.read.ptx.sreg.ntid.y : i32
  %z = nvvm.read.ptx.sreg.ntid.z : i32
  %is_x = llvm.icmp "eq" %axis, %c0 : i32
  %is_y = llvm.icmp "eq" %axis, %c1 : i32
  %y_or_z = llvm.select %is_y, %y, %z : i1, i32
  %size = llvm.select %is_x, %x, %y_or_z : i1, i32
  %wide = llvm.zext %size : i32 to i64
  llvm.return %wide : i64
}"""

_REST = r"(?: (?!loc\()\S+)*"  # of an operation, up to its location
_SWAPS = {
    r" attributes \{llvm\.data_layout = .*\}(?= \{$)": "",
    r"rocdl\.kernel": "nvvm.kernel",
    rf"rocdl\.workitem\.id\.(\w){_REST}": r"nvvm.read.ptx.sreg.tid.\1 : i32",
    rf"rocdl\.workgroup\.dim\.(\w){_REST}": r"nvvm.read.ptx.sreg.ntid.\1 : i32",
    r"^ *llvm\.func @__ockl_get_local_size.*": "",
    rf"llvm\.call @__ockl_get_local_size\((%\w+)\){_REST}": r"llvm.call @local_size(\1) : (i32) -> i64",
    rf"rocdl\.mbcnt\.lo{_REST}": "nvvm.read.ptx.sreg.laneid : i32",
    rf"rocdl\.mbcnt\.hi %\w+, (%\w+){_REST}": r"llvm.bitcast \1 : i32 to i32",
    r"rocdl\.ds_bpermute (%\w+, %\w+)": r"llvm.call @bpermute(\1)",
    r"rocdl(?:\.s)?\.barrier": "gpu.barrier",
    r'^ *llvm\.fence syncscope\("workgroup"\).*': "",  # NVIDIA's barrier includes them
    r"^ *gpu\.module .*\{$": r"\g<0>" + _HELPERS,
}


def with_nvidia_intrinsics(lowered: str) -> str:
    """Replace AMD's intrinsics in lowered MLIR. Raises CompileError if one has no stand-in."""
    for pattern, replacement in _SWAPS.items():
        lowered = re.sub(pattern, replacement, lowered, flags=re.MULTILINE)
    if left := re.search(r"\brocdl\.[\w.]+", lowered):
        raise CompileError(f"error: redlab has no stand-in for {left[0]}")
    return lowered
