"""Diagrams: DOT as Graphviz itself reads it, and Mermaid by its grammar."""

import json
import re
import shutil
import subprocess

import pytest

from support.browser import AWKWARD
from support.program import SCENARIOS, tickfray, tickfray_json, write_scenario
from support.stage import condition, node, wait

needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")

MACHINE = {
    "initial": "Calm",
    "states": {
        "Calm": {"update": wait("Doze", 10)},
        "Alert": {"initial": "Look", "states": {"Look": {}, "Run": {}}},
        "Dead": {"final": True},
    },
    "transitions": [
        {"from": "*", "to": "Dead", "when": "not alive"},
        {"from": ["Calm", "Run"], "to": "Look", "when": "hp < 50"},
    ],
}
TREE = node(
    "selector",
    "Root",
    node("idle", AWKWARD, decorators=[condition("hp > 1", "both")]),
    node("subtree", "Again", tree="nap"),
    services=[{"type": "log", "text": "hp", "interval": 2}],
)
SCENARIO = {
    "types": {
        "guard": {"tree": "guard"},
        "captain": {"extends": "guard"},
        "beast": {"machine": MACHINE},
        "rock": {},
    },
    "trees": {"guard": TREE, "nap": wait("Nap", 5)},
}

ROOT = "Root (selector)\nevery 2 s: log (text: hp)"
AGAIN, DOZE = "Again (subtree)\ntree: nap", "Doze (wait)\nseconds: 1"
EDGES = {
    (ROOT, "", f"if hp > 1 (aborts both)\n{AWKWARD} (idle)"),
    (ROOT, "", AGAIN),
    (AGAIN, "", "Nap (wait)\nseconds: 0.5"),
    ("", "", "Calm"),
    ("Calm", "update", DOZE),
    ("Alert", "initial", "Look"),
    ("any state", "1: not alive", "Dead"),
    ("Calm", "2: hp < 50", "Look"),
    ("Run", "2: hp < 50", "Look"),
}


def unbroken(edges):
    return {tuple(" ".join(text.split()) for text in edge) for edge in edges}


def graphviz(source):
    done = subprocess.run(
        ["dot", "-Tjson"], input=source, capture_output=True, text=True, check=True
    )
    assert done.stderr == ""
    return json.loads(done.stdout)


def drawn_text(thing):
    return "\n".join(step["text"] for step in thing.get("_ldraw_", []) if step["op"] == "T")


@needs_graphviz
def test_graphviz_draws_each_brain_once_with_its_words(tmp_path):
    graph = graphviz(tickfray("graph", write_scenario(tmp_path, SCENARIO)).stdout)
    texts = [drawn_text(thing) for thing in graph["objects"]]
    assert {"tree guard (used by guard, captain)", "machine beast (used by beast)"} <= set(texts)
    edges = [
        (texts[edge["tail"]], drawn_text(edge), texts[edge["head"]]) for edge in graph["edges"]
    ]
    assert len(edges) == len(EDGES) and unbroken(edges) == unbroken(EDGES)


@needs_graphviz
@pytest.mark.parametrize("scenario", ["guard.json", "monsters.json", "air/dogfight.json"])
def test_graphviz_takes_the_examples(scenario):
    assert graphviz(tickfray("graph", SCENARIOS / scenario).stdout)["edges"]


def test_mermaid_has_the_same_edges_and_no_live_markup(tmp_path):
    source = tickfray("graph", write_scenario(tmp_path, SCENARIO), "--to", "mermaid").stdout
    head, *lines = source.splitlines()
    assert head == "flowchart TB"

    def decoded(label):
        assert not re.search(r'["<>&|`*\\%]', label.replace("<br>", ""))
        return re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label.replace("<br>", "\n"))

    labels, edges, depth = {}, [], 0
    for line in map(str.strip, lines):
        if figure := re.fullmatch(r'(subgraph )?(n\d+) ?[\[({]+"(.*)"[\])}]+', line):
            labels[figure[2]] = decoded(figure[3])
            depth += bool(figure[1])
        elif edge := re.fullmatch(r'(n\d+) (?:---|-->|-\.-)(?:\|"(.*)"\|)? (n\d+)', line):
            edges.append((labels[edge[1]], decoded(edge[2] or ""), labels[edge[3]]))
        else:
            assert line in ("end", "direction TB")
            depth -= line == "end"
    assert depth == 0 and unbroken(edges) == unbroken(EDGES)


def test_mermaid_takes_no_label_for_a_direction(tmp_path):
    scenario = {"types": {"actor": {"tree": wait("turn in direction LR", 1)}}}
    source = tickfray("graph", write_scenario(tmp_path, scenario), "--to", "mermaid").stdout
    assert "turn in #100;irection LR" in source


def test_one_type_can_be_chosen(tmp_path):
    path = write_scenario(tmp_path, SCENARIO)
    source = tickfray_json("graph", path, "--type", "beast")["source"]
    assert "Calm" in source and "Root" not in source
    assert "did you mean 'beast'?" in tickfray("graph", path, "--type", "best", status=2).stderr
    assert "no tree or machine" in tickfray("graph", path, "--type", "rock", status=2).stderr


def test_the_scenario_is_not_written_over(tmp_path):
    path = write_scenario(tmp_path, SCENARIO)
    tickfray("graph", path, "-o", path, status=2)
    assert json.loads(path.read_text())["types"]


@pytest.mark.parametrize(
    ("kind", "own", "named"),
    [
        ("tree", node("idle", "Own"), node("idle", "Named")),
        ("machine", *[{"initial": name, "states": {name: {}}} for name in ("Own", "Named")]),
    ],
)
def test_two_brains_of_one_name_are_both_drawn(tmp_path, kind, own, named):
    types = {"guard": {kind: own}, "other": {kind: "guard"}}
    path = write_scenario(tmp_path, {f"{kind}s": {"guard": named}, "types": types})
    source = tickfray("graph", path).stdout
    for text in ("(used by guard)", "Own", "(used by other)", "Named"):
        assert text in source
