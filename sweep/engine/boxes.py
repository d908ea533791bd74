"""Which points lie in which boxes, at a cost that follows the size of the answer."""

import numpy as np

from sweep.model.arrays import Floats, Ints, ranges

# A box with no more than 2**_FIRST_LEVEL points in its range of x just tries each of them.
_FIRST_LEVEL = 4


def points_in_boxes(points: Floats, low: Floats, high: Floats) -> tuple[Ints, Ints]:
    """Each box, given by its corners, with each point in it or on its border.

    In order of x, a box's candidates form a range. That range is cut into aligned blocks, at
    most two of each power of two, and each block is searched by y: a range tree, level by level.
    """
    by_x = np.argsort(points[:, 0])
    x, y = points[by_x, 0], points[by_x, 1]
    start, stop = np.searchsorted(x, low[:, 0]), np.searchsorted(x, high[:, 0], "right")

    few = stop - start <= 2**_FIRST_LEVEL
    counts = np.where(few, stop - start, 0)
    box, place = np.repeat(np.arange(len(low)), counts), ranges(start, counts)
    inside = (low[box, 1] <= y[place]) & (y[place] <= high[box, 1])
    boxes, places = [box[inside]], [place[inside]]

    box = np.flatnonzero(~few)
    start, stop, size, level = start[box], stop[box], len(points), 0
    # Only the points in some range are sorted again at each level; on a map they are few.
    opened = np.bincount(start, minlength=size + 1) - np.bincount(stop, minlength=size + 1)
    by_y = np.flatnonzero(opened.cumsum())
    by_y = by_y[np.argsort(y[by_y])]
    bottom, top = (
        np.searchsorted(y[by_y], low[box, 1]),
        np.searchsorted(y[by_y], high[box, 1], "right"),
    )
    while len(box):
        keys = np.sort((by_y >> level) * size + np.arange(len(by_y)))  # block, then rank in y
        for block, used in ((start, start % 2 == 1), (stop - 1, stop % 2 == 1)):
            first = np.searchsorted(keys, block[used] * size + bottom[used])
            counts = np.searchsorted(keys, block[used] * size + top[used]) - first
            boxes.append(np.repeat(box[used], counts))
            places.append(by_y[keys[ranges(first, counts)] % size])
        start, stop, level = (start + 1) // 2, stop // 2, level + 1
        left = start < stop
        box, start, stop, bottom, top = (each[left] for each in (box, start, stop, bottom, top))
    return np.concatenate(boxes), by_x[np.concatenate(places)]
