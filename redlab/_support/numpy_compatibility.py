"""Let numba-cuda 0.30 load under NumPy 2.5, which removed `np.row_stack`.

One module of numba-cuda reads that name, and is loaded at the first compilation. An import hook
lends NumPy the name for as long as that module loads. The hook imports neither package itself, so
`import redlab` stays light, and it may come before or after `from numba import cuda`. wrapt's hooks
will not do, because they run only after a module has loaded.
"""

import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType
from typing import Any

# Numba's own copy of the module reads the name too, where it takes NumPy for an older one.
_MODULES = ("numba.cuda.np.arrayobj", "numba.np.arrayobj")


def install() -> None:
    if not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Finder())


class _Finder:
    """An import finder that has the affected modules loaded by `_Loader`."""

    def __init__(self) -> None:
        self._is_searching = False

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        # numba-cuda's own finder asks all finders again, with the path of its own package.
        if name not in _MODULES or self._is_searching:
            return None
        self._is_searching = True
        try:
            specs = (finder.find_spec(name, path, target) for finder in sys.meta_path)
            spec = next(filter(None, specs), None)
        finally:
            self._is_searching = False
        if spec and spec.origin:
            spec.loader = _Loader(name, spec.origin)
        return spec


class _Loader(SourceFileLoader):
    """A loader under which NumPy has `row_stack`."""

    def exec_module(self, module: ModuleType) -> None:
        import numpy

        names = vars(numpy)
        if "row_stack" in names:
            super().exec_module(module)
            return
        names["row_stack"] = lambda arrays: numpy.vstack(arrays)
        try:
            super().exec_module(module)
        finally:
            del names["row_stack"]
