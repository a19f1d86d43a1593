"""The generators of kernels, and the compiler that each needs."""

import functools
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any, ClassVar, Protocol

from redlab.campaign import (
    loop_specs,
    openmp_specs,
    specs,
    through_c,
    through_fortran,
    through_mlir,
    through_numba,
    through_rocdl,
    through_scf,
)
from redlab.campaign.results import FIRST_GENERATOR
from redlab.compilers.builds import Build, find_build
from redlab.compilers.mlir.front_end import find_mlir_opt, mlir_version
from redlab.compilers.openmp.device_runtime import named_runtime, require_runtime
from redlab.compilers.openmp.toolchain import find_compiler
from redlab.errors import CompileError
from redlab.model.typed_input import parse_name


class AnySpec(Protocol):
    """What decides a kernel and its launch: a frozen dataclass whose fields JSON can hold."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    @property
    def subject(self) -> str:
        """The operation under test, with which the names of causes begin."""

    @property
    def size(self) -> int:
        """Roughly how many threads the launch has."""

    @property
    def traits(self) -> tuple[str, ...]:
        """The ways in which the kernel differs from the generator's plainest, other than size."""

    def simpler(self) -> Iterator["AnySpec"]:
        """Variants to try when shrinking, the boldest first."""


@dataclass(frozen=True)
class Generator:
    """A family of kernels: how to draw a spec, write it as source, and find its compiler."""

    generate: Callable[[int, int], AnySpec]  # from a seed and an index, and nothing else
    spec_type: type
    language: ModuleType  # has SUFFIX, COMMENT, source(spec) and run(spec, tool)
    find_tool: Callable[[Build | None], tuple[str, str]]  # its description and its path


def _mlir_opt(build: Build | None) -> tuple[str, str]:
    tool = build.tool("mlir-opt") if build else find_mlir_opt()
    return f"live MLIR ({mlir_version(tool)})", tool


def _openmp(name: str, language: ModuleType, front_end: str) -> Generator:
    def find_tool(build: Build | None) -> tuple[str, str]:
        compiler = find_compiler(front_end, build.tool(front_end) if build else None)
        # Without a runtime of its version, every kernel would count as refused.
        if not (compiler.has_runtime or named_runtime()):
            raise CompileError(f"there is no OpenMP device runtime for {compiler}")
        require_runtime(compiler.bin_folder)
        return str(compiler), str(compiler.path)

    generate = functools.partial(openmp_specs.generate, name)
    return Generator(generate, openmp_specs.OpenMPSpec, language, find_tool)


GENERATORS = {
    FIRST_GENERATOR: Generator(specs.generate, specs.Spec, through_mlir, _mlir_opt),
    "rocdl": Generator(specs.generate_block_reduction, specs.Spec, through_rocdl, _mlir_opt),
    "scf": Generator(loop_specs.generate, loop_specs.LoopSpec, through_scf, _mlir_opt),
    "c": _openmp("c", through_c, "clang"),
    "fortran": _openmp("fortran", through_fortran, "flang"),
}
OTHER_GENERATORS = tuple(name for name in GENERATORS if name != FIRST_GENERATOR)


@dataclass(frozen=True)
class CampaignCompiler:
    """The compiler that a campaign tests, and the generator that feeds it."""

    description: str
    tool: str | None  # None for our Numba lowerings
    generator: str = FIRST_GENERATOR

    @property
    def language(self) -> ModuleType:
        return GENERATORS[self.generator].language if self.tool else through_numba

    def generate(self, seed: int, index: int) -> AnySpec:
        return GENERATORS[self.generator].generate(seed, index)


def is_path(compiler: object) -> bool:
    """Whether `compiler` is a path or a tool's name, as in mlir-opt-22, and not a word like "auto".

    The word "mlir" is no path, even if there is a folder of that name.
    """
    if isinstance(compiler, str):
        return bool(re.search(r"[/~]|-\w", compiler))
    return isinstance(compiler, os.PathLike)


def choose_compiler(name: Any, generator: str = FIRST_GENERATOR) -> CampaignCompiler:
    """Find a generator's compiler. `name` is "auto", "mlir", "numba", or the path of an LLVM build.

    Only the first generator has Numba models, which "auto" takes if there is no mlir-opt. In every
    other case a missing compiler is a CompileError.
    """
    generator = parse_name(generator, "generator", GENERATORS)
    find_tool = GENERATORS[generator].find_tool
    has_models = generator == FIRST_GENERATOR
    if is_path(name):
        return CampaignCompiler(*find_tool(find_build(name)), generator)
    name = parse_name(name or "auto", "compiler", ("auto", "mlir", "numba"))
    is_usable = {"auto": True, "numba": has_models, "mlir": find_tool is _mlir_opt}
    if not is_usable[name]:
        raise CompileError(f"the generator {generator} cannot use the compiler {name}")
    try:
        if name != "numba":
            return CampaignCompiler(*find_tool(None), generator)
    except CompileError:
        if name == "mlir" or not has_models:
            raise
    return CampaignCompiler("redlab's Numba models of the MLIR lowerings", None)
