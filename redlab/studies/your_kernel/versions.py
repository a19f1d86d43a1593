"""A user's reduction as a host function, `reduction(x, block)`, however it was given."""

import abc
import itertools
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from redlab.answers.host_functions import as_numbers
from redlab.answers.operators.choosing import operator_for
from redlab.answers.surveying import survey
from redlab.errors import RedlabError
from redlab.findings import Report
from redlab.inputs.kernel_files import beside
from redlab.model.arrays import Array
from redlab.model.launch import Dim3, parse_block
from redlab.runtime.shape_table import FAILED

__all__ = ["Version", "VersionParameters"]

SURVEY_SIZE = 1031  # a prime, and more than a block has threads

_USUAL_THREADS = (128, 256, 64, 32, 512, 1024)
_TYPO = re.compile(r"does not compile|(Attribute|Import|ModuleNotFound|Name|Syntax|Typing)Error")


@dataclass(frozen=True)
class VersionParameters:
    """Notebook 07's parameters of these names, for one version. None stands for one not given."""

    file: Any = None
    entry: str | None = None
    arguments: Any = None
    grid: Any = None
    shared_bytes: Any = None
    options: Any = None
    cluster: Any = None


class Version(abc.ABC):
    """A reduction from a user's file, in the form that `verify` and `compare` take.

    Attributes:
        op: The operator's name or a reference function. None if the answers cannot be judged.
        unjudged: Why they cannot.
        dtype: The type of the input's elements.
    """

    op: Any
    unjudged: str = ""
    dtype: np.dtype

    def __init__(self, file: Path, options: dict[str, Any]) -> None:
        self._file = file
        self._options = options

    @abc.abstractmethod
    def reduction(self, x: Array, block: Any) -> Any:
        """Launch the kernels on the checker, and return the result for `x`."""

    def sizes(self, block: Any) -> list[int] | None:
        """The lengths of input that a block can be verified at, or None if any will do."""
        return None

    def sweep(self, shapes: Sequence[Dim3]) -> pd.DataFrame:
        """Check each block shape as `redlab.sweep` does, and judge the answers for two inputs.

        Raises:
            RedlabError: No shape can run.
        """
        usual = [shape for n in _USUAL_THREADS for shape in shapes if math.prod(shape) == n]
        # A typo would otherwise be compiled again for each of hundreds of shapes.
        if len(shapes) > 8 and len(usual) > 1:
            rows = self._sweep(usual[:2])
            errors = set(rows.error)
            if (rows.verdict == FAILED).all() and len(errors) == 1 and _TYPO.search(*errors):
                raise self._failure(*errors)
        table = self._sweep(shapes)
        if (table.verdict == FAILED).all():
            # An odd size may be refused for its own sake, which would hide the real cause.
            telling = pd.concat([table[table.threads.isin(_USUAL_THREADS)], table])
            raise self._failure(telling.error.iloc[0])
        return table

    def _failure(self, error: str) -> RedlabError:
        is_placed = re.search(r"does not compile|\.py:\d+", error)
        return RedlabError(error if is_placed else f"{self._file.name} cannot run: {error}")

    @abc.abstractmethod
    def _sweep(self, shapes: Sequence[Dim3]) -> pd.DataFrame: ...

    def timed_input(self, size: int) -> tuple[Array, Callable[[Any], bool] | None]:
        """An input of this length, and a function that says whether a result for it is right.

        The function is None if that cannot be judged.
        """
        unjudged = np.ones(size, self.dtype), None
        if not self.op:
            return unjudged
        operator = operator_for(self.op, self.dtype)
        trials = itertools.islice(operator.trials(size, range(size)[::-1]), 2)
        # Equal elements would not show one that is read in the place of another.
        trial = next((each for each in trials if size == 1 or (each.x != each.x[0]).any()), None)
        if trial is None:
            return unjudged

        def is_right(returned: Any) -> bool:
            result = as_numbers(returned)
            if result is None or result.size != trial.expected.size:
                return False
            return not operator.wrong_elements(trial, result).size

        return trial.x, is_right

    @abc.abstractmethod
    def smallest_failure(self, block: Any) -> Report | None:
        """The report of a small launch of this block that is not clean, if `sweep` makes one."""

    def fixed_size(self, block: Any) -> int | None:
        """The input's length, if the description of the launch allows no other."""
        return None

    def launch_text(self, block: Any) -> str:
        """A sentence on how the kernel is launched, if the notebook decided that."""
        return ""

    def misfit(self, block: Any) -> str:
        """Sentences on how the description of the launch could be what makes a kernel fail."""
        return ""


class HostVersion(Version):
    """A host function of the user's own."""

    def __init__(
        self, file: Path, function: Any, op: Any, dtype: np.dtype, options: dict[str, Any]
    ) -> None:
        super().__init__(file, options)
        self._function = function
        self.op = op
        self.dtype = dtype
        self.unjudged = "" if op else "no operator was given"

    def reduction(self, x: Array, block: Any) -> Any:
        with beside(self._file):
            return self._function(x, block)

    def _survey(self, shapes: Sequence[Any]) -> pd.DataFrame:
        def sizes(block: Any) -> list[int]:
            return [SURVEY_SIZE, 8 * math.prod(parse_block(block))]

        return survey(self.reduction, self.op or "sum", shapes, sizes, self.dtype, **self._options)

    def _sweep(self, shapes: Sequence[Dim3]) -> pd.DataFrame:
        table = self._survey(shapes).drop(columns="report")
        if self.op:
            return table
        return table.assign(correct=None, error=table.error.where(table.verdict == FAILED, ""))

    def smallest_failure(self, block: Any) -> Report | None:
        report = self._survey([block]).report[0]
        return report if report and report.verdict != "clean" else None


def default_size(threads: int) -> int:
    """The length of the timed input. The checker runs every block, so their number is kept down."""
    return 2**15 * min(threads, 128)
