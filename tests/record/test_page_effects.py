"""The replay page of agents with no body, a type's own services and a decoyed missile."""

# The fixtures are imported, and then named as parameters.
# ruff: noqa: F401, F811

from support.browser import browser, page
from support.stage import agent, command, play

BLUE, AMBER = "#5aa9ff", "#fbbf24"


def test_an_agent_with_no_body_is_inspected_but_not_drawn(page, tmp_path):
    growth = {"type": "set", "key": "Wood", "to": "tick"}
    store = {"body": "none", "team": "blue", "blackboard": {"Wood": "number"}, "services": [growth]}
    types = {"store": store, "man": {"team": "red"}}
    agents = [agent("s", "store"), agent("m", "man", 3.5, 3.5)]
    run = play(tmp_path, 9, types, agents, map={"width": 6, "height": 6, "origin": [-2, -2]})
    page.view(run.path, fragment="#tick=5&agent=s")
    assert page.extent(BLUE) is None
    assert "heading" not in page.texts(".summary")[0]
    assert page.texts(".service") == ["every tick: set (key: Wood, to: tick)"]


def test_a_decoyed_missile_is_tied_to_each_target_in_turn(page, tmp_path):
    types = {"site": {"body": "fixed", "weapons": ["sam"]}, "mark": {"body": "fixed"}}
    agents = [agent("s", "site"), agent("up", "mark", 100, -60), agent("down", "mark", 100, 60)]
    decoy = {"type": "affect", "target": "sam#1", "set": {"locked_on": "down"}}
    timeline = [
        command(1, "act", "s", action={"type": "fire", "weapon": "sam", "target": "up"}),
        command(10, "act", "s", action=decoy),
    ]
    run = play(tmp_path, 20, types, agents, timeline, weapons={"sam": {"speed": 2, "damage": 1}})
    page.view(run.path, fragment="#tick=5")
    _, top, _, bottom = page.extent(AMBER)
    page.go(15)
    assert page.extent(AMBER)[1] > (top + bottom) / 2
