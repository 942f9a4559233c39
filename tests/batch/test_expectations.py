"""What each kind of expectation means, as `run` judges it."""

import json

import pytest

from support.batch import bleeding
from support.program import tickfray, write_scenario
from support.stage import command

HP = "agent('a').hp"
LAST_HP = "select hp from agent_state where agent = 'a' and tick = 10"


def judge(folder, expectations, *words, **parts):
    path = write_scenario(folder, bleeding(expect=expectations, **parts))
    summary = tickfray("run", path, "--json", *(words or ["--force"]), cwd=folder, status=None)
    assert summary.returncode in (0, 1), summary.stderr
    found = json.loads(summary.stdout)["expectations"]
    assert summary.returncode == any(one["status"] == "failed" for one in found)
    return found


@pytest.mark.parametrize(
    "expectation",
    [
        {"always": f"{HP} >= 70"},
        {"never": f"{HP} < 70"},
        {"eventually": f"{HP} == 100", "within": 0},
        {"eventually": f"{HP} == 80", "within": 0.4},
        {"eventually": f"{HP} == 70"},
        {"at_end": f"{HP} == 70"},
        {"always": "hp == 100", "for": "bystander"},
        {"eventually": "hp == 90 or position.x == 5 and tick == 7", "for": "victim"},
        {"sql": LAST_HP, "rows": [[70.0000009]]},
        {"sql": "select 'a', null, 1 = 1", "rows": [["a", None, True]]},
        {"sql": "select 1 from events where kind = 'death'", "rows": []},
        {"sql": "select value from meta where key = 'status'", "rows": [["complete"]]},
    ],
)
def test_an_expectation_that_holds_passes(tmp_path, expectation):
    assert judge(tmp_path, [expectation])[0]["status"] == "passed"


@pytest.mark.parametrize(
    ("expectation", "tick", "agent", "values"),
    [
        ({"always": f"{HP} < 100"}, 0, None, {HP: 100}),
        ({"always": f"{HP} > 70"}, 10, None, {HP: 70}),
        ({"never": f"{HP} == 80"}, 4, None, {HP: 80}),
        ({"eventually": f"{HP} == 80", "within": 0.3}, 3, None, {HP: 90}),
        ({"eventually": f"{HP} == 0", "within": 99}, 10, None, {HP: 70}),
        ({"at_end": f"{HP} == 80"}, 10, None, {HP: 70}),
        ({"always": "hp == 100", "for": "victim"}, 2, "a", {"hp": 90}),
        ({"eventually": "hp < 100", "for": "victim"}, 10, "b", {"hp": 100}),
        ({"at_end": "hp > 70", "for": "victim"}, 10, "a", {"hp": 70}),
        ({"sql": LAST_HP, "rows": [[70.000002]]}, 10, None, [[70]]),
        ({"sql": LAST_HP, "rows": [["70"]]}, 10, None, [[70]]),
        ({"sql": LAST_HP, "rows": [[70], [70]]}, 10, None, [[70]]),
        ({"sql": LAST_HP, "rows": [[70, 70]]}, 10, None, [[70]]),
        ({"sql": LAST_HP, "rows": []}, 10, None, [[70]]),
        ({"sql": "select null", "rows": [[0]]}, 10, None, [[None]]),
    ],
)
def test_a_failure_gives_the_tick_the_agent_and_the_values(
    tmp_path, expectation, tick, agent, values
):
    [found] = judge(tmp_path, [expectation])
    assert (found["status"], found["tick"], found["agent"]) == ("failed", tick, agent)
    assert found["values"] == values


def test_a_query_that_cannot_run_fails_and_says_why(tmp_path):
    [found] = judge(tmp_path, [{"sql": "select * from agent_stat", "rows": []}])
    assert found["status"] == "failed"
    assert "agent_state" in found["message"]


def test_a_long_result_names_the_first_row_that_differs(tmp_path):
    wanted = [[tick] for tick in range(10)] + [[99]]
    [found] = judge(tmp_path, [{"sql": "select tick from ticks order by 1", "rows": wanted}])
    assert found["message"] == "row 11 was [10] instead of [99]"


def test_an_agent_that_leaves_has_had_its_chance(tmp_path):
    expectation = {"eventually": "tick == 8", "for": "bystander"}
    [found] = judge(tmp_path, [expectation], timeline=[command(3, "despawn", "c")])
    assert (found["status"], found["tick"], found["agent"]) == ("failed", 3, "c")


def test_a_newcomer_inherits_nothing_from_an_agent_that_left(tmp_path):
    spawn = command(6, "spawn", type="bystander", at=[20, 0]) | {"name": "late"}
    expectation = {"eventually": "tick == 1", "for": "bystander"}
    [found] = judge(tmp_path, [expectation], timeline=[command(3, "despawn", "c"), spawn])
    assert (found["status"], found["agent"]) == ("failed", "late")


@pytest.mark.parametrize("kind", ["at_end", "eventually"])
def test_of_several_who_fail_the_one_in_the_lowest_slot_is_named(tmp_path, kind):
    spawn = command(6, "spawn", type="victim", at=[20, 0]) | {"name": "late"}
    expectation = {kind: "tick == 3", "for": "victim"}
    later = command(5, "spawn", type="victim", at=[30, 0]) | {"name": "earlier"}
    timeline = [later, command(5, "despawn", "b"), spawn]
    [found] = judge(tmp_path, [expectation], timeline=timeline)
    assert (found["status"], found["agent"]) == ("failed", "late")


def test_eventually_for_nobody_is_not_a_pass(tmp_path):
    [found] = judge(tmp_path, [{"eventually": "alive", "for": "victim"}], agents=[], timeline=[])
    assert found["message"] == "there had been no victim"


def test_stop_when_is_the_end(tmp_path):
    [found] = judge(tmp_path, [{"at_end": f"{HP} == 90"}], stop_when="tick == 3")
    assert found["status"] == "passed"


@pytest.mark.parametrize(
    ("words", "statuses"),
    [
        (["--no-record"], ["passed", "failed", "passed", "passed", "not judged", "not judged"]),
        (["--ticks", 5], ["passed", "failed", "not judged", "not judged"] + ["not judged"] * 2),
        (["--ticks", 15], ["passed", "failed", "passed", "passed", "not judged", "not judged"]),
    ],
)
def test_what_a_run_cannot_show_is_not_judged(tmp_path, words, statuses):
    expectations = [
        {"eventually": "tick == 2"},
        {"never": "tick == 3"},
        {"always": "tick <= 10"},
        {"at_end": "tick == 10"},
        {"sql": LAST_HP, "rows": [[70]]},
        {"at_end": "tick == 0", "rate": [0.5, 1]},
    ]
    assert [found["status"] for found in judge(tmp_path, expectations, *words)] == statuses


def test_the_summary_says_what_failed_and_what_was_not_judged(tmp_path):
    expectations = [{"always": "hp == 100", "for": "victim"}, {"sql": LAST_HP, "rows": [[70]]}]
    path = write_scenario(tmp_path, bleeding(expect=expectations))
    printed = tickfray("run", path, "--no-record", status=1).stdout
    assert "seed 0, tick 2, agent a: it was false, with hp = 90" in printed
    assert "0 passed, 1 failed, 1 not judged (a query needs a recording)" in printed
