"""Files in and out. Each reader and writer is found through `registry`."""

from sweep.formats.reading import read, read_each
from sweep.formats.registry import READERS, WRITERS, Writer
from sweep.formats.writing import check_target, write

READ_FORMATS = tuple(READERS)
# A live view, since `sweep.files` adds the pictures.
WRITE_FORMATS = WRITERS.keys()

__all__ = [
    "READ_FORMATS",
    "WRITERS",
    "WRITE_FORMATS",
    "Writer",
    "check_target",
    "read",
    "read_each",
    "write",
]
