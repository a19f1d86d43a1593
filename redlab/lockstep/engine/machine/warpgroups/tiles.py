"""Find a factor in shared memory from its matrix descriptor (PTX ISA 9.7.15.5.1.2), and read it."""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.codes import ALL_LANES, WARP_LANES
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, fill
from redlab.lockstep.engine.dialect.primitives import address, has_bit, lowest_bits
from redlab.lockstep.engine.dialect.structs import U32, Ptr
from redlab.lockstep.engine.machine.buffers import load_lane, read
from redlab.lockstep.engine.machine.device_state import DeviceState
from redlab.lockstep.engine.machine.faults import cause, report_address
from redlab.lockstep.engine.machine.memory.addressing import begin_resolving
from redlab.lockstep.engine.machine.memory.swizzles import swizzled
from redlab.lockstep.engine.machine.registers import mark_undefined
from redlab.lockstep.engine.machine.state import Access, Values, Warp, Worker
from redlab.lockstep.engine.machine.warpgroup_state import CORE_UNITS, UNIT_BYTES, Tile

TILE_OUT_OF_BOUNDS = cause("tile out of bounds")

# Where a descriptor's fields begin. The first three count units.
_START, _LEADING, _STRIDE, _PHASE, _SWIZZLE = 0, 16, 32, 49, 62
_FIELD_BITS = 14
_OFFSET_MASK = (UNIT_BYTES << _FIELD_BITS) - 1
_SPANS = (UNIT_BYTES, 128, 64, 32)  # by swizzle


@inlined
def _bytes_in(descriptor: int, field: int) -> int:
    return ((descriptor >> field) & lowest_bits(_FIELD_BITS)) * UNIT_BYTES


@compiled
def _region_at(device: DeviceState, offset: int) -> int:
    """The last shared variable that starts at or before an offset, or 0.

    A descriptor keeps only an address's low bits, which ir/layout.py makes equal to its offset.
    """
    found = 0
    for number in range(device.small_regions):
        region = device.regions[number]
        if region.space == codes.SHARED and region.size and region.offset <= offset:
            found = number
    return found


@compiled
def locate_tile(worker: Worker, warp: Warp, tile: Tile, pc: int, descriptor: int) -> bool:
    """Work out the units of the factor at `pc`. Returns False if any is out of bounds."""
    form = worker.program.code[pc].tile
    start = _bytes_in(descriptor, _START)
    leading = _bytes_in(descriptor, _LEADING)
    stride = _bytes_in(descriptor, _STRIDE)
    phase = (descriptor >> _PHASE) & 7
    span = _SPANS[(descriptor >> _SWIZZLE) & 3]
    span_units = span // UNIT_BYTES
    tile.pc = pc
    tile.unit_count = 2 * form.rows
    tile.region = _region_at(worker.device, start)
    region = worker.device.regions[tile.region]
    for core in range(tile.unit_count // CORE_UNITS):
        band = core // 2
        half = core % 2
        if span == UNIT_BYTES:
            first = band * stride + half * leading
        elif form.is_transposed:
            first = band % span_units * UNIT_BYTES + band // span_units * leading + half * stride
        else:
            first = band * stride + half * UNIT_BYTES
        for unit in range(CORE_UNITS):
            offset = swizzled((start + first + unit * span) & _OFFSET_MASK, span, phase)
            inside = offset - region.offset
            tile.offsets[CORE_UNITS * core + unit] = offset
            if inside < 0 or inside + UNIT_BYTES > region.size:
                generic = region.start + inside
                problem = TILE_OUT_OF_BOUNDS
                report_address(worker.launch, warp, ALL_LANES, problem, pc, tile.region, generic)
                return False
    return True


@compiled
def is_all_defined(warp: Warp, tile: Tile) -> bool:
    undefined = warp.block.shared.undefined
    offsets = tile.offsets
    bits = 0
    for unit in range(tile.unit_count):
        start = undefined + offsets[unit]
        bits |= read(start, 8) | read(start + 8, 8)
    return bits == 0


@compiled
def begin_tile_access(worker: Worker, warp: Warp, tile: Tile, lanes: int) -> Access:
    """Begin an access of these lanes to a tile. `place_in_tile` says where each goes."""
    access = begin_resolving(worker, warp, tile.pc, lanes)
    fill(access.buffers, address(warp.block.shared), lanes)
    fill(access.regions, tile.region, lanes)
    return access


@inlined
def place_in_tile(worker: Worker, tile: Tile, lane: int, offset: int) -> None:
    region = worker.device.regions[tile.region]
    worker.access.offsets[lane] = offset
    worker.access.addresses[lane] = region.start + offset - region.offset


@inlined
def _half_at(units: Ptr[U32], lane: int, half: int, is_transposed: bool) -> int:
    """Where one half of a lane's register lies in a core. Lane 4g + t has word t of row g."""
    if is_transposed:
        return units[2 * (lane % 4) + half] + 2 * (lane // 4)
    return units[lane // 4] + 4 * (lane % 4) + 2 * half


@compiled
def _read_with_origins(
    worker: Worker, warp: Warp, tile: Tile, units: Ptr[U32], values: Values
) -> None:
    is_transposed = worker.program.code[tile.pc].tile.is_transposed != 0
    part = begin_tile_access(worker, warp, tile, ALL_LANES).loaded[0]
    fill(values.bits, 0, ALL_LANES)
    for half in range(2):
        part.undefined = 0
        for lane in range(WARP_LANES):
            place_in_tile(worker, tile, lane, _half_at(units, lane, half, is_transposed))
            load_lane(worker, lane, 0, 2, part)
            values.bits[lane] |= part.bits[lane] << (16 * half)
        for lane in each(part.undefined):
            earlier = values.undefined_bits[lane] if has_bit(values.undefined, lane) else 0
            bits = earlier | (part.undefined_bits[lane] << (16 * half))
            mark_undefined(values, lane, bits, part.origins[lane])


@compiled
def read_core(worker: Worker, warp: Warp, tile: Tile, core: int, may_be_undefined: bool) -> Values:
    """One core of a tile, as the register that `ldmatrix` would make of it."""
    values = worker.operand
    units = tile.offsets + CORE_UNITS * core
    data = warp.block.shared.data
    values.undefined = 0
    if may_be_undefined:
        _read_with_origins(worker, warp, tile, units, values)
    elif worker.program.code[tile.pc].tile.is_transposed:
        for lane in range(WARP_LANES):
            low = read(data + _half_at(units, lane, 0, True), 2)
            values.bits[lane] = low | (read(data + _half_at(units, lane, 1, True), 2) << 16)
    else:
        for lane in range(WARP_LANES):
            values.bits[lane] = read(data + _half_at(units, lane, 0, False), 4)
    return values
