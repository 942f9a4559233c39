"""world.map."""

from support.server import FIELD


def test_the_map_is_given_with_its_kinds_and_its_edits(rpc):
    terrain = {"mud": {"mark": "~", "speed": 0.5}}
    ground = {"rows": [".~#", "..."], "origin": [-1, 4], "cell_size": 2, "terrain": terrain}
    world = rpc.create({"map": ground})
    closing = {"command": "set_cells", "at": [0, 5], "walkable": False}
    rpc("world.step", world=world, commands=[closing])
    assert rpc("world.map", world=world) == {
        "tick": 1,
        "rows": [".~#", ".#."],
        "origin": [-1, 4],
        "cell_size": 2,
        "terrain": {"#": "wall", ".": "floor", "~": "mud"},
    }


def test_open_ground_has_no_rows(rpc):
    world = rpc.create({key: value for key, value in FIELD.items() if key != "map"})
    assert rpc("world.map", world=world)["rows"] is None
