"""The checks that keep the architecture pass what is right, and can fail."""

import subprocess
import sys

import pytest

from support.program import ROOT


def lint(script, *words):
    command = [sys.executable, ROOT / "tools" / "lint" / script, *words]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def include_order(folder, room, header):
    (folder / room).mkdir(parents=True)
    (folder / room / "file.c").write_text(f"// A comment.\n#include {header}\n")
    return lint("include_order.py", folder)


def core_symbols(folder, *sources):
    for number, source in enumerate(sources):
        command = ["cc", "-x", "c", "-c", "-", "-o", folder / f"{number}.o"]
        subprocess.run(command, input=f"#include <math.h>\n{source}", text=True, check=True)
    return lint("core_symbols.py", *folder.glob("*.o"))


@pytest.mark.parametrize(
    ("room", "header"),
    [
        ("nav", '"nav/grid.h"'),
        ("world", '"base/error.h"'),
        ("record", "<sqlite3.h>"),
        ("server/methods", '"server/rpc/call.h"'),
        ("server", '"server/methods/methods.h"'),
        ("server/base", '"batch/play.h"'),
    ],
)
def test_a_folder_may_include_itself_and_those_before(tmp_path, room, header):
    assert include_order(tmp_path, room, header).returncode == 0


@pytest.mark.parametrize(
    ("room", "header"),
    [
        ("nav", '"world/world.h"'),
        ("nav", "<world/world.h>"),
        ("nav", '"base/../world/world.h"'),
        ("world", "<sqlite3.h>"),
        ("world", "<time.h>"),
        ("record", '"tickfray.h"'),
        ("world/state", '"world/sense/proximity.h"'),
        ("world/actions", '"world/world.h"'),
        ("world/motion", "<time.h>"),
        ("server/transport", '"server/rpc/call.h"'),
        ("server/methods", '"server/server.h"'),
        ("batch", '"server/base/fault.h"'),
    ],
)
def test_an_include_out_of_order_is_named(tmp_path, room, header):
    done = include_order(tmp_path, room, header)
    assert done.returncode == 1
    assert f"file.c:2: {room} may not include {header[1:-1]}" in done.stderr


@pytest.mark.parametrize("room", ["attic", "server/attic"])
def test_a_new_folder_must_be_given_a_place(tmp_path, room):
    assert f"'{room}' has no place" in include_order(tmp_path, room, "<math.h>").stderr


def test_exact_arithmetic_and_calls_within_the_core_pass(tmp_path):
    root = "double root(double x) { return sqrt(x); }"
    caller = "double root(double); double twice(double x) { return fmod(root(x), x); }"
    assert core_symbols(tmp_path, root, caller).returncode == 0


@pytest.mark.parametrize("call", ["sin(x)", "hypot(x, 2)", "pow(x, x)"])
def test_the_rest_of_libm_is_refused(tmp_path, call):
    done = core_symbols(tmp_path, f"double f(double x) {{ return {call}; }}")
    assert done.returncode == 1
    assert f"0.o: {call.split('(')[0]} is not on the allow-list" in done.stderr
