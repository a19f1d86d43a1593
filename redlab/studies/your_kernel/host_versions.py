"""A host function of the user's own, for NumPy arrays or for PyTorch's tensors."""

import inspect
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from redlab.answers.comparing import call_once
from redlab.answers.host_functions import HostCall
from redlab.inputs.kernel_files import beside
from redlab.model.arrays import Array, address_of, owner_of
from redlab.model.launch import Dim3
from redlab.runtime.shape_table import block_label, block_text
from redlab.studies.your_kernel.versions import SurveyedVersion, WantedInputs, usual_shapes


class HostVersion(SurveyedVersion):
    def __init__(
        self,
        file: Path,
        function: Any,
        op: Any,
        dtype: np.dtype,
        inputs: WantedInputs,
        options: dict[str, Any],
    ) -> None:
        super().__init__(file, inputs, options)
        self.op = op
        self.dtype = dtype
        self.unjudged = "" if op else "no operator was given"
        self._function = function
        parameters = _positional_parameters(function)
        self._takes_block = _takes_block(function, parameters)
        self._takes_tensor = any("Tensor" in str(each.annotation) for each in parameters[:1])
        self._own_block: Dim3 | None = None  # that of its widest launch, if it is given none

    def reduction(self, x: Array, block: Any) -> Any:
        given = _as_cuda_tensor(x) if self._takes_tensor else x
        with beside(self._file):
            return self._function(given, block) if self._takes_block else self._function(given)

    def sweep(self, shapes: Sequence[Dim3]) -> pd.DataFrame:
        typical = [*usual_shapes(shapes), *shapes][0]
        if "torch" in sys.modules and not self._takes_tensor:
            self._takes_tensor = self._needs_tensor(typical)
        if self._takes_block:
            return super().sweep(shapes)
        launched = [launch.shape for launch in self._first_call(typical).launches]
        self._own_block = max(launched, key=lambda s: s.blocks).block if launched else typical
        return super().sweep([self._own_block])

    def _first_call(self, shape: Dim3) -> HostCall:
        """A call on the first input that the function does not refuse."""
        for size in self.to_survey(shape):
            x = np.ones(size, self.dtype)
            call = call_once(self.reduction, x, block_label(shape), **self._options)
            if not isinstance(call.error, NotImplementedError):
                break
        return call

    def _needs_tensor(self, shape: Dim3) -> bool:
        """Whether the function fails on an array for being one."""
        if (error := self._first_call(shape).error) is None:
            return False
        self._takes_tensor = True
        return self._first_call(shape).error is None or "ndarray" in str(error)

    def among(self, blocks: Sequence[Any]) -> Sequence[Any]:
        return [block_label(self._own_block)] if self._own_block else blocks

    def launch_text(self, block: Any) -> str:
        if self._own_block is None:
            return ""
        return (
            "The function takes no block, so 'shapes' is not used. It is listed under block"
            f" {block_text(self._own_block)}, which it chose for the sweep's input."
        )


def _positional_parameters(function: Any) -> list[inspect.Parameter]:
    try:
        parameters = inspect.signature(getattr(function, "forward", function)).parameters.values()
    except (TypeError, ValueError):
        return []
    return [each for each in parameters if each.kind <= inspect.Parameter.VAR_POSITIONAL]


def _takes_block(function: Any, parameters: list[inspect.Parameter]) -> bool:
    """A second parameter with a default, such as `eps`, is no block unless something says so."""
    if len(parameters) < 2 or parameters[1].kind == inspect.Parameter.VAR_POSITIONAL:
        is_wrapper = any(each.kind == inspect.Parameter.VAR_POSITIONAL for each in parameters)
        return is_wrapper and not (getattr(function, "__module__", "") or "").startswith("torch")
    second = parameters[1]
    is_setting = isinstance(second.default, float | bool | str) or second.name in ("dim", "axis")
    return second.default is inspect.Parameter.empty or not is_setting


def _as_cuda_tensor(x: Array) -> Any:
    """The same view of the same bytes, on the emulated GPU."""
    import torch

    memory = owner_of(x).reshape(-1, order="A")
    flat = torch.from_numpy(memory.view(np.uint8)).cuda().view(getattr(torch, x.dtype.name))
    offset = (address_of(x) - address_of(memory)) // x.itemsize
    return flat.as_strided(x.shape, [stride // x.itemsize for stride in x.strides], offset)
