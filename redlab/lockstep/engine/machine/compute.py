"""Run an arithmetic instruction, and work out which bits of its result are undefined."""

from redlab.lockstep.engine.codes import (
    ADDS,
    ANDS,
    ARITHMETIC_SOURCES,
    BIRTH_SHIFT,
    BITWISE,
    COMPUTED,
    DIVIDES,
    FROM_DIVISION,
    MOVES_FIRST,
    MOVES_TWO,
    MULTIPLIES,
    ORS,
    SELECTS,
)
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import blend, each
from redlab.lockstep.engine.dialect.primitives import as_integers, is_null, shift_right
from redlab.lockstep.engine.dialect.structs import Ptr
from redlab.lockstep.engine.machine.dispatch import BY_LANE, switch_lane, switch_row
from redlab.lockstep.engine.machine.program import Instruction, Program
from redlab.lockstep.engine.machine.registers import (
    describe_undefined,
    extended,
    origin_of,
    row,
    undefined_bits,
)
from redlab.lockstep.engine.machine.state import Warp, Worker


@compiled
def evaluate(ins: Instruction, a: int, b: int, c: int, d: int) -> int:
    return switch_lane(ins, a, b, c, d)


@inlined
def combined(ins: Instruction, combines: Instruction, old: int, operand: int) -> int:
    """What the atomic `ins` makes of an old value, by the arithmetic `combines`."""
    if ins.access.adds_integers:  # by far the commonest, so it skips the table of meanings
        return (old + operand) & shift_right(-1, 64 - 8 * ins.access.size)
    new = 0
    for shift in range(0, 8 * ins.access.size, combines.arithmetic.bits):  # twice if packed
        part = evaluate(combines, old >> shift, operand >> shift, 0, 0)
        new |= (part & combines.results[0].mask) << shift
    return new


@inlined
def _value(warp: Warp, ins: Instruction, index: int, lane: int) -> int:
    return extended(ins.sources[index], row(warp, ins.sources[index].row)[lane])


@inlined
def _undefined(warp: Warp, ins: Instruction, index: int, lane: int) -> int:
    return extended(ins.sources[index], undefined_bits(warp, ins.sources[index].row, lane))


@compiled
def _undefined_result(warp: Warp, ins: Instruction, lane: int) -> int:
    """Which bits of one lane's result are undefined, by the rule of the instruction's meaning."""
    a = _value(warp, ins, 0, lane)
    b = _value(warp, ins, 1, lane)
    c = _value(warp, ins, 2, lane)
    in_a = _undefined(warp, ins, 0, lane)
    in_b = _undefined(warp, ins, 1, lane)
    in_rest = _undefined(warp, ins, 2, lane) | _undefined(warp, ins, 3, lane)
    rule = ins.arithmetic.rule
    anywhere = in_a | in_b | in_rest
    has_defined_zero = (a | in_a) == 0 or (b | in_b) == 0
    if rule == MULTIPLIES and has_defined_zero:
        anywhere = in_rest  # a defined zero discards the other factor
    if rule in (ADDS, MULTIPLIES):
        return anywhere | -anywhere  # carries only travel upwards
    if rule == BITWISE:
        return anywhere
    if rule == ANDS:
        return anywhere & (a | in_a) & (b | in_b)  # a defined 0 decides its bit
    if rule == ORS:
        return anywhere & (~a | in_a) & (~b | in_b)  # a defined 1 decides its bit
    if rule == SELECTS and in_rest == 0:
        return in_a if c else in_b
    if rule == MOVES_FIRST and (in_b | in_rest) == 0:
        return evaluate(ins, in_a, b, c, 0)
    if rule == MOVES_TWO and in_rest == 0:
        return evaluate(ins, in_a, in_b, c, _value(warp, ins, 3, lane))
    return -1 if anywhere else 0


@compiled
def _spread_undefined(warp: Warp, ins: Instruction, lanes: int) -> int:
    """Describe the undefined bits of these lanes' results, and return the lanes that have any."""
    undefined = 0
    rule = ins.arithmetic.rule
    for lane in each(lanes):
        bits = extended(ins.results[0], _undefined_result(warp, ins, lane))
        if bits == 0:
            continue
        blamed = 0  # the source whose origin the result inherits
        if rule == SELECTS:
            blamed = 2 if _undefined(warp, ins, 2, lane) else 1 - _value(warp, ins, 2, lane)
        while blamed < 3 and _undefined(warp, ins, blamed, lane) == 0:
            blamed += 1
        origin = origin_of(warp, ins.sources[blamed].row, lane)
        is_copy = rule in (ANDS, ORS, SELECTS, MOVES_FIRST, MOVES_TWO)
        describe_undefined(
            warp, ins.results[0].row, lane, bits, origin if is_copy else origin | COMPUTED
        )
        undefined |= 1 << lane
    return undefined


