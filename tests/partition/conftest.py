import io
import pickle
import warnings
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import geopandas
import pandas
import pytest
import shapely

import sweep
from sweep import partition as run
from sweep.partition import Budget
from sweep.partition.cluster import Cluster
from sweep.partition.parts import Parts
from sweep.queries.query import Query
from sweep.reading.files import ReadOptions, plan_for_workers
from sweep.writing.files import Output

TINY = Budget(vertices=12, usual=4, most=10_000)


@pytest.fixture
def no_dask(monkeypatch):
    """Stands in for a client: tasks run here and at once, and shuffled rows arrive in reverse."""

    def shuffled(cluster, cut, *arguments, strips):
        shares = each(cluster, "", cut, *arguments)[::-1]
        by_strip = ([own[strip] for own in shares if strip in own] for strip in range(strips))
        return [pandas.DataFrame({"share": own}) for own in by_strip]

    def each(_cluster, _step, task, *rows):
        """As from a worker, only what a task returns comes back."""
        with warnings.catch_warnings(action="ignore"):
            return pickle.loads(pickle.dumps(list(map(task, *rows))))

    monkeypatch.setattr(Cluster, "shuffled", shuffled)
    monkeypatch.setattr(Cluster, "each", each)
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
        each = [replace(options, is_second=at == 1) for at in range(len(layers))]
        planned = plan_for_workers(layers, each, budget.vertices)
        inputs = [partition.path for partition in planned]
        output = to and Parts(Output(to, None, keep, exact=exact, overwrite=overwrite), inputs)
        cluster = Cluster(client, lambda _: nullcontext())
        return run.find_partitioned(cluster, planned, request, output, budget)

    return partitioned


@pytest.fixture
def in_memory():
    """The bytes that the run in memory writes."""

    def in_memory(*layers, format="csv", read=None, keep=(), exact=False, **rules):
        found = sweep.intersections(*(sweep.read(name, **(read or {})) for name in layers), **rules)
        sweep.write(found, stream := io.BytesIO(), format=format, keep=keep, exact=exact)
        return stream.getvalue()

    return in_memory
