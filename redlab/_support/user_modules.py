"""Make Python read a user's modules again, since a notebook outlives the edits to them."""

import contextlib
import importlib
import linecache
import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from redlab._support.patching import replaced

_INSTALLED = (
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    *site.getsitepackages(),
    site.getusersitepackages(),
    str(Path(__file__).parents[1]),
)

_imported: set[str] = set()  # the modules that the user's last script imported


@contextlib.contextmanager
def fresh_imports(script: Path) -> Iterator[None]:
    """Forget the modules that lie beside the script, and those that earlier scripts imported."""
    folder = script.resolve().parent
    for name in list(sys.modules):
        if (file := _file_of(name)) is None:
            continue
        package = name.partition(".")[0]
        is_beside = file == folder / f"{name}.py" or file.is_relative_to(folder / package)
        if (is_beside or name in _imported) and is_users(file):
            del sys.modules[name]
    _imported.clear()
    importlib.invalidate_caches()
    linecache.checkcache()
    before = set(sys.modules)
    try:
        # Python would reuse bytecode after an edit that keeps the file's length and second.
        with replaced(sys, "dont_write_bytecode", True):
            yield
    finally:
        _imported.update(sys.modules.keys() - before)


def _file_of(name: str) -> Path | None:
    file = getattr(getattr(sys.modules.get(name), "__spec__", None), "origin", None)
    return Path(file) if isinstance(file, str) and file.endswith(".py") else None


def is_users(file: Path) -> bool:
    """Whether the file is the user's own, and belongs to no installed package."""
    return not any(file.is_relative_to(folder) for folder in _INSTALLED)
