"""`tickfray test`: folders, seeds, rates, kept recordings, JUnit and coverage."""

import pathlib
import xml.etree.ElementTree as ET

import pytest

from support.batch import bleeding, dice, rows, shell, swarming
from support.program import tickfray, tickfray_json, write_scenario
from support.stage import agent, condition, node, wait

LUCKY = "agent('a').Roll < chance"
LUCKY_SQL = "select value < 0.5 from blackboard where tick = 1"
PASSING = bleeding(expect=[{"always": "agent('a').alive"}])
FAILING = bleeding(expect=[{"always": "hp > 80", "for": "victim"}, {"at_end": "tick == 10"}])


def check(folder, *words, status=0):
    return tickfray_json("test", *words, cwd=folder, status=status)


def rolls(folder, seeds):
    """By seed, from a sweep, which judges no expectation."""
    path = write_scenario(folder, dice(), "rolls.json")
    tickfray("sweep", path, "--seeds", seeds, "-o", folder / "rolls.db")
    return dict(rows(folder / "rolls.db", "select seed, score from runs"))


def test_a_folder_is_searched_and_each_file_is_called_what_it_is(tmp_path):
    for name in ("all/deep", "all/.hidden"):
        (tmp_path / name).mkdir(parents=True)
    write_scenario(tmp_path, PASSING, "all/deep/good.JSON")
    write_scenario(tmp_path, FAILING, "all/.hidden/bad.json")
    write_scenario(tmp_path, bleeding(), "all/bare.json")
    write_scenario(tmp_path, {"types": {"wolf": {}}}, "all/library.json")
    write_scenario(tmp_path, {"layers": [], "tilewidth": 16}, "all/tiled.json")
    (tmp_path / "all/notes.txt").write_text("{")
    (tmp_path / "all/deep/loop").symlink_to("..")
    found = check(tmp_path, "all/")
    statuses = {one["file"]: one["status"] for one in found["scenarios"]}
    assert statuses == {"all/bare.json": "not checked", "all/deep/good.JSON": "passed"}
    assert found["skipped"] == ["all/library.json", "all/tiled.json"]
    printed = tickfray("test", "all", cwd=tmp_path).stdout
    assert "all/bare.json (no expectations)" in printed
    assert "1 passed, 0 failed, 1 with nothing to check" in printed
    assert not (tmp_path / "tickfray-failures").exists()


def test_a_file_that_does_not_load_is_an_error_and_the_others_still_run(tmp_path):
    (tmp_path / "a.json").write_text('{"agents": [')
    write_scenario(tmp_path, PASSING, "b.json")
    found = check(tmp_path, ".", "missing.json", status=2)["scenarios"]
    assert [one["status"] for one in found] == ["error", "passed", "error"]
    assert "a.json:1" in found[0]["error"]


def test_a_folder_without_scenarios_is_no_pass(tmp_path):
    assert "holds no scenarios" in tickfray("test", tmp_path, status=2).stderr


def test_a_failure_keeps_its_first_seed_and_a_command_that_reproduces_it(tmp_path):
    unlucky = [seed for seed, roll in rolls(tmp_path, 40).items() if roll >= 0.8]
    write_scenario(tmp_path, dice(expect=[{"at_end": LUCKY}]), "it's dice.json")
    words = ["it's dice.json", "--seeds", 40, "--set", "chance=0.8"]
    found = check(tmp_path, *words, "--jobs", 4, status=1)
    assert found == check(tmp_path, *words, "--jobs", 1, status=1)
    [failure] = found["scenarios"][0]["expectations"]
    assert (failure["seed"], failure["held"]) == (min(unlucky), 40 - len(unlucky))

    again = shell(failure["command"] + " -o again.db", tmp_path)
    assert again.returncode == 1
    assert failure["message"] in again.stdout
    hashes = "select hash from ticks"
    assert rows(tmp_path / failure["recording"], hashes) == rows(tmp_path / "again.db", hashes)
    printed = tickfray("test", *words, cwd=tmp_path, status=1).stdout
    assert all(failure[part] in printed for part in ("source", "message", "recording", "command"))


