"""Parse the statements of a PTX module."""

import itertools
import re

from redlab._support.garbage import collector_paused
from redlab.ptx import shortcuts
from redlab.ptx.constants import WARP_SIZE_NAME, parse_integer, require_depth
from redlab.ptx.declarations import SPACES, at_declaration, parse_declaration
from redlab.ptx.locations import LineTable
from redlab.ptx.operand_parser import parse_operand
from redlab.ptx.scopes import NameScope
from redlab.ptx.syntax import (
    TYPE_BITS,
    FunctionName,
    Label,
    Module,
    Number,
    Operand,
    PtxFunction,
    PtxInstruction,
    PtxLocation,
    PtxRegister,
    Variable,
)
from redlab.ptx.tokens import END, Tokens

_LINKAGES = frozenset({".visible", ".extern", ".weak", ".common"})


@collector_paused()
def parse(text: str, file: str = "<ptx>") -> Module:
    """Parse a module. Malformed text raises PtxError with its line, but opcodes are not judged."""
    return _Parser(Tokens(text, file)).module()


class _Parser:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._module = Module()
        self._lines = LineTable()
        self._scope_numbers = itertools.count()
        self._top = self._new_scope(None)
        # Names may be used before they are declared, so they are resolved at the end.
        # The string has an instruction's operands, if a shortcut read it.
        self._instructions: list[tuple[PtxInstruction, NameScope, int | None, str]] = []
        self._variables: list[tuple[Variable, NameScope, PtxLocation]] = []
        self._tables: list[tuple[PtxFunction, Label, NameScope, PtxLocation]] = []
        self._aliases: dict[str, FunctionName] = {}

    def module(self) -> Module:
        while self._tokens.peek() is not END:
            self._top_level_statement()
        self._resolve_names()
        return self._module

    def _new_scope(self, parent: NameScope | None) -> NameScope:
        return NameScope(next(self._scope_numbers), parent)

    def _resolve_names(self) -> None:
        locations = self._lines.locations()
        self._top.names.update(self._aliases)
        for instruction, scope, mark, text in self._instructions:
            at = instruction.position
            if text:
                instruction.operands = shortcuts.resolve_operands(text, scope, at)
            else:
                instruction.operands = tuple(scope.resolve(o, at) for o in instruction.operands)
            instruction.guard = instruction.guard and scope.resolve(instruction.guard, at)
            instruction.location = None if mark is None else locations[mark]
        for variable, scope, at in self._variables:
            variable.initial = [
                value if isinstance(value, Number) else scope.resolve(value, at)
                for value in variable.initial
            ]
        for function, label, scope, at in self._tables:
            targets = function.branch_tables[label]
            function.branch_tables[label] = tuple(scope.resolve(item, at) for item in targets)

    def _top_level_statement(self) -> None:
        tokens = self._tokens
        external = False
        while tokens.peek() in _LINKAGES:
            external |= tokens.take() == ".extern"
        if tokens.peek() in (".entry", ".func"):
            self._function()
        elif at_declaration(tokens):
            self._module.variables.update({v.name: v for v in self._declare(self._top, external)})
        elif not self._directive():
            raise tokens.expected("a directive such as .entry")

    def _directive(self) -> bool:
        tokens = self._tokens
        if tokens.accept(".file"):
            self._lines.parse_file(tokens)
        elif tokens.accept(".loc"):
            self._lines.parse_loc(tokens)
        elif tokens.accept(".version"):
            if not (version := re.fullmatch(r"(\d{1,20})\.(\d{1,20})", tokens.peek())):
                raise tokens.expected("a version such as 8.5")
            tokens.take()
            self._module.version = int(version[1]), int(version[2])
        elif tokens.accept(".target"):
            names = [tokens.name()]
            while tokens.accept(","):
                names.append(tokens.name())
            architectures = (name for name in names if name.startswith(("sm_", "compute_")))
            self._module.is_debug = "debug" in names
            self._module.target = next(architectures, self._module.target)
        elif tokens.accept(".address_size"):
            if parse_integer(tokens) != 64:
                raise tokens.error("only .address_size 64 is supported")
        elif tokens.accept(".alias"):
            alias = tokens.name()
            tokens.expect(",")
            self._aliases[alias] = FunctionName(tokens.name())
            tokens.expect(";")
        elif tokens.accept(".pragma"):
            tokens.skip_past(";")
        else:
            return False
        return True

    def _declare(self, scope: NameScope, external: bool = False) -> list[Variable]:
        position = self._tokens.position
        declared = parse_declaration(self._tokens, scope, external=external)
        self._tokens.expect(";")
        variables = [item for item in declared if isinstance(item, Variable)]
        self._variables += [(variable, scope, position) for variable in variables]
        return variables

    def _function(self) -> None:
        tokens = self._tokens
        function, scope = self._header()
        if tokens.accept(";"):
            return
        if function.name in self._module.functions:
            raise tokens.error(f"{function.name} is defined twice")
        tokens.expect("{")
        self._lines.current = None
        self._block(function, scope, 0)
        self._module.functions[function.name] = function

    def _header(self) -> tuple[PtxFunction, NameScope]:
        tokens = self._tokens
        position = tokens.position
        is_entry = tokens.take() == ".entry"
        if tokens.accept(".attribute"):
            tokens.skip_parentheses()
        scope = self._new_scope(self._top)
        results = self._parameters(scope)
        name = tokens.name()
        function = PtxFunction(name, is_entry, self._parameters(scope), results, position)
        self._top.names[name] = FunctionName(name)
        self._attributes(function)
        return function, scope

    def _parameters(self, scope: NameScope) -> list[Variable | PtxRegister]:
        parameters: list[Variable | PtxRegister] = []
        if self._tokens.accept("("):
            while not self._tokens.accept(")"):
                if parameters:
                    self._tokens.expect(",")
                parameters += parse_declaration(self._tokens, scope, single=True)
        return parameters

    def _attributes(self, function: PtxFunction) -> None:
        tokens = self._tokens
        while tokens.peek().startswith(".") and tokens.peek() not in SPACES:
            if self._directive():
                continue
            attribute = tokens.take()
            numbers = []
            while tokens.peek()[0].isdigit() or tokens.peek() == WARP_SIZE_NAME:
                numbers.append(parse_integer(tokens))
                tokens.accept(",")
            dimensions = (*numbers, 1, 1, 1)[:3]
            match attribute:
                case ".reqntid":
                    function.required_block = dimensions
                case ".maxntid":
                    function.max_block = dimensions
                case ".reqnctapercluster":
                    function.required_cluster = dimensions
                case ".maxnreg":
                    function.max_registers = dimensions[0]
                case ".maxclusterrank":
                    function.max_cluster_blocks = dimensions[0]
                case ".explicitcluster":
                    function.has_explicit_cluster = True
                case ".blocksareclusters":
                    function.grid_counts_clusters = True

    def _block(self, function: PtxFunction, scope: NameScope, depth: int) -> None:
        tokens = self._tokens
        require_depth(tokens, depth)
        while True:
            self._usual_statements(function, scope)
            if tokens.accept("}"):
                return
            if tokens.accept("{"):
                self._block(function, self._new_scope(scope), depth + 1)
            elif self._at_function_declaration():
                tokens.accept(".extern")
                self._header()
                tokens.expect(";")
            elif at_declaration(tokens):
                function.variables += self._declare(scope)
            elif tokens.accept(".extern"):
                function.variables += self._declare(scope, external=True)
            elif tokens.at_name() and tokens.peek_second() == ":":
                self._label(function, scope)
            elif not (tokens.accept(";") or self._directive()):
                function.body.append(self._instruction(scope))

    def _at_function_declaration(self) -> bool:
        tokens = self._tokens
        keyword = tokens.peek_second() if tokens.peek() == ".extern" else tokens.peek()
        return keyword == ".func"

    def _usual_statements(self, function: PtxFunction, scope: NameScope) -> None:
        """Parse as many statements in a row as `shortcuts.STATEMENT` matches."""
        file = self._tokens.file
        lines = self._lines
        for match, line in self._tokens.matches(shortcuts.STATEMENT):
            _, guard, mnemonic, _, operands, kind, name, place, inlined_at = match.groups()
            if mnemonic:
                opcode, modifiers = shortcuts.split_mnemonic(mnemonic)
                predicate = shortcuts.guard(guard) if guard else None
                instruction = PtxInstruction(
                    opcode, modifiers, (), predicate, PtxLocation(file, line)
                )
                function.body.append(instruction)
                self._instructions.append((instruction, scope, lines.current, operands))
            elif name:
                size = TYPE_BITS[kind] // 8
                variable = Variable(name, "param", kind, size, size)
                scope.names[name] = variable
                function.variables.append(variable)
            else:
                caller = lines.mark_of(shortcuts.place(inlined_at)) if inlined_at else None
                lines.move_to(shortcuts.place(place), caller)

    def _label(self, function: PtxFunction, scope: NameScope) -> None:
        tokens = self._tokens
        label = Label(tokens.peek(), scope.number)
        if label.name in scope.names:
            raise tokens.error(f"{label.name} is declared twice")
        scope.names[label.name] = label
        tokens.skip_past(":")
        if tokens.accept(".branchtargets"):
            self._tables.append((function, label, scope, tokens.position))
            function.branch_tables[label] = self._operands(lists=False)
        elif tokens.peek() in (".callprototype", ".calltargets"):
            tokens.skip_past(";")
        else:
            function.body.append(label)

    def _instruction(self, scope: NameScope) -> PtxInstruction:
        tokens = self._tokens
        position = tokens.position
        guard = parse_operand(tokens) if tokens.accept("@") else None
        if not (tokens.at_name() and tokens.peek()[0].isalpha()):
            raise tokens.expected("an instruction or '}'")
        opcode, *modifiers = tokens.take().split(".")
        while tokens.peek().startswith("."):
            modifiers.append(tokens.take()[1:])
        operands = self._operands(lists=opcode == "call")
        instruction = PtxInstruction(opcode, tuple(modifiers), operands, guard, position)
        self._instructions.append((instruction, scope, self._lines.current, ""))
        return instruction

    def _operands(self, *, lists: bool) -> tuple[Operand, ...]:
        operands: list[Operand] = []
        while not self._tokens.accept(";"):
            if operands and not self._tokens.accept(","):
                raise self._tokens.expected("',' or ';'")
            operands.append(parse_operand(self._tokens, lists=lists))
        return tuple(operands)
