"""Find the line of a user's Python that an error is about, which may be in an imported file."""

import builtins
import contextlib
import dis
import linecache
import os
import re
import traceback
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from redlab._support.notebook import cell_place, is_cell
from redlab._support.terminal import without_colours
from redlab._support.user_modules import is_users
from redlab.errors import CompileError, RedlabError

Place = tuple[str, int]  # a file and a line

_MISSING = object()
_UNKNOWN_NAME = re.compile(
    r"name '(\w+)' is not defined|has no attribute '(\w+)'|Unknown attribute '(\w+)' of type Module"
)
_NUMBAS_PLACE = re.compile(r'^File "(.+)", line (\d+):$', re.MULTILINE)
# The lines with which Numba's messages start, and from which they retrace its passes and calls
_NUMBAS_PREAMBLE = re.compile(r"^Failed in \w+ mode pipeline.*\n", re.MULTILINE)
_NUMBAS_TRAIL = re.compile(r'^\s*(During: |File ".+", line \d+:$)', re.MULTILINE)


def places_of(error: BaseException) -> list[Place]:
    """The user's lines that led to an error, ending with the one at fault."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [(frame.filename, frame.lineno or 0) for frame in frames]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        places.append((error.filename, error.lineno))
    elif in_kernel := _place_in_kernel(error):
        places.append(in_kernel)
    return [(file, line) for file, line in places if _is_users(file)]


def cause_of(error: BaseException) -> str:
    """An error's message, without its place, and without Numba's colours and list of passes."""
    if isinstance(error, SyntaxError):
        return error.msg
    text = without_colours(str(error)).strip()
    if _NUMBAS_PREAMBLE.search(text):
        text = _NUMBAS_TRAIL.split(_NUMBAS_PREAMBLE.sub("", text))[0].strip() or text
    return text


@contextlib.contextmanager
def placing_compile_errors() -> Iterator[None]:
    """Make the error of a Numba kernel that does not compile name the line at fault."""
    try:
        yield
    except CompileError as error:
        raise with_place(error) from None


def with_place(error: RedlabError) -> RedlabError:
    """The error, with the line at fault if it stands for one of Numba's."""
    cause = error.__context__
    if not isinstance(error, CompileError) or cause is None:
        return error
    if (place := _place_in_kernel(cause)) is None:
        return error
    file, line = place
    subject = str(error).partition(": ")[0]
    source = linecache.getline(file, line).strip()
    where = cell_place(file, line) if is_cell(file) else f"{Path(file).name}:{line}"
    return CompileError(f"{subject}: {cause_of(cause)}\n  {where}   {source}")


def _place_in_kernel(error: BaseException) -> Place | None:
    """The line of a kernel or a device function that Numba could not compile, if that is the error.

    For an unknown name, Numba gives no line or only the caller's, so the name is looked for.
    """
    functions = list(dict.fromkeys(filter(None, map(_python_function, _library_variables(error)))))
    # Any launch has a dispatcher at hand, so an error of ours from one is no compiler's.
    if not functions or isinstance(error, RedlabError):
        return None
    text = without_colours(str(error))
    if unknown := _UNKNOWN_NAME.search(text):
        for name, place in _unknown_names(functions):
            if name in unknown.groups():
                return place
    places = [(os.path.abspath(file), int(line)) for file, line in _NUMBAS_PLACE.findall(text)]
    # Where the message has no line, the constraint that type inference was solving has one.
    for value in _library_variables(error):
        is_constraint = _is_numbas(value) and type(value).__name__.endswith("Constraint")
        if is_constraint and (location := getattr(value, "loc", None)):
            places.append((location.filename, location.line))
    return next((place for place in places if _is_users(place[0])), None)


def _is_users(file: str) -> bool:
    # Python's import machinery and generated code have no files.
    return not file.startswith(("<frozen", "<string>")) and is_users(Path(file))


def _is_numbas(value: Any) -> bool:
    return type(value).__module__.startswith("numba")


def _python_function(value: Any) -> types.FunctionType | None:
    """The function that a Numba dispatcher compiles."""
    function = getattr(value, "py_func", None) if _is_numbas(value) else None
    return function if isinstance(function, types.FunctionType) else None


def _library_variables(error: BaseException) -> list[Any]:
    """What the frames of library code held when the error was raised, the innermost first."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    inside = [frame for frame in reversed(frames) if not _is_users(frame.f_code.co_filename)]
    return [value for frame in inside for value in frame.f_locals.values()]


def _unknown_names(functions: list[types.FunctionType]) -> Iterator[tuple[str, Place]]:
    """Each global or attribute of a module that is missing, here or in the functions called."""
    pending = list(functions)
    for function in pending:
        for name, line, value in _names_read(function):
            if value is _MISSING:
                yield name, (function.__code__.co_filename, line)
            elif (callee := _python_function(value)) and callee not in pending:
                pending.append(callee)


def _names_read(function: types.FunctionType) -> Iterator[tuple[str, int, Any]]:
    """The name, line and value of each outer variable that a function reads, and of `module.name`."""
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    outer = vars(builtins) | function.__globals__
    for name, cell in cells:
        try:
            outer[name] = cell.cell_contents
        except ValueError:  # it has no value yet
            outer[name] = _MISSING
    value = None
    for step in dis.get_instructions(function):
        if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            value = outer.get(step.argval, _MISSING)
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(value, types.ModuleType):
            value = getattr(value, step.argval, _MISSING)
        else:
            value = None
            continue
        yield step.argval, (step.positions and step.positions.lineno) or 0, value
