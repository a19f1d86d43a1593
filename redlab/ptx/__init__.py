"""PTX text to a module. Knows nothing of execution."""

from redlab.ptx.parser import parse
from redlab.ptx.syntax import Module, link

__all__ = ["Module", "link", "parse"]
