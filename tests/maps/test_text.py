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
        (MOVING_AI.replace("OTW.", "OTW"), "a map:6: this row has 3 cells, but the first has 4"),
        (MOVING_AI.replace("OTW.", "OéW."), "a map:6: 'é' in column 2 is not a cell"),
        ("...\n.é.\n", "nothing marks its walls among 'é'; give the terrain 'wall' a `mark`"),
        ("#.\n#\x1b", "a map:2: this is not a map in text: column 2 holds a control"),
        ("#" + "x" * 32768, "over the limit"),
        (MOVING_AI.replace("height 2", "height 3"), "header says 4 by 3 cells"),
        (MOVING_AI.replace("width 4", "width four"), "a map:3: a Moving AI map needs"),
        (MOVING_AI.replace("width 4", "width 99999999999999999999"), "over the limit"),
        ("." * 32769, "over the limit"),
        (b"\x7fELF\0\0", "not text"),
        (b"\xff\xfe.\0\0\xd8", "half of a UTF-16 character"),
    ],
    ids=range(12),
)
def test_a_bad_map_is_refused_with_its_place(tmp_path, contents, message):
    assert message in read(tmp_path, contents, status=2).stderr


def test_a_rule_for_walls_is_not_silently_ignored(tmp_path):
    assert "give 'none' or one character" in read(tmp_path, ROWS, "--walls", "up", status=2).stderr
    assert "only for LDtk" in read(tmp_path, ROWS, "--level", "up", status=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_in_a_drawing_only_a_hash_is_wall_and_short_rows_end_in_wall(tmp_path, encoding):
    done = read(tmp_path, "\n<@ #T\n  #≈\n\n#g.@.\n\n".encode(encoding))
    assert done.stdout.split() == ["...#.", "..#.#", "#####", "#...."]
    assert done.stderr.count("warning") == 1
    assert "read as floor: '<', '@', ' ', 'T', '≈', 'g';" in done.stderr


def test_a_drawing_in_an_old_code_page_has_a_cell_for_each_byte(tmp_path):
    done = read(tmp_path, "#░#\n".encode("cp437"))
    assert done.stdout == "#.#\n" and "byte 176" in done.stderr


def test_rows_that_differ_only_in_length_are_reported(tmp_path):
    done = read(tmp_path, "#..\n.\n")
    assert done.stdout == "#..\n.##\n" and "from 1 to 3 cells" in done.stderr


def test_walls_names_the_characters_of_a_drawing(tmp_path):
    done = read(tmp_path, "|-#█\n", "--walls", "|", "--walls", "█")
    assert (done.stdout, done.stderr) == ("#..#\n", "")


@pytest.mark.parametrize(
    ("contents", "name"),
    [
        (b"\xff\xd8\xff\xe0\0", "JPEG"),
        (b"BM6\0\0\0\0\0\0\0", "BMP"),
        (b"P2\n# a comment\n1 1\n", "Netpbm"),
        (b"PK\3\4", "ZIP"),
        (b"RSRC\0\0\0\0", "binary Godot"),
        (b"\xc1\x83\x2a\x9e", "Unreal"),
        ("%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n# x", "Unity"),
        ('[gd_resource type="TileSet"]', "Godot resource"),
        ('{"ogmoVersion": "3.4.0", "layers": []}', "Ogmo"),
        ('{"resourceType": "GMRoom",}', "GameMaker"),
        ('{"tilesetId": 1, "data": []}', "RPG Maker"),
        ('{"maps": [{"fileName": "a.tmx"}], "type": "world"}', "Tiled world"),
        ('return {\n  tiledversion = "1.10", color = "#fff"', "Lua"),
        ('// Game: Quake\n{\n"classname" "worldspawn"', "Quake"),
        ("# a cube\nv 0 0 0\nf 1 2 3\n", "Wavefront"),
        ('<svg width="1"/>', "SVG"),
        ("[[1, 1],\n [1, 0]]\n", "a list in JSON"),
        ('[\n  "###",\n  "#.#"\n]\n', "a list in JSON"),
    ],
    ids=range(18),
)
def test_other_formats_are_refused_by_name_with_what_to_give(tmp_path, contents, name):
    message = read(tmp_path, contents, status=2).stderr
    assert name in message and "not read as a map; " in message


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
