import contextlib
import multiprocessing
import os
import random
import shutil
import sqlite3
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import diskcache
import pytest

from redlab._support import disk_cache
from redlab._support.cache_folders import writable_cache_folder

SMALL = b"kept in the index"
LARGE = b"kept in a file of its own" * 4000


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    """The first of three roots, all under `tmp_path`."""
    monkeypatch.setenv("REDLAB_CACHE_DIR", str(tmp_path / "chosen"))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "home")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    disk_cache._say_once.cache_clear()
    return tmp_path / "chosen"


def test_the_least_recently_used_entries_are_evicted(monkeypatch):
    monkeypatch.setattr(disk_cache, "MAX_BYTES", 20 * len(LARGE))
    disk_cache.write("used", LARGE)
    for number in range(30):
        disk_cache.write(str(number), LARGE)
        assert disk_cache.read("used") == LARGE
    assert disk_cache.read("0") is None and disk_cache.read("29") == LARGE
    sizes = [file.stat().st_size for file in disk_cache.folder().rglob("*.val")]
    assert sum(sizes) <= disk_cache.MAX_BYTES


@pytest.mark.parametrize("content", [SMALL, LARGE], ids=["small", "large"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda stored: b"",
        lambda stored: stored[: len(stored) // 2],
        lambda stored: stored[::-1],
        lambda stored: stored.replace(b"kept", b"kepT"),
    ],
    ids=["emptied", "cut short", "garbled", "one bit"],
)
def test_a_damaged_entry_is_absent_and_can_be_written_again(content, damage):
    disk_cache.write("key", content)
    for file in disk_cache.folder().rglob("*"):
        if file.is_file():
            file.write_bytes(damage(file.read_bytes()))
    assert disk_cache.read("key") is None
    disk_cache.write("key", content)
    assert disk_cache.read("key") == content


def test_damage_anywhere_in_the_index_gives_no_wrong_entry_and_does_not_last():
    rng = random.Random(0)
    for _ in range(8):
        shutil.rmtree(disk_cache.folder())
        disk_cache.write("key", SMALL)
        index = disk_cache.folder() / "cache.db"
        stored = bytearray(index.read_bytes())
        stored[rng.choice([at for at, byte in enumerate(stored) if byte])] ^= 1 << rng.randrange(8)
        index.write_bytes(stored)
        assert disk_cache.read("key") in (SMALL, None)
        for _ in range(2):  # the first may be the one that meets the damage
            disk_cache.write("key", LARGE)
        assert disk_cache.read("key") == LARGE


def test_another_entrys_file_does_not_pass():
    disk_cache.write("first", LARGE)
    disk_cache.write("second", LARGE + b"!")
    first, second = sorted(disk_cache.folder().rglob("*.val"), key=os.path.getsize)
    second.write_bytes(first.read_bytes())
    assert disk_cache.read("first") == LARGE and disk_cache.read("second") is None


def fill_the_disk(monkeypatch):
    def write(*args):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("diskcache.Disk._write", write)


def leave_no_folder(monkeypatch):
    monkeypatch.setattr(disk_cache, "writable_cache_folder", lambda name: None)


def uninstall_diskcache(monkeypatch):
    monkeypatch.setitem(sys.modules, "diskcache", None)


@pytest.mark.parametrize("spoil", [fill_the_disk, leave_no_folder, uninstall_diskcache])
def test_an_unusable_cache_is_mentioned_once_and_done_without(spoil, monkeypatch, capsys):
    spoil(monkeypatch)
    for key in ("first", "second"):
        with disk_cache.locked(key):
            disk_cache.write(key, LARGE)
        assert disk_cache.read(key) is None
    assert capsys.readouterr().err.count("could not be cached") == 1


def test_a_lock_that_cannot_be_made_is_done_without():
    (writable_cache_folder("locks") / "ke").mkdir()
    with disk_cache.locked("key"):
        disk_cache.write("key", SMALL)
    assert disk_cache.read("key") == SMALL


@pytest.mark.parametrize(("patience", "found"), [(60, LARGE), (0, None)], ids=["waits", "gives up"])
def test_an_index_that_another_worker_holds_is_not_taken_for_damaged(patience, found, monkeypatch):
    disk_cache.write("key", LARGE)
    last_step = diskcache.Cache.drop_tag_index  # of opening, and the one that does not wait

    def meet_another_worker_once(cache):
        monkeypatch.setattr(diskcache.Cache, "drop_tag_index", last_step)
        with contextlib.closing(sqlite3.connect(disk_cache.folder() / "cache.db")) as other:
            other.execute("BEGIN EXCLUSIVE")
            last_step(cache)

    monkeypatch.setattr(diskcache.Cache, "drop_tag_index", meet_another_worker_once)
    monkeypatch.setattr(disk_cache, "_PATIENCE_SECONDS", patience)
    assert disk_cache.read("key") == found
    assert disk_cache.read("key") == LARGE


def count(_):
    with disk_cache.locked("count"):
        disk_cache.write("count", (disk_cache.read("count") or b"") + b"+")


@pytest.mark.parametrize(
    "make_pool",
    [ThreadPoolExecutor, lambda n: ProcessPoolExecutor(n, multiprocessing.get_context("fork"))],
    ids=["threads", "forks"],
)
def test_workers_take_turns_and_see_one_anothers_entries(make_pool):
    count(None)
    with make_pool(3) as pool:
        list(pool.map(count, range(9)))
    assert disk_cache.read("count") == b"+" * 10


def test_a_root_that_is_a_file_is_passed_over(root, tmp_path):
    root.write_text("a file")
    assert disk_cache.folder().parent == tmp_path / "home"


def test_a_folder_that_others_can_write_to_is_passed_over(root, tmp_path):
    disk_cache.write("key", SMALL)
    (root / "compiled").chmod(0o775)
    assert disk_cache.read("key") == SMALL  # others cannot enter the root
    root.chmod(0o755)
    assert disk_cache.folder().parent == tmp_path / "home" and disk_cache.read("key") is None


def test_another_users_folders_are_passed_over(monkeypatch):
    someone_else = os.getuid() + 1
    monkeypatch.setattr(os, "getuid", lambda: someone_else)
    assert disk_cache.folder() is None


def test_a_temporary_root_that_is_open_to_others_is_passed_over(root, tmp_path):
    root.write_text("a file")
    (tmp_path / "home").write_text("a file")
    disk_cache.folder().parent.chmod(0o777)
    assert disk_cache.folder() is None
