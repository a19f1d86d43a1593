"""Link and compile LLVM IR with llvmlite, in place of llvm-link, opt and llc.

    python llvmlite_linker.py TRIPLE PROCESSOR FEATURES LEVEL KEPT,SYMBOLS FILE... >assembly

It is a program of its own, because LLVM aborts the process on input that it cannot compile.
"""

import re
import sys
from pathlib import Path

import llvmlite.binding as llvm


def main(triple: str, processor: str, features: str, level: str, kept: str, *files: str) -> None:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    module, *libraries = map(_read, map(Path, files))
    for library in libraries:
        library.triple = module.triple
        library.data_layout = module.data_layout
        module.link_in(library)
    for value in (*module.functions, *module.global_variables):
        is_kept = value.name in kept.split(",") or value.name.startswith("llvm.")
        if not (value.is_declaration or is_kept):
            value.visibility = "default"
            value.linkage = "internal"

    target = llvm.Target.from_triple(triple)
    machine = target.create_target_machine(processor, features, int(level), codemodel="default")
    tuning = llvm.create_pipeline_tuning_options(speed_level=int(level))
    pruning = llvm.create_new_module_pass_manager()
    pruning.add_global_dead_code_eliminate_pass()
    pruning.add_ipsccp_pass()
    pruning.add_global_dead_code_eliminate_pass()
    pruning.run(module, llvm.create_pass_builder(machine, tuning))
    if level != "0":
        # These flags switch OpenMPOpt on, and llvmlite's build of it fails an assertion.
        module = llvm.parse_assembly(re.sub(r'!"(openmp(-device)?)"', r'!"no-\1"', str(module)))
        builder = llvm.create_pass_builder(machine, tuning)
        builder.getModulePassManager().run(module, builder)
    sys.stdout.buffer.write(machine.emit_assembly(module).encode())


def _read(path: Path) -> llvm.ModuleRef:
    try:
        if path.suffix == ".ll":
            return llvm.parse_assembly(path.read_text("utf-8"))
        return llvm.parse_bitcode(path.read_bytes())
    except RuntimeError as error:
        sys.exit(f"llvmlite's LLVM {llvm.llvm_version_info[0]} cannot read {path.name}: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:])
