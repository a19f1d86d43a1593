"""Read shapes, names and numbers as people type them, in notebooks and on the command line."""

import difflib
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from redlab.errors import RedlabError
from redlab.model.launch import MAX_BLOCK, MAX_BLOCK_THREADS, Dim3, parse_block, whole_number
from redlab.model.number_grammar import (
    plain_numbers,
    read_number,
    refuse_ambiguous_commas,
    split_sizes,
)

_ALIASES = {"add": "sum", "product": "prod", "mul": "prod", "minimum": "min", "maximum": "max"}
_ALIASES |= {
    f"{kind[0]}{bits}": f"{kind}{bits}"
    for kind in ("int", "uint", "float")
    for bits in (8, 16, 32, 64)
}
_ALIASES |= {f"{stem}_{name}": name for stem in ("bitwise", "bit") for name in ("and", "or", "xor")}
_ALIASES |= {"half": "float16", "double": "float64"}

_SHAPE_FORMS = '96, "32x3", "32, 3", [32, 3], or for several, "1-128", "32-1024:32" or "64; 32x3"'

_NUMBER = r"(\d{1,30})"
_STEP = r"([1-9]\d{0,30})"
_INCLUSIVE_RANGE = re.compile(rf"{_NUMBER}(?:-|\.\.){_NUMBER}(?::{_STEP})?")
_PYTHON_RANGE = re.compile(rf"range\({_NUMBER}, ?{_NUMBER}(?:, ?{_STEP})?\)")
_BETWEEN_SHAPES = re.compile(r"(?:;|(?<!,)\s)+")
_COMMA_OUTSIDE_BRACKETS = re.compile(r", ?(?![^\[(]*[\])])")
_ONE_PAIR_OF_BRACKETS = re.compile(r"(?!\[[^\[]*\].)\[.*\]|\([^()]*\)")


def parse_integer(
    value: Any,
    name: str,
    lowest: int = 0,
    highest: int = 2**62,
    names: Mapping[str, int] | None = None,
) -> int:
    """Read an integer such as 7, "1e6", "2^20" or "1,000", or an expression of `names`."""
    if isinstance(value, str):
        value = read_number(value, name, names)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return whole_number(value, name, lowest, highest)


def parse_integers(given: Any, name: str, lowest: int, highest: int) -> list[int]:
    """Read several integers, as in "2; 4" or "2, 4". Returns them in order, each once."""
    items = given if isinstance(given, list | tuple) else re.findall(r"[^\s,;\[\]]+", str(given))
    if not items:
        raise RedlabError(f"{name} must have at least one size")
    return sorted({parse_integer(item, name, lowest, highest) for item in items})


def parse_dimensions(value: Any, name: str = "shape") -> tuple[int, ...]:
    """Read the sizes of one shape, such as 96, "32x3", "32*3", "32, 3", "(32, 3)" or [32, 3]."""
    sizes = value if isinstance(value, list | tuple) else [value]
    if isinstance(value, str):
        text = re.sub(r"(?<!\*)\*(?!\*)", "×", value).strip().strip("()[] ")
        sizes = [read_number(size, name) for size in split_sizes(text, _is_bracketed(value))]
        if any(isinstance(size, str) for size in sizes):
            raise RedlabError(
                f"cannot read {value!r:.60} as a {name}; write it like {_SHAPE_FORMS}"
            )
    return tuple(parse_integer(size, name) for size in sizes)


def _is_bracketed(text: str) -> bool:
    """Whether the text is a Python tuple or list, in which a comma can only separate."""
    return text.strip().startswith(("(", "["))


def parse_shape(value: Any) -> Dim3:
    """Read one block shape, and refuse one that no GPU can launch."""
    return parse_block(parse_dimensions(value))


def parse_shapes(value: Any) -> list[Dim3]:
    """Read block shapes. Two or three numbers are one shape if a block can have it, else sizes."""
    shapes = list(dict.fromkeys(_shapes_in(value)))
    if not shapes:
        raise RedlabError(f"{value!r} holds no block shape; write it like {_SHAPE_FORMS}")
    return shapes


