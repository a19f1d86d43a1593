"""Follow never-written elements through indexing, by indexing the record of them in the same way.

A cache of gigabytes is often made by `torch.empty`, and then used a few rows at a time. This costs
only those rows, where unwritten_values.py would copy it all.
"""

from typing import Any

import torch

from redlab.hosts.torch.operator_facts import OperatorFacts
from redlab.hosts.torch.tensor_operands import Tensor, TensorOperand

_READING = ("index", "index_select", "gather")
_WRITING = ("_index_put_impl_", "index_copy_", "index_fill_", "scatter_")
_VALUES = ("values", "source", "src", "value")
_ALL_BITS = -1


def only_moves_by_index(facts: OperatorFacts, arguments: list[Any]) -> bool:
    """Whether an operator takes some elements of its first argument as they are, or replaces some."""
    if facts.name in _READING:
        return not facts.written_places and arguments[0].itemsize <= 8
    if facts.name not in _WRITING or arguments[0].itemsize > 8:
        return False
    named = dict(zip(facts.names, arguments, strict=True))
    return not (named.get("accumulate") or "reduce" in named)


def follow(facts: OperatorFacts, arguments: list[Any], indexed: TensorOperand) -> Tensor | None:
    """Mark what the operator has replaced as written, or give a mask of the unwritten that it took."""
    record = indexed.record_as_tensor()
    on_record = [record, *arguments[1:]]
    if facts.name in _READING:
        return facts.call(on_record)[0] != _ALL_BITS
    place = next(place for place, name in enumerate(facts.names) if name in _VALUES)
    values = arguments[place]
    is_tensor = isinstance(values, torch.Tensor)
    on_record[place] = record.new_full(values.shape, _ALL_BITS) if is_tensor else _ALL_BITS
    facts.call(on_record)
    return None
