"""Folders that a log governs, beside ordinary ones with similar names."""

from pathlib import Path

import pytest

import sweep


def save(*names):
    for name in map(Path, names):
        name.parent.mkdir(parents=True, exist_ok=True)
        name.write_text("LINESTRING (0 0, 1 1)")


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_dated_and_numbered_maps_are_no_table():
    save("maps/snapshot/snapshot-2024.wkt", "maps/base_0000001.wkt", "maps/roads/a.wkt")
    assert len(sweep.read("maps")) == 3
    assert len(sweep.read("maps/roads")) == 1


@pytest.mark.parametrize(
    ("sign", "kind"), [(".hoodie_partition_metadata", "Hudi"), ("snapshot/snapshot-12", "Paimon")]
)
def test_a_table_is_known_by_its_own_files(sign, kind):
    save("roads/a.wkt", f"roads/{sign}")
    with pytest.raises(sweep.InputError, match=f"a {kind} table"):
        sweep.read("roads")


def test_a_file_that_databricks_replaced_is_not_read():
    save("roads/old.wkt", "roads/new.wkt")
    Path("roads/_committed_7").write_text('{"added": ["new.wkt"], "removed": ["old.wkt"]}')
    with pytest.raises(sweep.InputError, match=r"old\.wkt was removed"):
        sweep.read("roads")
    Path("roads/old.wkt").unlink()
    assert len(sweep.read("roads")) == 1


def test_a_linked_subfolder_is_read_once():
    save("maps/a.wkt", "store/b.wkt")
    Path("maps/east").symlink_to("../store")
    Path("store/back").symlink_to("../maps")
    Path("maps/west").symlink_to("../store")
    assert [Path(label).parts[1] for label in sweep.read("maps").labels] == ["a.wkt:1", "east"]


def test_only_a_file_that_may_be_a_map_stops_the_run():
    save("maps/a.wkt", "maps/README.txt", "maps/photo.jpg")
    assert sweep.read("maps").notes == ("skipped 2 files with no map",)
    save("maps/walls.txt")
    with pytest.raises(sweep.InputError, match=r"walls\.txt: its suffix"):
        sweep.read("maps")
