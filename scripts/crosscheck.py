"""Compare sweep and Shapely with the brute force, and print a table by family.

The package never imports Shapely, which is why this is a script. Shapely's failures are shown, but
do not change the exit status.
"""

import argparse
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence

from benchmarking.figures import markdown
from checking.shapely_too import MISROUNDS, WithShapely

import sweep
from sweep.testing.inputs import Inputs
from sweep.testing.routines import Failure
from sweep.testing.runner import Run, outcomes, report

COLUMNS = ["examples", "sweep wrong", "Shapely wrong", "Shapely only misrounds"]


def column_of(failure: Failure) -> str:
    if failure.wrong:
        return "sweep wrong"
    return "Shapely only misrounds" if failure.summary == MISROUNDS else "Shapely wrong"


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", help="to try in place of made inputs")
    parser.add_argument("--family", help="names with commas between them; default: all")
    parser.add_argument("--numbers", choices=("binary", "decimal"), help="sweep's; default: both")
    for name, default in {"examples": 1000, "seed": 0, "seeds": 1, "workers": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args(arguments)
    try:
        inputs = Inputs(options.family)
        given = inputs.checked(sweep.read(*options.files)) if options.files else None
    except sweep.InputError as error:
        parser.error(str(error))

    judge = WithShapely(inputs, options.numbers)
    run, table = Run(judge), defaultdict(Counter)
    seeds = range(options.seed, options.seed + options.seeds)
    for family, failures in outcomes(judge, given, options.examples, seeds, options.workers):
        for failure in run.failures([(family, failures)]):
            text = report(judge, failure)
            print(text if failure.wrong else text.replace("sweep", "Shapely", 1), end="\n\n")
        table[family].update({"examples", *map(column_of, failures)})
    table["all"] = sum(table.values(), Counter())
    rows = [[name, *(f"{counts[each]:,}" for each in COLUMNS)] for name, counts in table.items()]
    print(markdown([["family", *COLUMNS], *rows]))
    return int(run.wrong > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
