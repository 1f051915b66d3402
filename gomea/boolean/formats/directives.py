"""What PLA and PLU files share: comments, directives that start with a dot, and lines of data."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import TextIO

from gomea.boolean.formats.limits import check_size, numbered_pieces
from gomea.boolean.formats.table import Names, numbered
from gomea.core.errors import InputError
from gomea.tabular.delimited import MOST_SKIPPED
from gomea.tabular.opening import malformed

_KNOWN = (".i", ".o", ".ilb", ".ob", ".p", ".t", ".type", ".phase", ".pair")
_MULTIPLE_VALUED = (".mv", ".kiss", ".label", ".symbolic", ".symbolic-output")
_COUNTS = {".ilb": (".i", "inputs"), ".ob": (".o", "outputs")}
_LONGEST_LINE = 2**20  # characters
_MOST_OTHER_LINES = 10_000  # directives, and the titles and names around them
_DIRECTIVE = re.compile(r"^[^\S\n]*\..*\n", re.M)
_COMMENT = re.compile("#.*")
_CONTENT = re.compile(r"^[^\S\n]*[^#\s].*\n", re.M)
_ROW = re.compile(r"[-\d~|?\s]+(#.*)?\s*")


class Directives:
    """Learns a file's directives while `data` passes on the lines between them."""

    def __init__(self) -> None:
        self.given: dict[str, tuple[int, list[str]]] = {}  # line and arguments, by name
        self.notes: list[str] = []
        self._naming: str | None = None  # .ilb or .ob, while its names may go on in the next line
        self._other_lines = 0
        self._ended = False

    def data(self, stream: TextIO) -> Iterator[tuple[int, str]]:
        """Runs of lines of data without their comments, each with the number of its first line."""
        skipped = 0  # characters
        for line, piece in numbered_pieces(stream, _LONGEST_LINE):
            if skipped > MOST_SKIPPED:
                raise malformed(line, f"empty lines and comments fill more than {MOST_SKIPPED:,} characters")
            skipped += len(piece)
            at = counted = 0
            while found := _CONTENT.search(piece, at):
                line, counted = line + piece.count("\n", counted, found.start()), found.start()
                if self._ended:
                    self.notes.append(f"line {line}: what follows .e is ignored")
                    return
                if self._take(line, found[0]):
                    at = found.end()
                else:
                    following = _DIRECTIVE.search(piece, found.start()) if piece.find(".", found.start()) > 0 else None
                    at = following.start() if following else len(piece)
                    rows = piece[found.start() : at]
                    rows = _COMMENT.sub("", rows) if "#" in rows else rows
                    skipped -= len(rows)
                    yield line, rows

    def size(self) -> tuple[int, int]:
        """The numbers of inputs and of outputs."""
        inputs, outputs = (self._count(*arguments) for arguments in _COUNTS.values())
        check_size(inputs, outputs)
        return inputs, outputs

    def names(self) -> Names:
        """The names that are given, with numbered ones for those that are left out."""
        inputs, outputs = self.size()
        return self._names(".ilb", "x", inputs), self._names(".ob", "z", outputs)

    def compare_rows(self, rows: int) -> None:
        for name in (".p", ".t"):
            line, words = self.given.get(name, (0, [str(rows)]))
            if words != [str(rows)]:
                self.notes.append(f"line {line}: {name} announces {' '.join(words)[:40]} rows, but the file has {rows}")

    def _take(self, line: int, text: str) -> bool:
        """Reads a line, unless it is one of data."""
        if text.lstrip().startswith("."):
            for directive in re.split(r"\s(?=\.[io]\s)", text.strip(), maxsplit=1):
                self._directive(line, *directive.split())
        elif _ROW.fullmatch(text):
            self._naming = None
            return False
        elif self._naming is not None:
            self._add_names(self._naming, text.split())
        elif ".i" in self.given and ".o" in self.given:
            return False
        # Any other line is a title, which espresso skips too.
        self._other_lines += 1
        if self._other_lines > _MOST_OTHER_LINES:
            self.size()
            raise malformed(line, f"there are more than {_MOST_OTHER_LINES:,} directives")
        return True

    def _directive(self, line: int, first: str, *words: str) -> None:
        name, self._naming = first.partition("#")[0].lower(), None
        arguments = " ".join(words).partition("#")[0].split()
        if name in (".e", ".end"):
            self._ended = True
        elif name in _MULTIPLE_VALUED:
            raise malformed(line, f"{name} is not supported; every input and output must be binary")
        elif name not in _KNOWN:
            if len(self.notes) < 10:
                self.notes.append(f"line {line}: the unknown directive {name[:40]!r} is ignored")
        elif name in _COUNTS and name not in self.given:
            self.given[name] = line, []
            self._add_names(name, list(words))
        elif self.given.setdefault(name, (line, arguments))[1] not in (arguments, list(words)):
            raise malformed(line, f"{name} was already given on line {self.given[name][0]}")

    def _add_names(self, directive: str, words: list[str]) -> None:
        """A name may hold `#`, as in OE#. A comment starts with a `#` that stands alone, or after the last name."""
        names = self.given[directive][1]
        count = self._count(*_COUNTS[directive]) if _COUNTS[directive][0] in self.given else 0
        for word in takewhile("#".__ne__, words):
            if word.startswith("#") and len(names) >= count:
                break
            names.append(word)
        self._naming = directive if len(names) < count else None

    def _count(self, name: str, meaning: str) -> int:
        if name not in self.given:
            raise InputError(f"`{name} N`, the number of {meaning}, is missing before the rows")
        line, words = self.given[name]
        if len(words) != 1 or not words[0].isdecimal() or len(words[0]) > 9 or not int(words[0]):
            raise malformed(line, f"{name} needs the number of {meaning}, from 1")
        return int(words[0])

    def _names(self, name: str, letter: str, count: int) -> tuple[str, ...]:
        line, given = self.given.get(name, (0, []))
        if len(given) > count:
            raise malformed(line, f"{name} has {len(given)} names for {count} signals")
        if 0 < len(given) < count:
            self.notes.append(f"line {line}: {name} names only the first {len(given)} of {count} signals")
        names = (*given, *numbered(letter, count)[len(given) :])
        [(commonest, times)] = Counter(names).most_common(1)
        if times > 1:
            raise malformed(line, f"{name} has {commonest[:40]!r} twice")
        return names
