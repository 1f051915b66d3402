"""Finds the inputs that cannot help a formula."""

from collections.abc import Iterable
from zlib import crc32

import numpy as np

from gomea.regression.models.model import Floats

_FIRST_ROWS = 1_000


def redundant_inputs(inputs: Floats) -> dict[int, int | None]:
    """Each input that equals an earlier one, with that one; and each that is constant, with None."""
    hints = _redundant(inputs[:_FIRST_ROWS], range(inputs.shape[1]))  # these rows clear most columns
    return _redundant(inputs, sorted({*hints, *(first for first in hints.values() if first is not None)}))


def _redundant(inputs: Floats, suspects: Iterable[int]) -> dict[int, int | None]:
    redundant: dict[int, int | None] = {}
    firsts: dict[int, int] = {}
    for at in suspects:
        column = np.ascontiguousarray(inputs[:, at])
        if column.min() == column.max():
            redundant[at] = None
        elif (first := firsts.setdefault(crc32(column.data), at)) != at and np.array_equal(column, inputs[:, first]):
            redundant[at] = first
    return redundant
