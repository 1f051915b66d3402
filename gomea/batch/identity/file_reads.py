"""Notes the files that a user's code reads, so that a run counts only while they stay the same."""

import hashlib
import os
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from time import time
from typing import Any

from gomea.batch.identity.origin import LIBRARY_FOLDERS, is_users_frame

IN_PROJECT = "<config>/"  # stands for the config's folder in the name of a file, so that a moved folder resumes
_SYSTEM = ("/sys/", "/etc/", "/bin/", "/usr/bin/", "/usr/lib/", "/usr/share/", os.path.realpath(sys.executable))
_BATCH_FOLDER = f"{Path(__file__).parents[1]}/"
_CLOCK_TICK_SECONDS = 0.05  # by which a file's time may lag behind the clock


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class FileReads:
    """The files that users' code opens while `watching`, or whose names it passes to a subprocess or to SQLite."""

    def __init__(self) -> None:
        self.checksums: dict[Path, str] = {}  # of each as it was first read, by the name that it was opened with
        self._written: set[Path] = set()
        self._unseen_writers = False  # whether files may be written in a way that the audit hook does not report

    @contextmanager
    def watching(self) -> Iterator[None]:
        _install_audit_hook()
        _watchers.append(self)
        try:
            yield
        finally:
            _watchers.pop()

    @contextmanager
    def watching_inputs(self) -> Iterator[None]:
        """Also notes modules that are imported meanwhile, and forgets files that the code itself has written."""
        began, modules = time() - _CLOCK_TICK_SECONDS, len(sys.modules)
        with self.watching():
            yield
        for module in list(sys.modules.values())[modules:]:
            if isinstance(file := getattr(module, "__file__", None), str):
                self._note(Path(file))
        for path in list(self.checksums):
            if path in self._written or not path.exists() or (self._unseen_writers and path.stat().st_mtime > began):
                del self.checksums[path]
        self._written = set(filter(Path.exists, self._written))

    def by_name(self, config_folder: Path | None = None, project: Path | None = None) -> dict[str, str]:
        """The checksums as a run's record has them. A relative name stays relative to the working directory."""

        def name(path: Path) -> str:
            inside = project is not None and path.is_relative_to(project)
            return f"{IN_PROJECT}{os.path.relpath(path, config_folder)}" if inside else str(path)

        return {name(path): value for path, value in sorted(self.checksums.items())}

    def note_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            if isinstance(arguments[0], int):
                return
            path = Path(os.fsdecode(arguments[0]))
            if arguments[2] & (os.O_WRONLY | os.O_CREAT):
                self._written.add(path)
            elif path not in self.checksums and path not in self._written and _called_by_user():
                self._unseen_writers |= bool(arguments[2] & os.O_RDWR)
                self._note(path)
        elif _called_by_user():
            self._unseen_writers = True
            given, folder = arguments[1:3] if event == "subprocess.Popen" else (arguments[0], None)
            for argument in map(os.fsdecode, given if isinstance(given, list | tuple) else [given]):
                for word in {argument, *argument.split()}:
                    self._note(Path(os.fsdecode(folder or ""), word))

    def _note(self, path: Path) -> None:
        with suppress(OSError, ValueError):  # the word names no file
            wanted = path not in self.checksums and path not in self._written and path.is_file()
            if wanted and not str(path.resolve()).startswith((*LIBRARY_FOLDERS, *_SYSTEM, "/proc/")):
                self.checksums[path] = checksum(path)


class CurrentFiles:
    """Compares the files in a run's record with what they hold now."""

    def __init__(self, project: Path) -> None:
        self._project = project
        self._known: dict[str, tuple[object, str]] = {}  # by name: what `stat` said, and the checksum then

    def path(self, name: str) -> Path:
        return self._project / name.removeprefix(IN_PROJECT) if name.startswith(IN_PROJECT) else Path(name)

    def changed(self, checksums: Mapping[str, str]) -> Path | None:
        """The first file that differs or is gone."""
        return next((self.path(name) for name, value in checksums.items() if self._checksum(name) != value), None)

    def _checksum(self, name: str) -> str | None:
        try:
            status = self.path(name).stat()
            stamp = status.st_ino, status.st_size, status.st_ctime_ns
            if name not in self._known or self._known[name][0] != stamp:
                self._known[name] = stamp, checksum(self.path(name))
        except OSError:
            return None
        return self._known[name][1]


_watchers: list[FileReads] = []


def _called_by_user() -> bool:
    for frame, _ in traceback.walk_stack(sys._getframe(3)):  # from the caller of the audit hook
        if frame.f_code.co_filename.startswith(("<frozen importlib", _BATCH_FOLDER)):
            return False  # a module, what a library reads as it is imported, or our own look at a file
        if is_users_frame(frame):
            return True
    return False


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if _watchers and event in ("open", "subprocess.Popen", "os.system", "sqlite3.connect"):
        _watchers[-1].note_event(event, arguments)


@cache
def _install_audit_hook() -> None:
    """Only once it is needed: a hook cannot be removed, and slows every `id` and unpickling in the process."""
    sys.addaudithook(_audit)
