"""Reads espresso's PLA format."""

from typing import TextIO

import numpy as np

from gomea.boolean.formats.cover import EITHER, OFF, ON, UNSAID, Bytes, Cover
from gomea.boolean.formats.cubes import RowReader
from gomea.boolean.formats.directives import Directives
from gomea.boolean.formats.limits import can_expand, check_size
from gomea.boolean.formats.table import Table, TableOptions, packed_columns
from gomea.tabular.cells import Lines
from gomea.tabular.opening import malformed

# Per type, what a pattern in no row is. Its letters say which sets the rows give: f on, d don't-care, r off.
_UNLISTED = {"f": OFF, "fd": OFF, "fr": EITHER, "fdr": EITHER, "r": ON, "dr": ON}
_LETTERS = {ON: "f", EITHER: "d", OFF: "r"}


def read_pla(stream: TextIO, choices: TableOptions) -> Table:
    directives = Directives()
    cubes, values, lines = _rows(stream, directives)
    directives.compare_rows(len(lines))
    inputs, outputs = names = directives.names()
    kept = choices.outputs(names)
    names = inputs, tuple(outputs[index] for index in kept)
    kind = _type(directives)
    unlisted = _UNLISTED[kind] if choices.unlisted is None else choices.unlisted
    if unlisted != _UNLISTED[kind]:  # the sets that the type would have left implicit must now be read from the rows
        kind += "fr" if unlisted == EITHER else "f"
    meanings = np.array([code if _LETTERS.get(code, "~") in kind else UNSAID for code in range(UNSAID + 1)], np.uint8)
    marks = meanings[values.T[kept]]
    too_wide = not can_expand(len(inputs), len(kept))
    if too_wide and unlisted == EITHER and len(lines) and cubes.max() < EITHER and not (marks == EITHER).any():
        # Each row is one pattern and the others are open, so this is a data set.
        return Table.of_rows(names, packed_columns(cubes), marks.T, lines, directives.notes)
    return Table.of_cover(names, Cover(cubes, marks, lines, unlisted), directives.notes)


def _type(directives: Directives) -> str:
    line, words = directives.given.get(".type", (0, ["fd"]))
    kind = " ".join(words).lower()
    if kind not in _UNLISTED:
        raise malformed(line, f".type {kind[:40]} is not supported; allowed: {', '.join(_UNLISTED)}")
    return kind


def _rows(stream: TextIO, directives: Directives) -> tuple[Bytes, Bytes, Lines]:
    """The codes of each row's inputs and of its outputs, and the line on which it starts."""
    reader, cubes, values, lines = None, bytearray(), bytearray(), [np.zeros(0, np.int64)]
    for line, text in directives.data(stream):
        inputs, outputs = directives.size()
        reader = reader or RowReader(inputs, outputs)
        new_cubes, new_values, new_lines = reader.read(text.replace("\N{NO-BREAK SPACE}", "").encode(), line)
        cubes += new_cubes
        values += new_values
        lines.append(new_lines)
        check_size(inputs, outputs, len(values) // outputs)
    if reader is not None:
        reader.finish()
    inputs, outputs = directives.size()
    return np.asarray(cubes).reshape(-1, inputs), np.asarray(values).reshape(-1, outputs), np.concatenate(lines)
