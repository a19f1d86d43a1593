"""LLVM's instruction builder, with what the translator and the primitives need besides."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

from llvmlite import ir

from redlab.lockstep.engine.dialect import IS_DEBUG
from redlab.lockstep.engine.dialect.callables import DialectFunction
from redlab.lockstep.engine.dialect.value_kinds import (
    BIT,
    BYTE_POINTER,
    DOUBLE,
    FLOAT,
    INT64,
    Float32,
    Kind,
    Pointer,
    Value,
    llvm_type,
    name_of,
)

# The variable in which a debug build leaves "Error: message", as it returns from every function
FAILURE = "redlab_failure"


class CodeUnit:
    """One LLVM module, and the functions that have been called in it but not yet translated."""

    def __init__(self) -> None:
        self.module = ir.Module()
        self.pending: list[DialectFunction] = []
        self.failure = ir.GlobalVariable(self.module, BYTE_POINTER, FAILURE)
        self.failure.initializer = BYTE_POINTER(None)
        self._declared: dict[DialectFunction, Any] = {}
        self._tags: dict[str, Any] = {}
        self._constants: dict[str, Any] = {}

    def declared(self, function: DialectFunction) -> Any:
        if function not in self._declared:
            signature = function.signature
            kind = ir.FunctionType(llvm_type(signature.result), map(llvm_type, signature.kinds))
            name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
            declared = ir.Function(self.module, kind, self.module.get_unique_name(name))
            declared.linkage = "internal"
            declared.attributes.add("nounwind")
            # Left to itself, LLVM would fold much of the engine into one function, and slowly.
            declared.attributes.add("alwaysinline" if function.is_inlined else "noinline")
            self._declared[function] = declared
            self.pending.append(function)
        return self._declared[function]

    def alias_tag(self, name: str) -> Any:
        """Metadata which tells LLVM that accesses under different names never overlap."""
        if name not in self._tags:
            root = self.module.add_metadata(["redlab"])
            kind = self.module.add_metadata([name, root, INT64(0)])
            self._tags[name] = self.module.add_metadata([kind, kind, INT64(0)])
        return self._tags[name]

    def constant(self, array: Any) -> Any:
        """A pointer to a read-only array."""
        if str(array) not in self._constants:
            variable = ir.GlobalVariable(self.module, array.type, f"array{len(self._constants)}")
            variable.linkage = "private"
            variable.global_constant = True
            variable.initializer = array
            self._constants[str(array)] = variable.bitcast(array.type.element.as_pointer())
        return self._constants[str(array)]

    def text(self, text: str) -> Any:
        content = bytearray(text.encode() + b"\0")
        return self.constant(ir.ArrayType(ir.IntType(8), len(content))(content))


class CodeBuilder(ir.IRBuilder):
    def __init__(self, unit: CodeUnit, function: Any) -> None:
        self.unit = unit
        self._variables = ir.IRBuilder(function.append_basic_block())
        body = function.append_basic_block()
        self._variables.position_before(self._variables.branch(body))
        super().__init__(body)

    def variable(self, first: Any) -> Any:
        """A place on the stack that is given a first value here, and holds zero until then."""
        place = self._variables.alloca(first.type)
        self._variables.store(first.type(None), place)
        self.store(first, place)
        return place

    def load_item(self, place: Any, align: int, tag: str = "item") -> Any:
        """Load from an array, or from the field of a struct that `tag` names."""
        loaded = self.load(place, align=align)
        loaded.set_metadata("tbaa", self.unit.alias_tag(tag))
        return loaded

    def store_item(self, value: Any, place: Any, align: int, tag: str = "item") -> Any:
        stored = self.store(value, place, align)
        stored.set_metadata("tbaa", self.unit.alias_tag(tag))
        return stored

    def call_named(self, name: str, result: Any, *args: Any) -> Any:
        """Call an intrinsic of LLVM, or a function of the C library."""
        if name not in self.module.globals:
            ir.Function(self.module, ir.FunctionType(result, [arg.type for arg in args]), name)
        return self.call(self.module.globals[name], args)

    def call_dialect(self, function: DialectFunction, args: Sequence[Any]) -> Any:
        result = self.call(self.unit.declared(function), args)
        if IS_DEBUG:
            failure = self.load(self.unit.failure)
            with self.if_then(self.icmp_unsigned("!=", failure, BYTE_POINTER(None)), likely=False):
                self.return_zero()
        return result

    def return_zero(self) -> None:
        result = self.function.function_type.return_type
        if isinstance(result, ir.VoidType):
            self.ret_void()
        else:
            self.ret(result(None))

    def fail_unless(self, holds: Any, error: type, problem: str) -> None:
        with self.if_then(self.not_(holds), likely=False):
            message = f"{error.__name__}: {self.function.name}: {problem}"
            self.store(self.unit.text(message), self.unit.failure)
            self.return_zero()

    @contextlib.contextmanager
    def repeating(self, count: Any) -> Iterator[Any]:
        """A loop that yields its index. It runs at least once."""
        before = self.block
        body = self.append_basic_block()
        self.branch(body)
        self.position_at_end(body)
        index = self.phi(INT64)
        index.add_incoming(INT64(0), before)
        yield index
        following = self.add(index, INT64(1), flags=["nsw"])
        index.add_incoming(following, self.block)
        after = self.append_basic_block()
        self.cbranch(self.icmp_signed("<", following, count), body, after)
        self.position_at_end(after)

    def truth(self, value: Value) -> Any:
        if value.kind is bool:
            return value.llvm
        if value.kind is int:
            return self.icmp_signed("!=", value.llvm, INT64(0))
        if value.kind in (float, Float32):
            return self.fcmp_unordered("!=", value.llvm, value.llvm.type(0))
        raise TypeError(f"a value of kind {name_of(value.kind)} is neither true nor false")

    def converted(self, value: Value, kind: Kind) -> Any:
        """A value in another kind. A float becomes no integer, and a pointer no other kind."""
        given = value.kind
        if given == kind or (kind is Pointer and isinstance(given, Pointer)):
            return value.llvm
        if (given, kind) == (bool, int):
            return self.zext(value.llvm, INT64)
        if (given, kind) == (int, bool):
            return self.truth(value)
        if given in (bool, int) and kind is float:
            return (self.uitofp if value.llvm.type == BIT else self.sitofp)(value.llvm, DOUBLE)
        if (given, kind) == (Float32, float):
            return self.fpext(value.llvm, DOUBLE)
        if (given, kind) == (float, Float32):
            return self.fptrunc(value.llvm, FLOAT)
        raise TypeError(f"{name_of(kind)} is needed, not {name_of(given)}")
