"""A numba-cuda-mlir @cuda.jit function to a kernel, as its launch would compile it."""

import inspect
import re
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from numba_cuda_mlir import descriptor, mlir_lowering

from redlab._support.source_text import SourceText
from redlab._support.terminal import without_colours
from redlab.compilers.kernel import Kernel, make_kernel
from redlab.compilers.loaded import require_count
from redlab.compilers.numba_cuda.arguments import Placer, in_place
from redlab.compilers.numba_mlir.arguments import flatten, prepare
from redlab.compilers.numba_mlir.driverless import SHARED_ARRAYS, compiling_for, twin_of
from redlab.compilers.numba_mlir.overloads import ptx_of
from redlab.compilers.nvidia.packages import package_folders
from redlab.errors import ArgumentTypeError, CompileError, LaunchError, RedlabError
from redlab.model.gpus import Gpu
from redlab.model.launch import Shape
from redlab.model.launch_arguments import Argument

PASSES_STRIDES = True

# For each dispatcher that `twin_of` made: its compile results and their kernels, by signature
_compiled: weakref.WeakKeyDictionary[Any, dict[Any, tuple[Any, Kernel]]]
_compiled = weakref.WeakKeyDictionary()


def python_function(dispatcher: Any) -> Any:
    return None if dispatcher.targetoptions.get("device") else dispatcher.py_func


def bind(
    dispatcher: Any,
    args: Sequence[Any],
    shape: Shape,
    gpu: Gpu,
    place: Placer = in_place,
    afterwards: list[Callable[[], object]] | None = None,
) -> tuple[Kernel, list[Argument]]:
    name = dispatcher.py_func.__name__
    if python_function(dispatcher) is None:
        raise RedlabError(f"{name} is a device function, not a kernel")
    names = _argument_names(dispatcher.py_func, len(args))
    require_count(name, len(names), len(args))
    retrievers = [] if afterwards is None else afterwards
    prepared = [
        prepare(each, value, dispatcher.extensions, place, retrievers)
        for each, value in zip(names, args, strict=True)
    ]
    types = tuple(kind for kind, _ in prepared)
    values = tuple(value for _, value in prepared)
    if not dispatcher._can_compile:
        types = _declared_types(dispatcher, types)
    result, kernel = compile_for(dispatcher, types, values, shape, gpu)
    if result.metadata.get("has_runtime_sized_shared_memory") and not shape.shared_bytes:
        raise LaunchError(f"{name} sizes a shared array at run time, so it needs shared_bytes")
    return kernel, flatten(names, result.signature.args, values, place)


def _argument_names(function: Any, count: int) -> list[str]:
    names: list[str] = []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_POSITIONAL:
            return names + [f"{name}[{index}]" for index in range(count - len(names))]
        names.append(name)
    return names


def _declared_types(dispatcher: Any, types: tuple[Any, ...]) -> tuple[Any, ...]:
    for declared in dispatcher.overloads:
        if all(map(dispatcher._can_reuse_overload, declared, types)):
            return declared
    best, has_match = dispatcher._resolve_overload(types, allow_unsafe=True)
    if not has_match or len(best) != 1:
        choices = " or ".join(map(str, dispatcher.overloads))
        raise ArgumentTypeError(
            f"{dispatcher.py_func.__name__} takes arguments {choices}, not {types}"
        )
    return best[0]


def compile_for(
    dispatcher: Any, types: tuple[Any, ...], values: tuple[Any, ...], shape: Shape, gpu: Gpu
) -> tuple[Any, Kernel]:
    """The compile result and the kernel for a launch, which are made once.

    Besides the types, the code may depend on literal arguments and on the launch's shape.
    """
    twin = twin_of(dispatcher, gpu)
    known = _compiled.setdefault(twin, {})

    def key() -> Any:
        return twin._literalize_argtypes(types, values), twin._launch_config_enabled and shape

    if key() not in known:
        try:
            with compiling_for(gpu):
                result = _compile(twin, types, values, shape)
                known[key()] = result, _make_kernel(twin, result)
        except RedlabError:
            raise
        except Exception as error:  # whatever the compiler's passes and a user's extensions raise
            reason = without_colours(str(error))
            raise CompileError(f"{twin.py_func.__name__} does not compile: {reason}") from None
    return known[key()]


def _compile(twin: Any, types: tuple[Any, ...], values: tuple[Any, ...], shape: Shape) -> Any:
    """Compile as a launch would, which describes itself to the dispatcher in a thread-local object."""
    config = {"grid": shape.grid, "block": shape.block, "sharedmem": shape.shared_bytes}
    launch = vars(descriptor._compile_arg_types)
    outer = dict(launch)
    launch.clear()
    launch.update(
        types=types, values=values, available_launch_config=config | {"cluster": shape.cluster}
    )
    try:
        cubin = twin._compile(list(values))[0]
    finally:
        launch.clear()
        launch.update(outer)
    results = (*twin.overloads.values(), *twin._launch_config_compile_results())
    return next(result for result in results if result.metadata["cubin"] is cubin)


def _make_kernel(twin: Any, result: Any) -> Kernel:
    name = twin.py_func.__name__
    metadata = result.metadata
    if twin._module_setup_callbacks:
        raise RedlabError(f"{name} links code with a setup callback, which needs a real driver")
    texts = ptx_of(result)
    sources = [SourceText(f"{name}.ptx" + "'" * i, text) for i, text in enumerate(texts)]
    libraries = package_folders("numba_cuda_mlir", "nvidia")
    (entry,) = re.findall(r"\.entry\s+([\w$]+)", texts[0])
    kernel = make_kernel(sources, entry, libraries=libraries)
    kernel.name = name
    kernel.context.arrays = {s: array for s, array in SHARED_ARRAYS.items() if s in kernel.ptx}
    kernel.max_registers = twin.targetoptions.get("max_registers")
    kernel.min_shared_bytes = metadata.get("required_dynamic_shared_memory", 0)
    kernel.is_cooperative = bool(metadata.get("use_cooperative"))
    if twin.targetoptions.get("debug"):  # only then does a launch read the error code
        code = twin.py_func.__code__
        kernel.error_variable = mlir_lowering.ERROR_CODE_GLOBAL_NAME
        kernel.exceptions = {0: (None, None, (name, code.co_filename, code.co_firstlineno))}
        for kind, number in mlir_lowering.KERNEL_ERROR_CODES.items():
            kernel.exceptions[int(number)] = kind, (), None
    return kernel
