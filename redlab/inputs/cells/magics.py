"""`%%cuda`, `%%mlir`, `%%openmp` and `%%ptx`, which compile a cell and bind its kernels."""

import builtins
import contextlib
import os
import re
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from IPython.core.magic import Magics, cell_magic, magics_class
from IPython.core.magic_arguments import argument, magic_arguments

from redlab._support.terminal import printable
from redlab.compilers.kernel import Kernel
from redlab.errors import RedlabError
from redlab.inputs.cells import cell_languages, cell_programs
from redlab.inputs.cells.cell_languages import Compile
from redlab.inputs.cells.cell_variables import CellVariables, name_variables
from redlab.inputs.cells.magic_line import parse_line
from redlab.inputs.cells.running_cell import CellWatcher, MagicCell, notebook_folder

_name = argument(
    "name", nargs="?", help="The variable to bind. By default each kernel is bound under its own."
)
_entry = argument(
    "--entry",
    action="append",
    default=[],
    help="The kernel to take from the cell, as `entry` names it. It may be given several times.",
)
_optional = argument(
    "--optional",
    action="store_true",
    help="If this machine lacks a working compiler, say so and bind the name to None.",
)
_run = argument(
    "--run", action="store_true", help="Run the cell as a whole program, with its main()."
)
_args = argument(
    "--args", default="", help='With --run: the program\'s arguments, as in --args="64 sum".'
)


def register(shell: Any) -> None:
    # %reload_ext must not forget which variables the cells have bound.
    if RedlabMagics.__name__ not in shell.magics_manager.registry:
        shell.register_magics(RedlabMagics)


