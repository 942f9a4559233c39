"""The replay page in a real browser, held against what SQL says."""

# The fixtures are imported, and then named as parameters.
# ruff: noqa: F401, F811

import json
import math
import random
import re
import sqlite3

import pytest

from support.browser import AWKWARD, NARROW, browser, page
from support.program import SCENARIOS, record
from support.stage import agent, assign, command, condition, keys, node, play, put, wait

PLACE = "select x, y from agent_state where agent = ? and tick = ?"
COLUMNS = ["x", "y", "z", "heading", "pitch", "bank", "hp", "mp", "state", "node"]
FLOOR, RED, GREEN, AMBER, WHITE = "#2a3242", "#f87171", "#4ade80", "#fbbf24", "#e4e9f2"
FIRST_TEAM, SECOND_TEAM = "#5aa9ff", "#ffa24d"
TIMELINE, MAP, GUTTER, MARGIN = ".timeline canvas", ".map canvas", 72, 14


def same(shown, value):
    if isinstance(value, int | float):
        return float(shown) == value
    return shown == (value or "")


def running_nodes(run, name, tick):
    query = (
        "select node, sum(case event when 'enter' then 1 when 'blocked' then 0 else -1 end)"
        " from node_events where agent = ? and tick <= ? and tree != 'act' group by tree, node"
    )
    return sorted(where for where, count in run.rows(query, name, tick) for _ in range(count))


def assert_matches_sql(page, run):
    """Everything that the inspector shows about its agent, at its tick."""
    name, tick = page.agent, page.tick
    where = "where agent = ? and tick = ?"
    (row,) = run.rows(f"select {', '.join(COLUMNS)} from agent_state {where}", name, tick)
    state = dict(zip(COLUMNS, row, strict=True))
    shown = page.exact(".summary data", "column")
    assert {"x", "y", "z", "heading"} <= shown.keys()
    assert all(same(text, state[column]) for column, text in shown.items()), (tick, shown, state)

    board = dict(run.rows(f"select key, value from blackboard {where}", name, tick))
    shown = page.exact(".blackboard data", "key")
    assert shown.keys() == board.keys()
    assert all(same(shown[key], value) for key, value in board.items()), (tick, shown, board)

    assert sorted(page.names(".running > .node")) == running_nodes(run, name, tick)
    assert page.names(".state.active")[-1:] == [name for name in [state["state"]] if name]


def scrub(page, tick, last):
    width = page.box(TIMELINE)[2] - GUTTER - MARGIN
    page.drag(TIMELINE, (GUTTER + width / 2, 8), (GUTTER + width * tick / last, 8))
    assert abs(page.tick - tick) <= last / width + 1


@pytest.mark.parametrize("scenario", ["guard.json", "monsters.json", "air/dogfight.json"])
def test_scrubbing_and_selecting_show_what_sql_gives(page, tmp_path, scenario):
    run = record(tmp_path, SCENARIOS / scenario)
    last = run.value("select max(tick) from ticks")
    page.view(run.path)
    lives = "select agent, ifnull(despawn_tick, ?) from agents where spawn_tick = 0"
    ends = dict(run.rows(lives, last))
    choose = random.Random(1)
    for place, name in enumerate(page.texts(".roster .name")[:3], 1):
        page.click(f".roster button:nth-child({place})")
        assert page.agent == name
        for _ in range(3):
            scrub(page, choose.randrange(10, min(ends[name], 1000) - 10), last)
            assert_matches_sql(page, run)
    page.resize(NARROW)
    page.settle()
    assert not page.overflows()
    assert page.box(MAP)[2] == page.script("return document.documentElement.clientWidth") < 600


