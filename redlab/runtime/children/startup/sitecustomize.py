"""Python runs this as it starts in a child of a checked process, whose PYTHONPATH leads here.

It imports nothing of redlab until the child has imported a GPU library, so other children stay as
quick as they were. It uses only the standard library, and not wrapt's import hooks: the child may
be another Python that has neither redlab nor wrapt, and its parents must still hear that its
launches went unchecked.
"""

from __future__ import annotations

import contextlib
import importlib
import os
import sys

_LIBRARIES = ("numba.cuda", "numba_cuda_mlir", "triton", "torch", "cupy")
# The checker cannot be imported while a module of these is half imported.
_PACKAGES = ("redlab", "numba", "numba_cuda_mlir", "triton", "torch", "cupy")


def _tell_parents(ending: str, text: str = "") -> None:
    """Leave a file named after this process, with this ending, in each parent's mailbox."""
    for folder in filter(None, os.environ.get("REDLAB_PARENTS", "").split(os.pathsep)):
        with contextlib.suppress(OSError):  # that parent checks nothing any more
            with open(os.path.join(folder, f"{os.getpid()}.{ending}"), "w") as file:
                file.write(text)


class _Watcher:
    """An import finder that starts the checker once a GPU library is wholly imported."""

    def __init__(self) -> None:
        self.imports_under_way = 0
        self.is_waiting = True

    def find_spec(self, name: str, path: object, target: object = None) -> object:
        if not self.is_waiting or name.partition(".")[0] not in _PACKAGES:
            return None
        finders: list = sys.meta_path
        for finder in finders[finders.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                if spec.loader is not None and not isinstance(spec.loader, _Loader):
                    spec.loader = _Loader(spec.loader, self)
                return spec
        return None

    def has_imported(self, name: str) -> None:
        has_library = any(map(sys.modules.get, _LIBRARIES))
        if self.imports_under_way or not self.is_waiting or not has_library:
            return
        self.is_waiting = False
        package, _, module = name.rpartition(".")
        if package:  # Python would do this only after we return
            setattr(sys.modules[package], module, sys.modules[name])
        try:
            importlib.import_module("redlab.hosts.numba.patches").check_for_parents()
        except Exception as error:
            _tell_parents("unchecked", str(error))


class _Loader:
    """A wrapper of a module's own loader, which tells the watcher when the module has run."""

    def __init__(self, loader: object, watcher: _Watcher) -> None:
        self._loader = loader
        self._watcher = watcher

    def __getattr__(self, name: str) -> object:
        return getattr(self._loader, name)

    def exec_module(self, module) -> None:  # type: ignore[no-untyped-def]
        module.__loader__ = self._loader
        module.__spec__.loader = self._loader
        self._watcher.imports_under_way += 1
        try:
            module.__loader__.exec_module(module)
        finally:
            self._watcher.imports_under_way -= 1
        self._watcher.has_imported(module.__name__)


def _make_way() -> None:
    """Leave the path as the child would have had it, and run the module that this one hides."""
    folder = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    ours = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ModuleNotFoundError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


if __name__ == "sitecustomize":
    _tell_parents("process")
    sys.meta_path.insert(0, _Watcher())  # type: ignore[arg-type]
    _make_way()
