"""The engine's cache, tried on a function that compiles in a moment."""

import os
import subprocess
import sys
import time

import filelock
import pytest

from redlab.lockstep.execution import loader


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("REDLAB_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def add(a, b):
    return a + b


@pytest.fixture
def compiles(capsys):
    """Loads the function, and says whether that took a compilation."""

    def load():
        assert loader.compile_cached(add)(2, 3) == 5
        return "compiling" in capsys.readouterr().err

    return load


def flip_a_bit(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-1], lambda b: b[::-1], flip_a_bit])
def test_a_damaged_cache_is_rebuilt(damage, compiles):
    assert compiles() and loader.is_cached()
    for file in loader.cache_folder().glob("*.nbc"):
        file.write_bytes(damage(file.read_bytes()))
    assert not loader.is_cached()
    assert compiles() and not compiles()


def test_a_cache_that_cannot_be_written_is_done_without(compiles):
    loader._engine_file(loader.cache_folder()).mkdir()
    assert compiles() and compiles()


@pytest.fixture
def source(tmp_path, monkeypatch):
    file = tmp_path / "package" / "engine" / "deep" / "down.py"
    file.parent.mkdir(parents=True)
    file.write_text("old")
    monkeypatch.setattr(loader, "_ENGINE", tmp_path / "package" / "engine")
    monkeypatch.setattr(loader, "_DIGEST_AT_IMPORT", loader._sources_digest())
    return file


def test_another_engines_file_does_not_load(source, compiles):
    compiles()
    old = loader.cache_folder()
    source.write_text("new")
    (file,) = old.glob("*.nbc")
    (loader.cache_folder() / file.name).write_bytes(file.read_bytes())
    assert loader.cache_folder() != old and not loader.is_cached()


def test_nothing_is_cached_if_the_sources_changed_after_import(source, compiles, root):
    source.write_text("new")
    assert compiles() and not list(root.rglob("*.nbc"))


def test_the_key_covers_all_that_the_engine_imports():
    listing = (
        "import sys, redlab.lockstep.engine.entry\n"
        "for name, module in sys.modules.items():\n"
        "    if name.startswith('redlab.'): print(module.__file__)"
    )
    imported = subprocess.check_output([sys.executable, "-c", listing], text=True).splitlines()
    uncovered = set(imported) - set(map(str, loader.compiled_files()))
    by_any_import = {"__init__.py", "errors.py", "numpy_compatibility.py", "terminal.py"}
    assert {os.path.basename(file) for file in uncovered} <= by_any_import | {
        "version.py",
        "once.py",
    }


def test_old_engines_are_pruned_unless_in_use(root, compiles):
    def folder(name, days):
        (root / name).mkdir(parents=True)
        (root / name / "lock").touch()
        os.utime(root / name, (time.time() - days * 86400,) * 2)
        return root / name

    own = [folder(f"engine-{loader._INSTALL}-{days:016x}", days) for days in range(1, 6)]
    idle = folder(f"engine-{1:016x}", 40)
    busy = folder(f"engine-{2:016x}", 40)
    kept = [folder(f"engine-00000000-{3:016x}", 20), folder("engine-notes", 400), busy, *own[:3]]
    with filelock.FileLock(busy / "lock"):
        os.utime(busy, (0, 0))
        compiles()
    assert set(root.iterdir()) == {*kept, loader.cache_folder()} and not idle.exists()


def test_an_unusable_folder_is_passed_over(root, tmp_path, monkeypatch):
    root.write_text("a file")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / name)
    assert loader.cache_folder().parent == tmp_path / "redlab"