def test_a_cut_page_starts_from_how_things_stood(page, tmp_path):
    run = record(tmp_path, SCENARIOS / "guard.json")
    first = run.value("select min(tick) from events where kind = 'hit'") + 3
    page.view(run.path, "--ticks", f"{first}:{first + 200}", "--agents", "guard")
    assert (page.tick, page.agent) == (first, "guard")
    assert_matches_sql(page, run)
    assert page.texts(".decisions .abort header b")
    assert "hero" not in page.texts(".roster .name")
    written = run.rows(
        "select writer, max(tick) from blackboard_changes"
        " where agent = 'guard' and tick <= ? group by key",
        first,
    )
    assert sorted(page.texts(".blackboard button")) == sorted(f"{a} · {b}" for a, b in written)
    page.press("End")
    assert page.tick == first + 200
    assert_matches_sql(page, run)


@pytest.fixture
def yard(tmp_path):
    """A floor of 24 by 16 units from (-8, -4), where `a` sees `b` once its sight has grown."""
    tree = node(
        "selector",
        "Root",
        node(
            "attack",
            "Strike",
            target="Target",
            range="reach",
            damage=0,
            windup=100,
            decorators=[condition("is_set(Target)", "both")],
        ),
        node("idle", "Rest"),
        services=[{"type": "detect", "key": "Target", "range": "sight * 2"}],
    )
    actor = {
        "team": "one",
        "stats": {"sight": 2, "reach": 2},
        "blackboard": {"Target": "agent"},
        "tree": tree,
    }
    timeline = [
        put(20, "sight", 3.5),
        command(40, "set_cells", at=[5, 4], size=[2, 1], walkable=False),
        command(50, "act", "b", action={"type": "move_to", "name": "Go", "to": [7, -3]}),
        command(90, "add_stage", at=[8, -2], rows=["...", "..."]),
    ]
    agents = [agent("a", "actor", 1, 5), agent("b", "other", 7, 5)]
    ground = {"width": 12, "height": 8, "origin": [-4, -2], "cell_size": 2}
    types = {"actor": actor, "other": {"team": "two", "stats": {"speed": 1}}}
    return play(tmp_path, 110, types, agents, timeline, map=ground)


def ruler(page):
    """Where a place of the yard is on the map, told by where its floor is drawn."""
    left, top, right, _ = page.extent(FLOOR)
    scale = (right - left + 1) / 24
    return lambda x, y: (left - 1 + (x + 8) * scale, top - 1 + (y + 4) * scale)


def test_the_map_shows_agents_rings_and_paths_where_they_are(page, yard):
    page.view(yard.path, fragment="#tick=10&agent=a")
    at = ruler(page)
    assert page.shows(FIRST_TEAM, at(1, 5), 6) and page.shows(SECOND_TEAM, at(7, 5), 6)
    assert page.shows(RED, at(-3, 5)) and page.shows(AMBER, at(-1, 5))
    assert not page.shows(GREEN, at(4.5, 5))

    page.go(30, "a")
    assert page.shows(GREEN, at(-6, 5)) and page.shows(GREEN, at(4.5, 5))
    assert not page.shows(RED, at(-3, 5))

    page.go(70, "b")
    assert page.shows(SECOND_TEAM, at(*yard.rows(PLACE, "b", 70)[0]), 6)
    assert page.shows(WHITE, at(7, -3), 5)
    assert page.texts(".strays") == ["act: Go"]


def test_the_map_changes_over_time_both_ways(page, yard):
    page.view(yard.path, fragment="#tick=39")
    at = ruler(page)
    whole = page.extent(FLOOR)

    def is_floor(x, y):
        return page.shows(FLOOR, at(x, y), slack=0)

    assert is_floor(11, 9) and not is_floor(19, -3)
    page.go(89)
    assert not is_floor(11, 9) and not is_floor(19, -3)
    page.go(110)
    assert is_floor(19, -3) and not is_floor(19, 9)
    page.go(39)
    assert is_floor(11, 9) and page.extent(FLOOR) == whole


def test_the_mouse_chooses_pans_and_zooms(page, yard):
    page.view(yard.path, fragment="#tick=5")
    at = ruler(page)
    page.click(MAP, at(7, 5))
    assert page.agent == "b"
    page.click(MAP, at(-6, -2))
    assert page.agent is None

    left, top, right, _ = page.extent(FLOOR)
    page.drag(MAP, (200, 200), (230, 190))
    assert page.extent(FLOOR)[:3] == pytest.approx([left + 30, top - 10, right + 30], abs=1)
    page.wheel(MAP, (left + 30, top - 10), 500 * math.log(2))
    halved = [left + 30, top - 10, 30 + (left + right) / 2]
    assert page.extent(FLOOR)[:3] == pytest.approx(halved, abs=2)
    page.press("0")
    assert page.extent(FLOOR)[:3] == [left, top, right]


