"""The fields of an Instruction that describe a memory access or a fence."""

import dataclasses
import operator
from collections.abc import Callable

from redlab.ir import operations as ops
from redlab.ir.layout import Space
from redlab.ir.operands import as_int64
from redlab.lockstep.engine import codes


def flag_if(flag: int, is_set: bool) -> int:
    return flag if is_set else 0


def order_bits(order: ops.Order) -> int:
    return (
        flag_if(codes.ACQUIRES, order.acquires)
        | flag_if(codes.RELEASES, order.releases)
        | flag_if(codes.SEQUENTIAL, order is ops.Order.SEQUENTIAL)
    )


def scope_flag(scope: ops.Scope) -> int:
    """The flag of a scope. There is one device, so the system's scope is the same as the device's."""
    narrow = {ops.Scope.BLOCK: codes.BLOCK_SCOPE, ops.Scope.CLUSTER: codes.CLUSTER_SCOPE}
    return narrow.get(scope, 0)


def fence_order(fence: ops.Fence) -> int:
    in_part = flag_if(codes.RELEASES_INITS, fence.only_inits)
    in_part |= flag_if(codes.RELEASES_MAPS, fence.releases_maps)
    in_part |= flag_if(codes.SHARED_PROXY_FENCE, Space.SHARED in fence.proxy_spaces)
    in_part |= flag_if(codes.GLOBAL_PROXY_FENCE, Space.GLOBAL in fence.proxy_spaces)
    return in_part or order_bits(fence.order) | flag_if(codes.RESTRICTED, fence.is_restricted)


def _size_class(size: int) -> int:
    return (size.bit_length() - 1) << codes.SIZE_SHIFT


def access_fields(op: ops.MemoryOperation, flags: int, order: int = 0) -> dict[str, int]:
    if op.order.is_strong:
        scalar_size = op.width if op.is_one_scalar else op.type.scalar_size
        flags |= codes.STRONG | scope_flag(op.scope) | _size_class(scalar_size)
        flags |= flag_if(codes.VOLATILE, op.order is ops.Order.VOLATILE)
        order |= order_bits(op.order)
    return {
        "address_row": op.base.number,
        "address_mask": as_int64((1 << op.address_bits) - 1),
        "access_space": int(op.space),
        "access_displacement": op.offset,
        "access_size": op.type.size,
        "access_count": op.count,
        "access_used": op.used_bytes,
        "access_align": op.align,
        "access_flags": flags,
        "access_order": order,
        "access_reaches_cluster": int(op.is_in_cluster or op.space == Space.GENERIC),
    }


def is_too_wide(op: ops.MemoryOperation) -> bool:
    return op.count > codes.MAX_ELEMENTS or op.width > codes.MAX_ACCESS_BYTES


def _form_of(
    kind: type[ops.MemoryOperation], *varying: str
) -> Callable[[ops.MemoryOperation], object]:
    """A function that gives the form of an access: all its fields but the `varying` ones.

    Fields are left out by name, so that one which is added later cannot be forgotten.
    """
    left_out = {*varying, "base", "offset", *(f.name for f in dataclasses.fields(ops.Operation))}
    names = [field.name for field in dataclasses.fields(kind) if field.name not in left_out]
    return operator.attrgetter(*names, "type.name", "count", "used_bytes")


STORE_FORM = _form_of(ops.Store, "type", "values")
LOAD_FORM = _form_of(ops.Load, "type", "results", "used_if")


def load_fields(op: ops.Load) -> dict[str, int]:
    flags = flag_if(codes.UNUSED, op.is_unused) | flag_if(codes.POLLS, op.is_poll)
    flags |= flag_if(codes.POLLS_OTHER_BLOCKS, op.polls_other_blocks)
    flags |= flag_if(codes.TESTS_BEFORE_SET, op.is_test_before_set)
    flags |= flag_if(codes.TRUSTS, op.is_trusted)
    flags |= flag_if(codes.SEEDS | _size_class(op.type.size), op.is_seed)
    order = flag_if(codes.READS, op.order.is_strong) | flag_if(codes.DECIDES, op.decides)
    fields = {
        "is_uniform": int(op.is_uniform),
        "access_proxy": codes.READ_ONLY_PROXY if op.is_noncoherent else codes.GENERIC_PROXY,
        "access_used_if": codes.NO_ROW,
        "access_unused_when": int(op.is_used_if_negated),
        "access_is_used_by_warp": int(op.is_used_by_warp),
    }
    return fields | access_fields(op, flags, order)
