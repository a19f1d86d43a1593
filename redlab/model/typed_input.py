"""Read shapes, names and numbers as people type them, in notebooks and on the command line."""

import difflib
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from redlab.errors import RedlabError
from redlab.model.launch import MAX_BLOCK, MAX_BLOCK_THREADS, Dim3, parse_block, whole_number

_ALIASES = {"add": "sum", "product": "prod", "mul": "prod", "minimum": "min", "maximum": "max"}
_ALIASES |= {
    f"{kind[0]}{bits}": f"{kind}{bits}"
    for kind in ("int", "uint", "float")
    for bits in (8, 16, 32, 64)
}
_ALIASES |= {f"{stem}_{name}": name for stem in ("bitwise", "bit") for name in ("and", "or", "xor")}
_ALIASES |= {"half": "float16", "double": "float64"}

_SHAPE_FORMS = '96, "32x3", "32, 3", [32, 3], or for several, "1-128", "32-1024:32" or "64; 32x3"'

# 1.024 is a thousand and more in much of Europe.
POINTED_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+")

_GROUP_MARK = "[,'’ \u00a0\u2009\u202f]"
_THOUSANDS = re.compile(rf"[1-9]\d{{0,2}}({_GROUP_MARK})\d{{3}}(?:\1\d{{3}})*")
_DIGIT_GROUPS = re.compile(rf"(?<![\d.])\d+({_GROUP_MARK})\d+(?:\1\d+)*")
_HEXADECIMAL = re.compile(r"(?<![\w.])0x[0-9a-f]{1,16}\b", re.IGNORECASE)


def join_thousands(text: str) -> str:
    """ "1,024" becomes "1024", since nobody writes a size as 024. "4,256" is two sizes, and stays."""

    def joined(match: re.Match[str]) -> str:
        groups = match[0].split(match[1])
        if not any(re.fullmatch(r"0\d\d", group) for group in groups[1:]):
            return match[0]
        if not _THOUSANDS.fullmatch(match[0]):
            raise RedlabError(
                f"cannot tell where each number in {match[0]!r:.60} ends;"
                " write numbers without separators or leading zeros"
            )
        return "".join(groups)

    return _DIGIT_GROUPS.sub(joined, text)


def plain_numbers(text: str) -> str:
    """With thousands joined and 0x40 as 64, so that what commas and x's remain separate numbers."""
    return _HEXADECIMAL.sub(lambda match: str(int(match[0], 16)), join_thousands(text))


def refuse_ambiguous_commas(text: str) -> None:
    """Where several sizes may stand, 16,384 is either one or two. 16,32 and 1,024 are clear."""
    for match in _DIGIT_GROUPS.finditer(join_thousands(text)):
        if match[1] == "," and _THOUSANDS.fullmatch(match[0]):
            raise RedlabError(
                f"the comma in {match[0]} is ambiguous; write {match[0].replace(',', '')} for one"
                f" size, or {match[0].replace(',', 'x')} for several"
            )


def parse_dimensions(value: Any, name: str = "shape") -> tuple[int, ...]:
    """96, "32x3", "32, 3", "(32, 3)" or [32, 3]."""
    if isinstance(value, str):
        if not _is_bracketed(value):
            refuse_ambiguous_commas(value)
        text = plain_numbers(value).strip().lower().strip("()[] ").rstrip(",")
        items: Sequence[Any] = re.split(r"\s*(?:[x×,]|(?<!\*)\*(?!\*))\s*", text)
        if not all(re.fullmatch(r"\d[\d_.e^*]*", item) for item in items):
            raise RedlabError(
                f"cannot read {value!r:.60} as a {name}; write it like {_SHAPE_FORMS}"
            )
    else:
        items = value if isinstance(value, list | tuple) else [value]
    return tuple(parse_integer(item, name, 0) for item in items)


def _is_bracketed(text: str) -> bool:
    """As in a Python tuple or list, where a comma can only separate."""
    return text.strip().startswith(("(", "["))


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
        text = value
        value = _split(text)
        # Sizes such as 64,128 make no block, either as one number or as one shape.
        if isinstance(value, list) and _is_one_shape(value) and not _is_bracketed(text):
            refuse_ambiguous_commas(text)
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
    text = re.sub(r"\s*([x×*:-]|\.\.)\s*", r"\1", plain_numbers(text).strip().lower())
    text = re.sub(r"\s+,\s*|,\s+", ", ", text)  # the space shows that it marks no thousands
    if match := re.fullmatch(r"(\d{1,30})(?:-|\.\.)(\d{1,30})(?::([1-9]\d{0,30}))?", text):
        return range(int(match[1]), int(match[2]) + 1, int(match[3] or 1))
    if match := re.fullmatch(r"range\((\d{1,30}), ?(\d{1,30})(?:, ?([1-9]\d{0,30}))?\)", text):
        return range(int(match[1]), int(match[2]), int(match[3] or 1))
    if re.fullmatch(r"\[.*\]|\([^()]*\)", text) and not re.match(r"\[[^\[]*\].", text):
        return _split(text[1:-1])
    for separators in (r"(?:;|(?<!,)\s)+", r", ?(?![^\[(]*[\])])"):
        parts = [part.strip("'\"") for part in re.split(separators, text) if part]
        if len(parts) > 1 or not parts:
            are_numbers = separators[0] == "," and all(re.fullmatch(r"\d{1,30}", p) for p in parts)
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
    """Also "1e6", "2**20", "2^20", "0x40", "1_000" and "1,000"."""
    if isinstance(value, str):
        text = value.strip().replace("_", "")
        if POINTED_THOUSANDS.fullmatch(text):
            raise RedlabError(
                f"{name} must be an integer, and the point in {text} is ambiguous;"
                f" for thousands, write {text.replace('.', '')}"
            )
        if _THOUSANDS.fullmatch(text):
            value = int(re.sub(_GROUP_MARK, "", text))
        elif _HEXADECIMAL.fullmatch(text):
            value = int(text, 16)
        elif power := re.fullmatch(r"(\d{1,4})\s*(?:\*\*|\^)\s*(\d{1,2})", text):
            value = int(power[1]) ** int(power[2])
        elif re.fullmatch(r"[-+]?\d{1,30}", text):
            value = int(text)
        elif re.fullmatch(r"[-+]?\d{1,30}(\.\d+)?([eE]\+?\d{1,2})?", text):
            value = float(text)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return whole_number(value, name, lowest, highest)


def parse_flag(value: Any, name: str) -> bool:
    affirmative = ("true", "yes", "on", "1")
    return parse_name(value, name, (*affirmative, "false", "no", "off", "0")) in affirmative


def suggestion(text: str, choices: Iterable[str]) -> str:
    close = difflib.get_close_matches(text, list(choices), n=1)
    return f" (did you mean {close[0]!r}?)" if close else ""
