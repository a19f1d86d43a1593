"""Follow never-written elements through PyTorch's operators.

Padding that is carried along and then dropped is no fault. So an operator's result is itself never
written wherever it depends on such elements. To learn where, the operator runs twice more, with two
different values in their place. It is a finding once a whole result is computed from them, or once
the host gets any that were.
"""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch

from redlab.hosts import reporting
from redlab.hosts.torch.operator_facts import OperatorFacts
from redlab.hosts.torch.tensor_operands import Tensor, TensorOperand
from redlab.runtime import host_findings
from redlab.runtime.host_findings import calling_line

_NUMBER = 96  # every type has it, and no operator takes it for a size too large to allocate
_TOLERANCE = 0.01  # a CPU kernel that adds with atomics differs from run to run


class UnwrittenInput(NamedTuple):
    place: int
    operand: TensorOperand
    mask: Tensor


class Spread(NamedTuple):
    """The elements of each output that depend on never-written ones."""

    masks: list[Tensor]
    is_computed: bool  # and not only moved


Run = Callable[[list[Any]], list[Tensor]]  # from arguments to all that an operator writes


def find_spread(
    facts: OperatorFacts, arguments: list[Any], inputs: Sequence[UnwrittenInput], run: Run
) -> Spread | None:
    """None if the host's next steps, a shape or an address may depend on them."""
    if any(each.place in facts.deciding_places for each in inputs):
        return None
    if facts.is_pointwise:
        # Two values would not do for a comparison, which may be false for both.
        return Spread([functools.reduce(torch.logical_or, (each.mask for each in inputs))], True)
    try:
        first, second = (run(_filled(facts, arguments, inputs, which)) for which in (0, 1))
    except (RuntimeError, IndexError):
        return None
    if [each.shape for each in first] != [each.shape for each in second]:
        return None
    masks = [_differences(*pair) for pair in zip(first, second, strict=True)]
    fillings = {_fillings(each.operand.on_cpu.dtype)[1] for each in inputs}
    is_moved = not facts.is_reduction and all(
        set(_comparable(output)[mask].real.unique().tolist()) <= fillings
        for output, mask in zip(second, masks, strict=True)
    )
    return Spread(masks, not is_moved)


def note_outputs(
    facts: OperatorFacts,
    inputs: Sequence[UnwrittenInput],
    spread: Spread | None,
    outputs: Sequence[TensorOperand],
) -> None:
    """Mark the outputs of an operator that has read never-written elements, or else report it."""
    source = host_findings.source_of(inputs[0].operand.allocation)
    masks = _masks_for(outputs, spread) if spread else []
    if spread is None or (spread.is_computed and _is_nothing_written(masks)):
        reporting.report_finding(host_findings.unwritten_use(facts.what, source))
        for output in outputs:
            output.note_written()
        return
    if spread.is_computed and source.computed_at is None:
        source = source._replace(computed_at=calling_line())
    for output, mask in zip(outputs, masks, strict=True):
        output.note_written(except_for=mask if mask.any() else None)
        if mask.any():
            output.allocation.source = source


def _masks_for(outputs: Sequence[TensorOperand], spread: Spread) -> list[Tensor]:
    masks = spread.masks * len(outputs) if len(spread.masks) == 1 else spread.masks
    return [mask.expand(each.on_cpu.shape) for each, mask in zip(outputs, masks, strict=True)]


def _is_nothing_written(masks: Sequence[Tensor]) -> bool:
    return bool(masks and masks[0].numel() and masks[0].all())


def _fillings(dtype: Any) -> tuple[Any, Any]:
    if dtype == torch.bool:
        return False, True
    if dtype.is_floating_point or dtype.is_complex:
        return math.nan, -_NUMBER
    return (_NUMBER, -_NUMBER) if dtype.is_signed else (0, _NUMBER)


def _filled(
    facts: OperatorFacts, arguments: list[Any], inputs: Sequence[UnwrittenInput], which: int
) -> list[Any]:
    """The arguments with one of the two values in the never-written elements, and nothing shared."""
    masks = {id(each.operand.on_cpu): each.mask for each in inputs}

    def copy(value: Any, is_written: bool) -> Any:
        if isinstance(value, list):
            return [copy(item, is_written) for item in value]
        if id(value) in masks:
            filling = torch.full((), _fillings(value.dtype)[which], dtype=value.dtype)
            return torch.where(masks[id(value)], filling, value)
        return value.clone() if is_written and value is not None else value

    return [copy(value, place in facts.written_places) for place, value in enumerate(arguments)]


def _comparable(tensor: Tensor) -> Tensor:
    is_narrow = tensor.is_floating_point() and tensor.itemsize < 4
    return tensor.float() if is_narrow else tensor


def _differences(first: Tensor, second: Tensor) -> Tensor:
    if not (first.is_floating_point() or first.is_complex()):
        return first != second
    pair = _comparable(first), _comparable(second)
    return ~torch.isclose(*pair, rtol=_TOLERANCE, atol=_TOLERANCE, equal_nan=True)
