"""Run an operator that draws from a CUDA generator.

`randn`, `rand` and `randint` give the numbers that the GPU would, since tests fix a seed and then
choose tolerances that its numbers meet. The others draw from the CPU's generator, with a seed that
depends only on the CUDA generator's state.
"""

import math
from typing import Any, NamedTuple

import torch

from redlab.hosts.torch import wide_sums
from redlab.hosts.torch.backend import load_backend
from redlab.hosts.torch.operator_facts import OperatorFacts
from redlab.hosts.torch.tensor_operands import Tensor
from redlab.model.gpus import WARP_LANES
from redlab.runtime import sessions

_WORDS, _UNIFORM, _NORMAL = range(3)  # of `Draw`, in support/philox.h
_BLOCK_THREADS = 256
_WORDS_A_ROUND = 4
_WIDEST_RANGE = 1 << 28  # for more, CUDA takes two words for each integer
_FLOATS = (torch.float32, torch.float16, torch.bfloat16)
_INTEGERS = (torch.int64, torch.int32, torch.int16, torch.int8, torch.uint8)


class RandomState(NamedTuple):
    seed: int = 0
    offset: int = 0
    threads: int = 0  # of CUDA's launch, if its numbers are reproduced


def cuda_generator(given: Any) -> Any:
    if given is None:
        return load_backend().default_generator()
    if given.device.type != "cuda":
        kind = given.device.type
        raise RuntimeError(f"Expected a 'cuda' device type for generator but found '{kind}'")
    return given


def take_state(generator: Any, facts: OperatorFacts, arguments: list[Any]) -> RandomState:
    """A generator's state for one call, which moves the generator on."""
    threads = 0
    rounds = 1
    if _is_reproduced(facts, arguments):
        gpu = sessions.current_gpu()
        resident = gpu.multiprocessors * (WARP_LANES * gpu.max_resident_warps // _BLOCK_THREADS)
        count = arguments[0].numel()
        threads = _BLOCK_THREADS * min(math.ceil(count / _BLOCK_THREADS), resident)
        rounds = math.ceil(count / (threads * _WORDS_A_ROUND))
    state = RandomState(generator.initial_seed(), generator.get_offset(), threads)
    generator.set_offset(state.offset + _WORDS_A_ROUND * rounds)
    return state


def evaluate(facts: OperatorFacts, arguments: list[Any], state: RandomState) -> tuple[Any, ...]:
    if not state.threads:
        assert facts.generator_place is not None
        seed = hash((state.seed, state.offset)) % 2**63
        arguments[facts.generator_place] = torch.Generator().manual_seed(seed)
        return wide_sums.evaluate(facts, arguments)
    tensor, first, second, _ = arguments
    kind = {"normal_": _NORMAL, "uniform_": _UNIFORM, "random_": _WORDS}[facts.name]
    values = load_backend().draw(kind, tensor.numel(), state.threads, state.seed, state.offset)
    if kind == _WORDS:
        values = values.remainder_(second - first).add_(first)
    elif kind == _UNIFORM:
        values = _between(values, first, second, tensor.dtype)
    elif (first, second) != (0, 1):
        values = values.mul_(second).add_(first)
    tensor.copy_(_in_memory_order(values, tensor))
    return (tensor,)


def _is_reproduced(facts: OperatorFacts, arguments: list[Any]) -> bool:
    """Arguments that the operator would refuse are left to it."""
    if facts.name not in ("normal_", "uniform_", "random_") or len(arguments) != 4:
        return False
    tensor, first, second, _ = arguments
    if tensor.numel() == 0 or second is None:
        return False
    if facts.name == "random_":
        if tensor.dtype not in _INTEGERS or not 0 < second - first < _WIDEST_RANGE:
            return False
        limits = torch.iinfo(tensor.dtype)
        return limits.min <= first and second - 1 <= limits.max
    return tensor.dtype in _FLOATS and second >= (0 if facts.name == "normal_" else first)


def _between(values: Tensor, low: float, high: float, dtype: Any) -> Tensor:
    """cuRAND's numbers may be 1 and not 0, and PyTorch's are to be the reverse."""
    if (low, high) != (0, 1):
        low, high = torch.tensor([low, high], dtype=dtype).tolist()
        values = values.mul_(high - low).add_(low)
    values = values.to(dtype)
    return values.masked_fill_(values == high, low)


def _in_memory_order(values: Tensor, like: Tensor) -> Tensor:
    if like.is_contiguous():
        return values.view(like.shape)
    return values.as_strided(like.shape, torch.empty_like(like, device="meta").stride())
