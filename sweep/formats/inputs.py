"""A path, standard input or an open stream, as bytes or as text."""

import os
import sys
from functools import cached_property
from pathlib import Path
from typing import IO, Any, TypeAlias

from sweep.model.errors import InputError, error_at

File: TypeAlias = str | os.PathLike[str] | IO[Any]


class Input:
    def __init__(self, file: File, encoding: str | None = None) -> None:
        self._encoding = encoding
        self._stream: IO[Any] | None = None
        self.path: Path | None = None
        if isinstance(file, str) and file == "-":
            self._stream, self.name = getattr(sys.stdin, "buffer", sys.stdin), "<stdin>"
        elif isinstance(file, str) and not file:
            raise InputError("an input's name is empty")
        elif isinstance(file, str | os.PathLike):
            self.path, self.name = Path(file), os.fspath(file)
        elif hasattr(file, "read"):
            name = getattr(file, "name", None)
            self._stream, self.name = file, name if isinstance(name, str) else "<stream>"
        else:
            raise InputError(f"expected a path or an open file, not a {type(file).__name__}")

    @property
    def real_path(self) -> str:
        """The file on disk behind this input, if there is one."""
        return os.path.realpath("/dev/stdin" if self.name == "<stdin>" else self.name)

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @cached_property
    def _content(self) -> bytes | str:
        try:
            return self._stream.read() if self._stream else Path(self.name).read_bytes()
        except IsADirectoryError:
            raise error_at(self.name, None, "this is a folder; name the files in it") from None
        except FileNotFoundError:
            raise error_at(self.name, None, "no such file") from None
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise error_at(self.name, None, f"cannot be read: {cause}") from None

    @property
    def data(self) -> bytes:
        content = self._content
        return content.encode(errors="replace") if isinstance(content, str) else content

    @cached_property
    def text(self) -> str:
        """The text, with no byte-order mark and with every line ended by \\n."""
        content = self._content
        text = content if isinstance(content, str) else self._decode(content)
        if "\0" in text:
            raise self._undecodable(None)
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        # Files that were joined end to end each bring their mark.
        return text.lstrip("\ufeff").replace("\n\ufeff", "\n")

    def _decode(self, data: bytes) -> str:
        try:
            return data.decode(self._encoding or "utf-8")
        except UnicodeError as error:
            raise self._undecodable(data.count(b"\n", 0, getattr(error, "start", 0)) + 1) from None
        except LookupError:
            raise InputError(f'--encoding: "{self._encoding}" is not a known encoding') from None

    def _undecodable(self, line: int | None) -> InputError:
        return error_at(
            self.name,
            line,
            f"this is not {self._encoding or 'UTF-8'} text; "
            "name its encoding with --encoding, such as cp1252 or utf-16",
        )
