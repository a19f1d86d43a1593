"""A table as a page shows it, and as the CSV file that goes with the page."""

from typing import Any

import pandas as pd

from redlab.findings.render import shape_text


def readable(frame: pd.DataFrame) -> pd.DataFrame:
    """The table with its tuples written out, and its missing values left blank."""

    def texts(column: pd.Series) -> pd.Series:
        # No shape has a 0, so such a column holds indices of blocks or threads.
        has_indices = any(isinstance(value, tuple) and 0 in value for value in column)

        def text(value: Any) -> Any:
            if not isinstance(value, tuple):
                return value
            if not (value and isinstance(value[0], int)):
                return ", ".join(value)
            return str(value) if has_indices else shape_text(value)

        return column.map(text)

    return frame.apply(texts).convert_dtypes().astype(object).where(frame.notna(), "")


def csv_metadata(frame: pd.DataFrame, name: str) -> dict[str, str]:
    """What an output carries so that `redlab report` saves the table under this name."""

    def as_text(value: Any) -> Any:
        """Quote text that starts like a formula, which a spreadsheet would run."""
        return (
            f"'{value}" if isinstance(value, str) and value.lstrip()[:1] in tuple("=+-@") else value
        )

    return {
        "table": name,
        "csv": readable(frame).map(as_text).to_csv(index=False, lineterminator="\n"),
    }
