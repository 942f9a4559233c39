"""The envelope, against the JSON-RPC 2.0 specification, and the OpenRPC document."""

import json
import re
import shutil
import socket
import subprocess

import pytest

from support.program import ROOT
from support.server import FIELD, request, score

LIST = {"jsonrpc": "2.0", "method": "world.list"}


@pytest.mark.parametrize("spelled", ["0", "-7", "1.5", '"a\\"b"', '""', "null", "9007199254740993"])
def test_an_id_comes_back_as_it_was_sent(rpc, spelled):
    reply = rpc.exchange(b'{"jsonrpc":"2.0","method":"world.list","id":%s}\n' % spelled.encode())
    assert reply == {"jsonrpc": "2.0", "id": json.loads(spelled), "result": {"worlds": []}}


def test_malformed_messages_get_the_standard_errors_and_the_connection_goes_on(rpc):
    for message, code, identifier in [
        (b"not json\n", -32700, None),
        (b'{"jsonrpc": "2.0", "method": "x, "id": 1]\n', -32700, None),
        (b"{} {}\n", -32700, None),
        (b'"\xff"\n', -32700, None),
        (b"[" * 100_000 + b"\n", -32700, None),
        ([], -32600, None),
        (7, -32600, None),
        ({"jsonrpc": "2.0", "method": 1, "params": "bar"}, -32600, None),
        ({"method": "world.list", "id": 4}, -32600, 4),
        ({**LIST, "jsonrpc": "1.0", "id": 4}, -32600, 4),
        ({**LIST, "id": [1]}, -32600, None),
        ({**LIST, "id": 4, "params": 3}, -32600, 4),
        ({**LIST, "id": 4, "method": "World.List"}, -32601, 4),
        ({**LIST, "id": 4, "params": [1]}, -32602, 4),
    ]:
        reply = rpc.exchange(message)
        assert (reply["error"]["code"], reply["id"]) == (code, identifier), message
        assert "result" not in reply
    assert rpc.exchange({**LIST, "id": 5, "params": []})["result"] == {"worlds": []}


def test_errors_say_what_to_fix(rpc):
    world = rpc.create()
    for code, method, params, words in [
        (-32601, "world.stpe", {}, "did you mean 'world.step'"),
        (-32602, "world.step", {}, "'world' is missing"),
        (-32602, "world.step", {"world": world, "tikcs": 2}, "did you mean 'ticks'"),
        (-32602, "world.step", {"world": world, "commands": -1}, "expected a list, not -1"),
        (-32602, "world.step", {"world": world, "ticks": -1}, "params.ticks: expected a whole"),
        (-32602, "world.step", {"world": world, "ticks": 1.5}, "not 1.5"),
        (-32602, "world.step", {"world": world, "ticks": 1e300}, "the most that this can be"),
        (-32602, "world.step", {"world": world, "until": "tik > 3"}, "did you mean 'tick'"),
        (-32602, "world.step", {"world": world, "until": {"event": "hti"}}, "did you mean 'hit'"),
        (-32602, "world.step", {"world": world, "observe": {"field": []}}, "mean 'fields'"),
        (-32602, "world.observe", {"world": world, "agents": ["hreo"]}, "did you mean 'hero'"),
        (-32602, "world.observe", {"world": world, "agents": [1]}, "params.agents[0]"),
        (-32602, "world.observe", {"world": world, "fields": ["headng"]}, "mean 'heading'"),
        (-32602, "world.create", {}, "'scenario' is missing"),
        (-32602, "world.create", {"scenario": FIELD, "seed": "x"}, "a seed is"),
        (-32602, "world.fork", {}, "either 'world' or 'recording'"),
        (-32602, "world.play", {"world": world, "speed": 0}, "above 0"),
        (-32001, "world.step", {"world": 99}, "no world 99"),
        (-32002, "world.create", {"scenario": {"tpyes": {}}}, "did you mean 'types'"),
        (-32002, "world.create", {"scenario": FIELD, "params": {"pcae": 1}}, "mean 'pace'"),
        (-32004, "world.create", {"scenario": "absent.json"}, "absent.json: no such file"),
        (-32009, "world.sql", {"world": world, "query": "select * from tick"}, "mean 'ticks'"),
    ]:
        assert words in rpc.refusal(code, method, **params)
    assert rpc.tick(world) == 0


def test_a_notification_is_carried_out_and_never_answered(rpc):
    world = rpc.create()
    step = {"jsonrpc": "2.0", "method": "world.step", "params": {"world": world}}
    rpc.send(step, {**LIST, "method": "absent"}, {**step, "params": {}}, [step, step])
    assert rpc.tick(world) == 3


