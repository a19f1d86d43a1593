"""A campaign's results file: a line of JSON that describes it, then one for each kernel.

Lines are only ever appended, so an interruption can damage at most the last one.
The first line of version 2 names the generator. That of version 1 does not, and stands for "gpu",
which is written in that version.
"""

import json
import os
from pathlib import Path
from typing import Any

from redlab._support.files import is_stream, write_whole
from redlab.errors import RedlabError
from redlab.findings.storage import require_format

FORMAT = "redlab-campaign"
VERSION = 2
FIRST_GENERATOR = "gpu"


def read_results(path: Path) -> tuple[dict[str, Any], dict[int, dict[str, Any]]]:
    """The header, and the rows by index. A line that an interruption cut short is passed over."""
    _require_file(path)
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    header: Any = _parsed(lines[0]) if lines else None
    try:
        require_format(header, FORMAT, VERSION)
    except RedlabError as error:
        raise RedlabError(f"{path}: {error}; choose another results file") from None
    rows = (row for row in map(_parsed, lines[1:]) if isinstance(row, dict) and "index" in row)
    return header, {row["index"]: row for row in rows}


def _require_file(path: Path) -> None:
    if is_stream(path) or path.is_dir():
        raise RedlabError(f"{path} must be a plain file, since a campaign reads its results back")


def _parsed(line: str) -> Any:
    try:
        return json.loads(line)
    except ValueError:
        return None


class ResultsFile:
    """A results file that is open for appending. `rows` has what it held, by index."""

    def __init__(self, path: Path, seed: int, compiler: str, generator: str) -> None:
        _require_file(path)
        self._path = path
        settings = {"generator": generator, "seed": seed, "compiler": compiler}
        if not path.exists() or path.stat().st_size == 0:
            header = {"format": FORMAT, "version": VERSION, **settings}
            if generator == FIRST_GENERATOR:
                header["version"] = 1
                del header["generator"]
            write_whole(path, json.dumps(header) + "\n")
        header, self.rows = read_results(path)
        header.setdefault("generator", FIRST_GENERATOR)
        for name, value in settings.items():
            if header.get(name) != value:
                raise RedlabError(
                    f"{path} holds a campaign with {name} {header.get(name)}, not {value};"
                    " choose another results file"
                )
        if not path.read_bytes().endswith(b"\n"):
            self._write("")

    def append(self, row: dict[str, Any]) -> None:
        self._write(json.dumps(row))

    def _write(self, line: str) -> None:
        with self._path.open("a", encoding="utf-8") as file:
            file.write(line + "\n")
            file.flush()
            os.fsync(file.fileno())
