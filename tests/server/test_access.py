"""Who gets in, and which files they can reach."""

import contextlib
import json
import os

import pytest

from support.program import record, tickfray, write_scenario
from support.server import FIELD, Server, request

TOKEN = "correct horse"


def test_the_default_address_is_loopback(server):
    assert server.greeting == f"listening on 127.0.0.1:{server.port}\n"


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "::ffff:192.0.2.1"])
def test_another_address_is_refused_without_a_token(host, monkeypatch):
    monkeypatch.setenv("TICKFRAY_TOKEN", "")
    refused = tickfray("serve", "--port", 0, "--host", host, status=2, timeout=60)
    assert "token" in refused.stderr
    assert refused.stdout == ""


def test_an_empty_token_is_refused(root):
    (root / "token").write_text("\n")
    for words in (["--token", ""], ["--token-file", root / "token"]):
        assert "a token is" in tickfray("serve", "--port", 0, *words, status=2, timeout=60).stderr


@pytest.mark.parametrize("source", ["option", "file", "environment"])
def test_a_token_must_be_given_before_anything_else(root, source):
    (root.parent / "token").write_bytes(b"\xef\xbb\xbf" + TOKEN.encode() + b"\r\n")
    words = {"option": ["--token", TOKEN], "file": ["--token-file", root.parent / "token"]}
    environment = {"TICKFRAY_TOKEN": TOKEN if source == "environment" else "overruled"}
    with Server(root, *words.get(source, []), environment=environment) as server:
        rpc = server.connect()
        for method in ("server.info", "server.shutdown", "rpc.discover", "absent"):
            assert "server.authenticate" in rpc.refusal(-32006, method)
        rpc("server.authenticate", token=TOKEN)
        assert rpc("world.list") == {"worlds": []}


def test_a_wrong_token_gets_no_second_try(root):
    with Server(root, "--token", TOKEN) as server:
        for wrong in ("", TOKEN[:-1], TOKEN + TOKEN, TOKEN.upper()):
            guesses = [request("server.authenticate", token=token) for token in (wrong, TOKEN)]
            rpc = server.connect()
            rpc.send([*guesses, request("world.list")], *guesses)
            assert ["error" in reply for reply in rpc.reply()] == [True] * 3
            assert rpc.receive() is None


def test_a_stranger_cannot_send_long_lines(root):
    with Server(root, "--token", TOKEN) as server:
        assert "token" in server.connect().exchange(b"[" + b" " * 5000 + b"]\n")["error"]["message"]


@pytest.mark.parametrize(
    "opening",
    [
        b"POST / HTTP/1.1\r\nHost: localhost\r\n\r\n",
        b"\r\nGET /x HTTP/1.0\r\n",
        b"OPTIONS * HTTP/1.1\r\n",
        b"PRI * HTTP/2.0\r\n",
        b"POST /" + b"a" * (9 << 20) + b" HTTP/1.1\r\n",
        b"\x16\x03\x01\x02\x00\n",
    ],
    ids=lambda opening: ascii(opening[:8]) + str(len(opening)),
)
def test_a_connection_that_opens_as_a_browser_does_is_closed(server, rpc, opening):
    browser = server.connect()
    with contextlib.suppress(ConnectionError):
        browser.send(opening, request("world.create", scenario=FIELD))
    assert browser.receive() is None
    assert rpc("world.list") == {"worlds": []}


@pytest.fixture
def outside(root):
    """A folder beside the root, whose name begins as the root's does, with links to it inside."""
    folder = root.parent / "root-sibling"
    folder.mkdir()
    write_scenario(folder, FIELD, "field.json")
    write_scenario(folder, {"types": {"extra": {}}}, "types.json")
    (folder / "floor.txt").write_text("....\n....\n")
    tileset = {"type": "tileset", "name": "set", "tilecount": 1, "tilewidth": 1, "tileheight": 1}
    write_scenario(folder, tileset, "set.tsj")
    (root / "door").symlink_to(folder)
    for file in list(folder.iterdir()):
        (root / f"link-{file.name}").symlink_to(file)
        (root / file.name).write_bytes(file.read_bytes())
    return folder


def ways_out(outside, name):
    return [f"../{outside.name}/{name}", f"{outside}/{name}", f"door/{name}", f"link-{name}"]


def tiled_map(root, tileset):
    layer = {"type": "tilelayer", "name": "walls", "width": 2, "height": 1, "data": [0, 1]}
    sizes = {"width": 2, "height": 1, "tilewidth": 1, "tileheight": 1}
    tilesets = [{"firstgid": 1, "source": tileset}]
    kind = {"type": "map", "orientation": "orthogonal"}
    write_scenario(root, {**kind, **sizes, "layers": [layer], "tilesets": tilesets}, "map.tmj")
    return {"map": {"file": "map.tmj"}}


def stage(path):
    return {"command": "add_stage", "at": [0, 0], "file": path}


