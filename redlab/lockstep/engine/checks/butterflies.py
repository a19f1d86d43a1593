"""Tell values that differ only in how their lanes rounded. It is off unless given rules.

After a butterfly all lanes hold the same sum, unless a multiply was fused into the first step: each
lane then adds its own exact product to its partner's rounded one. To see that, the operations
between shuffles and a store are run a second time, on *twins* of their registers.

A twin also carries its *error*: the exact value of its formula, less its own. A float is a
fraction, so sums, products and quotients can be worked out exactly modulo a prime. Lanes whose
exact results agree all get the twin of the lowest. If the twins that reach a store are equal, its
values differ by rounding alone. Two exact values agree by chance once in as many times as the prime.

An error lies in the same bits as its float, so whatever moves the one moves the other.
lockstep/followed_rounding.py chooses the operations and writes the rules.
"""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.codes import ALL_LANES, ARITHMETIC_SOURCES, MAX_ELEMENTS, WARP_LANES
from redlab.lockstep.engine.dialect.extensions import attach, handles
from redlab.lockstep.engine.dialect.heap import allocate
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import (
    blend,
    each,
    equal_lanes,
    equal_to,
    fill,
    lowest_lane,
)
from redlab.lockstep.engine.dialect.primitives import (
    as_integers,
    has_bit,
    is_null,
    lowest_bits,
    pointer_to,
    set_bytes,
    shift_right,
)
from redlab.lockstep.engine.dialect.structs import Counted, Inline, Ptr, Struct
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.compute import evaluate
from redlab.lockstep.engine.machine.program import Instruction
from redlab.lockstep.engine.machine.registers import get_row, row
from redlab.lockstep.engine.machine.state import Access, Block, Launch, Row, Values, Warp, Worker
from redlab.lockstep.engine.machine.synchronization.collectives import is_shuffle

# What an operation does to twins. From NEGATES on, it is float arithmetic that is followed exactly.
DROPS, REPEATS, STORES, NEGATES, ADDS, SUBTRACTS, MULTIPLIES, FUSES, DIVIDES, INVERTS = range(10)

_NOT_A_NUMBER = -1  # the exact value of an infinity, a NaN or a quotient by zero


class TwinRule(Struct):
    action: int
    operands: int  # how many of its sources are floats
    fraction_bits: int
    exponent_bits: int
    prime: int
    scales: Ptr[int]  # by exponent: the value of the last place, modulo the prime


class Twinning(Struct):
    rules: Annotated[Ptr[TwinRule], Counted("rule_count")]  # by pc
    rule_count: int
    code: Ptr[Instruction]
    # The instruction at hand: a row for each source, and one for the result
    bits: Annotated[Ptr[int], Inline((ARITHMETIC_SOURCES + 1) * WARP_LANES)]
    errors: Annotated[Ptr[int], Inline((ARITHMETIC_SOURCES + 1) * WARP_LANES)]
    exact: Row
    stored: Annotated[Ptr[Values], Inline(MAX_ELEMENTS)]


class Twins(Struct):
    """The twins of one warp's registers. A lane without a twin is its own, and has no error."""

    lanes: Ptr[int]  # a mask for each row; null until the first twin
    bits: Ptr[int]
    errors: Ptr[int]


_twinning = attach(Launch, Twinning)
_twins = attach(Warp, Twins)
_RESULT = ARITHMETIC_SOURCES * WARP_LANES  # where its row starts
as_values = pointer_to(Ptr[Values])


@compiled
def _fetch(twinning: Twinning, warp: Warp, number: int, index: int) -> None:
    """Bring in one row of registers as a source of the instruction at hand."""
    bits = twinning.bits + index * WARP_LANES
    errors = twinning.errors + index * WARP_LANES
    twins = _twins(warp)
    blend(bits, row(warp, number), ALL_LANES)
    fill(errors, 0, ALL_LANES)
    if not is_null(twins.lanes) and twins.lanes[number]:
        blend(bits, twins.bits + number * WARP_LANES, twins.lanes[number])
        blend(errors, twins.errors + number * WARP_LANES, twins.lanes[number])


