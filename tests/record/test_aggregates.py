"""median, percentile and stddev, against Python's statistics."""

import pathlib
import random
import statistics

import pytest

from support.program import tickfray, tickfray_json

FILE = pathlib.Path(__file__).with_name("format-1.db")


def rows(query, values):
    listed = ", ".join(f"({place}, {value})" for place, value in enumerate(values))
    return tickfray_json("sql", FILE, f"with t (i, v) as (values {listed}) {query}")["rows"]


@pytest.mark.parametrize("count", [2, 3, 10, 101])
def test_they_agree_with_the_textbook(count):
    chance = random.Random(count)
    values = [1e9 + chance.randrange(40) / 4 for _ in range(count)]
    cuts = statistics.quantiles(values, n=200, method="inclusive")
    query = "select median(v), percentile(v, 0), percentile(v, 97.5), percentile(v, 100), stddev(v)"
    wanted = [statistics.median(values), min(values), cuts[194], max(values)]
    (row,) = rows(f"{query} from t", [*values, "null"])
    assert row == pytest.approx([*wanted, statistics.stdev(values)], rel=0, abs=1e-6)


def test_too_few_values_give_null():
    assert rows("select median(v), stddev(v) from t", ["null"]) == [[None, None]]
    assert rows("select median(v), stddev(v) from t", [3]) == [[3, None]]
    assert rows("select percentile(v, 5), stddev(v) from t where 0", [3]) == [[None, None]]


def test_they_slide_as_window_functions():
    chance = random.Random(5)
    values = [chance.randrange(9) for _ in range(60)]
    window = "window w as (order by i rows between 3 preceding and 1 following)"
    given = rows(f"select median(v) over w, stddev(v) over w from t {window}", values)
    frames = [values[max(0, i - 3) : i + 2] for i in range(len(values))]
    assert [row[0] for row in given] == [statistics.median(frame) for frame in frames]
    assert [row[1] for row in given] == pytest.approx([statistics.stdev(f) for f in frames])


def test_a_window_keeps_nothing_of_the_values_that_left_it():
    query = "select stddev(v) over (order by i rows 2 preceding) from t"
    assert rows(query, [1e9, 0.7, 12.3, 0.1, 0.1, 0.1])[-1] == [0]
    assert rows(query, [1, "9e999", 1, 2, 3])[-2:] == [[None], [1]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("median(agent)", "median() was given a value that is not a number"),
        ("stddev(agent)", "stddev() was given a value that is not a number"),
        ("percentile(x, 101)", "from 0 to 100"),
        ("percentile(x, null)", "from 0 to 100"),
        ("percentile(x, tick % 2)", "the same second argument in every row"),
    ],
)
def test_what_would_give_a_wrong_number_is_refused(call, message):
    assert message in tickfray("sql", FILE, f"select {call} from agent_state", status=2).stderr