def test_a_run_with_an_error_keeps_the_ticks_before_it_and_a_command(tmp_path):
    write_scenario(tmp_path, swarming(expect=[{"always": "true"}]), "swarm.json")
    (case,) = check(tmp_path, "swarm.json", "--junit", "out.xml", status=2)["scenarios"]
    assert case["command"] == "tickfray run swarm.json --seed 0"
    assert case["failing_seeds"] == [0]
    kept = tmp_path / case["recording"]
    assert rows(kept, "select max(tick) from ticks") == [(2,)]
    meta = dict(rows(kept, "select * from meta"))
    assert (meta["stopped"], f"seed 0: {meta['error']}") == ("error", case["error"])
    assert case["recording"] in ET.parse(tmp_path / "out.xml").find(".//error").text
    assert case["command"] in tickfray("test", "swarm.json", cwd=tmp_path, status=2).stdout


def test_scenarios_of_one_name_keep_separate_recordings(tmp_path):
    for name in ("north", "south"):
        (tmp_path / name).mkdir()
        write_scenario(tmp_path / name, FAILING | {"name": name})
    for one in check(tmp_path, "north", "south", "--keep", "kept", status=1)["scenarios"]:
        recording = tmp_path / one["expectations"][0]["recording"]
        [(name,)] = rows(recording, "select value from meta where key = 'name'")
        assert (recording.parent.name, name) == ("kept", pathlib.Path(one["file"]).parent.name)


def test_findings_are_printed_even_if_no_recording_can_be_kept(tmp_path):
    path = write_scenario(tmp_path, FAILING)
    done = tickfray("test", path, "--keep", path / "inside", status=2)
    assert "tick 4, agent a" in done.stdout
    assert "cannot create the folder" in done.stderr


@pytest.mark.parametrize("form", [{"at_end": LUCKY}, {"sql": LUCKY_SQL, "rows": [[1]]}])
def test_a_rate_is_a_share_of_seeds_with_both_ends_included(tmp_path, form):
    lucky = [seed for seed, roll in rolls(tmp_path, 20).items() if roll < 0.5]
    share = len(lucky) / 20
    rates = [[share, share], [share + 0.01, 1], [0, share - 0.01]]
    path = write_scenario(tmp_path, dice(expect=[{**form, "rate": rate} for rate in rates]))
    [found] = check(tmp_path, path, "--seeds", 20, status=1)["scenarios"]
    exact, too_few, too_many = found["expectations"]
    assert [one["status"] for one in found["expectations"]] == ["passed", "failed", "failed"]
    assert exact["held"] == len(lucky)
    assert too_few["seed"] not in lucky
    assert too_many["seed"] == min(lucky)
    assert shell(too_many["command"], tmp_path).returncode == 1


def test_without_seeds_only_rates_get_many(tmp_path):
    expectations = [{"at_end": LUCKY, "rate": [0.2, 0.8]}, {"at_end": "tick == 1"}]
    path = write_scenario(tmp_path, dice(expect=expectations))
    [found] = check(tmp_path, path)["scenarios"]
    assert [one["runs"] for one in found["expectations"]] == [100, 1]
    [found] = check(tmp_path, path, "--seeds", 1)["scenarios"]
    assert [one["status"] for one in found["expectations"]] == ["not judged", "passed"]


def test_a_broken_query_meets_no_rate(tmp_path):
    path = write_scenario(tmp_path, dice(expect=[{"sql": "selct", "rows": [], "rate": [0, 0.5]}]))
    check(tmp_path, path, "--seeds", 2, status=1)


def test_set_reaches_the_scenarios_that_have_the_param(tmp_path):
    write_scenario(tmp_path, FAILING, "a.json")
    write_scenario(tmp_path, dice(expect=[{"at_end": "tick == 1"}]), "b.json")
    assert check(tmp_path, ".", "--set", "blow=1")["passed"] == 2
    refusal = tickfray("test", tmp_path, "--set", "blwo=1", status=2).stderr
    assert "did you mean 'blow'" in refusal


