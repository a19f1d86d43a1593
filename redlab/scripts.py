"""Run a user's script as Python would, inside `checking()`."""

import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from numba.core.errors import NumbaError

from redlab.dropin import checking
from redlab.errors import CompileError, RedlabError
from redlab.findings import Report
from redlab.userfiles import compile_python, module_for


def run_script(
    path: Path, arguments: Sequence[str], options: dict[str, Any]
) -> tuple[list[Report], Exception | None]:
    """Also returns why the script did not reach a successful end, if it did not."""
    code, own_arguments = compile_python(path), sys.argv
    sys.argv = [str(path), *arguments]
    with checking(**options) as reports, module_for(path, "__main__") as names:
        try:
            exec(code, names)
        except SystemExit as end:
            return reports, Exception(f"it exited with {end.code!r}") if end.code else None
        except RedlabError as error:
            return reports, error
        except NumbaError as error:
            return reports, CompileError(f"a kernel does not compile: {error}")
        except Exception as error:
            # The script's own fault, so its traceback helps. The first frame is this one.
            traceback.print_exception(
                type(error), error, error.__traceback__ and error.__traceback__.tb_next
            )
            return reports, Exception(f"it raised {type(error).__name__}")
        finally:
            sys.argv = own_arguments
    return reports, None
