"""Check sweep against a brute force and Shapely, or check a routine of your own against sweep.

Each sort of disagreement is printed once, shrunk to a small input, with who is right.
Exit status: 1 if sweep or the candidate is wrong, 2 for bad input or usage, else 0.
"""

import argparse
import importlib.util
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from checking.candidate import Candidate
from checking.comparisons import with_brute_force, with_shapely
from checking.families import POINTS
from checking.oracle import POINT_KINDS, Paths
from checking.trials import Tally, Trial, explain, run, run_generated, table
from tqdm import tqdm

import sweep

BATCH = 100
KINDS = (*POINT_KINDS, "overlap")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    tally = Tally()
    try:
        trials = _trials(options)
        paths = _read(options.files) if options.files else None
    except sweep.InputError as error:
        parser.exit(2, f"error: {error}\n")
    if paths is None:
        for part in _run_generated(trials, options):
            tally.add(part)
    else:
        tally = run(trials, " ".join(options.files), [paths])
    for (trial, fault), witness in tally.witnesses.items():
        print(explain(trial, fault, witness), end="\n\n", flush=True)
    print(table(trials, tally))
    return int(any(trial.suspect != "Shapely" for trial, _ in tally.witnesses))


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


def _trials(options: argparse.Namespace) -> list[Trial]:
    readings = [options.numbers] if options.numbers else ["binary", "decimal"]
    if options.candidate:
        judged = [Trial(options.candidate, readings[0], _candidate(options))]
        readings = readings[:1]
    elif "binary" not in readings:
        judged = []
    elif importlib.util.find_spec("shapely"):
        judged = [Trial("Shapely", "binary", with_shapely)]
    else:
        print("Shapely is left out; to include it, run: pip install shapely", file=sys.stderr)
        judged = []
    return [*(Trial("sweep", numbers, with_brute_force) for numbers in readings), *judged]


def _candidate(options: argparse.Namespace) -> Candidate:
    sys.path.append(os.getcwd())
    candidate = Candidate(options.candidate, frozenset(options.kind), options.tolerance)
    try:
        _ = candidate.arity
    except Exception as error:
        way_out = "name it as MODULE:FUNCTION, from the folder that holds MODULE.py"
        raise sweep.InputError(f"cannot use {options.candidate}: {error}; {way_out}") from None
    return candidate


def _read(files: Sequence[str]) -> Paths:
    with warnings.catch_warnings(record=True) as skipped:
        segments = sweep.read(*files)
    for warning in skipped:
        print(f"warning: {warning.message}", file=sys.stderr)
    runs = np.split(segments.coordinates, np.flatnonzero(np.diff(segments.paths)) + 1)
    return [
        [(x, y) for x, y in (rows[0, :2].tolist(), *rows[:, 2:].tolist())]
        for rows in runs
        if len(rows)
    ]


def _run_generated(trials: list[Trial], options: argparse.Namespace) -> Iterator[Tally]:
    batches = []
    for position, family in enumerate(options.family):
        indices = range(position, options.examples, len(options.family))
        batches += [(family, indices[at : at + BATCH]) for at in range(0, len(indices), BATCH)]
    task = partial(run_generated, trials, options.seed)
    progress = partial(tqdm, total=len(batches), unit="batch", delay=1, disable=None, leave=False)
    if options.jobs == 1:
        yield from progress(map(task, batches))
    else:
        with ProcessPoolExecutor(options.jobs) as pool:
            yield from progress(pool.map(task, batches))


if __name__ == "__main__":
    sys.exit(main())
