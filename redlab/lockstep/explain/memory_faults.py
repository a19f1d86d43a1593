"""Words for conflicts, races, bad addresses and undefined values."""

import numpy as np

from redlab.findings import Finding
from redlab.findings.render import plural
from redlab.ir.async_operations import (
    CopyKind,
    CopyOperand,
    MapOperand,
    MbarrierAction,
    MbarrierOperation,
)
from redlab.ir.warpgroup_operations import TileOperand
from redlab.lockstep.engine import codes
from redlab.lockstep.engine.checks import addresses, definedness
from redlab.lockstep.engine.machine.memory import addressing, vprintf
from redlab.lockstep.engine.machine.state import Fault
from redlab.lockstep.engine.races import conflicts, search
from redlab.lockstep.explain.explainers import explains
from redlab.lockstep.explain.race_advice import race_advice
from redlab.lockstep.explain.run_view import SPACE_NAMES, RunView, lanes_of, verb
from redlab.model.tensor_maps import MAP_ALIGN
from redlab.model.tensors import is_float

_VERBS = {"read": "reads", "write": "writes", "atomic": "updates"}
_NOUNS = {"read": "a read", "write": "a write", "atomic": "an atomic update"}
_HOST_ADDRESSES = range(0x5000_0000_0000, 1 << 47)  # where Linux puts heaps and stacks
_MBARRIER_WORDS = {
    MbarrierAction.INITIALIZE: ("an init", "initialises"),
    MbarrierAction.INVALIDATE: ("an inval", "invalidates"),
}
_USES = {
    codes.USED_AS_GUARD: "decides a branch",
    codes.USED_AS_ADDRESS: "forms an address",
    codes.USED_IN_ATOMIC: "enters an atomic",
    codes.USED_IN_STORE: "is stored to global memory",
    codes.USED_AS_CONTROL: "is used as a mask, a count or a size",
    codes.USED_IN_PRINT: "is printed",
}


@explains(conflicts.STORE_CONFLICT)
def _store_conflict(view: RunView, fault: Fault) -> Finding:
    target = view.target(fault.region, fault.pc)
    lanes = lanes_of(fault.lanes)
    values = view.typed(fault.values, fault.pc, target)
    undefined = lanes_of(fault.other_lanes)
    groups: dict[str, list[int]] = {}
    for lane in lanes:
        value = "an undefined value" if lane in undefined else str(values[lane])
        groups.setdefault(value, []).append(lane)
    parts = [f"{verb(group, 'store')} {value}" for value, group in groups.items()]
    note = "; ".join(
        parts if len(parts) <= 4 else [*parts[:3], f"and {len(parts) - 3} more values"]
    )
    return Finding(
        "store-conflict",
        "error",
        f"{len(lanes)} lanes store different values to {target.describe(fault.address)}",
        (view.site(fault.pc, fault.thread, note, values[lanes[0]]),),
        "which store wins is undefined; let one lane store",
        variable=target.name,
    )


@explains(search.RACE)
def _race(view: RunView, fault: Fault) -> Finding:
    target = view.target(fault.region, fault.pc)
    first, second = (view.listing.access_of(pc) for pc in (fault.other_pc, fault.pc))
    value, earlier = (
        view.typed(bits, fault.pc, target) for bits in (fault.values[0], fault.values[1])
    )
    has_same_type = view.listing.dtype_of(fault.other_pc).itemsize == earlier.itemsize
    if is_float(target.dtype) and target.dtype.itemsize < value.itemsize:
        # A word of packed floats is no number. The finding names the first of them.
        value, earlier = (np.atleast_1d(word).view(target.dtype)[0] for word in (value, earlier))
    ends = (
        (fault.other_pc, fault.other_thread, first, earlier),
        (fault.pc, fault.thread, second, value),
    )
    operations = [view.listing.program.operations[pc] for pc in (fault.other_pc, fault.pc)]
    is_in_flight = bool(fault.lacks & search.IN_FLIGHT)
    is_asynchronous = any(
        isinstance(o, CopyOperand | MbarrierOperation | TileOperand) for o in operations
    )
    has_values = not (is_in_flight or is_asynchronous)
    knows_earlier_value = bool(fault.lacks & search.VALUE_KNOWN) and has_same_type
    sites = []
    nouns = [_NOUNS[first], _NOUNS[second]]
    for number, (pc, thread, access, shown) in enumerate(ends, start=1):
        is_known = has_values and (number == 2 or knows_earlier_value)
        ending = f" {'it to ' if access == 'atomic' else ''}{shown!s}" if is_known else " it"
        note = f"({number}) {view.who(thread)} {_VERBS[access]}{ending}"
        operation = operations[number - 1]
        if isinstance(operation, MbarrierOperation):
            nouns[number - 1], does = _MBARRIER_WORDS.get(operation.action, ("a use", "uses"))
            note = f"({number}) {view.who(thread)} {does} the mbarrier"
        elif isinstance(operation, TileOperand):
            note = f"({number}) a wgmma of {view.who(thread)} reads it"
        elif isinstance(operation, CopyOperand):
            # Once it is complete, its record names the thread that saw so, and not its issuer.
            is_own = operation.kind == CopyKind.BULK_IN_GROUP
            is_issuer = number == 2 or is_own or is_in_flight
            whose = f"of {view.who(thread)}" if is_issuer else f"that {view.who(thread)} waits for"
            note = f"({number}) an asynchronous copy {whose} {_VERBS[access]} it"
            note += " as its tensor map" if isinstance(operation, MapOperand) else ""
        sites.append(view.site(pc, thread, note, shown if is_known else None))
    accesses = " and ".join(nouns) if nouns[0] != nouns[1] else f"two {nouns[0].split()[1]}s"
    message = f"nothing orders {accesses} of {target.describe(fault.address)}"
    if fault.lacks & search.READS_NONCOHERENTLY:
        message = (
            f"a non-coherent read of {target.describe(fault.address)}, which this launch wrote"
        )
    advice = race_advice(view, fault)
    return Finding("race", "error", message, tuple(sites), advice, variable=target.name)


