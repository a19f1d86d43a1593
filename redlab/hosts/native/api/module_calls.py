"""Device code: what a program registers before `main`, and what it loads and links itself."""

from dataclasses import dataclass, field

from redlab.compilers.programs import images
from redlab.hosts.native.call_table import Int, UInt, serves
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.handles import Handled
from redlab.hosts.native.registry import CodeModule, code_in
from redlab.hosts.native.status_codes import CallRefusal, Lack, Status
from redlab.runtime.host_findings import calling_line

_LOGS = (3, 5)  # the CUjit_options that give a buffer for a log
_LIBRARY_INPUT = 4  # a CUjitInputType


@dataclass(eq=False)
class Linker(Handled):
    NOUN = "linker"

    codes: list[images.Code] = field(default_factory=list)


@serves("__cudaRegisterFatBinary", always=True)
def register_fatbin(context: Context, wrapper: int) -> int:
    context.registry.forget(wrapper)
    return wrapper


@serves("__cudaRegisterFatBinaryEnd __cudaRegisterUnifiedTable __cudaRegisterHostVar", always=True)
def end_registration(context: Context) -> None:
    pass


@serves("__cudaUnregisterFatBinary", always=True)
def unregister_fatbin(context: Context) -> None:
    """The program is ending. What its kernels printed would be lost on a GPU, but may help."""
    context.flush_output()


@serves("__cudaRegisterFunction", always=True)
def register_function(context: Context, wrapper: int, address: int, _name: int, name: int) -> None:
    context.registry.functions[address] = wrapper, context.process.string(name)


@serves("__cudaRegisterVar", always=True)
def register_variable(context: Context, wrapper: int, address: int, _name: int, name: int) -> None:
    context.registry.variables[address] = wrapper, context.process.string(name)


@serves("__cudaRegisterManagedVar", always=True)
def register_managed(context: Context, wrapper: int, pointer: int, _name: int, name: int) -> None:
    context.registry.managed.setdefault(wrapper, []).append((pointer, context.process.string(name)))


@serves("__cudaInitModule", always=True)
def initialise_module(context: Context, wrapper: int) -> int:
    """The host is about to use a managed variable."""
    context.registry.module(wrapper)
    return 1


@serves("cudaGetSymbolAddress")
def symbol_address(context: Context, target: int, symbol: int) -> None:
    context.process.put("Q", target, context.registry.variable(symbol).address)


@serves("cudaGetSymbolSize")
def symbol_size(context: Context, target: int, symbol: int) -> None:
    context.process.put("Q", target, context.registry.variable(symbol).size)


@serves("cuModuleLoadData cuModuleLoadFatBinary", needs_context=True)
def load(context: Context, target: int, image: int) -> None:
    load_library(context, target, image)


@serves("cuModuleLoadDataEx", needs_context=True)
def load_with_options(
    context: Context, target: int, image: int, count: UInt, options: int, values: int
) -> None:
    _empty_logs(context, count, options, values)
    load_library(context, target, image)


@serves("*LibraryLoadData")
def load_library(context: Context, target: int, image: int) -> None:
    context.hand_out(target, context.registry.load(context.registry.code_at(image)))


@serves("cuModuleLoad *LibraryLoadFromFile")
def load_file(context: Context, target: int, name: int) -> None:
    context.hand_out(target, context.registry.load(_code_in_file(context, name)))


def _code_in_file(context: Context, name: int) -> list[images.Code]:
    path = context.process.path_at(name)
    try:
        image = path.read_bytes()
    except OSError as error:
        raise CallRefusal(
            Status.FILE_NOT_FOUND, f"cannot read {path.name}: {error.strerror}"
        ) from None
    size = images.binary_size(lambda count: image[:count].ljust(count, b"\0"))
    return code_in(image.partition(b"\0")[0] if size is None else image[:size])


def _empty_logs(context: Context, count: int, options: int, values: int) -> None:
    numbers = context.process.get(f"{count}i", options) if count else ()
    for number, value in zip(numbers, context.process.words(values, count), strict=True):
        if number in _LOGS:
            context.process.put_if_wanted("x", value)