def test_keys_and_buttons_move_through_time(page, yard):
    page.view(yard.path, fragment="#tick=12&agent=a")
    page.press("ArrowRight", "ArrowRight", "ArrowLeft")
    assert page.tick == 13
    page.press("ArrowLeft", shift=True)
    assert page.tick == 3
    page.click("[aria-label='One tick back']")
    assert page.tick == 2
    page.press("n")
    assert page.tick == 20
    page.click("[aria-label='Previous event']")
    assert page.tick == 0
    page.fill("#tick", "77\n")
    assert page.tick == 77

    page.press("]", "]", "]", " ")
    assert page.script("return document.querySelector('select').value") == "8×"
    page.driver.execute_async_script(
        "const wait = () => location.hash === '#tick=110&agent=a' ? arguments[0]()"
        " : setTimeout(wait, 20); wait()"
    )
    assert page.texts(".play[aria-pressed=false]") == [""]


def test_the_inspector_explains_an_abort_and_marks_a_fresh_change(page, yard):
    page.view(yard.path, fragment="#tick=19&agent=a")
    assert page.texts(".decisions header") == [] and page.texts(".fresh th") == []
    page.press("ArrowRight")
    ((reason, inputs),) = yard.rows(
        "select reason, inputs from node_events where event = 'abort' and tick = 20"
    )
    assert page.texts(".decisions .abort header b") == ["Rest"]
    assert page.texts(".decisions code") == [reason]
    assert page.texts(".decisions li") == [f"{k} = {v}" for k, v in json.loads(inputs).items()]
    assert page.texts(".fresh th") == ["Target", "sight"]
    assert page.names(".abort > .node") == ["Rest"]
    page.go(35, "a")
    assert page.texts(".fresh th") == []


def test_the_end_of_a_parallel_is_marked_but_is_not_the_latest_abort(page, tmp_path):
    tree = node(
        "sequence",
        "Root",
        node("parallel", "Both", wait("Main", 2), node("idle", "Side")),
        wait("Then", 9),
    )
    page.view(play(tmp_path, 5, {"actor": {"tree": tree}}).path, fragment="#tick=4&agent=a")
    assert page.names(".abort > .node") == ["Side"]
    assert page.texts(".decisions header") == []


def test_a_machine_marks_the_transition_that_was_taken(page, tmp_path):
    machine = {
        "initial": "Calm",
        "states": {"Calm": {}, "Alert": {"initial": "Look", "states": {"Look": {}, "Run": {}}}},
        "transitions": [
            {"from": "Calm", "to": "Alert", "when": "Fear > 1"},
            {"from": "Look", "to": "Run", "when": "Fear > 2"},
            {"from": "*", "to": "Calm", "when": "Fear < 1"},
        ],
    }
    types = {"actor": {"blackboard": keys(Fear=1), "machine": machine}}
    run = play(tmp_path, 40, types, timeline=[put(10, "Fear", 2), put(30, "Fear", 0)])
    page.view(run.path, fragment="#tick=10&agent=a")
    assert page.names(".state.active") == ["Alert", "Look"]
    assert page.texts(".arrow.taken") == ["1"]
    assert page.texts(".decisions .transition :is(header b, code, li)") == [
        "Calm → Look",
        "Fear > 1",
        "Fear = 2",
    ]
    page.hover(TIMELINE, (page.box(TIMELINE)[2] / 2, 70))
    assert page.script(f"return document.querySelector('{TIMELINE}').title") == (
        "Look: ticks 10 to 29"
    )
    page.press("n")
    assert (page.tick, page.names(".state.active")) == (30, ["Calm"])
    assert page.texts(".arrow.taken") == ["3"]


