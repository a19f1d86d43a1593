"""Read functions and metadata from LLVM IR as LLVM prints it.

llvmlite exposes no metadata, and cannot parse the IR of an LLVM newer than its own.
"""

import re
from dataclasses import dataclass

VALUE = r'%(?:[\w.$-]+|"[^"]*")'

Node = dict[str, str]  # its fields; a list has its items under "items"


@dataclass(frozen=True)
class LlvmFunction:
    name: str
    parameters: list[tuple[str, str]]  # type with attributes, and value
    subprogram: str | None  # its debug information
    body: str


def functions_in(ir: str) -> dict[str, LlvmFunction]:
    functions = {}
    pattern = r'^define [^@\n]*@("[^"]+"|[^(\s]+)\((.*)\{\n((?s:.*?))^\}'
    for name, header, body in re.findall(pattern, ir, re.M):
        declared = re.sub(r"\([^()]*\)", "", header).partition(")")[0]
        parameters = re.findall(rf"(?:^|, )([^,]+?) ({VALUE})(?=,|$)", declared)
        subprogram = re.search(r"!dbg (!\d+)", header)
        name = name.strip('"')
        functions[name] = LlvmFunction(
            name, parameters, subprogram[1] if subprogram else None, body
        )
    return functions


def metadata_in(ir: str) -> dict[str, Node]:
    """The metadata nodes by their references, such as "!12". A node's kind is under "kind"."""
    nodes = {}
    for reference, kind, rest in re.findall(r"^(!\d+) = (?:distinct )?!(\w*)(.*)", ir, re.M):
        fields = re.findall(r'(\w+): ("[^"]*"|!DIExpression\([^)]*\)|[^,)]+)', rest)
        nodes[reference] = {"kind": kind, "items": rest} | {k: v.strip('"') for k, v in fields}
    return nodes


def allocas_outside_entry_blocks(ir: str) -> dict[str, list[str]]:
    """The `alloca`s of a fixed size that lie outside their function's entry block, by function.

    One whose size varies is left out, since it cannot move to the entry block.
    """
    found = {}
    for function in functions_in(ir).values():
        later_blocks = function.body.partition("\n\n")[2]
        allocas = re.findall(rf"^\s*({VALUE} = alloca .*?)(?:, !dbg.*)?$", later_blocks, re.M)
        if fixed := [line for line in allocas if not re.search(r", i\d+ %", line)]:
            found[function.name] = fixed
    return found
