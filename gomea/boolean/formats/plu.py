"""Reads the PLU format of Cartesian GP, in which each row packs up to 32 cases into one word per signal."""

import re
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from gomea.boolean.cases import pack
from gomea.boolean.formats.cover import OFF, UNSAID, Cover
from gomea.boolean.formats.directives import Directives
from gomea.boolean.formats.limits import check_size
from gomea.boolean.formats.table import Table, TableOptions
from gomea.core.errors import InputError
from gomea.tabular import scanner
from gomea.tabular.cells import Cells, Lines
from gomea.tabular.opening import malformed

_BLANK = re.compile(r"[^\S\n]")
_FOREIGN_WORD = re.compile(r"(?<!\S)[0-9]*[^\s0-9]\S*")


def read_plu(stream: TextIO, choices: TableOptions) -> Table:
    directives = Directives()
    parts, row_lines, rows = [], [], 0
    for line, text in directives.data(stream):
        inputs, outputs = directives.size()
        words, lines = _words(text, line, inputs + outputs)
        parts.append(words)
        row_lines.append(lines)
        rows += len(lines)
        check_size(inputs, outputs, 32 * rows)
    names = directives.names()
    if not parts:
        raise InputError("the table has no rows")
    directives.compare_rows(rows)
    kept = choices.outputs(names)
    names, per_word = (names[0], tuple(names[1][index] for index in kept)), 2 ** min(5, inputs)
    by_signal = np.ascontiguousarray(np.concatenate(parts).T).view(np.uint8)
    bits = np.unpackbits(by_signal, axis=1, bitorder="little").reshape(-1, rows, 32)[..., :per_word]
    patterns, values = bits[:inputs].reshape(inputs, -1), bits[inputs:][kept].reshape(len(kept), -1)
    lines = np.concatenate(row_lines).repeat(per_word)
    if choices.unlisted == OFF:
        marks = np.where(values == OFF, np.uint8(UNSAID), values)
        return Table.of_cover(names, Cover(patterns.T, marks, lines, OFF), directives.notes)
    return Table.of_rows(names, pack(patterns.view(bool)), values.T, lines, directives.notes)


def _words(text: str, first_line: int, width: int) -> tuple[NDArray[np.uint32], Lines]:
    """The words of each row, and its line."""
    data = text.encode()
    if data.translate(None, b"0123456789 \t\n"):
        if foreign := _FOREIGN_WORD.search(text):
            raise _bad_word(first_line + text.count("\n", 0, foreign.start()), foreign[0])
        data = _BLANK.sub(" ", text).encode()
    bounds, firsts, lines, _, _ = scanner.split(data, ord(" "), first_line)
    if (wrong := np.flatnonzero(np.diff(firsts) != width)).size:
        count = firsts[wrong[0] + 1] - firsts[wrong[0]]
        raise malformed(lines[wrong[0]], f"the row has {count} words, but .i and .o add up to {width}")
    cells = Cells(data, bounds.reshape(-1, width, 2), lines)
    words = cells.numerals().values
    if (large := np.argwhere(~(words < 2**32))).size:
        raise _bad_word(lines[large[0, 0]], cells.text(*large[0]))
    return words.astype("<u4"), lines


def _bad_word(line: int, word: str) -> InputError:
    return malformed(line, f"{word[:40]!r} is not a whole number from 0 to {2**32 - 1}")
