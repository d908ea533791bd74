import io
from contextlib import contextmanager, nullcontext
from pathlib import Path
from types import SimpleNamespace

import geopandas
import pandas
import pytest
import shapely

import sweep
from sweep.formats.options import ReadOptions
from sweep.formats.portions import cut
from sweep.partition import run
from sweep.partition.borders import Budget
from sweep.partition.output import Output

TINY = Budget(vertices=12, usual=4, most=10_000)


@pytest.fixture
def no_dask(monkeypatch):
    """Stands in for a client: the tasks run here and at once, and slices arrive in reverse."""

    @contextmanager
    def shuffled(_client, cut, *arguments, like, strips):
        rows = pandas.concat([like, *map(cut, *arguments)])[::-1]
        yield [rows[rows["strip"] == strip] for strip in range(strips)]

    monkeypatch.setattr(run, "shuffled", shuffled)
    monkeypatch.setattr(run, "each", lambda _, task, *rows, bar: list(map(task, *rows)))
    return SimpleNamespace(nthreads=dict)


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Saves paths, each a feature, as GeoParquet in an empty working folder."""
    monkeypatch.chdir(tmp_path)

    def save(name, paths, /, crs=3857, **attributes):
        Path(name).parent.mkdir(exist_ok=True)
        shapes = [shapely.LineString([*path, path[-1]]) for path in paths]
        frame = geopandas.GeoDataFrame(attributes, geometry=shapes, crs=crs)
        frame.to_parquet(name, row_group_size=7)
        return name

    return save


@pytest.fixture
def in_parts():
    """Runs in tiny portions and strips."""

    def in_parts(client, *layers, to="out.csv", read=None, budget=TINY, **request):
        request = run.Request(**request)
        options = ReadOptions.checked(None, **(read or {}))
        portions = [cut([name], options, budget.vertices)[0] for name in layers]
        inputs = [portion.path for layer in portions for portion in layer]
        output = to and Output(to, None, inputs, request.keep, request.exact)
        return run.find_in_parts(client, portions, request, output, budget, lambda _: nullcontext())

    return in_parts


@pytest.fixture
def in_memory():
    """The bytes that the run in memory writes."""

    def in_memory(*layers, format="csv", read=None, keep=(), exact=False, **rules):
        found = sweep.intersections(*(sweep.read(name, **(read or {})) for name in layers), **rules)
        sweep.write(found, stream := io.BytesIO(), format=format, keep=keep, exact=exact)
        return stream.getvalue()

    return in_memory
