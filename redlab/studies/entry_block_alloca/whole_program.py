"""PR 181359 in a whole program: the notebook's cell again, with llc's hoisting of allocas turned off."""

from IPython.display import display

from redlab.compilers.openmp.toolchain import find_compiler
from redlab.hosts.native.program_runs import ProgramRun, run_program
from redlab.runtime.sessions import ambient_options
from redlab.studies.entry_block_alloca.compiled import without_hoisting
from redlab.views import page
from redlab.views.claims import Claim

__all__ = ["show_without_hoisting"]

_OPTIONS = ["-O0"]


def show_without_hoisting(program: ProgramRun | None) -> list[Claim]:
    """Run the program as a back end that hoists nothing would build it, and show what that finds.

    `program` is its ordinary run, or None on a machine that lacks flang or libomptarget.
    """
    if program is None:
        page.say("With flang and libomptarget installed, this runs the program once more.")
        return []
    options = ambient_options(stack_bytes=0)
    edited = run_program(program.source, options, (), _OPTIONS, edit_ir=without_hoisting)
    display(edited)
    flang = str(find_compiler("flang"))
    return [
        Claim(
            program.verdict == "clean",
            "The whole program, as flang builds it for NVIDIA's GPUs, is clean and ends well.",
            "",
            "compiler",
            flang,
            otherwise="The whole program in the cell is not clean.",
        ),
        Claim(
            any(
                each.kind == "stack-overflow" and each.severity == "error"
                for each in edited.findings
            )
            and bool(edited.failure),
            "With hoisting turned off in its combiners it overflows the stack, and libomptarget ends it.",
            "bug",
            "edit",
            flang,
            otherwise="With hoisting turned off, the whole program in the cell does not overflow the stack.",
        ),
    ]
