"""Turn arrays and numbers into the parameters of a kernel that was lowered from MLIR."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from redlab.compilers.c_language.c_values import named_array
from redlab.compilers.c_language.type_checks import has_same_meaning
from redlab.compilers.kernel import Kernel
from redlab.compilers.loaded import pack_arguments, pack_value, parameters_of, require_count
from redlab.compilers.mlir.mlir_text import Parameter
from redlab.errors import ArgumentTypeError, LaunchError
from redlab.model.arrays import Array
from redlab.model.declared_types import signless_type
from redlab.model.gpus import Gpu
from redlab.model.launch import Shape
from redlab.model.launch_arguments import Argument, shifted
from redlab.model.tensors import as_dtype

PASSES_STRIDES = False  # only a memref with a strided layout takes them

_SIZES = r"((?:(?:\d+|\?)\s*x\s*)*)"
_MEMREF = re.compile(rf"memref<\s*{_SIZES}([\w!.]+(?:<[^<>]*>)?)(.*)", re.DOTALL)
_LAYOUT = re.compile(r"strided<\s*\[([^\]]*)\]\s*(?:,\s*offset\s*:\s*([^\s>]+))?")
_TYPES = {
    "i1": "bool",
    "index": "int64",
    "f16": "float16",
    "bf16": "bfloat16",
    "f32": "float32",
    "f64": "float64",
    "f8E4M3FN": "float8_e4m3fn",
    "f8E5M2": "float8_e5m2",
    "complex<f32>": "complex64",
    "complex<f64>": "complex128",
}

Sizes = tuple[int | None, ...]  # None is a dynamic one


@dataclass(frozen=True)
class MemRef:
    shape: Sizes
    element: str
    strides: Sizes | None  # in elements, if it has a strided layout
    offset: int  # in elements. A dynamic one is passed as 0

    def __str__(self) -> str:
        sizes = ["?" if size is None else str(size) for size in self.shape]
        return f"memref<{'x'.join([*sizes, self.element])}>"


@dataclass(eq=False, repr=False, kw_only=True)
class MlirKernel(Kernel):
    parameters: tuple[Parameter, ...] = ()  # the function's, if they are known
    order: tuple[int, ...] = ()  # for each argument of a launch, its position in `parameters`
    known_sizes: dict[str, tuple[int, ...]] = field(default_factory=dict)

    def __repr__(self) -> str:
        takes = f" takes {', '.join(self.parameter_names)}" if self.parameter_names else ""
        return f"<redlab kernel {self.name}{takes}>"


def python_function(kernel: MlirKernel) -> None:
    return None


def lowers_to(parameters: Sequence[Parameter], count: int) -> bool:
    """Whether these parameters can have become `count` parameters of PTX.

    Either every memref has become a descriptor, or every memref a bare pointer.
    """
    memrefs = filter(None, (_memref_of(parameter.type) for parameter in parameters))
    # Beside the pointer, a descriptor has another, an offset, and a size and a stride for each axis.
    descriptor_fields = sum(2 + 2 * len(memref.shape) for memref in memrefs)
    return count in (len(parameters), len(parameters) + descriptor_fields)


def bind(
    kernel: MlirKernel, args: Sequence[Any], shape: Shape, gpu: Gpu
) -> tuple[Kernel, list[Argument]]:
    _require_known_sizes(kernel, shape)
    if not kernel.parameters:
        return kernel, pack_arguments(kernel, args)
    require_count(kernel.name, len(kernel.parameters), len(args), kernel.parameter_names)
    values = dict(zip(kernel.order, args, strict=True))
    lowered = parameters_of(kernel)
    has_descriptors = len(lowered) > len(args)
    packed: list[Argument] = []
    for position, (name, kind) in enumerate(kernel.parameters):
        value = values[position]
        parameter = lowered[len(packed)]
        if memref := _memref_of(kind):
            descriptor = _descriptor(name, memref, value)
            packed += descriptor if has_descriptors else descriptor[:1]
            continue
        declared = _scalar_type(re.split(r"[\s{]", kind)[0])
        if kind.startswith("index"):  # a pipeline may choose its width
            declared = np.dtype(f"i{parameter.size}")
        is_known = declared is not None and declared.itemsize == parameter.size
        packed.append(pack_value(name, parameter, value, declared if is_known else None))
    return kernel, packed


def _require_known_sizes(kernel: MlirKernel, shape: Shape) -> None:
    """Raise unless the launch has the grid and block that the compiler has relied on."""
    for name, given in (("grid", shape.grid), ("block", shape.block)):
        if (known := kernel.known_sizes.get(name, given)) != given:
            raise LaunchError(
                f"{kernel.name} is compiled for the {name} {known}, not {given};"
                f" launch it so, or remove its known_{name}_size"
            )


def _scalar_type(kind: str) -> np.dtype | None:
    if integer := re.fullmatch(r"([su]?)i(8|16|32|64)", kind):
        size = int(integer[2]) // 8
        sign = {"s": "i", "u": "u"}.get(integer[1])
        return np.dtype(f"{sign}{size}") if sign else signless_type(size)
    return as_dtype(_TYPES[kind]) if kind in _TYPES else None


def _memref_of(kind: str) -> MemRef | None:
    if not (match := _MEMREF.match(kind)):
        return None
    layout = _LAYOUT.search(match[3])
    strides = _sizes(layout[1]) if layout else None
    offsets = _sizes(layout[2] or "0") if layout else (0,)
    return MemRef(_sizes(match[1]), "".join(match[2].split()), strides, offsets[0] or 0)


def _sizes(text: str) -> Sizes:
    return tuple(None if size == "?" else int(size) for size in re.findall(r"-?\d+|\?", text))


def _descriptor(name: str, memref: MemRef, value: Any) -> list[Argument]:
    """A memref's descriptor: two pointers, an offset, the sizes, and the strides in elements."""
    _, array = named_array(name, value)
    size = _require_elements(name, memref, array)
    shape = array.shape[: len(memref.shape)]
    strides = [stride // size for stride in array.strides[: len(shape)]]
    _require_layout(name, memref, array, size)
    # The code adds a static offset itself, and must arrive at the array's first element.
    pointer = shifted((name, array), -memref.offset * size)
    fields = (memref.offset, *shape, *strides)
    return [pointer, pointer, *(np.int64(each).tobytes() for each in fields)]


def _require_elements(name: str, memref: MemRef, array: Array) -> int:
    """Check an array's shape and type, and return the bytes of one element of the memref.

    If the elements are vectors, their lanes are the array's last axes.
    """
    vector = re.fullmatch(rf"vector<{_SIZES}(\w+)>", memref.element)
    lanes = _sizes(vector[1]) if vector else ()
    element = _scalar_type(vector[2] if vector else memref.element)
    wanted = (*memref.shape, *lanes)
    has_shape = array.ndim == len(wanted) and all(
        size in (None, given) for size, given in zip(wanted, array.shape, strict=True)
    )
    has_type = element is None or has_same_meaning(array.dtype, element)
    if not (has_shape and has_type):
        sizes = ", ".join("any" if size is None else str(size) for size in wanted)
        raise ArgumentTypeError(
            f"argument {name} must be a {memref}, not {array.dtype} of shape {array.shape};"
            f" pass {array.dtype if element is None else element} of shape ({sizes})"
        )
    return array.itemsize * math.prod(array.shape[len(memref.shape) :])


def _require_layout(name: str, memref: MemRef, array: Array, size: int) -> None:
    """Raise unless the array has the strides that the memref's type gives.

    The code ignores the descriptor's value for such a stride.
    """
    if memref.strides is None:
        if not array.flags.c_contiguous:
            raise ArgumentTypeError(
                f"argument {name} must be C-contiguous: its memref has no strided layout;"
                " pass a copy from np.ascontiguousarray"
            )
        return
    axes = zip(memref.strides, array.strides, array.shape, strict=False)
    for axis, (wanted, stride, extent) in enumerate(axes):
        is_right = stride % size == 0 and wanted in (None, stride // size)
        if array.size and extent > 1 and not is_right:
            raise ArgumentTypeError(
                f"argument {name} has a stride of {stride / size:g} elements along axis {axis},"
                f" but its memref's is {'a whole number' if wanted is None else wanted};"
                " pass an array with the layout of the type"
            )
