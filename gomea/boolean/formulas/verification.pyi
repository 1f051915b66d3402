from collections.abc import Callable, Iterable
from typing import TypeVar

from gomea.boolean.cases import Cases, Words
from gomea.core.program import Program

_T = TypeVar("_T")

def mistakes(program: Program, gates: Iterable[str], cases: Cases) -> Words: ...
def and_or_value(
    program: Program,
    gates: Iterable[str],
    value: bool,
    literals: list[_T],
    both: Callable[[_T, _T], _T],
    either: Callable[[_T, _T], _T],
) -> _T | bool: ...
