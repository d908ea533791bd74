import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


def pytest_report_header():
    import sweep.core

    return f"sweep: {'compiled' if sweep.core.COMPILED else 'interpreted'}, {sweep.__path__[0]}"


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """An empty working folder with a copy of data/."""
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command(scratch):
    """Runs `sweep` in a process of its own, in the scratch folder."""

    def run(*arguments, stdin=""):
        line = [sys.executable, "-m", "sweep", *map(str, arguments)]
        return subprocess.run(line, input=stdin, capture_output=True, encoding="utf-8")

    return run
