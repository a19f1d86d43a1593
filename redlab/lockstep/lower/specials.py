"""Special registers such as %tid and %laneid."""

from redlab.ir.operands import BLOCK, LANE, THREAD, WARP, ZERO, Operand
from redlab.ir.operations import ReadClock
from redlab.lockstep.lower.builder import Builder
from redlab.lockstep.lower.placement import Layout
from redlab.lockstep.lower.unsupported import UnsupportedError

# A lane mask is a constant shifted left by the lane's number, and perhaps inverted.
_LANE_MASKS = {"eq": (1, 0), "ge": (-1, 0), "gt": (-2, 0), "lt": (-1, 1), "le": (-2, 1)}
_CLOCKS = ("clock", "clock64", "globaltimer", "globaltimer_lo")
_OF_THE_LAUNCH = (
    "dynamic_smem_size",
    "total_smem_size",
    "cluster_nctarank",
    "is_explicit_cluster",
    "nsmid",
    "nwarpid",
    "envreg1",
    "envreg2",
)
BLOCKS_TOGETHER = ("blocks_together",)  # the launch value that says how many share a multiprocessor


def _index_in_cluster(builder: Builder, axis: int) -> Operand:
    return builder.compute("rem.u32", [BLOCK[axis], builder.rows.launch_value(("cluster", axis))])


def rank_in_cluster(builder: Builder) -> Operand:
    rank = _index_in_cluster(builder, 2)
    for axis in (1, 0):
        size = builder.rows.launch_value(("cluster", axis))
        rank = builder.compute("mad.lo.u32", [rank, size, _index_in_cluster(builder, axis)])
    return rank


def _place_on_gpu(builder: Builder, name: str) -> Operand:
    """Compute `%smid` or `%warpid`. Consecutive blocks share a multiprocessor as the schedule says."""
    rows = builder.rows
    cluster: Operand = ZERO
    for axis in (2, 1, 0):
        size = rows.launch_value(("cluster", axis))
        count = builder.compute("div.u32", [rows.launch_value(("nctaid", axis)), size])
        index = builder.compute("div.u32", [BLOCK[axis], size])
        cluster = builder.compute("mad.lo.u32", [cluster, count, index])
    size = rows.launch_value(("cluster_nctarank",))
    block = builder.compute("mad.lo.u32", [cluster, size, rank_in_cluster(builder)])
    together = rows.launch_value(BLOCKS_TOGETHER)
    if name == "warpid":
        slot = builder.compute("rem.u32", [block, together])
        return builder.compute("mad.lo.u32", [slot, rows.launch_value(("block_warps",)), WARP])
    group = builder.compute("div.u32", [block, together])
    return builder.compute("rem.u32", [group, rows.launch_value(("nsmid",))])


def read_special(builder: Builder, layout: Layout, name: str) -> Operand:
    rows = builder.rows
    stem, _, component = name.partition(".")
    if component in ("x", "y", "z"):
        axis = "xyz".index(component)
        if stem in ("tid", "ctaid"):
            return THREAD[axis] if stem == "tid" else BLOCK[axis]
        if stem in ("ntid", "nctaid"):
            return rows.launch_value((stem, axis))
        if stem == "cluster_ctaid":
            return _index_in_cluster(builder, axis)
        size = rows.launch_value(("cluster", axis))
        if stem == "cluster_nctaid":
            return size
        if stem in ("clusterid", "nclusterid"):
            blocks = BLOCK[axis] if stem == "clusterid" else rows.launch_value(("nctaid", axis))
            return builder.compute("div.u32", [blocks, size])
    if name == "cluster_ctarank":
        return rank_in_cluster(builder)
    if name == "laneid":
        return LANE
    if name in ("smid", "warpid"):
        return _place_on_gpu(builder, name)
    if name in _OF_THE_LAUNCH:
        return rows.launch_value((name,))
    if name.startswith("lanemask_"):
        pattern, is_inverted = _LANE_MASKS[name[-2:]]
        mask = builder.compute("shl.b32", [rows.constant(pattern), LANE])
        return builder.compute("not.b32", [mask]) if is_inverted else mask
    if name in _CLOCKS:
        clock = builder.temporary()
        builder.emit(ReadClock(builder.source, clock))
        return clock
    constants = {
        **{"gridid": 1, "clock_hi": 0, "globaltimer_hi": 0},
        "reserved_smem_offset_1": layout.reserved.address,
    }
    if name not in constants:
        raise UnsupportedError(f"the special register %{name.lstrip('%')}")
    return rows.constant(constants[name])
