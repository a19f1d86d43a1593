"""`redlab-nvcc`: nvcc, with the options that make what it builds checkable by `redlab run`."""

import os
import re
import sys
from collections.abc import Iterator, Sequence

from redlab._support.terminal import printable
from redlab.compilers.cpp.nvcc import find_host_compiler
from redlab.compilers.programs.toolkit import Toolkit, require_toolkit
from redlab.errors import RedlabError
from redlab.model.gpus import DEFAULT_GPU, can_run
from redlab.model.options import parse_gpu

_TARGETS = ("-arch", "--gpu-architecture", "-gencode", "--generate-code")
_REPLACED = (*_TARGETS, "-code", "--gpu-code", "-cudart", "--cudart")
# The value of one of these is another tool's option, which may look like one of nvcc's.
_PASSING_ON = re.compile(r"-X\w+|--\w+-options")
# Optimising at link time leaves no PTX.
_DROPPED = ("-dlto", "--dlink-time-opt", "-lto", "--lto", "-gen-opt-lto", "--gen-opt-lto")
_DESCRIBING = ("-G", "--device-debug", "-lineinfo", "--generate-line-info")
# Lines for the host's code, with a frame for each call so that its line can be found. binutils
# misreads clang's DWARF 5.
_HOST_OPTIONS = ("-Xcompiler=-gdwarf-4", "-Xcompiler=-g1", "-Xcompiler=-fno-optimize-sibling-calls")


def main() -> int:
    try:
        gpu = parse_gpu(os.environ.get("REDLAB_GPU", "").strip() or DEFAULT_GPU)
        command = nvcc_command(require_toolkit(), sys.argv[1:], gpu.architecture)
        os.execv(command[0], command)
    except (RedlabError, OSError) as error:
        print(printable(f"redlab-nvcc: {error}"), file=sys.stderr)
    return 2


def nvcc_command(toolkit: Toolkit, words: Sequence[str], architecture: int) -> list[str]:
    """nvcc's command line for the user's `words`, with PTX for one GPU and the shared runtime."""
    kept = []
    targets = []
    for option, value, original in _options(words):
        if option in _TARGETS:
            targets += re.findall(r"(?:sm|compute|lto)_(\d+)([af]?)", value)[:1]
        elif option not in (*_REPLACED, *_DROPPED):
            kept += original
    names = {option for option, _, _ in _options(kept)}
    kind = "compute" if names.isdisjoint(("-cubin", "--cubin")) else "sm"
    target = _best_target(targets, architecture)
    added = [f"-arch={kind}_{target}", "-cudart=shared"]
    if not target.isdigit():  # -arch would add code for the plain target, which may not compile
        added[0] = f"-gencode=arch=compute_{target},code={kind}_{target}"
    if names.isdisjoint(_DESCRIBING):
        added.append("-lineinfo")
    if names.isdisjoint(("-ccbin", "--compiler-bindir")):
        added += ["-ccbin", find_host_compiler()]
    return [str(toolkit.nvcc), *added, *_HOST_OPTIONS, *kept]


def _options(words: Sequence[str]) -> Iterator[tuple[str, str, list[str]]]:
    """Each option with its value, and the words that they were given in."""
    rest = iter(words)
    for word in rest:
        option, has_value, value = word.partition("=")
        if not has_value and (word in _REPLACED or _PASSING_ON.fullmatch(word)):
            following = [each for each in [next(rest, None)] if each is not None]
            yield word, "".join(following), [word, *following]
        else:
            yield option, value, [word]


def _best_target(targets: Sequence[tuple[str, str]], architecture: int) -> str:
    """The one among the build's targets that the GPU would run, or else the oldest."""
    numbered = sorted((int(number), suffix) for number, suffix in targets)
    fitting = [target for target in numbered if can_run(architecture, *target)]
    number, suffix = (fitting[-1:] or numbered or [(architecture, "")])[0]
    return f"{number}{suffix}"


if __name__ == "__main__":
    sys.exit(main())
