"""Notebook 09: the bugs' kernels, as the explorer takes them."""

from collections.abc import Callable

from redlab.findings import Report
from redlab.model.launch import Dimensions
from redlab.studies.all_reduce import model as all_reduce
from redlab.studies.atomics_by_destination import model as atomics
from redlab.studies.byref_descriptor import model as byref_descriptor

__all__ = ["bug_launches"]


def bug_launches() -> dict[str, Callable[[Dimensions, int | None], Report]]:
    """Kernels of the bugs' notebooks, by name, each as a function from a block and a seed to a trace."""
    return {
        "all-reduce, buggy": all_reduce.model("broken").traced,
        "all-reduce, fixed": all_reduce.model("fixed").traced,
        "all-reduce, fixed, in a loop": all_reduce.model("fixed", rounds=2).traced,
        "plain combine across blocks": atomics.model("broken", blocks=3).traced,
        "descriptor with only a base": byref_descriptor.model("broken").traced,
    }
