"""Turn Triton's errors into ours, with the file and line that Triton's messages leave out."""

import contextlib
from collections.abc import Iterator
from typing import Any

from triton.compiler.errors import CompilationError
from triton.runtime import jit

from redlab._support.once import once
from redlab.compilers.nvidia.packages import package_folders
from redlab.errors import CompileError, RedlabError
from redlab.findings.render import place_text

INTERPRETER_IS_ON = "Triton's interpreter is on, and compiles nothing; unset TRITON_INTERPRET"


@contextlib.contextmanager
def explained(function: Any) -> Iterator[None]:
    try:
        yield
    except RedlabError:
        raise
    except Exception as error:  # Triton's passes and checks raise many kinds
        message = f"{function.__name__} does not compile: {_describe(error, function)}"
        raise as_ours(error, CompileError, message) from None


def as_ours(error: Exception, kind: type[RedlabError], message: str) -> RedlabError:
    """An error of our `kind` that is of Triton's class too, which unchanged programs may catch."""
    classes: tuple[type, type] = kind, type(error)
    both = _subclass(*classes)
    ours = both.__new__(both)
    vars(ours).update(vars(error))
    ours.args = (message,)
    return ours


@once
def _subclass(ours: type, theirs: type) -> type[RedlabError]:
    methods = {
        "__module__": ours.__module__,
        "__str__": Exception.__str__,
        "__reduce__": lambda error: (ours, error.args),
    }
    return type(theirs.__name__, (ours, theirs), methods)


def _describe(error: BaseException, kernel: Any) -> str:
    """The first cause, then each of the user's lines on the way to it, the innermost first."""
    places: list[str] = []
    while isinstance(error, CompilationError):
        places[:0] = _place(error, kernel)
        if error.__cause__ is None:
            return "\n".join([error.error_message or type(error).__name__, *places])
        error = error.__cause__
    return "\n".join([f"{type(error).__name__}: {error}", *places])


def _place(error: CompilationError, kernel: Any) -> list[str]:
    """The user's line that an error is at, if it can be found.

    Triton's error holds only the function's text, and a line within that text.
    """
    others = getattr(jit, "_triton_jit_function_registry", {}).values()  # from Triton 3.7 on
    function = next((each for each in (kernel, *reversed(others)) if each.src == error.src), None)
    if function is None or not hasattr(error.node, "lineno"):
        return []
    file = function.fn.__code__.co_filename
    lines = function.src.splitlines()
    if file.startswith(package_folders("triton")):
        return []
    decorator_lines = len(function.raw_src) - len(lines)
    line = function.starting_line_number + decorator_lines + error.node.lineno - 1
    return [f"  {place_text(file, line)}   {lines[error.node.lineno - 1].strip()}"]
