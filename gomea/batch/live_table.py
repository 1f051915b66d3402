"""A table with a progress bar that is drawn anew in place. Users' text is never read as markup."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

_OTHER_LINES = 8  # of the display, beside the table's rows


class LiveTable:
    def __init__(self, columns: Sequence[str]) -> None:
        self._columns = columns
        self._live = Live(console=Console(stderr=True), auto_refresh=False, transient=True)

    @property
    def most_rows(self) -> int:
        return max(1, self._live.console.height - _OTHER_LINES)

    def show(self, rows: Iterable[Iterable[object]], footer: str, share_done: float) -> None:
        table = Table(box=box.SIMPLE_HEAD, collapse_padding=True, pad_edge=False)
        for column in self._columns:
            table.add_column(column, overflow="fold")
        for row in rows:
            table.add_row(*(Text(str(cell)) for cell in row))
        self._live.start()
        self._live.update(Group(table, Text(footer), ProgressBar(1, share_done)), refresh=True)

    def close(self) -> None:
        self._live.stop()
