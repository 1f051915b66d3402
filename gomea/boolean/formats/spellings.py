"""What the text of a cell says in a Boolean table, and which columns hold labels instead."""

import re
from collections.abc import Sequence

from gomea.boolean.formats.cover import EITHER, OFF, ON, UNSAID
from gomea.tabular.cells import MISSING_WORDS
from gomea.tabular.header import is_number

FOREIGN = UNSAID + 1  # the code of a cell that is no Boolean value
_SPELLINGS = {
    OFF: ("0", "false", "f", "no", "n", "off", "low", "l"),
    ON: ("1", "true", "t", "yes", "y", "on", "high", "h"),
    EITHER: ("-", "x", "*", "d", "dc"),
    UNSAID: tuple(MISSING_WORDS - {"#n/a", "none"}),
}
_CODES = {word: code for code, words in _SPELLINGS.items() for word in words}
_LABEL_NAME = re.compile(r"(\w+[ _])?(id|case|name|row|index|date|remark|note|comment|description)s?|#|n[or]\.?", re.I)


def code_of(cell: str) -> int:
    word = cell.strip().lower()
    try:
        return {0.0: OFF, 1.0: ON}[float(word.replace(",", "."))]
    except (ValueError, KeyError):
        return _CODES.get(word, FOREIGN)


def is_value(cell: str) -> bool:
    """Whether a cell is a Boolean value, or the bits of a bus."""
    return code_of(cell) != FOREIGN or not cell.strip("-01xX")


def is_label_name(name: str) -> bool:
    return _LABEL_NAME.fullmatch(name) is not None


def holds_labels(name: str, cells: Sequence[str], earlier_values: int, may_be_output: bool) -> bool:
    """Whether a column plainly names or describes its rows.

    Dropping any other could hide a cause of the output, so a column of measurements, one with two values such as
    "male" and "female", and one that is Boolean but for stray cells are all errors.
    """
    filled = [cell.casefold() for cell in cells if code_of(cell) != UNSAID]
    foreign = [cell for cell in filled if code_of(cell) == FOREIGN]
    if 2 * len(foreign) < len(filled) + earlier_values:
        return False
    if is_label_name(name):
        return True
    distinct = len(set(filled))
    if all(map(is_number, foreign)):
        return distinct == len(cells) > 2 and all(map(str.isdecimal, foreign))
    sparse = 2 * len(filled) <= len(cells)
    return (distinct == len(filled) and (distinct > 2 or sparse)) or (distinct > 2 and (sparse or not may_be_output))
