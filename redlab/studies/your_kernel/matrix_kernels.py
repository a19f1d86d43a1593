"""A kernel for rows or columns and a description of its launch, put together as a host function."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

import redlab
from redlab.answers.operators.choosing import DTYPES
from redlab.answers.operators.operator import Size
from redlab.errors import RedlabError
from redlab.model.arrays import Array
from redlab.model.launch import Dim3, parse_block
from redlab.studies.your_kernel.input_reads import observe_lines
from redlab.studies.your_kernel.launch_descriptions import ONE_WARP, Description
from redlab.studies.your_kernel.versions import SurveyedVersion, VersionParameters, WantedInputs

_SAMPLE = (131, 257)  # a shape at which the arguments are made, to see which is which
_EXAMPLE = "f32[rows,columns] i32=rows i32=columns f32[rows]=0"


class MatrixKernelVersion(SurveyedVersion):
    """The input is the first of the longest arrays, and the result is all of the last of the others."""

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
        self._described = Description(source, names, options.get("gpu"))
        self._blocks_for = functools.cache(self._observe)
        args, _ = self._described.launch((1, 1, 1), ONE_WARP, _SAMPLE)
        arrays = {index: each for index, each in enumerate(args) if isinstance(each, np.ndarray)}
        self._input = max(arrays, key=lambda index: arrays[index].size, default=0)
        x = arrays.pop(self._input, np.zeros(0))
        follows_shape = self._described.takes_extents or self._described.takes_size
        is_matrix = x.size == np.prod(_SAMPLE) if follows_shape else x.ndim == 2
        if not is_matrix:
            raise RedlabError(
                f"with an axis, 'arguments' must describe a matrix, as in {_EXAMPLE!r}"
            )
        self._fixed = None if follows_shape else x.shape
        if self._fixed and source.grid is None:
            raise RedlabError("a matrix of a fixed shape needs a 'grid'")
        self._output = max(arrays, default=self._input)  # a softmax may work in place
        self.dtype = x.dtype
        if not op:
            self.unjudged = "no operator was given"
        elif x.dtype.name not in DTYPES:
            self.unjudged = f"its input is of type {x.dtype}"
        elif any(each.size == x.size for index, each in arrays.items() if index != self._output):
            self.unjudged = "it has several inputs"
        self.op = None if self.unjudged else op

    def _observe(self, shape: Dim3) -> Callable[[int, int], int]:
        assert self.axis is not None
        rule = observe_lines(self._described, shape, self._input, self.axis, **self._options)
        if rule is None:
            raise RedlabError(
                "its grid cannot be told from what its blocks read; set 'grid', as in \"rows\" or"
                ' "ceil(columns / block_x), ceil(rows / block_y)"'
            )
        return rule

    def _grid(self, shape: Dim3, size: tuple[int, ...]) -> Dim3:
        if self._source.grid is not None:
            return self._described.stated_grid(shape, size)
        lines, length = size if self.axis else size[::-1]
        _, y, z = self._described.cluster(shape)
        return self._blocks_for(shape)(lines, length), y, z

    def reduction(self, x: Array, block: Any) -> Any:
        if self._fixed and x.shape != self._fixed:
            raise NotImplementedError(f"'arguments' fixes the shape as {self._fixed}")
        shape = parse_block(block)
        grid = self._grid(shape, x.shape)
        args, keywords = self._described.launch(grid, shape, x.shape, self._input)
        # A description has no strides, so a view is copied.
        args[self._input] = x.copy().reshape(args[self._input].shape)
        redlab.check(self._described.kernel(shape), grid, shape, args, **keywords)
        return args[self._output]

    def to_survey(self, block: Any) -> list[Size]:
        return [self._fixed] if self._fixed else super().to_survey(block)

    def sizes(self, block: Any) -> list[Size] | None:
        return [self._fixed] if self._fixed else super().sizes(block)

    def fixed_size(self, block: Any) -> Size | None:
        return self._fixed

    def launch_text(self, block: Any) -> str:
        if self._source.grid is not None:
            return ""
        size = self.to_survey(block)[0]
        blocks = self._grid(parse_block(block), size)[0]
        return (
            f"The grid follows from what two blocks were seen to read: it is {blocks:,} for a"
            f" {size[0]:,} × {size[1]:,} matrix. Set 'grid' to use your own."
        )
