"""Let numba-cuda compile with no driver, by replacing a few of its private names for a while."""

import contextlib
import contextvars
import functools
import re
import warnings
import weakref
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from llvmlite import ir
from numba.cuda import codegen, compiler, cudaimpl, dispatcher, lowering
from numba.cuda.np.numpy_support import as_dtype

from redlab._support.patching import SharedPatches
from redlab.compilers.target import target_gpu, targeting
from redlab.findings.context import ArrayName
from redlab.model.gpus import Gpu

# PTX calls a shared array _cudapy_smem_7. This has the name that its Python source gave it.
SHARED_ARRAYS: dict[str, ArrayName] = {}

_hides_lines = contextvars.ContextVar("hides_lines", default=False)
_add_ir_module = codegen.CUDACodeLibrary.add_ir_module


@contextlib.contextmanager
def compiling_for(gpu: Gpu) -> Iterator[None]:
    with targeting(gpu), driverless():
        yield


def _target() -> tuple[int, int]:
    return target_gpu().compute_capability


def _replacements() -> list[tuple[Any, str, Any]]:
    return [
        (dispatcher, "get_current_device", lambda: SimpleNamespace(compute_capability=_target())),
        (codegen.CUDACodeLibrary, "_ensure_cc", lambda _, cc: cc or _target()),
        (dispatcher._Kernel, "bind", _bind_at_first_real_launch),
        (dispatcher, "compile_cuda", _compile_with_lines),
        (codegen.CUDACodeLibrary, "add_ir_module", _add_module),
        # What is compiled here has no cubin, so it must stay out of a kernel's disk cache.
        (dispatcher.CUDACache, "load_overload", lambda *_: None),
        (dispatcher.CUDACache, "save_overload", lambda *_: None),
        *_shared_array_spies(),
    ]


def _bind_at_first_real_launch(kernel: Any) -> None:
    def launch(*args: Any, **keywords: Any) -> Any:
        if not driverless.is_active:
            del kernel.launch
            kernel.bind()
        return type(kernel).launch(kernel, *args, **keywords)

    kernel.launch = launch
    kernel.library.redlab_overload = weakref.ref(kernel)


class _ModuleWithHiddenLines(ir.Module):
    """An LLVM module whose `str` leaves out the line information that we asked for.

    Numba caches compiled device functions, so a real launch may link this module later. The module
    must then be as it would have been without us: with debug information, linking float16 code
    fails.
    """

    def __str__(self) -> str:
        return re.sub(r"(?m)^!llvm\.(dbg\.cu|module\.flags) = .*|,? !dbg !\d+", "", repr(self))


def _compile_with_lines(*args: Any, **options: Any) -> Any:
    """Add line information that only `with_lines` shows."""
    is_unasked = not (options.get("lineinfo") or options.get("debug"))
    outer = _hides_lines.set(is_unasked)
    try:
        if is_unasked:
            # Numba's debug information trips over some lambdas, and over empty tuples.
            with contextlib.suppress(SyntaxError, ZeroDivisionError), warnings.catch_warnings():
                # The message may begin with colour codes.
                warnings.filterwarnings("ignore", ".*Could not find source for function")
                return compiler.compile_cuda(*args, **options | {"lineinfo": True})
        return compiler.compile_cuda(*args, **options)
    finally:
        _hides_lines.reset(outer)


def _add_module(library: Any, module: Any) -> None:
    if _hides_lines.get():
        module.__class__ = _ModuleWithHiddenLines
    _add_ir_module(library, module)


def with_lines(library: Any) -> Any:
    """A copy of a code library whose PTX has `.loc` lines."""
    # NVRTC's modules give the flag this behaviour, and all that are linked together must agree.
    flags = '\n!llvm.module.flags = !{!999999999}\n!999999999 = !{i32 1, !"Debug Info Version", i32 3}\n'
    copy = object.__new__(type(library))
    vars(copy).update(vars(library), _ptx_cache={}, _ltoir_cache={})
    copy._llvm_strs = [_text_with_lines(module) + flags for module in library.modules]
    return copy


def _text_with_lines(module: Any) -> str:
    text = re.sub(r"(?m)^!llvm.module.flags = .*", "", repr(module))
    if isinstance(module, _ModuleWithHiddenLines):
        # Asked only for lines, Numba also says where each variable lives. NVVM's optimiser fails
        # on some of these records, with "Symbol name with unsupported characters".
        return re.sub(r'(?m)^ *call void @"llvm\.dbg\.(declare|value)".*', "", text)
    return text


def _shared_array_spies() -> list[tuple[Any, str, Any]]:
    lower_instruction = lowering.Lower.lower_inst
    make_array = cudaimpl._generic_array
    current: list[Any] = [None, None]

    @functools.wraps(lower_instruction)
    def note_target(lower: Any, instruction: Any) -> Any:
        current[:] = lower.func_ir, instruction
        return lower_instruction(lower, instruction)

    def note_array(context: Any, builder: Any, *, symbol_name: str, **about: Any) -> Any:
        if "smem" in symbol_name:
            function, assignment = current
            name = variable_name(function, assignment.target)
            shape = tuple(about["shape"])
            SHARED_ARRAYS[symbol_name] = ArrayName(name, _dtype_name(about["dtype"]), shape)
        return make_array(context, builder, symbol_name=symbol_name, **about)

    return [(lowering.Lower, "lower_inst", note_target), (cudaimpl, "_generic_array", note_array)]


def variable_name(function: Any, variable: Any) -> str:
    """Follow a value through Numba's temporaries, and calls such as `.view`, to the user's name."""
    names = [variable.name]
    for block in function.blocks.values():
        for statement in block.body:
            target = getattr(statement, "target", None)
            if not target:
                continue
            is_temporary = not names[-1][0].isalpha()
            if is_temporary and names[-1] in (used.name for used in statement.list_vars()):
                names.append(target.name)
    name = re.sub(r"\.\d+$|_v\d+.*", "", names[-1])
    return name if name.isidentifier() else "array"


def _dtype_name(kind: Any) -> str | None:
    try:
        return str(as_dtype(kind).str)
    except Exception:  # vector and extension types have none, and Numba's error for that varies
        return None


driverless = SharedPatches(_replacements)
