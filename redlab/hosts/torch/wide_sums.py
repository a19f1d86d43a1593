"""Run an operator with sums as exact as CUDA's, since tests take its results for the truth.

CUDA adds half-precision values in float32, and rounds once. Some of the CPU's kernels round after
each step, and some do not take these types at all.
"""

import functools
import re
from typing import Any

import torch

from redlab.hosts.torch.operator_facts import OperatorFacts

_NARROW = (torch.float16, torch.bfloat16)
# Besides reductions. `index_add` and `scatter_add` are not here: CUDA's use narrow atomics.
_ADDING = re.compile(
    r"^(addb?mm|baddbmm|b?mm|addmv|v?dot|trace|renorm)_?$|_addmm_activation|convolution|softmax|"
    r"(layer|group|batch|weight)_norm|_loss|entropy|avg_pool|cum(sum|prod)|embedding_(bag|dense)|dist_"
)
# CUDA keeps these arguments in float32, whatever the others are.
_STATISTICS = frozenset("mean rstd running_mean running_var save_mean save_invstd save_var".split())
_KEEPS_WIDE_STATISTICS = re.compile(r"(layer|batch)_norm(_legit|_with_update)?$")
# The CPU's kernels add a row in sequence, which loses more on a long one than CUDA's tree.
_SOFTMAXES = ("_softmax", "_log_softmax", "_softmax_backward_data", "_log_softmax_backward_data")
_LONG_ROW = 4096


def evaluate(facts: OperatorFacts, arguments: list[Any]) -> tuple[Any, ...]:
    """The results of an operator on CPU tensors."""
    if _adds(facts):
        if narrow := _narrow_type(facts, arguments):
            return _widened(facts, arguments, narrow, torch.float32)
        if facts.name in _SOFTMAXES and any(arguments[-1] is each for each in _NARROW):
            # The gradient of a softmax from half precision to float32
            return _widened(facts, arguments, arguments[-1], torch.float32)
        if facts.name in _SOFTMAXES and _has_long_float32_rows(facts, arguments):
            return _widened(facts, arguments, torch.float32, torch.float64)
    try:
        return facts.call(arguments)
    except RuntimeError as error:
        narrow = _narrow_type(facts, arguments)
        if narrow is None or not re.search("not implemented for '(Half|BFloat16)'", str(error)):
            raise
    return _widened(facts, arguments, narrow, torch.float32)


@functools.cache
def _adds(facts: OperatorFacts) -> bool:
    return facts.is_reduction or _ADDING.search(facts.name) is not None


def _narrow_type(facts: OperatorFacts, arguments: list[Any]) -> Any:
    """The narrow type of all the floats, or None. Mixed types are left for the operator to refuse."""
    types = {
        tensor.dtype
        for place in facts.tensor_places
        if isinstance(tensor := arguments[place], torch.Tensor)
        and tensor.is_floating_point()
        and facts.names[place] not in _STATISTICS
    }
    return types.pop() if len(types) == 1 and not types.isdisjoint(_NARROW) else None


def _has_long_float32_rows(facts: OperatorFacts, arguments: list[Any]) -> bool:
    rows = arguments[0]
    axis = arguments[facts.names.index("dim")]
    return rows.numel() > _LONG_ROW and rows.dtype == torch.float32 and rows.size(axis) > _LONG_ROW


def _widened(
    facts: OperatorFacts, arguments: list[Any], narrow: Any, wide_type: Any
) -> tuple[Any, ...]:
    wide = list(arguments)
    result_type = narrow
    for place, value in enumerate(arguments):
        if isinstance(value, torch.Tensor) and value.dtype == narrow:
            wide[place] = value.to(wide_type)
        elif isinstance(value, torch.dtype):
            result_type = value
            wide[place] = wide_type if value in (narrow, *_NARROW) else value
        elif facts.names[place] == "half_to_float" and value:
            result_type = torch.float32
            wide[place] = False
    results = list(facts.call(wide))
    for place in facts.written_places:
        if wide[place] is not arguments[place]:
            arguments[place].resize_(wide[place].shape).copy_(wide[place])
    rounded = 1 if _KEEPS_WIDE_STATISTICS.search(facts.name) else len(results)
    for index, result in enumerate(results[:rounded]):
        is_new = facts.returned_places[index] is None
        if is_new and isinstance(result, torch.Tensor) and result.dtype == wide_type:
            results[index] = result.to(result_type)
    return tuple(results)
