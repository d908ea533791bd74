"""Node a reprojected input in the coordinates that its file had.

Reprojecting moves only the vertices. So an end that lay on another line, between two of its
vertices, now lies beside it, unless that line first gets a vertex there.
"""

from dataclasses import replace

import numpy as np

from sweep.crs.names import same_plane, to_pyproj
from sweep.crs.reprojecting import reproject_points
from sweep.model.arrays import Bools, offsets_of, ranges
from sweep.model.features import UNPROJECTED, Geometries, Z
from sweep.model.scene import Scene
from sweep.queries.split.cutting import ADDED
from sweep.queries.split.passes import Passes


def former_crs_names(scene: Scene) -> dict[str, str]:
    """For each CRS that an input came from, the first one that is the same but for its name."""
    names = [s.reprojected_from for s in scene.segments.sources if s.reprojected_from]
    names = list(dict.fromkeys(names))
    return {name: next(other for other in names if same_plane(other, name)) for name in names}


def noded_as_in_the_files(scene: Scene, passes: Passes) -> Geometries:
    """Inputs that came from one CRS are noded together, and then reprojected again."""
    crs_names, finished, start = former_crs_names(scene), [], 0
    by_crs: dict[str, list[Geometries]] = {crs: [] for crs in crs_names.values()}
    sources = scene.segments.sources
    for given, source in zip(scene.segments.geometries, sources, strict=True):
        columns = {ADDED: np.zeros(len(given.vertices))}
        if passes.keep_z:
            columns[Z] = given.column(Z) if Z in given.columns else columns[ADDED] + np.nan
        lines = replace(given, owners=given.owners + start, columns=columns)
        start += len(source.labels)
        if crs := source.reprojected_from:
            former = replace(lines, vertices=given.columns[UNPROJECTED])
            # In degrees, a line over the date line would be cut on the long way round.
            wraps = _spans_over_180(former) & to_pyproj(crs).is_geographic
            by_crs[crs_names[crs]].append(former.only(~wraps))
            lines = lines.only(wraps)
        finished.append(lines)
    for crs, parts in by_crs.items():
        lines = passes.node(passes.scene_of(_joined(parts))).lines()
        moved = reproject_points(lines.vertices, crs, str(scene.segments.crs))
        finished.append(replace(lines, vertices=moved))
    return _joined(finished)


def _spans_over_180(lines: Geometries) -> Bools:
    """For each path, whether a segment of it does."""
    paths, rows = lines.cut()
    wide = np.ptp(lines.vertices[rows, 0], axis=1) > 180
    return np.bincount(paths[wide], minlength=len(lines.counts)) > 0


def _joined(parts: list[Geometries]) -> Geometries:
    """With the paths in the order of their features."""
    counts, owners = map(np.concatenate, zip(*((p.counts, p.owners) for p in parts), strict=True))
    order = np.argsort(owners, kind="stable")
    rows = ranges(offsets_of(counts)[order], counts[order])
    vertices = np.concatenate([part.vertices for part in parts])[rows]
    columns = {
        name: np.concatenate([part.columns[name] for part in parts])[rows]
        for name in parts[0].columns
    }
    return Geometries.of_lines(vertices, counts[order], owners[order], columns=columns)
