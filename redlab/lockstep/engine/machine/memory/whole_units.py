"""Simple accesses that move 16 bytes at a time, as copies and `ldmatrix` do.

Each function returns False, having done nothing, unless the access is such and all of it is defined.
"""

from redlab.lockstep.engine.codes import WARP_LANES
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, follows_by
from redlab.lockstep.engine.dialect.primitives import is_null
from redlab.lockstep.engine.machine.buffers import buffer_of, defined_pattern, read, write
from redlab.lockstep.engine.machine.state import Access, Values, Worker

_WORD_BYTES = 4
_UNIT_WORDS = 4
_WORD = 0xFFFFFFFF
_FOLLOWERS = 0xEEEEEEEE  # the lanes that are not the first of their four


@inlined
def _are_defined(access: Access, lane_step: int) -> bool:
    buffer = buffer_of(access, 0)
    undefined = buffer.undefined
    defined = defined_pattern(buffer, 8)
    bits = 0
    for lane in range(0, 0 if is_null(undefined) else WARP_LANES, lane_step):
        start = undefined + access.offsets[lane]
        bits |= (read(start, 8) ^ defined) | (read(start + 8, 8) ^ defined)
    return bits == 0


@compiled
def load_quads(access: Access, values: Values) -> bool:
    """Load a word for each lane, where each four lanes share a unit."""
    offsets = access.offsets
    if follows_by(offsets, _WORD_BYTES) & _FOLLOWERS != _FOLLOWERS:
        return False
    if not _are_defined(access, _UNIT_WORDS):
        return False
    data = buffer_of(access, 0).data
    bits = values.bits
    for lane in range(0, WARP_LANES, _UNIT_WORDS):
        start = data + offsets[lane]
        for word in range(_UNIT_WORDS):
            bits[lane + word] = read(start + _WORD_BYTES * word, _WORD_BYTES)
    return True


@inlined
def _is_by_unit(access: Access) -> bool:
    has_units = access.form.size == _WORD_BYTES and access.form.count == _UNIT_WORDS
    return has_units and access.is_simple != 0


@compiled
def load_units(access: Access) -> bool:
    """Load four words for each lane."""
    if not (_is_by_unit(access) and _are_defined(access, 1)):
        return False
    data = buffer_of(access, 0).data
    offsets = access.offsets
    loaded = access.loaded
    for lane in range(WARP_LANES):
        start = data + offsets[lane]
        for word in range(_UNIT_WORDS):
            loaded[word].bits[lane] = read(start + _WORD_BYTES * word, _WORD_BYTES)
    for word in range(_UNIT_WORDS):
        loaded[word].undefined = 0
    return True


@compiled
def store_units(worker: Worker, access: Access) -> bool:
    """Store four words for each lane, to memory that other threads can see."""
    stored = access.stored
    has_undefined = stored[0].undefined | stored[1].undefined | stored[2].undefined
    if not _is_by_unit(access) or has_undefined or stored[3].undefined:
        return False
    buffer = buffer_of(access, 0)
    data = buffer.data
    undefined = buffer.undefined
    defined = defined_pattern(buffer, 8)
    changes = 0
    for lane in each(access.lanes):
        for half in range(2):
            offset = access.offsets[lane] + 8 * half
            bits = (stored[2 * half].bits[lane] & _WORD) | (stored[2 * half + 1].bits[lane] << 32)
            changes |= read(data + offset, 8) ^ bits
            write(data + offset, 8, bits)
            if not is_null(undefined):
                changes |= read(undefined + offset, 8) ^ defined
                write(undefined + offset, 8, defined)
    worker.launch.changes += int(changes != 0)
    return True