@compiled
def _keep_result(launch: Launch, warp: Warp, number: int, lanes: int) -> None:
    twinning = _twinning(launch)
    twins = _twins(warp)
    if is_null(twins.lanes):
        twins.lanes = as_integers(allocate(launch.heap, 8 * warp.row_count * (1 + 2 * WARP_LANES)))
        if is_null(twins.lanes):
            return
        twins.bits = twins.lanes + warp.row_count
        twins.errors = twins.bits + warp.row_count * WARP_LANES
    twins.lanes[number] |= lanes
    blend(twins.bits + number * WARP_LANES, twinning.bits + _RESULT, lanes)
    blend(twins.errors + number * WARP_LANES, twinning.errors + _RESULT, lanes)


@inlined
def _residue(rule: TwinRule, bits: int) -> int:
    """A float's own value, modulo the prime."""
    exponent = shift_right(bits, rule.fraction_bits) & lowest_bits(rule.exponent_bits)
    if exponent == lowest_bits(rule.exponent_bits):
        return _NOT_A_NUMBER
    significand = (bits & lowest_bits(rule.fraction_bits)) | (
        int(exponent != 0) << rule.fraction_bits
    )
    if significand >= rule.prime:
        significand %= rule.prime
    if has_bit(bits, rule.fraction_bits + rule.exponent_bits):
        significand = rule.prime - significand
    return significand * rule.scales[exponent] % rule.prime


@compiled
def _exact_source(twinning: Twinning, rule: TwinRule, index: int, lane: int) -> int:
    if index >= rule.operands:
        return 0
    own = _residue(rule, twinning.bits[index * WARP_LANES + lane])
    width = min(1 + rule.exponent_bits + rule.fraction_bits, 32)
    error = twinning.errors[index * WARP_LANES + lane] & lowest_bits(width)
    return own if own == _NOT_A_NUMBER or error == 0 else (own + error) % rule.prime


@compiled
def _inverse(value: int, prime: int) -> int:
    """The inverse of a value modulo a prime, by Fermat's little theorem."""
    inverse = 1
    exponent = prime - 2
    while exponent:
        if exponent & 1:
            inverse = inverse * value % prime
        value = value * value % prime
        exponent >>= 1
    return inverse


@inlined
def _exact_result(twinning: Twinning, rule: TwinRule, lane: int) -> int:
    a = _exact_source(twinning, rule, 0, lane)
    b = _exact_source(twinning, rule, 1, lane)
    c = _exact_source(twinning, rule, 2, lane)
    if min(a, b, c) == _NOT_A_NUMBER:
        return _NOT_A_NUMBER
    if rule.action == NEGATES:
        return (rule.prime - a) % rule.prime
    if rule.action == ADDS:
        return (a + b) % rule.prime
    if rule.action == SUBTRACTS:
        return (rule.prime + a - b) % rule.prime
    if rule.action in (MULTIPLIES, FUSES):
        return (a * b + c) % rule.prime
    dividend = a if rule.action == DIVIDES else 1
    divisor = b if rule.action == DIVIDES else a
    return dividend * _inverse(divisor, rule.prime) % rule.prime if divisor else _NOT_A_NUMBER


@compiled
def _round_alike(twinning: Twinning, rule: TwinRule, lanes: int) -> None:
    """Give the result its errors, and lanes with the same exact result the same twin."""
    bits = twinning.bits + _RESULT
    errors = twinning.errors + _RESULT
    finite = 0
    for lane in each(lanes):
        exact = _exact_result(twinning, rule, lane)
        twinning.exact[lane] = exact
        own = _residue(rule, bits[lane])
        errors[lane] = 0
        if min(exact, own) != _NOT_A_NUMBER:
            errors[lane] = exact - own if exact >= own else rule.prime + exact - own
            finite |= 1 << lane
    while finite:
        lowest = lowest_lane(finite)
        alike = equal_to(twinning.exact, twinning.exact[lowest]) & finite
        finite &= ~alike
        if alike != 1 << lowest:
            fill(bits, bits[lowest], alike)
            fill(errors, errors[lowest], alike)


@compiled
def _moved_error(twinning: Twinning, ins: Instruction, lane: int) -> int:
    """The error of a result that is not float arithmetic: 0, unless the operation only moves bits."""
    rule = ins.arithmetic.rule
    first = twinning.errors[lane]
    second = twinning.errors[WARP_LANES + lane]
    if first == 0 and second == 0:
        return 0
    b = twinning.bits[WARP_LANES + lane]
    c = twinning.bits[2 * WARP_LANES + lane]
    d = twinning.bits[3 * WARP_LANES + lane]
    if rule == codes.ANDS:
        return (first & b) | (second & twinning.bits[lane])
    if rule == codes.MOVES_FIRST:
        return evaluate(ins, first, b, c, d)
    if rule in (codes.MOVES_TWO, codes.SELECTS, codes.ORS):
        return evaluate(ins, first, second, c, d)
    return 0


