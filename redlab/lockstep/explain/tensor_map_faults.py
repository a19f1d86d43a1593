"""Words for a copy that cannot go through its tensor map, or may see a stale one."""

import numpy as np

from redlab.findings import Finding, Site
from redlab.findings.render import plural
from redlab.ir.async_operations import MapOperand
from redlab.lockstep.engine.machine.asynchronous import box_issue
from redlab.lockstep.engine.machine.state import Fault
from redlab.lockstep.engine.races.copies import map_fences
from redlab.lockstep.explain.explainers import explains, lanes_site
from redlab.lockstep.explain.run_view import RunView
from redlab.model.tensor_maps import ELEMENTS, MAP_BYTES, UNIT_BYTES, TensorLayout

_MAKE_ONE = "make it with cuTensorMapEncodeTiled, tensormap.replace or redlab.tensor_map"


def _about_map(
    view: RunView, fault: Fault, kind: str, problem: str, advice: str, *earlier: Site
) -> Finding:
    target = view.target(fault.region, fault.pc)
    return Finding(
        kind,
        "warning" if kind == "unsupported" else "error",
        f"the tensor map at {target.describe(fault.address)} {problem}",
        (*earlier, lanes_site(view, fault, "issue", "a copy through it")),
        advice,
        variable=target.name,
    )


def _map_of(fault: Fault) -> tuple[TensorLayout, int]:
    words = [fault.values[index] for index in range(MAP_BYTES // 8)]
    return TensorLayout.decode(np.array(words, np.int64).tobytes())


@explains(box_issue.MAP_IN_WRONG_SPACE)
def _in_wrong_space(view: RunView, fault: Fault) -> Finding:
    advice = "pass it as a const __grid_constant__ parameter, or in constant or global memory"
    return _about_map(view, fault, "out-of-bounds", "lies where no copy can read it", advice)


@explains(box_issue.MAP_UNDEFINED)
def _undefined(view: RunView, fault: Fault) -> Finding:
    advice = "start from a whole map or from 128 zeros, before its fields are replaced"
    return _about_map(view, fault, "uninitialized", "has bytes that were never written", advice)


@explains(box_issue.MAP_NOT_SUPPORTED)
def _not_supported(view: RunView, fault: Fault) -> Finding:
    problem = "has an interleave, a packed type or a swizzle that the checker lacks"
    advice = "the block stopped there, so nothing after it was checked"
    return _about_map(view, fault, "unsupported", problem, advice)


@explains(box_issue.MAP_MALFORMED)
def _malformed(view: RunView, fault: Fault) -> Finding:
    layout, address = _map_of(fault)
    reason = layout.refusal(address) or "it names no fill or atomicity that exists"
    return _about_map(view, fault, "trap", f"is not valid: {reason}", _MAKE_ONE)


@explains(box_issue.RANKS_DIFFER)
def _ranks_differ(view: RunView, fault: Fault) -> Finding:
    operation = view.listing.program.operations[fault.pc]
    assert isinstance(operation, MapOperand)
    rank = plural(len(_map_of(fault)[0].sizes), "dimension")
    problem = f"has {rank}, but the copy gives {plural(operation.dimensions, 'coordinate')}"
    return _about_map(view, fault, "trap", problem, "give one for each dimension")


@explains(box_issue.BAD_REDUCTION)
def _bad_reduction(view: RunView, fault: Fault) -> Finding:
    element = ELEMENTS[_map_of(fault)[0].element]
    problem = f"holds {element}, for which there is no such reduction"
    return _about_map(view, fault, "trap", problem, "choose another type, or another operation")


@explains(box_issue.BOX_MISALIGNED)
def _box_misaligned(view: RunView, fault: Fault) -> Finding:
    unit = UNIT_BYTES // _map_of(fault)[0].element_bytes
    problem = f"is given {fault.index:,} as its first coordinate, which misaligns the box"
    advice = (
        f"a box's rows start at a multiple of {UNIT_BYTES} bytes, which is {unit} elements here"
    )
    return _about_map(view, fault, "misaligned", problem, advice)


@explains(box_issue.STORE_BEFORE_TENSOR)
def _store_before_tensor(view: RunView, fault: Fault) -> Finding:
    advice = "a load may start before its tensor, but a store or a reduction may not"
    return _about_map(view, fault, "out-of-bounds", "is given a negative coordinate", advice)


def has_host_changed(view: RunView, fault: Fault) -> bool:
    """Whether an earlier launch used another map at this address, which a GPU may have cached."""
    memory = view.run.memory
    area = memory.areas[fault.region]
    if area.content is None or area.buffer not in memory.owners:
        return False
    content = area.content[fault.address - area.start :][:MAP_BYTES].tobytes()
    return memory.owners[area.buffer].unfenced_maps.setdefault(fault.address, content) != content


@explains(map_fences.MAP_NOT_FENCED)
def _not_fenced(view: RunView, fault: Fault) -> Finding:
    writes = [view.site(fault.other_pc, -1, "it is written here")] * (fault.other_pc != fault.pc)
    lack = "this block has not acquired it since it was written"
    advice = "after the write's release, and before the copy, run fence.proxy.tensormap::generic.acquire on it"
    if fault.about == map_fences.LACKS_RELEASE:
        lack = "nothing released its write before this block acquired it"
        advice = (
            "follow the write with fence.proxy.tensormap::generic.release, or make it with"
            " tensormap.cp_fenceproxy; then synchronize, and then acquire"
        )
    return _about_map(view, fault, "race", f"may be stale: {lack}", advice, *writes)
