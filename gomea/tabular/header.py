"""Finds the separator and the header in the first rows of a delimited file."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median_high
from typing import Any

from gomea.core.errors import InputError, unknown
from gomea.core.options import Text
from gomea.tabular import scanner
from gomea.tabular.cells import MISSING_WORDS, cell_text
from gomea.tabular.opening import malformed

MOST_COLUMNS = 2**16
BARS = ("|", "||")  # cells that only draw a line between two columns
IsValue = Callable[[str], bool]
IsHeader = Callable[[Sequence[str]], bool]
_SAMPLE_ROWS, _SAMPLE_CELLS = 100, 2**15  # the header is sought in this much of the file, and in ten rows at least
_RULER = re.compile(r"[-~=_+:|]*[-~=_]{3}[-~=_+:|]*")


class NoHeader(InputError):
    """No row near the start of a file has the names that were expected."""


@dataclass(frozen=True)
class Header:
    separator: str  # a blank stands for any run of blanks and tabs
    names: tuple[str, ...]  # per column; they may repeat, and "" is a column without a name
    line: int  # of the names; if there are none, of the first row
    body_line: int  # the line on which the rows start
    text: str = ""  # the header as it was written
    named: bool = True  # if not, every name is ""


@dataclass(frozen=True)
class _Row:
    line: int
    cells: list[str]  # up to the last one that is not empty
    length: int  # the number of cells, empty ones included
    quoted: bool  # the first cell is

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


def is_number(cell: str) -> bool:
    """With a decimal point or a decimal comma."""
    try:
        float(cell.replace(",", "."))
    except ValueError:
        return False
    return True


def is_number_or_missing(cell: str) -> bool:
    return is_number(cell) or cell.lower() in MISSING_WORDS


def find_header(start: str, is_value: IsValue) -> Header:
    """From the start of a file. `is_value` tells a cell of data from a name."""
    separator, rows = _separated(start, is_value)
    lines = start.split("\n", rows[-1].line)
    body = [row for row in rows if not _RULER.fullmatch("".join(row.cells))] or rows
    first = next((at for at, row in enumerate(body) if _is_data(row, body[at + 1 :], is_value)), len(body))
    if (header := _header_row(body, first, separator, is_value)) is not None:
        below = [row for row in body if row.line > header.line]
        body_line = below[0].line if below else start.count("\n") + 1
        after = next((row.line for row in rows if row.line > header.line), header.line + 1)
        text = "\n".join(lines[header.line - 1 : after - 1]).rstrip("\n")
        labels = [""] if _lacks_label_name(header, below, is_value) else []
        used = min(header.length, max((len(row.cells) for row in below), default=0))
        names = _names(labels + header.cells + [""] * (used - len(labels + header.cells)))
        return Header(separator, names, header.line, body_line, text)
    if first == len(body):
        raise InputError("there is no header with a name for each column")
    line, width = body[first].line, max(len(row.cells) for row in body[first:])
    if line > 1 and (comment := lines[line - 2]).startswith("#"):  # NumPy writes the header as a comment
        for text, between in ((comment[1:], separator), (comment[1:], ","), (f'"#"{comment[1:]}', separator)):
            for row in _rows(f"{text}\n", between):
                if len(row.cells) == width:
                    return Header(separator, _names(row.cells), line - 1, line)
    return Header(separator, ("",) * width, line, line, named=False)


def expected_header(start: str, is_header: IsHeader) -> Header:
    """The first row that `is_header` accepts, from the start of a file."""
    for separator in ",;\t|":
        for row in _rows(start, separator):
            if is_header(row.cells):
                body_line = row.line + 1 + sum(cell.count("\n") for cell in row.cells)
                text = "\n".join(start.split("\n", body_line - 1)[row.line - 1 : -1])
                return Header(separator, _names(row.cells), row.line, body_line, text)
    raise NoHeader("there is no header with the names that are needed")


class ColumnNames(Text):
    """The kind of a config's key that names columns."""

    allowed = "a name, or a list of names"

    def convert(self, value: Any) -> Any:
        names = value if isinstance(value, list | tuple) else [value]
        return tuple(names) if all(Text.convert(self, name) for name in names) else None

    def alternatives(self, value: Any) -> list[Any]:
        return [value]  # the list is one setting, and no sweep


def positions(wanted: Sequence[str], names: Sequence[str], kind: str) -> list[int]:
    """Where the wanted names are, in any letter case. One that is no name may be several, joined by commas."""
    found = []
    for item in wanted:
        for part in [item] if item in names else map(str.strip, item.split(",")):
            alike = [name for name in names if name.casefold() == part.casefold()]
            if not part or (part not in names and len(alike) != 1):
                raise unknown(kind, part, filter(None, names))
            found.append(names.index(part if part in names else alike[0]))
    return list(dict.fromkeys(found))


