"""Which columns become inputs of a formula, and how text and missing cells become numbers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from gomea.core.command import counted
from gomea.core.errors import InputError
from gomea.regression.data.columns import OTHER, Column, folded
from gomea.regression.models.model import Floats
from gomea.tabular.cells import Lines

MOST_CATEGORIES = 20  # per column; only the commonest become inputs
_LARGEST = 1e100  # from its inverse up to this size, squares and their sums fit a double
Rows = NDArray[np.intp]

_DATE_OR_TIME = re.compile(
    r"\d{1,4}([-/.])\d\d?\1\d{1,4}([ T].*)?|\d{4}[-/]\d\d|\d\d?:\d\d.*"
    r"|.*\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|tember|ober|ember)?[-. ]+\d.*",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"(?i:(.*[ _.-])?id)|.*[a-z]I[dD]|Unnamed: \d+")
_ROW_NUMBER = re.compile(r"#|index|idx|(row|obs|record|sample|run|trial)?[ _]?(no\.?|nr\.?|num|number|#)?", re.I)


@dataclass(frozen=True)
class Input:
    """A variable of formulas: a column's number, or 1 where the column has `category` and 0 elsewhere."""

    header: str  # of its column, as the file has it
    column: str  # the same without the unit
    unit: str = ""
    category: str | None = None
    fill: float | None = None  # stands for a missing cell

    @property
    def name(self) -> str:
        """In formulas."""
        return self.column if self.category is None else f"{self.column}={self.category}"

    @property
    def label(self) -> str:
        """In files for programs, which look the column up by it."""
        return self.header if self.category is None else f"{self.header}={self.category}"

    @property
    def title(self) -> str:
        """On an axis."""
        return f"{self.name} ({self.unit})" if self.unit else self.name


def is_numeric(column: Column) -> bool:
    """Whether it is meant to hold numbers: most of its cells do, or it has many numbers and few words."""
    words = np.count_nonzero(column.worded)
    if not words:
        return True
    numbers = column.numbers[~np.isnan(column.numbers)]
    return len(numbers) >= int(words) or len(column.texts) <= MOST_CATEGORIES < len(np.unique(numbers))


def checked_numbers(column: Column, lines: Lines) -> Floats:
    """The column's numbers, with NaN for missing cells. Any other cell is an error."""
    name, worded = repr(column.header[:60]), column.worded
    if worded.any():
        row = int(worded.argmax())
        advice = "correct or empty the cell, or --ignore the column"
        raise InputError(f"line {lines[row]}: {column.cell(row)[:40]!r} in column {name} is no number; {advice}")
    if column.fault:
        raise InputError(f"column {name} {column.fault}")
    check_scale(column.numbers, f"column {name}")
    return column.numbers


def check_scale(numbers: Floats, name: str) -> None:
    size = np.fmax.reduce(np.abs(numbers), initial=0)
    if size and not 1 / _LARGEST <= size <= _LARGEST:
        allowed = f"{1 / _LARGEST:g} to {_LARGEST:g}"
        raise InputError(f"the largest number in {name} is of size {size:.3g}; allowed: {allowed}, so change its unit")


def inputs_of(column: Column, training: Rows, lines: Lines, notes: list[str]) -> list[Input]:
    """The inputs that a column gives, judged by the training rows alone. `notes` gains what a user should know."""
    if reason := _reason_to_leave_out(column, training):
        notes.append(f"{column.name or 'a column without a name'} is left out: {reason}")
        return []
    if is_numeric(column):
        checked_numbers(column, lines)
        return [Input(column.header, column.name, column.unit)]
    codes, labels = column.labelled()
    counts = np.bincount(codes[training] + 1, minlength=len(labels) + 1)[1:]
    ranked = sorted((-count, label) for count, label in zip(counts.tolist(), labels, strict=True) if count)
    categories = sorted((label for count, label in ranked[:MOST_CATEGORIES] if -count > 1), key=folded)
    rest = len(training) - sum(-count for count, label in ranked if label in categories)
    notes.append(_categories_note(column.name, categories, rest))
    if len(categories) == 2 and not rest:
        del categories[0]  # it would say no more than the other; "no" and "false" sort first
    return [Input(column.header, column.name, category=category) for category in categories]


def encoded(inputs: Sequence[Input], columns: dict[str, Column], rows: Rows) -> Floats:
    """The value of each input in `rows`, from the columns by their names. A missing cell without a fill is NaN."""
    table = np.empty((len(inputs), len(rows)))
    for at, values in enumerate(_values(inputs, columns, rows)):
        table[at] = values
    return table.T


def _values(inputs: Sequence[Input], columns: dict[str, Column], rows: Rows) -> Iterator[NDArray[np.generic]]:
    for name, group in groupby(inputs, lambda item: item.column):
        items = list(group)
        if items[0].category is None:
            numbers, fill = columns[name].numbers[rows], items[0].fill
            yield numbers if fill is None else np.nan_to_num(numbers, nan=fill, copy=False)
        else:
            codes, labels = columns[name].labelled()
            keys, codes = np.array([*map(folded, labels), ""]), codes[rows]
            for item in items:
                yield (keys == folded(item.category or ""))[codes]


def _reason_to_leave_out(column: Column, rows: Rows) -> str:
    if not column.name:
        return "it is taken for row labels"
    numbers = column.numbers[rows]
    if not is_numeric(column):
        dates = sum(_DATE_OR_TIME.fullmatch(text) is not None for text in column.texts)
        if 2 * dates > len(column.texts):
            return "it holds dates or times; to use them, give them as numbers, such as days since the start"
        codes = column.labelled()[0][rows]
        counts = np.bincount(codes[codes >= 0])
        if 2 * counts[counts > 1].sum() <= counts.sum() or (column.codes == OTHER).any():
            return "it holds too many different texts to be categories"
        return "it has the same text in every row" if counts.max() == len(rows) else ""
    if _is_identifier(column.name, column.numbers):
        return "it looks like an ID or a row number; to use it, rename it"
    missing = np.count_nonzero(np.isnan(numbers))
    return "" if 2 * missing <= len(rows) else "it is empty" if missing == len(rows) else "most of its cells are empty"


def _is_identifier(name: str, numbers: Floats) -> bool:
    """The name must say so too, since a real input such as `year` or `n` also holds distinct whole numbers."""
    if not (_IDENTIFIER.fullmatch(name) or _ROW_NUMBER.fullmatch(name)):
        return False
    steps = np.diff(np.sort(numbers[~np.isnan(numbers)]))
    if not len(steps) or (steps < 1).any() or (steps != np.rint(steps)).any():
        return False
    return bool(_IDENTIFIER.fullmatch(name) or np.median(steps) == 1)


def _categories_note(name: str, categories: Sequence[str], rest: int) -> str:
    listed = f"the categories {', '.join(categories)}" if categories[1:] else f"the category {categories[0]}"
    others = f" (and {counted(rest, 'row')} with a rarer text or none)" if rest else ""
    example = f"`{name}={categories[-1]}` is 1 in the rows of that category and 0 in the others"
    return f"{name} has {listed}{others}. In a formula, {example}"
