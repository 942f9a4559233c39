"""tickfray path."""

import math

import pytest

from support.program import SHARED, needs_shared, tickfray, tickfray_json

QUERIES = [(0, 0, 2, 0), (0, 0, 0, 0), (0, 0, 4, 2), (0, 0, 1, 0), (0, 1, 1, 2)]
LENGTHS = [4, 0, None, None, math.sqrt(2)]


@pytest.fixture
def rooms(tmp_path):
    path = tmp_path / "rooms.map"
    path.write_text(".#.#.\n...#.\n...#.\n")
    return path


def write_scen(rooms, queries, name="rooms.map", gap="\t", end="\n", encoding="utf-8"):
    lines = [gap.join(map(str, (0, name, 5, 3, *query, 1.5))) for query in queries]
    path = rooms.with_suffix(".scen")
    path.write_bytes(end.join(["version 1", *lines, "", ""]).encode(encoding))
    return path


@needs_shared
def test_every_moving_ai_query_has_its_published_length():
    files = sorted((SHARED / "data" / "movingai").glob("*.scen"))
    assert files
    for scen in files:
        lines = [line for line in scen.read_text().splitlines()[1:] if line.strip()]
        published = [float(line.split()[-1]) for line in lines]
        found = tickfray("path", scen.with_suffix(""), "--scen", scen).stdout.split()
        assert list(map(float, found)) == pytest.approx(published, abs=0.01), scen.name


def test_a_length_is_a_line_and_no_way_is_none(rooms):
    assert tickfray("path", rooms, 0, 0, 2, 0).stdout == "4\n"
    assert tickfray("path", rooms, 0, 0, 4, 0).stdout == "none\n"


@pytest.mark.parametrize(
    "form",
    [{}, {"gap": "  "}, {"end": "\r\n"}, {"name": "my maps/level 2"}, {"encoding": "utf-16"}],
)
def test_a_scen_file_reads_however_it_was_saved(rooms, form):
    scen = write_scen(rooms, QUERIES, **form)
    assert tickfray_json("path", rooms, "--scen", scen) == {"lengths": LENGTHS}


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ((0, 0, 5, 0), "rooms.scen:3: X2 is 5, but the map runs from 0 to 4"),
        ((0, 0.5, 1, 1), "rooms.scen:3: Y1 must be a whole number, not '0.5'"),
        ((0, 0, 1), "rooms.scen:3: a query needs nine fields"),
    ],
)
def test_a_bad_query_is_named_and_nothing_is_printed(rooms, query, message):
    done = tickfray("path", rooms, "--scen", write_scen(rooms, [QUERIES[0], query]), status=2)
    assert message in done.stderr
    assert done.stdout == ""


def test_queries_for_a_map_of_another_size_bring_a_warning(rooms):
    scen = write_scen(rooms, QUERIES)
    assert tickfray("path", rooms, "--scen", scen).stderr == ""
    rooms.write_text("......\n" * 3)
    assert "not 6 by 3 cells" in tickfray("path", rooms, "--scen", scen).stderr


@pytest.mark.parametrize("words", [(), (0, 0, 1), (0, 0, 1, 1, "--scen", "a.scen")])
def test_it_needs_either_two_cells_or_a_file(rooms, words):
    assert "either" in tickfray("path", rooms, *words, status=2).stderr
