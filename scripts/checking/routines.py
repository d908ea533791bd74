"""Sound routines of several designs, each with faults that can be planted in it by name.

They are written as a user would write them, in plain Python, and share no code with `sweep`.
Most are exact, since they first scale all coordinates to whole numbers. `OPTIONS` has what each of
the others must be checked with.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from fractions import Fraction
from heapq import heapify, heappop, heappush
from itertools import combinations


def whole(segments):
    """The segments in whole numbers, and the factor that they were scaled by."""
    ratios = [[[v.as_integer_ratio() for v in end] for end in ends] for ends in segments]
    scale = max(below for ends in ratios for end in ends for _, below in end)
    return [tuple(tuple(n * (scale // d) for n, d in end) for end in e) for e in ratios], scale


def cross(p, q, r):
    return (q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0])


def sign(value):
    return (value > 0) - (value < 0)


# A test of one pair


def meets(a, b, fault=None):
    """By the side of each line that each end of the other segment lies on."""

    def side(p, q, r):
        area = cross(p, q, r)
        if fault == "32-bit products":
            area = (area + 2**31) % 2**32 - 2**31
        elif fault == "64-bit products":
            area = (area + 2**63) % 2**64 - 2**63
        return sign(area)

    sides = [side(*a, b[0]), side(*a, b[1]), side(*b, a[0]), side(*b, a[1])]
    if fault == "straddling tested one way" and any(sides):
        return sides[0] * sides[1] <= 0
    if any(sides):
        if fault == "strict sides":
            return sides[0] * sides[1] < 0 and sides[2] * sides[3] < 0
        return sides[0] * sides[1] <= 0 and sides[2] * sides[3] <= 0
    if fault == "collinear means apart":
        return False
    if fault == "collinear means meeting":
        return True
    if fault == "containment forgotten":
        return any(min(a) <= end <= max(a) for end in b)
    if fault == "collinear compared by x":
        return min(a)[0] <= max(b)[0] and min(b)[0] <= max(a)[0]
    return min(a) <= max(b) and min(b) <= max(a)


def pair_meets(a, b, fault=None):
    if fault == "float cross products":
        return meets(a, b)
    (a, b), scale = whole([a, b])
    near = any(abs(cross(*a, p)) * 10**9 < scale**2 and min(a) <= p <= max(a) for p in b)
    return meets(a, b, fault) or (fault == "an epsilon" and near and a[0] != a[1])


def crossing(a, b):
    """Where the lines meet, or None if they are parallel."""
    first, second = cross(*b, a[0]), cross(*b, a[1])
    if first == second:
        return None
    return tuple(Fraction(first * q - second * p, first - second) for p, q in zip(*a, strict=True))


def pair_point(a, b, fault=None):
    """(point, t, u), with None for t and u on one line; or None."""
    (a, b), scale = whole([a, b])
    if fault == "slope of a vertical" and a[0] != a[1]:
        Fraction(a[1][1] - a[0][1], a[1][0] - a[0][0])
    if not meets(a, b):
        return None
    if (point := crossing(a, b)) is None:
        start = min(*a, *b) if fault == "overlap starts too early" else max(min(a), min(b))
        return (start[0] / scale, start[1] / scale), None, None
    t, u = (
        Fraction(cross(*line, ends[0]), cross(*line, ends[0]) - cross(*line, ends[1]))
        for line, ends in ((b, a), (a, b))
    )
    if fault == "t and u exchanged":
        t, u = u, t
    if fault == "u from the far end":
        u = 1 - u
    if fault == "u used for t":
        point = [p + u * (q - p) for p, q in zip(*a, strict=True)]
    x, y = (value // scale if fault == "integer division" else value / scale for value in point)
    return (float(x), float(y)), t, u


def in_floats(a, b, fault=None):
    """The test of the algorithms books, on the coordinates as they come."""
    return meets(a, b, fault)


def five_cases(a, b, fault=None):
    (a, b), _ = whole([a, b])
    touching = meets(a, b)
    if crossing(a, b):
        strict = "strict sides" if fault == "an end is outside" else None
        return 4 if meets(a, b, strict) else 5
    if cross(*a, b[0]) or (cross(*b, a[0]) and fault != "a point is on every line"):
        return 5 if fault == "parallel is case 5" else 3
    if fault == "one shared end is case 4" and (min(a) == max(b) or min(b) == max(a)):
        return 4
    return 1 if touching else 3 if fault == "disjoint is case 3" else 2


def crosses_properly(a, b, fault=None):
    (a, b), _ = whole([a, b])
    first, second = (cross(*p, q[0]) * cross(*p, q[1]) for p, q in ((a, b), (b, a)))
    if fault == "overlaps count" and not crossing(a, b):
        return meets(a, b)
    if fault == "shared ends count" and {*a} & {*b}:
        return True
    return first < 0 and (second <= 0 if fault == "a touch counts one way" else second < 0)


def records(segments, fault=None):
    """(i, j, point) for each pair that meets."""
    if fault == "positions after sorting":
        segments = sorted(segments)
    pairs = combinations(enumerate(segments), 2)
    hits = [(i, j, hit[0]) for (i, a), (j, b) in pairs if (hit := pair_point(a, b))]
    if fault == "points sorted by themselves":
        points = sorted(point for _, _, point in hits)
        return [(i, j, point) for (i, j, _), point in zip(hits, points, strict=True)]
    if fault == "one record for each point":
        return list({point: (i, j, point) for i, j, point in hits}.values())
    return hits


def all_pairs(segments, fault=None):
    """The number of pairs that meet."""
    scaled, _ = whole(segments)
    if fault == "duplicates merged":
        scaled = set(scaled)
    return sum(meets(a, b) for a, b in combinations(scaled, 2))


# Sweeps


def height(segment, x, y):
    """At the sweep's event (x, y). A vertical is as high as the event, as far as it reaches."""
    (x1, y1), (x2, y2) = segment
    if x1 == x2:
        return min(max(y, y1), y2)
    return Fraction(y1 * (x2 - x) + y2 * (x - x1), x2 - x1)


