"""Measure the cross-checker: how many planted faults it catches, and whom it accuses wrongly.

A faulty routine gets the default 300 inputs of `assert_agrees`, and is stopped at its first fault.
It runs again with `allow_rounding`, which must excuse no fault of logic.
A right one gets the default 1,000 of `sweep crosscheck --candidate`, which include those 300.
Exit status: 1 if a fault is missed or a right routine is accused.
"""

import argparse
import sys
import time
import warnings
from collections import Counter, defaultdict
from functools import partial

from benchmarking.figures import markdown
from checking.routines import FAULTS, OF_ROUNDING, OPTIONS

import sweep
from sweep.testing import assert_agrees

RIGHT, FAULTY, LENIENT = "right routines", "faulty routines", "faults of logic, rounding allowed"


def trials():
    """The name, the group, the routine and the keywords of each."""
    for routine, faults in FAULTS.items():
        keywords = OPTIONS.get(routine, {})
        yield f"{routine.__name__}: right", RIGHT, routine, keywords | {"examples": 1000}
        for fault in faults:
            name, planted = f"{routine.__name__}: {fault}", partial(routine, fault=fault)
            yield name, FAULTY, planted, keywords
            if fault not in OF_ROUNDING:
                yield (
                    f"{name}, rounding allowed",
                    LENIENT,
                    planted,
                    keywords | {"allow_rounding": True},
                )


def outcome(routine, **options):
    """Whether it is "caught", "warned of" or "passed", and the seconds of CPU that this took."""
    start = time.process_time()
    with warnings.catch_warnings(record=True, action="always", category=sweep.InputWarning) as said:
        try:
            assert_agrees(routine, **options)
        except AssertionError as error:
            # No planted fault is a hang, so the time limit must not get the credit for one.
            if "time limit" in str(error):
                raise
            return "caught", time.process_time() - start
    return "warned of" if said else "passed", time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5, help="how many, from 0 on (default: 5)")
    parser.add_argument("--only", choices=("right", "faulty"), help="default: both")
    options = parser.parse_args()

    rows = [["routine", "caught", "warned of", "passed", "most CPU, s"]]
    totals = defaultdict(Counter)
    for name, group, routine, keywords in trials():
        if options.only not in (None, "right" if group == RIGHT else "faulty"):
            continue
        runs = [outcome(routine, seed=seed, **keywords) for seed in range(options.seeds)]
        counts = Counter(word for word, _ in runs)
        totals[group] += counts
        slowest = max(seconds for _, seconds in runs)
        rows.append([name, *(str(counts[word]) for word in rows[0][1:4]), f"{slowest:.1f}"])
        print(*rows[-1], file=sys.stderr)
    print(markdown(rows))
    for group, counts in totals.items():
        words = ", ".join(f"{counts[word]} {word}" for word in rows[0][1:4])
        print(f"{counts.total()} runs of {group}: {words}")
    accused = totals[RIGHT].total() - totals[RIGHT]["passed"]
    return int(bool(totals[FAULTY]["passed"] or totals[LENIENT]["passed"] or accused))


if __name__ == "__main__":
    sys.exit(main())
