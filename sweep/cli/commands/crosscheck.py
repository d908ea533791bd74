"""`sweep crosscheck`."""

import sys
from contextlib import closing, suppress
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import click

import sweep
from sweep.cli import options, streams
from sweep.cli.progress import sweeping
from sweep.model.numbers import READINGS, Reading
from sweep.writing.files import Output

if TYPE_CHECKING:
    from sweep.testing.inputs import Inputs
    from sweep.testing.runner import Suite

WRONG = 1

_FOR_A_ROUTINE = ("answers", "kinds", "only", "no_points", "general_position", "allow_rounding")


def _range(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    with suppress(ArithmeticError, ValueError):
        low, high = map(Decimal, text.split(":"))
        if max(abs(low), abs(high)) < 2**1000 and low == int(low) and high == int(high):
            return int(low), int(high)
    raise click.BadParameter("give two whole numbers, as in -1000:1000")


def _bounds(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    with suppress(ValueError):
        low, high = map(float, text.split(":"))
        return low, high
    raise click.BadParameter("give two numbers, as in -180:180")


@options.command(
    "sweep crosscheck --candidate mine:intersect --allow-rounding",
    "sweep crosscheck --program ./a.out --integers 0:1000 --general-position",
)
@click.argument("files", nargs=-1, type=options.FILE, metavar="[FILE...]")
@click.option("--candidate", metavar="MODULE:FUNCTION", help="A Python routine to check.")
@click.option("--program", metavar="COMMAND", help="A program to check. No shell is used.")
@click.option("--pair", is_flag=True, help="The program reads just eight numbers.")
@click.option("--test-count", is_flag=True, help="The program first reads a number of tests: 1.")
@click.option(
    "--answers",
    type=click.Choice(["points", "pairs", "count", "any", "case"], case_sensitive=False),
    help="What it returns or prints, where a plain input does not tell.",
)
@options.name_list("--kind", "kinds", metavar="KINDS", help="The kinds that it must find.")
@options.name_list("--only", metavar="KINDS", help="It must find these kinds and no others.")
@click.option("--allow-rounding", is_flag=True, help="Pass answers that are wrong by rounding.")
@click.option(
    "--general-position",
    is_flag=True,
    help="No verticals, ends with one x, ends on a segment, or three through a point.",
)
@click.option("--integers", metavar="LOW:HIGH", callback=_range, help="Only such whole numbers.")
@click.option("--bounds", metavar="LOW:HIGH", callback=_bounds, help="Only such floats.")
@click.option("--no-points", is_flag=True, help="No segments of length zero.")
@options.name_list("--family", "families", metavar="NAMES", help="Only these sorts of input.")
@click.option(
    "--examples", type=click.IntRange(1), metavar="COUNT", help="[default: 1000; 300 for a program]"
)
@click.option("--seed", default=0, help="Another seed gives other examples.")
@click.option(
    "--seeds", type=click.IntRange(1), metavar="COUNT", default=1, help="Consecutive seeds to run."
)
@click.option(
    "--numbers",
    type=click.Choice(READINGS, case_sensitive=False),
    help="The reading to check by.  [default: binary; both with no routine]",
)
@click.option(
    "--tolerance",
    default=1e-9,
    show_default=True,
    help="How far a point may be off, as a part of the largest coordinate.",
)
@click.option(
    "--time-limit",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    default=5.0,
    show_default=True,
    help="For one input.",
)
@click.option("--workers", type=click.IntRange(1), metavar="COUNT", default=1, help="Processes.")
@click.option(
    "-o", "--output", type=options.FILE, metavar="FILE", help="Draw the first fault's input here."
)
def crosscheck(**given: Any) -> None:
    """Check an intersection routine, and exit 1 if it is wrong.

    It is tried on hard inputs, or on FILEs. With no routine, sweep itself is checked.
    """
    from sweep.testing.inputs import choose_inputs
    from sweep.testing.reports import report
    from sweep.testing.runner import Results, regression_line

    _refuse_what_has_no_effect(given)
    drawing = given["output"]
    if drawing is not None:
        Output(drawing).check(given["files"])
    inputs = choose_inputs(
        given["families"],
        given["integers"],
        not given["no_points"],
        given["bounds"],
        given["general_position"],
    )
    paths = inputs.checked(sweep.read(*given["files"])) if given["files"] else None
    count = given["examples"] or (1000 if given["program"] is None else 300)
    suite = _suite(given, inputs)
    seeds = range(given["seed"], given["seed"] + given["seeds"])
    results = Results(suite.checks)
    with (
        sweeping("checking") as progress,
        closing(suite.run(count, seeds, given["workers"])) as made,
    ):
        for batch in made if paths is None else [[suite.run_on(" ".join(given["files"]), paths)]]:
            for found in results.add(batch):
                text = report(found)
                if given["candidate"] is not None:
                    text += f"\n  as a test: {regression_line(found)}"
                if progress:
                    progress.make_way()
                _show(f"{text}\n")
                if drawing is not None:
                    lines = sweep.Segments.from_lines(found.paths)
                    sweep.write(sweep.intersections(lines, numbers=found.check.numbers), drawing)
                    drawing = None
            if progress:
                progress(results.inputs / count / len(seeds))
    # A script that calls this command may pass checks of other libraries as the context's obj.
    if results.wrong or click.get_current_context().obj:
        _show(results.table())
    streams.tell(results.verdict())
    if results.wrong:
        sys.exit(WRONG)


def _suite(given: dict[str, Any], inputs: "Inputs") -> "Suite":
    from sweep.testing.judge import Rules
    from sweep.testing.routines import Candidate, Program
    from sweep.testing.runner import suite_for, suite_for_sweep

    kinds, only = (",".join(given[name]) or None for name in ("kinds", "only"))
    numbers: Reading = given["numbers"] or "binary"
    rules = Rules(
        given["answers"], kinds, only, numbers, given["tolerance"], given["allow_rounding"]
    )
    context = click.get_current_context()
    routine: Candidate | Program
    if given["candidate"] is not None:
        routine = Candidate(given["candidate"], given["time_limit"])
        context.call_on_close(routine.close)
    elif given["program"] is not None:
        routine = Program(given["program"], given["pair"], given["time_limit"], given["test_count"])
    else:
        return suite_for_sweep(inputs, given["numbers"], context.obj or ())
    return suite_for(routine, inputs, rules)


def _show(text: str) -> None:
    """The exit status gives the result even if nobody reads the output any more."""
    with suppress(BrokenPipeError):
        streams.answer(text)


def _refuse_what_has_no_effect(given: dict[str, Any]) -> None:
    routines = [name for name in ("candidate", "program") if given[name] is not None]
    if len(routines) == 2:
        raise click.UsageError("give --candidate or --program, not both")
    if given["pair"] and routines != ["program"]:
        raise click.UsageError("--pair goes with --program; a function's parameters tell")
    if given["test_count"] and routines != ["program"]:
        raise click.UsageError("--test-count goes with --program")
    for name in _FOR_A_ROUTINE:
        if given[name] and not routines:
            flag = "kind" if name == "kinds" else name.replace("_", "-")
            raise click.UsageError(f"--{flag} needs --candidate or --program")
    shaping = any(given[name] for name in ("integers", "bounds", "families", "examples"))
    if given["files"] and (shaping or given["seeds"] > 1):
        raise click.UsageError(
            "--integers, --bounds, --family, --examples and --seeds are for made inputs, not FILEs"
        )
