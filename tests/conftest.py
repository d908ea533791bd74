import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

import sweep
from sweep.cli.main import main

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


def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "firefox"} & {*item.fixturenames}:
            item.add_marker("browser")


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """An empty working folder with a copy of data/."""
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command(scratch):
    """Runs `sweep` in this process, in the scratch folder."""

    def run(*arguments, stdin=""):
        arguments = [*map(str, arguments)]
        done = CliRunner().invoke(main, arguments, stdin, catch_exceptions=False, prog_name="sweep")
        return subprocess.CompletedProcess(arguments, done.exit_code, done.stdout, done.stderr)

    return run


@pytest.fixture
def process(scratch):
    """Runs `sweep` in a process of its own, for tests of signals, pipes and what is imported."""

    def run(*arguments, stdin=""):
        line = [sys.executable, "-m", "sweep", *map(str, arguments)]
        return subprocess.run(line, input=stdin, capture_output=True, encoding="utf-8")

    return run


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Saves text or bytes under a name in an empty working folder, and reads that file."""
    monkeypatch.chdir(tmp_path)

    def save_and_read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return sweep.read(name, **options)

    return save_and_read


@pytest.fixture
def refusal(load):
    """As `load`, for a file that must be refused in one line. Returns that line."""

    def message(name, content, **options):
        with pytest.raises(sweep.InputError) as caught:
            load(name, content, **options)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return message


@pytest.fixture
def warned(load):
    """As `load`, for a file that must give one warning. Returns its coordinates and that."""

    def coordinates_and_message(name, content, **options):
        with pytest.warns(sweep.InputWarning) as caught:
            segments = load(name, content, **options)
        (warning,) = caught
        return segments.coordinates.tolist(), str(warning.message)

    return coordinates_and_message


@pytest.fixture
def source_of(load):
    """As `load`, but returns what is known of the file besides its geometry."""
    return lambda *file, **options: load(*file, **options).sources[0]
