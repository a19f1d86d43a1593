"""vprintf: read what the format asks for, checking each byte, and keep it for Python to print.

The log is a run of items. Each is a tag and then a string with its final zero, or eight bytes.
"""

from redlab.lockstep.engine.codes import (
    CONSTANT,
    GLOBAL,
    PRINTED_FORMAT,
    PRINTED_NUMBER,
    PRINTED_STRING,
    USED_IN_PRINT,
)
from redlab.lockstep.engine.dialect.heap import reserve
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.dialect.primitives import (
    align_up,
    as_bytes,
    copy_bytes,
    is_null,
    lowest_bits,
)
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.buffers import buffer_of, load_lane, undefined_at, write
from redlab.lockstep.engine.machine.faults import cause, report_address
from redlab.lockstep.engine.machine.memory.addressing import locate
from redlab.lockstep.engine.machine.registers import require_defined, row
from redlab.lockstep.engine.machine.state import Launch, Warp, Worker

STRAY_PRINT = cause("stray printf")

_LONGEST_STRING = 1 << 16
_PERCENT, _STAR, _POINT, _ZERO, _STRING = b"%*.0s"
_PASSED_OVER = tuple(b"-+ #h")
_LONG = tuple(b"lzjt")
_INTEGERS = tuple(b"diuoxXc")
_EIGHT_BYTES = tuple(b"peEfFgGaA")


@compiled
def _read_checked(worker: Worker, lane: int, generic: int, size: int) -> int:
    access = worker.access
    values = worker.result
    warp = access.warp
    pc = access.pc
    if not locate(worker, lane, generic, lowest_bits(size)):
        report_address(
            worker.launch, warp, 1 << lane, STRAY_PRINT, pc, access.regions[lane], generic
        )
        return 0
    values.undefined = 0
    load_lane(worker, lane, 0, size, values)
    if values.undefined:
        events.undefined_used(worker, warp, pc, lane, values.origins[lane], USED_IN_PRINT)
    return values.bits[lane]


@compiled
def _log(launch: Launch, size: int, value: int) -> None:
    log = launch.printed
    if reserve(launch.heap, log, 1, size):
        write(as_bytes(log.items + log.count), size, value)
        log.count += size


@compiled
def _log_string(worker: Worker, lane: int, generic: int, longest: int) -> int:
    """Append a string of the kernel's to the log, checking each byte. Returns its length."""
    length = 0
    while length < longest:
        character = _read_checked(worker, lane, generic + length, 1)
        if character == 0:
            break
        _log(worker.launch, 1, character)
        length += 1
    _log(worker.launch, 1, 0)
    return length


@inlined
def _argument_size(character: int, is_long: bool) -> int:
    if character in _INTEGERS:
        return 8 if is_long else 4
    if character == _STAR:
        return 4
    return 8 if character == _STRING or character in _EIGHT_BYTES else 0


@inlined
def _sound_length(worker: Worker, lane: int, generic: int) -> int:
    """The length of a string that is in bounds and all defined, as a literal is. Otherwise -1."""
    if not locate(worker, lane, generic, 1):
        return -1
    buffer = buffer_of(worker.access, lane)
    offset = worker.access.offsets[lane]
    region = worker.device.regions[worker.access.regions[lane]]
    if buffer.space not in (GLOBAL, CONSTANT) or not is_null(region.members):
        return -1
    for length in range(min(region.start + region.size - generic, _LONGEST_STRING)):
        if undefined_at(buffer, offset + length, 1):
            break
        if buffer.data[offset + length] == 0:
            return length
    return -1


@compiled
def _log_format(worker: Worker, lane: int, generic: int) -> int:
    """Append a format to the log, all at once if nothing is amiss with it. Returns its length."""
    length = _sound_length(worker, lane, generic)
    log = worker.launch.printed
    if length < 0 or not reserve(worker.launch.heap, log, 1, length + 1):
        return _log_string(worker, lane, generic, _LONGEST_STRING)
    text = buffer_of(worker.access, lane).data + worker.access.offsets[lane]
    copy_bytes(as_bytes(log.items + log.count), text, length + 1)
    log.count += length + 1
    return length


@compiled
def _print(worker: Worker, lane: int, text: int, argument: int) -> None:
    _log(worker.launch, 1, PRINTED_FORMAT)
    log = worker.launch.printed
    start = worker.launch.printed.count
    length = _log_format(worker, lane, text)
    is_open = False  # within a conversion such as %5.2lf
    is_long = False
    precision = -1
    for position in range(start, min(start + length, log.count)):  # memory may have run out
        character = as_bytes(log.items)[position]
        if not is_open:
            is_open = character == _PERCENT
            is_long = False
            precision = -1
        elif character == _POINT:
            precision = 0
        elif _ZERO <= character < _ZERO + 10:
            if 0 <= precision < _LONGEST_STRING:
                precision = 10 * precision + character - _ZERO
        elif character in _LONG:
            is_long = True
        elif character not in _PASSED_OVER:
            is_open = character == _STAR
            size = _argument_size(character, is_long)
            if size == 0:
                continue
            argument = align_up(argument, size)
            value = _read_checked(worker, lane, argument, size)
            argument += size
            if character == _STRING and value != 0:
                _log(worker.launch, 1, PRINTED_STRING)
                longest = precision if 0 <= precision < _LONGEST_STRING else _LONGEST_STRING
                _log_string(worker, lane, value, longest)
            else:
                _log(worker.launch, 1, PRINTED_NUMBER)
                _log(worker.launch, 8, value)
                if character == _STAR and precision == 0:
                    precision = value


@compiled
def print_formatted(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    sources = worker.program.code[pc].sources
    worker.access.warp = warp
    worker.access.pc = pc
    for operand in range(2):
        require_defined(worker, warp, pc, sources[operand].row, lanes, USED_IN_PRINT)
    for lane in each(lanes):
        _print(worker, lane, row(warp, sources[0].row)[lane], row(warp, sources[1].row)[lane])
