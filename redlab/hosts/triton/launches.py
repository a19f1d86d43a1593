"""One launch of a compiled Triton kernel: on the emulated device, or on the host's arrays."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from redlab.compilers.kernel import Kernel
from redlab.findings import Report
from redlab.hosts import host_addresses, reporting
from redlab.hosts.emulated import DEVICE, report_freed
from redlab.hosts.native import queues
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.own_process import own_context
from redlab.hosts.native.stream_work import StreamWork
from redlab.hosts.triton.tuning_trials import TuningTrial
from redlab.model.footprints import Attachment
from redlab.model.global_memory import Allocation
from redlab.model.launch import Shape
from redlab.model.launch_arguments import Argument
from redlab.model.options import Options
from redlab.runtime import sessions
from redlab.runtime.launching import launch
from redlab.runtime.raw_launches import with_origins
from redlab.runtime.work_clocks import LEGACY, Stream


@dataclasses.dataclass(frozen=True)
class TritonWork(StreamWork):
    NODE_TYPE = 0

    kernel: Kernel
    shape: Shape
    arguments: Sequence[Argument]
    trial: TuningTrial | None
    starts_early: bool
    allocations: Sequence[Allocation] = ()  # of the arguments, once a graph has taken them

    def start(self, stream_handle: int, given: Sequence[tuple[str, Any]]) -> None:
        """`given` has the arrays that the program has passed, each with its name."""
        views = [(name, DEVICE.memory.view_for(array)) for name, array in given if array.size]
        on_host = [name for name, view in views if view is None]
        allocations = [view.allocation for _, view in views if view]
        if on_host and not all(allocation.is_on_host for allocation in allocations):
            raise ValueError(
                f"Pointer argument {on_host[0]} cannot be accessed from Triton (cpu tensor?)"
            )
        if on_host:
            self._check(host_addresses.attachment())
        elif stream_handle == 0:
            self._run_in(LEGACY)
        else:
            context = own_context()
            work = dataclasses.replace(self, allocations=allocations)
            with context.lock:
                queues.submit(context, context.queue(stream_handle), work)

    def run(self, context: Context, stream: Stream) -> None:
        report_freed(f"the launch of {self.kernel.name}", self.allocations)
        self._run_in(stream)

    def _run_in(self, stream: Stream) -> None:
        with DEVICE.launching(
            self.kernel, self.arguments, stream, starts_early=self.starts_early
        ) as attachment:
            report = self._check(attachment)
            if not report.is_complete and not (self.trial and self.trial.is_on_copies):
                DEVICE.note_cut_short(self.arguments)

    def _check(self, attachment: Attachment | None) -> Report:
        trial = self.trial

        def run(options: Options, *, on_copies: bool) -> Report:
            on_copies = on_copies or (trial is not None and trial.is_on_copies)
            report, _ = launch(
                self.kernel,
                self.shape,
                self.arguments,
                options,
                attachment=attachment,
                on_copies=on_copies,
            )
            if attachment:
                report = with_origins(report, attachment)
            if trial is not None:
                report.kernel += f"[{trial.label}]"
                trial.reports.append(report)
            return report

        if trial is None or trial.is_reported:
            return reporting.report_launch(run)
        # Only its results matter.
        options = sessions.options_for(sessions.require_receivers())
        return run(dataclasses.replace(options, schedules=1), on_copies=False)
