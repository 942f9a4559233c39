"""What the two served viewers tell a page, and whom they refuse. No browser is needed."""

import json

import pytest

from support.program import SCENARIOS, record, tickfray, write_scenario
from support.server import Server
from support.web import Site, watching

GUARD = SCENARIOS / "guard.json"


def test_only_a_request_with_the_token_from_the_page_itself_is_heard():
    with watching(GUARD, "--ticks", 1) as site, watching(GUARD, "--ticks", 1) as other:
        own = f"localhost:{site.port}"
        assert site.fetch(site.prefix, Host=own, Origin=f"http://{own}")[0] == 200
        for path, body in ((site.prefix, None), (site.prefix + "news", '{"seen": 0}')):
            assert site.fetch(path, body)[0] == 200
            assert site.fetch(path.replace(site.prefix, other.prefix), body)[0] == 403
            assert site.fetch(path.replace(site.prefix, "/"), body)[0] == 403
            for host in ("example.test", f"example.test:{site.port}", f"{own}0", ""):
                assert site.fetch(path, body, Host=host)[0] == 403
            for origin in ("http://example.test", "null", f"http://127.0.0.1:{other.port}"):
                assert site.fetch(path, body, Origin=origin)[0] == 403
        for name in ("guard.json", "../guard.json", str(GUARD), "news"):
            assert site.fetch(site.prefix + name)[0] == 404


def test_a_bad_request_is_told_what_is_wrong():
    with watching(GUARD, "--ticks", 1) as site:
        site.news(0)
        for route, body, status, words in [
            ("news", "{", 400, "line 1, column 2"),
            ("news", "[]", 400, "seen must be a whole number"),
            ("news", " " * (1 << 20) + "{}", 413, "too long"),
            ("settings", '{"seed": "-1", "params": {}}', 400, "seed must be"),
            ("settings", '{"params": {"sight": 1}}', 400, "must be text"),
            ("why", '{"agent": "gard", "tick": 1}', 400, "did you mean 'guard'"),
            ("why", '{"agent": "guard", "tick": 2}', 400, "tick"),
        ]:
            answer = site.fetch(site.prefix + route, body)
            assert answer[0] == status and words in answer[1], answer
        assert "port 0 picks" in tickfray("watch", GUARD, "--port", site.port, status=3).stderr


def test_a_scenario_that_is_not_there_is_not_waited_for(tmp_path):
    assert "no such file" in tickfray("watch", tmp_path / "typo.json", status=2).stderr


def test_every_file_that_loading_reads_is_watched_however_it_is_saved(tmp_path):
    main = write_scenario(tmp_path, {"include": ["part.json"], "map": {"file": "yard.txt"}})
    (tmp_path / "yard.txt").write_text("..\n")
    with watching(main, "--ticks", 2) as site:
        news = site.news(0)
        assert "part.json" in news["problems"][0]["text"] and "data" not in news
        write_scenario(tmp_path, {"params": {"depth": 1}}, "part.json")
        news = site.news(news["attempt"])
        assert (news["problems"], news["report"]["params"]) == ([], {"depth": 1})
        (tmp_path / "draft").write_text(".#\n")
        (tmp_path / "draft").replace(tmp_path / "yard.txt")
        assert site.news(news["attempt"])["data"]["map"]["size"] == [2, 1]


def test_a_save_overtakes_a_run_that_is_under_way(tmp_path):
    path = write_scenario(tmp_path, {"duration": 1e7})
    with watching(path) as site:
        assert site.ask("news", seen=0)["running"]
        write_scenario(tmp_path, {"duration": 1, "tick_rate": 5})
        assert site.news(0)["data"]["last"] == 5


def test_why_is_what_the_command_prints(tmp_path):
    words = ["--ticks", 300, "--seed", 4, "--set", "sight=1", "--set", "sight=7"]
    run = record(tmp_path, GUARD, *words)
    with watching(GUARD, *words) as site:
        site.news(0)
        assert site.ask("why", agent="guard", tick=290) == (
            tickfray("why", run.path, "guard", 290).stdout
        )