def _use_after_free(view: RunView, fault: Fault) -> Finding:
    sites = [view.site(fault.pc, fault.thread, f"{view.who(fault.thread)} uses it")]
    if (pc := view.run.memory.areas[fault.region].freed_at) is not None:
        sites.append(view.site(pc, -1, "freed here"))
    message = f"{_NOUNS[view.listing.access_of(fault.pc)]} of memory that has been freed"
    advice = "keep the memory until its last use, or use a pointer that is still valid"
    return Finding("out-of-bounds", "error", message, tuple(sites), advice)


@explains(addressing.OUT_OF_BOUNDS, addressing.READ_ONLY, addressing.MISALIGNED)
def _bad_address(view: RunView, fault: Fault) -> Finding:
    if view.run.memory.areas[fault.region].is_freed:
        return _use_after_free(view, fault)
    space = view.listing.space_of(fault.pc)
    access = view.listing.access_of(fault.pc)
    area = view.run.memory.areas[fault.region]
    width = view.listing.width_of(fault.pc)
    target = view.target(fault.region, fault.pc)
    operation = view.listing.program.operations[fault.pc]
    what = f"{_NOUNS[access]} of"
    kind = "out-of-bounds"
    element = target.element(fault.address)
    name = target.name
    rank = target.rank_of(fault.address)
    inside = view.without_rank(fault.address) - area.start
    if fault.cause == addressing.MISALIGNED:
        kind = "misaligned"
        message = f"{what} {width} bytes at {target.describe(fault.address)} is misaligned"
        advice = f"an access of {width} bytes needs an address that is a multiple of {width}"
        if isinstance(operation, MapOperand) or operation.source.opcode == "tensormap":
            message = f"the tensor map at {target.describe(fault.address)} is misaligned"
            advice = f"it needs an address that is a multiple of {MAP_ALIGN}"
        elif isinstance(operation, CopyOperand) and operation.dimensions:
            message = f"{what} {target.describe(fault.address)} by a tensor copy is misaligned"
            advice = (
                f"a box in shared memory needs an address that is a multiple of {operation.align}"
            )
        elif isinstance(operation, CopyOperand) and operation.is_bulk:
            message = f"{what} {target.describe(fault.address)} by a bulk copy is misaligned"
            advice = f"both ends need an address that is a multiple of {operation.align}"
    elif fault.cause == addressing.READ_ONLY:
        message = f"{what} {target.describe(fault.address)}, which is read-only"
        advice = "pass a writable array, or do not write to this one"
        if area.variable:
            advice = "only the host can change a constant"
    elif fault.region == 0:
        element = f"address {fault.address % 2**64:#x}"
        name = ""
        message = f"{what} {element}, which is in no array or variable"
        advice = "check the pointer, and the index that was added to it"
        if fault.address in _HOST_ADDRESSES:
            advice = "it looks like the host's memory; pass device, pinned or managed memory"
    elif rank is not None and rank >= view.run.shape.cluster_blocks:
        blocks = plural(view.run.shape.cluster_blocks, "block")
        message = f"{what} {target.space} {element} in a block that the cluster of {blocks} lacks"
        advice = "check the rank that is mapped, and the launch's cluster"
    elif rank is not None and 0 <= inside <= area.size - width:
        message = f"{what} {target.describe(fault.address)}, by an instruction that stays in its own block"
        advice = (
            "only a generic or .shared::cluster access, or an arrival on an mbarrier, can go there"
        )
    elif space not in (codes.GENERIC, area.space):
        message = f"{what} {target.describe(fault.address)} as {SPACE_NAMES[space]} memory"
        advice = "convert the address to its own state space, or use a generic access"
    elif area.size == 0 and area.space == codes.SHARED:
        message = (
            f"{what} {target.describe(fault.address)}, but the launch has no dynamic shared memory"
        )
        advice = "give its size in shared_bytes"
    else:
        size = (
            plural(target.shape[0], "element")
            if len(target.shape) == 1
            else f"shape {target.shape}"
        )
        # A vector may start inside the array. Name its first element that does not.
        is_cut = 0 <= inside < area.size < inside + width
        beyond = target.describe(fault.address + (area.size - inside if is_cut else 0))
        message = f"{what} {beyond} lies outside its {size}"
        advice = "check the index, or guard the access"
        if isinstance(operation, CopyOperand) and operation.dimensions:
            is_global = operation.space == codes.GLOBAL
            advice = f"check the {'sizes and strides' if is_global else 'box'} of its tensor map"
    note = f"{view.who(fault.thread)} {_VERBS[access]} {width} bytes at {element}"
    site = view.site(fault.pc, fault.thread, note)
    return Finding(kind, "error", message, (site,), advice, variable=name)


