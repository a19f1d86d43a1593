"""The report's folder. It keeps a list of the files that it wrote, and touches no others."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from redlab.errors import RedlabError
from redlab.files import write_whole

GENERATOR = '<meta name="generator" content="redlab">'

_LIST = ".redlab-files.json"


class OutputFolder:
    def __init__(self, root: Path, pages: Iterable[str]) -> None:
        """Refuses at once if one of `pages` is someone else's file."""
        self._root = root
        if root.exists() and not root.is_dir():
            raise RedlabError(f"{root} is a file, not a folder")
        try:
            self._own = set(json.loads((root / _LIST).read_text()))
        except (OSError, ValueError, TypeError):
            self._own = set()
        for name in pages:
            path = root / name
            if path.exists() and (path.is_dir() or GENERATOR.encode() not in path.read_bytes()):
                raise RedlabError(
                    f"{path} was not written by redlab; move it, or choose another --out"
                )
        self._save_list()

    def write(self, name: str, text: str) -> None:
        write_whole(self._root / name, text)

    def replace_tables(self, notebook: str, tables: dict[str, str]) -> None:
        """Write `tables` in place of the notebook's earlier ones, and rename its keys to their files."""
        earlier = {f"{notebook}/{path.name}" for path in (self._root / notebook).glob("*.csv")}
        for name in earlier & self._own:
            (self._root / name).unlink()
        self._own -= earlier
        for label in list(tables):
            name = f"{notebook}/{re.sub(r'[^A-Za-z0-9_-]+', '_', label)}"
            while (self._root / f"{name}.csv").exists():
                name += "_"
            self._own.add(f"{name}.csv")
            self._save_list()
            tables[f"{name}.csv"] = tables.pop(label)
            self.write(f"{name}.csv", tables[f"{name}.csv"])

    def _save_list(self) -> None:
        self.write(_LIST, json.dumps(sorted(self._own)))