@serves("cuModuleUnload *LibraryUnload", always=True)
def unload(context: Context, module: CodeModule) -> None:
    for thing in (module, *module.functions.values()):
        context.drop(thing)
    for allocation in module.loaded.allocations:
        context.device.free(allocation, calling_line())


@serves("cuModuleGetFunction *LibraryGetKernel")
def get_function(context: Context, target: int, module: CodeModule, name: int) -> None:
    if (function := module.function(context.process.string(name))) is None:
        raise CallRefusal(Status.NOT_FOUND)
    context.hand_out(target, function)


@serves("cuModuleGetGlobal *LibraryGetGlobal *LibraryGetManaged")
def get_variable(context: Context, address: int, size: int, module: CodeModule, name: int) -> None:
    if (variable := module.loaded.variable(context.process.string(name))) is None:
        raise CallRefusal(Status.NOT_FOUND)
    context.process.put_if_wanted("Q", address, variable.address)
    context.process.put_if_wanted("Q", size, variable.size)


@serves("cuLibraryGetModule")
def module_of_library(context: Context, target: int, module: CodeModule) -> None:
    context.process.put("Q", target, module.handle)


@serves("cuModuleGetFunctionCount *LibraryGetKernelCount")
def count_functions(context: Context, target: int, module: CodeModule) -> None:
    context.process.put("I", target, len(module.loaded.entries))


@serves("cuModuleEnumerateFunctions *LibraryEnumerateKernels")
def list_functions(context: Context, target: int, count: UInt, module: CodeModule) -> None:
    for index, entry in enumerate(module.loaded.entries[:count]):
        function = module.function(entry)
        assert function
        context.hand_out(target + 8 * index, function)


@serves("cuLinkCreate")
def create_linker(context: Context, count: UInt, options: int, values: int, target: int) -> None:
    _empty_logs(context, count, options, values)
    context.hand_out(target, Linker())


@serves("cuLinkAddData")
def link_image(context: Context, linker: Linker, kind: Int, image: int, size: int) -> None:
    content = context.process.read(image, size)
    is_binary = content.startswith((images.FATBIN_MAGIC, images.ELF_MAGIC))
    _link(linker, kind, code_in(content if is_binary else content.partition(b"\0")[0]))


@serves("cuLinkAddFile")
def link_file(context: Context, linker: Linker, kind: Int, name: int) -> None:
    _link(linker, kind, [] if kind == _LIBRARY_INPUT else _code_in_file(context, name))


def _link(linker: Linker, kind: int, codes: list[images.Code]) -> None:
    """A library is left out, so a call into it is found unsupported if a kernel makes one."""
    if not codes and kind != _LIBRARY_INPUT:
        raise Lack("the checker can link only PTX", images.REBUILD)
    linker.codes += codes


@serves("cuLinkComplete")
def complete_link(context: Context, linker: Linker, image: int, size: int) -> None:
    """The image is the modules' PTX, one after another."""
    joined = images.SEPARATOR.join(code.ptx for code in linker.codes).encode()
    context.process.put_if_wanted("Q", image, context.process.lasting(joined))
    context.process.put_if_wanted("Q", size, len(joined) + 1)


@serves("cuLinkDestroy")
def destroy_linker(context: Context, linker: Linker) -> None:
    context.drop(linker)


@serves("redlab_nvrtc_source", always=True)
def note_source(context: Context, program: int, source: int, name: int) -> None:
    called = context.process.string(name) if name else ""
    context.nvrtc_sources[program] = called or "default_program", context.process.string(source)


@serves("redlab_nvrtc_output", always=True)
def note_output(context: Context, program: int, image: int, ptx: int) -> None:
    name, source = context.nvrtc_sources.get(program, ("", ""))
    code = images.Code(context.process.string(ptx), None, name, source)
    images.remember(context.registry.image_at(image), code)
