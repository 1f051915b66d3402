"""How values are written to CSV files. A user's text stays text in a spreadsheet."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text(label: str) -> str:
    """The label, behind an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{label}" if _is_formula(label) else label


def from_text(cell: str) -> str:
    """Undoes `as_text`."""
    return cell.removeprefix("'") if _is_formula(cell) else cell


def _is_formula(text: str) -> bool:
    # Looking past apostrophes keeps the labels =1 and '=1 apart.
    return text.lstrip("'").startswith(_FORMULA_STARTS)


def as_cell(value: object) -> object:
    """What to give a CSV writer. NaN stands for an unknown number."""
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.15g}"
    if isinstance(value, bool):
        return "true" if value else "false"
    return as_text(value) if isinstance(value, str) else value


def start_csv(file: TextIO, header: Iterable[str]) -> Any:
    """Writes the header, and returns the `csv.writer` for the rows."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(as_text, header))
    return writer


def csv_text(header: Iterable[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    start_csv(text, header).writerows(map(as_cell, row) for row in rows)
    return text.getvalue()
