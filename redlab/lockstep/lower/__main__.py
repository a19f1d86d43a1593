"""Print a kernel's IR: python -m redlab.lockstep.lower FILE.ptx [entry] [--lowered]"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from redlab import ptx
from redlab._support.source_text import read_text
from redlab.errors import RedlabError
from redlab.ir.dump import dump
from redlab.lockstep.lower import decode


def dump_entry(module: ptx.Module, entry: str, *, before_passes: bool = False) -> str:
    """The IR of a kernel as text, after that of the functions that it can reach."""
    if before_passes:
        texts: list[str] = []
        decode(module, entry, on_lowered=lambda function: texts.append(dump(function)))
    else:
        functions = decode(module, entry).kernel.functions
        texts = [dump(function, function.blocks[0].pc) for function in functions]
    return "\n".join(texts)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="python -m redlab.lockstep.lower", description="Print a kernel's IR."
    )
    parser.add_argument("file", type=Path, help="a PTX file")
    parser.add_argument("entry", nargs="?", help="one of its kernels; by default, all")
    parser.add_argument("--lowered", action="store_true", help="as it is before the passes")
    options = parser.parse_args(arguments)
    try:
        module = ptx.parse(read_text(options.file), str(options.file))
        if options.entry not in (None, *module.entries):
            parser.error(f"no kernel is named {options.entry}; it has {', '.join(module.entries)}")
        entries = [options.entry] if options.entry else module.entries
        texts = [dump_entry(module, entry, before_passes=options.lowered) for entry in entries]
    except RedlabError as error:
        parser.error(str(error))
    print("\n".join(texts), end="")


if __name__ == "__main__":
    main()