def test_no_file_is_read_from_outside_the_root(rpc, root, outside):
    def create(scenario):
        return request("world.create", scenario=scenario)

    def in_file(scenario):
        return create(write_scenario(root, scenario).name)

    world = rpc.create()
    for name, reach in [
        ("field.json", create),
        ("types.json", lambda path: create({"include": [path]})),
        ("types.json", lambda path: in_file({"include": [path]})),
        ("floor.txt", lambda path: create({"map": {"file": path}})),
        ("floor.txt", lambda path: in_file({**FIELD, "timeline": [{"tick": 1, **stage(path)}]})),
        ("floor.txt", lambda path: request("world.step", world=world, commands=[stage(path)])),
        ("set.tsj", lambda path: create(tiled_map(root, path))),
    ]:
        assert "result" in rpc.exchange(reach(name)), name
        for path in ways_out(outside, name):
            assert "outside the server's root" in json.dumps(rpc.exchange(reach(path))), path


def test_no_recording_is_read_from_outside_the_root(rpc, root, outside):
    record(outside, FIELD)
    (root / "link-run.db").symlink_to(outside / "run.db")
    for path in ways_out(outside, "run.db"):
        assert "outside the server's root" in rpc.refusal(-32004, "world.fork", recording=path)


def test_a_refusal_does_not_tell_what_exists_outside(rpc, outside):
    def refusal(path):
        return rpc.refusal(-32004, "world.create", scenario=path).removeprefix(path)

    assert refusal("door/field.json") == refusal("door/absent.json") == refusal("/absent/x")


def test_no_file_is_written_outside_the_root(rpc, root, outside):
    (root / "link-new.db").symlink_to(outside / "new.db")
    for ending in ("wal", "shm", "journal"):
        (root / f"{ending}.db-{ending}").symlink_to(outside / "floor.txt")
    before = {file: file.read_bytes() for file in outside.iterdir()}
    world = rpc.create()
    sides = ["wal.db", "shm.db", "journal.db"]
    for path in [*ways_out(outside, "new.db"), *sides, "absent/../../x.db", "..", ".", ""]:
        rpc.refusal(-32004, "world.create", scenario=FIELD, record=path, overwrite=True)
        rpc.refusal(-32004, "world.fork", world=world, record=path, overwrite=True)
        rpc.refusal(-32004, "world.reset", world=world, record=path, overwrite=True)
    assert {file: file.read_bytes() for file in outside.iterdir()} == before


def test_paths_and_links_that_stay_under_the_root_work(rpc, root):
    (root / "deep").mkdir()
    (root / "alias").symlink_to("deep")
    write_scenario(root, {"types": FIELD["types"]}, "types.json")
    write_scenario(root / "deep", {**FIELD, "types": {}, "include": ["../types.json"]})
    rpc.create("alias/scenario.json", record="alias/../alias/one.db")
    rpc.create(str(root / "deep" / "scenario.json"), record="file:two.db?mode=memory")
    assert (root / "deep" / "one.db").exists()
    assert (root / "file:two.db?mode=memory").exists()


def test_the_servers_own_scenario_is_confined_if_it_lies_under_the_root(root, outside):
    inside = write_scenario(root, {"include": ["door/types.json"]})
    refused = tickfray("serve", inside, "--port", 0, "--root", root, status=2, timeout=60)
    assert "outside the server's root" in refused.stderr
    with Server(root, outside / "field.json") as server:
        assert server.connect()("world.create", params={"pace": 1})["tick"] == 0


def test_only_a_recording_is_overwritten_and_only_when_asked(rpc, root):
    precious = write_scenario(root, FIELD)
    rpc.refusal(-32004, "world.create", scenario=FIELD, record=precious.name, overwrite=True)
    assert json.loads(precious.read_text()) == FIELD

    world = rpc.create(record="run.db")
    rpc.refusal(-32004, "world.create", scenario=FIELD, record="run.db", overwrite=True)
    rpc("world.close", world=world)
    assert "overwrite" in rpc.refusal(-32004, "world.create", scenario=FIELD, record="run.db")
    rpc.create(record="run.db", overwrite=True)


def test_sql_only_reads_its_own_recording(rpc, root, outside):
    record(outside, FIELD)
    world = rpc.create(record="run.db")
    for query in [
        "delete from ticks",
        "create table t(x)",
        "pragma journal_mode = delete",
        f"attach '{outside}/run.db' as other",
        f"vacuum into '{outside}/copy.db'",
        "select load_extension('x')",
        "select 1; select 2",
        "select zeroblob(1000000000)",
    ]:
        rpc.refusal(-32009, "world.sql", world=world, query=query)
    assert not (outside / "copy.db").exists()
    answer = rpc("world.sql", world=world, query="select agent, x from agent_state order by 1")
    assert answer == {"columns": ["agent", "x"], "rows": [["hero", 1.5], ["walker", 14.5]]}


def test_the_temporary_files_of_a_large_sort_lie_under_the_root(root, tmp_path):
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    query = """with recursive n(i) as (select 1 union all select i + 1 from n where i < 5000)
               select count(*) from (select distinct i, zeroblob(1000) || i from n)"""
    environment = {"TMPDIR": str(elsewhere), "SQLITE_TMPDIR": str(elsewhere)}
    with Server(root, environment=environment) as server:
        rpc = server.connect()
        for folder in (root, elsewhere):
            os.utime(folder, (0, 0))
        assert rpc("world.sql", world=rpc.create(), query=query)["rows"] == [[5000]]
    # Such a file loses its name at once, but that it had one shows in its folder's time.
    assert (root.stat().st_mtime > 0, elsewhere.stat().st_mtime) == (True, 0)
    assert list(root.iterdir()) == []
