import importlib.machinery
import importlib.util
import sys

import pytest

from redlab._support.imports import after_import


@pytest.fixture
def module(tmp_path, monkeypatch):
    (tmp_path / "watched.py").write_text("value = 7")
    monkeypatch.syspath_prepend(tmp_path)
    yield "watched"
    sys.modules.pop("watched", None)


def test_each_block_acts_once_the_module_has_run(module):
    seen = []
    finders = list(sys.meta_path)

    def note():
        seen.append(sys.modules[module].value)

    with after_import(module, note), after_import(module, note):
        assert importlib.util.find_spec(module) and not seen
        loaded = importlib.import_module(module)
        assert seen == [7, 7]
        with after_import(module, note):
            assert seen == [7, 7, 7]
    assert isinstance(loaded.__spec__.loader, importlib.machinery.SourceFileLoader)
    assert sys.meta_path == finders


def test_nothing_happens_after_the_block(module):
    with after_import(module, pytest.fail):
        spec = importlib.util.find_spec(module)
    loaded = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(loaded)
    assert loaded.value == 7


def test_a_missing_module_stays_missing():
    with after_import("no_such_module", pytest.fail), pytest.raises(ModuleNotFoundError):
        importlib.import_module("no_such_module")
