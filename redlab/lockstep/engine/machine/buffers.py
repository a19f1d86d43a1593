"""Read and write a buffer's bytes, along with which of their bits are undefined, and why."""

from redlab.lockstep.engine.codes import (
    BIRTH_SHIFT,
    FROM_MEMORY,
    GLOBAL,
    POSITION_MASK,
    POSITION_SHIFT,
    REGION_MASK,
    REGION_SHIFT,
    SHARED,
    WARP_LANES,
)
from redlab.lockstep.engine.dialect.heap import allocate, allocate_sparse
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import all_equal_to, copy_eight
from redlab.lockstep.engine.dialect.primitives import (
    address,
    as_bytes,
    as_halves,
    as_integers,
    as_words,
    bounded,
    is_null,
    pointer_to,
    set_bytes,
    shift_right,
    trailing_zeros,
)
from redlab.lockstep.engine.dialect.structs import U8, Ptr
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.machine.helping import is_helper, require_one_core
from redlab.lockstep.engine.machine.registers import garbage, mark_undefined
from redlab.lockstep.engine.machine.state import Access, Launch, Values, Worker

_LONGEST_LOOK = 512  # bytes
_as_buffer = pointer_to(Buffer)


@inlined
def buffer_of(access: Access, lane: int) -> Buffer:
    return _as_buffer(access.buffers[lane])


@inlined
def scalar_mask(size: int) -> int:
    """The bits of a scalar of 1, 2, 4 or 8 bytes."""
    return shift_right(-1, 64 - 8 * size)


@inlined
def read(source: Ptr[U8], size: int) -> int:
    start = address(bounded(source, size))
    if size == 4:
        return as_words(start)[0]
    if size == 8:
        return as_integers(start)[0]
    return source[0] if size == 1 else as_halves(start)[0]


@inlined
def write(target: Ptr[U8], size: int, value: int) -> None:
    start = address(bounded(target, size))
    if size == 4:
        as_words(start)[0] = value
    elif size == 8:
        as_integers(start)[0] = value
    elif size == 1:
        target[0] = value
    else:
        as_halves(start)[0] = value


@inlined
def read_eight(values: Ptr[int], source: Ptr[U8], size: int) -> None:
    start = address(bounded(source, 8 * size))
    if size == 4:
        copy_eight(values, as_words(start))
    elif size == 8:
        copy_eight(values, as_integers(start))
    elif size == 2:
        copy_eight(values, as_halves(start))
    else:
        copy_eight(values, source)


@inlined
def write_eight(target: Ptr[U8], size: int, values: Ptr[int]) -> bool:
    """Write eight scalars of this size, and return whether memory changed."""
    start = address(bounded(target, 8 * size))
    if size == 4:
        return copy_eight(as_words(start), values)
    if size == 8:
        return copy_eight(as_integers(start), values)
    if size == 2:
        return copy_eight(as_halves(start), values)
    return copy_eight(target, values)


@inlined
def defined_pattern(buffer: Buffer, size: int) -> int:
    """What `buffer.undefined` holds for this many defined bytes."""
    return shift_right(-buffer.is_inverted, 64 - 8 * size)


@inlined
def undefined_at(buffer: Buffer, offset: int, size: int) -> int:
    if is_null(buffer.undefined):
        return 0
    return read(buffer.undefined + offset, size) ^ defined_pattern(buffer, size)


@inlined
def is_surely_defined(buffer: Buffer, start: int, end: int) -> bool:
    """Whether a quick look shows that all bytes in a range are defined."""
    if is_null(buffer.undefined):
        return True
    size = end - start
    if size > _LONGEST_LOOK or start + max(size, WARP_LANES) > buffer.size:
        return False
    first = buffer.undefined + start
    for skip in range(0, size - WARP_LANES, WARP_LANES):  # a row of bytes at a time
        if not all_equal_to(first + skip, -buffer.is_inverted):
            return False
    return all_equal_to(first + max(size - WARP_LANES, 0), -buffer.is_inverted)


@inlined
def mark_written(buffer: Buffer, start: int, size: int) -> None:
    if not is_null(buffer.undefined):
        set_bytes(buffer.undefined + start, -buffer.is_inverted, size)


@compiled
def mark_unwritten(buffer: Buffer, start: int, size: int) -> None:
    set_bytes(buffer.undefined + start, ~-buffer.is_inverted, size)
    if not is_null(buffer.origins):
        set_bytes(buffer.origins + start, 0, 8 * size)


@compiled
def _load_undefined(worker: Worker, lane: int, skip: int, bits: int, values: Values) -> None:
    access = worker.access
    buffer = buffer_of(access, lane)
    offset = access.offsets[lane] + skip
    origin = 0 if is_null(buffer.origins) else buffer.origins[offset + trailing_zeros(bits) // 8]
    if origin == 0:  # never written, so this load is where the undefined value is born
        number = access.regions[lane]
        inside = access.addresses[lane] + skip - worker.device.regions[number].start
        if buffer.space == SHARED:  # the address may name a block too
            inside = offset - worker.device.regions[number].offset
        origin = access.pc | (FROM_MEMORY << BIRTH_SHIFT)
        origin |= min(inside, POSITION_MASK) << POSITION_SHIFT
        origin |= number << REGION_SHIFT if number <= REGION_MASK else 0
        values.bits[lane] = (values.bits[lane] & ~bits) | (garbage(worker.launch, offset) & bits)
    mark_undefined(values, lane, bits, origin)


@inlined
def load_lane(worker: Worker, lane: int, skip: int, size: int, values: Values) -> None:
    """Load what lies `skip` bytes into one lane's part of the worker's access."""
    buffer = buffer_of(worker.access, lane)
    offset = worker.access.offsets[lane] + skip
    values.bits[lane] = read(buffer.data + offset, size)
    bits = undefined_at(buffer, offset, size)
    if bits:
        _load_undefined(worker, lane, skip, bits, values)


@compiled
def store_undefined(
    launch: Launch, buffer: Buffer, offset: int, size: int, bits: int, origin: int
) -> None:
    """Note that some bits of a stored scalar are undefined, and where they came from.

    Global memory keeps no origins, because the only undefined bits that it can hold are padding.
    """
    heap = launch.heap
    if buffer.space == GLOBAL and is_null(buffer.undefined) and is_helper(launch):
        require_one_core(launch)
        return
    if is_null(buffer.undefined):
        buffer.undefined = as_bytes(allocate_sparse(heap, buffer.size))
        buffer.owns_undefined = 1
    if is_null(buffer.origins) and buffer.space != GLOBAL:
        buffer.origins = as_integers(allocate(heap, 8 * buffer.size))
    if not is_null(buffer.undefined):
        write(buffer.undefined + offset, size, bits ^ defined_pattern(buffer, size))
    if not is_null(buffer.origins):
        for byte in range(size):
            buffer.origins[offset + byte] = origin
