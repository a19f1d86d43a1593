"""One run of one configuration of an autotuned kernel, and how to take back what it did."""

import contextlib
import contextvars
import io
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from redlab.compilers.triton.arguments import array_of, leaves
from redlab.findings import Report
from redlab.hosts.emulated import DEVICE
from redlab.model.arrays import Array
from redlab.model.empty_arrays import undefined_bytes
from redlab.runtime.watching import Watcher, current_watcher, watching


@dataclass(frozen=True)
class TuningTrial:
    label: str
    is_on_copies: bool
    is_reported: bool
    reports: list[Report]  # the launch adds its own


current_trial: contextvars.ContextVar[TuningTrial | None] = contextvars.ContextVar(
    "trial", default=None
)


def label_of(config: Any) -> str:
    settings = {**config.kwargs, "num_warps": config.num_warps, "num_stages": config.num_stages}
    settings |= {"num_ctas": config.num_ctas} if config.num_ctas != 1 else {}
    settings |= {"maxnreg": config.maxnreg} if config.maxnreg else {}
    return ", ".join(f"{name}={value}" for name, value in settings.items())


@contextlib.contextmanager
def trying(
    config: Any, *, is_on_copies: bool = False, is_reported: bool = True
) -> Iterator[TuningTrial]:
    trial = TuningTrial(label_of(config), is_on_copies, is_reported, [])
    outer = current_trial.get()
    if outer is not None:  # one autotuner around another
        trial = TuningTrial(
            f"{outer.label}; {trial.label}",
            is_on_copies or outer.is_on_copies,
            is_reported and outer.is_reported,
            trial.reports,
        )
    token = current_trial.set(trial)
    try:
        yield trial
    finally:
        current_trial.reset(token)
        if outer is not None:
            outer.reports.extend(trial.reports)


class _Screen(Watcher):
    def __init__(self) -> None:
        self._thread = threading.current_thread()
        self._hidden = current_watcher()

    def covers_this_thread(self) -> bool:
        return threading.current_thread() is self._thread

    def ends(self, report: Report, on_copies: bool) -> None:
        trial = current_trial.get()
        if self._hidden and trial and trial.is_reported:
            self._hidden.ends(report, True)


@contextlib.contextmanager
def unnoticed() -> Iterator[None]:
    """Hide launches from watchers and from the output, although they do change the arrays."""
    with watching(_Screen()), contextlib.redirect_stdout(io.StringIO()):
        yield


class SavedArrays:
    """The contents of the arrays among a launch's arguments."""

    def __init__(self, named: Mapping[str, Any]) -> None:
        self._arrays: dict[str, Array] = {}
        for argument in named.items():
            for name, value in leaves(*argument):
                array = array_of(name, getattr(value, "base", None) if _describes(value) else value)
                if array is not None and array.flags.writeable:
                    self._arrays[name] = array
        self._contents = {name: array.copy() for name, array in self._arrays.items()}
        records = map(_record_of, self._arrays.values())
        self._records = [(record, record.copy()) for record in records if record is not None]

    def restore(self) -> None:
        for name, array in self._arrays.items():
            array[...] = self._contents[name]
            if view := DEVICE.memory.view_for(array):
                view.allocation.version += 1
        for record, content in self._records:
            record[...] = content

    def changed(self) -> list[str]:
        """The names of the arrays whose bits are no longer these."""
        return [
            name
            for name, array in self._arrays.items()
            if array.tobytes() != self._contents[name].tobytes()
        ]


def _record_of(array: Array) -> Array | None:
    """The record of which of an array's bytes have been written, if it has one."""
    view = DEVICE.memory.view_for(array)
    if view is None:
        return undefined_bytes(array)
    view.allocation.start_record()
    return view.allocation.defined_at(view.offset, view.size)


def _describes(value: Any) -> bool:
    return type(value).__name__ == "TensorDescriptor"