@explains(addresses.ATOMIC_SPACE)
def _atomic_space(view: RunView, fault: Fault) -> Finding:
    target = view.target(fault.region, fault.pc)
    is_vector = target.space == "shared"
    return Finding(
        "out-of-bounds",
        "error",
        f"{'a vector' if is_vector else 'an'} atomic on {target.describe(fault.address)}",
        (view.site(fault.pc, fault.thread, f"{view.who(fault.thread)} updates it"),),
        f"it can reach only global {'' if is_vector else 'or shared '}memory",
        variable=target.name,
    )


@explains(vprintf.STRAY_PRINT)
def _stray_print(view: RunView, fault: Fault) -> Finding:
    target = view.target(fault.region, fault.pc)
    place = (
        target.describe(fault.address) if fault.region else f"address {fault.address % 2**64:#x}"
    )
    return Finding(
        "out-of-bounds",
        "error",
        f"printf reads {place}, which is out of bounds",
        (view.site(fault.pc, fault.thread, f"{view.who(fault.thread)} prints it"),),
        "give it an argument for each conversion, and end each string with a zero",
        variable=target.name if fault.region else "",
    )


@explains(definedness.UNDEFINED_USE)
def _undefined_use(view: RunView, fault: Fault) -> Finding:
    pc = fault.other_pc
    birth = (fault.origin >> codes.BIRTH_SHIFT) & codes.BIRTH_MASK
    position = (fault.origin >> codes.POSITION_SHIFT) & codes.POSITION_MASK
    use = _USES[fault.use]
    kind = "uninitialized"
    name = ""
    if birth == codes.FROM_SHUFFLE:
        kind = "undefined-shuffle"
        value = f"a value shuffled from lane {position}"
        note = f"lane {position} has exited, is absent, or is not in the mask"
        advice = "shuffle only from lanes that take part, or discard what the others give"
    elif birth == codes.FROM_DIVISION:
        kind = "division-by-zero"
        value = "the result of an integer division by zero"
        note = "the divisor is zero here"
        advice = "its value is unspecified; test the divisor first"
    elif birth == codes.FROM_REGISTER:
        value = f"the never-written register {view.listing.note_of(pc)}"
        note = "this function can read it before writing it"
        advice = "give it a value on every path"
    else:
        target = view.target(fault.region, pc)
        address = view.run.memory.areas[fault.region].start + position
        is_exact = position < codes.POSITION_MASK
        place = target.describe(address) if is_exact else f"{target.space} {target.name}"
        value = f"a value from never-written {place}"
        name = target.name
        note = "it is loaded here"
        advice = "write it before it is read, or do not use what was read"
    sites = [
        view.site(pc, -1, note),
        view.site(fault.pc, fault.thread, f"in {view.who(fault.thread)} it {use}"),
    ]
    if birth == codes.FROM_REGISTER:
        sites.reverse()
    return Finding(kind, "error", f"{value} {use}", tuple(sites), advice, variable=name)
