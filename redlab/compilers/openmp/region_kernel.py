"""A compiled target region."""

import dataclasses
import uuid
from dataclasses import dataclass, field

from redlab._support.source_text import SourceText
from redlab.compilers.kernel import Kernel
from redlab.compilers.openmp.clauses import Map
from redlab.compilers.openmp.ptx_edits import with_indirect_parameters
from redlab.compilers.openmp.regions import Configuration
from redlab.compilers.openmp.variables import MappedVariable, Passing


@dataclass(eq=False, repr=False, kw_only=True)
class OpenMPKernel(Kernel):
    variables: tuple[MappedVariable, ...]  # one for each parameter
    loaded: frozenset[int]  # the positions of the parameters that the code reads
    configuration: Configuration
    runtime_version: int  # the major version of the runtime's LLVM
    maps: dict[str, Map] = field(default_factory=dict)  # by variable
    lower_bounds: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of allocatables
    _variants: dict[frozenset[int], "OpenMPKernel"] = field(default_factory=dict)

    @property
    def mapped(self) -> list[MappedVariable]:
        """The variables that a caller passes, in the compiler's order."""
        first: dict[str, MappedVariable] = {}
        for variable in self.variables:
            if variable.passing is not Passing.ENVIRONMENT and not variable.is_implicit:
                first.setdefault(variable.name, variable)
        return list(first.values())

    @property
    def signature(self) -> str:
        return f"{self.name} takes {', '.join(map(str, self.mapped)) or 'no variable'}"

    def with_indirect(self, positions: frozenset[int]) -> "OpenMPKernel":
        """A kernel of this region in which each of these parameters is a pointer to its value."""
        if not positions:
            return self
        if positions not in self._variants:
            (source,) = self.sources
            text = with_indirect_parameters(source.text, self.entry, positions)
            self._variants[positions] = dataclasses.replace(
                self, sources=(SourceText(source.name, text),), identity=uuid.uuid4(), _variants={}
            )
        return self._variants[positions]

    def __repr__(self) -> str:
        return f"<redlab kernel: {self.signature}>"
