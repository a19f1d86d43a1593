"""Write a kernel's IR as the engine's arrays. Only the `encode` modules know their layout."""

import array
import ctypes
import functools
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from redlab.ir import async_operations
from redlab.ir import operations as ops
from redlab.ir.functions import BasicBlock, Function, IrKernel
from redlab.ir.matrix_operations import MatrixAddresses, MatrixOperation
from redlab.ir.operands import B32, B64, SINK, ZERO, Operand, Type
from redlab.ir.warpgroup_operations import GroupControl, GroupProduct, TileOperand, TouchRegisters
from redlab.lockstep.engine import codes
from redlab.lockstep.engine.dialect.structs import ctype
from redlab.lockstep.engine.instructions.mnemonic_forms import extension
from redlab.lockstep.engine.machine import program as structs
from redlab.lockstep.lower.encode_accesses import (
    LOAD_FORM,
    STORE_FORM,
    access_fields,
    fence_order,
    flag_if,
    is_too_wide,
    load_fields,
    order_bits,
    scope_flag,
)
from redlab.lockstep.lower.encode_matrices import matrix_fields
from redlab.lockstep.lower.encode_steps import row_steps
from redlab.lockstep.lower.lookup import TYPES, arithmetic, look_up
from redlab.model.arrays import address_of


def _columns(struct: Any, prefix: str = "", start: int = 0) -> Iterator[tuple[str, int]]:
    """Each field's name and place, in words. An embedded struct's are named like `access_size`."""
    for name, kind in struct._fields_:
        column = start + getattr(struct, name).offset // 8
        if issubclass(kind, ctypes.Structure):
            yield from _columns(kind, f"{prefix}{name}_", column)
        else:
            yield prefix + name, column


_COLUMNS = dict(_columns(ctype(structs.Instruction)))
_KINDS = {
    ops.BarrierKind.SYNC: codes.BARRIER_SYNC,
    ops.BarrierKind.ARRIVE: codes.BARRIER_ARRIVE,
    ops.BarrierKind.COUNT: codes.BARRIER_COUNT,
    ops.BarrierKind.ALL: codes.BARRIER_ALL,
    ops.BarrierKind.ANY: codes.BARRIER_ANY,
    ops.ShuffleMode.UP: codes.SHUFFLE_UP,
    ops.ShuffleMode.DOWN: codes.SHUFFLE_DOWN,
    ops.ShuffleMode.BUTTERFLY: codes.SHUFFLE_BUTTERFLY,
    ops.ShuffleMode.INDEX: codes.SHUFFLE_INDEX,
    ops.VoteMode.ALL: codes.VOTE_ALL,
    ops.VoteMode.ANY: codes.VOTE_ANY,
    ops.VoteMode.UNIFORM: codes.VOTE_UNIFORM,
    ops.VoteMode.BALLOT: codes.VOTE_BALLOT,
    ops.MatchMode.ANY: codes.MATCH_ANY,
    ops.MatchMode.ALL: codes.MATCH_ALL,
    async_operations.MbarrierAction.INITIALIZE: codes.INITIALIZE,
    async_operations.MbarrierAction.INVALIDATE: codes.INVALIDATE,
    async_operations.MbarrierAction.ARRIVE: codes.ARRIVE,
    async_operations.MbarrierAction.TRANSACT: codes.TRANSACT,
    async_operations.MbarrierAction.TEST_PHASE: codes.TEST_PHASE,
    async_operations.MbarrierAction.ARRIVE_AFTER_COPIES: codes.ARRIVE_AFTER_COPIES,
    async_operations.MbarrierAction.TRACK: codes.TRANSACT,
    async_operations.CopyKind.SMALL: codes.SMALL_GROUP,
    async_operations.CopyKind.BULK_IN_GROUP: codes.BULK_GROUP,
    async_operations.CopyKind.BULK_ON_MBARRIER: codes.BULK_TRACKED,
    async_operations.CopyKind.STORE: codes.ASYNC_STORE,
}

_ASYNCHRONOUS = (
    async_operations.MbarrierOperation,
    async_operations.CopyOperand,
    GroupControl,
    GroupProduct,
)
_S32 = Type("s32", 32)
_Words: TypeAlias = "array.array[int]"  # one Instruction

