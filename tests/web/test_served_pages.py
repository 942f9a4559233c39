"""`watch` and `serve --web` in a real browser."""

# The fixtures are imported, and then named as parameters.
# ruff: noqa: F401, F811

import json

import pytest

from support.browser import NARROW, browser, page
from support.program import Recording, tickfray, write_scenario
from support.server import Server
from support.stage import agent, condition, node, put
from support.web import Site, watching

MAP, FLOOR, PURPLE = ".map canvas", "#2a3242", "#c79bff"

# `a` rests until its Fear passes `nerve`, which the timeline has it do at tick 30.
TREE = node(
    "selector",
    "Root",
    node("idle", "Hide", decorators=[condition("Fear > nerve", "both")]),
    node("idle", "Rest"),
)
MACHINE = {
    "initial": "Calm",
    "states": {"Calm": {}, "Hurt": {}},
    "transitions": [{"from": "Calm", "to": "Hurt", "when": "hp < 50"}],
}
YARD = {
    "tick_rate": 10,
    "duration": 6,
    "params": {"nerve": 1},
    "map": {"width": 16, "height": 10},
    "types": {
        "actor": {"blackboard": {"Fear": {"type": "number", "initial": 0}}, "tree": TREE},
        "other": {"machine": MACHINE},
    },
    "agents": [agent("a", "actor", 2.5, 2.5), agent("b", "other", 12.5, 7.5)],
    "timeline": [put(10, "Fear", 1), put(30, "Fear", 2)],
    "expect": [{"name": "a stays calm", "always": "agent('a').Fear < 2"}],
}


def says(page, words):
    return page.until(lambda: words in "".join(page.texts(".bar-served")))


def doing(page):
    return page.exact(".summary data", "column").get("node")


def test_a_save_shows_the_new_run_in_the_same_place(page, tmp_path):
    page.may_fail_requests = True  # once the program has ended
    path = write_scenario(tmp_path, YARD)
    with watching(path) as site:
        page.open(site.address + "#tick=20&agent=a&zoom=20&x=6&y=4")
        page.until(lambda: "Fear > nerve" in page.texts(".answer code"))
        assert page.texts(".why h5")[0] == "Not taken" and doing(page) == "Rest"
        floor = page.extent(FLOOR)
        assert page.extent(PURPLE, ".timeline canvas")[1] > 20, "only commands are marked"

        write_scenario(tmp_path, {**YARD, "params": {"nerve": 0.5}})
        page.until(lambda: doing(page) == "Hide")
        assert (page.tick, page.agent, page.extent(FLOOR)) == (20, "a", floor)
        assert page.extent(PURPLE, ".timeline canvas")[1] < 5, "the mark reaches the ruler"
        page.click(".parting")
        assert page.tick == 10
        page.click(".results .failed")
        assert page.tick == 30

        path.write_text(json.dumps(YARD, indent=1).replace('"duration"', '"duraton"'))
        says(page, f"{path}:3:2")
        assert "last good run" in page.texts(".state-light")[0] and doing(page) == "Hide"

        write_scenario(tmp_path, {**YARD, "timeline": [put(10, "Fear", 1.5)]})
        page.until(lambda: page.texts(".results .passed"))
        assert page.texts(".problems li") == []
        page.script("document.querySelector('[name=nerve]').select()")
        page.press("7", "Enter")
        page.until(lambda: doing(page) == "Rest")
        page.fill("[name=seed]", "5\n")
        page.until(lambda: "seed 5" in page.texts(".facts li"))
        page.click(".settings-form button")
        page.until(lambda: doing(page) == "Hide" and "seed 0" in page.texts(".facts li"))
        page.resize(NARROW)
        page.settle()
        assert not page.overflows()
    says(page, "tickfray has ended")


def test_a_page_steers_a_live_world_by_recorded_commands(page, tmp_path):
    page.may_fail_requests = True
    with Server(tmp_path, "--web") as server:
        site, client = Site(server.process.stdout.readline()), server.connect()
        world = client.create({**YARD, "name": "yard", "timeline": []}, record="live.db")
        client("world.set_breakpoints", world=world, breakpoints=["time > 1e6"])
        client("world.step", world=world, ticks=5)
        page.open(site.address)
        page.until(lambda: page.texts(".worlds a") == ["yard"])
        page.open(page.script("return document.querySelector('.worlds a').href") + "#agent=a")
        says(page, "stands at tick 5")
        client("world.step", world=world, ticks=15)
        page.until(lambda: page.tick == 20)

        left, top, right, _ = page.extent(FLOOR)
        cell = (right - left + 1) / 16

        def at(x, y):
            return left - 1 + x * cell, top - 1 + y * cell

        page.drag(MAP, at(12.5, 7.5), at(10, 6), at(8.5, 5.5))
        page.click("[aria-label^='Open or close']")
        page.click(MAP, at(5.5, 1.5))
        says(page, "2 commands for the next tick")
        page.click(MAP, at(5.5, -0.2))
        page.until(lambda: "".join(page.texts(".notice")).startswith("the cells lie outside"))
        page.click("[aria-label='Step the world']")
        page.until(lambda: page.tick == 21)
        assert not page.shows(FLOOR, at(5.5, 1.5), slack=0)

        page.click("[data-name=Hide]")
        says(page, "a enters Hide")
        page.click("[aria-label='Play the world']")
        says(page, "is playing")
        page.fill(".set-key input", "3\n")
        says(page, "stands at tick")
        stopped = client.tick(world)
        page.until(lambda: page.tick == stopped and doing(page) == "Hide")
        page.until(lambda: "Fear > nerve" in page.texts(".answer code"))

        page.click(".roster button:nth-child(2)")
        page.fill(".set-break select", "state Hurt")
        page.click(".set-break button")
        says(page, "b enters Hurt")
        blow = {"command": "damage", "agent": "b", "amount": 60}
        stop = client("world.step", world=world, ticks=9, commands=[blow])["stopped"]
        assert (stop["reason"], stop["index"]) == ("breakpoint", 2)

        page.click("[aria-label='Play the world']")
        says(page, "is playing")
        page.click("[aria-label='Pause the world']")
        says(page, "stands at tick")
        page.go(3, "b")
        assert page.exact(".summary data", "column")["x"] == "12.5"
        last = client("world.step", world=world)["tick"]
        page.until(lambda: f"ticks 0 to {last}" in page.texts(".facts li"))
        client("world.reset", world=world, seed=8)
        says(page, "reset since")
        assert page.tick == 3
        page.click("[aria-label^='Keep to']")
        page.until(lambda: page.tick == 0 and "seed 8" in page.texts(".facts li"))
        page.resize(NARROW)
        page.settle()
        assert not page.overflows()
        client("world.close", world=world)
        says(page, "world 1")

    run = Recording(tmp_path / "live.db")
    given = run.rows(
        "select tick, command from commands where source = 'client' order by tick, seq"
    )
    teleport, wall, fear, _ = (json.loads(command) for _, command in given)
    assert [tick for tick, _ in given[:3]] == [21, 21, stopped]
    assert teleport["agent"] == "b" and teleport["to"][:2] == pytest.approx([8.5, 5.5], abs=0.1)
    assert (wall["at"], wall["walkable"]) == ([5, 1], False)
    assert (fear["agent"], fear["key"], fear["value"]) == ("a", "Fear", 3)
    tickfray("replay", run.path)