def test_two_uses_of_a_subtree_are_told_apart(page, tmp_path):
    uses = [node("subtree", name, tree="nap") for name in ("First", "Second")]
    types = {"actor": {"tree": node("sequence", "Root", *uses)}}
    run = play(tmp_path, 20, types, trees={"nap": wait("Nap", 5)})
    page.view(run.path, fragment="#tick=8&agent=a")
    assert page.names("li:has(> [data-name=First]) .running > .node") == []
    assert page.names("li:has(> [data-name=Second]) .running > .node") == ["Nap"]


def test_a_missile_has_a_lock_line_a_ring_and_a_place_in_the_side_view(page, tmp_path):
    weapon = {"kind": "missile", "speed": 100, "lifetime": 20, "damage": 1, "ammo": 1}
    types = {
        "site": {
            "body": "fixed",
            "team": "one",
            "weapons": ["dart"],
            "tree": {"type": "fire", "weapon": "dart", "target": "agent('jet')"},
        },
        "jet": {"body": "aircraft", "team": "two", "stats": {"speed": 1, "warning_distance": 150}},
    }
    agents = [agent("a", "site"), {"name": "jet", "type": "jet", "at": [900, 0, 500]}]
    run = play(tmp_path, 120, types, agents, weapons={"dart": weapon})
    warned = run.value("select tick from events where kind = 'missile_warning'")
    page.view(run.path, fragment=f"#tick={warned - 30}")
    side = ".side canvas"
    left, _, right, bottom = page.extent(SECOND_TEAM, side)
    jet = ((left + right) / 2, page.box(MAP)[3] / 2)
    site = page.extent(FIRST_TEAM, side)
    scale = (jet[0] - (site[0] + site[2]) / 2) / run.rows(PLACE, "jet", page.tick)[0][0]
    assert bottom < site[1], "the jet is drawn above the site"
    assert page.shows(AMBER, (jet[0] - 250 * scale, jet[1]), 4)
    assert page.shows(AMBER, (jet[0], jet[1] + 150 * scale), 4)
    page.press("f")  # holds the camera
    page.go(warned)
    assert page.shows(RED, (jet[0], jet[1] + 150 * scale), 4)
    page.fill(".roster input", "dart\n")
    assert page.agent == "dart#1"
    assert_matches_sql(page, run)


def test_names_and_logs_stay_text(page, tmp_path):
    say = node("log", AWKWARD, text="Note")
    tree = node("sequence", "Root", say, node("idle", "Rest"))
    types = {AWKWARD: {"team": AWKWARD, "blackboard": {"Note": "text"}, "tree": tree}}
    note = f"{AWKWARD}\n<!--<script>"
    agents = [agent(AWKWARD, AWKWARD, blackboard={"Note": note})]
    run = play(tmp_path, 5, types, agents, name=AWKWARD)
    page.view(run.path)
    page.go(3, AWKWARD)
    assert page.driver.title == f"{AWKWARD} · tickfray"
    assert page.texts("h1, .roster .name, .legend li, .summary h3") == [AWKWARD] * 4
    assert AWKWARD in page.texts(".node b") and note in page.texts(".log .text")
    assert page.texts(".blackboard data") == [note]
    assert page.script("return document.querySelectorAll('img, body script').length") == 0
    assert page.script("return performance.getEntriesByType('resource').length") == 0


def test_a_scenario_that_cannot_be_loaded_is_drawn_from_its_rows(page, yard):
    with sqlite3.connect(yard.path) as database:
        database.execute(
            "update raw_meta set value = replace(value, '\"idle\"', '\"a_hosts_own\"')"
            " where key = 'scenario'"
        )
    page.view(yard.path, fragment="#tick=10&agent=a")
    assert "drawn from the recorded rows" in page.texts(".diagram .hint")[0]
    assert page.names(".node") == ["Root", "Strike", "Rest"]
    assert page.shows(SECOND_TEAM, ruler(page)(7, 5), 6)
    assert_matches_sql(page, yard)


