"""The options that `check` and its kin share: their types, defaults and limits."""

import enum
import functools
import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, ParamSpec, TypeVar

from redlab.errors import ArgumentTypeError, RedlabError
from redlab.model.gpus import DEFAULT_GPU, GPUS, Gpu
from redlab.model.ignoring import Rule, parse_rules
from redlab.model.launch import whole_number

P = ParamSpec("P")
R = TypeVar("R")

MAX_STACK_BYTES = 512 << 10
MAX_SCHEDULES = 10_000

# What users write for `ignore`: a kind, a line number or "file.py:41", or a list of these
Ignore = str | int | Iterable[str | int | tuple[str, int]]


class Ambient(enum.Enum):
    """The type of an option that is left out. It takes the open session's value, or its default.

    None cannot stand for that, since `seed=None` and `schedules=None` have meanings of their own.
    """

    AMBIENT = enum.auto()

    def __repr__(self) -> str:
        return "AMBIENT"


AMBIENT = Ambient.AMBIENT


@dataclass(frozen=True)
class Options:
    seed: int | None = None
    stack_bytes: int = 1024
    ignore: tuple[Rule, ...] = ()
    max_steps: int = 20_000_000
    max_memory: int = 8 << 30
    strict: bool = False
    schedules: int | None = None  # None adds the reverse where findings can depend on it
    gpu: Gpu = DEFAULT_GPU
    has_baseline: bool = False  # set by the commands: whether to look for what findings hide
    trace_folder: str = ""  # set by `--html`: where launches leave their recordings


DEFAULT_OPTIONS = Options()
# The options that users set
OPTION_NAMES = tuple(
    field.name for field in fields(Options) if field.name not in ("has_baseline", "trace_folder")
)

_INTEGER_RANGES = {
    "seed": (-(2**63), 2**64),
    "stack_bytes": (0, MAX_STACK_BYTES),
    "max_steps": (1, 2**62),
    "max_memory": (1, 2**46),
    "schedules": (1, MAX_SCHEDULES),
}


def parse_options(given: Mapping[str, Any], ambient: Options = DEFAULT_OPTIONS) -> Options:
    """Check the options that were given, and take the others from `ambient`."""
    parsed = {name: _parse(name, value) for name, value in given.items() if value is not AMBIENT}
    return replace(ambient, **parsed) if parsed else ambient


def _parse(name: str, value: Any) -> Any:
    if value is None:
        return getattr(DEFAULT_OPTIONS, name)
    if name == "gpu":
        return parse_gpu(value)
    if name == "ignore":
        return parse_rules(value)
    if name == "strict":
        if value not in (True, False):
            raise RedlabError(f"strict must be True or False, not {value!r:.60}")
        return bool(value)
    return whole_number(value, name, *_INTEGER_RANGES[name])


def parse_gpu(given: object) -> Gpu:
    """Find a GPU by its name, in any letter case, and with or without `-`, `_` and spaces."""
    if isinstance(given, Gpu):
        return given
    wanted = re.sub(r"[-_\s]", "", given.lower()) if isinstance(given, str) else None
    for name, gpu in GPUS.items():
        if name.replace("-", "") == wanted:
            return gpu
    raise RedlabError(f"unknown gpu {given!r:.60}; choose from {', '.join(GPUS)}")


def takes_options(function: Callable[P, R]) -> Callable[P, R]:
    """Refuse a misspelt option as other bad input is refused: with a RedlabError that helps."""
    parameters = inspect.signature(function).parameters
    keywords = [name for name, each in parameters.items() if each.kind is each.KEYWORD_ONLY]

    @functools.wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> R:
        for name in kwargs:
            if name not in parameters:
                raise ArgumentTypeError(
                    f"unknown option {name!r}; the options are {', '.join(keywords)}"
                )
        return function(*args, **kwargs)

    return checked
