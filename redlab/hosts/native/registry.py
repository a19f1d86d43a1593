"""A program's device code: what it registers with the runtime at its start, and the modules loaded from it."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from redlab._support.source_text import SourceText
from redlab.compilers.nvidia.assembler import check_syntax
from redlab.compilers.programs import images
from redlab.errors import PtxError
from redlab.hosts.native.handles import CudaFunction, Handled
from redlab.hosts.native.process import Process
from redlab.hosts.native.status_codes import CallRefusal, Lack, Status
from redlab.model.global_memory import Allocation
from redlab.runtime import sessions
from redlab.runtime.modules import LoadedModule

_LINKED = 2  # the version of a __fatBinC_Wrapper_t that lists relocatable fatbins
_WRAPPER_MAGIC = 0x466243B1
_FILE = re.compile(r'(?m)^\s*\.file\s+\d+\s+"([^"\n]*)"')


@dataclass(eq=False)
class CodeModule(Handled):
    NOUN = "module"

    loaded: LoadedModule
    functions: dict[str, CudaFunction] = field(default_factory=dict)

    def function(self, entry: str) -> CudaFunction | None:
        if entry not in self.functions and (kernel := self.loaded.kernel(entry)):
            self.functions[entry] = CudaFunction(kernel, self.handle)
        return self.functions.get(entry)


class Registry:
    def __init__(self, process: Process) -> None:
        self._process = process
        # By the host's address for each: the address of its fatbin's wrapper, and its symbol
        self.functions: dict[int, tuple[int, str]] = {}
        self.variables: dict[int, tuple[int, str]] = {}
        self.managed: dict[int, list[tuple[int, str]]] = {}  # by wrapper: where each pointer goes
        self._modules: dict[
            int, CodeModule
        ] = {}  # by wrapper. Each is loaded when it is first needed

    def inherit(self, parent: "Registry") -> None:
        self.functions |= parent.functions
        self.variables |= parent.variables
        self.managed |= parent.managed

    @property
    def modules(self) -> list[CodeModule]:
        return list(self._modules.values())

    def module(self, wrapper: int) -> CodeModule:
        if wrapper not in self._modules:
            module = self.load(self.code_at(wrapper))
            self._modules[wrapper] = module
            for pointer, name in self.managed.get(wrapper, ()):
                if variable := module.loaded.variable(name):
                    self._process.put("Q", pointer, variable.address)
                    self.variables[variable.address] = wrapper, name
        return self._modules[wrapper]

    def forget(self, wrapper: int) -> None:
        """Forget a library that is unloaded, since another may come to lie at its addresses."""
        self._modules.pop(wrapper, None)
        self.managed.pop(wrapper, None)

    def function(self, address: int) -> CudaFunction | None:
        if address not in self.functions:
            return None
        wrapper, entry = self.functions[address]
        return self.module(wrapper).function(entry)

    def host_address(self, function: CudaFunction) -> int:
        """The address by which the runtime knows a kernel, or 0."""
        for address, (wrapper, entry) in self.functions.items():
            if wrapper in self._modules and self._modules[wrapper].functions.get(entry) is function:
                return address
        return 0

    def variable(self, address: int) -> Allocation:
        if address in self.variables:
            wrapper, name = self.variables[address]
            if variable := self.module(wrapper).loaded.variable(name):
                return variable
        raise CallRefusal(
            Status.INVALID_SYMBOL, "the symbol is no __device__ or __constant__ variable"
        )

    def code_at(self, address: int) -> list[images.Code]:
        """The PTX of an image in the program's memory, or of the wrapper around one."""
        process = self._process
        if process.get("I", address) != (_WRAPPER_MAGIC,):
            return code_in(self.image_at(address))
        _, version, fatbin, listed = process.get("iiQQ", address)
        if version != _LINKED:
            return code_in(self.image_at(fatbin))
        codes: list[images.Code] = []
        while fatbin := process.get("Q", listed)[0]:
            codes += code_in(self.image_at(fatbin))
            listed += 8
        # NVIDIA's runtime for launches from the device needs the driver's help. Its calls stay unsupported.
        return [code for code in codes if "cudaCDP2GetLastError(" not in _definitions(code.ptx)]

    def image_at(self, address: int) -> bytes:
        size = images.binary_size(lambda count: self._process.read(address, count))
        if size is None:
            return self._process.bytes_until_zero(address)
        return self._process.read(address, size)

    def load(self, codes: Sequence[images.Code]) -> CodeModule:
        if not codes:
            raise Lack(
                "the program's device code is only machine code, and the checker needs PTX",
                images.REBUILD,
                Status.NO_KERNEL_IMAGE,
            )
        codes = list(map(self._process.with_source_lines, codes))
        sources = tuple(SourceText(_name_of(code), code.ptx) for code in codes)
        if not all(code.is_checked for code in codes):
            if refusal := check_syntax(sources, sessions.current_gpu()).refusal:
                raise CallRefusal(Status.INVALID_PTX, refusal.partition("\n")[0])
        limit = min(filter(None, (code.max_registers for code in codes)), default=None)
        try:
            loaded = LoadedModule(
                self._process.device.memory,
                sources,
                self._allocate_managed,
                limit,
                [each for code in codes for each in _inputs_of(code)],
            )
        except PtxError as error:
            raise Lack(f"the checker cannot read the program's PTX: {error}") from None
        return CodeModule(loaded)

    def _allocate_managed(self, size: int) -> Allocation:
        allocation = self._process.allocate_shared(size, is_managed=True)
        allocation.data[:] = 0
        return allocation


def code_in(image: bytes) -> list[images.Code]:
    return images.code_in(image, sessions.current_gpu().architecture)


def _definitions(ptx: str) -> str:
    """The headings of the functions that a module defines for others."""
    return "".join(re.findall(r"(?m)^\.visible \.func.*", ptx))


def _name_of(code: images.Code) -> str:
    named = _FILE.search(code.ptx)
    return f"{os.path.basename(named[1])}.ptx" if named else "module.ptx"


def _inputs_of(code: images.Code) -> list[SourceText]:
    """NVRTC's source, under the name that the PTX has for it."""
    name = os.path.basename(code.source_name)
    files = (file for file in _FILE.findall(code.ptx) if os.path.basename(file) == name)
    return [SourceText(file, code.source) for file in files if code.source]
