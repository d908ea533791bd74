"""How the files that the workers write, one for each strip, become the output: all or none."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from pkgutil import resolve_name

import pyarrow.parquet

from sweep.model.errors import InputError, error_at
from sweep.model.table import Table
from sweep.queries.report import Report
from sweep.writing.files import STREAMED, WRITERS, Output
from sweep.writing.targets import draft_name, is_stream, reporting, write_to

_OUR_NAME = re.compile(r"part-\d{5,}\.parquet")
_OUR_COLUMNS = ["kind", "x", "y", "x2", "y2", "segments", "features"]
# Spark and Dask put records and checksums beside their Parquet files.
_OF_A_DATA_SET = re.compile(r".*\.(parquet|crc)|_(SUCCESS|(common_)?metadata)")


def write_part(format: str, first: Table, rest: Iterable[Table], file: Path) -> None:
    """A whole file of Parquet, or only the rows of a text."""
    writer = resolve_name(WRITERS[format].function)
    write_to(
        file, writer(first, rest) if format == "parquet" else writer.rows(chain([first], rest))
    )


class Parts:
    """Parquet becomes a folder of files. Text is joined into one file or stream."""

    def __init__(self, output: Output, inputs: list[str]) -> None:
        """Refuses an output that cannot be written."""
        target = str(output.target)
        self._target = target.rstrip("/" + os.sep) or target
        self._path = Path(os.path.realpath(self._target))
        streams = target == "-" or is_stream(target)
        self._draft = Path(tempfile.gettempdir() if streams else self._path.parent, draft_name())
        self.format = output._replace(target=self._target).chosen_format() or "csv"
        self.output = output._replace(format=self.format)
        if self.format not in STREAMED:
            formats = ", ".join(STREAMED)
            raise InputError(f"{self.format} output is built whole, in memory; use {formats}")
        if self.format == "parquet":
            if streams:
                raise InputError("the output is a folder of Parquet files; name one with -o")
            self._check_folder(inputs)
            target = str(self._draft) if self._path.is_dir() else self._target
        self.output._replace(target=target).check(inputs)

    def _check_folder(self, inputs: list[str]) -> None:
        if any(Path(os.path.realpath(name)).is_relative_to(self._path) for name in inputs):
            raise error_at(self._target, None, "this is also an input; write to another folder")
        with reporting(self._target):
            files = [file for file in self._path.rglob("*") if not file.is_dir()]
            if not all(_OF_A_DATA_SET.fullmatch(file.name) for file in files):
                raise error_at(self._target, None, "this folder holds other files; name a new one")
            if not (self.output.overwrite or all(map(_is_ours, self._path.glob("*")))):
                cause = "this folder holds a data set that sweep did not write"
                raise error_at(self._target, None, f"{cause}; name a new one, or add --overwrite")

    @contextmanager
    def draft(self) -> Iterator[Output]:
        """The workers' output. Its target is a hidden folder that no other user can read."""
        try:
            with reporting(self._target):
                self._draft.mkdir(0o700)
            yield self.output._replace(target=self._draft)
        finally:
            # Once it is renamed, a worker that has not yet stopped can add nothing to it.
            with suppress(OSError):
                self._draft = self._draft.rename(self._draft.with_name(draft_name()))
            shutil.rmtree(self._draft, ignore_errors=True)

    def put_in_place(self, files: Sequence[Path], nothing: Report) -> None:
        """`files` are those with rows, and `nothing` is the answer without any."""
        blank = self.output.table_of(nothing, self.format)
        if self.format != "parquet":
            writer = resolve_name(WRITERS[self.format].function)
            return write_to(self._target, writer.framed(blank, _text_of(files)))
        whole, old = self._draft / "whole", self._draft / "replaced"
        with reporting(self._target):
            whole.mkdir()
            for number, file in enumerate(files):
                file.rename(whole / f"part-{number:0{max(len(str(len(files))), 5)}}.parquet")
            if not files:
                write_part("parquet", blank, [], whole / "part-00000.parquet")
            self._check_folder([])
            # A folder cannot be renamed over one that has files, so the old one is moved first.
            try:
                with suppress(FileNotFoundError):
                    self._path.rename(old)
                whole.rename(self._path)
            finally:
                if old.exists() and not self._path.exists():
                    old.rename(self._path)


def _text_of(files: Sequence[Path]) -> Iterator[str]:
    for file in files:
        with file.open(encoding="utf-8", newline="") as stream:
            while text := stream.read(1 << 20):
                yield text
        file.unlink()


def _is_ours(file: Path) -> bool:
    """Other programs name their files as we do, so the columns must be ours too."""
    if _OUR_NAME.fullmatch(file.name) and file.is_file():
        with suppress(pyarrow.ArrowInvalid), file.open("rb") as stream:
            names = pyarrow.parquet.read_schema(stream).names
            return bool(names[: len(_OUR_COLUMNS)] == _OUR_COLUMNS)
    return False
