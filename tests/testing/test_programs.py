"""`sweep crosscheck --program`. The guide to cross-checking runs a routine in C too."""

import os
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from sweep.cli.main import main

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
        usual = {"--examples": "16", "--integers": "-99:99"}
        line = [word for pair in usual.items() if pair[0] not in options for word in pair]
        return CliRunner().invoke(main, ["crosscheck", "--program", program, *line, *options])

    return run


def test_a_program_is_judged_by_kind_and_its_fault_is_drawn(crosscheck):
    assert crosscheck("awk -f 'all pairs.awk'", "--kind", "crossing").exit_code == 0
    done = crosscheck("awk -f 'all pairs.awk'", "--family", "grid", "-o", "fault.svg")
    assert done.exit_code == 1 and "its input: 2 / " in done.stdout
    assert "endpoint " in done.stderr and "crossing" not in done.stderr
    assert "<svg" in Path("fault.svg").read_text()


@pytest.mark.parametrize(
    ("script", "fault"),
    [
        ("echo oops >&2; exit 3", "crashes (exit status 3 oops)"),
        ("kill -SEGV $$", "Segmentation fault"),
        ("sleep 60", "stopped after 0.2 s"),
        ("echo banana", "prints banana"),
        ("true", "prints (nothing)"),
        ("echo Enter 4 points:", "prints Enter 4 points:"),
        ("echo YES; echo NO", "prints YES / NO"),
    ],
)
@pytest.mark.parametrize("pair", [[], ["--pair"]])
def test_no_answer_to_the_plain_input_shows_what_was_sent(crosscheck, script, fault, pair):
    Path("run.sh").write_text(script)
    done = crosscheck("sh run.sh", "--time-limit", "0.2" if "sleep" in script else "60", *pair)
    assert (done.exit_code, done.stdout) == (2, "")
    assert fault in done.stderr and "20 21 32 27 / 21 26 25 20" in done.stderr


def test_an_answer_of_unclear_type_shows_what_was_sent(crosscheck):
    done = crosscheck("echo 1")
    assert done.exit_code == 2
    assert all(each in done.stderr for each in ('"4 / 20 21', "--pair", "count or any"))


def test_a_program_that_fails_on_fractions_is_told_of_integers(scratch):
    Path("whole.sh").write_text("grep -qF . || echo YES")
    Path("two.txt").write_text("0 0 1.5 1\n0 1 1 0\n")
    done = CliRunner().invoke(main, ["crosscheck", "--program", "sh whole.sh", "--pair", "two.txt"])
    assert "if it reads only whole numbers, give --integers" in done.stdout


@pytest.mark.parametrize(
    ("on_verticals", "status", "words"),
    [("exit 3", 1, "it has a vertical"), ("exit", 2, "(nothing)")],
)
def test_a_later_failure_is_reported_with_its_input(crosscheck, on_verticals, status, words):
    """Having said NO once, a program does not say it by printing nothing."""
    start = f"NF == 4 && $1 == $3 {{ stop = 1; {on_verticals} }}\n"
    end = 'END { if (!stop) print parts(0, 1) && parts(1, 0) ? "YES" : "NO" }'
    Path("pair.awk").write_text(start + ALL_PAIRS[: ALL_PAIRS.index("END")] + end)
    options = "--pair", "--no-points", "--kind", "crossing", "--family", "grid"
    done = crosscheck("awk -f pair.awk", *options)
    assert done.exit_code == status
    assert words in done.stdout and "its input: " in done.stdout


def test_a_count_of_tests_may_come_first(crosscheck):
    Path("judge.awk").write_text("NR == 1 && $0 != 1 { exit }\n" + ALL_PAIRS)
    options = "awk -f judge.awk", "--kind", "crossing", "--examples", "5"
    assert crosscheck(*options).exit_code == 2
    assert crosscheck(*options, "--test-count").exit_code == 0


@pytest.mark.parametrize("program", ["no-such-program", "sh missing.sh", "", "'open"])
def test_a_program_that_cannot_be_run_is_not_called_wrong(crosscheck, program):
    done = crosscheck(program)
    assert (done.exit_code, done.stdout, done.stderr[:6]) == (2, "", "error:")


def test_the_command_never_meets_a_shell(crosscheck):
    crosscheck("echo $(touch one) ; touch two > three", "--pair", "--examples", "1")
    assert sorted(os.listdir()) == ["all pairs.awk", "data"]


def test_products_in_doubles_are_caught_at_contest_sizes(crosscheck):
    Path("pair.awk").write_text(ALL_PAIRS.replace("print i, j }", 'print "YES" }'))
    options = "--pair", "--only", "crossing", "--family", "hairline", "--examples", "60"
    assert crosscheck("awk -f pair.awk", *options, "--integers", "-1e9:1e9").exit_code == 1
    assert crosscheck("awk -f pair.awk", *options, "--integers", "0:1e6").exit_code == 0