def test_the_list_scrolls_to_the_chosen_agent(page, tmp_path):
    crowd = [{**agent("a", "actor"), "count": 300}]
    run = play(tmp_path, 1, {"actor": {"solid": False}}, crowd)
    page.view(run.path, fragment="#tick=0&agent=a_250")
    (_, top, _, height), (_, row, _, row_height) = page.box(".list"), page.box(".chosen")
    assert page.texts(".chosen .name") == ["a_250"]
    assert top <= row and row + row_height <= top + height + 1


def test_a_run_of_no_ticks_and_no_agents_opens(page, tmp_path):
    page.view(record(tmp_path, {"name": "empty"}, "--ticks", 0).path)
    page.press(" ", "n", "j", "End")
    assert (page.tick, page.agent) == (0, None)


def test_a_set_action_is_listed_while_its_state_is_active(page, tmp_path):
    machine = {"initial": "On", "states": {"On": {"enter": [assign("Lamp", True)]}}}
    run = play(tmp_path, 3, {"actor": {"blackboard": keys(Lamp=False), "machine": machine}})
    page.view(run.path, fragment="#tick=2&agent=a")
    assert page.texts(".contents .detail") == ["enter: set (key: Lamp, to: true)"]
    assert page.texts(".blackboard data") == ["true"]


def test_the_inspector_says_when_ranges_are_left_out(page, tmp_path):
    def watcher(count):
        gates = [condition(f"distance(point(0, 0)) < {i + 1}", "none") for i in range(count)]
        return {"tree": node("idle", "Watch", decorators=gates)}

    types = {"few": watcher(16), "many": watcher(17)}
    run = play(tmp_path, 1, types, [agent("a", "few"), agent("b", "many", 3)])
    page.view(run.path, fragment="#agent=a")
    assert page.texts(".summary .hint") == []
    page.go(0, "b")
    assert page.texts(".summary .hint") == ["The map shows only the first 16 of its ranges."]


def test_a_range_is_labelled_with_its_name_if_it_has_one(page, tmp_path):
    gates = [condition(f"distance(point(0, 0)) < {limit}", "none") for limit in ("reach", "3.0")]
    actor = {"stats": {"reach": 4}, "tree": node("idle", "Watch", decorators=gates)}
    page.view(play(tmp_path, 1, {"actor": actor}, [agent("a", "actor")]).path)
    page.script(
        "window.written = [];"
        "CanvasRenderingContext2D.prototype.fillText = (text) => written.push(text);"
        "location.hash = 'agent=a&zoom=30&x=0&y=0'"
    )
    page.until(lambda: "reach 4" in page.script("return written"))
    assert {text for text in page.script("return written") if text.startswith("3")} == {"3"}


def test_an_events_arrow_points_at_the_one_who_suffers_it(page, tmp_path):
    blow = node("attack", "Strike", target="agent('b')", range=9, damage=100)
    types = {"actor": {"tree": blow}, "other": {}}
    run = play(tmp_path, 3, types, [agent("a", "actor"), agent("b", "other", 3)])
    page.view(run.path, fragment="#tick=1")
    page.press("Escape")
    (log,) = page.texts(".inspector")
    assert "a → b · damage = 100" in log and "b ← a" in log


def test_a_long_writer_does_not_hide_the_tick_of_a_change(page, tmp_path):
    write = node("set", "Remember " * 9 + "it", key="Count", to=1)
    tree = node("sequence", "Root", wait("Pause", 12), write)
    types = {"actor": {"blackboard": {"Count": "number"}, "tree": tree}}
    run = play(tmp_path, 20, types, [agent("a", "actor")])
    page.view(run.path, fragment="#tick=20&agent=a")
    assert page.texts(".blackboard .when") == [" · 13"]
    tick, cell = page.box(".blackboard .when"), page.box(".blackboard .source")
    assert cell[0] < tick[0] < tick[0] + tick[2] <= cell[0] + cell[2]


def timeline_x(page, tick, last):
    return GUTTER + (page.box(TIMELINE)[2] - GUTTER - MARGIN) * tick / last


