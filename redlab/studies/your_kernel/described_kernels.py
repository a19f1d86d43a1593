"""A kernel and a description of its launch, put together as a host function."""

import contextlib
import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

import redlab
from redlab.answers.operators.choosing import DTYPES, ELEMENTWISE, REDUCTIONS, operator_for
from redlab.answers.operators.operator import number_text, widened
from redlab.answers.search.sizes import Tiling
from redlab.answers.surveying import survey
from redlab.errors import RedlabError
from redlab.findings import Report
from redlab.findings.render import plural
from redlab.inputs.argument_descriptions import DescribedLaunch
from redlab.model.arrays import Array
from redlab.model.gpus import WARP_LANES
from redlab.model.launch import Dim3, parse_block
from redlab.runtime.shape_table import FAILED, ShapeRow, block_text, shape_table
from redlab.studies.your_kernel.input_reads import Reads, observe_reads
from redlab.studies.your_kernel.launch_descriptions import Description
from redlab.studies.your_kernel.versions import (
    SURVEY_SIZE,
    Version,
    VersionParameters,
    WantedInputs,
    default_size,
)

# A kernel that loops gets a grid at which its loop takes several turns.
_TURNS = 4
_MOST_LOOPING_BLOCKS = 1024
_LONGEST = 2**28  # of an input
_IDENTITIES = {"sum": 0, "prod": 1, "any": 0, "all": 1, "or": 0, "xor": 0}


class _GridTooSmall(RedlabError, NotImplementedError):
    """`verify` takes this for the refusal of a size, and not for a fault of the kernel's."""


