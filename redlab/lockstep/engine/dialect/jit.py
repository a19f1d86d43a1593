"""Compile annotated functions, each for the one signature that it declares."""

import ctypes
import functools
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeVar, cast, get_type_hints

from llvmlite import ir
from numba.core import codegen, compiler, registry, types
from numba.core.typing import templates

from redlab.lockstep.engine.dialect import IS_DEBUG
from redlab.lockstep.engine.dialect.debugging import show
from redlab.lockstep.engine.dialect.pointers import Pointer, numba_type
from redlab.lockstep.engine.dialect.primitives import address, pointer_to

F = TypeVar("F", bound=Callable[..., Any])

OPTIONS = {"nopython": True, "nogil": True, "_nrt": False, "error_model": "numpy"}
_INTERNAL = {**OPTIONS, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def signature_of(function: Callable[..., Any]) -> Any:
    hints = get_type_hints(function, include_extras=True)
    result = numba_type(hints.pop("return"))
    return templates.signature(result, *map(numba_type, hints.values()))


def _leave_results_unset(function: Any) -> None:
    """Remove the stores by which Numba, on entering a function, zeroes two slots for each call.

    The callee fills whichever slot is read, so the stores are wasted, and they add up in a long
    switch.
    """
    slots = {
        id(slot)
        for block in function.blocks
        for call in block.instructions
        if isinstance(call, ir.CallInstr) and len(call.args) > 1
        if isinstance(call.args[1], ir.AllocaInstr) and call.args[1].name.startswith("excinfo")
        for slot in call.args[:2]
    }
    for block in function.blocks:
        block.instructions = [
            step
            for step in block.instructions
            if not (isinstance(step, ir.StoreInstr) and id(step.operands[1]) in slots)
        ]


class _Part(codegen.JITCodeLibrary):
    """Code that is only ever linked into the entry function.

    Numba would optimise it and generate machine code for it again in each caller, all the way up.
    """

    def add_ir_module(self, module: Any) -> None:
        # Left to itself, LLVM would fold the engine into one function and take minutes over it.
        for function in module.functions:
            if not function.is_declaration and "alwaysinline" not in function.attributes:
                function.attributes.add("noinline")
            _leave_results_unset(function)
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        # With no machine code, there is no place to store the function's environment either.
        return SimpleNamespace(set_env=lambda *_: None) if self._finalized else self._codegen


class _PartCompiler(compiler.Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _Part(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class _Declared(registry.CPUDispatcher):
    """A function that compiles when a caller first needs it, so a cached engine compiles nothing."""

    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        function.__globals__.setdefault("print", show)
        super().__init__(function, targetoptions=_INTERNAL | options, pipeline_class=_PartCompiler)

    def result(self) -> Any:
        if self._can_compile:
            self.compile(signature_of(self.py_func))
            self.disable_compile()
        return next(iter(self.overloads.values()))

    def get_call_template(self, args: Any, keywords: Any) -> Any:
        self.result()
        return super().get_call_template(args, keywords)

    def __call__(self, *args: Any) -> Any:
        """Call the function from a test.

        A pointer goes in as a ctypes object or an address, and comes out as an address.
        """
        is_object = (ctypes.Structure, ctypes.Array)
        return self._wrapper(
            *(ctypes.addressof(a) if isinstance(a, is_object) else a for a in args)
        )

    @functools.cached_property
    def _wrapper(self) -> Any:
        signature = signature_of(self.py_func)
        scope: dict[str, Any] = {"function": self, "address": address, "__name__": __name__}
        names = [f"a{index}" for index in range(len(signature.args))]
        passed = list(names)
        outer = list(signature.args)
        for index, kind in enumerate(signature.args):
            if isinstance(kind, Pointer):
                scope[f"cast{index}"] = pointer_to(kind)
                passed[index] = f"cast{index}(a{index})"
                outer[index] = types.int64
        call = f"function({', '.join(passed)})"
        result = f"address({call})" if isinstance(signature.return_type, Pointer) else call
        # Numba compiles only functions whose parameters are spelt out.
        wrapper = eval(f"lambda {', '.join(names)}: {result}", scope)
        return registry.CPUDispatcher(wrapper, targetoptions=dict(OPTIONS)).compile(tuple(outer))


def compiled(function: F) -> F:
    """Make a function part of the engine. It is compiled once, for the types that it declares."""
    return cast(F, _Declared(function, forceinline=False))


def inlined(function: F) -> F:
    """Make a small function part of the engine, and copy its code into each caller."""
    return cast(F, _Declared(function, forceinline=not IS_DEBUG))