def shamos_hoey(segments, fault=None):
    """Whether any two meet."""
    if fault == "yes above 6 segments" and len(segments) > 6:
        return True
    limit = {"first 10 segments only": 10, "first 100 segments only": 100}.get(fault)
    if fault == "last segment skipped" and len(segments) > 3:
        limit = -1
    lines = [tuple(sorted(ends)) for ends in whole(segments[:limit])[0]]
    start, stop = (1, 0) if fault == "removal before insertion" else (0, 1)
    events = [(line[0], start, i) for i, line in enumerate(lines)]
    events += [(line[1], stop if line[0] != line[1] else 2, i) for i, line in enumerate(lines)]
    events.sort()
    if fault == "ties in x unordered":
        events.sort(key=lambda event: (event[0][0], event[2]))
    status = []

    def neighbours_meet(upper):
        if not 0 < upper < len(status):
            return False
        i, j = status[upper - 1], status[upper]
        if fault == "first and last taken for a joint" and abs(i - j) == len(lines) - 1 > 5:
            return False
        return meets(lines[i], lines[j])

    for (x, y), what, i in events:
        if fault == "verticals skipped" and lines[i][0][0] == lines[i][1][0] and len(lines) > 2:
            continue
        if what == start:
            if fault == "status ordered by left ends":
                at = bisect_left(status, y, key=lambda j: lines[j][0][1])
            else:
                at = bisect_left(status, y, key=lambda j: height(lines[j], x, y))
            status.insert(at, i)
            if neighbours_meet(at + 1):
                return True
            if fault != "lower neighbour not tested" and neighbours_meet(at):
                return True
        else:
            at = status.index(i)
            del status[at]
            if fault == "removal ignores the lowest pair" and at == 1:
                continue
            if fault != "no test after a removal" and neighbours_meet(at):
                return True
    return False


