"""The pages of the manual, and the parts of them that the tests look at."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    ROOT / "data" / "README.md",
    *sorted(DOCS.rglob("*.md")),
]

_FENCED = re.compile(r"^```(\w+)\n(.*?)^```$(?:\n\n```text\n(.*?)^```$)?", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Example:
    language: str
    code: str
    shown: str  # the text block after it, which is what it prints


def name_of(page):
    return str(page.relative_to(ROOT))


def read(page):
    return page.read_text(encoding="utf-8")


def examples(text):
    """Each fenced block. A `diff` block stands for the example before it, with that change made."""
    found = []
    for language, code, shown in _FENCED.findall(text):
        if language == "diff":
            found.append(replace(found[-1], code=patched(found[-1].code, code), shown=shown))
        else:
            found.append(Example(language, code, shown))
    return found


def patched(code, diff):
    lines = diff.splitlines(keepends=True)
    before = "".join(line[1:] for line in lines if not line.startswith("+"))
    after = "".join(line[1:] for line in lines if not line.startswith("-"))
    assert code.count(before) == 1, f"the example must have these lines once:\n{before}"
    return code.replace(before, after)


def without_blocks(text):
    return re.sub(r"^```.*?^```$", "", text, flags=re.DOTALL | re.MULTILINE)


def inline_code(text):
    """What stands between single backticks."""
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", without_blocks(text))]
