"""`tickfray hunt`, on puzzles whose shortest answers are known."""

import json
import shlex

import pytest

from support.program import tickfray, tickfray_json, write_scenario

CODE = [3, 0, 5, 5, 1, 4, 2, 0, 3, 1, 1, 4]


def puzzle(player, actions, expect, duration=30, **environment):
    if actions:
        environment["actions"] = actions
    return {
        "tick_rate": 10,
        "duration": duration,
        "types": {"player": player},
        "agents": [{"name": "p", "type": "player", "at": [0.5, 0.5]}],
        "environment": {"agent": "p", "observations": {"hp": "hp"}, **environment},
        "expect": expect,
    }


def numbers(*names):
    return {name: {"type": "number", "initial": 0} for name in names}


def setting(key, to):
    return {"do": {"type": "set", "key": key, "to": to}}


def number_lock():
    def press(digit):
        right = " or ".join(f"Stage == {i}" for i, wanted in enumerate(CODE) if wanted == digit)
        return setting("Stage", f"if({right}, Stage + 1, 0)")

    actions = {f"press{digit}": press(digit) for digit in range(6)}
    expect = [{"name": "shut", "never": "agent('p').Stage == 12"}]
    return puzzle({"blackboard": numbers("Stage")}, actions, expect)


def machine_lock():
    forget = [{"type": "clear", "key": "Key"}]
    transitions = []
    for i, digit in enumerate(CODE):
        transitions += [
            {"from": f"S{i}", "to": f"S{i + 1}", "when": f"Key == {digit}"},
            {"from": f"S{i}", "to": "S0", "when": f"is_set(Key) and Key != {digit}"},
        ]
    actions = {f"press{d}": [{"command": "set", "key": "Key", "value": d}] for d in range(6)}
    expect = [{"name": "shut", "for": "player", "never": "state == 'S12'"}]
    scenario = puzzle({"blackboard": {"Key": "number"}, "machine": "lock"}, actions, expect)
    states = {f"S{i}": {"enter": forget} for i in range(13)}
    scenario["machines"] = {"lock": {"initial": "S0", "states": states, "transitions": transitions}}
    return scenario


def dice(*expect):
    roll = {"Roll": {"type": "number", "initial": "floor(random(200))"}}
    return {
        "tick_rate": 10,
        "duration": 1,
        "types": {"die": {"blackboard": roll}},
        "agents": [{"name": "p", "type": "die", "at": [0.5, 0.5]}],
        "expect": list(expect),
    }


def find(folder, scenario, *words):
    """The report of a find, whose own command must fail in the same way."""
    write_scenario(folder, scenario, "a level.json")
    found = tickfray_json("hunt", "a level.json", "-o", "found.json", *words, status=1, cwd=folder)
    assert found["found"]
    assert json.loads((folder / "found.json").read_text()) == found["commands"]
    again = tickfray(*shlex.split(found["reproduce"])[1:], status=1, cwd=folder)
    assert f"tick {found['tick']}" in again.stdout
    assert found["message"] in again.stdout
    assert again.stderr == ""
    return found


@pytest.mark.parametrize("lock", [number_lock, machine_lock])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_it_opens_a_lock_of_twelve_states_with_the_twelve_presses(tmp_path, lock, seed):
    found = find(tmp_path, lock(), "--seed", seed, "--steps", 100_000)
    presses = [(command["tick"], command["action"]) for command in found["commands"]]
    first = 2 if lock is machine_lock else 1  # a machine enters S0, which forgets, in tick 1
    assert presses == [(first + i, f"press{digit}") for i, digit in enumerate(CODE)]
    assert (found["seed"], found["tick"], found["expectation"]["name"]) == (
        seed,
        first + 11,
        "shut",
    )


