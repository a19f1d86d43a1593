"""Format what a kernel passed to printf. machine/memory/vprintf.py describes the log."""

import functools
import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

from redlab.lockstep.engine import codes

_CONVERSION = re.compile(
    r"%(?P<flags>[-+ #0]*)(?P<width>\*|\d*)(?:\.(?P<precision>\*|\d*))?"
    r"(?P<length>hh|h|ll|l|z|j|t|)(?P<kind>[diuoxXcpeEfFgGaAs%])"
)
_INTEGER_CODES = {"hh": "b", "h": "h", "": "i"}  # as `struct` has them
_WIDEST = 999
_NUMBER_BYTES = 8

Argument = int | str


class _Conversion(NamedTuple):
    flags: str
    width: str
    precision: str | None
    length: str
    kind: str


class _Plain(NamedTuple):
    """A format that takes only numbers, so that one `%` prints each of its calls."""

    calls: re.Pattern[bytes]  # as many as follow each other in the log
    numbers: struct.Struct  # of one call
    template: str


def printed_text(log: bytes) -> str:
    pieces: list[str] = []
    position = 0
    while position < len(log):
        text, start = _string_at(log, position + 1)
        plain = _plain(text)
        if plain and (calls := plain.calls.match(log, position)):
            pieces += map(plain.template.__mod__, plain.numbers.iter_unpack(calls[0]))
            position = calls.end()
        else:
            arguments, position = _arguments_at(log, start)
            pieces.append(_format(text, iter(arguments)))
    return "".join(pieces)


def _string_at(log: bytes, start: int) -> tuple[bytes, int]:
    """The zero-terminated string at a position of the log, and where the next item starts."""
    end = log.find(b"\0", start) + 1 or len(log) + 1  # memory may have run out
    return log[start : end - 1], end


def _arguments_at(log: bytes, position: int) -> tuple[list[Argument], int]:
    arguments: list[Argument] = []
    while position < len(log) and log[position] != codes.PRINTED_FORMAT:
        if log[position] == codes.PRINTED_NUMBER:
            start = position + 1  # after the tag
            position = start + _NUMBER_BYTES
            arguments.append(int.from_bytes(log[start:position], "little"))
        else:
            string, position = _string_at(log, position + 1)
            arguments.append(string.decode(errors="replace"))
    return arguments, position


@functools.lru_cache(maxsize=256)
def _plain(text: bytes) -> _Plain | None:
    template = ""
    layout = f"<{len(text) + 2}x"
    count = 0
    for part in _parts(text):
        if isinstance(part, str):
            template += part.replace("%", "%%")
            continue
        if part.kind in "cspaA" or "*" in (part.width, part.precision):
            return None
        template += _sizes(part, iter(()))[1] + part.kind
        code = "d" if part.kind in "eEfFgG" else _INTEGER_CODES.get(part.length, "q")
        code = code.upper() if part.kind in "uoxX" else code
        layout = f"{layout}x{code}{8 - struct.calcsize(code)}x"
        count += 1
    call = rb"\x%02x%b\0(?:\x%02x.{8}){%d}" % (
        codes.PRINTED_FORMAT,
        re.escape(text),
        codes.PRINTED_NUMBER,
        count,
    )
    calls = re.compile(rb"(?:%b(?=\x%02x|\Z))++" % (call, codes.PRINTED_FORMAT), re.DOTALL)
    return _Plain(calls, struct.Struct(layout), template)


def _signed(value: int, bits: int) -> int:
    half = 1 << (bits - 1)
    return (value + half) % (2 * half) - half


@functools.lru_cache(maxsize=256)
def _parts(raw: bytes) -> list[str | _Conversion]:
    parts: list[str | _Conversion] = []
    text = raw.decode(errors="replace")
    position = 0
    for match in _CONVERSION.finditer(text):
        conversion = "%" if match["kind"] == "%" else _Conversion(*match.groups())
        parts += [text[position : match.start()], conversion]
        position = match.end()
    return [*parts, text[position:]]


def _format(text: bytes, arguments: Iterator[Argument]) -> str:
    return "".join([p if isinstance(p, str) else _expand(p, arguments) for p in _parts(text)])


def _number(arguments: Iterator[Argument]) -> int:
    value = next(arguments, 0)
    return value if isinstance(value, int) else 0


def _size(given: str, arguments: Iterator[Argument]) -> int:
    value = _signed(_number(arguments), 32) if given == "*" else int(given[:9] or 0)
    return max(min(value, _WIDEST), -_WIDEST)


def _sizes(conversion: _Conversion, arguments: Iterator[Argument]) -> tuple[str, str]:
    """Python's conversion up to its width, and up to its precision."""
    padding = f"%{conversion.flags}{_size(conversion.width, arguments) or ''}"
    digits = -1 if conversion.precision is None else _size(conversion.precision, arguments)
    return padding, padding + (f".{digits}" if digits >= 0 else "")


def _expand(conversion: _Conversion, arguments: Iterator[Argument]) -> str:
    padding, form = _sizes(conversion, arguments)
    kind = conversion.kind
    if kind == "s":
        string = next(arguments, "")
        return f"{padding}s" % (string if isinstance(string, str) else "(null)")
    value = _number(arguments)
    if kind == "c":
        return f"{padding}c" % (value & 0xFF)
    if kind == "p":
        return f"{padding}s" % hex(value)
    if kind in "eEfFgGaA":
        real = struct.unpack("d", struct.pack("Q", value))[0]
        return f"{padding}s" % real.hex() if kind in "aA" else f"{form}{kind}" % real
    bits = 8 * struct.calcsize(_INTEGER_CODES.get(conversion.length, "q"))
    return f"{form}{kind}" % (_signed(value, bits) if kind in "di" else value % (1 << bits))