def _shapes_in(value: Any) -> Iterable[Dim3]:
    parts = _split(value) if isinstance(value, str) else value
    if not isinstance(parts, list | tuple | range):
        yield parse_shape(parts)
    elif isinstance(parts, range) or not _is_one_shape(parts):
        for part in parts:
            yield from _shapes_in(part)
    else:
        # 2,128 is ambiguous. 64,128 is not: it makes no block as one number or as one shape.
        if isinstance(value, str) and not _is_bracketed(value):
            refuse_ambiguous_commas(value)
        yield parse_block(parts)


def _is_one_shape(items: Sequence[Any]) -> bool:
    if not 1 <= len(items) <= 3 or not all(isinstance(item, int) for item in items):
        return False
    each_fits = all(size <= most for size, most in zip(items, MAX_BLOCK, strict=False))
    return each_fits and math.prod(items) <= MAX_BLOCK_THREADS


def _split(text: str) -> range | list[Any] | str:
    """Return the range or the list of parts that the text stands for, or else one shape's text."""
    text = re.sub(r"\s*([x×*:-]|\.\.)\s*", r"\1", plain_numbers(text).strip().lower())
    text = re.sub(r"\s+,\s*|,\s+", ", ", text)  # the space shows that it marks no thousands
    if match := _INCLUSIVE_RANGE.fullmatch(text):
        return range(int(match[1]), int(match[2]) + 1, int(match[3] or 1))
    if match := _PYTHON_RANGE.fullmatch(text):
        return range(int(match[1]), int(match[2]), int(match[3] or 1))
    if _ONE_PAIR_OF_BRACKETS.fullmatch(text):
        return _split(text[1:-1])
    if len(parts := _parts(text, _BETWEEN_SHAPES)) != 1:
        return parts
    if len(parts := _parts(text, _COMMA_OUTSIDE_BRACKETS)) != 1:
        are_numbers = all(re.fullmatch(_NUMBER, part) for part in parts)
        return list(map(int, parts)) if are_numbers else parts
    return text.strip("'\"")


def _parts(text: str, separator: re.Pattern[str]) -> list[str]:
    return [part.strip("'\"") for part in separator.split(text) if part]


def parse_name(value: Any, name: str, choices: Iterable[str]) -> str:
    """Return the choice that the value names, in any letter case and with `-`, `_` and space alike."""
    text = np.dtype(value).name if isinstance(value, np.dtype | type) else str(value)
    text = text.strip().lower().removeprefix("np.").removeprefix("numpy.")
    known = {re.sub(r"[-_ ]", "", choice): choice for choice in choices}
    for spelling in (text, _ALIASES.get(text, "")):
        if (key := re.sub(r"[-_ ]", "", spelling)) in known:
            return known[key]
    hint = suggestion(text, known.values())
    raise RedlabError(f"unknown {name} {value!r}{hint}; choose from {', '.join(known.values())}")


def parse_names(value: Any, name: str, choices: Iterable[str]) -> list[str]:
    """Read several choices from a list, from names between commas, or from "all"."""
    if isinstance(value, str):
        value = list(choices) if value.strip().lower() == "all" else value.strip("[]").split(",")
    if not isinstance(value, list | tuple) or not value:
        raise RedlabError(f'{name} must be "all" or a list of names, not {value!r}')
    return list(dict.fromkeys(parse_name(str(item).strip(" '\""), name, choices) for item in value))


def parse_flag(value: Any, name: str) -> bool:
    """Read a yes or a no, such as True, "on" or "0"."""
    affirmative = ("true", "yes", "on", "1")
    return parse_name(value, name, (*affirmative, "false", "no", "off", "0")) in affirmative


def suggestion(text: str, choices: Iterable[str]) -> str:
    """Return " (did you mean 'sum'?)" for a message, or "" if no choice is close to the text."""
    close = difflib.get_close_matches(text, list(choices), n=1)
    return f" (did you mean {close[0]!r}?)" if close else ""