def test_a_batch_is_answered_in_order_on_one_line(rpc):
    batch = [
        request("world.create", "a", scenario=FIELD),
        LIST,
        1,
        request("world.step", "b", world=1, ticks=4),
        request("absent", "c"),
    ]
    replies = rpc.exchange(batch)
    assert [reply["id"] for reply in replies] == ["a", None, "b", "c"]
    assert replies[1]["error"]["code"] == -32600
    assert replies[2]["result"]["tick"] == 4
    assert replies[3]["error"]["code"] == -32601


def test_a_script_gives_the_same_run_however_its_bytes_are_split(server):
    hashes = set()
    for world, size in enumerate([1, 7, 1_000_000], start=1):
        script = [request("world.create", scenario=FIELD)]
        script += [request("world.step", world=world, commands=[score(n)]) for n in range(20)]
        text = b"".join(json.dumps(message).encode() + b"\r\n\n" for message in script)
        line = server.connect()
        for start in range(0, len(text), size):
            line.send(text[start : start + size])
        hashes.add(tuple(line.reply()["result"]["hash"] for _ in script))
    assert len(hashes) == 1


def test_every_reply_is_delivered_after_the_client_has_finished_sending(rpc):
    rpc.send(request("world.create", scenario=FIELD))
    rpc.send(*[request("world.step", world=1, observe=True)] * 3000)
    rpc.send(json.dumps(request("world.step", world=1)).encode())  # with no newline
    rpc.socket.shutdown(socket.SHUT_WR)
    assert [reply["result"]["tick"] for reply in iter(rpc.receive, None)] == list(range(3002))


def npm_package(name, member):
    code = f"process.stdout.write(JSON.stringify(require({name!r}).{member}))"
    done = shutil.which("node") and subprocess.run(
        ["node", "-e", code], capture_output=True, check=False
    )
    if not done or done.returncode != 0:
        pytest.skip(f"node or {name} is not installed")
    return json.loads(done.stdout)


def test_the_openrpc_document_fits_the_meta_schema(rpc):
    jsonschema = pytest.importorskip("jsonschema")
    meta_schema = npm_package("@open-rpc/meta-schema", "openrpcDocument")
    # It refers to JSON Schema's meta-schema by address; to stay offline, draft 7's stands in.
    draft7 = jsonschema.Draft7Validator.META_SCHEMA
    meta_schema["definitions"]["JSONSchema"] = {"$ref": draft7["$id"]}
    meta_schema["definitions"]["referenceObject"]["properties"]["$ref"] = {"type": "string"}
    assert not re.search(r'"\$ref": "https', json.dumps(meta_schema))
    validator = jsonschema.Draft7Validator(meta_schema)
    document = rpc("rpc.discover")
    validator.validate(document)
    del document["methods"][0]["params"][0]["schema"]
    assert not validator.is_valid(document)


def test_the_document_lists_the_methods_of_the_table_and_of_the_manual(rpc):
    listed = [method["name"] for method in rpc("rpc.discover")["methods"]]
    source = "".join(path.read_text() for path in (ROOT / "src" / "server").rglob("*.c"))
    manual = (ROOT / "docs" / "protocol.md").read_text()
    assert sorted(listed) == sorted(re.findall(r'\.name = "(\w+\.\w+)"', source))
    assert [name for name in listed if f"| `{name}` |" not in manual] == []


def test_every_method_takes_and_gives_what_the_document_says(rpc):
    jsonschema = pytest.importorskip("jsonschema")
    calls = {
        "world.create": {"scenario": FIELD, "record": "run.db"},
        "world.step": {"world": 1, "ticks": 3, "until": "tick == 2", "observe": True},
        "world.command": {"world": 1, "commands": [score(1)]},
        "world.set_breakpoints": {"world": 1, "breakpoints": ["false"]},
        "world.eval": {"world": 1, "expression": "tick"},
        "world.path": {"world": 1, "from": "hero", "to": [5, 5]},
        "world.why": {"world": 1, "agent": "walker"},
        "world.sql": {"world": 1, "query": "select 1"},
        "environment.step": {"worlds": []},
        "server.authenticate": {"token": "any"},
        "rpc.cancel": {"id": 0},
    }
    methods = rpc("rpc.discover")["methods"]
    last = ["world.reset", "world.close", "server.shutdown"]
    for method in sorted(methods, key=lambda m: m["name"] in last and 1 + last.index(m["name"])):
        name, schemas = method["name"], {p["name"]: p["schema"] for p in method["params"]}
        params = calls.get(name, {"world": 1} if "world" in schemas else {})
        for param in method["params"]:
            wrong = True if "boolean" not in param["schema"]["type"] else "text"
            assert param["name"] in rpc.refusal(-32602, name, **{**params, param["name"]: wrong})
            if param["required"]:
                assert "missing" in rpc.refusal(-32602, name, **{**params, param["name"]: None})
        for key, value in params.items():
            jsonschema.validate(value, schemas[key])
        schema = method["result"]["schema"]
        exact = {**schema, "additionalProperties": "properties" not in schema}
        jsonschema.validate(rpc(name, **params), exact)