@magics_class
class RedlabMagics(Magics):
    """Magics that compile a cell to kernels for `redlab.check`, `sweep` and `estimate`."""

    def __init__(self, shell: Any) -> None:
        super().__init__(shell)
        self._namespace = shell.user_ns
        self._watcher = CellWatcher(shell, self.magics["cell"])
        self._variables = CellVariables(shell.user_ns)

    @magic_arguments()
    @_name
    @_entry
    @argument("--gpu", help="The first GPU to compile for.")
    @_run
    @_args
    @cell_magic
    def cuda(self, line: str, body: str) -> None:
        """Compile CUDA C++. Other options, such as -DN=4, -Iinclude or -std=c++20, go to the compiler.

        For an instance of a template, write --entry sum<float, 256>.
        """
        with self._running("cuda", line, body) as (cell, given):
            options = [*self._header_folders(), *given.flags]
            if given.run:
                self._run_program(cell, given, ".cu", options)
                return
            kernels = self._define(
                cell,
                given,
                lambda entry: cell_languages.cuda_kernel(cell.source, entry, options, given.gpu),
            )
            if not (given.name or given.entry):
                for template in cell_languages.unused_templates(cell.source, kernels):
                    _say(f"{template} is a template: choose an instance with --entry.")

    @magic_arguments()
    @_name
    @_entry
    @cell_magic
    def ptx(self, line: str, body: str) -> None:
        """Load PTX."""
        with self._running("ptx", line, body) as (cell, given):
            if given.flags:
                raise RedlabError(f"%%ptx has no option {given.flags[0]}")
            self._define(cell, given, lambda entry: cell_languages.ptx_kernel(cell.source, entry))

    @magic_arguments()
    @_name
    @_entry
    @argument("--pipeline", help="Passes to run first, as the text of a --pass-pipeline.")
    @argument("--mlir-opt", help="The path of the program, in place of the one that is found.")
    @_optional
    @_run
    @_args
    @cell_magic
    def mlir(self, line: str, body: str) -> None:
        """Lower a gpu.module or a gpu.launch. Other options, such as --cse, go to mlir-opt first."""
        with self._running("mlir", line, body) as (cell, given):
            if given.pipeline and given.flags:
                raise RedlabError(f"give passes as --pipeline or as flags like {given.flags[0]}")
            passes = given.pipeline or given.flags
            tool = given.mlir_opt and os.path.expanduser(given.mlir_opt)
            with self._if_optional(cell, given, lambda: cell_languages.why_no_mlir(tool)):
                if given.run:
                    self._run_program(cell, given, ".mlir", given.flags)
                    return
                self._define(
                    cell,
                    given,
                    lambda entry: cell_languages.mlir_kernel(cell.source, entry, passes, tool),
                )

    @magic_arguments()
    @_name
    @_entry
    @argument(
        "--language",
        type=str.lower,
        choices=list(cell_languages.SUFFIXES),
        help="By default it is told from the text.",
    )
    @argument("--compiler", help="The path of clang or flang, or of its build of LLVM.")
    @_optional
    @_run
    @_args
    @cell_magic
    def openmp(self, line: str, body: str) -> None:
        """Compile target regions in C, C++ or Fortran. Other options, such as -O0, go to the compiler."""
        with self._running("openmp", line, body) as (cell, given):
            options = [*self._header_folders(), *given.flags]
            tools = (given.language or cell_languages.language_of(cell.source.text), given.compiler)

            def compile_(entry: str | None) -> Kernel:
                return cell_languages.openmp_kernel(
                    cell.source, entry, given.language, options, given.compiler
                )

            def why_not() -> str:
                return cell_languages.why_no_openmp(*tools, runs=given.run)

            with self._if_optional(cell, given, why_not):
                if given.optional:
                    cell_languages.require_openmp_tools(*tools, runs=given.run)
                if given.run:
                    self._run_program(cell, given, cell_languages.SUFFIXES[tools[0]], options)
                else:
                    self._define(cell, given, compile_)

    @contextlib.contextmanager
    def _running(self, magic: str, line: str, body: str) -> Iterator[tuple[MagicCell, Namespace]]:
        """Read a cell and its options. However it fails, its earlier kernels are unbound."""
        cell = self._watcher.cell(magic, body)
        name = "".join(re.findall(r"^\s*(\w+)", line))  # in case the rest cannot be read
        try:
            given = parse_line(getattr(self, magic).parser, line)
            name = given.name
            yield cell, given
        except BaseException as error:
            stale = self._variables.unbind_stale(cell, name)
            if isinstance(error, RedlabError):
                message = cell_languages.in_cell_terms(str(error), cell.source.name)
                error.args = ("\n".join([message, *_unbound_lines(stale)]),)
            raise

    @contextlib.contextmanager
    def _if_optional(
        self, cell: MagicCell, given: Namespace, why_not: Callable[[], str]
    ) -> Iterator[None]:
        """Under --optional, go on after an error that is the machine's and not the cell's."""
        if given.optional and not given.name:
            raise RedlabError(f"--optional needs a name to bind, as in %%{cell.magic} k --optional")
        try:
            yield
        except RedlabError:
            if not (given.optional and (reason := why_not())):
                raise
            self._variables.unbind_stale(cell, given.name)
            self._variables.bind({given.name: None}, cell, is_named=True)
            reason = cell_languages.in_cell_terms(reason, cell.source.name)
            _say(f"Not compiled, so {given.name} is None and goes unchecked: {reason}")

    def _run_program(
        self, cell: MagicCell, given: Namespace, suffix: str, options: list[str]
    ) -> None:
        run = cell_programs.run_cell(cell.source, suffix, given, options)
        self._variables.bind({given.name: run} if given.name else {}, cell, is_named=True)

    def _define(self, cell: MagicCell, given: Namespace, compile_: Compile) -> list[Kernel]:
        """Compile and bind the cell's kernels, and say which they are."""
        if getattr(given, "args", ""):
            raise RedlabError("--args are for a whole program, so add --run")
        by_entry = cell_languages.compile_entries(compile_, given.entry)
        entries = name_variables(by_entry, given.name, cell.source.name)
        kernels = {variable: by_entry[entry] for variable, entry in entries.items()}
        lines = [
            _defined_line(variable, entry, by_entry[entry], self._namespace)
            for variable, entry in entries.items()
        ]
        gone = self._variables.bind(kernels, cell, is_named=bool(given.name))
        if cell.magic != "ptx" and cell_programs.has_main(cell.source):
            lines.append("To run the whole program instead, add --run.")
        _say("\n".join([*lines, *_unbound_lines(gone)]))
        return list(kernels.values())

    def _header_folders(self) -> list[str]:
        """The compilers search the working folder, which is not the notebook's after a %cd."""
        folder = notebook_folder(self.shell)
        return [] if folder == Path.cwd() else [f"-I{folder}"]


def _defined_line(variable: str, entry: str, kernel: Kernel, namespace: Mapping[str, Any]) -> str:
    line = f"Defined {variable}({', '.join(cell_languages.argument_names(kernel))})"
    if entry != variable:
        line += f" from {entry}"
    if not isinstance(namespace.get(variable), Kernel | None):
        line += f", replacing the {type(namespace[variable]).__name__} of that name"
    elif hasattr(builtins, variable):
        line += f", which hides Python's {variable}"
    return f"{line}."


def _unbound_lines(variables: list[str]) -> list[str]:
    return [f"No longer defined: {', '.join(variables)}."] if variables else []


def _say(text: str) -> None:
    print(printable(text))
