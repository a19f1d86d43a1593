"""Get the PTX out of what programs hand to a driver: a fatbin, a cubin, or PTX itself."""

import hashlib
import io
import json
import re
import struct
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from redlab._support import disk_cache
from redlab.compilers.nvidia import binary_tools
from redlab.model.gpus import can_run

FATBIN_MAGIC = b"\x50\xed\x55\xba"
_FIRST_CHECKED = 90  # for an older target, nvcc embeds PTX that the assembler has not seen
ELF_MAGIC = b"\x7fELF"
REBUILD = "build it again with redlab-nvcc in place of nvcc, or give `redlab run` its source"

# Between the modules that `cuLinkComplete` has joined
SEPARATOR = "\n// redlab: another module\n"


class Code(NamedTuple):
    """One module's PTX."""

    ptx: str
    max_registers: int | None = None
    source_name: str = ""  # of what NVRTC compiled, which is in no file
    source: str = ""
    is_checked: bool = True  # if not, nothing has checked that it is valid


_known: dict[str, Code] = {}


def remember(image: bytes, code: Code) -> None:
    """Note what an image was compiled from. A program may store the image, and load it in a later run."""
    remember_for_this_run(image, code)
    disk_cache.write(_key(image), json.dumps(code).encode())


def remember_for_this_run(image: bytes, code: Code) -> None:
    _known[_key(image)] = code


def binary_size(read: Callable[[int], bytes]) -> int | None:
    """The size of a fatbin or a cubin, or None for text. `read` gives its first bytes."""
    magic = read(4)
    if magic == FATBIN_MAGIC:
        return sum(struct.unpack("6xHQ", read(16)))
    if magic == ELF_MAGIC:
        programs, sections, program_size, program_count, section_size, section_count = (
            struct.unpack("32xQQ6x4H2x", read(64))
        )
        return max(programs + program_size * program_count, sections + section_size * section_count)
    return None


def code_in(image: bytes, architecture: int) -> list[Code]:
    """The modules in an image, for a GPU of this architecture. There are none if it holds no PTX."""
    if image.startswith(FATBIN_MAGIC):
        return _in_fatbin(image, architecture)
    if known := _known.get(_key(image)):
        return [known]
    if stored := disk_cache.read(_key(image)):
        return [Code(*json.loads(stored))]
    if image.startswith(ELF_MAGIC):
        return _in_cubin(image)
    texts = image.decode(errors="replace").split(SEPARATOR)
    return [Code(text, is_checked=False) for text in texts]


def holds_ptx(path: Path) -> bool:
    listing = _dump(path, "--list-ptx", "--all-fatbin")  # `-rdc` puts it in a section of its own
    return re.search(r"(?m)^PTX file +\d", listing) is not None


def _key(image: bytes) -> str:
    return disk_cache.key_of("image", hashlib.sha256(image).hexdigest())


def _dump(path: Path, *options: str) -> str:
    try:
        return binary_tools.run_tool("cuobjdump", *options, str(path.absolute()))
    except binary_tools.ToolCrash:
        return ""


def _in_fatbin(image: bytes, architecture: int) -> list[Code]:
    with tempfile.TemporaryDirectory(prefix="redlab-") as folder:
        path = Path(folder, "module.fatbin")
        path.write_bytes(image)
        listing = _dump(path, "--dump-ptx")
    choices = []
    for part in re.split(r"(?m)^Fatbin ", listing):
        about, start, text = part.partition("\n.version")
        if (
            part.startswith("ptx")
            and (target := re.search(r"arch = sm_(\d+)([af]?)", about))
            and start
        ):
            limit = re.search(r"maxrregcount[= ](\d+)", about)
            is_checked = int(target[1]) >= _FIRST_CHECKED
            code = Code(
                start.lstrip() + text, int(limit[1]) if limit else None, is_checked=is_checked
            )
            choices.append(((int(target[1]), target[2]), code))
    choices.sort(key=lambda choice: choice[0])
    fitting = [choice for choice in choices if can_run(architecture, *choice[0])]
    return [code for _, code in fitting[-1:] or choices[:1]]


def _in_cubin(image: bytes) -> list[Code]:
    """With `-lineinfo`, ptxas keeps each module's PTX in a section, though without its source lines."""
    from elftools.common.exceptions import ELFError
    from elftools.elf.elffile import ELFFile

    try:
        sections = list(ELFFile(io.BytesIO(image)).iter_sections())
    except ELFError:
        return []
    kept = (section.data() for section in sections if section.name.startswith(".nv_debug_ptx_txt"))
    return [Code(data.replace(b"\0", b"\n").decode(errors="replace")) for data in kept]
