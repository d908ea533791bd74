"""What the package raises and warns."""

import importlib
from types import ModuleType


class InputError(ValueError):
    """The input cannot be used. The message gives the place, the cause and the way out."""


class InputWarning(UserWarning):
    """Part of the input was skipped, or may not mean what was intended."""


class WorkerError(RuntimeError):
    """A worker died or could not be reached, so the run has no answer."""


def error_at(name: str, line: int | None, cause: str) -> InputError:
    place = name if line is None else f"{name}, line {line}"
    return InputError(f"{place}: {cause}")


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"{purpose} needs the extra '{extra}'; in sweep's folder, run: pip install '.[{extra}]'"
        ) from error
