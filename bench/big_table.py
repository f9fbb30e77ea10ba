"""The tables of billion.py: written once, and then lent to each run as a copy that it can index and commit to."""

import dataclasses
import os
import pathlib
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from query import BenchError
from spread import Spread
from workspace import BENCH, Workspace, note


@dataclasses.dataclass(frozen=True)
class BigTable:
    workspace: Workspace
    kind: str  # which is also the table's name
    spread: Spread

    @property
    def original(self) -> pathlib.Path:
        return self.workspace.root / f"billion-lake/{self.spread.files}/{self.kind}"

    @property
    def warehouse(self) -> pathlib.Path:
        """The place of the copy. The original is written here too, since Iceberg's writers go by recorded paths."""
        return self.original.with_name(f"{self.kind}-warehouse")

    @property
    def folder(self) -> pathlib.Path:
        return self.warehouse / "big.db" / self.kind

    def write(self) -> None:
        if self.original.exists():
            return
        source = dataclasses.replace(self, kind="files")
        if self != source:
            source.write()
        note(f"writing {self.original}")
        self._remove_copy()
        self.folder.mkdir(parents=True)
        subprocess.run(self._writer(f"--source={source.original}"), check=True)
        self.folder.rename(self.original)
        self._remove_copy()
        os.sync()  # or write-back would compete with the first timings

    @contextmanager
    def copy(self, keep: bool) -> Iterator[None]:
        self.write()
        self._remove_copy()
        shutil.copytree(self.original, self.folder, copy_function=link_or_copy)
        try:
            yield
        finally:
            if not keep:
                self._remove_copy()

    def commits(self) -> Iterator[None]:
        """Append a small file to the copy before each turn."""
        pipe = subprocess.PIPE
        with subprocess.Popen(self._writer("--commit"), stdin=pipe, stdout=pipe, text=True) as writer:
            assert writer.stdin and writer.stdout
            for commit in range(self.spread.commits):
                print(self.spread.files + commit, file=writer.stdin, flush=True)
                if not writer.stdout.readline():
                    raise BenchError(f"commit {commit} to {self.folder} failed")
                yield

    def _writer(self, *flags: str) -> list[str]:
        python = self.workspace.environment("iceberg" if self.kind == "iceberg" else "delta") / "python"
        script = BENCH / "make_big.py"
        return [str(python), str(script), self.kind, str(self.folder), f"--files={self.spread.files}", *flags]

    def _remove_copy(self) -> None:
        if self.warehouse.exists():
            shutil.rmtree(self.warehouse)


def link_or_copy(source: str, target: str) -> None:
    """Only Parquet files are sure not to be written over."""
    if source.endswith(".parquet"):
        os.link(source, target)
    else:
        shutil.copy2(source, target)
