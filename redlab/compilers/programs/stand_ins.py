"""Build the libraries that take the place of CUDA's, and whose every function calls redlab."""

import os
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

from redlab.errors import CompileError

SUPPORT = Path(__file__).with_name("support")
FORWARDER = "libredlab.so"
RUNTIME = "libcudart.so.13"
# The runtime and the driver for Python's extensions, beside which the real ones may be loaded
PYTHON_RUNTIME = "libredlab_cudart.so"
DRIVER = "libcuda.so.1"
MLIR_RUNTIME = "libredlab_mlir.so"

_CONNECTING = SUPPORT / "python" / "connect.c"
_STUB_LIBRARY = 34  # the error of NVIDIA's own stub of the driver
# What MLIR's lowering of the gpu dialect may call
_MLIR_CALLS = """
    ModuleLoad ModuleLoadJIT ModuleUnload ModuleGetFunction LaunchKernel LaunchClusterKernel
    StreamCreate StreamDestroy StreamSynchronize StreamWaitEvent EventCreate EventDestroy
    EventSynchronize EventRecord MemAlloc MemFree Memcpy Memset16 Memset32 MemHostRegister
    MemHostRegisterMemRef MemHostUnregister MemHostUnregisterMemRef SetDefaultDevice
    TensorMapEncodeTiled TensorMapEncodeTiledMemref CreateSparseEnv DestroySparseEnv CreateDnVec
    DestroyDnVec CreateDnMat DestroyDnMat CreateCoo CreateCsr CreateCsc CreateBsr DestroySpMat
    SpMVBufferSize SpMV SpMMBufferSize SpMM SDDMMBufferSize SDDMM
"""


def driver_names(include: Path) -> set[str]:
    """Every function of the driver API, in each of its versions."""
    text = "".join(
        path.read_text("latin-1") for path in _existing(include, "cuda.h cudaProfiler.h")
    )
    names = set(
        re.findall(r"CUDAAPI\s+(cu\w+)\s*\(", text) + re.findall(r"\bcu[A-Z]\w+_v\d\b", text)
    )
    names |= {re.sub(r"_v\d$", "", name) for name in names}
    return names | {name + suffix for name in names for suffix in ("_ptsz", "_ptds")}


def build_stand_ins(compiler: str, include: Path, runtime: Path, run: Path, stubs: Path) -> None:
    """Write the stand-ins to `run`, and to `stubs` libraries that are only to be linked against."""
    # g++ takes each file for C++, unless `-x c` comes right before it.
    sources = [word for path in sorted(SUPPORT.glob("*.c")) for word in ("-x", "c", str(path))]
    options = ["-O2", "-std=gnu11", "-fPIC", *sources, "-pthread", "-ldl"]
    _link(compiler, run / FORWARDER, options)

    blas = "".join(p.read_text("latin-1") for p in _existing(include, "cublas_api.h cublas_v2.h"))
    light = (include / "cublasLt.h").read_text("latin-1")
    declared = r"[ *\n](cublas[A-Z]\w+)\("
    of_runtime = _exported_by(runtime)
    of_driver = driver_names(include)
    libraries = {
        RUNTIME: of_runtime,
        PYTHON_RUNTIME: of_runtime | of_driver,
        DRIVER: of_driver,
        "libcublas.so.13": set(re.findall(declared, blas)),
        "libcublasLt.so.13": set(re.findall(declared, light)),
        MLIR_RUNTIME: {f"mgpu{name}" for name in _MLIR_CALLS.split()},
    }
    for soname, names in libraries.items():
        forwarding = 'lea 1f(%rip), %r11\njmp *redlab_enter@GOTPCREL(%rip)\n1: .asciz "{name}"'
        more = ["-fPIC", "-x", "c", str(_CONNECTING), "-ldl"] if soname == PYTHON_RUNTIME else []
        _assemble(compiler, run / soname, names, forwarding, [*more, f"-L{run}", "-lredlab"])
        if soname not in (RUNTIME, PYTHON_RUNTIME, MLIR_RUNTIME):
            _assemble(compiler, stubs / soname, names, f"mov ${_STUB_LIBRARY}, %eax\nret", [])
            for folder in (run, stubs):
                (folder / f"{soname.partition('.')[0]}.so").symlink_to(soname)


def _existing(folder: Path, names: str) -> list[Path]:
    return [folder / name for name in names.split() if (folder / name).exists()]


def _exported_by(library: Path) -> set[str]:
    from elftools.elf.elffile import ELFFile

    with library.open("rb") as file:
        table = ELFFile(file).get_section_by_name(".dynsym")
        defined = (each for each in table.iter_symbols() if each["st_shndx"] != "SHN_UNDEF")  # type: ignore[union-attr]
        return {each.name for each in defined if each["st_info"]["type"] == "STT_FUNC"}


def _assemble(
    compiler: str, target: Path, names: Iterable[str], body: str, options: list[str]
) -> None:
    functions = (
        f".globl {name}\n.type {name}, @function\n{name}:\n{body.format(name=name)}\n"
        for name in sorted(names)
    )
    source = target.with_name("functions.s")
    source.write_text(f'.text\n{"".join(functions)}.section .note.GNU-stack, "", @progbits\n')
    # Programs ask for the symbols of NVIDIA's libraries by version, except for the driver's.
    versions = target.with_name("versions")
    versions.write_text(f"{'' if target.name == DRIVER else target.name} {{ global: *; }};\n")
    linking = ["-Wl,--version-script=versions,-rpath,$ORIGIN", *options]
    _link(compiler, target, [source.name, *linking])
    source.unlink()
    versions.unlink()


def _link(compiler: str, target: Path, options: list[str]) -> None:
    command = [compiler, "-shared", f"-Wl,--as-needed,-soname,{target.name}", *options]
    try:
        done = subprocess.run(
            [*command, "-o", target.name],
            cwd=target.parent,
            env=os.environ | {"LC_ALL": "C"},
            capture_output=True,
            text=True,
            errors="replace",
        )
    except OSError as error:
        raise CompileError(f"cannot run {compiler}: {error.strerror}") from None
    if done.returncode:
        raise CompileError(f"{compiler} cannot build {target.name}:\n{done.stderr.strip()[-2000:]}")
