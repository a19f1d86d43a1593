"""Build and load the C++ in support/, which is compiled against the installed PyTorch."""

import functools
import importlib.util
import os
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

import torch

from redlab._support import disk_cache
from redlab._support.cache_folders import writable_cache_folder
from redlab._support.progress import showing_time
from redlab.compilers.cpp.nvcc import host_compiler_program
from redlab.errors import CompileError

SUPPORT = Path(__file__).with_name("support")
_MODULE = "redlab_torch_backend"
_LIBRARIES = ("-lc10", "-ltorch_cpu", "-ltorch_python")


@functools.cache
def load_backend() -> Any:
    spec = importlib.util.spec_from_file_location(_MODULE, _built())
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def torch_cache() -> Path:
    """The folder for what is built against this PyTorch, for this Python."""
    root = writable_cache_folder("torch")
    if root is None:
        raise CompileError("there is no folder to build in; set REDLAB_CACHE_DIR")
    key = disk_cache.key_of(torch.version.git_version, sysconfig.get_config_var("SOABI"))
    folder = root / f"{torch.__version__}-{key[:8]}"
    folder.mkdir(exist_ok=True)
    return folder


def _built() -> Path:
    sources = sorted(path for path in SUPPORT.iterdir() if path.is_file())
    key = disk_cache.key_of([path.read_bytes() for path in (Path(__file__), *sources)])
    target = torch_cache() / f"backend-{key[:16]}.so"
    if not target.exists():
        with showing_time("building the emulated GPU for PyTorch, once"):
            with disk_cache.locked(disk_cache.key_of(str(target))):
                if not target.exists():
                    _compile(target)
    return target


def _compiler() -> str:
    try:
        return host_compiler_program()
    except CompileError:
        raise CompileError("that needs a C++ compiler on PATH; on Debian, install g++") from None


def _compile(target: Path) -> None:
    home = Path(torch.__file__).parent
    python_headers = Path(sysconfig.get_path("include"))
    if not (python_headers / "Python.h").exists():
        raise CompileError("Python's C headers are missing; on Debian, install python3-dev")
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, target.name)
        command = [
            _compiler(),
            *("-std=c++20", "-O2", "-w", "-shared", "-fPIC", "-fvisibility=hidden"),
            "-fno-access-control",  # for one private flag of PyTorch's
            *(f"-I{home / 'include'}", f"-I{python_headers}", str(SUPPORT / "backend.cpp")),
            *(f"-L{home / 'lib'}", *_LIBRARIES, "-o", str(draft)),
        ]
        done = subprocess.run(
            command,
            env=os.environ | {"LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode:
            errors = [line for line in done.stderr.splitlines() if "error" in line]
            raise CompileError(f"{command[0]} cannot build it: {(errors or [done.stderr])[0]}")
        draft.rename(target)
