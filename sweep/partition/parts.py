"""How the files that the workers write, one for each strip, become the output: all or none."""

import io
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet

from sweep.model.errors import InputError, error_at
from sweep.model.table import Table
from sweep.writing.files import WRITERS, Output
from sweep.writing.targets import draft_name, is_stream, opened, reporting, write_chunks

_OUR_NAME = re.compile(r"part-\d{5,}\.parquet")
_OUR_COLUMNS = ["kind", "x", "y", "x2", "y2", "segments", "features"]
# Spark and Dask put records and checksums beside their Parquet files.
_OF_A_DATA_SET = re.compile(r".*\.(parquet|crc)|_(SUCCESS|(common_)?metadata)")


class Parts:
    """Parquet becomes a folder of files. Text is joined into one file or stream."""

    def __init__(self, output: Output, inputs: list[str]) -> None:
        """Refuses an output that cannot be written."""
        target = str(output.target)
        self._target = target.rstrip("/" + os.sep) or target
        self.format = replace(output, target=self._target).chosen_format() or "csv"
        self.output = replace(output, format=self.format)
        if not WRITERS[self.format].streams:
            formats = ", ".join(name for name, writer in WRITERS.items() if writer.streams)
            raise InputError(f"{self.format} output is built whole, in memory; use {formats}")
        self._is_folder = self.format == "parquet"
        self._is_stream = target == "-" or is_stream(target)
        self._path = Path(os.path.realpath(self._target))
        if self._is_folder and self._is_stream:
            raise InputError("the output is a folder of Parquet files; name one with -o")
        if self._is_folder and self._path.is_dir():
            self._check_folder(inputs)
            target = str(self._path.with_name(draft_name()))
        elif self._is_folder:
            target = self._target
        replace(self.output, target=target).check(inputs)

    def _check_folder(self, inputs: list[str]) -> None:
        if any(Path(os.path.realpath(name)).is_relative_to(self._path) for name in inputs):
            raise error_at(self._target, None, "this is also an input; write to another folder")
        with reporting(self._target):
            files = [file for file in self._path.rglob("*") if not file.is_dir()]
            if not all(_OF_A_DATA_SET.fullmatch(file.name) for file in files):
                raise error_at(self._target, None, "this folder holds other files; name a new one")
            if not (self.output.overwrite or all(map(_is_ours, self._path.iterdir()))):
                cause = "this folder holds a data set that sweep did not write"
                raise error_at(self._target, None, f"{cause}; name a new one, or add --overwrite")

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A hidden folder for the workers to write in, which no other user can read."""
        beside = Path(tempfile.gettempdir()) if self._is_stream else self._path.parent
        folder = beside / draft_name()
        try:
            with reporting(self._target):
                folder.mkdir(0o700)
            yield folder
        finally:
            # Once it is renamed, a worker that has not yet stopped can add nothing to it.
            with suppress(OSError):
                folder = folder.rename(beside / draft_name())
            shutil.rmtree(folder, ignore_errors=True)

    def put_in_place(self, draft: Path, files: Sequence[Path], empty: Table) -> None:
        """`files` are those with rows, and `empty` is the answer's table without any."""
        blank = io.BytesIO()
        WRITERS[self.format].write(empty, [], blank)
        if not self._is_folder:
            with opened(self._target) as stream:
                write_chunks(self._joined(files, blank.getvalue().decode()), stream)
            return
        with reporting(self._target):
            (whole := draft / "whole").mkdir()
            width = max(len(str(len(files))), 5)
            for number, file in enumerate(files):
                file.rename(whole / f"part-{number:0{width}}.parquet")
            if not files:
                (whole / "part-00000.parquet").write_bytes(blank.getvalue())
            self._swap(whole, draft / "replaced")

    def _swap(self, new: Path, old: Path) -> None:
        """A folder cannot be renamed over one that has files, so the old one is moved first."""
        if self._path.is_dir():
            self._check_folder([])
        try:
            with suppress(FileNotFoundError):
                self._path.rename(old)
            new.rename(self._path)
        finally:
            if old.exists() and not self._path.exists():
                old.rename(self._path)

    def _joined(self, files: Sequence[Path], blank: str) -> Iterator[str]:
        """Each file is a whole document. Its head and foot, those of a blank one, are cut off."""
        writer = WRITERS[self.format]
        head = blank.removesuffix(writer.foot)
        yield head
        for number, file in enumerate(files):
            with file.open(encoding="utf-8", newline="") as stream:
                stream.read(len(head))
                text = writer.between if number else ""
                while more := stream.read(1 << 20):
                    text += more
                    end = max(len(text) - len(writer.foot), 0)
                    yield text[:end]
                    text = text[end:]
            file.unlink()
        yield writer.foot


def _is_ours(file: Path) -> bool:
    """Other programs name their files as we do, so the columns must be ours too."""
    if _OUR_NAME.fullmatch(file.name) and file.is_file():
        with suppress(pyarrow.ArrowInvalid), file.open("rb") as stream:
            names = pyarrow.parquet.read_schema(stream).names
            return bool(names[: len(_OUR_COLUMNS)] == _OUR_COLUMNS)
    return False
