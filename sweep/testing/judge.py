"""Comparing a routine's answers with the brute force's. The manual has the rules."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations

from sweep.model.errors import InputError
from sweep.model.kinds import KINDS, Case, chosen_kinds
from sweep.model.numbers import Reading, check_reading
from sweep.testing import oracle
from sweep.testing.answers import PAIRS, POINTS, Claim, Form, Reply, Unreadable, forms
from sweep.testing.families import LARGE, Roll, pick
from sweep.testing.inputs import LARGEST_MADE, Inputs, Segment
from sweep.testing.oracle import Paths, Point
from sweep.testing.routines import Failure, Program, Routine, coordinates

ANSWERS = ("points", "pairs", "count", "any", "case")

MISSES, INVENTS = "misses an intersection", "invents an intersection"
MISPLACES, MISNAMES = "misplaces an intersection", "names the wrong case or kind"
MISMEASURES, UNWANTED = "gives a wrong t or u", "reports a kind that it must not"
WRONG_ANSWERS = (MISSES, INVENTS, MISPLACES, MISNAMES, MISMEASURES, UNWANTED)
_NO_SUCH_SEGMENT = "gives a position that is out of range"
UNREADABLE = "gives an answer that cannot be read"
REPEATS = ("lists a pair twice", "pairs a segment with itself")

INPUT_FORMATS = "if it expects another input, see --pair, --test-count and --integers"
# Besides the pairs that meet, a function is given each segment with this many of the next.
_FOLLOWERS = 6


@dataclass
class Rules:
    """The keywords of `assert_agrees` that say what counts as right."""

    answers: str | None = None
    kinds: str | Iterable[str] | None = None
    only: str | Iterable[str] | None = None
    numbers: Reading = "binary"
    tolerance: float = 1e-9
    allow_rounding: bool = False

    def __post_init__(self) -> None:
        if self.answers not in (None, *ANSWERS):
            raise InputError(f"answers must be one of {', '.join(ANSWERS)}, not {self.answers!r}")
        if not 0 <= self.tolerance < math.inf:
            raise InputError(f"the tolerance must be a number from 0 up, not {self.tolerance}")
        if (self.kinds is not None) + (self.only is not None) + (self.answers == "case") > 1:
            raise InputError("give just one of --kind, --only and --answers case")
        self.allowed = chosen_kinds(KINDS if self.only is None else self.only)
        self.required = self.allowed if self.kinds is None else chosen_kinds(self.kinds)
        self.kinds, self.only = (each and sorted(self.required) for each in (self.kinds, self.only))


class Judge:
    """Runs a routine on an input, and returns what is wrong with its answers.

    It first tells their form from a plain input. If none fits, the routine probably expects another
    input, and nothing is known about whether it is right: that is an InputError.
    """

    def __init__(self, routine: Routine, inputs: Inputs, rules: Rules) -> None:
        if rules.answers == "case" and not routine.takes_a_pair:
            raise InputError("a case is the answer for one pair; take two segments, or give --pair")
        if not rules.required or (inputs.general_position and "crossing" not in rules.required):
            raise InputError("no input has a kind that it must find, so it would test nothing")
        self.routine, self.inputs, self.rules, self.name = routine, inputs, rules, routine.name
        # Both readings agree on whole numbers, but past 2**53 only the binary one holds them.
        self.numbers = "binary" if inputs.integers else check_reading(rules.numbers)
        self.is_program = isinstance(routine, Program)
        self.gives = "prints" if self.is_program else "returns"
        self.families = inputs.families
        if routine.takes_a_pair:  # it never sees a whole input, so a large one would only take time
            self.families = [name for name in self.families if name not in LARGE] or self.families

        figure = inputs.plain(next(kind for kind in KINDS if kind in rules.required))
        self.says_no = False  # whether a program puts its no into words
        best = self._best_reading(figure[: 2 if routine.takes_a_pair else None])
        self.form, self.read_as = best.form, best.parts()
        self.wrong_on_plain_input = best.faults > 0
        if self.is_program and len(figure) > 2:
            (apart,) = routine.run([inputs.as_given(figure[1:3])])
            self.says_no = isinstance(apart, Reply) and not apart.is_silent

    def _best_reading(self, plain: list[Segment]) -> "_Comparison":
        """The answer to a plain input, in the form in which it has the fewest faults."""
        wanted, of_a_pair = self.rules.answers, self.routine.takes_a_pair
        given, scene = self.inputs.as_given(plain), oracle.scene_of(plain, "binary")
        (reply,) = self.routine.run([given])

        def refusal(why: str, way_out: str = 'see "What it may answer" in the manual') -> Exception:
            sent = repr(given)
            if isinstance(self.routine, Program):
                sent = f'"{" / ".join(self.routine.lines_for(given))}"'
                way_out = f"{INPUT_FORMATS}; for its output, {way_out}"
            return InputError(
                f"{self.name} gives no answer that can be read on the first, plain input, where "
                f"segments meet. It is sent {sent}, and {' '.join(why.split())}; {way_out}"
            )

        if isinstance(reply, Failure):
            raise refusal(f"{reply.summary} ({reply.detail})") from reply.error
        came_back = f"{self.gives} {reply.text}"
        tried = [
            _Comparison(self, form, reply, scene, range(len(plain)))
            for form in forms(wanted, of_a_pair, reply)
        ]
        readable = [each for each in tried if each.fits()]
        if reply.is_silent or not readable:
            raise refusal(f"{came_back} ({tried[0].unreadable or 'no known form fits'})")
        best = min(readable, key=lambda each: (each.faults, each.faults and not each.form.t_and_u))
        # A 1 may be a count or a yes. One pair or one point may be the first that was found, or a
        # list that lacks the rest.
        unclear = len(scene.shared) < (2 if best.form.answers == "count" else 1)
        if best.form.answers == "any":
            bare = best.claims or any(each["numbers"] for each in reply.records)
            unclear = bool(bare) and not any(each["flags"] for each in reply.records)
        if unclear and not (wanted or of_a_pair):
            others = "pairs, points" if best.claims else "count"
            raise refusal(came_back, f"say what it means with --answers {others} or any")
        return best

    def example(self, family: str, roll: Roll, nth: int) -> Paths:
        """An input that suits the routine. One yes or one count says little about many contacts."""
        of_a_pair, answers = self.routine.takes_a_pair, self.form.answers
        segments = self.inputs.segments(family, roll, nth, may_be_long=not of_a_pair)
        one_word = answers in ("count", "any") and family not in LARGE and roll(0, 1)
        if not (self.is_program if of_a_pair else one_word):
            return segments
        pairs = self.inputs.pairs(*segments[0], *segments[1])
        return pick(roll, pairs) if roll(0, 1) else segments[:2]

    def __call__(self, paths: Paths) -> list[Failure]:
        segments = self.inputs.loose(paths)
        if (count := len(segments)) < 2:
            return []
        scene = oracle.scene_of(segments, self.numbers)
        calls: list[tuple[int, ...]] = [tuple(range(count))]
        if self.routine.takes_a_pair:
            step = 1 if self.is_program else _FOLLOWERS
            nearby = {(i, j) for i in range(count) for j in range(i + 1, min(i + 1 + step, count))}
            calls = sorted(nearby.union(scene.shared))
        given = self.inputs.as_given(segments)
        replies = list(self.routine.run([[given[i] for i in chosen] for chosen in calls]))
        found = []
        # Most pairs are apart, and get an empty answer, which needs no comparison.
        may_be_empty = self.form.of_a_pair and self.form.answers != "case" and not self.says_no
        for chosen, reply in zip(calls, replies, strict=False):
            part = [segments[i] for i in chosen]
            if isinstance(reply, Failure):
                found.append(reply._replace(paths=part))
            elif reply.records or reply.unreadable or chosen in scene.shared or not may_be_empty:
                failures = _Comparison(self, self.form, reply, scene, chosen).failures
                found += self._with_rounding_named([f._replace(paths=part) for f in failures], part)
        return found

    def _with_rounding_named(self, found: list[Failure], segments: list[Segment]) -> list[Failure]:
        """Among many segments, rounding in one pair can mislead a sweep about any other. So the
        routine is run again without such pairs, and what it still gets wrong is not rounding."""
        wrong = [each for each in found if each.summary in WRONG_ANSWERS]
        if not (causes := wrong and _rounding_among(segments, self.rules.tolerance, self.numbers)):
            return found
        # The segments of a failure that rounding does not explain are the first to be kept.
        first = next((each.blamed for each in wrong if each.blamed not in causes), ())
        kept = set(range(len(segments)))
        for i, j in causes:
            if i in kept and j in kept:
                kept.remove(i if j in first else j)
        again = self([segments[i] for i in sorted(kept)])
        if any(each.summary not in REPEATS for each in again):
            return again
        cause = causes.get(wrong[0].blamed) or causes[min(causes)]
        detail, excused = f"{wrong[0].detail}\nby rounding: {cause}", self.rules.allow_rounding
        return [wrong[0]._replace(detail=detail, by_rounding=True, wrong=not excused)]


class _Comparison:
    """One answer, and the truth about the segments that it is for: a pair, or all of them."""

    def __init__(
        self, judge: Judge, form: Form, reply: Reply, scene: oracle.Scene, chosen: Sequence[int]
    ) -> None:
        self.form, self.reply, self.rules = form, reply, judge.rules
        self.segments = [scene.segments[i][:2] for i in chosen]
        self.shared = scene.shared
        if len(chosen) < len(scene.segments):
            pair = scene.shared.get((chosen[0], chosen[1]))
            self.shared = {(0, 1): pair} if pair else {}
        self.kinds = {
            (i, j): oracle.kind_of(self.segments[i], self.segments[j], pair)
            for (i, j), pair in sorted(self.shared.items())
        }
        self.required = [pair for pair, kind in self.kinds.items() if kind in self.rules.required]
        self.allowed = [pair for pair, kind in self.kinds.items() if kind in self.rules.allowed]
        self.claims: list[Claim] = []
        self.unreadable = ""
        try:
            if judge.says_no and reply.is_silent:
                raise Unreadable("elsewhere it puts its no into words")
            self.claims, number = form.read(reply)
            found = list(self._failures(number))[: 1 if form.of_a_pair else None]
        except Unreadable as why:
            self.unreadable = str(why)
            found = [Failure(UNREADABLE, f"unreadable: {why}", wrong=False)]
        said = f"it {judge.gives}: {reply.text}"
        self.failures = [each._replace(detail=f"{said}\n{each.detail}") for each in found]
        self.faults = sum(each.wrong for each in found)

    def fits(self) -> bool:
        """Whether the form is plausible. An answer that strains it may be right in another."""
        wide = sum(len(each["numbers"]) > 2 for each in self.reply.records) > 1
        if wide and self.faults and self.form.layout in (POINTS, PAIRS):
            return False
        return not any(each.summary in (UNREADABLE, _NO_SUCH_SEGMENT) for each in self.failures)

    def parts(self) -> str:
        """What was read, such as "positions from 0, points"."""
        form, claims = self.form, self.claims
        names = {name for each in claims for name in each.names}
        listed = not form.of_a_pair and any(each.positions for each in claims)
        parts = {
            "the number of pairs that meet": form.answers == "count",
            "yes or no": form.answers in ("any", None),
            "the case": names & Case.__members__.keys(),
            "the kind": names & {*KINDS},
            f"positions from {form.first}": listed,
            "the point" if form.of_a_pair else "points": any(each.points for each in claims),
            "t and u": any(each.t_and_u for each in claims),
        }
        return ", ".join(name for name, read in parts.items() if read) or str(form.answers)

    def _failures(self, number: int) -> Iterator[Failure]:
        yield from filter(None, (self._of_its_segments(c) for c in self.claims if c.positions))
        if self.form.of_a_pair or self.form.answers == "pairs":
            yield from self._of_pairs()
        else:
            yield from self._of_points()
            if self.form.answers != "points":
                yield from self._of_a_number(number)

    def _of_its_segments(self, claim: Claim) -> Failure | None:
        """What is untrue in a record that says which segments it is about."""
        positions, points = claim.positions, claim.points
        pairs = list(combinations(sorted(positions), 2))
        if not all(0 <= i < len(self.segments) for i in positions):
            return Failure(_NO_SUCH_SEGMENT, f"expected: positions from {self.form.first}")
        if len(set(positions)) < len(positions):  # a bare i i is only warned of
            twice = Failure(INVENTS, "expected: different segments in one record")
            return twice if points or len(positions) > 2 else None
        if untrue := claim.names and claim.names.difference(*map(self._names_of, pairs)):
            return self._about(MISNAMES, pairs[0], f"; that is not {min(untrue)}")
        for pair in pairs if claim.meets or points else ():
            if pair not in self.shared:
                return self._about(INVENTS, pair)
            # One point of an overlap will do, but a pair's two ends must be its two ends.
            ends = self.shared[pair].shared if self.form.of_a_pair and points[1:] else []
            if points and (self._astray(points, [pair]) or _unmatched(ends, points, self.slack)):
                return self._about(MISPLACES, pair, ", within the tolerance")
        if claim.meets and not any(self.kinds[pair] in self.rules.allowed for pair in pairs):
            return self._about(UNWANTED, pairs[0], f", of the kind {self.kinds[pairs[0]]}")
        return self._of_t_and_u(claim, pairs[0]) if claim.t_and_u else None

    def _of_t_and_u(self, claim: Claim, pair: tuple[int, int]) -> Failure | None:
        """Each may be off by as much as moves its point by the slack."""
        segments, (t, u) = [self.segments[i] for i in claim.positions], claim.t_and_u
        true = oracle.classify(*segments)
        parameters = [true.t, true.u]
        if true.t is None and true.point and claim.points:
            # On one line they place the point that was given, or else are the other end.
            if not _unmatched(true.shared, [*claim.points, (t, u)], self.slack):
                return None
            parameters = [_parameter(each, claim.points[0]) for each in segments]
        for segment, said, right in zip(segments, (t, u), parameters, strict=True):
            if right is None or said == oracle.nearest(right):
                continue
            length = max(abs(p - q) for p, q in zip(*segment, strict=True))
            room = (
                Fraction(self.rules.tolerance * self.largest)
                / length
                * max(abs(right), Fraction(1))
            )
            room += Fraction(self._printing_error(oracle.nearest(right)))
            if not math.isfinite(said) or abs(Fraction(said) - right) > room:
                truth = ("any" if each is None else oracle.nearest(each) for each in parameters)
                return self._about(MISMEASURES, pair, "; t = {}, u = {}".format(*truth))
        return None

    def _of_pairs(self) -> Iterator[Failure]:
        listed = self._listed()
        yield from (self._about(MISSES, pair) for pair in self.required if pair not in listed)
        for (i, j), times in listed.items():
            if i == j or (times > 1 and not self.claims[0].points):
                yield Failure(REPEATS[i == j], self._shown((i, j)), wrong=False)

    def _of_points(self) -> Iterator[Failure]:
        """A point's kind is the first of its pairs'. Points on an overlap are not required."""
        pairs_at = defaultdict(list)
        for pair in sorted(self.kinds, key=lambda pair: KINDS.index(self.kinds[pair])):
            if self.form.answers == "points" and not self.shared[pair].end:
                pairs_at[self.shared[pair].point].append(pair)
        due = [pairs for pairs in pairs_at.values() if self.kinds[pairs[0]] in self.rules.required]
        listed = self._listed()
        for pairs in due if listed else ():  # each segment through the point must be named there
            named = {i for pair in pairs if pair in listed for i in pair}
            for pair in pairs:
                if self.kinds[pair] in self.rules.required and not named.issuperset(pair):
                    yield self._about(MISSES, pair)
        yield from self._of_bare_points([] if listed else [pairs[0] for pairs in due])

    def _of_bare_points(self, due: list[tuple[int, int]]) -> Iterator[Failure]:
        """Points without positions. `due` has a pair for each point that must be among them."""
        claims = [each for each in self.claims if not each.positions]
        points = [point for each in claims for point in each.points]
        required = {self.shared[pair].shared[0]: pair for pair in due}
        missed = _unmatched(required, points, self.slack)
        astray = self._astray(points, self.allowed)
        invented = set(self._astray(astray, self.shared))
        misplaced = len(missed) == len(invented)
        yield from (self._about(MISPLACES if misplaced else MISSES, required[p]) for p in missed)
        for point in astray:
            if point not in invented or not misplaced:
                summary = INVENTS if point in invented else UNWANTED
                yield Failure(summary, f"expected: nothing at ({coordinates(point)})")
        for name in sorted({name for each in claims for name in each.names}):
            so_named = [point for each in claims if name in each.names for point in each.points]
            rightly = [pair for pair in self.kinds if name in self._names_of(pair)]
            for point in self._astray(so_named, rightly):
                yield Failure(MISNAMES, f"expected: no {name} at ({coordinates(point)})")

    def _of_a_number(self, said: int) -> Iterator[Failure]:
        """A count of pairs, or a bool."""
        least, most = type(said)(len(self.required)), len(self.allowed)
        if said < least and isinstance(said, bool):
            yield self._about(MISSES, self.required[0])
        elif not least <= said <= most:
            unwanted = UNWANTED if said <= len(self.kinds) else INVENTS
            truth = f"expected: {least if least == most else f'from {least} to {most}'}"
            yield Failure(MISSES if said < least else unwanted, truth)

    def _listed(self) -> Counter[tuple[int, int]]:
        meeting = (sorted(each.positions) for each in self.claims if each.meets)
        return Counter(pair for positions in meeting for pair in combinations(positions, 2))

    def _about(self, summary: str, pair: tuple[int, int], more: str = "") -> Failure:
        who = "they" if len(self.segments) == 2 else f"segments {self._shown(pair)}"
        truth = f"expected: {who} {describe_shared(self._pair(pair).shared)}{more}"
        return Failure(summary, truth, blamed=pair, kind=self.kinds.get(pair, "apart"))

    def _shown(self, pair: tuple[int, int]) -> str:
        return str((pair[0] + self.form.first, pair[1] + self.form.first))

    def _pair(self, pair: tuple[int, int]) -> oracle.Pair:
        return self.shared.get(pair) or oracle.classify(*(self.segments[i] for i in pair))

    def _names_of(self, pair: tuple[int, int]) -> set[str]:
        """All that it may truly be called. Case 1 is an overlap, even if of a single point."""
        case = self._pair(pair).case
        relations = ("overlap", "collinear", "parallel")[case - 1 :]
        return {Case(case).name, self.kinds.get(pair, "apart"), *relations}

    def _printing_error(self, size: float) -> float:
        absolute, relative = self.reply.printing_error
        return max(absolute, relative * min(abs(size), 1e308))

    @cached_property
    def largest(self) -> float:
        return max(abs(float(value)) for ends in self.segments for end in ends for value in end)

    @cached_property
    def slack(self) -> float:
        """How far a point may be from the true one. Whether a pair meets has no slack."""
        values = [abs(v) for each in self.claims for point in each.points for v in point]
        size = min(max(filter(math.isfinite, values), default=0.0), self.largest)
        return self.rules.tolerance * self.largest + self._printing_error(size)

    def _astray(self, points: list[Point], pairs: Iterable[tuple[int, int]]) -> list[Point]:
        """The points that are near nothing that these pairs share."""
        shared = [self.shared[pair].shared for pair in pairs] if points else []
        overlaps = [ends for ends in shared if len(ends) == 2]
        return [
            point
            for point in _unmatched(points, [end for ends in shared for end in ends], self.slack)
            if not any(_near_stretch(point, ends, self.slack) for ends in overlaps)
        ]


def describe_shared(points: Sequence[Point]) -> str:
    places = " to ".join(f"({coordinates(point)})" for point in points)
    return f"share {places}" if places else "do not meet"


def _unmatched(points: Iterable[Point], targets: list[Point], slack: float) -> list[Point]:
    """The points that have no target within the slack, in x and in y."""
    targets = sorted(each for each in targets if all(map(math.isfinite, each)))
    xs = [x for x, _ in targets]

    def near_a_target(x: float, y: float) -> bool:
        column = range(bisect_left(xs, x - slack), bisect_right(xs, x + slack))
        return math.isfinite(x) and any(abs(targets[i][1] - y) <= slack for i in column)

    return [point for point in points if not near_a_target(*point)]


def _near_stretch(point: Point, ends: list[Point], slack: float) -> bool:
    """Whether a stretch meets a diagonal of the square that reaches `slack` from the point."""
    if not all(map(math.isfinite, (*point, slack))):
        return False
    (x, y), reach = map(Fraction, point), Fraction(slack)
    stretch = [oracle.exact_point(end, "binary") for end in ends]
    diagonals = [((x - reach, y - rise), (x + reach, y + rise)) for rise in (reach, -reach)]
    return any(oracle.classify(each, stretch).point for each in diagonals)


def _parameter(segment: oracle.Ends, point: Point) -> Fraction | None:
    """How far along a segment a point on it lies. None if the segment has no length."""
    start, stop = segment
    k = int(abs(stop[1] - start[1]) > abs(stop[0] - start[0]))
    return None if start == stop else (Fraction(point[k]) - start[k]) / (stop[k] - start[k])


# Rounding


def _rounding(pair: Paths, tolerance: float, numbers: Reading) -> str:
    """Why sound logic in floats may be wrong about two segments. Empty if it may not."""
    floats = [end for segment in pair for end in segment]
    steps = (abs(p[k] - q[k]) for p, q in combinations(floats, 2) for k in (0, 1))
    # Routines often multiply two cross products, and so four differences.
    if any(step and not 2.0**-255 < step < 2.0**255 for step in steps):
        return "a product of its differences leaves the range of floats"
    exact = [oracle.exact_point(end, numbers) for end in floats]
    unit, ends = oracle.over_one_denominator(exact)
    squares = []  # of each end's distance from the other's line, in units
    for (p, q), others in (ends[:2], ends[2:]), (ends[2:], ends[:2]):
        run, rise = q[0] - p[0], q[1] - p[1]
        areas = (run * (y - p[1]) - rise * (x - p[0]) for x, y in others if p != q)
        squares += [Fraction(min(map(abs, areas)) ** 2, run**2 + rise**2)] if p != q else []
    reach = Fraction(tolerance) * max(abs(value) for end in ends for value in end)
    if not squares or min(squares) > reach**2:
        return ""
    runs, rises = ({1, *(abs(p[k] - q[k]) for p, q in combinations(ends, 2))} for k in (0, 1))
    products = (run * rise for run in runs for rise in rises)
    # `n & -n` is the lowest bit of n, and a float holds 53 bits from there.
    as_given = exact == [oracle.exact_point(end, "binary") for end in floats]
    if as_given and all(n < (n & -n) << 53 for n in products if n):
        return ""
    if not min(squares):
        return "an end is exactly on the other's line, but floats cannot hold the products"
    return f"an end is {math.sqrt(min(squares) / unit**2):.2g} from the other's line"


def _rounding_among(
    segments: list[Segment], tolerance: float, numbers: Reading
) -> dict[tuple[int, ...], str]:
    """The pairs that rounding may mislead a routine about, and why."""
    values = (value for segment in segments for end in segment for value in end)
    if all(abs(value) < 2**22 and not 8 * value % 1 for value in values):
        return {}  # differences have 26 bits at most, so every product is exact
    pairs: Iterable[tuple[int, int]] = combinations(range(len(segments)), 2)
    if len(segments) > LARGEST_MADE:
        pairs = oracle.pairs_whose_boxes_meet(oracle.segments_of(segments, numbers))
    causes = (((i, j), _rounding((segments[i], segments[j]), tolerance, numbers)) for i, j in pairs)
    return {pair: cause for pair, cause in causes if cause}
