"""Copies the config and the user's own files into the result folder, so that someone else can run the batch again."""

import os
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from gomea.batch.config import Config
from gomea.batch.folder.ownership import RERUN_FOLDER, OwnFiles
from gomea.batch.identity.file_reads import checksum
from gomea.batch.identity.origin import LIBRARY_FOLDERS, is_in_project
from gomea.batch.identity.user_code import user_objects
from gomea.batch.messages import say
from gomea.report.notes import listed

LARGEST_COPY_BYTES = 100_000_000
_NAMES_SHOWN = 20


class RerunCopies:
    """The copies lie to each other as the files do, so that relative names in the config still hold."""

    def __init__(self, config: Config, files: OwnFiles, modules: Iterable[Path]) -> None:
        self.copied: dict[Path, str] = {}  # with each copy's name in the result folder
        self.left_out: set[Path] = set()
        self._files, self._project = files, config.folder
        named, read = _files_of(config)
        self._root = Path(os.path.commonpath([config.folder, *(path.parent for path in named)]))
        self._new: list[Path] = []  # copies that the user has not been told of
        for path in named:
            self._copy(path)
        self._new = [path for path in self._new if path != config.file]
        self.add([*read, *modules])

    def add(self, paths: Iterable[Path]) -> None:
        """Copies those that are in the config's folder and not hidden."""
        for path in {Path(os.path.abspath(path)) for path in paths} - self.copied.keys():
            if is_in_project(path, self._project):
                self._copy(path)
            else:
                self.left_out.add(path)
        if self._new:  # whoever gets the folder gets these too
            names = sorted(str(path.relative_to(self._root)) for path in self._new)
            say(f"Copied to {self._files.folder / RERUN_FOLDER}: {listed(names, len(names), ', ', _NAMES_SHOWN)}")
            self._new = []

    def _copy(self, path: Path) -> None:
        name = f"{RERUN_FOLDER}/{path.relative_to(self._root)}"
        copy = self._files.folder / name
        with suppress(FileNotFoundError):  # It may be deleted at any moment, which must not stop the batch.
            if path.is_file() and path.stat().st_size <= LARGEST_COPY_BYTES:
                if not copy.is_file() or checksum(copy) != checksum(path):
                    with self._files.replacing(name) as scratch:
                        shutil.copyfile(path, scratch)
                        shutil.copymode(path, scratch)
                    self._new.append(path)
                self.copied[path] = name
                return
        self.left_out.add(path)


def _files_of(config: Config) -> tuple[set[Path], set[Path]]:
    """The config with the files that it reaches by relative names, and the other files that the batch is made from."""
    names = [name for instance in config.instances for name in instance.choices.file_names]
    named = {Path(os.path.abspath(config.folder / name)) for name in names if not os.path.isabs(name)}
    others = {Path(name) for name in names if os.path.isabs(name)}
    for item in user_objects(
        *(each.problem for each in config.instances), *(each.algorithm for each in config.methods)
    ):
        others.update(item.checksums)
        named.update(() if os.path.isabs(item.reference) else item.contents)
    script = getattr(sys.modules["__main__"], "__file__", None)
    if config.file:
        named.add(config.file)
    elif script and not os.path.abspath(script).startswith((*LIBRARY_FOLDERS, f"{sys.prefix}/bin/")):
        others.add(Path(script))  # it holds the config
    return named, others
