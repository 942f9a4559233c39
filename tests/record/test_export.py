"""ACMI, trace and CSV, each read back by its format's rules and held against SQL."""

import collections
import csv
import io
import json
import math
import re

import pytest

from support.browser import AWKWARD
from support.program import SCENARIOS, record, tickfray
from support.stage import agent, command, node, play, wait


@pytest.fixture(scope="module")
def dogfight(tmp_path_factory):
    return record(tmp_path_factory.mktemp("air"), SCENARIOS / "air" / "dogfight.json")


@pytest.fixture
def awkward(tmp_path):
    tree = node("sequence", "Root", node("log", "Say", text="Note"), node("idle", AWKWARD))
    types = {AWKWARD: {"team": AWKWARD, "blackboard": {"Note": "text"}, "tree": tree}}
    agents = [agent(AWKWARD, AWKWARD, blackboard={"Note": f"{AWKWARD}\n-1\r\n#9"})]
    return play(tmp_path, 2, types, agents, name=AWKWARD)


def export(run, to, *words):
    return tickfray("export", run.path, "--to", to, *words).stdout


def read_acmi(text):
    """Yields each frame's time, its objects with all their properties so far, and its events."""
    lines = text.split("\n")
    assert lines[:2] == ["FileType=text/acmi/tacview", "FileVersion=2.2"] and lines[-1] == ""
    time, objects, events, removed = None, {"0": {}}, [], []
    for line in [*lines[2:-1], "#1e99"]:
        assert not line.endswith("\\"), "that would join the next line on"
        if line.startswith("#"):
            if time is not None:
                assert float(line[1:]) > time and "ReferenceTime" in objects["0"]
                yield time, objects, events
            for gone in removed:
                del objects[gone]
            time, events, removed = float(line[1:]), [], []
        elif line.startswith("-"):
            removed.append(line[1:])
        else:
            identity, *pairs = re.split(r"(?<!\\),", line)
            assert re.fullmatch("[0-9a-f]+", identity) and identity not in removed
            properties = dict(pair.replace("\\,", ",").split("=", 1) for pair in pairs)
            if "Event" in properties:
                events.append(properties["Event"].split("|"))
            else:
                objects.setdefault(identity, {}).update(properties)


def test_acmi_puts_every_object_where_sql_does(dogfight):
    query = "select agent, x, y, z, heading, pitch, bank from agent_state where tick = ?"
    frames = 0
    for tick, (time, objects, _) in enumerate(read_acmi(export(dogfight, "acmi"))):
        frames += 1
        assert time == pytest.approx(tick / 50)
        if tick % 97:
            continue
        named = {one["CallSign"]: one for one in objects.values() if "T" in one}
        rows = dogfight.rows(query, tick)
        assert named.keys() == {row[0] for row in rows}
        for name, x, y, z, heading, pitch, bank in rows:
            assert re.fullmatch(r"(-?\d+(\.\d+)?\|){8}\d+(\.\d+)?", named[name]["T"])
            longitude, latitude, *rest = map(float, named[name]["T"].split("|"))
            yaw = (heading + 90) % 360  # clockwise from north, where +x is east
            assert rest == pytest.approx([z, bank, pitch, yaw, x, -y, yaw], abs=0.006)
            metres = [math.radians(angle) * 6.36e6 for angle in (longitude, latitude)]
            assert metres == pytest.approx([x, -y], rel=0.005, abs=0.01)
            assert named[name]["Type"] == ("Weapon+Missile" if "#" in name else "Air+FixedWing")
            assert named[name]["Color"].lower() == named[name]["Coalition"]
    assert frames == dogfight.value("select count(*) from ticks")


def test_acmi_tells_who_fired_at_whom_and_who_died(dogfight):
    shooters, targets, deaths, outcomes = {}, {}, [], collections.Counter()
    for _, objects, events in read_acmi(export(dogfight, "acmi")):
        for one in objects.values():
            if "Parent" in one and one["CallSign"] not in shooters:
                shooters[one["CallSign"]] = objects[one["Parent"]]["CallSign"]
                targets[one["CallSign"]] = objects[one["LockedTarget"]]["CallSign"]
        deaths += [objects[event[1]]["CallSign"] for event in events if event[0] == "Destroyed"]
        outcomes.update(event[-1] for event in events if event[0] == "Timeout")
    query = "select other, agent from events where kind = ?"
    assert shooters and shooters == dict(dogfight.rows(query, "launch"))
    assert targets == dict(dogfight.rows(query, "lock"))
    assert deaths == dogfight.column("select agent from events where kind = 'death' order by tick")
    shots = "select count(*) from events where kind = ? and data like '%\"missile\":%'"
    assert outcomes["Outcome:Kill"] == dogfight.value(shots, "hit")
    assert outcomes["Outcome:Miss"] == dogfight.value(shots, "miss")


def test_a_cut_keeps_the_missiles_fired_at_an_agent_and_their_locks(dogfight):
    ((tick, target, missile),) = dogfight.rows(
        "select tick, agent, other from events where kind = 'missile_warning' order by tick limit 1"
    )
    text = export(dogfight, "acmi", "--ticks", f"{tick}:{tick}", "--agents", target)
    for time, objects, _ in read_acmi(text):
        named = {one.get("CallSign"): one for one in objects.values()}
        assert time == pytest.approx(tick / 50)
        assert {name for name in named if name and "#" not in name} == {target}
        assert objects[named[missile]["LockedTarget"]] is named[target]
    assert text.count("\n#") == 1


