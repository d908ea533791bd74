import io
import pickle
import warnings
from contextlib import contextmanager, nullcontext
from pathlib import Path
from types import SimpleNamespace

import geopandas
import pandas
import pytest
import shapely

import sweep
from sweep import partition as run
from sweep.partition import Budget
from sweep.partition.parts import Parts
from sweep.queries.query import Query
from sweep.reading.files import ReadOptions, plan_for_workers
from sweep.writing.files import Output

TINY = Budget(vertices=12, usual=4, most=10_000)


@pytest.fixture
def no_dask(monkeypatch):
    """Stands in for a client: tasks run here and at once, and shuffled rows arrive in reverse."""

    @contextmanager
    def shuffled(_client, cut, *arguments, like, strips):
        rows = pandas.concat([like, *each(None, cut, *arguments, bar=None)])[::-1]
        yield [rows[rows["strip"] == strip] for strip in range(strips)]

    def each(_client, task, *rows, bar):
        """As from a worker, only what a task returns comes back."""
        with warnings.catch_warnings(action="ignore"):
            return pickle.loads(pickle.dumps(list(map(task, *rows))))

    monkeypatch.setattr(run, "shuffled", shuffled)
    monkeypatch.setattr(run, "each", each)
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
def partitioned():
    """Runs in tiny partitions and strips."""

    def partitioned(
        client,
        *layers,
        to="out.csv",
        read=None,
        budget=TINY,
        keep=(),
        exact=False,
        overwrite=False,
        **rules,
    ):
        request = Query(**{"limit": None} | rules)
        options = ReadOptions.checked(None, **(read or {}))
        planned = plan_for_workers(layers, [options] * len(layers), budget.vertices)
        partitions = [[one for one in planned if one.position == at] for at in range(len(layers))]
        inputs = [partition.path for partition in planned]
        output = to and Parts(Output(to, None, keep, exact=exact, overwrite=overwrite), inputs)
        return run.find_partitioned(
            client, partitions, request, output, budget, lambda _: nullcontext()
        )

    return partitioned


@pytest.fixture
def in_memory():
    """The bytes that the run in memory writes."""

    def in_memory(*layers, format="csv", read=None, keep=(), exact=False, **rules):
        found = sweep.intersections(*(sweep.read(name, **(read or {})) for name in layers), **rules)
        sweep.write(found, stream := io.BytesIO(), format=format, keep=keep, exact=exact)
        return stream.getvalue()

    return in_memory
