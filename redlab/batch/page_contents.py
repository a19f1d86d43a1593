"""A page's table of contents."""

import itertools
from typing import NamedTuple

from bs4 import BeautifulSoup

_FEWEST_ENTRIES = 3


class ContentsEntry(NamedTuple):
    text: str
    anchor: str
    is_minor: bool  # a part of the section before it


def contents_of(body: BeautifulSoup) -> list[ContentsEntry]:
    """Give each heading an id, and list the top two levels for the template `contents.html`.

    An id is the heading's text with hyphens for spaces, as in JupyterLab, and a repeat gets a
    number. The page's title is left out, and so is all of a list too short to be of use.
    """
    headings = body.select("h1, h2, h3, h4, h5, h6")
    taken = {tag["id"] for tag in body.select("[id]:not(h1, h2, h3, h4, h5, h6)")}
    listed = []
    for heading in headings:
        text = heading.get_text().strip()
        stem = str(heading.get("id") or text.replace(" ", "-") or "section")
        choices = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        anchor = next(choice for choice in choices if choice not in taken)
        taken.add(anchor)
        heading["id"] = anchor
        is_title = heading is headings[0] and heading.name == "h1"
        if text and not is_title and not heading.find_parent("details"):
            listed.append((heading.name, text, anchor))
    levels = sorted({level for level, _, _ in listed})[:2]
    entries = [
        ContentsEntry(text, anchor, level != levels[0])
        for level, text, anchor in listed
        if level in levels
    ]
    return entries if len(entries) >= _FEWEST_ENTRIES else []
