"""Find and run ptxas, nvlink and cuobjdump, which NVIDIA's wheels install."""

import functools
import os
import re
import subprocess
from pathlib import Path

from redlab.compilers.nvidia.packages import needing
from redlab.errors import CompileError

# For a small kernel, ptxas spends much of its time on page faults while its heap grows.
# These settings make glibc grow the heap in large steps, and other C libraries ignore them.
_LARGE_HEAP_STEPS = f"glibc.malloc.hugetlb=1:glibc.malloc.top_pad={32 << 20}"


class ToolCrash(Exception):
    """The program ended abnormally. One wrong word in PTX can crash ptxas."""


def find_tool(name: str) -> str:
    """Return the program's path, in NVIDIA's wheels or else in a CUDA toolkit."""
    with needing(name):
        from cuda.pathfinder import find_nvidia_binary_utility

        # Older releases of pathfinder do not know ptxas, which lies beside nvlink.
        nvlink = find_nvidia_binary_utility("nvlink")
    if nvlink is None or not Path(nvlink).with_stem(name).exists():
        wheel = "cuobjdump" if name == "cuobjdump" else "nvcc"
        raise CompileError(f"{name} is not installed; run: pip install 'nvidia-cuda-{wheel}==13.*'")
    return str(Path(nvlink).with_stem(name))


@functools.cache
def are_installed() -> bool:
    try:
        find_tool("ptxas")
    except CompileError:
        return False
    return True


def describe() -> str:
    """Return the version and the path of ptxas. Raises CompileError if it is missing."""
    version = re.search(r"release .*, V([\d.]+)", run_tool("ptxas", "--version"))
    return f"version {version[1] if version else 'unknown'} at {find_tool('ptxas')}"


def run_tool(name: str, *arguments: str, folder: str | None = None) -> str:
    """Run the program in `folder`, and return its log of figures, warnings and errors."""
    program = find_tool(name)
    try:
        done = subprocess.run(
            [program, *arguments],
            cwd=folder,
            env={"GLIBC_TUNABLES": _LARGE_HEAP_STEPS} | dict(os.environ),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,  # else Ctrl-C would look like a crash to a sweep's threads
        )
    except OSError as error:
        raise CompileError(f"cannot run {program}: {error.strerror}") from None
    has_explained = "error" in done.stdout or "fatal" in done.stdout
    if done.returncode < 0 or (done.returncode and not has_explained):
        raise ToolCrash(f"exit status {done.returncode}")
    return done.stdout
