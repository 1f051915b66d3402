"""A column of a data file, whose cells are numbers, texts or empty."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gomea.regression.models.model import Floats
from gomea.tabular.cells import MISSING_WORDS

MOST_TEXTS = 1_000  # different ones that a column keeps
NO_TEXT, OTHER = -1, -2  # the codes of a number or an empty cell, and of a text past MOST_TEXTS

_GAPS = MISSING_WORDS | {"-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "nd", "n.d.", "n.a.", "missing"}
_SPREADSHEET_ERROR = re.compile(r"#(DIV/0|VALUE|NUM|REF|NULL)!")


@dataclass(frozen=True, eq=False)
class Column:
    header: str  # as the file has it
    name: str  # without the unit; empty for a column without a header
    unit: str
    numbers: Floats  # NaN where the cell is no number
    codes: NDArray[np.int16]  # per row: an index of `texts`, NO_TEXT or OTHER
    texts: tuple[str, ...]
    fault: str  # why its numbers cannot be trusted, if so

    @cached_property
    def worded(self) -> NDArray[np.bool_]:
        """Per row, whether the cell has text that is neither a number nor a word for a missing one, such as NA."""
        if not self.texts:
            return np.zeros(len(self.codes), bool)
        return np.array([*(not is_gap(text) for text in self.texts), True, False])[self.codes]

    def cell(self, row: int) -> str:
        code, number = self.codes[row], self.numbers[row]
        return self.texts[code] if code >= 0 else "" if np.isnan(number) else _number_text(number)

    def labelled(self) -> tuple[NDArray[np.intp], list[str]]:
        """Every cell as text: per row an index of the labels, or -1 if it is empty or OTHER; and the labels."""
        codes, numeric = np.maximum(self.codes, -1).astype(np.intp), ~np.isnan(self.numbers)
        values, inverse = np.unique(self.numbers[numeric], return_inverse=True)
        codes[numeric] = len(self.texts) + inverse
        return codes, [*self.texts, *map(_number_text, values.tolist())]


def is_gap(text: str) -> bool:
    """Whether a cell says that its number is missing."""
    return text.lower() in _GAPS or _SPREADSHEET_ERROR.fullmatch(text) is not None


def folded(text: str) -> str:
    """The form in which texts are compared. Letter case counts only in short codes, such as the genotypes AA and Aa."""
    text = unicodedata.normalize("NFC", text)
    return text.lower() if len(text) > 2 or text.lower() in ("no", "on") else text


def _number_text(value: float) -> str:
    return f"{value:.15g}"