def test_junit_has_a_case_for_each_expectation_and_keeps_text_as_text(tmp_path):
    name = 'a <b> & "c" ]]> é'
    odd = {"name": name, "sql": "select char(1) || '<' -- \x01\n", "rows": []}
    write_scenario(tmp_path, FAILING | {"expect": [*FAILING["expect"], odd]}, "a&b.json")
    write_scenario(tmp_path, bleeding(), "bare.json")
    (tmp_path / "broken.json").write_text("<")
    check(tmp_path, ".", "--junit", "out.xml", status=2)
    root = ET.parse(tmp_path / "out.xml").getroot()
    outcomes = [[child.tag for child in case] for case in root.iter("testcase")]
    assert outcomes == [["failure"], [], ["failure"], ["skipped"], ["error"]]
    totals = [root.get(key) for key in ("tests", "failures", "errors", "skipped")]
    assert totals == ["5", "2", "1", "1"]
    assert root[0].get("name") == "./a&b.json"
    assert root[0][2].get("name").startswith(name)
    assert "tickfray run './a&b.json' --seed 0" in root[0][0][0].text


def test_a_junit_class_is_the_scenario_and_its_package_the_folder(tmp_path):
    (tmp_path / "air").mkdir()
    write_scenario(tmp_path, PASSING, "air/duel.v2.json")
    check(tmp_path, ".", "--junit", "out.xml")
    case = ET.parse(tmp_path / "out.xml").find(".//testcase")
    assert (case.get("classname"), case.get("file")) == ("air.duel_v2", "./air/duel.v2.json")


def test_junit_does_not_replace_a_scenario(tmp_path):
    path = write_scenario(tmp_path, PASSING)
    tickfray("test", "--junit", path, path, status=2)
    tickfray("test", path)


def brains(mood):
    guarded = [
        wait(name, 1, decorators=[condition(f"mood == {n}")]) for n, name in enumerate("XYZ")
    ]
    states = {"Start": {}, "Up": {"initial": "Low", "states": {"Low": {}, "High": {}}}, "Off": {}}
    transitions = [
        {"from": "Start", "to": "Up", "when": "mood == 0"},
        {"from": ["Start", "Low"], "to": "Off", "when": "mood == 1"},
        {"from": "*", "to": "High", "when": "mood == 2"},
    ]
    return {
        "duration": 0.1,
        "params": {"mood": mood},
        "trees": {"choice": node("selector", "Root", *guarded)},
        "machines": {"lift": {"initial": "Start", "states": states, "transitions": transitions}},
        "types": {"one": {"tree": "choice"}, "two": {"tree": "choice"}, "m": {"machine": "lift"}},
        "agents": [agent("a", "one"), agent("b", "m", 5)],
    }


def unreached(folder, *paths):
    coverage = check(folder, *paths, "--coverage")["coverage"]
    assert [coverage[kind]["total"] for kind in ("nodes", "states", "transitions")] == [4, 5, 3]
    return [part["name"] for part in coverage["unreached"]]


def test_coverage_lists_what_no_run_of_any_scenario_reached(tmp_path):
    first, second = (write_scenario(tmp_path, brains(mood), f"{mood}.json") for mood in (0, 1))
    off, high = "Start, Low -> Off when mood == 1", "* -> High when mood == 2"
    assert unreached(tmp_path, first) == ["Y", "Z", "High", "Off", off, high]
    assert unreached(tmp_path, first, second) == ["Z", "High", high]
    assert "  tree choice: node Z\n" in tickfray("test", tmp_path, "--coverage").stdout


def test_every_failing_seed_is_listed_and_the_first_few_are_told(tmp_path):
    unlucky = [seed for seed, roll in sorted(rolls(tmp_path, 60).items()) if roll >= 0.5]
    path = write_scenario(tmp_path, dice(expect=[{"at_end": LUCKY}, {"at_end": "true"}]))
    (case,) = check(tmp_path, path, "--seeds", 60, "--jobs", 3, status=1)["scenarios"]
    assert [one["failing_seeds"] for one in case["expectations"]] == [unlucky, []]
    text = tickfray("test", path, "--seeds", 60, cwd=tmp_path, status=1).stdout
    first = ", ".join(map(str, unlucky[:8]))
    assert f"failing seeds: {first} and {len(unlucky) - 8} more\n" in text