class KernelVersion(Version):
    def __init__(
        self,
        source: VersionParameters,
        names: dict[str, Any],
        op: Any,
        inputs: WantedInputs,
        options: dict[str, Any],
    ) -> None:
        super().__init__(source.file, inputs, options)
        self._source = source
        self._size = inputs.size
        self._described = Description(source, names, options.get("gpu"))
        if self._described.takes_extents:
            raise RedlabError(
                "'arguments' has rows or columns, so set 'axis': 1 for a result for each row, or 0"
                " for each column"
            )
        self._reads = functools.cache(self._observe)
        roles = self._described.roles()
        self.dtype = roles.dtype if roles else np.dtype(np.float32)
        self.unjudged = self._why_unjudged(op)
        self.op = None if self.unjudged else op
        # If the input's length is given in terms of the grid, the grid covers it by definition.
        self._needs_cover = bool(roles and not roles.follows_grid)
        self._chooses_grid = self._needs_cover and source.grid is None
        self._is_lengthened = False
        if self.op and source.grid is None and roles and roles.step == WARP_LANES:
            # One element a thread, as in f32[n], would leave a loop over the input untested.
            with contextlib.suppress(RedlabError):  # the sweep will say why it cannot run
                self._is_lengthened = self._reads((WARP_LANES, 1, 1)).tile is None
        if self._is_lengthened:
            self._described.lengthen(_TURNS)

    def _why_unjudged(self, op: Any) -> str:
        roles = self._described.roles()
        if not op:
            return "no operator was given"
        if roles is None:
            return "no argument is an array"
        if self.dtype.name not in DTYPES:
            return f"its input is of type {self.dtype}"
        if roles.unjudged or roles.output is None or callable(op) or op in ELEMENTWISE:
            return roles.unjudged
        if op in ("mean", "var") and not self._described.has_one_result(roles.output):
            return (
                f"the blocks' results do not give the {op}, so its last array must have one element"
            )
        is_short = self._described.has_one_result_a_block(roles.output)
        return "" if is_short else "its last array has more than one element a block"

    def _observe(self, shape: Dim3) -> Reads:
        roles = self._described.roles(shape)
        assert roles is not None
        return observe_reads(self._described, shape, roles, **self._options)

    def _grid(self, shape: Dim3, size: int) -> Dim3:
        x, y, z = self._described.cluster(shape)
        if not self._chooses_grid:
            grid = self._described.stated_grid(shape, size)
            return (2 * x, y, z) if self._source.grid is None and (x, y, z) > (2, 1, 1) else grid
        reads = self._reads(shape)
        size = self.fixed_size(shape) or size
        if not reads.knows_its_block:
            return x, y, z
        if reads.tile:
            return math.ceil(size / reads.tile) * x, y, z
        if not self._described.takes_size:
            return 2 * x, y, z
        clusters = math.ceil(size / (_TURNS * math.prod(shape) * x * y * z))
        return min(max(clusters, 2), _MOST_LOOPING_BLOCKS) * x, y, z

    def _reach(self, shape: Dim3, size: int) -> float:
        """How many elements the grid for this size can read. Infinite unless the grid is the limit."""
        if not (self._needs_cover and self.op):
            return math.inf
        reads = self._reads(shape)
        if not (reads.tile and reads.is_gapless):
            return math.inf
        try:
            blocks = math.prod(self._grid(shape, size))
        except RedlabError:  # as when `size // threads` gives no block at all
            return 0
        clusters = blocks // math.prod(self._described.cluster(shape))
        return reads.tile * clusters if reads.knows_its_block or clusters == 1 else math.inf

    def _shortfall(self, shape: Dim3, sizes: Sequence[int]) -> str:
        """Say that the grid is too small for the first of these sizes for which it is."""
        size = next((size for size in sizes if self._reach(shape, size) < size), None)
        if size is None:
            return ""
        reads = self._reads(shape)
        text = (
            f"{self._unit_text(shape)} reads {plural(reads.tile or 0, 'element')} and does not"
            f" loop, so the grid reaches only {self._reach(shape, size):,.0f} of {size:,}."
        )
        if reads.knows_its_block:
            return (
                f"{text} Leave 'grid' out to have one that fits, or set 'size' to the longest input"
                " that yours must cover. If a block is meant to read more, the kernel is at fault."
            )
        return (
            f"{text} The kernel never reads its block's index, so more blocks would not help. If one"
            " is enough, set 'size' to the longest input that it must take."
        )

    def _edge_sizes(self, shape: Dim3) -> list[int]:
        threads = math.prod(shape)
        return Tiling(threads, self._reads(shape).tile or threads, True).sizes()

    def _required_sizes(self, shape: Dim3) -> list[int]:
        """The lengths that the grid must cover, if the kernel is to be called right."""
        if fixed := self.fixed_size(shape):
            return [fixed]
        if self._inputs.sizes:
            return [*self._inputs.sizes, *filter(None, [self._size])]
        longest = self._size or default_size(math.prod(shape))
        sizes = [self._size or SURVEY_SIZE, *self._edge_sizes(shape), longest]
        return [size for size in sizes if size <= longest]

    def sizes(self, block: Any) -> list[int] | None:
        if self._inputs.sizes:
            return self._inputs.sizes
        shape = parse_block(block)
        try:
            return self._sizes(shape)
        except RedlabError:  # the shape cannot run, which `verify` will then say
            return None

    def _sizes(self, shape: Dim3) -> list[int] | None:
        roles = self._described.roles(shape)
        if roles is None or (roles.step and self._may_pad):
            return None
        if not self._described.takes_size:
            blocks = self._described.stated_grid(shape, roles.length)[0]
            counts = (clusters * self._described.cluster(shape)[0] for clusters in (1, 2, 33))
            return sorted({roles.length + (count - blocks) * roles.step for count in counts})
        edges = self._edge_sizes(shape)
        covered = [size for size in edges if self._reach(shape, size) >= size]
        return covered if 0 < len(covered) < len(edges) else None

    def fixed_size(self, block: Any) -> int | None:
        if self._described.takes_size:
            return None
        roles = self._described.roles(parse_block(block))
        if roles is None:
            return 1
        return None if roles.step else roles.length

    def timed_input(self, size: int) -> tuple[Array, Callable[[Any], bool] | None]:
        x, is_right = super().timed_input(size)
        return x, is_right if self._may_pad or self._described.takes_size else None

    @property
    def _may_pad(self) -> bool:
        """No padding is sure to leave a mean or a reference function's result as it is."""
        return self.op is None or self.op in REDUCTIONS

    def reduction(self, x: Array, block: Any) -> Any:
        shape = parse_block(block)
        if shortfall := self._shortfall(shape, [x.size]):
            raise _GridTooSmall(shortfall)
        roles = self._described.roles(shape)
        grid = self._grid(shape, x.size)
        if roles and roles.step and not self._described.takes_size:
            stated = self._described.stated_grid(shape, x.size)[0]
            blocks = max(stated + math.ceil((x.size - roles.length) / roles.step), 1)
            grid = (blocks + -blocks % self._described.cluster(shape)[0], *grid[1:])
        roles = roles if self.op else None  # otherwise the input stays as it is described
        args, keywords = self._described.launch(grid, shape, x.size, roles.input if roles else None)
        if roles:
            described = args[roles.input]
            args[roles.input] = self._padded(x, described.size).reshape(described.shape)
        redlab.check(self._described.kernel(shape), grid, shape, args, **keywords)
        if roles is None or roles.output is None:
            return None
        return self._finish(x, args[roles.output].ravel())

    def _padded(self, x: Array, length: int) -> Array:
        """Pad the input up to whole blocks, with a value that changes nothing."""
        if length < x.size:
            raise NotImplementedError
        if length == x.size:
            return x
        if self.op in ("min", "argmin", "max", "argmax"):
            filler = x.max() if self.op.endswith("min") else x.min()
        else:
            filler = operator_for(self.op, self.dtype).background(1)[0]
        return np.append(x, np.full(length - x.size, filler, x.dtype)).astype(self.dtype)

    def _finish(self, x: Array, out: Array) -> Any:
        """Combine the results of the blocks on the host."""
        if callable(self.op) or self.op in ELEMENTWISE or out.size == 1:
            return out
        if not self.op.startswith("arg"):
            return operator_for(self.op, out.dtype).expected(out)
        indices = np.sort(out[(out >= 0) & (out < x.size)]).astype(int)
        return indices[getattr(np, self.op)(widened(x)[indices])] if indices.size else out[0]

    def _launch(self, shape: Dim3) -> DescribedLaunch:
        arguments, shared_bytes = self._described.texts(shape, SURVEY_SIZE)
        return DescribedLaunch(
            self._described.kernel(shape),
            arguments,
            self._grid(shape, SURVEY_SIZE),
            shared_bytes,
            cluster=self._source.cluster,
            **self._options,
        )

    def _sweep(self, shapes: Sequence[Dim3]) -> pd.DataFrame:
        groups: dict[str, list[Dim3]] = {}
        tables = []
        for shape in shapes:  # those that share a launch's description are checked in parallel
            try:
                key = self._described.kernel_key(shape), self._described.texts(shape, SURVEY_SIZE)
                groups.setdefault(repr((key, self._grid(shape, SURVEY_SIZE))), []).append(shape)
            except RedlabError as error:
                tables.append(_failed([shape], error))
        for alike in groups.values():
            try:
                tables.append(self._launch(alike[0]).sweep(alike))
            except RedlabError as error:
                tables.append(_failed(alike, error))
        table = pd.concat(tables, ignore_index=True).assign(correct=None, shortfall="")
        table = table.sort_values("threads", kind="stable", ignore_index=True)
        ran = table[table.verdict != FAILED]
        if self.op and len(ran):
            self._judge(table, ran)
        return table

    def _judge(self, table: pd.DataFrame, ran: pd.DataFrame) -> None:
        """Fill in the answers of the rows that ran. Those launches may have findings of their own."""

        def sizes(block: Any) -> list[int]:
            possible = self.sizes(block) or [SURVEY_SIZE]
            if not self._described.takes_size:
                return possible
            return sorted(possible, key=lambda size: abs(size - SURVEY_SIZE))[:1]

        answers = survey(self.reduction, self.op, ran.block, sizes, self.dtype, **self._options)
        for index, answer in zip(ran.index, answers.itertuples(), strict=True):
            shape = parse_block(answer.block)
            shortfall = self._needs_cover and self._shortfall(shape, self._required_sizes(shape))
            table.at[index, "shortfall"] = shortfall or ""
            table.at[index, "correct"] = answer.correct
            is_refused = shortfall and answer.verdict == FAILED
            if table.verdict[index] == "clean" and not is_refused:
                for column in ("verdict", "kinds", "error"):
                    table.at[index, column] = getattr(answer, column)

    def smallest_failure(self, block: Any) -> Report | None:
        shape = parse_block(block)
        return self._launch(shape).smallest_failure(shape)

    def _unit_text(self, shape: Dim3) -> str:
        is_clustered = math.prod(self._described.cluster(shape)) > 1
        return f"A {'cluster of blocks' if is_clustered else 'block'} of {block_text(shape)}"

    def launch_text(self, block: Any) -> str:
        shape = parse_block(block)
        text = self._grid_text(shape)
        reach = self._reach(shape, _LONGEST)
        if self._size and self._size <= reach < _LONGEST:
            text += f" At block {block_text(shape)} the grid covers {reach:,.0f} elements at most,"
            text += " and no longer input was tried."
        return text.strip()

    def _grid_text(self, shape: Dim3) -> str:
        if self._is_lengthened:
            return f"The kernel loops over its input, so it gets {_TURNS} elements for each thread."
        if not self._chooses_grid:
            return ""
        reads = self._reads(shape)
        if not reads.knows_its_block:
            return "The kernel never reads its block's index, so it is launched with one block."
        if reads.tile:
            return (
                f"{self._unit_text(shape)} was seen to read {plural(reads.tile, 'element')}, so"
                " each launch has as many blocks as its input needs. Set 'grid' to use your own."
            )
        grid = "two blocks"
        if self._described.takes_size:
            grid = f"a thread for every {_TURNS} elements, in 2 to {_MOST_LOOPING_BLOCKS:,} blocks"
        return f"The kernel loops over its input, so it gets {grid}. Set 'grid' to use your own."

    def misfit(self, block: Any) -> str:
        shape = parse_block(block)
        roles = self._described.roles(shape)
        if roles is None or roles.output is None or not self.op:
            return ""
        reads = self._reads(shape)
        cluster_blocks = math.prod(self._described.cluster(shape))
        blocks = math.prod(self._grid(shape, SURVEY_SIZE))
        sentences = []
        if not reads.knows_its_block and (blocks > cluster_blocks or roles.step):
            remedy = "give its input as f32[size]" if roles.follows_grid else "set 'grid' to 1"
            sentences.append(
                "The kernel never reads its block's index, so all blocks do the same work. If it is"
                f" meant for one block, {remedy}."
            )
        given = roles.length * cluster_blocks // blocks
        if roles.follows_grid and reads.tile and reads.tile >= 2 * given:
            longer = f"f32[{max(reads.tile // (math.prod(shape) * cluster_blocks), 1)}*n]"
            sentences.append(
                f"{self._unit_text(shape)} reads {reads.tile:,} elements, but 'arguments' gives"
                f" the input only {given:,} for each. Describe a longer one, as in {longer} or"
                " f32[size]."
            )
        start = self._described.start_of(roles.output)
        if reads.has_atomics and (identity := _other_identity(self.op, start)):
            sentences.append(
                f"The kernel uses atomics, and 'arguments' starts its result at {number_text(start)}."
                f" If that takes part in the {self.op}, start it at {identity}."
            )
        return " ".join(sentences)


def _other_identity(op: Any, start: Any) -> str:
    """The value that changes no result of an operator, unless `start` is as good or it is unknown."""
    if op in ("min", "max") and start.dtype.kind in "fiu":
        is_float = start.dtype.kind == "f"
        limits = np.finfo(start.dtype) if is_float else np.iinfo(start.dtype)
        edge = limits.max if op == "min" else limits.min
        if start >= edge if op == "min" else start <= edge:
            return ""
        return {"min": "inf", "max": "-inf"}[op] if is_float else str(edge)
    identity = _IDENTITIES.get(op) if isinstance(op, str) else None
    return "" if identity is None or start == identity else str(identity)


def _failed(shapes: Sequence[Dim3], error: RedlabError) -> pd.DataFrame:
    return shape_table(ShapeRow(shape, FAILED, error=str(error)) for shape in shapes)
