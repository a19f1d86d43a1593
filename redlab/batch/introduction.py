"""What a notebook says of itself: its title, and the first sentence of its text."""

import re
from collections.abc import Iterable
from typing import Any

from bs4 import BeautifulSoup
from nbconvert.filters import markdown2html_mistune

_SENTENCE_END = re.compile(r"(?<=[.?!])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\bcf\.) ")


def introduction_of(cells: Iterable[Any]) -> tuple[str, str]:
    """The title and the sentence, as plain text. Either is empty if the notebook has none."""
    text = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    # Attachments belong to their cells, and would be missed here.
    body = BeautifulSoup(markdown2html_mistune(text.replace("attachment:", "")), "html.parser")
    title = body.find("h1")
    paragraphs = (_words(tag) for tag in body.find_all("p", recursive=False))
    opening = next(filter(None, paragraphs), "")
    return _words(title) if title else "", _SENTENCE_END.split(opening)[0]


def _words(tag: Any) -> str:
    for anchor in tag.select(".anchor-link"):
        anchor.decompose()
    return " ".join(tag.get_text().split())
