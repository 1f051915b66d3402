"""The one error that stands for bad input."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_MOST_LISTED = 60  # allowed names in a message


class InputError(ValueError):
    """Bad input. Its message alone tells the user what is wrong and what is allowed.

    >>> import gomea
    >>> gomea.problem("order", size=0)
    Traceback (most recent call last):
    gomea.core.errors.InputError: size cannot be 0; allowed: a whole number from 1 to 10000
    """


@contextmanager
def within(place: object) -> Iterator[None]:
    """Says where bad input was found."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def unknown(kind: str, name: object, allowed: Iterable[str]) -> InputError:
    """The error for a name that is not among `allowed`, with the nearest one suggested."""
    names = list(allowed)
    typed = str(name).lower()
    first_word = re.split("[-_]", typed)[0]
    nearest = (
        [other for other in names if typed in re.split("[-_]", other)]
        or get_close_matches(typed, names, n=1, cutoff=0.8)
        or [other for other in names if len(first_word) >= 3 and other.startswith(first_word)]  # pop_size: population
        or get_close_matches(typed, names, n=1)
    )
    hint = f" (did you mean {nearest[0]!r}?)" if nearest else ""
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return InputError(f"unknown {kind} {name!r}{hint}; allowed: {', '.join(names[:_MOST_LISTED])}{more}")
