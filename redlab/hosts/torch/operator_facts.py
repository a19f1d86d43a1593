"""What one of PyTorch's operators does with its arguments, read from its schema and its tags."""

from collections.abc import Callable
from typing import Any

import torch

# These replace all of `self` without reading it.
_FILLING = frozenset(
    "fill_ zero_ normal_ uniform_ random_ bernoulli_ exponential_ cauchy_ log_normal_ geometric_".split()
)
# These have the tag `pointwise`, but an element of the result may ignore one of the inputs.
_SELECTING = frozenset(("where", "masked_fill", "masked_fill_"))
_UNDECLARED_OUTPUTS = ("running_mean", "running_var")  # batch norm updates them
_INDICES = frozenset(("index", "indices", "target", "offsets", "repeats", "sorter", "pivots"))
_MAY_BE_ON_CPU = frozenset(("input_lengths", "target_lengths"))
_SHAPED_BY_DATA = (torch.Tag.dynamic_output_shape, torch.Tag.data_dependent_output)


class OperatorFacts:
    def __init__(self, full_name: str) -> None:
        """`full_name` is as in "add.Tensor"."""
        self.name, _, overload = full_name.partition(".")
        self.overload = getattr(getattr(torch.ops.aten, self.name), overload or "default")
        self.what = "item()" if self.name == "_local_scalar_dense" else f"the operator {self.name}"
        schema = self.overload._schema
        tags = self.overload.tags
        arguments = schema.arguments
        self.names: list[str] = [each.name for each in arguments]
        self._keywords = [each.name for each in arguments if each.kwarg_only]
        self._positional = len(arguments) - len(self._keywords)
        self._function = self.overload._op

        self.tensor_places = [i for i, each in enumerate(arguments) if "Tensor" in str(each.type)]
        self.written_places = {
            i
            for i, each in enumerate(arguments)
            if _is_written(each)
            or (each.name in _UNDECLARED_OUTPUTS and "backward" not in self.name)
        }
        self.unread_places = {i for i in self.written_places if arguments[i].kwarg_only}
        if self.name in _FILLING:
            self.unread_places.add(0)
        self.index_places = {i for i in self.tensor_places if self.names[i] in _INDICES}
        self.index_places -= self.written_places
        self.takes_masks = any("List[Optional[Tensor]]" == str(each.type) for each in arguments)
        self.cpu_places = {i for i in self.tensor_places if self.names[i] in _MAY_BE_ON_CPU}
        if self.takes_masks:
            self.cpu_places |= self.index_places
        self.generator_place = self.place_of("generator")
        self.device_place = self.place_of("device")

        # For each result, the place of the argument that it is, or None for a new one
        self.returned_places = [_place_of_alias(each, arguments) for each in schema.returns]
        self.is_shaped_by_data = any(tag in tags for tag in _SHAPED_BY_DATA)
        # The arguments on which an address, a shape or the host's next step depends
        self.deciding_places = self.index_places
        if self.is_shaped_by_data and not self.takes_masks:
            first = int(self.name == "masked_select")  # which only moves its first
            self.deciding_places = set(self.tensor_places[first:])
        self.is_pointwise = torch.Tag.pointwise in tags and self.name not in _SELECTING
        # Whether its results depend only on its tensors on the GPU, and on numbers
        is_random = torch.Tag.nondeterministic_seeded in tags
        self.is_pure = not (self.written_places or self.cpu_places or is_random)
        self.is_reduction = torch.Tag.reduction in tags

    def place_of(self, name: str) -> int | None:
        return self.names.index(name) if name in self.names else None

    def call(self, arguments: list[Any]) -> tuple[Any, ...]:
        """Call the operator, and give each of its results."""
        result = self.call_with(self._function, arguments)
        return (result,) if len(self.returned_places) == 1 else result or ()

    def call_with(self, function: Callable[..., Any], arguments: list[Any]) -> Any:
        """Call a function that has the operator's signature."""
        if not self._keywords:
            return function(*arguments)
        keywords = dict(zip(self._keywords, arguments[self._positional :], strict=True))
        return function(*arguments[: self._positional], **keywords)


def _is_written(argument: Any) -> bool:
    return argument.alias_info is not None and argument.alias_info.is_write


def _place_of_alias(result: Any, arguments: list[Any]) -> int | None:
    if not _is_written(result):
        return None
    return next(
        place
        for place, each in enumerate(arguments)
        if _is_written(each) and each.alias_info.before_set == result.alias_info.before_set
    )