_ZEROS = array.array("q", [0] * len(_COLUMNS))

# The columns that are set for most instructions. An operand list's are its start and its length.
_NEXT = _COLUMNS["next"]
_IS_COUNTED = _COLUMNS["is_counted"]
_SOURCES = _COLUMNS["sources"], _COLUMNS["source_count"]
_RESULTS = _COLUMNS["results"], _COLUMNS["result_count"]


@dataclass(eq=False)
class Encoding:
    program: Any  # the ctypes twin of the engine's Program
    code: NDArray[np.int64]  # an Instruction for each pc, then the arithmetic of atomics and redux
    uses_stack: bool
    _kept: tuple[object, ...]  # the other arrays that these point into

    def code_with(self, flag: int, pcs: Sequence[int]) -> NDArray[np.int64]:
        """The code, with a flag added to the accesses of some instructions."""
        if not pcs:
            return self.code
        code = self.code.copy()
        code[pcs, _COLUMNS["access_flags"]] |= flag
        return code


def encode(kernel: IrKernel) -> Encoding:
    return _Encoder(kernel).encoding()


class _Encoder:
    """Encodes one kernel. Pointers are indices at first, and become addresses at the end."""

    def __init__(self, kernel: IrKernel) -> None:
        self._kernel = kernel
        self._code = array.array("q")  # the words of one Instruction after another
        self._combiners: list[_Words] = []
        self._lists: list[int] = []  # of pcs and rows, and of Operands at three words each
        self._forms: dict[object, _Words] = {}
        self._seeds = {kernel.operations[pc]: number for number, pc in enumerate(kernel.seeds)}

    def encoding(self) -> Encoding:
        kernel = self._kernel
        kinds = set(map(type, kernel.operations))
        routines = np.zeros(len(kernel.functions) - 1, ctype(structs.Routine))
        for function in kernel.functions:
            for block in function.blocks:
                self._add_block(block)
            if function.number is not None:
                for name, value in self._routine(function).items():
                    routines[function.number][name] = value

        for words in self._combiners:
            self._code += words
        code = np.frombuffer(self._code, np.int64).reshape(-1, len(_COLUMNS))
        lists = np.fromiter(self._lists, np.int64, len(self._lists))
        _mark_plain_arithmetic(code)
        columns = {name: code[:, column] for name, column in _COLUMNS.items()}
        steps = row_steps(kernel.operations, columns, lists)
        for name in ("sources", "results", "targets"):
            _to_addresses(code[:, _COLUMNS[name]], lists)
        for name in ("combines", "combines_in_shared"):
            _to_addresses(code[:, _COLUMNS[name]], code)
        _to_addresses(routines["saved_rows"], lists)
        program = ctype(structs.Program)(
            code=address_of(code),
            row_steps=address_of(steps),
            code_count=len(kernel.operations),
            routines=address_of(routines),
            routine_count=len(routines),
            entry=kernel.entry.blocks[0].pc,
            row_count=kernel.rows.count,
            loop_count=kernel.loop_count,
            context_count=kernel.context_count,
            seed_count=len(kernel.seeds),
            is_asynchronous=any(issubclass(kind, _ASYNCHRONOUS) for kind in kinds),
            has_mbarriers=async_operations.MbarrierOperation in kinds,
        )
        allocates = ops.Allocate in kinds
        return Encoding(
            program,
            code,
            allocates or bool(routines["is_recursive"].any()),
            (lists, routines, steps),
        )

    def _routine(self, function: Function) -> dict[str, int]:
        return {
            "entry": function.blocks[0].pc,
            "address": function.address,
            "return_row": function.return_row.number,
            "stack_row": function.stack_row.number,
            "frame_row": function.frame_row.number,
            "is_recursive": function.is_recursive,
            "is_taken": function.is_address_taken,
            "context": function.context,
            "frame_bytes": function.frame.stack_bytes,
            "frame_align": function.frame.stack_align,
            "static_offset": function.frame.static_offset,
            "static_bytes": function.frame.static_bytes,
            "saved_rows": self._add_list([row.number for row in function.own_rows]),
            "saved_row_count": len(function.own_rows),
        }

    def _add_block(self, block: BasicBlock) -> None:
        for pc, operation in enumerate(block.operations, start=block.pc):
            words = self._instruction(operation, block)
            words[_NEXT] = pc + 1
            words[_IS_COUNTED] = operation.is_counted
            if operation.guard is not None:
                words[_COLUMNS["guard"]] = operation.guard.number
                words[_COLUMNS["guard_skips"]] = int(operation.is_guard_negated)
            if isinstance(operation, ops.Transfer):
                words[_COLUMNS["is_uniform"]] = int(operation.is_uniform)
            self._code += words
        self._code[_NEXT - len(_COLUMNS)] = (block.fallthrough or block).pc

    def _instruction(self, op: ops.Operation, block: BasicBlock) -> _Words:
        """An operation's words, but for the guard and the next pc, which `_add_block` fills in."""
        emit = self._words
        match op:
            case ops.Compute():
                return self._arithmetic(op.arithmetic, op.operands, op.result)
            case ops.Load() | ops.Store():
                return self._load_or_store(op)
            case ops.CopyLocal():
                return self._copy_local(op)
            case ops.MemoryOperation() if is_too_wide(op):
                return emit(codes.UNSUPPORTED)
            case ops.Atomic():
                return self._atomic(op)
            case ops.Fence():
                return emit(
                    codes.FENCE, access_order=fence_order(op), access_flags=scope_flag(op.scope)
                )
            case async_operations.MbarrierOperation():
                return self._mbarrier(op)
            case async_operations.CopyOperand():
                return self._copy_end(op)
            case async_operations.AcquireMap():
                return emit(codes.ACQUIRE_MAP, **access_fields(op, scope_flag(op.scope)))
            case TileOperand():
                tile = {"tile_rows": op.rows, "tile_is_transposed": int(op.is_transposed)}
                tile["access_proxy"] = codes.ASYNC_PROXY
                return emit(codes.COPY_OPERANDS, **tile, **access_fields(op, 0))
            case TouchRegisters():
                return self._touches(op)
            case async_operations.CommitCopies():
                return emit(codes.COMMIT_GROUP, group_kind=_KINDS[op.kind])
            case async_operations.WaitForCopies():
                wait = {"group_pending": op.pending, "group_only_reads": int(op.only_reads)}
                return emit(codes.WAIT_GROUP, group_kind=_KINDS[op.kind], **wait)
            case async_operations.ClusterArrive():
                order = order_bits(op.order)
                return emit(
                    codes.CLUSTER_ARRIVE, access_order=order, access_flags=codes.CLUSTER_SCOPE
                )
            case async_operations.ClusterWait():
                return emit(codes.CLUSTER_WAIT, access_order=codes.ACQUIRES)
            case ops.Undefine():
                return emit(codes.FORGET, (), [op.result], op.type)
            case ops.ReadClock():
                return emit(codes.READ_CLOCK, (), [op.result])
            case ops.GridDependency():
                return emit(codes.AWAIT_GRID if op.waits else codes.RELEASE_GRID)
            case ops.ReadActiveMask():
                return emit(codes.READ_ACTIVE_LANES, (), [op.result])
            case ops.Allocate():
                return emit(codes.ALLOCATE, [op.size], [op.result], op.type, stack_align=op.align)
            case ops.SaveStack():
                return emit(codes.SAVE_STACK, (), [op.result])
            case ops.RestoreStack():
                return emit(codes.RESTORE_STACK, [op.top], (), op.type)
            case ops.Barrier():
                sources = [op.number, op.threads, op.predicate or ZERO]
                results = [op.result or SINK]
                kind = _KINDS[op.kind]
                is_aligned = int(op.is_aligned)
                return emit(
                    codes.BARRIER,
                    sources,
                    results,
                    op.result_type,
                    barrier_kind=kind,
                    barrier_is_aligned=is_aligned,
                    context=op.context,
                )
            case ops.GridBarrier():
                return emit(codes.BARRIER, [ZERO] * 3, barrier_is_grid_wide=1)
            case ops.EnterContext():
                return emit(codes.ENTER, context=op.context, outer_context=op.outer_context)
            case ops.Shuffle() | ops.Vote() | ops.Match():
                return self._collective(op, _KINDS[op.mode])
            case ops.Redux():
                is_of_floats = int(op.arithmetic.result_type.name == "f32")
                combines = self._add_combiner(op.arithmetic)
                return self._collective(
                    op, codes.REDUX, combines=combines, collective_is_of_floats=is_of_floats
                )
            case ops.Elect():
                return self._collective(op, codes.ELECT)
            case ops.WarpBarrier():
                return self._collective(op, codes.WARP_BARRIER)
            case MatrixOperation():
                return self._matrix(op)
            case ops.Branch():
                return emit(codes.BRANCH, target=block.targets[0].pc)
            case ops.BranchTable():
                start = self._add_list([target.pc for target in block.targets])
                return emit(
                    codes.BRANCH_TABLE, [op.index], targets=start, target_count=len(block.targets)
                )
            case ops.Latch():
                return emit(codes.LOOP, op.carried, probe=op.number, context=op.context)
            case ops.Call():
                callee = -1 if op.callee is None else op.callee
                return emit(
                    codes.CALL, routine=callee, address_row=op.address.number, context=op.context
                )
            case ops.Return():
                return emit(codes.RETURN, routine=op.function)
            case ops.Exit():
                return emit(codes.EXIT)
            case ops.Trap():
                return emit(codes.TRAP, [op.message] if op.message else ())
            case ops.Print():
                return emit(codes.PRINT, [op.format, op.arguments])
            case ops.Malloc():
                return emit(codes.MALLOC, [op.size], [op.result])
            case ops.Free():
                return emit(codes.FREE, [op.pointer])
            case ops.Unsupported():
                return emit(codes.UNSUPPORTED)
        raise NotImplementedError(f"{type(op).__name__} has no encoding")

    def _words(
        self,
        family: int,
        sources: Sequence[Operand] = (),
        results: Sequence[Operand] = (),
        kind: Type = B64,
        /,
        **fields: int,
    ) -> _Words:
        """An instruction whose operands are all of one type."""
        words = _blank(family, fields)
        self._add_alike(words, sources, results, kind)
        return words

    def _arithmetic(
        self, arithmetic: ops.Arithmetic, sources: Sequence[Operand], result: Operand
    ) -> _Words:
        form, operands = _arithmetic_form(arithmetic.mnemonic)
        words = form[:]
        lists = self._lists
        start = len(lists)
        unused = [ZERO] * (codes.ARITHMETIC_SOURCES - len(sources))
        lists += operands
        lists[start::3] = [operand.number for operand in (*sources, *unused, result)]
        words[_SOURCES[0]] = start
        words[_RESULTS[0]] = len(lists) - 3
        return words

    def _load_or_store(self, op: ops.Load | ops.Store) -> _Words:
        """A load's or a store's words. Most depend only on its form, and are worked out once."""
        fields = LOAD_FORM(op) if isinstance(op, ops.Load) else STORE_FORM(op)
        if (form := self._forms.get(fields)) is None:
            if is_too_wide(op):
                return self._words(codes.UNSUPPORTED)
            form = _access_words(op)
            self._forms[fields] = form
        words = form[:]
        words[_COLUMNS["address_row"]] = op.base.number
        words[_COLUMNS["access_displacement"]] = op.offset
        if isinstance(op, ops.Store):
            self._add_alike(words, op.values, (), op.type)
            return words
        if op.is_seed:
            words[_COLUMNS["access_seed"]] = self._seeds[op]
        if op.used_if is not None:
            words[_COLUMNS["access_used_if"]] = op.used_if.number
        self._add_alike(words, (), op.results, op.type)
        return words

    def _copy_local(self, op: ops.CopyLocal) -> _Words:
        words = _COPY[:]
        words[_COLUMNS["copy_source"]] = op.from_offset
        words[_COLUMNS["copy_destination"]] = op.to_offset
        words[_COLUMNS["copy_size"]] = op.size
        words[_SOURCES[0]] = len(self._lists)
        words[_RESULTS[0]] = len(self._lists)
        return words

    def _atomic(self, atomic: ops.Atomic) -> _Words:
        order = flag_if(codes.READS, atomic.is_read) | flag_if(codes.DECIDES, atomic.decides)
        return self._words(
            codes.ATOMIC,
            atomic.operands_in(atomic.SOURCES),
            atomic.operands_in(atomic.RESULTS),
            atomic.type,
            access_compares=int(atomic.kind is ops.AtomicKind.COMPARE_AND_SWAP),
            access_exchanges=int(atomic.kind is ops.AtomicKind.EXCHANGE),
            access_adds_integers=int(
                atomic.global_arithmetic.mnemonic.startswith(("add.u", "add.s"))
            ),
            access_is_global_only=int(atomic.is_global_only),
            combines=self._add_combiner(atomic.global_arithmetic),
            combines_in_shared=self._add_combiner(atomic.shared_arithmetic),
            **access_fields(atomic, codes.WRITES | codes.UPDATES, order),
        )

    def _mbarrier(self, op: async_operations.MbarrierOperation) -> _Words:
        """An mbarrier operation's words. It counts as a plain access, so that it races with init."""
        action = async_operations.MbarrierAction
        flags = flag_if(codes.WRITES, op.is_write) | scope_flag(op.scope)
        flags |= flag_if(codes.STARTS_MBARRIER, op.action is action.INITIALIZE)
        order = order_bits(op.order) | flag_if(codes.DECIDES, op.decides)
        fields = access_fields(op, 0) | {"access_flags": flags, "access_order": order}
        if op.action not in (action.ARRIVE, action.TRANSACT, action.TRACK):
            fields["access_reaches_cluster"] = 0
        fields |= {"signal_action": _KINDS[op.action], "signal_drops": int(op.drops)}
        fields["signal_must_not_complete"] = int(op.must_not_complete)
        fields["signal_asks_for_token"] = int(op.asks_for_token)
        family = codes.COPY_OPERANDS if op.action is action.TRACK else codes.MBARRIER
        words = self._words(family, (), [op.result], **fields)
        self._add_operands(words, _SOURCES, [op.value, op.bytes], [B32, _S32])
        return words

    def _copy_end(self, op: async_operations.CopyOperand) -> _Words:
        proxy = codes.ASYNC_PROXY if op.is_bulk else codes.GENERIC_PROXY
        if isinstance(op, async_operations.MapOperand):
            proxy = codes.MAP_PROXY
        if not isinstance(op, async_operations.CopyTarget):
            fields = access_fields(op, codes.COPIES)
            return self._words(
                codes.COPY_OPERANDS, [op.size], (), B32, access_proxy=proxy, **fields
            )
        flags = codes.COPIES | codes.WRITES | flag_if(codes.UPDATES, op.is_reduction)
        fields = access_fields(op, flags) | {"access_proxy": proxy, "group_kind": _KINDS[op.kind]}
        fields["group_is_multicast"] = int(op.multicast is not None)
        fields["group_dimensions"] = op.dimensions
        if op.is_reduction:
            places = [self._add_combiner(one) for one in op.by_element or [op.arithmetic]]
            fields["combines"] = places[0]
        words = _blank(codes.ASYNC_COPY, fields)
        sources = [op.size, op.multicast or ZERO]
        types = [B32, B32, *[_S32 if op.dimensions else op.type] * len(op.values)]
        self._add_operands(words, _SOURCES, sources + op.values, types)
        return words

    def _collective(self, op: ops.Collective, kind: int, **fields: int) -> _Words:
        fields |= {"collective_kind": kind, "collective_members": op.mask.number}
        fields["collective_qualifiers"] = zlib.crc32(op.qualifiers.encode())
        words = _blank(codes.COLLECTIVE, fields)
        sources = op.operands_in(op.SOURCES) or [ZERO]
        self._add_operands(words, _SOURCES, sources, [op.type] * len(sources))
        self._add_operands(words, _RESULTS, [op.result, op.predicate_result], [op.result_type] * 2)
        return words

    def _matrix(self, op: MatrixOperation) -> _Words:
        pc = len(self._code) // len(_COLUMNS)
        words = self._words(codes.COLLECTIVE, (), op.results, **matrix_fields(op, pc))
        types = [B64] * len(op.operands)
        if isinstance(op, MatrixAddresses):
            types = [B32 if op.address_bits == 32 else B64, B32]
        self._add_operands(words, _SOURCES, op.operands, types)
        return words

    def _touches(self, op: TouchRegisters) -> _Words:
        start = len(self._lists)
        for touch in op.touches:
            source = codes.NO_ROW if touch.source is None else touch.source.number
            self._lists += touch.row.number, touch.writes, source, touch.is_movable, touch.distance
        return self._words(
            codes.TOUCH_REGISTERS,
            targets=start,
            target_count=len(op.touches),
            group_copies_accumulator=int(op.copies_accumulator),
        )

    def _add_combiner(self, arithmetic: ops.Arithmetic | None) -> int:
        """Add the arithmetic of an atomic or a redux after the code, and return its place there."""
        words = self._words(codes.UNSUPPORTED)
        if arithmetic is not None:
            words = self._arithmetic(arithmetic, [ZERO] * len(arithmetic.operand_types), SINK)
        self._combiners.append(words)
        return len(self._kernel.operations) + len(self._combiners) - 1

    def _add_operands(
        self,
        words: _Words,
        columns: tuple[int, int],
        operands: Sequence[Operand],
        types: Sequence[Type],
    ) -> None:
        lists = self._lists
        words[columns[0]] = len(lists)
        words[columns[1]] = len(operands)
        for operand, kind in zip(operands, types, strict=True):
            lists.append(operand.number)
            lists += extension(kind.name, kind.bits)

    def _add_alike(
        self, words: _Words, sources: Sequence[Operand], results: Sequence[Operand], kind: Type
    ) -> None:
        lists = self._lists
        mask, sign = extension(kind.name, kind.bits)
        words[_SOURCES[0]] = len(lists)
        words[_SOURCES[1]] = len(sources)
        for operand in sources:
            lists += (operand.number, mask, sign)
        words[_RESULTS[0]] = len(lists)
        words[_RESULTS[1]] = len(results)
        for operand in results:
            lists += (operand.number, mask, sign)

    def _add_list(self, items: list[int]) -> int:
        self._lists += items
        return len(self._lists) - len(items)


