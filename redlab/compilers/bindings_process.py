"""mlir-opt and mlir-translate, from the MLIR Python bindings in a folder.

    python -P bindings_process.py PACKAGE PIPELINE <in.mlir    prints MLIR
    python -P bindings_process.py PACKAGE llvmir <in.mlir      prints LLVM IR

It has a process of its own because two builds of LLVM cannot share one.
"""

import importlib
import sys
import types
from pathlib import Path
from typing import Any


def expose(package: Path) -> str:
    """Make the bindings importable without running the package around them, and return their name."""
    outer = package.parent
    if not (outer / "__init__.py").exists():
        sys.path.insert(0, str(outer))
        return package.name
    sys.modules[outer.name] = types.ModuleType(outer.name)
    sys.modules[outer.name].__path__ = [str(outer)]
    return f"{outer.name}.{package.name}"


def main(package: str, action: str) -> None:
    name = expose(Path(package))
    ir = importlib.import_module(f"{name}.ir")

    def show(diagnostic: Any) -> bool:
        if diagnostic.severity == ir.DiagnosticSeverity.ERROR:
            print(f"error: {diagnostic.message}", file=sys.stderr)
        return True

    with ir.Context() as context:
        context.allow_unregistered_dialects = True
        context.enable_multithreading(False)
        # An error that does not fail its pass aborts the process, unless a handler takes it.
        context.emit_error_diagnostics = True
        with context.attach_diagnostic_handler(show):
            module = ir.Module.parse(sys.stdin.read())
            if action == "llvmir":
                llvm = importlib.import_module(f"{name}.dialects.llvm")
                print(llvm.translate_module_to_llvmir(module.operation))
            else:
                passes = importlib.import_module(f"{name}.passmanager").PassManager
                passes.parse(action).run(module.operation)
                print(module)


if __name__ == "__main__":
    main(*sys.argv[1:])
