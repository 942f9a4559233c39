"""What `tickfray check` says of a scenario."""

from support.program import tickfray_json, write_scenario


def check(folder, scenario):
    """The report on a scenario, given as a dict, as text or as bytes."""
    path = folder / "scenario.json"
    if isinstance(scenario, dict):
        write_scenario(folder, scenario)
    else:
        path.write_bytes(scenario if isinstance(scenario, bytes) else scenario.encode())
    (report,) = tickfray_json("check", path, status=None)["files"]
    return report


def only_error(folder, scenario):
    (error,) = check(folder, scenario)["errors"]
    return error


def guard_with(tree=None, guard=None, **parts):
    """A sound scenario of one guard, until the arguments change it."""
    kind = {
        "team": "town",
        "stats": {"sight": 4},
        "blackboard": {"Target": "agent", "Home": "point", "Mood": "text"},
        **({"tree": tree} if tree else {}),
        **(guard or {}),
    }
    return {
        "params": {"pace": 2},
        "types": {"guard": kind},
        "agents": [{"name": "guard", "type": "guard", "at": [0.5, 0.5]}],
        **parts,
    }
