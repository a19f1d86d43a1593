"""List a module's kernels by the names that their source gives them, and choose one."""

import collections
import re
from collections.abc import Sequence

from redlab.errors import EntryError, RedlabError
from redlab.ptx.names import Signature, parse_signature, readable_name, signature_of

_MAX_LISTED = 40
_MAX_ON_ONE_LINE = 8


class AmbiguousEntryError(EntryError):
    """Several kernels could be meant. Each of `choices` is an `entry` that names one."""

    def __init__(self, message: str, choices: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.choices = tuple(choices)


def choose_entry(symbols: Sequence[str], wanted: str | None, file: str) -> str:
    """The symbol of the kernel that `wanted` names.

    The name may leave out namespaces, template arguments and parameters, as long as only one kernel
    matches.
    """
    if not symbols:
        raise EntryError(f"{file} has no kernel entry")
    if wanted in symbols or (wanted is None and len(symbols) == 1):
        return wanted or symbols[0]
    names = entry_names(symbols)
    # Host code that calls CUB or Thrust brings their kernels along.
    own = [symbol for symbol in symbols if not names[symbol].startswith(("cub::", "thrust::"))]
    own = own or list(symbols)
    matches = own if wanted is None else _matches(names, wanted)
    if len(matches) == 1:
        return matches[0]
    listed = [names[symbol] for symbol in matches or own]
    if len(listed) > _MAX_LISTED:
        listed[_MAX_LISTED:] = [f"... and {len(listed) - _MAX_LISTED:,} more"]
    is_short = len(listed) <= _MAX_ON_ONE_LINE and not any("," in name for name in listed)
    listing = f" {', '.join(listed)}" if is_short else "".join(f"\n  {name}" for name in listed)
    problem = "several entries" if matches else "no entry"
    named = "" if wanted is None else f" named {wanted!r}"
    message = f"{file} has {problem}{named}; choose one of:{listing}"
    if matches:
        raise AmbiguousEntryError(message, [names[symbol] for symbol in matches])
    raise EntryError(message)


def entry_names(symbols: Sequence[str]) -> dict[str, str]:
    """For each symbol, the shortest name that tells it from the others.

    Parameters are shown only for overloads, and the symbol itself only where nothing else differs.
    """
    signatures = {symbol: signature_of(symbol) for symbol in symbols}
    names = collections.Counter(signature.name for signature in signatures.values())
    wholes = collections.Counter(signatures.values())

    def shortest(symbol: str, signature: Signature) -> str:
        if names[signature.name] == 1:
            return signature.name
        return str(signature) if wholes[signature] == 1 else symbol

    return {symbol: shortest(symbol, signature) for symbol, signature in signatures.items()}


def _matches(names: dict[str, str], wanted: str) -> list[str]:
    as_listed = [symbol for symbol, name in names.items() if _tight(name) == _tight(wanted)]
    parsed = parse_signature(wanted)
    return as_listed or [symbol for symbol in names if _is_meant(symbol, parsed)]


def _is_meant(symbol: str, wanted: Signature) -> bool:
    signature = signature_of(symbol)
    name = signature.name if "<" in wanted.name else readable_name(symbol)
    is_global = wanted.name.startswith("::")
    full = f"::{_loose(name)}"
    ending = _loose(wanted.name)
    has_name = full == ending if is_global else full.endswith(f"::{ending}")
    if not has_name:
        return False
    given = wanted.parameters
    declared = signature.parameters
    if given is None or declared is None:
        return True
    return list(map(_loose, given)) == list(map(_loose, declared))


def _tight(text: str) -> str:
    return re.sub(r"\s+", "", text)


def _loose(text: str) -> str:
    """A name or a type, without the details that people and the demangler write differently."""
    text = re.sub(r"\b(const|__restrict__|struct)\b", "", text)
    text = re.sub(r"\b(\d+)[uUlL]+\b", r"\1", text)
    text = re.sub(r"\b(unsigned|long|short)\s+int\b", r"\1", text)
    return _tight(re.sub(r"\b__(?=half|nv_)", "", text))


def entry_as_text(entry: object, owner: str) -> str | None:
    """An `entry` that is a name or a line number, as text.

    `owner` is for the message, and says what has the name, such as "function".
    """
    if not (entry is None or isinstance(entry, str | int)):
        raise RedlabError(f"entry must be a {owner}'s name or a line number, not {entry!r:.60}")
    return None if entry is None else str(entry)


def undecided(
    file: str, problem: str, wanted: str | None, names: Sequence[str], *, are_matches: bool
) -> EntryError:
    """The error for an `entry` that matched several of a file's kernels, or none."""
    named = "" if wanted is None else f" named {wanted!r}"
    message = f"{file} has {problem}{named}; choose one of: {', '.join(names)}"
    return AmbiguousEntryError(message, names) if are_matches else EntryError(message)
