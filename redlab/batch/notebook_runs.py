"""Run notebooks in parallel, and write each page as soon as it is ready."""

import concurrent.futures
import contextlib
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path

import nbformat
from tqdm import tqdm

from redlab._support.parallel import SHARERS_VARIABLE, core_count
from redlab._support.terminal import printable
from redlab.batch.folder import OutputFolder
from redlab.batch.page_links import Neighbours
from redlab.batch.pages import Result, index_page, notebook_page, summarise
from redlab.batch.processes import kill_descendants
from redlab.batch.selection import Task
from redlab.inputs.cells.running_cell import NOTEBOOK_VARIABLE
from redlab.lockstep.execution.loader import load_engine
from redlab.views.figure_output import VARIANTS_VARIABLE
from redlab.views.page import FOLDER_VARIABLE


def build_report(tasks: Sequence[Task], out: Path) -> list[Result]:
    folder = OutputFolder(out, ["index.html", *(f"{task.name}.html" for task in tasks)])
    load_engine()  # compiles it once, here, and not in each of the first notebooks
    neighbours = Neighbours([task.path for task in tasks], out)
    stop = threading.Event()
    results = {}
    pool = concurrent.futures.ThreadPoolExecutor(core_count())
    sharers = min(len(tasks), core_count())
    try:
        # The later notebooks take longest, so they start first.
        running = [pool.submit(_run, task, out, stop, sharers) for task in reversed(tasks)]
        done = concurrent.futures.as_completed(running)
        for future in tqdm(done, total=len(tasks), desc="notebooks", leave=False, disable=None):
            result = future.result()
            results[result.name] = result
            folder.replace_tables(result.name, result.tables)
            folder.write_page(f"{result.name}.html", notebook_page(result, neighbours))
            outcome = f"FAILED, {result.failure}" if result.failure else "passed"
            outcome = f"not run, since {result.lack}" if result.lack else outcome
            tqdm.write(printable(f"{result.name}: {outcome}"))
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
    ordered = [results[task.name] for task in tasks]
    folder.write_page("index.html", index_page(ordered))
    return ordered


def _run(task: Task, out: Path, stop: threading.Event, sharers: int) -> Result:
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "in.ipynb")
        target = Path(scratch, "out.ipynb")
        parameters = Path(scratch, "parameters.pickle")
        log = Path(scratch, "log")
        nbformat.write(task.notebook, source)
        parameters.write_bytes(pickle.dumps(task.parameters))
        command = [
            sys.executable,
            "-m",
            "redlab.batch.execute",
            *map(str, (source, target, parameters)),
        ]
        environment = os.environ | {
            FOLDER_VARIABLE: str(out.resolve()),
            NOTEBOOK_VARIABLE: str(task.path.resolve()),
            VARIANTS_VARIABLE: "1",
            SHARERS_VARIABLE: str(sharers),
        }
        with (
            log.open("wb") as output,
            subprocess.Popen(
                command,
                stdin=subprocess.PIPE,  # it closes when this process ends, even by SIGKILL
                stdout=output,
                stderr=output,
                env=environment,
                start_new_session=True,
            ) as process,
        ):
            while process.poll() is None:
                if stop.wait(0.1):
                    kill_descendants(process.pid)
                    process.kill()
                    raise concurrent.futures.CancelledError
        notebook = task.notebook
        with contextlib.suppress(OSError, ValueError):
            notebook = nbformat.read(target, as_version=4)
        last_words = log.read_text(errors="replace").strip().rpartition("\n")[2]
    crash = (last_words or f"exit status {process.returncode}") if process.returncode else ""
    return summarise(task, notebook, crash, time.monotonic() - started)