def test_a_run_longer_than_the_hunt_does_not_take_all_its_steps(tmp_path):
    scenario = number_lock() | {"duration": 10_000}
    write_scenario(tmp_path, scenario, "lock.json")
    found = tickfray_json("hunt", "lock.json", "--steps", 100_000, status=1, cwd=tmp_path)
    assert [command["action"] for command in found["commands"]] == [f"press{d}" for d in CODE]


def test_it_brings_two_learners_to_their_places_at_once(tmp_path):
    scenario = number_lock()
    scenario["agents"].append({"name": "q", "type": "player", "at": [3.5, 0.5]})
    del scenario["environment"]["agent"]
    scenario["environment"]["agents"] = ["p", "q"]
    scenario["expect"] = [{"never": "agent('p').Stage == 7 and agent('q').Stage == 8"}]
    commands = find(tmp_path, scenario, "--steps", 500_000)["commands"]
    for name, stage in ("p", 7), ("q", 8):
        presses = [command["action"] for command in commands if command["agent"] == name]
        assert presses == [f"press{digit}" for digit in CODE[:stage]]


def test_the_result_depends_on_the_seed_and_not_on_the_jobs(tmp_path):
    path = write_scenario(tmp_path, machine_lock())

    def hunt(seed, jobs):
        return tickfray_json("hunt", path, "--seed", seed, "--jobs", jobs, status=1)

    assert hunt(1, 1) == hunt(1, 2) == hunt(1, 5)
    assert hunt(1, 1)["steps"] != hunt(2, 1)["steps"]


def test_a_find_is_told_in_words(tmp_path):
    write_scenario(tmp_path, number_lock(), "lock.json")
    lines = tickfray("hunt", "lock.json", "-o", "f.json", "--seed", 4, status=1, cwd=tmp_path)
    assert lines.stdout.splitlines()[1:7] == [
        "  shut: never agent('p').Stage == 12",
        "  seed 4, tick 12: it was true, with agent('p').Stage = 12",
        "It takes 12 commands:",
        "  tick 1: p chooses press3",
        "  tick 2: p chooses press0",
        "  tick 3: p chooses press5, 2 times",
    ]
    assert lines.stdout.endswith("reproduce: tickfray run lock.json --seed 4 --commands f.json\n")


def test_with_no_find_it_tells_what_it_never_reached_and_writes_nothing(tmp_path):
    scenario = machine_lock()
    scenario["machines"]["lock"]["transitions"][22]["when"] = "Key == 6"
    scenario["expect"].append({"name": "odds", "at_end": "time < 0", "rate": [0.5, 1]})
    words = ["hunt", write_scenario(tmp_path, scenario), "-o", tmp_path / "f", "--steps", 60_000]
    report = tickfray_json(*words)
    assert (report["found"], report["seed"], report["commands"]) == (False, None, [])
    assert report["steps"] == 60_000
    assert report["coverage"]["states"] == {"reached": 12, "total": 13}
    assert [skipped["name"] for skipped in report["not_hunted"]] == ["odds"]
    assert "machine lock: state S12\n" in tickfray(*words).stdout
    assert [path.name for path in tmp_path.iterdir()] == ["scenario.json"]


@pytest.mark.parametrize(
    "expectation",
    [
        {"never": "agent('p').Roll == 77"},
        {"at_end": "agent('p').Roll != 77"},
        {"sql": "select count(*) from blackboard where key = 'Roll' and value < 10", "rows": [[0]]},
    ],
)
def test_with_no_environment_it_searches_seeds(tmp_path, expectation):
    assert find(tmp_path, dice(expectation))["commands"] == []


def test_with_no_environment_a_step_is_a_tick(tmp_path):
    path = write_scenario(tmp_path, dice({"always": "agent('p').Roll < 200"}))
    report = tickfray_json("hunt", path, "--steps", 995)
    assert (report["steps"], report["seeds"]) == (995, 100)


