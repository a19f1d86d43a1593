"""One launch of a generated kernel, and how a reader would repeat it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from redlab.campaign.specs import Spec
from redlab.findings import Report
from redlab.findings.render import shape_text
from redlab.model.launch import Dimensions
from redlab.model.options import OPTION_NAMES
from redlab.runtime.launching import check
from redlab.studies.shared.case import CaseOutcome


@dataclass(frozen=True)
class GeneratedRun:
    outcome: CaseOutcome
    launch: str  # in words
    command: str  # that repeats it from a shell
    result: str = "out"  # the name of what is compared with NumPy
    names_variables: bool = False  # whether findings in different variables are different symptoms


def run_in_one_block(spec: Spec, kernel: Any, passes: tuple[str, ...] = ()) -> GeneratedRun:
    """Run a spec's kernel. `passes` are those that had to run before the usual lowering."""
    x = spec.inputs()
    out = np.zeros_like(x)
    report = check_with_defaults(kernel, 1, spec.block, (x, out, len(x)))
    block = shape_text(spec.block)
    array = f"{spec.dtype}[{len(x)},threads]"
    launch = (
        f"Launch one block of {block} threads. Both arrays have {len(x)} row(s), with an item for"
        " each thread; each item of `out` should be the reduction that its thread took part in."
    )
    command = f"redlab check FILE --block {block} -a '{array}' -a '{array}=0' -a {len(x)}"
    command += "".join(f" --pipeline={flag}" for flag in passes)
    return GeneratedRun(CaseOutcome(report, out, spec.answers(x)), launch, command)


def check_with_defaults(kernel: Any, grid: Dimensions, block: Dimensions, args: Any) -> Report:
    """Check a launch with no options from an open session, since a results file records none."""
    defaults: dict[str, Any] = dict.fromkeys(OPTION_NAMES)  # None stands for an option's default
    return check(kernel, grid, block, args, **defaults)
