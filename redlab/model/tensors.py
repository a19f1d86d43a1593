"""Other libraries' CPU tensors as NumPy arrays, through DLPack."""

import ctypes
from typing import Any

import numpy as np

from redlab.errors import RedlabError
from redlab.model.arrays import Array

# DLDeviceType: the CPU's memory, and page-locked host memory
_HOST_DEVICES = (1, 3)

# DLDataTypeCode, for the types that NumPy lacks and ml_dtypes has
_NARROW_FLOATS = {
    4: "bfloat16",
    7: "float8_e3m4",
    8: "float8_e4m3",
    9: "float8_e4m3b11fnuz",
    10: "float8_e4m3fn",
    11: "float8_e4m3fnuz",
    12: "float8_e5m2",
    13: "float8_e5m2fnuz",
    14: "float8_e8m0fnu",
}
_UNSIGNED = 1

# Where a capsule keeps its type code, by the capsule's name (dlpack.h).
_TYPE_CODE_OFFSETS = {b"dltensor": 20, b"dltensor_versioned": 52}

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def narrow_float(name: str) -> np.dtype:
    """The dtype of this name, which is bfloat16 or one of the float8 types."""
    import ml_dtypes

    return np.dtype(getattr(ml_dtypes, name))


def as_dtype(given: Any) -> np.dtype:
    """The dtype for anything that `np.dtype` takes, a PyTorch type, or a narrow float's name."""
    if type(given).__module__ == "torch":
        given = str(given).removeprefix("torch.")
    is_narrow = isinstance(given, str) and given in _NARROW_FLOATS.values()
    return narrow_float(given) if is_narrow else np.dtype(given)


def is_float(dtype: np.dtype) -> bool:
    return dtype.kind == "f" or dtype.name in _NARROW_FLOATS.values()


def is_tensor(value: object) -> bool:
    """Whether a value is an array of a library other than NumPy."""
    return hasattr(type(value), "__dlpack__") and not isinstance(value, np.ndarray | np.generic)


def array_on_device(value: Any) -> Array | None:
    """The bytes of a tensor that the emulated GPU can reach. hosts/torch replaces this function."""
    return None


def as_array(value: Any, name: str = "the argument") -> Any:
    """A CPU tensor as a NumPy view of the same memory. Any other value is returned as it is."""
    if not is_tensor(value):
        return value
    is_torch = hasattr(value, "untyped_storage")
    try:
        if value.__dlpack_device__()[0] not in _HOST_DEVICES:
            raise BufferError("it is not in the CPU's memory; copy it to the host first")
        if is_torch and value.is_neg():
            raise BufferError("its negation is still pending; call resolve_neg() first")
        tensor = value.detach() if is_torch else value  # PyTorch exports none that autograd tracks
        array = _import(tensor)
        return _inside_storage(array, tensor) if is_torch and array.size else array
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise RedlabError(f"{name} ({type(value).__name__}) cannot be used: {error}") from None


def with_arrays(value: Any, name: str) -> Any:
    """A value with each CPU tensor as a NumPy view, also inside tuples.

    A GPU's arrays are left for their own library to judge.
    """
    if isinstance(value, tuple):
        items = [with_arrays(item, name) for item in value]
        return getattr(value, "_make", tuple)(items)
    return value if hasattr(value, "__cuda_array_interface__") else as_array(value, name)


class _AsUnsigned:
    """Exports narrow floats as the unsigned integers of their size, which NumPy accepts."""

    def __init__(self, tensor: Any) -> None:
        self._tensor = tensor
        self.narrow_type: str | None = None

    def __dlpack__(self, **request: Any) -> Any:
        capsule = self._tensor.__dlpack__(**request)
        kind = _capsule_name(capsule)
        address = _capsule_pointer(capsule, kind) + _TYPE_CODE_OFFSETS[kind]
        code = ctypes.c_uint8.from_address(address)
        if code.value in _NARROW_FLOATS:
            self.narrow_type = _NARROW_FLOATS[code.value]
            code.value = _UNSIGNED
        return capsule


def _import(tensor: Any) -> Array:
    exporter = _AsUnsigned(tensor)
    array = np.from_dlpack(exporter)
    return array.view(narrow_float(exporter.narrow_type)) if exporter.narrow_type else array


def _inside_storage(array: Array, tensor: Any) -> Array:
    """An array as a view of its tensor's whole storage.

    DLPack loses a slice's offset in its allocation, which decides how the slice is aligned.
    """
    storage = _import(tensor.new_empty(0).set_(tensor.untyped_storage())).view(np.uint8)
    offset = tensor.storage_offset() * array.itemsize
    return np.ndarray(array.shape, array.dtype, storage.data, offset, array.strides)
