"""`sweep crosscheck`."""

import sys
from contextlib import closing, suppress
from dataclasses import fields
from decimal import Decimal
from typing import Any

import click

import sweep
from sweep.cli import options, streams
from sweep.model.numbers import READINGS
from sweep.writing.files import Output

WRONG = 1

_FOR_A_ROUTINE = ("answers", "kinds", "only", "no_points", "general_position", "allow_rounding")


def _range(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    with suppress(ArithmeticError, ValueError):
        low, high = map(Decimal, text.split(":"))
        if low < high:
            return low, high
    raise click.BadParameter("give a lowest and a highest number, as in -1000:1000")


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
@click.option("--bounds", metavar="LOW:HIGH", callback=_range, help="Only such floats.")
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
    from sweep.testing.inputs import Inputs
    from sweep.testing.judge import Judge, Rules
    from sweep.testing.routines import Candidate, Program
    from sweep.testing.runner import Run, SweepJudge, outcomes, report

    _refuse_what_has_no_effect(given)
    if (drawing := given["output"]) is not None:
        Output(drawing).check(given["files"])
    ranges = given["integers"], not given["no_points"], given["bounds"]
    inputs = Inputs(given["families"], *ranges, given["general_position"])
    paths = inputs.checked(sweep.read(*given["files"])) if given["files"] else None
    chosen = {each.name: given[each.name] for each in fields(Rules)}
    rules = Rules(**{name: value for name, value in chosen.items() if value not in (None, [])})
    judge: Judge | SweepJudge = SweepJudge(inputs, given["numbers"])
    if given["candidate"] is not None:
        candidate = Candidate(given["candidate"], given["time_limit"])
        click.get_current_context().call_on_close(candidate.close)
        judge = Judge(candidate, inputs, rules)
    elif given["program"] is not None:
        program = Program(given["program"], given["time_limit"], given["pair"], given["test_count"])
        judge = Judge(program, inputs, rules)

    count = given["examples"] or (1000 if given["program"] is None else 300)
    seeds, run = range(given["seed"], given["seed"] + given["seeds"]), Run(judge)
    made = outcomes(judge, paths, count, seeds, given["workers"])
    with streams.sweeping("checking") as progress, closing(made):
        for outcome in made:
            for found in run.failures([outcome]):
                if progress:
                    progress.make_way()
                with suppress(BrokenPipeError):  # the exit status still gives the result
                    streams.answer(f"{report(judge, found)}\n")
                if drawing is not None:
                    lines = sweep.Segments.from_lines(found.paths)
                    sweep.write(sweep.intersections(lines, numbers=rules.numbers), drawing)
                    drawing = None
            if progress:
                progress(run.inputs / count / len(seeds))
    streams.tell(run.verdict())
    if run.wrong:
        sys.exit(WRONG)


def _refuse_what_has_no_effect(given: dict[str, Any]) -> None:
    routines = [name for name in ("candidate", "program") if given[name] is not None]
    if len(routines) == 2:
        raise click.UsageError("give --candidate or --program, not both")
    if (given["pair"] or given["test_count"]) and routines != ["program"]:
        raise click.UsageError("--pair and --test-count go with --program")
    for name in _FOR_A_ROUTINE:
        if given[name] and not routines:
            flag = "kind" if name == "kinds" else name.replace("_", "-")
            raise click.UsageError(f"--{flag} needs --candidate or --program")
    shaping = any(given[name] for name in ("integers", "bounds", "families", "examples"))
    if given["files"] and (shaping or given["seeds"] > 1):
        raise click.UsageError(
            "--integers, --bounds, --family, --examples and --seeds are for made inputs, not FILEs"
        )
