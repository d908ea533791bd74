"""Comparing a routine's answers with the brute force's. The manual has the rules."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations, product

from sweep.model.errors import InputError
from sweep.model.kinds import KINDS, Case, chosen_kinds
from sweep.model.numbers import Reading
from sweep.testing import answers, oracle
from sweep.testing.answers import Claim, Form, Reply, Unreadable
from sweep.testing.inputs import Inputs, Segment
from sweep.testing.oracle import Paths, Point
from sweep.testing.routines import Failure, Program, Routine, coordinates

ANSWERS = ("points", "pairs", "count", "any", "case")
# The columns of the table of results, besides the four kinds.
APART, ZERO_LENGTH, OTHER, ROUNDING = "apart", "zero-length", "other", "by rounding"
UNREADABLE, REPEATS = "unreadable", "repeats"

MISSES, INVENTS = "misses an intersection", "invents an intersection"
MISPLACES, MISNAMES = "misplaces an intersection", "names the wrong case or kind"
MISMEASURES, UNWANTED = "gives a wrong t or u", "reports a kind that it must not"
WRONG_ANSWERS = (MISSES, INVENTS, MISPLACES, MISNAMES, MISMEASURES, UNWANTED)

INPUT_FORMATS = "if it expects another input, see --pair, --test-count and --integers"
# Besides the pairs that meet, a function is given each segment with this many of the next.
_FOLLOWERS = 6
# An input with more segments than this is a user's file.
LARGEST_MADE = 200


@dataclass(frozen=True)
class Rules:
    """The keywords of `assert_agrees` that say what counts as right."""

    answers: str | None = None
    kinds: str | None = None
    only: str | None = None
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

    @cached_property
    def required(self) -> set[str]:
        return self.allowed if self.kinds is None else chosen_kinds(self.kinds)

    @cached_property
    def allowed(self) -> set[str]:
        return chosen_kinds(KINDS if self.only is None else self.only)


@dataclass(frozen=True)
class Judge:
    """Runs a routine on an input, and returns what is wrong with its answers."""

    routine: Routine
    inputs: Inputs
    rules: Rules
    form: Form
    read_as: str = ""  # the parts of its answers, in words
    silence_is_no: bool = True  # False for a program that is known to put its no into words
    wrong_on_plain_input: bool = False

    def __call__(self, paths: Paths, numbers: Reading) -> list[Failure]:
        """A failure is put down to zero-length segments only if there is none without them."""
        segments = self.inputs.loose(paths)
        found = self._with_rounding_named(self._run(segments, numbers), numbers)
        long = [(a, b) for a, b in segments if a != b]
        if len(long) == len(segments) or not any(map(_is_serious, found)):
            return found
        if self.routine.takes_a_pair:
            without = [each for each in found if all(a != b for a, b in each.part or ())]
        else:
            without = self(long, numbers)
        if any(map(_is_serious, without)):
            return without
        return [
            each._replace(column=ZERO_LENGTH) if each.wrong and _is_serious(each) else each
            for each in found
        ]

    def _run(self, segments: list[Segment], numbers: Reading) -> list[Failure]:
        if (count := len(segments)) < 2:
            return []
        scene = oracle.scene_of(segments, numbers)
        calls: list[tuple[int, ...]] = [tuple(range(count))]
        if self.routine.takes_a_pair:
            step = 1 if isinstance(self.routine, Program) else _FOLLOWERS
            nearby = {(i, j) for i in range(count) for j in range(i + 1, min(i + 1 + step, count))}
            calls = sorted(nearby.union(scene.shared))
        given = self.inputs.as_given(segments)
        replies = self.routine.run([[given[i] for i in chosen] for chosen in calls])
        found = []
        may_say_no = self.form.of_a_pair and self.form.answers != "case"
        for chosen, reply in zip(calls, replies, strict=False):
            no = isinstance(reply, Reply) and (reply.value is None or reply.value is False)
            if no and may_say_no and chosen not in scene.shared:
                continue  # a short cut for the commonest answer, which is right
            part = [segments[i] for i in chosen]
            if isinstance(reply, Failure):
                found.append(reply._replace(column=OTHER, part=part))
            else:
                failures = _Comparison(self, reply, scene, chosen).failures()
                found += [each._replace(part=part) for each in failures]
        return found

    def _with_rounding_named(self, found: list[Failure], numbers: Reading) -> list[Failure]:
        """Among many segments, rounding in one pair can mislead a sweep about any other. So the
        routine is run again without such pairs, and what it still gets wrong is not rounding."""
        wrong = [each for each in found if each.summary in WRONG_ANSWERS]
        tolerance, excused = self.rules.tolerance, self.rules.allow_rounding

        def named(failure: Failure, cause: str) -> Failure:
            if not cause or failure.summary not in WRONG_ANSWERS:
                return failure
            detail = f"{failure.detail}\nby rounding: {cause}"
            return failure._replace(detail=detail, column=ROUNDING, wrong=not excused)

        if not wrong:
            return found
        if self.routine.takes_a_pair:
            return [named(each, _rounding(each.part or (), tolerance, numbers)) for each in found]
        segments = self.inputs.loose(wrong[0].part or ())
        if not (causes := _rounding_among(segments, tolerance, numbers)):
            return found
        # The segments of a failure that rounding does not explain are the first to be kept.
        first = next((each.blamed for each in wrong if each.blamed not in causes), ())
        rivals, kept = defaultdict(set), set[int]()
        for i, j in causes:
            rivals[i].add(j)
            rivals[j].add(i)
        for i in (*first, *range(len(segments))):
            if kept.isdisjoint(rivals[i]):
                kept.add(i)
        again = self._run([segments[i] for i in sorted(kept)], numbers)
        if any(map(_is_serious, again)):
            return again
        return [named(each, causes.get(each.blamed) or causes[min(causes)]) for each in found]


def _is_serious(failure: Failure) -> bool:
    return failure.column not in (REPEATS, ROUNDING)


class _Comparison:
    """One answer, and the truth about the segments that it is for: a pair, or all of them."""

    def __init__(
        self, judge: Judge, reply: Reply, scene: oracle.Scene, chosen: Sequence[int]
    ) -> None:
        self.judge, self.reply, self.form, self.rules = judge, reply, judge.form, judge.rules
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

    def failures(self) -> list[Failure]:
        gives = "prints" if isinstance(self.judge.routine, Program) else "returns"
        try:
            found = list(self._failures())[: 1 if self.form.of_a_pair else None]
        except Unreadable as why:
            summary = f"{gives} something that cannot be read"
            found = [Failure(summary, f"unreadable: {why}", UNREADABLE, wrong=False)]
        said = f"it {gives}: {self.reply.text}"
        return [each._replace(detail=f"{said}\n{each.detail}") for each in found]

    def _failures(self) -> Iterator[Failure]:
        if not self.judge.silence_is_no and answers.is_silent(self.reply.value):
            raise Unreadable("elsewhere it puts its no into words")
        if self.form.answers == "count":
            yield from self._of_a_number(self.form.count(self.reply.value))
            return
        self.claims = claims = self.form.read(self.reply.value)
        for claim in claims:
            if claim.segments:
                claim.positions = self._positions_of(claim.segments)
            if claim.positions and (failure := self._of_its_segments(claim)):
                yield failure
        yield from self._of_overlaps()
        if self.form.of_a_pair:
            (claim,) = claims
            if self.required and not claim.meets:
                yield self._about(MISSES, (0, 1))
            bare_yes = claim.meets and not claim.points and self.kinds.get((0, 1)) != "overlap"
            if bare_yes and self.form.answers == "points" and self.shared:
                raise Unreadable("it gives no point")
        elif self.form.answers == "pairs":
            yield from self._of_pairs()
        else:
            yield from self._of_points()
            if self.form.answers == "any":
                yield from self._of_a_number(bool(claims))

    def _of_its_segments(self, claim: Claim) -> Failure | None:
        """What is untrue in a record that says which segments it is about."""
        positions = claim.positions
        pairs = list(combinations(sorted(positions), 2))
        if not all(0 <= i < len(self.segments) for i in positions):
            return Failure(INVENTS, f"expected: positions from {self.form.first}, in range", APART)
        if len(set(positions)) < len(positions):
            if claim.points or len(positions) > 2:
                return Failure(INVENTS, "expected: different segments in one record", APART)
            return None  # a repeat, which is warned of
        if untrue := claim.names and claim.names.difference(*map(self._names_of, pairs)):
            contact = self.kinds.get(pairs[0], APART)
            case = Case(self._pair(pairs[0]).case)
            truth = f"expected: case {case.value} ({case.name}), {contact}; not {min(untrue)}"
            return Failure(MISNAMES, truth, contact, blamed=pairs[0])
        for pair in pairs if claim.meets or claim.points else ():
            if pair not in self.shared:
                return self._about(INVENTS, pair)
            if claim.points and self._astray(claim.points, [pair]):
                return self._about(MISPLACES, pair)
        if claim.meets and not any(self.kinds[pair] in self.rules.allowed for pair in pairs):
            return self._about(UNWANTED, pairs[0])
        return self._of_t_and_u(claim) if claim.t_and_u else None

    def _of_t_and_u(self, claim: Claim) -> Failure | None:
        """Each may be off by as much as moves its point by the slack."""
        i, j = claim.positions
        pair, said = (min(i, j), max(i, j)), claim.t_and_u or (0.0, 0.0)
        true = oracle.classify(self.segments[i], self.segments[j])
        parameters = [true.t, true.u]
        if true.t is None and true.point and claim.points:
            # On one line they place the point that was given, or else are the other end.
            if not _unmatched(true.shared, [*claim.points, said], self.slack):
                return None
            parameters = [_parameter(self.segments[k], claim.points[0]) for k in (i, j)]
        for k, value, right in zip((i, j), said, parameters, strict=True):
            if right is None or value == oracle.nearest(right):
                continue
            if true.t is None and math.isnan(value):
                continue
            length = max(abs(p - q) for p, q in zip(*self.segments[k], strict=True))
            room = (
                Fraction(self.rules.tolerance * self.largest)
                / length
                * max(right, -right, Fraction(1))
            )
            room += Fraction(self.printing_error(abs(oracle.nearest(right))))
            if not math.isfinite(value) or abs(Fraction(value) - right) > room:
                t, u = ("any" if each is None else oracle.nearest(each) for each in parameters)
                truth = f"expected: t = {t}, u = {u}"
                return Failure(MISMEASURES, truth, self.kinds.get(pair, APART), blamed=pair)
        return None

    def _of_overlaps(self) -> Iterator[Failure]:
        """One point of an overlap will do, but stretches must reach both of its ends."""
        ends = defaultdict[tuple[int, int], list[Point]](list)
        for claim in self.claims:
            for pair in combinations(sorted(claim.positions), 2) if len(claim.points) > 1 else ():
                ends[pair] += claim.points
        for pair, points in ends.items():
            if pair in self.shared and _unmatched(self.shared[pair].shared, points, self.slack):
                yield self._about(MISPLACES, pair)

    def _of_pairs(self) -> Iterator[Failure]:
        listed = Counter(p for each in self.claims for p in combinations(sorted(each.positions), 2))
        yield from (self._about(MISSES, pair) for pair in self.required if pair not in listed)
        for (i, j), times in listed.items():
            if i == j or (times > 1 and not self.claims[0].points):
                summary = "pairs a segment with itself" if i == j else "lists a pair twice"
                yield Failure(summary, self._shown((i, j)), REPEATS, wrong=False)

    def _of_points(self) -> Iterator[Failure]:
        """A point's kind is the first of its pairs'. Points on an overlap are not required."""
        pairs_at = defaultdict(list)
        for pair in sorted(self.kinds, key=lambda pair: KINDS.index(self.kinds[pair])):
            if self.form.answers == "points" and not self.shared[pair].end:
                pairs_at[self.shared[pair].point].append(pair)
        due = [pairs for pairs in pairs_at.values() if self.kinds[pairs[0]] in self.rules.required]
        listed = {p for each in self.claims for p in combinations(sorted(each.positions), 2)}
        for pairs in due if listed else ():  # each segment through the point must be named there
            named = {i for pair in listed.intersection(pairs) for i in pair}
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
            truth = f"expected: nothing at ({coordinates(point)})"
            if point not in invented:
                yield Failure(UNWANTED, truth, OTHER)
            elif not misplaced:
                yield Failure(INVENTS, truth, APART)
        for name in sorted({name for each in claims for name in each.names}):
            so_named = [point for each in claims if name in each.names for point in each.points]
            rightly = [pair for pair in self.kinds if name in self._names_of(pair)]
            for point in self._astray(so_named, rightly):
                yield Failure(MISNAMES, f"expected: no {name} at ({coordinates(point)})", OTHER)

    def _of_a_number(self, said: int) -> Iterator[Failure]:
        """A count of pairs, or a bool."""
        least, most = type(said)(len(self.required)), len(self.allowed)
        if said < least and isinstance(said, bool):
            yield self._about(MISSES, self.required[0])
        elif not least <= said <= most:
            unwanted = UNWANTED if said <= len(self.kinds) else INVENTS
            truth = f"expected: {least if least == most else f'from {least} to {most}'}"
            present = {*self.kinds.values()} or {APART}
            sure = len(present) == 1 and (said <= len(self.kinds) or not self.kinds)
            yield Failure(
                MISSES if said < least else unwanted, truth, min(present) if sure else OTHER
            )

    def _about(self, summary: str, pair: tuple[int, int]) -> Failure:
        shared, kind = self._pair(pair).shared, self.kinds.get(pair, APART)
        who = "they" if len(self.segments) == 2 else f"segments {self._shown(pair)}"
        truth = f"expected: {who} {describe_shared(shared)}"
        if summary == UNWANTED:
            truth = f"expected: no report; {who} {describe_shared(shared)}, of the kind {kind}"
        return Failure(summary, truth, kind, blamed=pair)

    def _shown(self, pair: tuple[int, int]) -> str:
        return str((pair[0] + self.form.first, pair[1] + self.form.first))

    def _pair(self, pair: tuple[int, int]) -> oracle.Pair:
        return self.shared.get(pair) or oracle.classify(*(self.segments[i] for i in pair))

    def _names_of(self, pair: tuple[int, int]) -> set[str]:
        """All that it may truly be called. Case 1 is an overlap, even if of a single point."""
        case = self._pair(pair).case
        relations = ("overlap", "collinear", "parallel")[case - 1 :]
        return {Case(case).name, self.kinds.get(pair, APART), *relations}

    def _positions_of(self, segments: list[set[Point]]) -> list[int]:
        given: list[set[Point] | None] = [{*map(oracle.rounded, each)} for each in self.segments]
        positions = []
        for ends in segments:
            if ends not in given:
                raise Unreadable("it gives a segment that is not in the input")
            positions.append(given.index(ends))
            given[positions[-1]] = None  # an equal segment may be the other of the two
        return positions

    @cached_property
    def printing_error(self) -> Callable[[float], float]:
        return answers.printing_error(self.reply.value)

    @cached_property
    def largest(self) -> float:
        return max(abs(float(value)) for ends in self.segments for end in ends for value in end)

    @cached_property
    def slack(self) -> float:
        """How far a point may be from the true one. Whether a pair meets has no slack."""
        values = [abs(v) for each in self.claims for point in each.points for v in point]
        size = min(max(filter(math.isfinite, values), default=0.0), self.largest)
        return self.rules.tolerance * self.largest + self.printing_error(size)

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


# Which form a routine's answers have, told from a plain input before it is checked

# The first segment meets the next two in the way named, and nothing else about them is hard.
_PLAIN = {
    "crossing": [(0, 1, 12, 7), (1, 6, 5, 0), (7, 8, 11, 2), (2, 9, 6, 10)],
    "touch": [(0, 1, 12, 7), (4, 3, 1, 6), (8, 5, 11, 2), (2, 9, 6, 10)],
    "endpoint": [(0, 1, 12, 7), (1, 6, 0, 1), (12, 7, 11, 2), (2, 9, 6, 10)],
    "overlap": [(0, 1, 12, 7), (2, 2, 4, 3), (8, 5, 10, 6), (3, 9, 6, 10)],
}
_SIZE = 12
_START = 20  # so that no coordinate can be taken for the position of a segment
# The layouts that each type of answer may have.
_RECORDS = (answers.PAIR_THEN_POINT, answers.POINT_THEN_POSITIONS)
_LAYOUTS = {
    "points": (answers.POINTS, *_RECORDS),
    "pairs": (answers.PAIRS, *_RECORDS),
    "any": (answers.POINTS, answers.PAIRS, *_RECORDS, answers.SEGMENTS),
}


def judge_for(routine: Routine, inputs: Inputs, rules: Rules) -> Judge:
    """Raises InputError if the form of its answers is not clear, or none can be read.

    Then it probably expects another input, and nothing is known about whether it is right.
    """
    if rules.answers == "case" and not routine.takes_a_pair:
        raise InputError("a case is the answer for one pair; take two segments, or give --pair")
    if not rules.required or (inputs.general_position and "crossing" not in rules.required):
        raise InputError("no input would have a kind that it must find, so it would test nothing")
    figure = _plain_input(inputs, next(kind for kind in KINDS if kind in rules.required))
    plain = figure[: 2 if routine.takes_a_pair else None]
    given, scene = inputs.as_given(plain), oracle.scene_of(plain, "binary")
    if not (scene.shared or rules.answers or routine.takes_a_pair):
        raise InputError("the range is too narrow to tell what the routine answers; give --answers")
    (reply,) = routine.run([given])
    is_program = isinstance(routine, Program)

    def refusal(
        came_back: str, way_out: str = 'see "What it may answer" in the manual'
    ) -> Exception:
        sent = repr(given)
        if isinstance(routine, Program):
            sent = f'"{" / ".join(routine.input_for(given).splitlines())}"'
            way_out = f"{INPUT_FORMATS}; for its output, {way_out}"
        return InputError(
            f"{routine.name} gives no answer that can be read on the first, plain input, where "
            f"segments meet. It is sent {sent}, and {' '.join(came_back.split())}; {way_out}"
        )

    if isinstance(reply, Failure):
        raise refusal(f"{reply.summary} ({reply.detail})") from reply.error
    came_back = f"{'prints' if is_program else 'returns'} {reply.text}"
    if answers.is_silent(reply.value) or (reply.value is None and not routine.takes_a_pair):
        raise refusal(came_back)

    readable, reasons = [], []
    for form in _forms(rules.answers, routine.takes_a_pair, len(scene.shared)):
        tried = _Comparison(Judge(routine, inputs, rules, form), reply, scene, range(len(plain)))
        found = [each for each in tried.failures() if each.column != REPEATS]
        if found and found[0].column == UNREADABLE:
            reasons.append(found[0].detail.rpartition("unreadable: ")[2])
        elif not found or not _may_be_another_form(form, reply, rules):
            readable.append((len(found), bool(found) and not form.t_and_u, tried))
    if not readable:
        raise refusal(f"{came_back} ({reasons[0]})" if len(set(reasons)) == 1 else came_back)
    faults, _, best = min(readable, key=lambda each: each[:2])
    if best.form.answers == "any" and not rules.answers and not _has_yes_or_no(reply):
        # One pair or one point may be the first that was found, or a list that lacks the rest.
        if not answers.is_list_of_records(reply.value) or best.form.layout == answers.SEGMENTS:
            others = (
                "pairs, points" if best.claims[0].positions + best.claims[0].points else "count"
            )
            way_out = f"say what it means with --answers {others} or any (answers= in Python)"
            raise refusal(came_back, way_out)
        lists = [each for each in readable if each[2].form.answers != "any"]
        faults, _, best = min(lists or readable, key=lambda each: each[:2])

    silence_is_no = True
    if is_program and len(figure) > 2:
        (apart,) = routine.run([inputs.as_given(figure[1:3])])
        silence_is_no = isinstance(apart, Failure) or answers.is_silent(apart.value)
    read_as = _parts_of(best.claims, best.form)
    return replace(
        best.judge, read_as=read_as, silence_is_no=silence_is_no, wrong_on_plain_input=faults > 0
    )


def _forms(wanted: str | None, takes_a_pair: bool, contacts: int) -> Iterator[Form]:
    """The plainest first, and a full list before a mere yes."""
    if takes_a_pair and wanted not in ("pairs", "count"):
        yield from (Form(wanted, True, t_and_u=each) for each in (False, True))
        return
    # Where only one pair meets, a count of 1 cannot be told from a yes.
    for each in [wanted] if wanted else ["points", "pairs", *["count"] * (contacts > 1), "any"]:
        layouts = _LAYOUTS.get(each, (answers.POINTS,))
        for layout, first, t_and_u in product(layouts, (0, 1), (False, True)):
            if wanted or (each, layout) != ("points", answers.PAIR_THEN_POINT):
                yield Form(each, False, layout, first, t_and_u)


def _may_be_another_form(form: Form, reply: Reply, rules: Rules) -> bool:
    """Whether an answer that is wrong in this form may well be right in one that we do not read."""
    if form.of_a_pair or form.answers == "count":
        return False
    if not rules.answers and (form.answers == "any") != _has_yes_or_no(reply):
        return True
    widths = [len(each.numbers) for each in answers.records_in(reply.value)]
    return form.layout in (answers.POINTS, answers.PAIRS) and sum(each > 2 for each in widths) > 1


def _has_yes_or_no(reply: Reply) -> bool:
    records = answers.records_in(reply.value)
    words = records and not any(each.numbers or each.fields for each in records)
    return bool(words or any(each.flags for each in records[:1]))


def _parts_of(claims: list[Claim], form: Form) -> str:
    """Such as "positions from 0, points"."""
    if form.answers == "count":
        return "the number of pairs that meet"
    names = {name for each in claims for name in each.names}
    listed = not form.of_a_pair and any(each.positions for each in claims)
    parts = {
        "yes or no": form.answers == "any" or (form.answers is None and not names),
        "the case": form.answers == "case" or names & Case.__members__.keys(),
        "the kind": names & {*KINDS},
        f"positions from {form.first}": listed and form.layout != answers.SEGMENTS,
        "the two segments": form.layout == answers.SEGMENTS,
        "the point" if form.of_a_pair else "points": any(each.points for each in claims),
        "t and u": any(each.t_and_u for each in claims),
    }
    return ", ".join(name for name, present in parts.items() if present) or str(form.answers)


def _plain_input(inputs: Inputs, kind: str) -> list[Segment]:
    low, high = inputs.integers or (0, 100)
    start = max(min(_START, high - _SIZE), low)
    size, rows = min(high - start, _SIZE), _PLAIN[kind]
    if size < _SIZE:  # a narrow range of integers has room for one pair only
        lean = int(size > 2)  # keeps the ends at different x
        second = {
            "crossing": (lean, size, size - lean, 0),
            "touch": (0, size, size // 2, size // 2),
            "endpoint": (0, size, 0, 0),
            "overlap": (0, 0, size, size),
        }
        rows = [(0, 0, size, size), second[kind]]
    values = [[float(start + value) for value in row] for row in rows]
    return inputs.loose(inputs.fit([[(a, b), (c, d)] for a, b, c, d in values]))
