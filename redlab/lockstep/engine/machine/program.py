"""A kernel as the machine runs it. Nothing here changes once it has been encoded."""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine.codes import ARITHMETIC_SOURCES
from redlab.lockstep.engine.dialect.structs import U32, Counted, Inline, Ptr, Struct


class Operand(Struct):
    """A row of registers; constants have rows too. It reads as ((bits & mask) ^ sign) - sign."""

    row: int
    mask: int
    sign: int


class ArithmeticForm(Struct):
    meaning: int  # its number in the table of instructions/
    bits: int
    mode: int
    rule: int  # how undefined bits spread


class AccessForm(Struct):
    """What is fixed about an access to memory. A fence has only `flags` and `order`."""

    space: int
    displacement: int
    size: int  # bytes of one element
    count: int  # of elements
    used: int  # a mask of the bytes accessed; a load's unused elements are not among them
    align: int
    flags: int
    order: int
    proxy: int
    used_if: int  # a predicate's row, or NO_ROW
    unused_when: int  # its value in lanes where nothing uses what is loaded
    is_used_by_warp: int  # if so, one lane's use counts for all
    seed: int  # its number among the loads that may seed a compare-and-swap
    is_global_only: int
    compares: int  # a compare-and-swap
    exchanges: int
    adds_integers: int
    reaches_cluster: int  # whether it may go to the shared memory of another block
    issuers: int  # in a part of a copy, which any lanes may carry out: the lanes that issued it


class CollectiveForm(Struct):
    kind: int
    members: int  # the row of its mask
    qualifiers: int  # a hash. Only instructions that agree in it can complete together
    is_of_floats: int


class BarrierForm(Struct):
    """What is fixed about a barrier. Its sources are its number, a thread count or 0, and a vote."""

    kind: int
    is_aligned: int
    is_grid_wide: int


class SignalForm(Struct):
    """What is fixed about an mbarrier instruction."""

    action: int
    drops: int
    must_not_complete: int
    asks_for_token: int


class GroupForm(Struct):
    """What is fixed about asynchronous work, or about the commit or the wait for a group of it."""

    kind: int
    is_multicast: int
    pending: int  # how many of the latest groups a wait leaves
    only_reads: int  # it waits only until the sources have been read
    dimensions: int  # of a copy through a tensor map, else 0
    registers: int  # that a setmaxnreg asks for
    copies_accumulator: int  # whether any of the touches does


class TileForm(Struct):
    """What is fixed about a factor of a wgmma that lies in shared memory."""

    rows: int
    is_transposed: int


class LocalCopy(Struct):
    """An argument or a result on its way, as offsets in a thread's local memory."""

    source: int
    destination: int
    size: int


class Instruction(Struct):
    """One operation of the IR. Each family uses the common fields and a few of the rest."""

    family: int
    next: int
    is_counted: int  # 0 for the extra operations that one PTX instruction may take
    guard: int  # a row, or NO_ROW
    guard_skips: int  # the guard's value in lanes that sit this instruction out
    is_uniform: int  # it promises that all lanes agree
    is_plain_arithmetic: int  # it has no guard, is no division, and the next pc follows it
    sources: Annotated[Ptr[Operand], Counted("source_count")]
    results: Annotated[Ptr[Operand], Counted("result_count")]
    arithmetic: Annotated[ArithmeticForm, Inline()]
    source_count: int
    result_count: int
    target: int  # the pc that a branch goes to
    targets: Annotated[Ptr[int], Counted("target_count")]  # a branch table's pcs, or Touches
    target_count: int
    address: Annotated[Operand, Inline()]  # of an access, or of the function that is called
    access: Annotated[AccessForm, Inline()]
    # The arithmetic of a redux, or of an atomic on global memory. A reduction through a tensor map
    # has one for each type of element.
    combines: Ptr[Instruction]
    combines_in_shared: Instruction
    collective: Annotated[CollectiveForm, Inline()]
    matrix: int  # the address of a struct of matrix_forms.py, by the kind of collective
    tile: Annotated[TileForm, Inline()]
    barrier: Annotated[BarrierForm, Inline()]
    signal: Annotated[SignalForm, Inline()]
    group: Annotated[GroupForm, Inline()]
    copy: Annotated[LocalCopy, Inline()]
    routine: int  # the function that is called or left, or -1 for an indirect call
    probe: int  # a loop's place in Warp.probes
    context: int  # see ir/contexts.py
    outer_context: int
    stack_align: int


class RowStep(Struct):
    """What a run of arithmetic needs of an Instruction, packed so that long runs stay in the cache."""

    case: U32  # see dispatch.py
    run_end: U32  # the next pc that is no plain arithmetic with a cheap meaning
    counted_before: U32  # how many instructions at lower pcs are counted
    starts: Annotated[
        Ptr[U32], Inline(ARITHMETIC_SOURCES + 1)
    ]  # of its sources' rows, and the result's


class Routine(Struct):
    """A device function. Its parameters and static locals lie together in local memory."""

    entry: int
    address: int  # what a pointer to it holds
    return_row: int
    stack_row: int  # the caller's stack top
    frame_row: int  # the address of a recursive function's locals
    is_recursive: int
    is_taken: int  # whether its address is taken, so that an indirect call may reach it
    context: int
    frame_bytes: int
    frame_align: int
    static_offset: int
    static_bytes: int
    saved_rows: Annotated[Ptr[int], Counted("saved_row_count")]  # those that a recursive call saves
    saved_row_count: int


class Program(Struct):
    code: Annotated[Ptr[Instruction], Counted("code_count")]
    row_steps: Ptr[RowStep]  # by pc, with one more at the end
    code_count: int
    routines: Annotated[Ptr[Routine], Counted("routine_count")]
    routine_count: int
    entry: int
    row_count: int
    loop_count: int
    context_count: int
    seed_count: int
    is_asynchronous: int  # whether it has mbarriers, asynchronous copies or `wgmma`
    has_mbarriers: int
