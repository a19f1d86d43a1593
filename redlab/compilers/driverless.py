"""Let numba-cuda compile with no driver, by replacing a few of its private names for a while."""

import contextlib
import functools
import re
import threading
import warnings
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from numba.cuda import codegen, compiler, cudaimpl, dispatcher, lowering
from numba.cuda.np.numpy_support import as_dtype

from redlab.compilers.nvidia import TARGET
from redlab.findings.context import ArrayName

# PTX calls a shared array _cudapy_smem_7. This has the name that its Python source gave it.
SHARED_ARRAYS: dict[str, ArrayName] = {}

_MISSING = object()
_lock = threading.RLock()
_users = 0
_patches = contextlib.ExitStack()


@contextlib.contextmanager
def replaced(owner: Any, name: str, value: Any) -> Iterator[None]:
    original = vars(owner).get(name, _MISSING)
    setattr(owner, name, value)
    try:
        yield
    finally:
        if original is _MISSING:
            delattr(owner, name)
        else:
            setattr(owner, name, original)


@contextlib.contextmanager
def driverless() -> Iterator[None]:
    """May be nested, and entered from several threads."""
    global _users
    with _lock:
        if _users == 0:
            for patch in _replacements():
                _patches.enter_context(replaced(*patch))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if _users == 0:
                _patches.close()


def _replacements() -> list[tuple[Any, str, Any]]:
    device = SimpleNamespace(compute_capability=TARGET)
    return [
        (dispatcher, "get_current_device", lambda: device),
        (codegen.CUDACodeLibrary, "_ensure_cc", lambda _, cc: cc or TARGET),
        (dispatcher._Kernel, "bind", _bind_at_first_real_launch),
        (dispatcher, "compile_cuda", _compile_with_lines),
        # What is compiled here has no cubin, so it must stay out of a kernel's disk cache.
        (dispatcher.CUDACache, "load_overload", lambda *_: None),
        (dispatcher.CUDACache, "save_overload", lambda *_: None),
        *_shared_array_spies(),
    ]


def _bind_at_first_real_launch(kernel: Any) -> None:
    def launch(*args: Any, **keywords: Any) -> Any:
        if _users == 0:
            del kernel.launch
            kernel.bind()
        return type(kernel).launch(kernel, *args, **keywords)

    kernel.launch = launch


def _compile_with_lines(*args: Any, **options: Any) -> Any:
    options["lineinfo"] = options.get("lineinfo") or not options.get("debug")
    with warnings.catch_warnings():
        # The user asked for no debug information, so its limits are not their concern.
        warnings.filterwarnings("ignore", "Could not find source for function")
        return compiler.compile_cuda(*args, **options)


def _shared_array_spies() -> list[tuple[Any, str, Any]]:
    lower_instruction, make_array = lowering.Lower.lower_inst, cudaimpl._generic_array
    assigned = [""]

    @functools.wraps(lower_instruction)
    def note_target(lower: Any, instruction: Any) -> Any:
        assigned[0] = getattr(getattr(instruction, "target", None), "name", "")
        return lower_instruction(lower, instruction)

    def note_array(context: Any, builder: Any, *, symbol_name: str, **about: Any) -> Any:
        if "smem" in symbol_name:
            name = re.sub(r"\.\d+$|_v\d+.*", "", assigned[0])
            shape = tuple(about["shape"])
            name = name if name.isidentifier() else "array"
            SHARED_ARRAYS[symbol_name] = ArrayName(name, _dtype_name(about["dtype"]), shape)
        return make_array(context, builder, symbol_name=symbol_name, **about)

    return [(lowering.Lower, "lower_inst", note_target), (cudaimpl, "_generic_array", note_array)]


def _dtype_name(kind: Any) -> str | None:
    try:
        return str(as_dtype(kind).str)
    except Exception:  # vector and extension types have none, and Numba's error for that varies
        return None
