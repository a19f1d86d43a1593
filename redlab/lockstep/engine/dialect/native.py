"""Load an object file into this process, and call its one exported function."""

import builtins
import ctypes
import functools
from typing import Any

from llvmlite import binding

from redlab.lockstep.engine.dialect import IS_DEBUG
from redlab.lockstep.engine.dialect.callables import DialectSignature
from redlab.lockstep.engine.dialect.ir_builder import FAILURE

EXPORTED = "redlab_entry"  # it takes and gives doubles, and 64-bit integers for all other kinds


@functools.cache
def processor() -> tuple[str, str, str]:
    """The triple, name and features of this machine's processor."""
    features = binding.get_host_cpu_features().flatten()
    return binding.get_process_triple(), binding.get_host_cpu_name(), features


def target_machine() -> Any:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    binding.initialize_native_asmparser()
    triple, name, features = processor()
    return binding.Target.from_triple(triple).create_target_machine(
        name, features, opt=0 if IS_DEBUG else 2, reloc="pic", codemodel="small"
    )


class NativeFunction:
    """A compiled function. A call of it releases the GIL."""

    def __init__(self, object_code: bytes, signature: DialectSignature) -> None:
        # llvmlite's memory manager keeps the sections together, as the small code model needs.
        self._linker = binding.create_mcjit_compiler(
            binding.parse_assembly(""), target_machine(), use_lmm=True
        )
        self._linker.add_object_file(binding.ObjectFileRef.from_data(object_code))
        self._linker.finalize_object()
        kinds = [signature.result, *signature.kinds]
        prototype = ctypes.CFUNCTYPE(
            *(ctypes.c_double if kind is float else ctypes.c_int64 for kind in kinds)
        )
        self._function = prototype(self._linker.get_function_address(EXPORTED))
        self._failure = ctypes.c_char_p.from_address(self._linker.get_global_value_address(FAILURE))
        self._result = signature.result

    def __call__(self, *args: float) -> Any:
        result = self._function(*args)
        if failure := self._failure.value:
            self._failure.value = None
            error, _, message = failure.decode().partition(": ")
            raise getattr(builtins, error)(message)
        return bool(result) if self._result is bool else result
