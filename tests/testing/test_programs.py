"""`sweep crosscheck --program`. docs/cross-checking.md has a routine in C, which is run too."""

import os
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from sweep.cli.main import main
from sweep.testing import answers
from sweep.testing.routines import Printed

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the programs are shell scripts")

ALL_PAIRS = """\
function side(i, x, y) { return (c[i] - a[i]) * (y - b[i]) - (d[i] - b[i]) * (x - a[i]) }
function parts(i, j) { return side(i, a[j], b[j]) * side(i, c[j], d[j]) < 0 }
NF == 4 { a[n + 0] = $1; b[n + 0] = $2; c[n + 0] = $3; d[n + 0] = $4; n++ }
END { for (i = 0; i < n; i++) for (j = 0; j < i; j++) if (parts(i, j) && parts(j, i)) print i, j }
"""


@pytest.fixture
def crosscheck(scratch):
    Path("all pairs.awk").write_text(ALL_PAIRS)

    def run(program, *options):
        line = ["crosscheck", "--program", program, "--examples", "16", "--integers", "-99:99"]
        return CliRunner().invoke(main, [*line, *options])

    return run


def test_a_program_is_judged_by_kind_and_its_fault_is_drawn(crosscheck):
    assert crosscheck("awk -f 'all pairs.awk'", "--kind", "crossing").exit_code == 0
    done = crosscheck("awk -f 'all pairs.awk'", "--family", "grid", "-o", "fault.svg")
    assert done.exit_code == 1 and "its input: 2 / " in done.stdout
    names, _, counts = (row.replace("|", "").split() for row in done.stdout.splitlines()[-3:])
    row = dict(zip(names, counts, strict=True))
    assert (row["examples"], row["crossing"], row["apart"]) == ("16", "0", "0")
    assert int(row["endpoint"]) > 0
    assert "<svg" in Path("fault.svg").read_text()


@pytest.mark.parametrize(
    ("script", "fault"),
    [
        ("echo oops >&2; exit 3", "crashes (binary reading)"),
        ("kill -SEGV $$", "Segmentation fault"),
        ("sleep 60", "stopped after 0.2 s"),
        ("echo banana", "prints something that is no"),
    ],
)
@pytest.mark.parametrize("pair", [[], ["--pair"]])
def test_a_failure_is_reported_with_its_input(crosscheck, script, fault, pair):
    Path("run.sh").write_text(script)
    done = crosscheck("sh run.sh", "--time-limit", "0.2" if "sleep" in script else "60", *pair)
    assert done.exit_code == 1
    assert fault in done.stdout and "LINESTRING (" in done.stdout


@pytest.mark.parametrize("program", ["no-such-program", "sh missing.sh", "", "'open"])
def test_a_program_that_cannot_be_run_is_not_called_wrong(crosscheck, program):
    done = crosscheck(program)
    assert (done.exit_code, done.stdout, done.stderr[:6]) == (2, "", "error:")


def test_the_command_never_meets_a_shell(crosscheck):
    crosscheck("echo $(touch one) ; touch two > three", "--pair", "--examples", "1")
    assert sorted(os.listdir()) == ["all pairs.awk", "data"]


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("1.5 -2\n", [(1.5, -2)]),
        ("The segments intersect at P1 = (1.50, -2e0).", [(1.5, -2)]),
        ("x1=3/2, y1=-2", [(1.5, -2)]),
        ("2\n1 2\n3 4\n", [(1, 2), (3, 4)]),
        ("[[1,2],[3,4]]", [(1, 2), (3, 4)]),
        ("0\n", []),
        ("-1", []),
        ("", []),
        ("No intersection", []),
        ("They don't intersect.", []),
        ("NON_INTERSECTING", []),
        ("1 2 3", None),
        ("5\n1 2\n", None),
        ("YES", None),
    ],
)
def test_printed_points(text, points):
    assert answers.as_points(Printed(text)) == points


def test_printed_decimals_allow_their_rounding_but_whole_numbers_none():
    allowed = [answers.rounding_of(Printed(text)) for text in ("0.67 2.00", "1 2", "0.5 0.25")]
    assert allowed == [0.005, 0, 0]