def bentley_ottmann(segments, fault=None):
    """The points where two or more meet."""
    scaled, scale = whole(segments)
    lines = [tuple(sorted(ends)) for ends in scaled]
    starting = defaultdict(list)
    for line in lines:
        if fault == "one start for each point":
            starting[line[0]].clear()
        starting[line[0]].append(line)
    queued = {end for line in lines for end in line}
    events = list(queued)
    heapify(events)
    status, found = [], []

    def schedule(upper, event):
        if 0 < upper < len(status) and meets(*(pair := status[upper - 1 : upper + 1])):
            point = crossing(*pair)
            if point and fault == "crossings at the same x dropped" and point[0] == event[0]:
                return
            if point and fault == "crossings rounded to floats":
                point = tuple(Fraction(float(value / scale)) * scale for value in point)
            if point and point > event and point not in queued:
                queued.add(point)
                heappush(events, point)

    def slope(line):
        (x1, y1), (x2, y2) = line
        steepest = -math.inf if fault == "verticals sorted lowest" else math.inf
        return steepest if x1 == x2 else Fraction(y2 - y1, x2 - x1)

    while events:
        x, y = event = heappop(events)
        low = high = bisect_left(status, y, key=lambda line: height(line, x, y))
        while high < len(status) and height(status[high], x, y) == y:
            high += 1
        through = status[low:high] + starting.get(event, [])
        if len(through) > 1:
            found.append((float(x / scale), float(y / scale)))
        leaving = [line for line in through if line[1] != event]
        if fault == "only two swap at a crossing" and event not in starting:
            leaving[:2] = sorted(leaving[:2], key=slope)
        elif fault != "no swap at a crossing" or event in starting:
            leaving.sort(key=slope)
        status[low:high] = leaving
        if leaving or fault != "no test after an end":
            schedule(low, event)
        if leaving and (fault != "one new neighbour after a swap" or event in starting):
            schedule(low + len(leaving), event)
    return found[:64] if fault == "room for 64 results" else found


def textbook_sweep(segments, fault=None):
    """Bentley–Ottmann in floats, as a first course has it: only for general position."""
    lines = [sorted(ends) for ends in segments]
    slopes = [(q[1] - p[1]) / (q[0] - p[0]) for p, q in lines]
    events = [(p[0], "start", i, i) for i, (p, _) in enumerate(lines)]
    events += [(q[0], "end", i, i) for i, (_, q) in enumerate(lines)]
    heapify(events)
    status, found, scheduled = [], [], set()

    def y_at(i, x):
        return lines[i][0][1] + slopes[i] * (x - lines[i][0][0])

    def schedule(upper):
        if not 0 < upper < len(status):
            return
        i, j = status[upper - 1], status[upper]
        if fault == "steep pairs not tested" and max(slopes[i], slopes[j]) < -1:
            return
        if frozenset((i, j)) not in scheduled and meets(lines[i], lines[j]):
            scheduled.add(frozenset((i, j)))
            x = lines[i][0][0]
            heappush(events, (x + (y_at(j, x) - y_at(i, x)) / (slopes[i] - slopes[j]), "x", i, j))

    while events:
        x, what, i, j = heappop(events)
        if what == "start":
            column = lines[i][0][0] if fault != "status ordered at x = 0" else 0
            at = bisect_left(status, y_at(i, column), key=lambda k: y_at(k, column))
            status.insert(at, i)
            schedule(at)
            schedule(at + 1)
        elif what == "end":
            at = status.index(i)
            del status[at]
            if fault != "no test after an end":
                schedule(at)
        else:
            found.append((x, y_at(i, x)))
            low, high = sorted((status.index(i), status.index(j)))
            if fault != "no swap at a crossing":
                status[low], status[high] = status[high], status[low]
            schedule(low)
            if fault != "one new neighbour after a swap":
                schedule(high + 1)
    return found


# A uniform grid


