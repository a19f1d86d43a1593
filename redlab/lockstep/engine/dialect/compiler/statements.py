"""Translate a function's statements. A variable keeps the kind of its first value."""

import ast
import functools
import linecache
from collections.abc import Callable, Sequence
from typing import Any

from redlab.lockstep.engine.dialect.callables import DialectFunction
from redlab.lockstep.engine.dialect.compiler.expressions import Expressions
from redlab.lockstep.engine.dialect.compiler.python_operators import binary
from redlab.lockstep.engine.dialect.ir_builder import CodeBuilder, CodeUnit
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.dialect.pointers import get_item, get_member, set_item, set_member
from redlab.lockstep.engine.dialect.value_kinds import BIT, INT64, Value, name_of


def translate(unit: CodeUnit, function: DialectFunction) -> None:
    """Give a function that the unit has declared its body."""
    code = function.source.__code__
    _Statements(unit, function).translate(_definitions(code.co_filename)[code.co_firstlineno])


@functools.cache
def _definitions(file: str) -> dict[int, ast.FunctionDef]:
    """The functions of a file, by the line of their first decorator."""
    nodes = ast.walk(ast.parse("".join(linecache.getlines(file))))
    functions = (node for node in nodes if isinstance(node, ast.FunctionDef))
    return {(f.decorator_list[0] if f.decorator_list else f).lineno: f for f in functions}


