"""A launch as a driver is given it: a loaded kernel, a shape, and the bytes of each parameter."""

import dataclasses
import functools
import struct
from typing import NamedTuple

import numpy as np

from redlab.compilers.kernel import Kernel
from redlab.findings.finding import BACKGROUND, Finding
from redlab.findings.report import Report
from redlab.ir.layout import round_up
from redlab.model.declared_types import target_of
from redlab.model.footprints import Attachment
from redlab.model.global_memory import Allocation, GlobalMemory, HostLine
from redlab.model.launch import Shape
from redlab.model.launch_arguments import POINTER_BYTES
from redlab.ptx.syntax import Variable
from redlab.runtime.host_findings import site_at

_LEAST_ADDRESS = 1 << 32  # no allocation lies lower, so smaller words need no looking up
_MOST_POINTERS = 64  # that are looked for in one struct. The engine finds others when it goes there


class RawLaunch(NamedTuple):
    kernel: Kernel
    shape: Shape
    parameters: tuple[bytes, ...]
    starts_early: bool = False  # whether it may overlap with the launch before it in its stream


@functools.lru_cache(maxsize=4096)
def parameter_places(kernel: Kernel) -> tuple[tuple[int, int], ...]:
    """The offset and the size of each parameter, in a buffer that holds them all."""
    places = []
    end = 0
    for parameter in kernel.module.functions[kernel.entry].parameters:
        assert isinstance(parameter, Variable)
        start = round_up(end, parameter.align)
        places.append((start, parameter.size))
        end = start + parameter.size
    return tuple(places)


def name_pointees(launch: RawLaunch, attachment: Attachment) -> None:
    """Tell the launch what its parameters point into.

    An allocation goes by a parameter's name only if that alone points to its start, since an index
    would mislead otherwise.
    """
    kernel = launch.kernel
    positions: dict[Allocation, list[int | None]] = {}
    for position, content in enumerate(launch.parameters):
        for word, allocation in _pointers_in(content, attachment.memory):
            is_plain = len(content) == POINTER_BYTES and word == allocation.address
            positions.setdefault(allocation, []).append(position if is_plain else None)
    names = dict.fromkeys(positions, "")
    types: dict[str, np.dtype] = {}
    for allocation, (only, *others) in positions.items():
        if only is None or others:
            continue
        if kernel.parameter_names:
            names[allocation] = kernel.parameter_names[only]
        target = target_of(kernel.spelled_types.get(only))
        if names[allocation] and target and target.dtype is not None:
            types[names[allocation]] = target.dtype
    attachment.names = names
    attachment.element_types = types


def _pointers_in(content: bytes, memory: GlobalMemory) -> list[tuple[int, Allocation]]:
    words = struct.unpack_from(f"{min(len(content) // POINTER_BYTES, _MOST_POINTERS)}Q", content)
    views = ((word, memory.near(word)) for word in words if word >= _LEAST_ADDRESS)
    return [(word, view.allocation) for word, view in views if view]


def with_origins(report: Report, attachment: Attachment) -> Report:
    """Add to each finding where the host allocated, or freed, the memory that it is about."""
    if not report.findings:
        return report
    named: dict[str, Allocation | None] = {}  # None where one name stands for several
    for each in attachment.reached:
        name = attachment.names.get(each) or each.name or each.origin
        named[name] = None if name in named else each
    freed = [attachment.memory.freed_near(address) for address in attachment.uses_freed[:1]]

    def explained(finding: Finding) -> Finding:
        if finding.kind == "out-of-bounds" and "freed" in finding.message and freed and freed[0]:
            return _with_line(finding, freed[0].freed_at, "freed here")
        allocation = named.get(finding.variable) if finding.variable else None
        if finding.kind in ("out-of-bounds", "uninitialized") and allocation and allocation.made_at:
            return _with_line(
                finding, allocation.made_at, f"{allocation.size:,} bytes are allocated here"
            )
        return finding

    return dataclasses.replace(report, findings=list(map(explained, report.findings)))


def launched_at(report: Report, line: HostLine) -> Report:
    if not report.findings:
        return report
    findings = [_with_line(finding, line, "launched here") for finding in report.findings]
    return dataclasses.replace(report, findings=findings)


def _with_line(finding: Finding, line: HostLine, note: str) -> Finding:
    return dataclasses.replace(finding, sites=(*finding.sites, site_at(line, BACKGROUND, note)))
