"""Act on a module once the user's program has imported it, without importing it ourselves."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


@contextlib.contextmanager
def after_import(name: str, action: Callable[[], object]) -> Iterator[None]:
    """Call `action` now if the module is loaded, or else when this block has imported it."""
    if sys.modules.get(name) is not None:
        action()
        yield
        return
    watcher = _Watcher(name, action)
    sys.meta_path.insert(0, watcher)
    try:
        yield
    finally:
        watcher.is_active = False
        with contextlib.suppress(ValueError):  # the program may have put back an older list
            sys.meta_path.remove(watcher)


class _Watcher:
    def __init__(self, name: str, action: Callable[[], object]) -> None:
        self.name = name
        self.action = action
        self.is_active = True

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        finders = list(sys.meta_path)
        if name != self.name or self not in finders:
            return None
        later = (each for each in finders[finders.index(self) + 1 :] if hasattr(each, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec and spec.loader:
            spec.loader = _Loader(spec.loader, self)  # type: ignore[assignment]
        return spec


class _Loader:
    def __init__(self, loader: Any, watcher: _Watcher) -> None:
        self._loader = loader
        self._watcher = watcher

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        if self._watcher.is_active:
            self._watcher.action()