class _Statements:
    def __init__(self, unit: CodeUnit, function: DialectFunction) -> None:
        self._function = function
        self._builder = CodeBuilder(unit, unit.declared(function))
        self._expressions = Expressions(self._builder, function.source)
        self._loops: list[tuple[Any, Any]] = []  # where `continue` and `break` go
        self._line = 0

    def translate(self, definition: ast.FunctionDef) -> None:
        builder = self._builder
        parameters = self._function.signature.parameters
        for (name, kind), given in zip(parameters.items(), builder.function.args, strict=True):
            self._assign(name, Value(kind, given))
        try:
            self._block(definition.body)
        except TypeError as error:
            file = self._function.source.__code__.co_filename
            raise TypeError(f"{file}:{self._line}: {error}") from None
        if not builder.block.is_terminated:
            builder.return_zero()

    def _block(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            self._line = statement.lineno
            self._statement(statement)

    def _go_to(self, block: Any) -> None:
        if not self._builder.block.is_terminated:
            self._builder.branch(block)

    def _statement(self, node: ast.stmt) -> None:
        builder = self._builder
        evaluate = self._expressions.value
        match node:
            case ast.Pass():
                pass
            case ast.Expr(value):
                evaluate(value)
            case ast.Assign([target], value):
                result = evaluate(value)
                self._place(target)[1](result)
            case ast.AugAssign(target, operator, value):
                read, write = self._place(target)
                write(binary(builder, type(operator), read(), evaluate(value)))
            case ast.Return(None):
                builder.ret_void()
            case ast.Return(ast.expr() as value):
                builder.ret(builder.converted(evaluate(value), self._function.signature.result))
            case ast.If(test, body, orelse):
                holds = self._expressions.condition(test)
                likely = False if not orelse and self._only_calls_out(body) else None
                with builder.if_else(holds, likely) as (then, otherwise):
                    with then:
                        self._block(body)
                    with otherwise:
                        self._block(orelse)
            case ast.While(test, body, []):
                self._loop(lambda: self._expressions.condition(test), lambda: None, body)
            case ast.For(ast.Name(name), items, body, []):
                self._for(name, items, body)
            case ast.Continue():
                builder.branch(self._loops[-1][0])
            case ast.Break():
                builder.branch(self._loops[-1][1])
            case _:
                raise TypeError(f"the dialect has no such {type(node).__name__}")

    def _only_calls_out(self, body: Sequence[ast.stmt]) -> bool:
        """Whether a branch ends by calling what is not inlined, as the engine's rare cases do."""
        match body[-1]:
            case ast.Expr(ast.Call(callee)):
                function = self._expressions.constant(callee)
                return isinstance(function, DialectFunction) and not function.is_inlined
        return False

    def _assign(self, name: str, value: Value) -> None:
        variables = self._expressions.variables
        if name not in variables:
            variables[name] = Value(value.kind, self._builder.variable(value.llvm))
            return
        kind, place = variables[name]
        if value.kind != kind and (value.kind, kind) != (bool, int):
            raise TypeError(f"{name} holds {name_of(kind)}, not {name_of(value.kind)}")
        self._builder.store(self._builder.converted(value, kind), place)

    def _place(self, target: ast.expr) -> tuple[Callable[[], Value], Callable[[Value], None]]:
        """The functions that read and write what an assignment goes to."""
        builder = self._builder
        expressions = self._expressions
        match target:
            case ast.Name(name):
                return lambda: expressions.value(target), functools.partial(self._assign, name)
            case ast.Attribute(owner, name):
                member = (builder, expressions.value(owner), name)
                return lambda: get_member(*member), functools.partial(set_member, *member)
            case ast.Subscript():
                item = expressions.item(target)
                return lambda: get_item(builder, item), functools.partial(set_item, builder, item)
        raise TypeError(f"a {type(target).__name__} cannot be assigned")

    def _loop(
        self, goes_on: Callable[[], Any], begin_pass: Callable[[], None], body: Sequence[ast.stmt]
    ) -> None:
        builder = self._builder
        head, inside, after = (builder.append_basic_block() for _ in range(3))
        builder.branch(head)
        builder.position_at_end(head)
        builder.cbranch(goes_on(), inside, after)
        builder.position_at_end(inside)
        begin_pass()
        self._loops.append((head, after))
        self._block(body)
        self._loops.pop()
        self._go_to(head)
        builder.position_at_end(after)

    def _for(self, name: str, items: ast.expr, body: Sequence[ast.stmt]) -> None:
        expressions = self._expressions
        builder = self._builder
        if not isinstance(items, ast.Call):
            members = [builder.converted(member, int) for member in expressions.members(items)]
            self._count(name, (INT64(0), INT64(len(members)), INT64(1)), body, members)
            return
        callee = expressions.constant(items.func)
        args = [builder.converted(expressions.value(arg), int) for arg in items.args]
        if callee is each:
            self._visit_bits(name, args[0], body)
        elif callee is range:
            bounds = [INT64(0), *args] if len(args) == 1 else args
            self._count(name, [*bounds, INT64(1)][:3], body)
        else:
            raise TypeError("a loop goes over a range, a tuple or each(mask)")

    def _count(
        self,
        name: str,
        bounds: Sequence[Any],
        body: Sequence[ast.stmt],
        members: Sequence[Any] = (),
    ) -> None:
        """Loop over a range. If there are `members`, its numbers index those."""
        builder = self._builder
        start, stop, step = bounds
        counter = builder.variable(start)

        def goes_on() -> Any:
            index = builder.load(counter)
            return builder.select(
                builder.icmp_signed(">", step, INT64(0)),
                builder.icmp_signed("<", index, stop),
                builder.icmp_signed(">", index, stop),
            )

        def begin_pass() -> None:
            item = index = builder.load(counter)
            builder.store(builder.add(index, step, flags=["nsw"]), counter)
            for number, member in enumerate(members):
                item = builder.select(builder.icmp_signed("==", index, INT64(number)), member, item)
            self._assign(name, Value(int, item))

        self._loop(goes_on, begin_pass, body)

    def _visit_bits(self, name: str, mask: Any, body: Sequence[ast.stmt]) -> None:
        builder = self._builder
        rest = builder.variable(mask)

        def begin_pass() -> None:
            bits = builder.load(rest)
            builder.store(builder.and_(bits, builder.sub(bits, INT64(1))), rest)
            self._assign(name, Value(int, builder.cttz(bits, BIT(1))))

        self._loop(lambda: builder.truth(Value(int, builder.load(rest))), begin_pass, body)