def test_text_cannot_break_out_of_acmi(awkward):
    frames = [(dict(objects), events) for _, objects, events in read_acmi(export(awkward, "acmi"))]
    assert len(frames) == 3 and frames[-1][0].keys() == {"0", "1"}
    kept = AWKWARD[:-1] + "\N{REVERSE SOLIDUS OPERATOR}"
    assert frames[-1][0]["0"]["Title"] == kept
    assert {frames[-1][0]["1"][key] for key in ("Name", "CallSign", "Coalition", "Label")} == {kept}
    assert frames[1][1] == [["Message", "1", AWKWARD.replace("|", "\N{DIVIDES}") + " -1  #9"]]


def read_trace(text):
    """Slices, as (agent, category, name, start, end, the slice around it), and instants."""
    events = json.loads(text)["traceEvents"]
    agents = {e["pid"]: e["args"]["name"] for e in events if e["name"] == "process_name"}
    threads = {e["tid"]: e["pid"] for e in events if e["name"] == "thread_name"}
    slices, instants, stacks = [], [], collections.defaultdict(list)
    latest = {}
    for event in (event for event in events if event["ph"] != "M"):
        assert threads[event["tid"]] == event["pid"]
        stack, what = stacks[event["tid"]], (agents[event["pid"]], event["cat"], event["name"])
        if event["ph"] in "BE":  # a viewer sorts them by time, and must find them so already
            assert event["ts"] >= latest.get(event["tid"], 0)
            latest[event["tid"]] = event["ts"]
        if event["ph"] == "B":
            stack.append(event)
        elif event["ph"] == "E":
            begin = stack.pop()
            assert begin["name"] == event["name"] and begin["ts"] <= event["ts"]
            slices.append((*what, begin["ts"], event["ts"], stack[-1]["name"] if stack else None))
        else:
            assert (event["ph"], event["s"]) == ("i", "t")
            instants.append((*what, event["ts"]))
    assert not any(stacks.values())
    return slices, instants


@pytest.fixture
def juggler(tmp_path):
    """Its parallel's branches overlap without nesting."""
    left = node("sequence", "Left", wait("One", 3), wait("Two", 3))
    tree = node("parallel", "Both", left, wait("Right", 4), finish="all")
    return play(tmp_path, 9, {"actor": {"tree": tree}}, timeline=[command(9, "despawn", "a")])


def in_ticks(slices):
    return {(name, start / 1e5, end / 1e5, around) for _, _, name, start, end, around in slices}


def test_trace_gives_each_branch_of_a_parallel_its_own_thread(juggler):
    slices, _ = read_trace(export(juggler, "trace", "--ticks", ":7"))
    assert in_ticks(slices) == {
        ("Both", 1, 7, None),
        ("Left", 1, 7, "Both"),
        ("One", 1, 4, "Left"),
        ("Two", 4, 7, "Left"),
        ("Right", 1, 5, None),
    }


def test_trace_clips_what_runs_past_the_ends_of_a_cut(juggler):
    slices, _ = read_trace(export(juggler, "trace", "--ticks", "6:6"))
    assert in_ticks(slices) == {("Both", 6, 7, None), ("Left", 6, 7, "Both"), ("Two", 6, 7, "Left")}


def test_trace_has_every_state_node_and_event(dogfight):
    slices, instants = read_trace(export(dogfight, "trace"))
    spans = (
        "select agent, 'state', state, from_tick * 20000, (to_tick + 1) * 20000 from state_spans"
    )
    assert sorted(s[:5] for s in slices if s[1] == "state") == sorted(dogfight.rows(spans))
    enters = "select agent, 'node', node, tick * 20000 from node_events where event = 'enter'"
    assert sorted(s[:4] for s in slices if s[1] == "node") == sorted(dogfight.rows(enters))
    events = dogfight.rows("select agent, 'event', kind, tick * 20000 from events")
    assert sorted(i for i in instants if i[2] != "transition") == sorted(events)


def test_text_stays_text_in_a_trace(awkward):
    slices, _ = read_trace(export(awkward, "trace"))
    assert (AWKWARD, "node", AWKWARD) in {one[:3] for one in slices}


def read_csv(run, *words):
    return list(csv.reader(io.StringIO(export(run, "csv", *words))))


def test_csv_is_agent_state_unless_a_view_is_named(dogfight):
    head, *rows = read_csv(dogfight, "--ticks", "100:101", "--agents", "blue_?,red_2")
    assert head[:3] == ["tick", "agent", "x"]
    wanted = dogfight.rows(
        "select tick, agent, x from agent_state where tick in (100, 101)"
        " and (agent like 'blue%' or agent = 'red_2')"
    )
    assert sorted((int(row[0]), row[1], float(row[2])) for row in rows) == sorted(wanted)
    spans = "select count(*) from state_spans where 500 between from_tick and to_tick"
    assert len(read_csv(dogfight, "--view", "state_spans", "--ticks", "500:500")) == (
        1 + dogfight.value(spans)
    )


def test_csv_writes_every_view(juggler):
    for view, _ in json.loads(tickfray("sql", juggler.path, "--json").stdout)["rows"]:
        rows = read_csv(juggler, "--view", view, "--agents", "a")
        assert len(rows) == 1 + juggler.value(f"select count(*) from {view}")


def test_csv_text_is_no_formula(awkward):
    _, row = read_csv(awkward, "--view", "agents", "--agents", AWKWARD)
    assert row[:3] == [f"'{AWKWARD}"] * 3
