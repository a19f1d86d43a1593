"""The engine's cache, tried on a function that compiles in a moment."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest

from redlab import RedlabError
from redlab._support import disk_cache
from redlab.lockstep.engine.dialect.jit import compiled
from redlab.lockstep.execution import loader


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("REDLAB_CACHE_DIR", str(tmp_path / "cache"))


@compiled
def add(a: int, b: int) -> int:
    return a + b


@pytest.fixture
def compilations(monkeypatch):
    spy = mock.Mock(wraps=loader._compile)
    monkeypatch.setattr(loader, "_compile", spy)
    return spy


@pytest.fixture
def compiles(compilations):
    """Loads the function, and says whether that took a compilation."""

    def load():
        compilations.reset_mock()
        assert loader.load_cached(add)(2, 3) == 5
        return compilations.called

    return load


def test_a_damaged_engine_is_compiled_again(compiles):
    assert compiles() and loader.is_cached()
    for file in loader.cache_folder().rglob("*"):
        if file.is_file():
            file.write_bytes(file.read_bytes().replace(b"\x7fELF", b"\x7fELG"))
    assert not loader.is_cached()
    assert compiles() and not compiles()


def test_the_engine_runs_without_a_cache(compiles, monkeypatch):
    monkeypatch.setattr(disk_cache, "writable_cache_folder", lambda name: None)
    assert compiles() and compiles()
    with pytest.raises(RedlabError, match="set REDLAB_CACHE_DIR"):
        loader.cache_folder()


def test_workers_that_start_together_compile_once(compilations):
    together = threading.Barrier(3)

    def load(_):
        together.wait()
        return loader.load_cached(add)(2, 3)

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(load, range(3))) == [5] * 3
    assert compilations.call_count == 1


@pytest.fixture
def source(tmp_path, monkeypatch):
    file = tmp_path / "package" / "engine" / "deep" / "down.py"
    file.parent.mkdir(parents=True)
    file.write_text("old")
    monkeypatch.setattr(loader, "_ENGINE", tmp_path / "package" / "engine")
    monkeypatch.setattr(loader, "_DIGEST_AT_IMPORT", loader._sources_digest())
    return file


def test_an_edit_to_any_source_compiles_the_engine_again(source, compiles, monkeypatch):
    assert compiles() and not compiles()
    source.write_text("new")
    monkeypatch.setattr(loader, "_DIGEST_AT_IMPORT", loader._sources_digest())
    assert compiles() and not compiles()


def test_nothing_is_cached_if_the_sources_changed_after_import(source, compiles):
    source.write_text("new")
    with pytest.raises(RedlabError, match="changed since this process imported it"):
        compiles()
    assert not loader.is_cached()


def test_the_key_covers_all_that_the_engine_imports():
    listing = (
        "import sys, redlab.lockstep.engine.entry\n"
        "for name, module in sys.modules.items():\n"
        "    if name.startswith('redlab.'): print(module.__file__)"
    )
    imported = subprocess.check_output([sys.executable, "-c", listing], text=True).splitlines()
    uncovered = set(imported) - set(map(str, loader.compiled_files()))
    by_any_import = {
        "__init__.py",
        "errors.py",
        "numpy_compatibility.py",
        "terminal.py",
        "version.py",
    }
    assert {os.path.basename(file) for file in uncovered} <= {*by_any_import, "once.py"}
