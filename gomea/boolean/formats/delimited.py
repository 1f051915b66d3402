"""Reads a Boolean table from CSV, TSV and the like: a header, then a row per case."""

import re
from typing import TextIO

import numpy as np

from gomea.boolean.cases import MOST_INPUTS
from gomea.boolean.formats.columns import BitColumns
from gomea.boolean.formats.spellings import code_of, is_value
from gomea.boolean.formats.table import Table, TableOptions, numbered
from gomea.tabular.cells import Cells
from gomea.tabular.delimited import DelimitedFile, check_rows
from gomea.tabular.header import Header, distinct_names
from gomea.tabular.opening import malformed

_BUS = re.compile(r"(.+)\[(\d{1,4})\.\.(\d{1,4})\]")


def read_delimited(stream: TextIO, choices: TableOptions) -> Table:
    file = DelimitedFile(stream, is_value)
    header = file.header
    if header.named:
        names, widths = _signals(header)
        buses = {bus[0]: _bits(bus) for bus in map(_BUS.fullmatch, header.names) if bus}
        targets, ignored = (
            [bit for name in given for bit in buses.get(name, [name])] for given in (choices.targets, choices.ignored)
        )
        columns = BitColumns(names, TableOptions(targets, ignored, choices.unlisted))
    else:
        names, widths = (*numbered("x", len(header.names) - 1), "z0"), []
        columns = BitColumns(names, choices, [f"line {header.line}: there is no header, so the columns are numbered"])
    rows = 0
    for read in file.rows():
        rows += len(read)
        check_rows(rows, len(names))
        cells = read if len(names) == len(header.names) else _split_buses(read, header, widths)
        if cells.bits is None:
            cells.bounds[:, columns.left_out] = 0  # empty cells
        columns.add(cells.codes(code_of), cells.lines, cells.texts)
    return columns.table()


def _bits(bus: re.Match[str]) -> list[str]:
    first, last = int(bus[2]), int(bus[3])
    step = 1 if first < last else -1
    return [f"{bus[1]}[{bit}]" for bit in range(first, last + step, step)]


def _signals(header: Header) -> tuple[tuple[str, ...], list[int]]:
    """The name of each signal, and how many signals each column holds.

    Logisim names a bus `A[2..0]`. In its CSV the lower bits follow in unnamed columns; in its text they share a cell.
    """
    names: list[str] = []
    widths: list[int] = []
    while len(widths) < len(header.names):
        name = header.names[column := len(widths)]
        bits = _bits(bus) if (bus := _BUS.fullmatch(name)) else [name]
        spread = header.names[column + 1 : column + len(bits)] == ("",) * (len(bits) - 1)
        names += bits
        widths += [1] * len(bits) if spread else [len(bits)]
        if len(bits) > 1 and len(names) > 4 * MOST_INPUTS:
            raise malformed(header.line, f"the buses have too many bits; a table may have {MOST_INPUTS:,} inputs")
    return distinct_names(header.line, names), widths


def _split_buses(cells: Cells, header: Header, widths: list[int]) -> Cells:
    """The cells with a column for each bit."""
    parts = []
    for column, width in enumerate(widths):
        bounds = cells.bounds[:, column, None]
        if width > 1:
            for line, text, (start, end) in zip(cells.lines, cells.texts(column), bounds[:, 0].tolist(), strict=True):
                if not len(text) == end - start == width:
                    raise malformed(line, f"column {header.names[column]!r} has {text[:40]!r}, not {width} bits")
            bounds = bounds[..., :1] + (np.arange(width)[:, None] + [0, 1]).astype(np.int32)
        parts.append(bounds)
    return Cells(cells.data, np.hstack(parts), cells.lines)