def test_it_finds_a_seed_and_an_action_together(tmp_path):
    keys = {"Roll": {"type": "number", "initial": "floor(random(100))"}, **numbers("Bet")}
    expect = [{"for": "player", "never": "Roll == 77 and Bet == 1"}]
    found = find(tmp_path, puzzle({"blackboard": keys}, {"bet": setting("Bet", 1)}, expect))
    assert [command["tick"] for command in found["commands"]] == [1]


@pytest.mark.parametrize("each", [{"for": "player", "eventually": "time < 0.15"}, {}])
def test_a_fork_remembers_what_has_been_met(tmp_path, each):
    scenario = number_lock()
    scenario["duration"] = 1
    scenario["expect"] = [each or {"eventually": "time < 0.15"}]
    assert not tickfray_json("hunt", write_scenario(tmp_path, scenario), "--steps", 5000)["found"]


def test_it_plays_on_to_the_end_for_what_fails_only_there(tmp_path):
    scenario = number_lock()
    scenario["expect"] = [{"at_end": "agent('p').Stage < 6"}]
    found = find(tmp_path, scenario)
    assert (found["tick"], len(found["commands"])) == (300, 6)


def test_it_keeps_to_masks_and_stops_when_the_learner_is_done(tmp_path):
    actions = {"up": setting("N", "N + 1"), "cheat": {"when": "N < 0", **setting("N", 9)}}
    expect = [{"for": "player", "never": "N > 3"}]
    scenario = puzzle({"blackboard": numbers("N")}, actions, expect, terminated="N == 3")
    assert not tickfray_json("hunt", write_scenario(tmp_path, scenario), "--steps", 5000)["found"]


def test_it_sets_controls(tmp_path):
    controls = {"A": {"low": -1, "high": 1}, "B": {"low": 0.1, "high": 0.7}}
    expect = [{"for": "player", "never": "A == -1 and B == 0.7"}]
    scenario = puzzle({"blackboard": numbers("A", "B")}, None, expect, controls=controls)
    (command,) = find(tmp_path, scenario)["commands"]
    assert command == {
        "tick": 1,
        "command": "choose",
        "agent": "p",
        "controls": {"A": -1, "B": 0.7},
    }


def test_it_follows_a_condition_that_is_nearer_to_turning(tmp_path):
    """A stat is no trait, and only strict alternation raises this one."""
    actions = {
        f"step{side}": setting("height", f"if(height % 2 == {side}, height + 1, 0)")
        for side in (0, 1)
    }
    scenario = puzzle({"stats": {"height": 0}}, actions, [{"always": "agent('p').height < top"}])
    scenario["params"] = {"top": 1000}
    found = find(tmp_path, scenario, "--set", "top=60")
    assert (found["tick"], len(found["commands"])) == (60, 60)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [(["--steps", 0], "--steps"), (["-o", "scenario.json"], "scenario.json"), (["-o", "-"], "-o")],
)
def test_bad_usage_is_refused(tmp_path, words, complaint):
    before = write_scenario(tmp_path, number_lock()).read_text()
    assert complaint in tickfray("hunt", "scenario.json", *words, status=2, cwd=tmp_path).stderr
    assert (tmp_path / "scenario.json").read_text() == before


def test_a_missing_folder_is_told_before_the_search(tmp_path):
    path = write_scenario(tmp_path, number_lock())
    result = tickfray("hunt", path, "-o", tmp_path / "absent" / "found.json", status=2)
    assert "no such file or directory" in result.stderr
    assert result.stdout == ""


def test_an_earlier_file_that_stays_is_warned_of(tmp_path):
    path, found = write_scenario(tmp_path, number_lock()), tmp_path / "found.json"
    assert tickfray("hunt", path, "--steps", 5, "-o", found).stderr == ""
    found.write_text("[]")
    result = tickfray("hunt", path, "--steps", 5, "-o", found)
    assert "found.json is left as it was" in result.stderr
    assert "0 of 0" not in result.stdout
    assert found.read_text() == "[]"
