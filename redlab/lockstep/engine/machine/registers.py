"""Read and write a warp's registers, along with which of their bits are undefined."""

from redlab.lockstep.engine.codes import ALL_LANES, BIRTH_SHIFT, FROM_REGISTER, WARP_LANES
from redlab.lockstep.engine.dialect.heap import scramble
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import blend, each, fill
from redlab.lockstep.engine.dialect.primitives import bounded, has_bit
from redlab.lockstep.engine.dialect.structs import Ptr
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.program import Operand
from redlab.lockstep.engine.machine.state import Launch, Values, Warp, Worker

# The bits of each byte that are fixed in garbage. They keep every exponent high, but not all ones.
_GARBAGE_ZEROS = 0x3030303030303030
_GARBAGE_ONES = 0x4444444444444444


@inlined
def row(warp: Warp, number: int) -> Ptr[int]:
    return bounded(warp.registers + number * WARP_LANES, WARP_LANES)


@inlined
def extended(operand: Operand, bits: int) -> int:
    return ((bits & operand.mask) ^ operand.sign) - operand.sign


@inlined
def undefined_bits(warp: Warp, number: int, lane: int) -> int:
    is_undefined = has_bit(warp.undefined[number], lane)
    return warp.undefined_bits[number * WARP_LANES + lane] if is_undefined else 0


@inlined
def origin_of(warp: Warp, number: int, lane: int) -> int:
    return warp.origins[number * WARP_LANES + lane]


@inlined
def describe_undefined(warp: Warp, number: int, lane: int, bits: int, origin: int) -> None:
    """Record a lane's undefined bits and their origin. The caller sets it in `warp.undefined`."""
    warp.has_held_undefined = 1
    warp.undefined_bits[number * WARP_LANES + lane] = bits
    warp.origins[number * WARP_LANES + lane] = origin


@inlined
def mark_undefined(values: Values, lane: int, bits: int, origin: int) -> None:
    values.undefined |= 1 << lane
    values.undefined_bits[lane] = bits
    values.origins[lane] = origin


@compiled
def set_uniform(warp: Warp, number: int, value: int, lanes: int) -> None:
    fill(row(warp, number), value, lanes)
    warp.undefined[number] &= ~lanes


@compiled
def _set_undefined(warp: Warp, number: int, values: Values, lanes: int) -> None:
    warp.undefined[number] = (warp.undefined[number] & ~lanes) | (values.undefined & lanes)
    for lane in each(values.undefined & lanes):
        describe_undefined(warp, number, lane, values.undefined_bits[lane], values.origins[lane])


@compiled
def _set_lanes(warp: Warp, number: int, values: Values, lanes: int) -> None:
    blend(row(warp, number), values.bits, lanes)


@inlined
def set_row(warp: Warp, number: int, values: Values, lanes: int) -> None:
    if lanes == ALL_LANES:
        blend(row(warp, number), values.bits, ALL_LANES)
    else:
        _set_lanes(warp, number, values, lanes)
    if warp.has_held_undefined | values.undefined:
        _set_undefined(warp, number, values, lanes)


@compiled
def _get_undefined(warp: Warp, operand: Operand, values: Values, lanes: int) -> None:
    for lane in each(warp.undefined[operand.row] & lanes):
        bits = undefined_bits(warp, operand.row, lane) & operand.mask
        if bits:
            mark_undefined(values, lane, bits, origin_of(warp, operand.row, lane))


@inlined
def get_row(warp: Warp, operand: Operand, values: Values, lanes: int) -> None:
    """Copy an operand's row into `values`, without clearing the bits above the operand's mask."""
    blend(values.bits, row(warp, operand.row), ALL_LANES)
    values.undefined = 0
    values.reported = 0
    if warp.has_held_undefined:
        _get_undefined(warp, operand, values, lanes)


@inlined
def garbage(launch: Launch, salt: int) -> int:
    """What undefined bits read as. Hostile garbage is a large finite number in any float format."""
    if not launch.is_hostile:
        return 0
    return (scramble(launch.seed + scramble(salt + 1)) & ~_GARBAGE_ZEROS) | _GARBAGE_ONES


@compiled
def forget(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    """Mark a register that may be read before it is written."""
    register = worker.program.code[pc].results[0]
    result = worker.result
    for lane in each(lanes):
        result.bits[lane] = garbage(worker.launch, pc * WARP_LANES + lane) & register.mask
        mark_undefined(result, lane, register.mask, pc | (FROM_REGISTER << BIRTH_SHIFT))
    set_row(warp, register.row, result, lanes)


@compiled
def _announce_uses(worker: Worker, warp: Warp, pc: int, number: int, lanes: int, use: int) -> None:
    for lane in each(warp.undefined[number] & lanes):
        events.undefined_used(worker, warp, pc, lane, origin_of(warp, number, lane), use)


@inlined
def require_defined(worker: Worker, warp: Warp, pc: int, number: int, lanes: int, use: int) -> None:
    """Announce a use of each undefined value that these lanes have in the row `number`."""
    if warp.has_held_undefined and warp.undefined[number] & lanes:
        _announce_uses(worker, warp, pc, number, lanes, use)
