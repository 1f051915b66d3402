"""Lays panels out under a title and above a legend. Sizes are in inches.

Margins are fixed, since an automatic layout would draw each figure twice.
"""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gomea.report.figures.lines import Style
from gomea.report.figures.style import house_style
from gomea.report.notes import UNLIKE_EVALUATIONS, UNLIKE_MARK

Panel = Callable[[Axes], None]

PAGE_WIDTH, COLUMN_WIDTH = 7.2, 3.3  # of the text in a two-column paper
_PANEL_HEIGHT = 1.85
_LEFT, _RIGHT, _ABOVE, _BELOW = 0.58, 0.12, 0.24, 0.42  # around each panel
_TITLE_HEIGHT = 0.2
_LINE_HEIGHT = 0.125
_CHARACTER_WIDTH = 0.06
_HANDLE_WIDTH = 0.55
_LABEL_CHARACTERS = 45
_NOTE_CHARACTERS = 150
_TITLE_CHARACTERS = 90


class Chart(NamedTuple):
    """What a figure shows, before it is laid out."""

    kind: str
    caption: str
    title: str
    rows: Sequence[Mapping[str, Panel]]  # each panel under the name that its own file gets
    legend: Sequence[Style]
    key: str = ""  # explains the marks
    panel_height: float = _PANEL_HEIGHT
    framed: bool = True  # whether panels need room for the labels of axes


class Topic(NamedTuple):
    """A kind of figure, with its words."""

    kind: str  # in the names of its files
    title: str
    key: str  # stands in the figure, and explains its marks
    details: str = ""  # stand only in the page's caption

    def chart(self, subject: str, rows: Sequence[Mapping[str, Panel]], legend: Sequence[Style]) -> Chart:
        caption = f"{self.title}. {self.details}".rstrip()
        return Chart(self.kind, caption, f"{self.title}: {subject}", rows, legend, self.key)


def page_figure(chart: Chart) -> Figure:
    """All panels, as wide as a page, with the title and all that it takes to read them."""
    unlike = UNLIKE_EVALUATIONS if any(style.label.endswith(UNLIKE_MARK) for style in chart.legend) else ""
    notes = textwrap.wrap(chart.key, _NOTE_CHARACTERS) + textwrap.wrap(unlike, _NOTE_CHARACTERS)
    return _figure(chart, [list(row.values()) for row in chart.rows], PAGE_WIDTH, chart.title, notes)


def column_figure(chart: Chart, panel: Panel) -> Figure:
    """One panel, as wide as a column, with nothing that belongs in a paper's caption."""
    figure = _figure(chart, [[panel]], COLUMN_WIDTH, "", [])
    figure.axes[0].set_title("")
    return figure


@house_style()
@np.errstate(divide="ignore")  # a time of 0 has no logarithm, and is not drawn
def _figure(chart: Chart, grid: Sequence[Sequence[Panel]], width: float, title: str, notes: Sequence[str]) -> Figure:
    labels = [textwrap.wrap(style.label, _LABEL_CHARACTERS) or [""] for style in chart.legend]
    widest = max((len(line) for label in labels for line in label), default=0)
    columns = max(1, min(len(labels), int(width / (_HANDLE_WIDTH + _CHARACTER_WIDTH * widest))))
    tallest = max(sum(part) + 0.3 * len(part) for part in np.array_split([len(label) for label in labels], columns))
    footer = _LINE_HEIGHT * (tallest + len(notes) + (1 if title else 0.3))
    header, above = (_TITLE_HEIGHT, _ABOVE) if title else (0, _ABOVE / 2)
    pitch = above + chart.panel_height + _BELOW * chart.framed
    height = header + len(grid) * pitch + footer

    figure = Figure(figsize=(width, height))
    if title:
        heading = textwrap.fill(title, _TITLE_CHARACTERS, max_lines=1, placeholder="…")
        figure.text(0.5, 1 - 0.05 / height, heading, ha="center", va="top", size=10)
    cell = min(PAGE_WIDTH / 2, width / max(map(len, grid)))
    for row, panels in enumerate(grid):
        bottom = height - header - row * pitch - above - chart.panel_height
        for column, draw in enumerate(panels):
            left = (width - cell * len(panels)) / 2 + column * cell + _LEFT
            box = left / width, bottom / height, (cell - _LEFT - _RIGHT) / width, chart.panel_height / height
            draw(figure.add_axes(box))
    if labels:
        _add_legend(figure, chart.legend, labels, columns, footer / height)
    if notes:
        figure.text(0.5, 0.04 / height, "\n".join(notes), ha="center", va="bottom", size=6.3, color="#444444")
    return figure


def _add_legend(figure: Figure, styles: Sequence[Style], labels: Sequence[list[str]], columns: int, top: float) -> None:
    legend = figure.legend(
        [Line2D([], [], **style.line) for style in styles],
        ["label"] * len(labels),  # matplotlib 3.8 drops entries whose label starts with an underscore
        ncols=columns,
        loc="upper center",
        bbox_to_anchor=(0.5, top),
        borderaxespad=0,
        borderpad=0.2,
        labelspacing=0.4,
        handlelength=2.8,
        columnspacing=1.4,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text("\n".join(label))
