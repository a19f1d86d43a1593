"""A kernel's registers, spills and occupancy, as the assembler reports them."""

from redlab._support.source_text import SourceText
from redlab.compilers.nvidia.assembler import assemble, entry_figures
from redlab.model.gpus import DEFAULT_GPU, Gpu
from redlab.model.occupancy import blocks_per_multiprocessor, warps_of


def resources(
    sources: tuple[SourceText, ...],
    entry: str,
    threads: int,
    shared_bytes: int,
    max_registers: int | None = None,
    gpu: Gpu = DEFAULT_GPU,
    *,
    is_one_of_many: bool = False,
) -> dict[str, float] | None:
    find_figures = entry_figures if is_one_of_many else assembled_figures
    figures = find_figures(sources, entry, max_registers, gpu)
    if figures is None:
        return None
    shared = figures["static_shared_bytes"] + shared_bytes
    blocks = blocks_per_multiprocessor(
        figures["registers"], threads, shared, gpu, barriers=figures["barriers"]
    )
    occupancy = blocks * warps_of(threads) / gpu.max_resident_warps
    return {**figures, "blocks_per_multiprocessor": blocks, "occupancy": occupancy}


def assembled_figures(
    sources: tuple[SourceText, ...],
    entry: str,
    max_registers: int | None = None,
    gpu: Gpu = DEFAULT_GPU,
) -> dict[str, int] | None:
    """Return the assembler's figures for a kernel, or None if it is missing or cannot give them."""
    return assemble(sources, max_registers, gpu).figures.get(entry)
