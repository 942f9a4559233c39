"""Questions about groups, and geometry, against the same worked out in Python."""

import json
import math
import random

import pytest

from support.program import tickfray
from support.stage import agent, assign, command, play


def ask(folder, agents, timeline=(), **questions):
    """What each agent of the type `man` finds in tick 2: {key: {agent: value}}."""
    keys = {name: kind for name, (kind, _) in questions.items()}
    steps = [assign(name, text) for name, (_, text) in questions.items()]
    man = {"solid": False, "blackboard": keys, "tree": {"type": "sequence", "children": steps}}
    run = play(folder, 2, {"man": man, "post": {"body": "fixed"}}, agents, timeline)
    found = {name: {} for name in questions}
    for name, key, value in run.rows("select agent, key, value from blackboard where tick = 2"):
        found[key][name] = value
    return found


@pytest.mark.parametrize("size", [12, 300])
def test_groups_give_what_going_through_everybody_gives(tmp_path, size):
    dice = random.Random(size)
    people = [
        {
            "name": f"m{i}",
            "at": (dice.randrange(40), dice.randrange(40)),
            "team": dice.choice(["red", "blue"]),
            "hp": dice.randrange(1, 6) * 10,
        }
        for i in range(size)
    ]
    agents = [
        agent(p["name"], "man", *p["at"], team=p["team"], stats={"hp": p["hp"]}) for p in people
    ]
    timeline = [command(1, "damage", "m1", amount=500), command(1, "despawn", "m2")]
    found = ask(
        tmp_path,
        agents,
        timeline,
        Weak=("number", "count('red', other.hp < 30)"),
        Close=("number", "count('man', other.hp > hp and 9 >= distance(other))"),
        Central=("number", "sum('blue', other.hp, distance(other.position, point(20, 20)) < 12)"),
        Middle=("number", "(sum('red', other.position) / count('red')).y"),
        Weakest=("agent", "best('blue', -other.hp, distance(other) < 15)"),
        First=("agent", "nearest('red')"),
        Third=("agent", "nearest('man', 3, other.hp == 50)"),
        Nested=(
            "number",
            "count('red', distance(other) < 6 and count(other.team) > 0 and other.hp > 10)",
        ),
    )
    living = [p for p in people if p["name"] not in ("m1", "m2")]
    red, blue = ([p for p in living if p["team"] == team] for team in ("red", "blue"))
    for me in living:

        def far(other, me=me):
            return math.sqrt(sum((a - b) ** 2 for a, b in zip(me["at"], other["at"], strict=True)))

        def nth(group, index, me=me):
            others = sorted((p for p in group if p is not me), key=far)
            return others[index]["name"] if index < len(others) else None

        near_blue = [p for p in blue if far(p) < 15]
        assert {key: values[me["name"]] for key, values in found.items()} == {
            "Weak": sum(p["hp"] < 30 for p in red),
            "Close": sum(p["hp"] > me["hp"] and far(p) <= 9 for p in living),
            "Central": sum(p["hp"] for p in blue if math.dist(p["at"], (20, 20)) < 12),
            "Middle": pytest.approx(sum(p["at"][1] for p in red) / len(red)),
            "Weakest": min(near_blue, key=lambda p: p["hp"])["name"] if near_blue else None,
            "First": nth(red, 0),
            "Third": nth([p for p in living if p["hp"] == 50], 2),
            "Nested": sum(far(p) < 6 and p["hp"] > 10 for p in red),
        }


def test_an_empty_group_sums_to_nothing_and_has_no_best(tmp_path):
    found = ask(
        tmp_path,
        [agent("a", "man")],
        Total=("number", "sum('post', other.hp)"),
        Top=("agent", "best('post', other.hp)"),
        Next=("agent", "nearest('man')"),
    )
    assert found == {"Total": {"a": 0}, "Top": {"a": None}, "Next": {"a": None}}


def test_of_equals_the_earliest_spawned_wins_whatever_its_slot(tmp_path):
    # `late` takes the slot that `gone` leaves, which comes before that of `early`.
    agents = [agent("gone", "post"), agent("early", "post", 3), agent("a", "man")]
    timeline = [command(0, "despawn", "gone"), {**command(1, "spawn"), **agent("late", "post", -3)}]
    found = ask(
        tmp_path,
        agents,
        timeline,
        Top=("agent", "best('post', 1)"),
        Next=("agent", "nearest('post')"),
    )
    assert found == {"Top": {"a": "early"}, "Next": {"a": "early"}}


@pytest.mark.parametrize(
    ("text", "fault"),
    [("other > 1 and count('man') > 0", None), ("count('man', other > 1) > 0", "rename yours")],
)
def test_an_authors_own_other_is_an_error_only_inside_a_call(tmp_path, text, fault):
    man = {"stats": {"other": 2}, "tree": {"type": "check", "if": text}}
    (tmp_path / "s.json").write_text(json.dumps({"types": {"man": man}}))
    done = tickfray("check", tmp_path / "s.json", status=2 if fault else 0)
    assert not fault or fault in done.stdout + done.stderr


def test_geometry(tmp_path):
    wanted = {
        "sin(30)": 0.5,
        "cos(-120)": -0.5,
        "atan2(-1, -1)": -135,
        "dot(point(1, 2, 3), point(4, 5, 6))": 32,
        "length(point(2, 3, 6))": 7,
        "tick_rate": 10,
        "bearing(point(-5, 5, 40))": 45,
        "bearing(point(5, 0))": -90,
    }
    questions = {f"K{i}": ("number", text) for i, text in enumerate(wanted)}
    found = ask(tmp_path, [agent("a", "man", heading=90)], **questions)
    assert [found[key]["a"] for key in questions] == pytest.approx(list(wanted.values()))
