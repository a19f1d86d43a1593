"""The file that `--html` names, and the recordings that wait for it."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from redlab._support.files import require_replaceable, write_whole
from redlab.batch.folder import GENERATOR
from redlab.batch.launch_page import Ending, launch_page
from redlab.cli.status import BAD_INPUT, CLEAN, FINDINGS, INCOMPLETE, INTERRUPTED
from redlab.errors import RedlabError
from redlab.findings import Report
from redlab.runtime.recording import Recorder

_FORMAT = "redlab HTML"
_HEAD_BYTES = 1024  # within which a page names its generator
_VERDICTS = {
    CLEAN: "clean",
    FINDINGS: "error",
    BAD_INPUT: "could not be checked",
    INCOMPLETE: "incomplete",
    INTERRUPTED: "interrupted",
}


class PageFile:
    """Make it before the run, so that a bad path costs no time."""

    def __init__(
        self, path: Path, source: Path, command: str, others: Mapping[str, Path | None]
    ) -> None:
        """`source` is what is checked, and `others` are the command's other files, by their flags."""
        self._path = path.expanduser().absolute()  # a script may change the folder
        self._subject = source.name or str(source)
        self._command = command
        for role, other in {"the input": source, **others}.items():
            if other and _is_same(self._path, other.expanduser()):
                raise RedlabError(f"{path} is both --html and {role}; give the page its own file")
        self._require_ours()
        self._process = os.getpid()
        self._is_written = False
        self.recorder = Recorder(Path(tempfile.mkdtemp(prefix="redlab-traces-")))

    def write(self, status: int, words: Sequence[str], reports: Sequence[Report]) -> None:
        """Write the page of a command that ends with this exit status and these words."""
        ending = Ending(_VERDICTS[status], words)
        self._is_written = True
        try:
            self._require_ours()  # the script may have written this file meanwhile
            page = launch_page(self._subject, self._command, ending, reports, self.recorder)
            write_whole(self._path, page)
        finally:
            self._discard_recordings()  # now, since a signal may end the process next

    @contextlib.contextmanager
    def awaited(self) -> Iterator[None]:
        """If this block fails before it writes the page, an earlier run's page must not stand."""
        try:
            yield
        except (Exception, KeyboardInterrupt) as error:
            is_stale = not self._is_written and self._path.is_file() and _format_of(self._path)
            if is_stale and os.getpid() == self._process:
                status = INTERRUPTED if isinstance(error, KeyboardInterrupt) else BAD_INPUT
                self.write(status, [str(error) or "nothing was checked"], [])
            raise
        finally:
            self._discard_recordings()

    def _require_ours(self) -> None:
        require_replaceable(self._path, _FORMAT, format_of=_format_of)

    def _discard_recordings(self) -> None:
        if os.getpid() == self._process:  # a forked child leaves them to its parent
            shutil.rmtree(self.recorder.folder, ignore_errors=True)


def _format_of(path: Path) -> str | None:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    is_ours = head.startswith(b"<!doctype html>") and GENERATOR.encode() in head
    return _FORMAT if is_ours else None


def _is_same(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return os.path.realpath(first) == os.path.realpath(second)
