"""Check sweep against a brute force and Shapely. This is `sweep crosscheck` with Shapely added.

Each sort of disagreement is printed once, shrunk to a small input, with who is right.
Exit status: 1 if sweep or the candidate is wrong, 2 for bad input or usage, else 0.
"""

import argparse
import importlib.util
import math
import sys
import warnings
from collections.abc import Sequence
from functools import partial

from checking.shapely_too import MISROUNDS, with_shapely
from tqdm import tqdm

import sweep
from sweep.testing import runs
from sweep.testing.examples import Examples, paths_in
from sweep.testing.families import POINTS
from sweep.testing.oracle import POINT_KINDS
from sweep.testing.tables import by_family
from sweep.testing.trials import SWEEP, Trial

KINDS = (*POINT_KINDS, "overlap")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    layout = "{l_bar}{bar}| {elapsed}<{remaining}"
    try:
        with tqdm(total=1.0, bar_format=layout, delay=1, disable=None, leave=False) as bar:
            settings = runs.Settings(
                Examples(tuple(options.family), points=False),
                paths_in(_read(options.files)) if options.files else None,
                " ".join(options.files),
                candidate=options.candidate,
                kinds=",".join(options.kind) if options.kind != KINDS else None,
                numbers=options.numbers,
                tolerance=options.tolerance,
                time_limit=math.inf,
                count=options.examples,
                seed=options.seed,
                workers=options.jobs,
                progress=lambda done: bar.update(done - bar.n),
            )
            if not options.candidate:
                text, wrong = _with_shapely(settings)
            else:
                text, _, wrong, _, _ = runs.check(settings)
    except sweep.InputError as error:
        parser.exit(2, f"error: {error}\n")
    print(text)
    return int(wrong > 0)


def _with_shapely(settings: runs.Settings) -> tuple[str, int]:
    """The report, and how often sweep was wrong."""
    trials = runs.trials_of_sweep(settings.numbers)
    if not importlib.util.find_spec("shapely"):
        print("Shapely is left out; to include it, run: pip install shapely", file=sys.stderr)
    elif settings.numbers != "decimal":
        trials.append(Trial("Shapely", "binary", with_shapely))
    tally = runs.tally_of(trials, settings)
    columns, wrong = {"examples": tally.inputs}, 0
    for at, trial in enumerate(trials):
        if trial.suspect == SWEEP:
            columns[f"sweep wrong, {trial.numbers}"] = tally.wrong(at)
            wrong += tally.wrong(at).total()
        else:
            columns["Shapely wrong"] = tally.wrong(at, lambda faults: MISROUNDS not in faults)
            columns["Shapely only misrounds"] = tally.wrong(at, lambda faults: MISROUNDS in faults)
    return runs.outcome_of(trials, tally, by_family(columns)).text, wrong


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="check these, as one input, instead of examples")
    add("--examples", type=_count, default=1000, help="how many to generate (default: 1000)")
    add("--seed", type=int, default=0, help="another seed gives other examples (default: 0)")
    add(
        "--family",
        type=partial(_names, tuple(POINTS)),
        default=tuple(POINTS),
        help=f"some of {', '.join(POINTS)}, with commas between (default: all)",
    )
    add("--numbers", choices=("binary", "decimal"), help="default: both; binary for a candidate")
    add("--jobs", type=_count, default=1, help="processes to use (default: 1)")
    add("--candidate", metavar="MODULE:FUNCTION", help="a routine for a pair or a list of segments")
    add(
        "--kind",
        type=partial(_names, KINDS),
        default=KINDS,
        help="the kinds that the candidate must find (default: all)",
    )
    add(
        "--tolerance",
        type=float,
        default=1e-9,
        help="how far its points may be off, as a part of the largest coordinate (default: 1e-9)",
    )
    return parser


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above zero")
    return int(text)


def _names(known: Sequence[str], text: str) -> Sequence[str]:
    names = list(dict.fromkeys(name.strip() for name in text.lower().split(",")))
    for name in names:
        if name not in known:
            raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(known)}")
    return names


def _read(files: Sequence[str]) -> sweep.Segments:
    with warnings.catch_warnings(record=True) as skipped:
        segments = sweep.read(*files)
    for warning in skipped:
        print(f"warning: {warning.message}", file=sys.stderr)
    return segments


if __name__ == "__main__":
    sys.exit(main())
