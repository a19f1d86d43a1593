"""Steps towards a simpler kernel, which the generators share."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any


def with_defaults(spec: Any, names: Iterable[str]) -> Iterator[Any]:
    """The spec with all these fields back at their defaults, and then with each alone."""
    plain = type(spec)()
    changes = {n: getattr(plain, n) for n in names if getattr(spec, n) != getattr(plain, n)}
    if len(changes) > 1:
        yield replace(spec, **changes)
    yield from (replace(spec, **{name: value}) for name, value in changes.items())


def smaller_numbers(number: int) -> list[int]:
    """The powers of two below `number`, and each plus one. Warps and buffers end at those."""
    edges = {2**power + extra for power in range(number.bit_length()) for extra in (0, 1)}
    return sorted(edge for edge in edges if edge < number)
