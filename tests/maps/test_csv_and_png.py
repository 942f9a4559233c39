"""Maps in which a cell is a number or a pixel."""

import struct

import pytest

from support.levels import GREY, GREY_ALPHA, PALETTE, RGB, RGBA, png, png_chunk
from support.program import tickfray


def read(folder, contents, *words, name="map", status=0):
    (folder / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    done = tickfray("map", folder / name, *words, status=status)
    return done.stderr if status else " ".join(done.stdout.split())


@pytest.mark.parametrize(
    "text",
    [
        "0,3,0\n0,0,12\n",
        "-1,0,-1\n-1,-1,-2147483641",
        "0,3,0,\n0,0,1,\n",
        "0,3,0,\r\n0,0,1\r\n\r\n",
        "\ufeffsep=;\n0;3;0\n0;0;1\n",
        "0\t3\t0\n0\t0\t1\n",
        '\n"0", "3", "0"\n"0", "0", "1"\n',
        "0.0e+00,3.0e+00,0.0\n0,0,1.0\n",
        ",3,\n,,1\n",
        "0.000e+00 3.000e+00 0.000e+00\n0.000e+00 0.000e+00 1.000e+00\n",
        " -1  12  -1 \n -1  -1   0 \n",
        "0,3,0\n\n  \n0,0,1\n",
    ],
)
def test_however_a_table_was_saved_it_gives_one_grid(tmp_path, text):
    assert read(tmp_path, text) == ".#. ..#"


def test_empty_cells_are_reported_but_a_closing_separator_is_not(tmp_path):
    (tmp_path / "a.csv").write_text("1,0,\n,,\n")
    assert "2 empty cells are read as 0" in tickfray("map", tmp_path / "a.csv").stderr


def test_blanks_part_numbers_only_where_every_row_has_as_many(tmp_path):
    assert read(tmp_path, "1 1 1\n1 0 1\n", "--walls", "1") == "### #.#"
    assert read(tmp_path, "11 11\n1   1\n11111\n", "--walls", "1") == "##.## #...# #####"


@pytest.mark.parametrize(
    ("text", "is_reported"),
    [
        ("0,1,2,3\n1,0,0,1\n", True),
        (",0,1,2,3\n0,1,0,0,1\n", True),
        ("0,1,2,3,3\n1,0,0,1,1\n", False),
        ("1,0,0,1\n0,1,2,3\n", False),
    ],
)
def test_a_data_frames_headings_are_reported(tmp_path, text, is_reported):
    (tmp_path / "a.csv").write_text(text)
    assert ("as headings do" in tickfray("map", tmp_path / "a.csv").stderr) == is_reported


def test_walls_names_numbers(tmp_path):
    assert read(tmp_path, "0,1,2,-1", "--walls", "0", "--walls", "2") == "#.#."
    assert "a whole number" in read(tmp_path, "0,1", "--walls", "rock", status=2)


def test_a_name_tells_a_single_column_but_never_overrules_plain_rows(tmp_path):
    assert read(tmp_path, "0\n10\n", name="a.CSV") == ". #"
    assert read(tmp_path, ".#\n", name="a.csv") == ".#"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y\n0,1\n", "a.csv:1: 'x' in column 1 is not a whole number"),
        ("0,1\n0,1.5\n", "a.csv:2: '1.5' in column 2"),
        ("0,1\n0,99999999999\n", "a.csv:2: '99999999999' in column 2"),
        ("\n0,1\n0,1,1\n", "a.csv:3: this row has 3 cells, but the first has 2"),
        ("0,1\n0", "a.csv:2: this row has 1 cells"),
        ("0," * 32768 + "0", "over the limit"),
    ],
    ids=range(6),
)
def test_a_bad_table_is_refused_with_its_place(tmp_path, text, cause):
    assert cause in read(tmp_path, text, name="a.csv", status=2)


PICTURE = ["#..#.....#.", ".##...#....", "....#...##.", "#.........#", ".#.#.#.#..."]


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize(
    ("kind", "depth", "wall", "floor", "chunks"),
    [
        (GREY, 1, (0,), (1,), {}),
        (GREY, 8, (127,), (128,), {"gAMA": struct.pack(">I", 100000)}),
        (GREY, 16, (0x7000,), (0x9000,), {}),
        (GREY_ALPHA, 8, (0, 255), (0, 0), {}),
        (RGB, 8, (0, 0, 255), (0, 255, 0), {}),
        (RGB, 8, (9, 9, 9), (0, 0, 0), {"tRNS": bytes(6)}),
        (RGBA, 16, (0, 0, 0, 0xFFFF), (0, 0, 0, 0x4000), {}),
        (PALETTE, 2, (1,), (0,), {"PLTE": bytes(6), "tRNS": b"\0"}),
    ],
)
def test_dark_opaque_pixels_are_walls(tmp_path, kind, depth, wall, floor, chunks, interlaced):
    rows = [[wall if cell == "#" else floor for cell in row] for row in PICTURE]
    assert read(tmp_path, png(rows, kind, depth, interlaced, **chunks)) == " ".join(PICTURE)


def test_walls_names_colours(tmp_path):
    picture = png([[(0, 0, 0), (255, 136, 0), (255, 136, 1)]], interlaced=True)
    assert read(tmp_path, picture, "--walls", "#F80") == ".#."
    assert read(tmp_path, picture, "--walls", "#ff8801") == "..#"


def test_a_damaged_or_huge_picture_is_refused(tmp_path):
    picture = png([[(0, 0, 0)] * 9] * 9)
    assert "damaged: it is cut short" in read(tmp_path, picture[:-20], status=2)
    assert "damaged: IHDR: CRC" in read(tmp_path, picture[:17] + b"\1" + picture[18:], status=2)
    header = png_chunk(b"IHDR", struct.pack(">IIBBBBB", 9000, 9000, 8, RGB, 0, 0, 0))
    assert "over the limit" in read(tmp_path, picture[:8] + header + picture[33:], status=2)
