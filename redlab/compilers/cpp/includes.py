"""Follow a source's `#include` lines through the user's own folders, without preprocessing."""

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from redlab._support.source_text import read_text
from redlab.compilers.cpp.request import Request
from redlab.errors import RedlabError

_DIRECTIVE = r"(?:#\s*include(?:_next)?\b|__has_include(?:_next)?\s*\()[ \t]*"
_INCLUDE = re.compile(rf'{_DIRECTIVE}(?:["<]([^">\n]+)[">])?')
_FIRST_SPECIFIC = 90
_SPECIFIC = re.compile(r"wgmma|setmaxnreg|tensormap[._]replace|tcgen05|__CUDA_ARCH_(FEAT|SPECIFIC)")


@dataclass
class Includes:
    """The files that a source may include.

    Every branch of an `#if` and every folder is followed, so some may never be compiled.
    """

    texts: dict[str, str] = field(default_factory=dict)  # by path
    is_complete: bool = True  # False if a macro names a file, or one cannot be read


def find_includes(request: Request) -> Includes:
    found = Includes()
    seen = set()
    forced = "".join(f'#include "{file}"\n' for file in request.flags.forced_includes)
    pending = [(request.folder, forced + request.source.text)]
    while pending:
        own_folder, text = pending.pop()
        for name in _INCLUDE.findall(text):
            found.is_complete &= bool(name)
            for folder in (own_folder, request.folder, *request.flags.folders):
                path = os.path.join(folder, name)
                if not os.path.isfile(path):
                    continue
                # Through links, one file can have several sets of neighbours.
                place = os.path.realpath(os.path.dirname(path)), os.path.basename(path)
                if place not in seen:
                    seen.add(place)
                    try:
                        found.texts[path] = read_text(Path(path))
                    except RedlabError:
                        found.is_complete = False
                    else:
                        pending.append((place[0], found.texts[path]))
    return found


def with_specific_target(request: Request) -> Request:
    """Ask for a target such as sm_90a, if none is named and the code has what only that one runs."""
    if request.flags.names_target or request.architecture < _FIRST_SPECIFIC:
        return request
    texts = request.source.text, *find_includes(request).texts.values()
    if not any(map(_SPECIFIC.search, texts)):
        return request
    others = (*request.flags.others, f"-arch=compute_{request.architecture}a")
    return replace(request, flags=replace(request.flags, others=others))
