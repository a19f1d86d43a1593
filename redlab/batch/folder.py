"""The report's folder. It keeps a list of the files that it wrote, and touches no others."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from redlab._support.files import is_stream, write_whole
from redlab.errors import RedlabError

GENERATOR = '<meta name="generator" content="redlab">'

_LIST = ".redlab-files.json"


class OutputFolder:
    def __init__(self, root: Path, pages: Iterable[str]) -> None:
        """Open the folder. Raises if a file that redlab did not write has the name of a page."""
        self._root = root
        if root.exists() and not root.is_dir():
            raise RedlabError(f"{root} is a file, not a folder")
        try:
            self._own = set(json.loads((root / _LIST).read_text()))
        except (OSError, ValueError, TypeError):
            self._own = set()
        for name in pages:
            self._require_own_page(name)
        self._save_list()

    def write_page(self, name: str, text: str) -> None:
        self._require_own_page(name)  # a notebook may have saved a file under this name
        write_whole(self._root / name, text)

    def replace_tables(self, notebook: str, tables: dict[str, str]) -> None:
        """Write `tables` in place of the notebook's earlier ones, and rename its keys to their files."""
        while (self._root / notebook).exists() and not (self._root / notebook).is_dir():
            notebook += "_"
        present = {f"{notebook}/{path.name}" for path in (self._root / notebook).glob("*.csv")}
        earlier = present & self._own
        for label in list(tables):
            stem = f"{notebook}/{re.sub(r'[^A-Za-z0-9_-]+', '_', label)}"
            while f"{stem}.csv" not in earlier and (self._root / f"{stem}.csv").exists():
                stem += "_"
            name = f"{stem}.csv"
            earlier.discard(name)
            self._own.add(name)
            self._save_list()
            tables[name] = tables.pop(label)
            write_whole(self._root / name, tables[name])
        for name in earlier:
            (self._root / name).unlink()
        self._own -= earlier
        self._save_list()

    def _require_own_page(self, name: str) -> None:
        path = self._root / name
        if is_stream(path) or not path.exists():
            return
        if path.is_dir() or GENERATOR.encode() not in path.read_bytes():
            raise RedlabError(f"{path} was not written by redlab; move it, or choose another --out")

    def _save_list(self) -> None:
        write_whole(self._root / _LIST, json.dumps(sorted(self._own)))
