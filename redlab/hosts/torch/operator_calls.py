"""Run one of PyTorch's operators on CUDA tensors: on the CPU, as work in the current stream."""

from dataclasses import dataclass
from typing import Any

import torch

from redlab.hosts.emulated import DEVICE, report_freed
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.handles import Queue
from redlab.hosts.native.stream_work import StreamWork
from redlab.hosts.torch import (
    indexed_records,
    random_numbers,
    torch_streams,
    unwritten_values,
    wide_sums,
)
from redlab.hosts.torch.backend import load_backend
from redlab.hosts.torch.cuda_graphs import capture
from redlab.hosts.torch.operator_facts import OperatorFacts
from redlab.hosts.torch.random_numbers import RandomState
from redlab.hosts.torch.repeated_operators import LEAST_BYTES, LastOperator, cloned
from redlab.hosts.torch.tensor_operands import Tensor, TensorOperand, adopt, operand_of
from redlab.hosts.torch.unwritten_values import Spread, UnwrittenInput
from redlab.model.global_memory import HostLine
from redlab.runtime.host_findings import calling_line
from redlab.runtime.work_clocks import Stream

_MIXED_DEVICES = (
    "Expected all tensors to be on the same device, but found at least two devices, cuda:0 and cpu!"
)
_LAST = LastOperator()
_MASK_TYPES = (torch.bool, torch.uint8)


class _Call:
    """An operator with its arguments as CPU tensors. A graph runs it many times."""

    def __init__(self, facts: OperatorFacts, given: list[Any]) -> None:
        self.facts = facts
        self.arguments = arguments = given.copy()
        self.reads: list[tuple[int, TensorOperand]] = []  # each with the place of its argument
        self.writes: list[TensorOperand] = []
        for place in facts.tensor_places:
            value = given[place]
            if type(value) is list:
                arguments[place] = [self._on_cpu(place, item) for item in value]
            else:
                arguments[place] = self._on_cpu(place, value)
        if facts.device_place is not None:
            arguments[facts.device_place] = torch.device("cpu")
        self.generator = None
        if facts.generator_place is not None:
            self.generator = random_numbers.cuda_generator(given[facts.generator_place])

    def _on_cpu(self, place: int, tensor: Tensor | None) -> Tensor | None:
        facts = self.facts
        if tensor is None:
            return None
        if not tensor.is_cuda:
            self._require_allowed_on_cpu(place, tensor)
            return tensor
        operand = operand_of(tensor)
        if place in facts.written_places:
            self.writes.append(operand)
        if place not in facts.unread_places:
            self.reads.append((place, operand))
        return operand.on_cpu

    def _require_allowed_on_cpu(self, place: int, tensor: Tensor) -> None:
        facts = self.facts
        if facts.takes_masks and place == 0:
            raise RuntimeError(
                "indices should be either on cpu or on the same device as the indexed tensor (cpu)"
            )
        is_number = tensor.dim() == 0 and place not in facts.written_places
        if not (is_number or place in facts.cpu_places):
            raise RuntimeError(_MIXED_DEVICES)

    def makes_host_wait(self) -> bool:
        """Of an operator whose result may be shaped by data: whether the host needs a count or a value."""
        facts = self.facts
        if facts.takes_masks:
            on_gpu = (each for place, each in self.reads if place in facts.index_places)
            return any(each.on_cpu.dtype in _MASK_TYPES for each in on_gpu)
        size_place = facts.place_of("output_size")
        return size_place is None or self.arguments[size_place] is None

    def evaluate(self) -> tuple[Any, ...]:
        facts = self.facts
        state = self.generator and random_numbers.take_state(self.generator, facts, self.arguments)
        self._indexed = self._indexed_with_record()
        self._unwritten = [
            UnwrittenInput(place, operand, mask)
            for place, operand in self.reads
            if operand.allocation.defined is not None
            and operand is not self._indexed
            and (mask := operand.unwritten()) is not None
        ]
        self._spread: Spread | None = None
        if self._unwritten:
            self._spread = unwritten_values.find_spread(
                facts, self.arguments, self._unwritten, lambda trial: self._outputs(trial, state)
            )
        elif self.reads and self.reads[0][1].size >= LEAST_BYTES and facts.is_pure:
            inputs = [operand for _, operand in self.reads]
            return _LAST.results(
                facts, self.arguments, inputs, lambda: self._run(self.arguments, None)
            )
        return self._run(self.arguments, state)

    def _indexed_with_record(self) -> TensorOperand | None:
        """The tensor that is indexed, if nothing else that is read can have unwritten elements."""
        if not self.facts.index_places or not self.reads:
            return None
        (place, first), *others = self.reads
        allocation = first.allocation
        if place != 0 or allocation.defined is None or allocation.is_uncertain or not first.size:
            return None
        if not indexed_records.only_moves_by_index(self.facts, self.arguments):
            return None
        are_others_written = all(operand.unwritten() is None for _, operand in others)
        # Asking that drops the record of a tensor that is all written, which may be this one.
        return first if are_others_written and allocation.defined is not None else None

    def shaped_results(self) -> tuple[Any, ...]:
        """Results of the right shapes, from a run that changes nothing."""
        trial = list(self.arguments)
        for place in self.facts.written_places:
            trial[place] = cloned(trial[place])
        results = self._run(trial, self.generator and RandomState())
        for place in self.facts.unread_places:
            if isinstance(trial[place], torch.Tensor):
                self.arguments[place].resize_(trial[place].shape)
        return results

    def finish(self, new: list[TensorOperand], stream: Stream, line: HostLine) -> None:
        """Note what has been written, the `new` results included, and queue the work."""
        outputs = new + self.writes
        if self._indexed:
            mask = indexed_records.follow(self.facts, self.arguments, self._indexed)
            if mask is not None:
                taken = [UnwrittenInput(0, self._indexed, mask)]
                unwritten_values.note_outputs(self.facts, taken, Spread([mask], False), new)
        elif self._unwritten:
            unwritten_values.note_outputs(self.facts, self._unwritten, self._spread, outputs)
        else:
            for operand in outputs:
                if operand.allocation.defined is not None:
                    operand.note_written()
        touches = [operand.touch(False) for _, operand in self.reads if operand.size]
        touches += [operand.touch(True) for operand in outputs if operand.size]
        DEVICE.note_library_kernel(self.facts.what, stream, touches, line)

    def _run(self, arguments: list[Any], state: RandomState | None) -> tuple[Any, ...]:
        if state is not None:
            return random_numbers.evaluate(self.facts, arguments, state)
        return wide_sums.evaluate(self.facts, arguments)

    def _outputs(self, trial: list[Any], state: RandomState | None) -> list[Tensor]:
        """All that a run on other arguments writes, in the order of `finish`."""
        written = [trial[place] for place in sorted(self.facts.written_places)]
        return _new_tensors(self.facts, self._run(trial, state)) + _tensors_in(written)


