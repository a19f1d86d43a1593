"""Make a notebook's links lead somewhere in the report, or else make plain text of them."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from bs4 import BeautifulSoup, NavigableString, Tag

from redlab.batch.highlighting import line_anchor

_CELL_LINE = re.compile(r"(Cell In ?\[\d+\], line \d+)")
_TAKES_NO_LINK = ["a", "script", "style", "textarea", "select", "button", "svg", "title"]


@dataclass(frozen=True)
class Neighbours:
    """What a page may link to: the report's notebooks, and the files in its folder."""

    notebooks: Collection[Path] = ()
    folder: Path | None = None


def resolve_links(body: BeautifulSoup, notebook: Path, neighbours: Neighbours) -> None:
    """Lead links to notebooks to their pages. `notebook` is the one that `body` shows."""
    anchors = {tag["id"] for tag in body.select("[id]")}
    anchors |= {tag["name"] for tag in body.select("a[name]")}
    for link in body.select("a[href]"):
        try:
            address = urlsplit(str(link["href"]))
        except ValueError:
            continue
        if address.scheme or address.netloc:
            continue
        file = unquote(address.path)
        target = _notebook_at(file, notebook, [notebook, *neighbours.notebooks])
        fragment = f"#{address.fragment}" if address.fragment else ""
        if not file or target == notebook:
            if unquote(address.fragment) in anchors | {""}:
                link["href"] = fragment or "#"
            else:
                _unlink(link, "This page has no such section.")
        elif target:
            link["href"] = f"{quote(target.stem)}.html{fragment}"
        elif not _is_in_report(file, neighbours):
            _unlink(link, f"{file} is not in this report.")


def _notebook_at(file: str, origin: Path, notebooks: list[Path]) -> Path | None:
    """A bare name also finds a notebook in another folder, such as a bundled one beside a copy."""
    place = os.path.abspath(origin.parent / file)
    matches = (
        n for n in notebooks if os.path.abspath(n) == place or n.name == os.path.normpath(file)
    )
    return next(matches, None)


def _is_in_report(file: str, neighbours: Neighbours) -> bool:
    pages = {"index.html", *(f"{notebook.stem}.html" for notebook in neighbours.notebooks)}
    is_saved = neighbours.folder is not None and os.path.exists(neighbours.folder / file)
    return os.path.normpath(file) in pages or is_saved


def _unlink(link: Tag, reason: str) -> None:
    link.name = "span"
    link.attrs = {"title": reason}


def link_remote_images(body: BeautifulSoup) -> None:
    """A page loads nothing from the network, so a picture from there becomes a link to it."""
    for image in body.find_all("img", src=re.compile(r"(?i)^(https?:)?//")):
        link = body.new_tag("span" if image.find_parent("a") else "a", href=str(image["src"]))
        link.string = str(image.get("alt") or image["src"])
        image.replace_with(link)


def link_cell_lines(body: BeautifulSoup) -> None:
    """Link each "Cell In[3], line 5" of a finding or a traceback, and number that cell's lines."""
    lines = {tag["id"]: tag for tag in body.select(".source .line[id]")}
    for text in body.find_all(string=_CELL_LINE):
        if text.find_parent(_TAKES_NO_LINK) or type(text) is not NavigableString:
            continue
        parts: list[Tag | str] = []
        for piece in _CELL_LINE.split(text):
            place = re.fullmatch(r"Cell\D+(\d+)\D+(\d+)", piece)
            line = lines.get(line_anchor(*place.groups())) if place else None
            if line is None:
                parts.append(piece)
                continue
            line.find_parents(class_="source")[0]["data-is-named"] = ""
            link = body.new_tag("a", href=f"#{line['id']}")
            link.string = piece
            parts.append(link)
        text.replace_with(*parts)
