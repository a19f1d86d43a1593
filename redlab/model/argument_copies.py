"""Copy a launch's arrays so that it can run elsewhere, keeping how they overlap and align."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from redlab.model.arrays import Array, EmptyArray, address_of, find_spans, view_in
from redlab.model.empty_arrays import byte_view, undefined_bytes
from redlab.model.launch_arguments import Argument, all_arrays, replace_arrays


@dataclass(frozen=True)
class _View:
    span: int
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype
    is_writable: bool

    def of(self, spans: Sequence[Array]) -> Array:
        if 0 in self.shape:
            return np.empty(self.shape, self.dtype)
        array = np.ndarray(self.shape, self.dtype, spans[self.span].data, self.offset, self.strides)
        array.flags.writeable = self.is_writable
        return array


class Detached:
    """A copy of a launch's arguments that can be pickled.

    Pickling the arrays themselves would turn views of one buffer into separate arrays.
    """

    def __init__(self, arguments: Sequence[Argument]) -> None:
        arrays = [array for _, array in all_arrays(arguments)]
        found = find_spans(arrays)
        # After the arrays' bytes come the records of which of them were never written.
        self.spans: list[Array] = [np.zeros(span.end - span.start, np.uint8) for span in found]
        self._record_of: dict[int, int] = {}
        views: dict[int, _View] = {}
        for number, span in enumerate(found):
            for index in span.members:
                array = arrays[index]
                offset = address_of(array) - span.start
                view_in(self.spans[number], offset, array)[...] = array
                layout = array.shape, array.strides, array.dtype, array.flags.writeable
                views[index] = _View(number, offset, *layout)
                if (undefined := undefined_bytes(array)) is not None:
                    byte_view(self._record_for(number), offset, array)[...] = undefined
        self._views = [views[index] for index in range(len(arrays))]
        in_order = iter(self._views)
        self._parts = [replace_arrays(a, lambda n: (n[0], next(in_order))) for a in arguments]

    def _record_for(self, span: int) -> Array:
        if span not in self._record_of:
            self._record_of[span] = len(self.spans)
            self.spans.append(np.zeros_like(self.spans[span]))
        return self.spans[self._record_of[span]]

    def attach(self) -> tuple[list[Argument], list[EmptyArray]]:
        """Arguments that lie in this copy, and the records of their bytes that were never written."""
        # Unpickled arrays may be read-only, or lie inside a larger message.
        spans = [span if span.flags.owndata else span.copy() for span in self.spans]
        self.spans = spans
        arguments = [replace_arrays(part, lambda n: (n[0], n[1].of(spans))) for part in self._parts]
        return arguments, [EmptyArray(spans[s], spans[r]) for s, r in self._record_of.items()]

    def copy_back(self, spans: Sequence[Array], arguments: Sequence[Argument]) -> None:
        """Write what a launch left in the copy's `spans` into the original `arguments`."""
        spans = [np.require(span, requirements="W") for span in spans]
        for view, (_, array) in zip(self._views, all_arrays(arguments), strict=True):
            if not view.is_writable:
                continue
            undefined = undefined_bytes(array) if view.span in self._record_of else None
            array[...] = view.of(spans)
            if undefined is not None:
                undefined[...] = byte_view(spans[self._record_of[view.span]], view.offset, array)
