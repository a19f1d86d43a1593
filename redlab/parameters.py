"""Read shapes, names and numbers as people type them, in notebooks and on the command line."""

import difflib
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from redlab.errors import RedlabError
from redlab.findings.finding import Dim3
from redlab.lockstep.settings import MAX_BLOCK, MAX_BLOCK_THREADS, parse_block, whole_number

_ALIASES = {"add": "sum", "product": "prod", "mul": "prod", "minimum": "min", "maximum": "max"}
_ALIASES |= {
    f"{kind[0]}{bits}": f"{kind}{bits}"
    for kind in ("int", "uint", "float")
    for bits in (8, 16, 32, 64)
}
_ALIASES |= {f"{stem}_{name}": name for stem in ("bitwise", "bit") for name in ("and", "or", "xor")}
_ALIASES |= {"half": "float16", "double": "float64"}

_SHAPE_FORMS = '96, "32x3", "32, 3", [32, 3], or for several, "1-128", "32-1024:32" or "64; 32x3"'


def parse_dimensions(value: Any, name: str = "shape") -> tuple[int, ...]:
    """96, "32x3", "32, 3", "(32, 3)" or [32, 3]."""
    if isinstance(value, str):
        parts = re.split(r"\s*[x×*,]\s*", value.strip().lower().strip("()[] ").rstrip(","))
        if all(part.isdecimal() for part in parts):
            return tuple(map(int, parts))
        raise RedlabError(f"cannot read {value!r} as a {name}; write it like {_SHAPE_FORMS}")
    items = value if isinstance(value, list | tuple) else [value]
    return tuple(parse_integer(item, name, 0) for item in items)


def parse_shape(value: Any) -> Dim3:
    return parse_block(parse_dimensions(value))


def parse_shapes(value: Any) -> list[Dim3]:
    """Two or three numbers are one shape if a block can have it; otherwise each is a size."""
    shapes = list(dict.fromkeys(_shapes_in(value)))
    if not shapes:
        raise RedlabError(f"{value!r} holds no block shape; write it like {_SHAPE_FORMS}")
    return shapes


def _shapes_in(value: Any) -> Iterable[Dim3]:
    if isinstance(value, str):
        value = _split(value)
    if isinstance(value, str) or not isinstance(value, list | tuple | range):
        yield parse_shape(value)
    elif not isinstance(value, range) and _is_one_shape(value):
        yield parse_block(value)
    else:
        for item in value:
            yield from _shapes_in(item)


def _is_one_shape(items: Sequence[Any]) -> bool:
    return (
        1 <= len(items) <= 3
        and all(isinstance(n, int) and n <= most for n, most in zip(items, MAX_BLOCK, strict=False))
        and math.prod(items) <= MAX_BLOCK_THREADS
    )


def _split(text: str) -> Any:
    """A range, a list of parts, or the text itself if it is one shape."""
    text = re.sub(r"\s*([x×*:,-]|\.\.)\s*", r"\1", text.strip().lower())
    if match := re.fullmatch(r"(\d+)(?:-|\.\.)(\d+)(?::([1-9]\d*))?", text):
        return range(int(match[1]), int(match[2]) + 1, int(match[3] or 1))
    if match := re.fullmatch(r"range\((\d+),(\d+)(?:,([1-9]\d*))?\)", text):
        return range(int(match[1]), int(match[2]), int(match[3] or 1))
    if re.fullmatch(r"\[.*\]|\([^()]*\)", text) and not re.match(r"\[[^\[]*\].", text):
        return _split(text[1:-1])
    for separators in (r"[;\s]+", r",(?![^\[(]*[\])])"):
        parts = [part.strip("'\"") for part in re.split(separators, text) if part]
        if len(parts) > 1 or not parts:
            are_numbers = separators[0] == "," and all(part.isdecimal() for part in parts)
            return list(map(int, parts)) if are_numbers else parts
    return text.strip("'\"")


def parse_name(value: Any, name: str, choices: Iterable[str]) -> str:
    """In any letter case, with `-`, `_` and space alike."""
    text = np.dtype(value).name if isinstance(value, np.dtype | type) else str(value)
    text = text.strip().lower().removeprefix("np.").removeprefix("numpy.")
    known = {re.sub(r"[-_ ]", "", choice): choice for choice in choices}
    for spelling in (text, _ALIASES.get(text, "")):
        if (key := re.sub(r"[-_ ]", "", spelling)) in known:
            return known[key]
    hint = suggestion(text, known.values())
    raise RedlabError(f"unknown {name} {value!r}{hint}; choose from {', '.join(known.values())}")


def parse_names(value: Any, name: str, choices: Iterable[str]) -> list[str]:
    """A list, names between commas, or "all"."""
    if isinstance(value, str):
        value = list(choices) if value.strip().lower() == "all" else value.strip("[]").split(",")
    if not isinstance(value, list | tuple) or not value:
        raise RedlabError(f'{name} must be "all" or a list of names, not {value!r}')
    return list(dict.fromkeys(parse_name(str(item).strip(" '\""), name, choices) for item in value))


def parse_integer(value: Any, name: str, lowest: int = 0, highest: int = 2**62) -> int:
    """Also "1e6", "2**20", "2^20" and "1_000"."""
    if isinstance(value, str):
        text = value.strip().replace("_", "")
        if power := re.fullmatch(r"(\d{1,4})\s*(?:\*\*|\^)\s*(\d{1,2})", text):
            value = int(power[1]) ** int(power[2])
        elif re.fullmatch(r"[-+]?\d{1,30}(e\d{1,2})?", text):
            value = float(text) if "e" in text else int(text)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return whole_number(value, name, lowest, highest)


def parse_flag(value: Any, name: str) -> bool:
    return parse_name(value, name, ("true", "yes", "1", "false", "no", "0")) in ("true", "yes", "1")


def suggestion(text: str, choices: Iterable[str]) -> str:
    close = difflib.get_close_matches(text, list(choices), n=1)
    return f" (did you mean {close[0]!r}?)" if close else ""
