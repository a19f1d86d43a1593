"""Name the threads, arrays, elements and values of one run."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from redlab.findings import Site
from redlab.findings.finding import Dim3
from redlab.findings.render import runs_of
from redlab.lockstep.engine import codes
from redlab.lockstep.execution.launch_run import Run
from redlab.lockstep.explain.element_names import declaration_of, member_at
from redlab.lockstep.explain.listing import Listing
from redlab.model.arrays import address_of, bounds
from redlab.model.tensors import is_float

SPACE_NAMES = {codes.SHARED: "shared", codes.LOCAL: "local", codes.CONSTANT: "constant"}
SPACE_NAMES |= {codes.PARAMETER: "parameter", codes.GLOBAL: "global", codes.GENERIC: "generic"}


@dataclass(frozen=True)
class Target:
    """An array or a variable, as an instruction sees it."""

    name: str
    space: str
    dtype: np.dtype
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    origin: int  # the address of element 0
    is_single: bool = False  # one struct, which needs no index
    rank_field: int = 0  # the bits of an address that may name another block of the cluster

    def rank_of(self, address: int) -> int | None:
        field = (address & self.rank_field) >> codes.RANK_SHIFT
        return field - 1 if field else None

    def index(self, address: int) -> tuple[int, ...]:
        """The index of an address. Outside the array, it is the slowest axis that overflows."""
        offset = (address & ~self.rank_field) - self.origin
        index = [0] * len(self.shape)
        axes = [axis for axis, stride in enumerate(self.strides) if stride]
        axes = [axis for axis in axes if self.shape[axis] > 1] or axes[-1:]
        for axis in axes:
            offset -= min(self.strides[axis], 0) * (self.shape[axis] - 1)
        for axis in sorted(axes, key=lambda axis: -abs(self.strides[axis])):
            step, offset = divmod(offset, abs(self.strides[axis]))
            index[axis] = step if self.strides[axis] > 0 else self.shape[axis] - 1 - step
        return tuple(index)

    def element(self, address: int) -> str:
        index = self.index(address)
        exact = self.origin + sum(i * stride for i, stride in zip(index, self.strides, strict=True))
        field = member_at(self.dtype, (address & ~self.rank_field) - exact)
        if self.is_single and index == (0,):
            return self.name + field
        return f"{self.name}[{', '.join(map(str, index)) or '()'}]{field}"

    def describe(self, address: int) -> str:
        rank = self.rank_of(address)
        whose = "" if rank is None else f" in the block of rank {rank}"
        return f"{self.space} {self.element(address)}{whose}"


class RunView:
    def __init__(self, listing: Listing, run: Run) -> None:
        self.listing = listing
        self.run = run

    def block_of(self, warp_number: int) -> Dim3:
        """The index of a warp's block in the grid. The blocks of a cluster have consecutive numbers."""
        shape = self.run.shape
        cluster = shape.cluster or (1, 1, 1)
        number, rank = divmod(warp_number // shape.block_warps, shape.cluster_blocks)
        x, y, z = (size // part for size, part in zip(shape.grid, cluster, strict=True))
        parts = zip(
            _coordinates(number, (x, y, z)), cluster, _coordinates(rank, cluster), strict=True
        )
        x, y, z = (outer * size + inner for outer, size, inner in parts)
        return x, y, z

    def are_in_one_cluster(self, thread: int, other: int) -> bool:
        threads = codes.WARP_LANES * self.run.shape.block_warps * self.run.shape.cluster_blocks
        return thread // threads == other // threads

    def without_rank(self, address: int) -> int:
        """An address in another block's shared memory, as that block sees it."""
        is_shared = (address >> codes.WINDOW_SHIFT) == codes.SHARED
        has_rank = is_shared and self.run.program.layout.has_remote_addresses
        return address & ~codes.RANK_FIELD if has_rank else address

    def thread_of(self, thread: int) -> Dim3:
        return _coordinates(
            thread % (codes.WARP_LANES * self.run.shape.block_warps), self.run.shape.block
        )

    def who(self, thread: int) -> str:
        x, y, z = self.thread_of(thread)
        _, height, depth = self.run.shape.block
        return f"thread {x if height == depth == 1 else (x, y) if depth == 1 else (x, y, z)}"

    def site(self, pc: int, thread: int, note: str, value: Any = None) -> Site:
        line = self.listing.line_of(pc)
        access = self.listing.access_of(pc)
        if thread < 0:
            return Site(*line, access=access, note=note)
        warp = thread // codes.WARP_LANES
        number = None if value is None else value.item()
        place = self.thread_of(thread), self.block_of(warp)
        return Site(*line, *place, access, number, note, warp % self.run.shape.block_warps)

    def target(self, region: int, pc: int) -> Target:
        area = self.run.memory.areas[region]
        space = SPACE_NAMES[area.space]
        array = area.array
        if array is not None:
            origin = area.start + address_of(array) - bounds(array)[0]
            return Target(area.name, space, array.dtype, array.shape, array.strides, origin)
        accessed = self.listing.dtype_of(pc)
        name, dtype, shape, is_single = declaration_of(self.listing.context, area, accessed)
        strides = tuple(dtype.itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
        has_ranks = area.space == codes.SHARED and self.run.program.layout.has_remote_addresses
        rank_field = codes.RANK_FIELD if has_ranks else 0
        return Target(name, space, dtype, shape, strides, area.start, is_single, rank_field)

    def typed(self, bits: Any, pc: int, target: Target | None = None) -> Any:
        """Register bits as NumPy values: of the array's type if the access has that size."""
        dtype = self.listing.dtype_of(pc)
        is_number = target is not None and (target.dtype.kind in "iu" or is_float(target.dtype))
        if target and is_number and target.dtype.itemsize == dtype.itemsize:
            dtype = target.dtype
        return np.array(bits, np.int64).astype(f"u{dtype.itemsize}").view(dtype)[()]


def lanes_of(mask: int) -> list[int]:
    return [lane for lane in range(codes.WARP_LANES) if (mask >> lane) & 1]


def lanes_text(lanes: list[int]) -> str:
    """Some lanes in words, as in "lanes 0, 2, 4-31"."""
    parts = runs_of(lanes)
    shown = parts if len(parts) <= 6 else [*parts[:4], "...", parts[-1]]
    return f"lane{'s' if len(lanes) > 1 else ''} {', '.join(shown)}"


def verb(lanes: list[int], stem: str) -> str:
    """Some lanes and a verb that agrees with them, as in "lanes 0, 2 store" and "lane 1 stores"."""
    ending = "" if len(lanes) > 1 else "es" if stem.endswith("ch") else "s"
    return f"{lanes_text(lanes)} {stem}{ending}"


def _coordinates(number: int, shape: Dim3) -> Dim3:
    return number % shape[0], number // shape[0] % shape[1], number // (shape[0] * shape[1])