def _rows(start: str, separator: str) -> list[_Row]:
    data = start.encode()
    rows: list[_Row] = []
    bounds, firsts, lines, _, _ = scanner.split(data, ord(separator), 1)
    for line, first, end in zip(lines[:_SAMPLE_ROWS].tolist(), firsts, firsts[1:], strict=False):
        if first > _SAMPLE_CELLS and len(rows) >= 10:
            break
        if end - first > MOST_COLUMNS:
            raise malformed(line, f"{end - first:,} columns are too many; a file may have {MOST_COLUMNS:,}")
        cells = [cell_text(data[left:right]) for left, right in bounds[first:end].tolist()]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(_Row(line, cells, end - first, data[bounds[first, 0] - 1] == ord('"')))
    return rows


def _separated(start: str, is_value: IsValue) -> tuple[str, list[_Row]]:
    """The first separator that splits most rows, and those rows."""
    for separator in "\t;,| ":
        rows = _rows(start, separator)
        if rows and median_high(row.length for row in rows) > 1 and max(len(row.filled) for row in rows) > 1:
            if separator in ",|" and not all(map(is_value, rows[-1].filled)):
                # In `0 1 | 1` and in `0,5 1,5` it is the blanks that separate.
                spaced = _rows(start, " ") or rows
                if all(is_value(cell) or cell in BARS for cell in spaced[-1].cells):
                    return " ", spaced
            return separator, rows
    if rows:
        raise InputError("there is only one column; separate the columns by commas, semicolons or tabs")
    if (used := scanner.split(start.encode(), ord(","), 1)[-1]) < len(start.encode()):
        raise malformed(start.encode().count(b"\n", 0, used) + 1, "a quote is left open")
    raise InputError("the table has no rows")


def _is_data(row: _Row, below: list[_Row], is_value: IsValue) -> bool:
    """Whether a row is like those below it: it has text only where they do, and its values are not names."""
    values = [cell for cell in row.filled if is_value(cell)]
    if not values or len(row.filled) < 2 or (below and 2 * row.length <= median_high(other.length for other in below)):
        return False
    for column, cell in enumerate(row.cells):
        if cell and not is_value(cell):
            under = [other.cells[column] for other in below if column < len(other.cells) and other.cells[column]]
            if 2 * sum(map(is_value, under)) >= len(under):
                return False
    if len(values) > 2 and row.filled == [str(column) for column in range(len(values))]:
        return False  # the names that pandas gives to columns without any
    if any(map(is_number, values)) or len(set(values)) < len(values):
        return True
    # Words such as x, y, low and on spell values too. They are names if the rows below do not use them.
    unused = set(values).difference(*(other.cells for other in below))
    return 2 * len(unused) < len(values)


def _header_row(rows: list[_Row], first_data: int, separator: str, is_value: IsValue) -> _Row | None:
    """The first row above the data that has about as many cells as the rows of data, which a title seldom has."""
    above, data = rows[:first_data], rows[first_data:] or rows
    filled, length = median_high(len(row.filled) for row in data), max(row.length for row in data)
    full = [row for row in above if len(row.filled) >= max(2, filled - (not row.cells[0])) and len(row.cells) <= length]
    if separator == " " and first_data < len(rows):  # a title may well have as many words as there are columns
        full = [row for row in reversed(full) if not any(map(is_number, row.cells))] or full
    labelled = [row for row in above[-1:] if _lacks_label_name(row, data, is_value) and separator == " "]
    return next(iter(labelled + full + [row for row in above[-1:] if len(row.filled) > 1]), None)


def _lacks_label_name(header: _Row, below: list[_Row], is_value: IsValue) -> bool:
    """R's `write.table` starts each row with a label, and gives that column no cell in the header."""
    labels = [row.cells[0] for row in below]
    if not below or any(row.length != header.length + 1 for row in below) or len(set(labels)) < len(labels):
        return False
    counted = labels == [str(number) for number in range(1, len(labels) + 1)]
    longer = any(len(row.cells) > len(header.cells) for row in below)
    return longer and (counted or all(row.quoted for row in below) or not any(map(is_value, labels)))


def _names(cells: Sequence[str]) -> tuple[str, ...]:
    return tuple(" ".join(cell.split()) for cell in cells)


def distinct_names(line: int, cells: Sequence[str]) -> tuple[str, ...]:
    """The names of a header on `line`, for a caller who cannot take one twice."""
    names = _names(cells)
    for name, count in Counter(names).items():
        if count > 1 and name not in ("", *BARS):
            raise malformed(line, f"the header has {name[:40]!r} twice; give each column a name of its own")
    return names
