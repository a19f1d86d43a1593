"""Deal the rest of a launch's blocks to all cores. engine/machine/helping.py says why that is exact.

Blocks go out in *batches* of consecutive ones, and are reported in the same order. There are more
helpers than threads, so that a thread need not wait for the turn of a batch that it has finished.
"""

import collections
import contextlib
import ctypes
import threading
from collections.abc import Callable
from typing import Any

from redlab.lockstep.engine import codes, entry
from redlab.lockstep.execution.machines import Machine
from redlab.lockstep.execution.questions import Callback
from redlab.lockstep.execution.supervisor import Supervisor

STEPS_ALONE = 50_000  # before a launch is worth sharing. A step takes tens of nanoseconds
STEPS_OF_BATCH = 80_000
_LEAST_BATCHES_OF_THREAD = 4
_HELPERS_OF_THREAD = 2
_SECONDS_BETWEEN_LOOKS = 0.05


class Team:
    def __init__(
        self, main: Machine, new_machine: Callable[[], Machine], supervisor: Supervisor
    ) -> None:
        """`main` has paused between two blocks. `new_machine` sets up another for the same launch."""
        self._main = main
        self._new_machine = new_machine
        self._supervisor = supervisor
        self._own_thread = threading.current_thread()
        self._next_block = main.launch.admitted
        self._idle: list[_Helper] = []
        self._busy: collections.deque[_Helper] = collections.deque()  # in the order of blocks
        self._heaps = [main.launch.heap]
        self._is_reporting = False
        self._has_given_up = False
        self._changed = threading.Condition()

    def finish(self, cores: int) -> bool:
        """Run the remaining blocks. Returns False if the launch must start again on one core."""
        launch = self._main.launch
        size = launch.cluster_blocks
        clusters = (launch.block_count - launch.admitted) // size
        threads = min(cores, clusters)
        worthwhile = STEPS_OF_BATCH * launch.admitted // (launch.steps * size)
        batch = size * max(min(worthwhile, clusters // (_LEAST_BATCHES_OF_THREAD * threads)), 1)
        with contextlib.ExitStack() as stack:
            for _ in range(min(_HELPERS_OF_THREAD * threads, clusters)):
                helper = _Helper(self._new_machine(), self._main, self._may_go_on, self._report_now)
                self._idle.append(stack.enter_context(contextlib.closing(helper)))
                self._heaps.append(helper.machine.launch.heap)
            for _ in range(threads - 1):
                # Not a pool's: Python would wait at its exit for the launch to end.
                thread = threading.Thread(
                    target=self._help, args=[batch], name="redlab-helper", daemon=True
                )
                with contextlib.suppress(RuntimeError):  # fewer threads will do
                    thread.start()
                    stack.callback(thread.join)
                stack.callback(self._give_up)  # first, so that Ctrl-C does not wait for it
            self._work(batch)
            with self._changed:
                self._wait_until(lambda: not self._busy)
            if self._has_given_up:
                return False
            for helper in self._idle:
                self._main.drive(entry.TAKE_COUNTS, helper.machine)
        launch.status = codes.FINISHED
        return True

    def _work(self, batch: int) -> None:
        while helper := self._take_batch(batch):
            if not helper.run():
                self._give_up()
                return
            self._report_finished(helper)

    def _help(self, batch: int) -> None:
        try:
            self._work(batch)
        except BaseException:
            self._give_up()  # the run on one core then meets the same error, or does without it
            raise

    def _take_batch(self, batch: int) -> "_Helper | None":
        count = self._main.launch.block_count
        with self._changed:
            if not self._wait_until(lambda: bool(self._idle) or self._next_block == count):
                return None
            if self._next_block == count:
                return None
            helper = self._idle.pop()
            end = min(self._next_block + batch, count)
            helper.assign(self._next_block, end)
            self._next_block = end
            self._busy.append(helper)
            return helper

    def _report_finished(self, helper: "_Helper") -> None:
        """Report all batches whose turn has come, unless another thread is doing so."""
        with self._changed:
            helper.has_finished = True
            if self._is_reporting:
                return
            self._is_reporting = True
        while True:
            with self._changed:
                if self._has_given_up or not (self._busy and self._busy[0].has_finished):
                    self._is_reporting = False
                    return
                first = self._busy[0]
            self._report(first)
            self._main.take_faults(first.machine)
            with self._changed:
                self._main.launch.admitted = first.machine.launch.admitted
                self._idle.append(self._busy.popleft())
                self._changed.notify_all()

    def _report_now(self, helper: "_Helper") -> bool:
        """Report the part of a batch that has filled its logs, as soon as it is the first."""
        with self._changed:
            if not self._wait_until(lambda: self._busy[0] is helper):
                return False
        self._report(helper)
        return not self._has_given_up

    def _report(self, helper: "_Helper") -> None:
        launch = self._main.launch
        self._main.drive(entry.TAKE_REPORT, helper.machine)
        # One core takes less memory, so only it can tell that the launch is past its limit.
        is_full = sum(heap.charged for heap in self._heaps) > launch.heap.limit
        if launch.needs_one_core or launch.heap.is_exhausted or is_full:
            self._give_up()

    def _wait_until(self, holds: Callable[[], bool]) -> bool:
        """Wait with the lock held. Returns False if the team gives up."""
        while self._may_go_on() and not holds():
            self._changed.wait(_SECONDS_BETWEEN_LOOKS)
        return not self._has_given_up

    def _may_go_on(self) -> bool:
        if threading.current_thread() is self._own_thread:
            self._supervisor.look(self._main.launch.admitted)
        return not self._has_given_up

    def _give_up(self) -> None:
        with self._changed:
            self._has_given_up = True
            self._changed.notify_all()


class _Helper:
    def __init__(
        self,
        machine: Machine,
        main: Machine,
        may_go_on: Callable[[], bool],
        report_now: Callable[["_Helper"], bool],
    ) -> None:
        self.machine = machine
        self.has_finished = False
        machine.worker.device = main.worker.device  # with the regions that it has come upon
        machine.launch.main = ctypes.addressof(main.launch)
        machine.launch.is_shared = main.launch.is_shared = 1
        answers: dict[int, Any] = collections.defaultdict(lambda: self._refuse)
        answers[codes.ASK_TO_GO_ON] = lambda _: may_go_on()
        answers[codes.ASK_TO_REPORT] = lambda _: report_now(self)
        self._callback = Callback(machine.worker.device, answers)
        machine.drive(entry.START)

    def assign(self, first_block: int, end_block: int) -> None:
        self.machine.launch.admitted = first_block
        self.machine.launch.pause_at = end_block
        self.has_finished = False

    def run(self) -> bool:
        """Run its batch, and return whether that went as it would have on one core."""
        launch = self.machine.launch
        self.machine.resume()
        self._callback.raise_failure()
        has_ended = launch.status in (codes.PAUSED, codes.FINISHED)
        return has_ended and not (launch.needs_one_core or launch.heap.is_exhausted)

    def close(self) -> None:
        self._callback.close()
        self.machine.free()

    def _refuse(self, _: int) -> int:
        """Regions and allocations are numbered in the order in which blocks ask for them."""
        self.machine.launch.needs_one_core = 1
        self.machine.launch.status = codes.HALTED
        return 0
