"""Mark the tables of sentences, whose rows a phone shows as cards. Other tables scroll sideways."""

from bs4 import BeautifulSoup

_LONGEST_SHORT_CELL = 32  # in characters


def mark_cards(body: BeautifulSoup) -> None:
    """Give such a table the class `cards`, and each of its cells the name of its column."""
    for table in body.select(".text_cell table, .redlab-table table, table.dataframe"):
        rows = [row.find_all(["th", "td"]) for row in table.find_all("tr")]
        header = rows.pop(0) if rows else ()
        names = [cell.get_text().strip() for cell in header if cell.name == "th"]
        if len(names) < 2 or any(len(row) != len(names) for row in rows):
            continue
        columns = list(zip(*rows, strict=True))
        are_long = [
            any(len(cell.get_text()) > _LONGEST_SHORT_CELL for cell in column) for column in columns
        ]
        if not any(are_long):
            continue
        table["class"] = " ".join([*table.get_attribute_list("class"), "cards"])
        for index, column in enumerate(columns):
            for cell in column:
                if are_long[index]:
                    cell["data-is-long"] = ""
                # A sentence that opens its row needs no label.
                if names[index] and (index or not are_long[index]):
                    cell["data-label"] = names[index]