def _to_addresses(indices: NDArray[np.int64], table: NDArray[np.int64]) -> None:
    indices[...] = address_of(table) + indices * table.strides[0]


def _mark_plain_arithmetic(code: NDArray[np.int64]) -> None:
    code[:, _COLUMNS["is_plain_arithmetic"]] = (
        (code[:, _COLUMNS["family"]] == codes.COMPUTE)
        & (code[:, _COLUMNS["guard"]] == codes.NO_ROW)
        & (code[:, _COLUMNS["arithmetic_rule"]] != codes.DIVIDES)
        & (code[:, _NEXT] == np.arange(1, len(code) + 1))
    )


def _access_words(op: ops.Load | ops.Store) -> _Words:
    if isinstance(op, ops.Store):
        return _blank(codes.STORE, access_fields(op, codes.WRITES))
    return _blank(codes.LOAD, load_fields(op))


@functools.lru_cache(maxsize=4096)
def _arithmetic_form(mnemonic: str) -> tuple[_Words, list[int]]:
    """The words of an arithmetic instruction, and those of its Operands, with their rows still 0."""
    form = look_up(mnemonic)
    fields = {"arithmetic_meaning": form.meaning.number, "arithmetic_rule": form.meaning.rule}
    fields |= {"arithmetic_bits": form.bits, "arithmetic_mode": form.mode}
    fields |= {"source_count": codes.ARITHMETIC_SOURCES, "result_count": 1}
    types = arithmetic(mnemonic).operand_types
    types += (B64,) * (codes.ARITHMETIC_SOURCES - len(types)) + (TYPES[form.stored_type],)
    operands = [word for kind in types for word in (0, *extension(kind.name, kind.bits))]
    return _blank(codes.COMPUTE, fields), operands


def _blank(family: int, fields: dict[str, int]) -> _Words:
    """An instruction with no guard and no operands."""
    words = _ZEROS[:]
    words[_COLUMNS["family"]] = family
    words[_COLUMNS["guard"]] = codes.NO_ROW
    for name, value in fields.items():
        words[_COLUMNS[name]] = value
    return words


_COPY = _blank(codes.COPY, {})