def rows_of(data):
    """Each table's rows, with agents by name."""
    names = dict(enumerate(data["agents"]["name"]))
    return {
        name: [
            {**row, "agent": names.get(row.get("agent"))}
            for row in (
                dict(zip(table, cells, strict=True)) for cells in zip(*table.values(), strict=True)
            )
        ]
        for name, table in data.items()
        if isinstance(table, dict) and "tick" in table
    }


def follow(site, world, had=None):
    """Until the mirror has caught up."""
    while True:
        answer = site.ask("ticks", world=world, had=had)
        if not answer["behind"]:
            return answer


@pytest.mark.parametrize("scenario", ["guard.json", "air/salvo.json"])
def test_a_live_worlds_parts_add_up_to_the_whole(tmp_path, scenario):
    token = {"TICKFRAY_TOKEN": "sesame"}
    with Server(tmp_path, SCENARIOS / scenario, "--web", environment=token) as server:
        site, client = Site(server.process.stdout.readline()), server.connect()
        client("server.authenticate", token="sesame")
        world = client("world.create")["world"]
        gathered, last = rows_of(follow(site, world)["data"]), 0
        for ticks in (1, 126, 1, 130, 200):
            commands = [{"command": "set", "agent": "guard", "key": "speed", "value": ticks / 50}]
            client(
                "world.step",
                world=world,
                ticks=ticks,
                commands=commands * (scenario == "guard.json"),
            )
            part = follow(site, world, {"resets": 0, "last": last})["rows"]
            last = part["last"]
            for name, rows in rows_of(part).items():
                gathered[name] += rows
        whole = rows_of(follow(site, world)["data"])
        assert last == 458 and whole["motions"] and whole["rings"]
        for name, rows in whole.items():
            assert sorted(map(json.dumps, gathered[name])) == sorted(map(json.dumps, rows)), name

        client("world.reset", world=world, seed=9)
        kept = site.ask("ticks", world=world, had={"resets": 0, "last": last}, stay=True)
        assert kept == {"resets": 0, "behind": 0}
        fresh = follow(site, world, {"resets": 0, "last": last})
        assert (fresh["resets"], fresh["data"]["seed"], fresh["data"]["last"]) == (1, 9, 0)
        for method in ("world.close", "server.shutdown"):
            call = json.dumps({"method": method, "params": {"world": world}})
            assert site.fetch(site.prefix + "call", call) == (400, "a page may not make that call")


def test_a_live_page_follows_a_reset_that_changes_the_params(tmp_path):
    scenario = {
        "params": {"east": 1},
        "types": {"post": {}},
        "agents": [{"name": "a", "type": "post", "at": "point(east, 0)"}],
    }
    with Server(tmp_path, "--web") as server:
        site, client = Site(server.process.stdout.readline()), server.connect()
        world = client.create(scenario)
        (before,) = follow(site, world)["data"]["motions"]["x"]
        client("world.reset", world=world, params={"east": 5})
        assert follow(site, world)["data"]["motions"]["x"] == [5 * before] != [0]


def test_a_long_history_comes_in_parts_that_leave_nothing_out(tmp_path):
    scenario = {
        "types": {"scribe": {"blackboard": {"Note": "text"}}},
        "agents": [{"name": "a", "type": "scribe", "at": [0, 0]}],
    }
    with Server(tmp_path) as server:
        client = server.connect()
        world = client.create(scenario)
        for page in range(40):
            note = {"command": "set", "agent": "a", "key": "Note", "value": f"{page:>200}"}
            client("world.step", world=world, ticks=2, commands=[note] * 150)
        first = client("world.history", world=world, scenario=True)
        rest = client("world.history", world=world, after=first["through"])
        assert first["through"] < rest["through"] == rest["tick"] == 80
        again = client.create(first["scenario"], seed=first["seed"])
        for entry in first["commands"] + rest["commands"]:
            assert entry["tick"] == client.tick(again) + 1
            state = client("world.step", world=again, ticks=2, commands=entry["commands"])
        assert state["hash"] == rest["hash"]
