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
from redlab.answers.operators.choosing import examiner_for
from redlab.answers.operators.operator import Size
from redlab.answers.search.sizes import elements_of
from redlab.answers.surveying import survey
from redlab.errors import RedlabError
from redlab.findings import Report
from redlab.model.arrays import Array
from redlab.model.launch import Dim3, parse_block
from redlab.runtime.shape_table import FAILED, block_label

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


@dataclass(frozen=True)
class WantedInputs:
    """Notebook 07's parameters of these names, parsed."""

    axis: int | None = None
    sizes: list[Size] | None = None  # to verify
    size: Size | None = None  # to time

    def to_survey(self, block: Any) -> list[Size]:
        """The sizes for a first look. Each after the first is for a function that refuses those before."""
        if self.sizes:
            return sorted(self.sizes, key=lambda size: abs(elements_of(size) - SURVEY_SIZE))
        tiles = 8 * math.prod(parse_block(block))
        timed = [self.size] if self.size else []
        if self.axis is None:
            return [SURVEY_SIZE, tiles, 4096, 1000, *timed]
        extents = [(35, 259), (8, tiles), (64, 1024), (128, 128), (32, 32)]
        return [*(pair if self.axis else pair[::-1] for pair in extents), *timed]


class Version(abc.ABC):
    """A reduction from a user's file, in the form that `verify` and `compare` take.

    Attributes:
        op: The operator's name or a reference function. None if the answers cannot be judged.
        unjudged: Why they cannot.
        dtype: The type of the input's elements.
        axis: The axis that is reduced, 0 or 1, if the input is a matrix.
        given_sizes: The lengths or shapes that the user wants verified, if any.
    """

    op: Any
    unjudged: str = ""
    dtype: np.dtype

    def __init__(self, file: Path, inputs: WantedInputs, options: dict[str, Any]) -> None:
        self.axis = inputs.axis
        self.given_sizes = inputs.sizes
        self._inputs = inputs
        self._file = file
        self._options = options

    @abc.abstractmethod
    def reduction(self, x: Array, block: Any) -> Any:
        """Launch the kernels on the checker, and return the result for `x`."""

    def sizes(self, block: Any) -> list[Size] | None:
        """The lengths or shapes of input to verify a block at, or None if any will do."""
        return self._inputs.sizes

    def to_survey(self, block: Any) -> list[Size]:
        """The sizes that the sweep tries, until one is not refused."""
        return self._inputs.to_survey(block)

    def among(self, blocks: Sequence[Any]) -> Sequence[Any]:
        """The blocks to verify, out of these. A function that chooses its own has only that."""
        return blocks

    def sweep(self, shapes: Sequence[Dim3]) -> pd.DataFrame:
        """Check each block shape as `redlab.sweep` does, and judge the answers for two inputs.

        Raises:
            RedlabError: No shape can run.
        """
        usual = usual_shapes(shapes)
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
        if error.startswith("NotImplementedError"):
            return RedlabError(
                f"{self._file.name} refuses every input that was tried ({error}); set 'sizes' to"
                " some that it takes"
            )
        is_placed = re.search(r"does not compile|\.py:\d+", error)
        return RedlabError(error if is_placed else f"{self._file.name} cannot run: {error}")

    @abc.abstractmethod
    def _sweep(self, shapes: Sequence[Dim3]) -> pd.DataFrame: ...

    def timed_input(self, size: Size) -> tuple[Array, Callable[[Any], bool] | None]:
        """An input of this length or shape, and a function that says whether a result for it is right.

        The function is None if that cannot be judged.
        """
        unjudged = np.ones(size, self.dtype), None
        if not self.op:
            return unjudged
        operator = examiner_for(self.op, self.dtype, self.axis, [size])
        length = size if self.axis is None else size[self.axis]
        with np.errstate(all="ignore"):
            trials = list(itertools.islice(operator.trials(size, range(length)[::-1]), 2))
        # Equal elements would not show one that is read in the place of another.
        trial = next((t for t in trials if t.x.size == 1 or (t.x != t.x.flat[0]).any()), None)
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

    def fixed_size(self, block: Any) -> Size | None:
        """The input's length or shape, if the description of the launch allows no other."""
        return None

    def launch_text(self, block: Any) -> str:
        """A sentence on how the kernel is launched, if the notebook decided that."""
        return ""

    def misfit(self, block: Any) -> str:
        """Sentences on how the description of the launch could be what makes a kernel fail."""
        return ""


class SurveyedVersion(Version):
    """A version whose sweep is a few calls of its host function at each block."""

    def __init__(self, file: Path, inputs: WantedInputs, options: dict[str, Any]) -> None:
        super().__init__(file, inputs, options)
        self._takes_only_timed: set[Any] = set()  # the blocks at which it refused all else

    def sizes(self, block: Any) -> list[Size] | None:
        is_picky = block_label(block) in self._takes_only_timed and not self._inputs.sizes
        return [self._inputs.size] if is_picky else self._inputs.sizes

    def _survey(self, shapes: Sequence[Any]) -> pd.DataFrame:
        settings = (self.to_survey, self.dtype, self.axis)
        table = survey(self.reduction, self.op or "sum", shapes, *settings, **self._options)
        for block, size in zip(table.block, table.pop("size"), strict=True):
            *others, last = self.to_survey(block)
            if size == last == self._inputs.size and size not in others:
                self._takes_only_timed.add(block)
        return table

    def _sweep(self, shapes: Sequence[Dim3]) -> pd.DataFrame:
        table = self._survey(shapes).drop(columns="report")
        if self.op:
            return table
        return table.assign(correct=None, error=table.error.where(table.verdict == FAILED, ""))

    def smallest_failure(self, block: Any) -> Report | None:
        report = self._survey([block]).report[0]
        return report if report and report.verdict != "clean" else None


def usual_shapes(shapes: Sequence[Dim3]) -> list[Dim3]:
    """Those of the shapes that most kernels take, the likeliest first."""
    return [shape for n in _USUAL_THREADS for shape in shapes if math.prod(shape) == n]


def default_size(threads: int) -> int:
    """The length of the timed input. The checker runs every block, so their number is kept down."""
    return 2**15 * min(threads, 128)
