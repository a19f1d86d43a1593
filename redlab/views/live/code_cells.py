"""A notebook's code cell, and the names that its source reads and sets."""

import ast
import builtins
import difflib
import re
import symtable
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from IPython.core.inputtransformer2 import TransformerManager

_ALWAYS_THERE = frozenset(vars(builtins)) | {"get_ipython", "display"}


@dataclass(frozen=True)
class CodeCell:
    """JupyterLab tells the kernel a cell's id and tags, VS Code its id, and nbclient neither."""

    source: str
    id: str | None = None
    tags: tuple[str, ...] = ()

    @property
    def is_setup(self) -> bool:
        """Whether this is the cell that checks and parses the parameters."""
        return bool(re.search(r"(?m)^[ \t]*[\w.]*reject_unknown_parameters\(", self.source))

    @property
    def defines_kernel(self) -> bool:
        """Whether it is tagged so, has a decorated function, or is a cell magic."""
        return "kernel" in self.tags or bool(re.search(r"(?m)\A\s*%%|^@\w", self.source))

    @cached_property
    def assigned(self) -> list[str]:
        """The names that it gives a value with `=`, as far as a syntax error lets one tell."""
        if not self._statements:
            return re.findall(r"(?m)^[ \t]*(\w+) *[:=]", self.source)
        targets = [t for statement in self._statements for t in _targets(statement)]
        names = [n for target in targets for n in ast.walk(target) if isinstance(n, ast.Name)]
        return list(dict.fromkeys(n.id for n in names if isinstance(n.ctx, ast.Store)))

    @cached_property
    def imported(self) -> set[str]:
        return {symbol.get_name() for symbol in self._symbols() if symbol.is_imported()}

    @cached_property
    def bound(self) -> set[str]:
        """Every global name that it may set, other than by an import."""
        return {symbol.get_name() for symbol in self._symbols() if symbol.is_assigned()}

    @cached_property
    def used(self) -> set[str]:
        """Every global name that it reads, in its functions too."""
        return {name for _, scope in self._scopes for name in _globals_read(scope)}

    @cached_property
    def needed(self) -> list[str]:
        """The names that must be set before it runs. A function's body does not run yet."""
        needed: list[str] = []
        there = set(_ALWAYS_THERE)
        for statement, scope in self._scopes:
            own = {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_local()}
            # A loop sets its own names before it reads them; `a = f(a)` does not.
            if hasattr(statement, "body") or isinstance(statement, ast.Match):
                there |= own
            inner = _set_in_expressions(statement)
            read = _globals_read(scope, deep=not isinstance(statement, ast.FunctionDef))
            needed += [name for name in read if name not in there | inner]
            there |= own
        return list(dict.fromkeys(needed))

    def likeness(self, other: "CodeCell") -> float:
        """From 0 to 1, by the words that the two have in the same order."""
        if self.source == other.source:
            return 1
        words = [re.findall(r"\w+|\S", cell.source) for cell in (self, other)]
        return difflib.SequenceMatcher(None, words[0], words[1], autojunk=False).ratio()

    def _symbols(self) -> list[symtable.Symbol]:
        return [symbol for _, scope in self._scopes for symbol in scope.get_symbols()]

    @cached_property
    def _statements(self) -> list[ast.stmt]:
        try:
            with warnings.catch_warnings(action="ignore"):  # running the cell gives them
                return ast.parse(TransformerManager().transform_cell(self.source)).body
        except (SyntaxError, ValueError):
            return []

    @cached_property
    def _scopes(self) -> list[tuple[ast.stmt, symtable.SymbolTable]]:
        try:
            return [(s, symtable.symtable(ast.unparse(s), "", "exec")) for s in self._statements]
        except SyntaxError:
            return []


def inputs_of(cells: Iterable[CodeCell]) -> list[str]:
    """The names that these cells read before they set them."""
    inputs: list[str] = []
    there = set(_ALWAYS_THERE)
    for cell in cells:
        in_functions = sorted(cell.used - cell.bound - cell.imported)
        inputs += [name for name in [*cell.needed, *in_functions] if name not in there]
        there |= cell.bound | cell.imported
    return list(dict.fromkeys(inputs))


def _targets(node: ast.AST) -> Iterator[ast.expr]:
    if isinstance(node, ast.Assign):
        yield from node.targets
    elif isinstance(node, ast.AnnAssign):
        yield node.target
    elif not isinstance(node, ast.FunctionDef | ast.ClassDef):
        for child in ast.iter_child_nodes(node):
            yield from _targets(child)


def _set_in_expressions(statement: ast.stmt) -> set[str]:
    """The targets of `:=` and of comprehensions, which from Python 3.12 on look like globals."""
    setters = [n for n in ast.walk(statement) if isinstance(n, ast.NamedExpr | ast.comprehension)]
    return {n.id for setter in setters for n in ast.walk(setter.target) if isinstance(n, ast.Name)}


def _globals_read(scope: symtable.SymbolTable, deep: bool = True) -> list[str]:
    here = [s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global()]
    inner = scope.get_children() if deep else []
    return here + [name for child in inner for name in _globals_read(child)]