@compiled
def _follow(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    twinning = _twinning(worker.launch)
    rule = twinning.rules[pc]
    ins = worker.program.code[pc]
    if rule.action == DROPS or ins.family != codes.COMPUTE:
        keeps_twins = rule.action == REPEATS  # a shuffle, which has yet to read its source
        if not (keeps_twins or is_null(_twins(warp).lanes)):
            for index in range(ins.result_count):
                _twins(warp).lanes[ins.results[index].row] &= ~lanes
        return
    for index in range(ARITHMETIC_SOURCES):
        _fetch(twinning, warp, ins.sources[index].row, index)
    for lane in each(lanes):
        bits = twinning.bits + lane
        result = evaluate(
            ins, bits[0], bits[WARP_LANES], bits[2 * WARP_LANES], bits[3 * WARP_LANES]
        )
        bits[_RESULT] = result
        if rule.action == REPEATS:
            twinning.errors[_RESULT + lane] = _moved_error(twinning, ins, lane)
    if rule.action != REPEATS:
        _round_alike(twinning, rule, lanes)
    _keep_result(worker.launch, warp, ins.results[0].row, lanes)


@compiled
def _follow_shuffle(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    """Shuffle the twins as their values were. Lanes that meet from different pcs lose theirs."""
    twinning = _twinning(worker.launch)
    ins = worker.program.code[pc]
    elsewhere = lanes & ~equal_to(warp.pcs, pc)
    is_followed = twinning.rules[pc].action == REPEATS and not elsewhere
    followed = 0
    if is_followed:
        _fetch(twinning, warp, ins.sources[0].row, 0)
        for lane in each(lanes):
            source = worker.source_lanes[lane]
            twinning.bits[_RESULT + lane] = twinning.bits[source] & ins.sources[0].mask
            twinning.errors[_RESULT + lane] = twinning.errors[source] & ins.sources[0].mask
            followed |= int(has_bit(lanes, source)) << lane
    for lane in each(0 if is_null(_twins(warp).lanes) else lanes):
        own = worker.program.code[warp.pcs[lane]]
        for index in range(own.result_count):
            _twins(warp).lanes[own.results[index].row] &= ~(1 << lane)
    if followed:
        _keep_result(worker.launch, warp, ins.results[0].row, followed)


@compiled
def _twins_of_store(twinning: Twinning, access: Access) -> Ptr[Values]:
    ins = twinning.code[access.pc]
    differing = 0
    for element in range(access.form.count):
        values = twinning.stored[element]
        get_row(access.warp, ins.sources[element], values, access.lanes)
        _fetch(twinning, access.warp, ins.sources[element].row, 0)
        differing |= access.lanes & ~equal_lanes(values.bits, twinning.bits)
        blend(values.bits, twinning.bits, ALL_LANES)
    return twinning.stored if differing else as_values(0)


@inlined
def twin_values(launch: Launch, access: Access) -> Ptr[Values]:
    """The twins of what a store writes, or null if they are its own values."""
    twinning = _twinning(launch)
    if twinning.rule_count and twinning.rules[access.pc].action == STORES:
        return _twins_of_store(twinning, access)
    return as_values(0)


@handles(events.launch_starts)
@inlined
def ask_for_each_instruction(worker: Worker) -> None:
    if _twinning(worker.launch).rule_count:
        _twinning(worker.launch).code = worker.program.code
        worker.launch.issues_singly = 1


@handles(events.block_starts)
@inlined
def forget_twins(worker: Worker, block: Block) -> None:
    for index in range(block.warp_count if _twinning(worker.launch).rule_count else 0):
        warp = block.warps[index]
        if not is_null(_twins(warp).lanes):
            set_bytes(_twins(warp).lanes, 0, 8 * warp.row_count)


@handles(events.issued)
@inlined
def follow_instruction(worker: Worker, warp: Warp, pc: int, lanes: int, active: int) -> None:
    if _twinning(worker.launch).rule_count and active:
        _follow(worker, warp, pc, active)


@handles(events.collective_completes)
@inlined
def follow_shuffle(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    if _twinning(worker.launch).rule_count and is_shuffle(worker.program.code[pc]):
        _follow_shuffle(worker, warp, pc, lanes)
