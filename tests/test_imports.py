"""Imports run one way: between packages, and between modules."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

# Each package may import itself and these. "sweep" is the public API.
BASE = "model crs"
PACKAGES = {
    "model": "",
    "crs": "model",
    "geometry": "model",
    "index": "model geometry",
    "core": "model geometry",
    "engine": f"{BASE} geometry index core",
    "reading": BASE,
    "picture": BASE,
    "queries": f"{BASE} reading geometry index core engine picture",
    "writing": f"{BASE} reading picture queries",
    "canvas": f"{BASE} reading picture queries",
    "partition": f"{BASE} reading geometry core engine queries writing",
    "testing": f"{BASE} reading queries",
    "cli": f"sweep {BASE} reading engine queries writing partition testing",
}


def name_of(file):
    return ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


MODULES = {name_of(file): file for file in sorted((ROOT / "sweep").rglob("*.py"))}


def imported_by(module):
    """Also what is imported in a function, or named as "module:function" in a table."""
    for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in MODULES else node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.Constant) and re.fullmatch(r"sweep\.[\w.]+:\w+", str(node.value)):
            yield node.value.partition(":")[0]


def package_of(module):
    return module.split(".")[:2][-1]


@pytest.mark.parametrize("module", [name for name in MODULES if name != "sweep"])
def test_a_module_imports_only_what_its_package_may(module):
    imported = set(imported_by(module))
    package = package_of(module)
    allowed = {"cli"} if package == "__main__" else {package, *PACKAGES[package].split()}
    assert {package_of(name) for name in imported & MODULES.keys()} <= allowed
    assert not any(name.startswith("shapely") for name in imported)


def test_no_modules_import_each_other():
    graph = {module: set(imported_by(module)) & MODULES.keys() for module in MODULES}
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)


@pytest.mark.parametrize("module", MODULES)
def test_no_module_changes_what_it_imports(module):
    body = ast.parse(MODULES[module].read_text("utf-8")).body
    foreign = {
        alias.asname or alias.name
        for node in body
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    for node in body:
        for target in node.targets if isinstance(node, ast.Assign) else ():
            assert not foreign & {n.id for n in ast.walk(target) if isinstance(n, ast.Name)}


def test_the_command_starts_without_the_heavy_libraries(scratch):
    code = "import sys, sweep.cli.main as m; [*m.main.commands.values()]; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numpy" in loaded
    heavy = (
        "shapely pandas pyogrio ezdxf tqdm multiprocessing hypothesis pyarrow pyproj osmium dask"
    )
    assert not set(heavy.split()) & set(loaded)


def test_parquet_is_read_and_written_without_pandas(command):
    assert command("split", "data/town.geojson", "-o", "a.parquet").returncode == 0
    line = ["find", "a.parquet", "--by-pair", "--keep", "name", "-o", "b.parquet"]
    code = f"import sys, sweep.cli.main as m; m.main({line}, standalone_mode=False); "
    loaded = subprocess.check_output([sys.executable, "-c", code + "print(*sys.modules)"]).split()
    assert b"pyarrow" in loaded and b"pandas" not in loaded
