"""Short ways to write the parts of a scenario, at ten ticks a second."""

from support.program import record


def node(kind, name, *children, **fields):
    return {"type": kind, "name": name, **({"children": children} if children else {}), **fields}


def wait(name, ticks, **fields):
    return node("wait", name, seconds=ticks / 10, **fields)


def condition(text, aborts="none", **fields):
    return {"type": "condition", "if": text, "aborts": aborts, **fields}


def assign(key, to, **fields):
    return {"type": "set", "key": key, "to": to, **fields}


def keys(**initials):
    kinds = {bool: "bool", int: "number", float: "number", str: "text"}
    return {
        name: {"type": kinds[type(value)], "initial": value} for name, value in initials.items()
    }


def agent(name, kind, x=0, y=0, **fields):
    return {"name": name, "type": kind, "at": [x, y], **fields}


def command(tick, kind, name=None, **fields):
    return {"tick": tick, "command": kind, **({"agent": name} if name else {}), **fields}


def put(tick, key, value, name="a"):
    return command(tick, "set", name, key=key, value=value)


def play(folder, ticks, types, agents=None, timeline=(), **parts):
    """Records a run. By default it has one agent, `a`, of the type `actor`."""
    scenario = {
        "tick_rate": 10,
        "duration": ticks / 10,
        "types": types,
        "agents": agents or [agent("a", "actor")],
        "timeline": timeline,
        **parts,
    }
    return record(folder, scenario, "--force")


def story(run, since=0, name="a"):
    """An agent's node events, such as "1: Root enter, Go enter; 5: Go abort"."""
    ticks = {}
    query = (
        "select tick, node, event from node_events where tick >= ? and agent = ? order by 1, seq"
    )
    for tick, where, event in run.rows(query, since, name):
        ticks.setdefault(tick, []).append(f"{where} {event}")
    return "; ".join(f"{tick}: {', '.join(events)}" for tick, events in ticks.items())


def changes(run, key, name="a"):
    query = "select tick, new from blackboard_changes where key = ? and agent = ? and tick > 0"
    return run.rows(query + " order by tick, seq", key, name)


def change_ticks(run, key, name="a"):
    return [tick for tick, _ in changes(run, key, name)]


def events(run, *kinds):
    rows = run.rows("select tick, kind, agent, other from events order by tick, seq")
    return [row for row in rows if row[1] in kinds]


def state_at(run, tick, columns, name="a"):
    (row,) = run.rows(f"select {columns} from agent_state where tick = ? and agent = ?", tick, name)
    return row if len(row) > 1 else row[0]


def once(*steps):
    """A tree that does not start again."""
    return node("sequence", "Root", *steps, node("idle", "After"))
