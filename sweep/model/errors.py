"""What the package raises and warns."""

import importlib.util
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from types import FrameType, ModuleType

_noted: ContextVar[list[str]] = ContextVar("noted")


class InputError(ValueError):
    """The input cannot be used. The message gives the place, the cause and the way out."""


class InputWarning(UserWarning):
    """The answer is right, but the question may not be the one that was meant."""


class WorkerError(RuntimeError):
    """A worker died or could not be reached, so the run has no answer."""


def warn(message: str) -> None:
    """Give an InputWarning, at the line that called into the package."""
    _noted.get([]).append(message)
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("sweep."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, InputWarning, stacklevel=level)


@contextmanager
def noting_warnings() -> Iterator[list[str]]:
    """The warnings that this thread gives in the block, for a worker to pass on to its caller."""
    noted: list[str] = []
    token = _noted.set(noted)
    try:
        yield noted
    finally:
        _noted.reset(token)


def error_at(name: str, line: int | None, cause: str) -> InputError:
    place = name if line is None else f"{name}, line {line}"
    return InputError(f"{place}: {cause}" if place else cause)


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(f"{purpose} needs the extra '{extra}'; run: {_install(extra)}") from error


def _install(extra: str) -> str:
    """The command that adds an extra to this very installation, wherever that came from."""
    from importlib.metadata import PackageNotFoundError, requires

    try:
        needs = [line.partition(";") for line in requires("segment-sweep") or ()]
    except PackageNotFoundError:  # run from a clone
        return f'pip install ".[{extra}]"'
    packages = [package.strip() for package, _, marker in needs if f'"{extra}"' in marker]
    if Path(sys.prefix, "pipx_metadata.json").exists():
        words = ["pipx", "inject", Path(sys.prefix).name]
    elif importlib.util.find_spec("pip"):
        words = [sys.executable, "-m", "pip", "install"]
    else:
        words = ["uv", "pip", "install", "--python", sys.executable]
    # Every shell takes double quotes, and ">=" needs some.
    return " ".join(f'"{word}"' if {*word} & {*" <>[,"} else word for word in [*words, *packages])


# The most segment numbers that an answer may list: about 3 GB, or 25 million plain crossings.
LIMIT = 50_000_000


def refuse_past(limit: int | None, size: int, what: str = "segment numbers") -> None:
    if limit is not None and size > limit:
        raise InputError(
            f"the answer lists more than {limit:,} {what}; ask for less, or raise the limit "
            "(--limit, or limit= in Python) if memory allows"
        )