@pytest.fixture
def marked(tmp_path):
    """2,000 ticks, with marks that are about 3 pixels apart at 1,000 and 1,008."""
    timeline = [put(1000, "Count", 1), put(1008, "Count", 2)]
    return play(tmp_path, 2000, {"actor": {"blackboard": keys(Count=0)}}, timeline=timeline)


def test_a_click_takes_the_nearest_mark_though_the_mouse_slips(page, marked):
    page.view(marked.path)
    for tick, beside in ((1008, 1.5), (1000, -1.5)):
        x = timeline_x(page, tick, 2000) + beside
        page.drag(TIMELINE, (x, 30), (x + 1, 31), (x + 2, 30))
        assert page.tick == tick
    page.click(TIMELINE, (20, 30))
    page.drag(TIMELINE, (300, 30), button=2)
    assert page.tick == 1000


def test_on_the_timeline_fingers_scrub_and_pinch_but_a_scroll_keeps_the_tick(page, marked):
    page.resize(NARROW)
    page.view(marked.path, fragment="#tick=7")
    page.touch(TIMELINE, [(200, 60), (240, 62), (280, 60)])
    width = timeline_x(page, 2000, 2000) - GUTTER
    scrubbed = page.tick
    assert scrubbed == pytest.approx(2000 * (280 - GUTTER) / width, abs=10)
    page.touch(TIMELINE, [(180, 60), (165, 60), (150, 60)], [(240, 60), (255, 60), (270, 60)])

    def ticks_shown():
        shown = re.search(r"from=(\d+)&to=(\d+)", page.driver.current_url)
        return shown and int(shown[2]) - int(shown[1])

    # The address lags, and may first tell of the middle of the pinch.
    page.until(lambda: ticks_shown() == pytest.approx(1000, abs=20))
    page.touch(TIMELINE, [(120, 100), (121, 88), (123, 50), (123, 10)])
    assert page.tick == scrubbed


def test_all_of_a_spread_tree_can_be_scrolled_to(page, tmp_path):
    leaves = [node("idle", f"A leaf with a long name {i}") for i in range(12)]
    page.view(play(tmp_path, 1, {"actor": {"tree": node("selector", "Root", *leaves)}}).path)
    page.click("[aria-label='Spread the diagram out']")
    left, _, width, _ = page.box(".diagram")
    page.script("document.querySelector('.diagram').scrollLeft = 0")
    assert page.box("[data-name$='name 0']")[0] >= left
    page.script("document.querySelector('.diagram').scrollLeft = 1e6")
    assert sum(page.box("[data-name$='name 11']")[::2]) <= left + width + 1


def test_long_names_and_writers_keep_what_tells_them_apart(page, tmp_path):
    write = node("set", "Senses/remember the thief", key="Count", to=1)
    types = {"actor": {"blackboard": {"Count": "number"}, "tree": write}}
    name = "watchman_of_the_northern_gate_number_17"
    page.view(
        play(tmp_path, 2, types, [agent(name, "actor")]).path, fragment="#tick=1&agent=" + name
    )
    is_cut = (
        "const it = document.querySelector(arguments[0]); return it.scrollWidth > it.clientWidth"
    )
    assert not page.script(is_cut, ".blackboard .who")
    assert page.script(is_cut, ".name > :first-child") and not page.script(is_cut, ".name")
    assert page.texts(".name > :last-child") == ["umber_17"]
    assert page.texts(f".roster [title={name}]") == [name]


def test_the_address_keeps_the_camera_and_tells_of_an_unknown_agent(page, yard):
    page.view(yard.path, fragment="#tick=60&agent=b")
    page.press("-", "f")
    page.until(lambda: "follow=1" in page.driver.current_url)
    address, floor = page.driver.current_url, page.extent(FLOOR)
    page.driver.get("about:blank")
    page.open(address)
    assert page.extent(FLOOR) == pytest.approx(floor, abs=1)
    assert len(page.texts(".tools [aria-pressed=true]")) == 1
    assert page.texts(".notice") == []
    page.go(60, "nobody")
    assert page.texts(".notice") == ["This run has no agent “nobody”."]


