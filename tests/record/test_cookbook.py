"""The manual's queries, on runs whose answers follow from their scenarios."""

import re
from unittest.mock import ANY

import pytest

from support.program import ROOT
from support.stage import agent, command, condition, keys, node, play, put

PAGE = (ROOT / "docs" / "sql.md").read_text(encoding="utf-8").split("## Cookbook")[1]
QUERIES = dict(re.findall(r"### (.*?)\n.*?```sql\n(.*?)```", PAGE, re.DOTALL))


def duel(folder):
    """The hero walks 4 units, and is seen at tick 21. Blows land at ticks 26 and 36."""
    strike = node("attack", "Strike", target="Target", range=9, damage=60, windup=0.5, recovery=0.4)
    strike["decorators"] = [condition("is_set(Target)", "lower_priority")]
    look = {"type": "detect", "key": "Target", "range": 3, "interval": 1}
    tree = node("selector", "Root", strike, node("idle", "Wait"), node("idle", "Never"))
    types = {
        "guard": {"team": "town", "blackboard": {"Target": "agent"}, "tree": tree},
        "hero": {"team": "player", "stats": {"speed": 2.5}},
    }
    tree["services"] = [look]
    walk = command(1, "act", "hero", action={"type": "move_to", "to": [2, 0]})
    return play(folder, 100, types, [agent("guard", "guard"), agent("hero", "hero", 6)], [walk])


def muddle(folder):
    """A lamp that is on for 3 s of 20, a twitcher, a walker who cannot move, one who has no way."""
    machine = {
        "initial": "Off",
        "states": {"Off": {}, "On": {}},
        "transitions": [
            {"from": "Off", "to": "On", "when": "tick == 50"},
            {"from": "On", "to": "Off", "when": "time_in_state >= 3"},
        ],
    }
    twitch = node("idle", "Twitch", decorators=[condition("On", "self")])
    types = {
        "lamp": {"machine": machine},
        "twitcher": {"blackboard": keys(On=False), "tree": twitch},
        "snail": {"stats": {"speed": 0.001}, "tree": node("move_to", "Crawl", to=[3.5, 2.5])},
        "lost": {"tree": node("move_to", "Seek", to=[5.5, 0.5])},
    }
    agents = [agent(name, name, 0.5, row + 0.5) for row, name in enumerate(types)]
    timeline = [put(tick, "On", tick % 10 == 0, "twitcher") for tick in range(10, 50, 5)]
    return play(folder, 200, types, agents, timeline, map={"rows": ["....#."] * 4})


def salvo(folder):
    """Each jet is warned of one missile. The one that evades is out of the missile's reach."""
    jet = {"body": "aircraft", "stats": {"speed": 50, "warning_distance": 9000}}
    fire = node("fire", "Fire", weapon="dart", target="Prey")
    site = {"body": "fixed", "weapons": ["dart"], "blackboard": {"Prey": "agent"}, "tree": fire}
    agents = [
        agent("near", "jet", 100),
        agent("far", "jet", 5000, stats={"evasion_rate": 1}),
        agent("one", "site", blackboard={"Prey": "near"}),
        agent("two", "site", blackboard={"Prey": "far"}),
    ]
    dart = {"kind": "missile", "speed": 200, "damage": 10, "ammo": 1, "lifetime": 3}
    return play(folder, 50, {"jet": jet, "site": site}, agents, weapons={"dart": dart})


ANSWERS = {
    "Time in each state": (muddle, [("lamp", "Off", 17), ("lamp", "On", 3)]),
    "Who killed whom": (duel, [(3.6, "guard", "hero")]),
    "Damage dealt, and accuracy": (duel, [("guard", 120, 1)]),
    "Reaction time from detection to first blow": (duel, [("guard", "hero", 21, 5)]),
    "Agents that are stuck": (muddle, [("snail", "Crawl", pytest.approx(0.5, abs=0.05), 2.5)]),
    "Branches that flap": (muddle, [("twitcher", "Twitch", "On", 4)]),
    "Nodes that never ran": (duel, [("guard", "guard", "Never")]),
    "Why actions fail": (muddle, [("Seek", ANY, 200)]),
    "Evasion against survival": (salvo, [(0, 1, 1), (1, 1, 0)]),
    "Survivors by team, every 10 seconds": (
        duel,
        [(0, "player", 1), (0, "town", 1), (10, "player", 0), (10, "town", 1)],
    ),
    "Distance travelled": (duel, [(4,)]),
    "The closest that two agents came": (duel, [(16, 2)]),
}


@pytest.mark.parametrize("title", ANSWERS)
def test_a_query_gives_the_right_answer(tmp_path, title):
    scene, rows = ANSWERS[title]
    assert scene(tmp_path).rows(QUERIES[title]) == rows


def test_a_story_is_in_order(tmp_path):
    assert duel(tmp_path).rows(QUERIES["One agent's story"])[:4] == [
        (21, "Target = hero"),
        (21, "Wait abort"),
        (21, "Strike enter"),
        (26, "hit hero"),
    ]


def test_every_query_is_checked():
    assert set(QUERIES) == {*ANSWERS, "One agent's story"}