def grid(segments, fault=None):
    """The pairs that meet. Each segment is put into the cells that its box covers."""
    lines, _ = whole(segments)
    across = math.isqrt(len(lines)) + 1
    spans = [[end[k] for line in lines for end in line] for k in (0, 1)]
    sizes = [(max(values) - min(values)) // across + 1 for values in spans]
    cells = defaultdict(list)
    for i, line in enumerate(lines):
        ranges = []
        for k, size in enumerate(sizes):
            low, high = line[0][k], line[1][k]
            if fault != "ends taken to be in order":
                low, high = sorted((low, high))
            first, last = low // size, high // size
            if fault == "negative cells truncated":
                first = int(Fraction(low, size))
            elif fault == "cell borders left out":
                last = max((high - 1) // size, first)
            between = range(first, last + 1)
            ranges.append({first, last} if fault == "only the corners' cells" else between)
        for cell in ((column, row) for column in ranges[0] for row in ranges[1]):
            if fault != "room for 8 in a cell" or len(cells[cell]) < 8:
                cells[cell].append(i)
    pairs = [pair for members in cells.values() for pair in combinations(members, 2)]
    if fault != "a pair once for each cell":
        pairs = sorted(set(pairs))
    if fault == "a segment paired with itself":
        pairs += [(i, i) for i in range(len(lines))]
    if fault == "7-bit positions":
        pairs = [(i % 128, j % 128) for i, j in pairs]
    return [(i, j) for i, j in pairs if meets(lines[i], lines[j])]


FAULTS = {
    pair_meets: [
        "strict sides",
        "straddling tested one way",
        "collinear means apart",
        "collinear means meeting",
        "containment forgotten",
        "collinear compared by x",
        "float cross products",
        "an epsilon",
        "32-bit products",
        "64-bit products",
    ],
    pair_point: [
        "slope of a vertical",
        "integer division",
        "u used for t",
        "overlap starts too early",
        "t and u exchanged",
        "u from the far end",
    ],
    in_floats: [
        "strict sides",
        "straddling tested one way",
        "collinear means apart",
        "collinear means meeting",
        "containment forgotten",
        "collinear compared by x",
    ],
    five_cases: [
        "an end is outside",
        "a point is on every line",
        "parallel is case 5",
        "one shared end is case 4",
        "disjoint is case 3",
    ],
    crosses_properly: ["overlaps count", "shared ends count", "a touch counts one way"],
    records: [
        "positions after sorting",
        "points sorted by themselves",
        "one record for each point",
    ],
    textbook_sweep: [
        "no test after an end",
        "no swap at a crossing",
        "one new neighbour after a swap",
        "steep pairs not tested",
        "status ordered at x = 0",
    ],
    all_pairs: ["duplicates merged"],
    shamos_hoey: [
        "no test after a removal",
        "removal ignores the lowest pair",
        "lower neighbour not tested",
        "removal before insertion",
        "ties in x unordered",
        "verticals skipped",
        "status ordered by left ends",
        "last segment skipped",
        "first and last taken for a joint",
        "yes above 6 segments",
        "first 10 segments only",
        "first 100 segments only",
    ],
    bentley_ottmann: [
        "no test after an end",
        "no swap at a crossing",
        "only two swap at a crossing",
        "one new neighbour after a swap",
        "crossings at the same x dropped",
        "crossings rounded to floats",
        "verticals sorted lowest",
        "one start for each point",
        "room for 64 results",
    ],
    grid: [
        "negative cells truncated",
        "cell borders left out",
        "only the corners' cells",
        "ends taken to be in order",
        "room for 8 in a cell",
        "7-bit positions",
        "a pair once for each cell",
        "a segment paired with itself",
    ],
}

# The keywords of `assert_agrees` that a routine needs.
OPTIONS = {
    in_floats: {"allow_rounding": True},
    five_cases: {"answers": "case"},
    crosses_properly: {"only": "crossing"},
    textbook_sweep: {"general_position": True},
}
# Sound logic in floats, which `allow_rounding` is meant to pass.
OF_ROUNDING = {"float cross products"}