def run_operator(facts: OperatorFacts, given: list[Any]) -> Any:
    call = _Call(facts, given)
    queue = torch_streams.current_queue()
    waits = (facts.is_shaped_by_data or facts.takes_masks) and call.makes_host_wait()
    if waits and queue.capture:
        torch_streams.wait_for_stream(queue.handle)  # which raises
    line = calling_line()
    new: list[TensorOperand] = []
    with DEVICE.lock:
        results = call.shaped_results() if queue.capture else call.evaluate()
        if facts.unread_places:
            _follow_resizing(call, given)
        returned = [
            _on_gpu(result, queue, line, new) if place is None else given[place]
            for result, place in zip(results, facts.returned_places, strict=True)
        ]
        if not queue.capture:
            call.finish(new, queue.stream, line)
    if queue.capture:
        for operand in new:
            operand.note_written(except_for=torch.ones(operand.on_cpu.shape, dtype=torch.bool))
        capture(queue, _OperatorWork(call, new))
    elif waits:
        torch_streams.wait_for_stream(queue.handle)
    return returned[0] if len(returned) == 1 else returned


@dataclass(frozen=True)
class _OperatorWork(StreamWork):
    NODE_TYPE = 0

    call: _Call
    results: list[TensorOperand]

    def run(self, context: Context, stream: Stream) -> None:
        call = self.call
        operands = [operand for _, operand in call.reads] + call.writes
        report_freed(call.facts.what, [operand.allocation for operand in operands])
        with DEVICE.lock:
            load_backend().below_autograd(self._overwrite_results)
            load_backend().below_autograd(lambda: call.finish(self.results, stream, calling_line()))

    def _overwrite_results(self) -> None:
        fresh = _new_tensors(self.call.facts, self.call.evaluate())
        for operand, tensor in zip(self.results, fresh, strict=True):
            operand.on_cpu.copy_(tensor)


def _on_gpu(result: Any, queue: Queue, line: HostLine, new: list[TensorOperand]) -> Any:
    if isinstance(result, torch.Tensor):
        tensor, operand = adopt(result, queue, line)
        new.append(operand)
        return tensor
    return [_on_gpu(item, queue, line, new) for item in result] if type(result) is list else result


def _follow_resizing(call: _Call, given: list[Any]) -> None:
    """An operator resizes an `out` of another shape. Do to the CUDA tensor what it did to ours."""
    for place in call.facts.unread_places:
        tensor = given[place]
        result = call.arguments[place]
        if isinstance(tensor, torch.Tensor) and tensor.shape != result.shape:
            values = result.clone()  # the storage that it lies in may be replaced
            storage = tensor.untyped_storage()
            offset = tensor.storage_offset()
            load_backend().lay_out(tensor, storage, offset, result.shape, result.stride())
            index = next(i for i, each in enumerate(call.writes) if each.on_cpu is result)
            call.writes[index] = operand_of(tensor)
            call.arguments[place] = call.writes[index].on_cpu.copy_(values)


def _tensors_in(values: list[Any]) -> list[Tensor]:
    items = (item for value in values for item in (value if type(value) is list else [value]))
    return [item for item in items if isinstance(item, torch.Tensor)]


def _new_tensors(facts: OperatorFacts, results: tuple[Any, ...]) -> list[Tensor]:
    pairs = zip(results, facts.returned_places, strict=True)
    return _tensors_in([result for result, place in pairs if place is None])
