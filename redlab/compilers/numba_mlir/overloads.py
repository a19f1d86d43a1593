"""An overload that numba-cuda-mlir has compiled, as a kernel to ask about and not to launch."""

from typing import Any

from numba_cuda_mlir.mlir_optimization import get_lto_ptx

from redlab._support.source_text import SourceText
from redlab.compilers.kernel import Kernel, make_kernel

_CARVEOUTS = {"default": -1, "maxl1": 0, "maxshared": 100}


def ptx_of(overload: Any) -> list[str]:
    """An overload's PTX, then that of each file that it links without link-time optimisation."""
    metadata = overload.metadata
    linked = (code for code in metadata["linker"]._object_codes if code.code_type == "ptx")
    texts = [
        metadata["ptx"] or get_lto_ptx(overload.cres),
        *(bytes(code.code).decode(errors="replace") for code in linked),
    ]
    return [text.rstrip("\0") for text in texts]


def kernel_of(overload: Any) -> Kernel:
    metadata = overload.metadata
    entry = metadata["func_name"]
    kernel = make_kernel([SourceText(f"{entry}.ptx", text) for text in ptx_of(overload)], entry)
    kernel.max_registers = metadata["targetoptions"].get("max_registers")
    return kernel


def carveout_of(overload: Any) -> int | None:
    given = overload.metadata["targetoptions"].get("shared_memory_carveout")
    return _CARVEOUTS[given.lower()] if isinstance(given, str) else given
