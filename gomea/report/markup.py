"""Tables in plain text, Markdown, LaTeX and HTML. Every cell is plain text, and stays so."""

import re
from collections.abc import Collection, Iterable, Sequence
from html import escape
from typing import NamedTuple

from rich.cells import cell_len

UNKNOWN = "\N{EN DASH}"
_DIGITS, _RAISED = "-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"
_LOWERED = str.maketrans(_RAISED, _DIGITS)
_POWER = re.compile(f"\N{MULTIPLICATION SIGN}10([{_RAISED}]+)")
_LONGEST_CELL = 50  # characters; LaTeX breaks the lines of a last column with longer cells
_MARKDOWN = str.maketrans({character: f"\\{character}" for character in "\\`*_[]<>|&~$#"})
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # a row must not start with an argument of \\
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "∞": r"$\infty$",
        "†": r"\dag{}",
        "\N{MULTIPLICATION SIGN}": r"$\times$",
    }
)


class TextTable(NamedTuple):
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    left_aligned: Sequence[bool]


def known_columns(
    caption: str, header: Sequence[str], rows: Iterable[Sequence[str]], left: Collection[str]
) -> TextTable:
    """A table without the columns of which nothing is known. `left` names those that are aligned left."""
    columns = [column for column in zip(header, *rows, strict=True) if set(column[1:]) != {UNKNOWN}]
    kept, *body = zip(*columns, strict=True)
    return TextTable(caption, kept, body, [name in left for name in kept])


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(str.maketrans(_DIGITS, _RAISED))


def plain(table: TextTable) -> str:
    """For a terminal. Numbers are spelt in ASCII, and a label cannot send it control characters."""
    rows = [[_plain_text(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = [table.caption]
    for row in rows:
        pads = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        cells = (
            cell + pad if left else pad + cell for cell, pad, left in zip(row, pads, table.left_aligned, strict=True)
        )
        lines.append("  ".join(cells).rstrip())
    return "\n".join(lines)


def _plain_text(text: str) -> str:
    text = _POWER.sub(lambda power: f"e{power[1].translate(_LOWERED)}", text).replace(UNKNOWN, "-").replace("∞", "inf")
    return text if text.isprintable() else "".join(character if character.isprintable() else " " for character in text)


def markdown(title: str, paragraphs: Iterable[str], tables: Iterable[TextTable]) -> str:
    blocks = [f"# {title}", *map(_markdown_text, paragraphs)]
    for table in tables:
        header, *rows = (map(_markdown_text, row) for row in (table.header, *table.rows))
        rule = (":--" if left else "--:" for left in table.left_aligned)
        blocks.append(f"## {_markdown_text(table.caption)}")
        blocks.append("\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows)))
    return "\n\n".join(blocks) + "\n"


def _markdown_text(text: str) -> str:
    return " ".join(text.split()).translate(_MARKDOWN)


def latex(title: str, paragraphs: Iterable[str], tables: Iterable[TextTable]) -> str:
    blocks = [
        r"% Needs \usepackage{booktabs,longtable}, and two passes to align the columns",
        *map(latex_text, paragraphs),
    ]
    return "\n\n".join([*blocks, *(_latex_table(title, table) for table in tables)]) + "\n"


def _latex_table(title: str, table: TextTable) -> str:
    columns, header, rows = _latex_parts(table)
    return "\n".join(
        [
            r"{\scriptsize\setlength{\tabcolsep}{2.5pt}",
            r"\begin{longtable}" + columns,
            r"\caption{" + latex_text(f"{title}: {table.caption}") + r"}\\",
            r"\toprule",
            header,
            r"\midrule\endhead",
            r"\bottomrule\endfoot",
            *rows,
            r"\end{longtable}}",
        ]
    )


def tabular(table: TextTable) -> str:
    """Without a float or a caption, so that it can go anywhere in a paper, also in two columns."""
    columns, header, rows = _latex_parts(table)
    comment = f"% {' '.join(table.caption.split())}. Needs \\usepackage{{booktabs}}"
    lines = [comment, r"\begin{tabular}" + columns, r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
    return "\n".join([*lines, r"\end{tabular}", ""])


def _latex_parts(table: TextTable) -> tuple[str, str, list[str]]:
    """The column specification, the header and the rows."""
    columns = ["l" if left else "r" for left in table.left_aligned]
    if any(len(row[-1]) > _LONGEST_CELL for row in table.rows):
        columns[-1] = r"p{0.55\linewidth}"
    # Headings of two lines keep the table narrow.
    header = [r"\shortstack{" + r"\\".join(map(latex_text, name.rsplit(" ", 1))) + "}" for name in table.header]
    first, *rest = (" & ".join(row) + r" \\" for row in (header, *(map(latex_text, row) for row in table.rows)))
    return "{" + "".join(columns) + "}", first, rest


def latex_text(text: str) -> str:
    escaped = " ".join(text.split()).translate(_LATEX).replace("--", "-{}-")
    return re.sub(f"[{_RAISED}]+", lambda run: f"$^{{{run[0].translate(_LOWERED)}}}$", escaped)


def html(table: TextTable) -> str:
    def row(tag: str, cells: Sequence[str]) -> str:
        openings = (f'<{tag} class="left">' if left else f"<{tag}>" for left in table.left_aligned)
        return "".join(f"{opening}{escape(cell)}</{tag}>" for opening, cell in zip(openings, cells, strict=True))

    body = "\n".join(f"<tr>{row('td', cells)}</tr>" for cells in table.rows)
    return f'<div class="wide"><table><thead><tr>{row("th", table.header)}</tr></thead>\n{body}</table></div>'
