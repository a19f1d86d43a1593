"""Mark the wide tables of words, whose rows a phone shows as cards. Others scroll sideways."""

from collections.abc import Sequence

from bs4 import BeautifulSoup, Tag

# Lengths in characters
_PHONE_LINE = 50
_LONGEST_SHORT_CELL = 32
_LONGEST_PHRASE = 60  # a longer cell is a sentence
_PHRASE_COLUMN = 22  # the narrowest in which a phrase reads well


def mark_cards(body: BeautifulSoup) -> None:
    """Give such a table the class `cards`, and each of its cells the name of its column."""
    for table in body.find_all("table"):
        rows = [row.find_all(["th", "td"]) for row in table.find_all("tr")]
        header = rows.pop(0) if rows else ()
        names = [cell.get_text().strip() for cell in header if cell.name == "th"]
        if len(names) < 2 or any(len(row) != len(names) for row in rows):
            continue
        columns = list(zip(*rows, strict=True))
        are_long = [
            any(len(cell.get_text()) > _LONGEST_SHORT_CELL for cell in column) for column in columns
        ]
        has_phrases = any(len(cell.get_text().split()) > 2 for row in rows for cell in row)
        if not (has_phrases or any(are_long)) or _fits(names, columns):
            continue
        table["class"] = " ".join([*table.get_attribute_list("class"), "cards"])
        for index, column in enumerate(columns):
            for cell in column:
                if are_long[index]:
                    cell["data-is-long"] = ""
                # A sentence that opens its row needs no label.
                if names[index] and (index or not are_long[index]):
                    cell["data-label"] = names[index]


def _fits(names: Sequence[str], columns: Sequence[Sequence[Tag]]) -> bool:
    """Whether a table has no sentences, and its columns have room side by side."""
    width = 0
    for name, column in zip(names, columns, strict=True):
        texts = [cell.get_text() for cell in column]
        longest = max(map(len, texts))
        if longest > _LONGEST_PHRASE:
            return False
        words = " ".join([name, *texts]).split()
        width += 2 + max([min(longest, _PHRASE_COLUMN), *map(len, words)])
    return width <= _PHONE_LINE