@pytest.fixture
def crowd(tmp_path):
    return play(tmp_path, 9, {"actor": {"solid": False}}, [{**agent("a", "actor"), "count": 40}])


def test_tab_visits_every_row_of_the_list(page, crowd):
    page.view(crowd.path)
    page.click(".roster input")
    page.press(*["Tab"] * 30)
    assert page.focus == "a_30actor"
    page.press(*["Tab"] * 25, shift=True)
    page.press("Enter")
    assert (page.agent, page.focus) == ("a_5", "a_5actor")


def test_the_search_takes_patterns_and_narrows_the_keys(page, crowd):
    page.view(crowd.path)
    page.fill(".roster input", "A*7 \n")
    assert page.texts(".roster .name") == ["a_7", "a_17", "a_27", "a_37"]
    page.press("j")
    assert page.agent == "a_17"
    page.press("k", "k")
    assert page.agent == "a_37"


def test_no_key_acts_behind_the_help(page, crowd):
    page.view(crowd.path)
    page.click("[aria-label=Keys]")
    page.press("End", "Escape")
    assert (page.tick, page.agent) == (0, "a_1")


def test_the_log_and_the_speed_menu_keep_the_keyboard(page, tmp_path):
    timeline = [put(tick, "Count", i) for i, tick in enumerate([2] * 12 + [5])]
    run = play(tmp_path, 9, {"actor": {"blackboard": keys(Count=0)}}, timeline=timeline)
    page.view(run.path)
    page.script("document.querySelector('.log .coming').focus()")
    line = page.focus
    page.press("Enter")
    assert (page.tick, page.focus) == (2, line)
    page.script("document.querySelector('.transport select').focus()")
    page.press("ArrowDown", "ArrowDown")
    assert page.script("return document.activeElement.value") == "4×"


@pytest.fixture
def shot_down(tmp_path):
    """A site kills `jet`, 500 units above it, with one missile."""
    weapon = {"kind": "missile", "speed": 100, "lifetime": 20, "damage": 100, "ammo": 1}
    fire = {"type": "fire", "weapon": "dart", "target": "agent('jet')"}
    types = {
        "site": {"body": "fixed", "team": "one", "weapons": ["dart"], "tree": fire},
        "jet": {"body": "aircraft", "team": "two", "stats": {"speed": 1}},
    }
    agents = [agent("a", "site"), {"name": "jet", "type": "jet", "at": [900, 0, 500]}]
    return play(tmp_path, 150, types, agents, weapons={"dart": weapon})


def test_a_lock_names_the_shooter_and_a_death_the_weapon(page, shot_down):
    died = shot_down.value("select tick from events where kind = 'death'")
    page.view(shot_down.path, "--ticks", "30:", fragment="#tick=150&agent=jet")
    assert "← a · weapon = dart, missile = dart#1" in page.texts(".log .text")
    assert "← dart#1 · fired by = a, reason = hit" in page.texts(".log .text")
    page.go(40, "dart#1")
    assert page.texts(".summary .hint") == ["Fired by a at jet in tick 1."]
    page.go(40, "a")
    page.click(TIMELINE, (timeline_x(page, died - 30, 120) + 4, 50))
    assert page.tick == died
    assert "death jet ← a" in page.script(f"return document.querySelector('{TIMELINE}').title")


def test_the_side_view_holds_a_stray_missile_and_zooms(page, shot_down):
    side = ".side canvas"
    page.view(shot_down.path, "--agents", "a", fragment="#tick=90")
    page.press(*"-" * 13)

    def heights():
        """Of the missile, and of the site."""
        missile, site = page.extent(WHITE, side), page.extent(FIRST_TEAM, side)
        return missile[1], site[3]

    top, bottom = heights()
    assert top > 0 and bottom - top > page.box(side)[3] / 2
    page.wheel(side, (page.box(side)[2] / 2, (top + bottom) / 2), 500 * math.log(2))
    zoomed_top, zoomed_bottom = heights()
    assert zoomed_bottom - zoomed_top == pytest.approx((bottom - top) / 2, abs=8)
