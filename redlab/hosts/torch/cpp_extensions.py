"""Have `torch.utils.cpp_extension` build extensions whose kernels the checker can run."""

import contextlib
import functools
import os
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import ninja
from torch.utils import cpp_extension

from redlab._support.patching import SharedPatches
from redlab._support.progress import showing_time
from redlab.compilers.programs.toolkit import require_toolkit
from redlab.hosts.torch.backend import torch_cache
from redlab.hosts.torch.cuda_home import OWN_HEADERS, require_cuda_home
from redlab.hosts.torch.patches import prepared_backend
from redlab.runtime import sessions

_CACHED_SECONDS = 3  # a build that has nothing to do has ended by then


def _home() -> Path:
    return require_cuda_home(sessions.current_gpu())


def _build_folder(name: str, verbose: bool) -> str:
    """Not PyTorch's own, where a build for a real GPU and ours would take turns."""
    folder = torch_cache() / "extensions" / sessions.current_gpu().name / name
    folder.mkdir(parents=True, exist_ok=True)
    return str(folder)


def _with_ninja(build: Callable[..., Any]) -> Callable[..., Any]:
    """PyTorch looks for it on PATH, which lacks the environment's programs unless that is activated."""

    @functools.wraps(build)
    def run(*args: Any, **keywords: Any) -> Any:
        path = os.pathsep.join([os.environ.get("PATH", os.defpath), ninja.BIN_DIR])
        with mock.patch.dict(os.environ, PATH=path):
            return build(*args, **keywords)

    return run


def _replacements() -> list[tuple[Any, str, Any]]:
    include_paths = cpp_extension.include_paths
    link_flags = cpp_extension._prepare_ldflags
    run_ninja = cpp_extension._run_ninja_build
    build_all = cpp_extension.BuildExtension.build_extensions
    stand_ins = str(require_toolkit().stand_ins)

    def with_our_headers(device_type: str = "cpu", *args: Any, **keywords: Any) -> list[str]:
        ours = [str(_home() / OWN_HEADERS)] if device_type == "cuda" else []
        return ours + include_paths(device_type, *args, **keywords)

    def with_stand_ins(flags: list[str], with_cuda: bool, *args: Any) -> list[str]:
        folder = _home() / "lib64"
        ours = [f"-L{folder}", f"-Wl,-rpath,{stand_ins}"] if with_cuda else []
        return link_flags([*map(shlex.quote, ours), *flags], with_cuda, *args)

    def run_with_progress(folder: str, *args: Any, **keywords: Any) -> None:
        label = "building an extension, once; PyTorch's headers take about a minute"
        with showing_time(label, _CACHED_SECONDS):
            run_ninja(folder, *args, **keywords)

    def build_for_checker(command: Any) -> None:
        command.force = True  # or a build for a real GPU would pass for up to date
        for extension in command.extensions:
            extension.runtime_library_dirs.append(stand_ins)
        build_all(command)

    return [
        (cpp_extension, "CUDA_HOME", str(_home())),
        (cpp_extension, "_join_cuda_home", lambda *parts: str(_home().joinpath(*parts))),
        (cpp_extension, "_check_cuda_version", lambda *compiler: None),
        (cpp_extension, "_get_build_directory", _build_folder),
        (cpp_extension, "include_paths", with_our_headers),
        (cpp_extension, "_prepare_ldflags", with_stand_ins),
        (cpp_extension, "is_ninja_available", lambda: True),
        (cpp_extension, "_run_ninja_build", _with_ninja(run_with_progress)),
        (cpp_extension.BuildExtension, "build_extensions", build_for_checker),
    ]


_building = SharedPatches(_replacements)


def patches() -> contextlib.AbstractContextManager[None]:
    prepared_backend()
    return _building()
