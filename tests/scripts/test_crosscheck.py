import crosscheck
import pytest
import shapely

from sweep.testing import oracle, runner


@pytest.fixture
def run(capsys):
    def run(*arguments):
        return crosscheck.main([*map(str, arguments)]), capsys.readouterr().out

    return run


def first_counterexample(output):
    lines = output.split("\n\n")[0].splitlines()
    shapes = shapely.from_wkt([line for line in lines if "LINESTRING" in line or "POINT" in line])
    return [list(shape.coords) for shape in shapes]


def kinds(paths):
    return [hit.kind for hit in oracle.intersections(paths, "binary")]


def lose_touches(monkeypatch):
    real = runner.intersections
    kept = ["crossing", "endpoint", "overlap"]
    monkeypatch.setattr(runner, "intersections", lambda *a, **k: real(*a, kinds=kept, **k))


def test_sweep_passes_whatever_the_number_of_workers(run):
    status, output = run("--examples", 23, "--numbers", "decimal")
    assert status == 0
    assert output.splitlines()[-1].replace("|", "").split()[:3] == ["all", "23", "0"]
    assert run("--examples", 23, "--numbers", "decimal", "--workers", 2) == (0, output)


def test_a_planted_fault_is_caught_and_shrunk(run, monkeypatch):
    lose_touches(monkeypatch)
    status, output = run("--examples", 10, "--family", "grid", "--numbers", "binary")
    assert status == 1
    assert output.startswith("sweep gives a wrong result (binary reading):")
    assert "brute force: ('touch', " in output
    assert "Shapely misses" not in output and "Shapely invents" not in output
    assert kinds(first_counterexample(output)) == ["touch"]
    assert sum(map(len, first_counterexample(output))) <= 4


def test_a_planted_fault_is_found_in_a_file(run, monkeypatch, tmp_path):
    zigzag = ", ".join(f"{x} {x % 2}" for x in range(300))
    path = tmp_path / "map.wkt"
    path.write_text(f"LINESTRING ({zigzag})\nLINESTRING (200.5 0.5, 200.5 7)\n")
    assert run(path)[0] == 0
    lose_touches(monkeypatch)
    status, output = run(path, "--numbers", "decimal")
    assert status == 1
    assert sum(map(len, first_counterexample(output))) <= 4


def test_shapely_being_wrong_is_shown_but_is_no_failure(run, monkeypatch):
    monkeypatch.setattr(shapely, "intersection", lambda a, b: [shapely.Point()] * len(a))
    status, output = run("--examples", 3, "--family", "grid", "--numbers", "binary")
    assert status == 0
    assert output.startswith("Shapely ")
    assert "expected: they share" in output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--candidate", "absent:routine"], "No module named 'absent'"),
        (["--candidate", "os:getcwd"], "it takes 0 arguments"),
        (["--family", "grid,gird"], '"gird" is not a family'),
        (["absent.wkt"], "absent.wkt"),
    ],
)
def test_bad_usage_names_its_cause(arguments, cause, command):
    done = command("crosscheck", *arguments)
    assert done.returncode == 2 and cause in done.stderr


def test_the_command_checks_sweep_in_one_line(command):
    done = command("crosscheck", "--examples", "5")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "right on 5 inputs\n")
