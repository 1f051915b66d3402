"""The target's column as quantities or classes, and the column of weights."""

from collections.abc import Sequence

import numpy as np

from gomea.core.errors import InputError
from gomea.regression.data.columns import MOST_TEXTS, OTHER, Column, folded
from gomea.regression.data.inputs import checked_numbers, is_numeric
from gomea.regression.models.model import Floats
from gomea.tabular.cells import MISSING_WORDS, Lines

MOST_CLASSES = 50
_NO_CLASS = MISSING_WORDS - {"none"}  # "none" is a class beside "mild" and "severe"


def classes_of(column: Column, task: str | None) -> tuple[str, ...]:
    """The target's classes in order, or none if it is a quantity. Without a task, text or 0 and 1 are classes."""
    numeric, name = is_numeric(column), repr(column.header[:60])
    if task == "regression" and not numeric:
        raise InputError(f"the target {name} holds text, not numbers; name another column as the target")
    if numeric and task != "classification":
        zeros, ones = column.numbers == 0, column.numbers == 1
        if task or not (zeros.any() and ones.any() and (zeros | ones | np.isnan(column.numbers)).all()):
            return ()
    found = _class_counts(column, numeric)
    if found is None or len(found) > min(MOST_CLASSES, sum(found.values()) / 2 + 1):
        kind = "numbers" if numeric else f"texts, such as {column.texts[0][:40]!r},"
        advice = f"there may be {MOST_CLASSES} classes, of two rows or more on average; or name another --target"
        raise InputError(f"the target {name} has too many different {kind} to be classes; {advice}")
    return tuple(found if numeric else sorted(found, key=folded))


def _class_counts(column: Column, numeric: bool) -> dict[str, int] | None:
    """The rows of each class; None if there are plainly too many classes to count them."""
    if (column.codes == OTHER).any() or len(np.unique(column.numbers)) > MOST_TEXTS:
        return None
    codes, labels = column.labelled()
    counts = np.bincount(codes + 1, minlength=len(labels) + 1)[1:].tolist()
    pairs = [*zip(labels, counts, strict=True)][len(column.texts) if numeric else 0 :]
    return {label: count for label, count in pairs if count and label.lower() not in _NO_CLASS}


def target_values(column: Column, classes: Sequence[str], lines: Lines) -> Floats:
    """Per row the number, or the index of the class. NaN where it is missing."""
    if not classes:
        return checked_numbers(column, lines)
    codes, labels = column.labelled()
    indices = {folded(label): at for at, label in enumerate(classes)}
    values = np.array([*(indices.get(folded(label), np.nan) for label in labels), np.nan])[codes]
    if (strange := np.isnan(values) & (column.worded | ~np.isnan(column.numbers))).any():
        row = int(strange.argmax())
        raise InputError(f"line {lines[row]}: {column.cell(row)[:40]!r} is none of the classes {', '.join(classes)}")
    return values


def weight_values(column: Column, lines: Lines) -> Floats:
    """Per row the weight, with 0 for a missing one."""
    weights = np.nan_to_num(checked_numbers(column, lines))
    if (negative := weights < 0).any():
        raise InputError(f"line {lines[negative.argmax()]}: the weight in column {column.header!r} is negative")
    return weights
