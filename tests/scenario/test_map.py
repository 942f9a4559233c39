"""Maps that are rows of text, and the reading of files in general."""

import os

import pytest

from support.program import SHARED, needs_shared, tickfray, tickfray_json

MOVING_AI = "type octile\nheight 2\nwidth 4\nmap\n.GS@\nOTW.\n"
ROWS = "...#\n###.\n"


def read(folder, contents, *words, status=0):
    path = folder / "a map"
    path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return tickfray("map", path, *words, status=status)


@pytest.mark.parametrize("text", [ROWS, MOVING_AI])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", " \t\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_however_it_was_saved_a_map_gives_one_grid(tmp_path, text, ending, encoding):
    done = read(tmp_path, text.replace("\n", ending).encode(encoding))
    assert (done.stdout, done.stderr) == (ROWS, "")


@pytest.mark.parametrize("text", [ROWS.strip(), f"\n\n{ROWS}\n\n", f"\n{MOVING_AI}\n"])
def test_blank_lines_round_a_map_do_not_count(tmp_path, text):
    assert read(tmp_path, text).stdout == ROWS


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ("", "the file is empty"),
        ("\n...\n..\n", "a map:3: this row has 2 cells, but the first has 3"),
        ("...\n.é.\n", "a map:2: 'é' in column 2 is not a cell"),
        (MOVING_AI.replace("height 2", "height 3"), "header says 4 by 3 cells"),
        (MOVING_AI.replace("width 4", "width four"), "a map:3: a Moving AI map needs"),
        (MOVING_AI.replace("width 4", "width 99999999999999999999"), "over the limit"),
        ("." * 32769, "over the limit"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not text"),
        (b"\xff\xfe.\0\0\xd8", "half of a UTF-16 character"),
    ],
    ids=range(9),
)
def test_a_bad_map_is_refused_with_its_place(tmp_path, contents, message):
    assert message in read(tmp_path, contents, status=2).stderr


def test_a_rule_for_walls_is_not_silently_ignored(tmp_path):
    assert "only for Tiled" in read(tmp_path, ROWS, "--walls", "x", status=2).stderr


def test_only_regular_files_of_a_bounded_size_are_read(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "huge").open("wb") as sparse:
        sparse.truncate(1 << 36)
    causes = {"": "folder", "pipe": "a pipe", "huge": "limit of 128 MiB", "lost": "no such file"}
    for name, cause in causes.items():
        assert cause in tickfray("map", tmp_path / name, status=2).stderr


@needs_shared
def test_published_maps_match_their_text():
    paths = list((SHARED / "data" / "movingai").glob("*.map"))
    assert paths
    for path in paths:
        marks = str.maketrans("GS@OTW", "..####")
        wanted = [row.translate(marks) for row in path.read_text().splitlines()[4:]]
        assert tickfray_json("map", path)["rows"] == wanted
