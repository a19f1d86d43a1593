"""Write a file so that no reader ever sees half of it."""

import os
import uuid
from pathlib import Path


def write_whole(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.write_text(text, encoding="utf-8", newline="\n", errors="replace")
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)
