"""Terrain on the replay page: its colours, legend, links and heights."""

# The fixtures are imported, and then named as parameters.
# ruff: noqa: F401, F811

import pytest

from support.browser import browser, page
from support.stage import command, play

MUD, GRASS, RIDGE, FLOOR, LINK = "#5a4330", "#2c5a38", "#645a78", "#2a3242", "#9aa8c4"
TERRAIN = {
    "mud": {"mark": "~", "speed": 0.5},
    "grass": {"see": False},
    "ridge": {"mark": "^", "walk": False, "see": False, "height": 800},
    "<i>lava": {"mark": "!", "cost": 9},
}
SIDE = ".side canvas"


def test_terrain_is_drawn_as_it_stood_with_a_legend_and_heights(page, tmp_path):
    ground = {
        "rows": ["................", "..~~....^^...!..", "................"],
        "cell_size": 100,
        "terrain": TERRAIN,
        "links": [{"from": [550, 250], "to": [1250, 250]}],
    }
    jet = {"name": "a", "type": "jet", "at": [0, 50, 1600]}
    sown = command(10, "set_cells", at=[8, 1], terrain="grass")
    run = play(tmp_path, 60, {"jet": {"body": "aircraft"}}, [jet], [sown], map=ground)
    page.view(run.path, fragment="#tick=5")
    assert page.texts(".legend .terrain small") == [
        "speed 0.5",
        "hides",
        "blocks, hides, height 800",
        "cost 9",
    ]
    assert page.texts(".legend .terrain")[-1].startswith("<i>lava")

    left, top, right, _ = page.extent(FLOOR)
    cell = (right - left) / 16

    def columns(color, *canvas):
        box = page.extent(color, *canvas)
        return box and pytest.approx([(box[0] - left) / cell, (box[2] - left) / cell], abs=0.1)

    assert (columns(MUD), columns(GRASS)) == ([2, 4], None)
    assert columns(RIDGE) == [8, 10] and columns(RIDGE, SIDE) == [8, 10]
    assert page.shows(LINK, (left + 12.5 * cell, top + 2.5 * cell))
    page.go(50)
    assert (columns(GRASS), columns(RIDGE, SIDE)) == ([8, 9], [9, 10])
    page.go(5)
    assert (columns(GRASS), columns(RIDGE, SIDE)) == (None, [8, 10])