@compiled
def _mark_quotients_by_zero(warp: Warp, ins: Instruction, pc: int, lanes: int) -> int:
    """Mark each quotient by zero as undefined, as the ISA does, and return the lanes with one."""
    undefined = 0
    result = ins.results[0]
    for lane in each(lanes):
        if _value(warp, ins, 1, lane) == 0:
            origin = pc | (FROM_DIVISION << BIRTH_SHIFT)
            describe_undefined(warp, result.row, lane, extended(result, -1), origin)
            undefined |= 1 << lane
    return undefined


@compiled
def _compute_by_lane(warp: Warp, ins: Instruction, lanes: int) -> None:
    a = row(warp, ins.sources[0].row)
    b = row(warp, ins.sources[1].row)
    c = row(warp, ins.sources[2].row)
    d = row(warp, ins.sources[3].row)
    results = row(warp, ins.results[0].row)
    for lane in each(lanes):
        results[lane] = evaluate(ins, a[lane], b[lane], c[lane], d[lane])


@inlined
def _tainted(warp: Warp, ins: Instruction) -> int:
    """The lanes in which some source has undefined bits."""
    marks = warp.undefined
    sources = ins.sources
    return (
        marks[sources[0].row]
        | marks[sources[1].row]
        | marks[sources[2].row]
        | marks[sources[3].row]
    )


@compiled
def _compute_rows(program: Program, registers: Ptr[int], pc: int, end: int, into: Ptr[int]) -> None:
    """Compute all 32 lanes of cheap arithmetic, from `pc` up to `end`.

    The results go to their registers, unless there is a row `into` which they are to go.
    """
    steps = program.row_steps
    code = program.code
    while True:
        starts = steps[pc].starts
        result = registers + starts[ARITHMETIC_SOURCES] if is_null(into) else into
        a = registers + starts[0]
        b = registers + starts[1]
        c = registers + starts[2]
        d = registers + starts[3]
        switch_row(steps[pc].case, code[pc], result, a, b, c, d)
        pc += 1
        if pc >= end:
            return


@compiled
def _compute_singly(worker: Worker, warp: Warp, pc: int, end: int, lanes: int) -> int:
    """Do what `compute_run` does, for any lanes and any values."""
    program = worker.program
    is_by_lane = lanes & (lanes - 1) == 0
    while True:
        ins = program.code[pc]
        if is_by_lane or program.row_steps[pc].case == BY_LANE:
            _compute_by_lane(warp, ins, lanes)
        elif lanes == warp.live:
            _compute_rows(program, warp.registers, pc, pc + 1, as_integers(0))
        else:
            _compute_rows(program, warp.registers, pc, pc + 1, worker.result.bits)
            blend(row(warp, ins.results[0].row), worker.result.bits, lanes)
        pc += 1
        if pc >= end:
            return pc
        ins = program.code[pc]
        if not ins.is_plain_arithmetic:
            return pc
        if warp.has_held_undefined:
            if _tainted(warp, ins) & lanes:
                return pc
            warp.undefined[ins.results[0].row] &= ~lanes
        warp.steps += ins.is_counted


@inlined
def compute_run(worker: Worker, warp: Warp, pc: int, end: int, lanes: int) -> int:
    """Do the arithmetic at `pc`, and the plain arithmetic after it, up to `end` at most.

    Returns the pc that it stops at. The caller has seen to the first one's definedness and steps.
    """
    steps = worker.program.row_steps
    # Nothing reads the registers of lanes that have ended, but one lane is faster by itself.
    is_whole = lanes == warp.live and lanes & (lanes - 1) != 0
    if not is_whole or warp.has_held_undefined or steps[pc].case == BY_LANE:
        return _compute_singly(worker, warp, pc, end, lanes)
    end = max(min(end, steps[pc].run_end), pc + 1)
    warp.steps += steps[end].counted_before - steps[pc + 1].counted_before
    _compute_rows(worker.program, warp.registers, pc, end, as_integers(0))
    return end


@inlined
def settle_definedness(warp: Warp, ins: Instruction, pc: int, lanes: int) -> None:
    """Work out which bits of an arithmetic result are undefined. Call it before computing."""
    if not warp.has_held_undefined and ins.arithmetic.rule != DIVIDES:
        return
    tainted = _tainted(warp, ins) & lanes
    result = ins.results[0].row
    undefined = _spread_undefined(warp, ins, tainted) if tainted else 0
    if ins.arithmetic.rule == DIVIDES:
        undefined |= _mark_quotients_by_zero(warp, ins, pc, lanes & ~undefined)
    warp.undefined[result] = (warp.undefined[result] & ~lanes) | undefined
