"""Compile the core with mypyc. Where that fails, the same source runs interpreted."""

import subprocess
import sys
from pathlib import Path

from mypyc.build import mypycify
from setuptools import setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

COMPILED = [
    path.as_posix()
    for package in ("geometry", "index", "core")
    for path in sorted(Path("sweep", package).rglob("*.py"))
    if path.stem not in ("__init__", "job", "layers")
]

# sweep/geometry/exact.py needs each product rounded on its own: no fused multiply-add.
# Hidden symbols let the C compiler inline one function of the core into another, and GCC's limits
# on that are too low for the code that mypyc writes. Clang ignores those options.
INLINING = ["-fvisibility=hidden", "-finline-limit=2000", "--param=inline-unit-growth=300"]
FLAGS = ["/fp:strict"] if sys.platform == "win32" else ["-ffp-contract=off", "-g0", *INLINING]

# An editable install stays interpreted: a compiled module would hide edits to its source.
EDITABLE = "editable_wheel" in sys.argv


# Runs the built check. The packages' own __init__ would want NumPy, so they are made up.
CHECK = """
import sys, types
for name in ("sweep", "sweep.geometry", "sweep.index", "sweep.core"):
    sys.modules[name] = types.ModuleType(name)
    sys.modules[name].__path__ = ["/".join([sys.argv[1], *name.split(".")])]
from sweep.geometry.predicates import flaw_in_arithmetic
print(flaw_in_arithmetic() or "", end="")
"""


class AllOrNothing(build_ext):
    """The modules are stubs around one library, so a partial build is worse than none."""

    def build_extensions(self) -> None:
        try:
            super().build_extensions()
            self.check_arithmetic()
        except (BaseError, CCompilerError) as error:
            self.warn(f"sweep will run interpreted, since it could not be compiled: {error}")
            for extension in self.extensions:
                Path(self.get_ext_fullpath(extension.name)).unlink(missing_ok=True)
            self.extensions.clear()

    def check_arithmetic(self) -> None:
        """A build for another machine prints nothing here. It is checked when it is imported."""
        command = [sys.executable, "-c", CHECK, self.build_lib]
        if flaw := subprocess.run(command, capture_output=True, text=True).stdout:
            raise CCompilerError(f"the compiler's code {flaw}")


extensions = []
if not EDITABLE:
    options = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
    extensions = mypycify([*options, *COMPILED], group_name="sweep.core.native")
for extension in extensions:
    extension.extra_compile_args = [*extension.extra_compile_args, *FLAGS]

setup(ext_modules=extensions, cmdclass={"build_ext": AllOrNothing})
