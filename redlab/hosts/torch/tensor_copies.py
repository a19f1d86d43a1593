"""`copy_`, through which tensors move between the host and the GPU, and change their types."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from redlab.hosts import reporting
from redlab.hosts.emulated import DEVICE, report_freed
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.stream_work import StreamWork
from redlab.hosts.torch import torch_streams
from redlab.hosts.torch.backend import load_backend
from redlab.hosts.torch.cpu_tensors import pageable_operand_of, paint_unwritten
from redlab.hosts.torch.cuda_graphs import capture
from redlab.hosts.torch.tensor_operands import Tensor, TensorOperand, operand_of, pinned_operand_of
from redlab.runtime import host_findings
from redlab.runtime.work_clocks import Stream


@dataclass(frozen=True)
class _TensorCopy(StreamWork):
    NODE_TYPE = 1

    what: str
    target: TensorOperand
    source: TensorOperand

    def run(self, context: Context, stream: Stream) -> None:
        report_freed(self.what, [self.target.allocation, self.source.allocation])
        load_backend().below_autograd(lambda: self.move(stream))

    def move(self, stream: Stream) -> None:
        target = self.target
        source = self.source
        ends = (source, False), (target, True)
        touches = [end.touch(is_write) for end, is_write in ends if not end.allocation.is_pageable]
        with DEVICE.moving(self.what, stream, touches):
            mask = source.unwritten()
            target.on_cpu.copy_(source.on_cpu)
            target.allocation.is_uncertain |= source.allocation.is_uncertain
            if mask is None:
                target.note_written()
            else:
                self._move_unwritten(mask.expand(target.on_cpu.shape))

    def _move_unwritten(self, mask: Tensor) -> None:
        source = self.source
        origin = host_findings.source_of(source.allocation)
        if not self.target.allocation.is_on_host:
            self.target.note_written(except_for=mask)
            self.target.allocation.source = origin
            return
        self.target.note_written()
        paint_unwritten(self.target.on_cpu, mask)
        if origin.computed_at:
            reporting.report_finding(host_findings.unwritten_use(self.what, origin))
        else:
            like = source.as_array(np.dtype(f"V{source.on_cpu.itemsize}"))
            DEVICE.report_unwritten(source.allocation, source.start, source.size, like)


def copy(target: Tensor, source: Tensor, non_blocking: bool) -> Tensor:
    if source.is_meta:
        raise NotImplementedError("Cannot copy out of meta tensor; no data!")
    if target.numel() == 0:
        return target
    what = "on the device" if target.is_cuda and source.is_cuda else "to the host"
    if not source.is_cuda:
        what = "to the device"
    work = _TensorCopy(f"a copy {what}", _end(target, is_read=False), _end(source, is_read=True))
    queue = torch_streams.current_queue()
    # Into pageable memory, even a copy that does not block has ended when the call returns.
    waits = not (target.is_cuda and source.is_cuda or non_blocking)
    waits |= work.target.allocation.is_pageable
    if queue.capture is None:
        work.move(queue.stream)
    elif not waits:
        capture(queue, work)
    if waits:
        torch_streams.wait_for_stream(queue.handle)
    return target


def _end(tensor: Any, is_read: bool) -> TensorOperand:
    if tensor.is_cuda:
        return operand_of(tensor)
    if tensor.device.type != "cpu" or tensor.layout is not torch.strided:
        raise RuntimeError(
            f"cannot copy between cuda:0 and a {tensor.layout} {tensor.device} tensor"
        )
    return pinned_operand_of(tensor) or pageable_operand_of(tensor, is_read)
