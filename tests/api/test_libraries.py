"""The libraries as a host program meets them."""

import json
import os
import re
import shlex
import subprocess

import pytest

from support.manual import blocks
from support.program import PROGRAM, ROOT, SCENARIOS, Recording, tickfray, tickfray_json

BUILD = PROGRAM.parent
SHARED_LIBRARY = [f"-L{BUILD}", "-ltickfray", f"-Wl,-rpath,{BUILD}"]
SANITIZERS = [
    flag for flag in shlex.split(os.environ.get("TICKFRAY_CFLAGS", "")) if "sanitize" in flag
]


def output(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


def build(compiler, standard, source, libraries, folder):
    strict = [f"-std={standard}", "-Wall", "-Wextra", "-Wpedantic", "-Werror", *SANITIZERS]
    output(compiler, *strict, f"-I{ROOT / 'include'}", source, *libraries, "-o", folder / "host")
    return folder / "host"


def static_library():
    needed = output(
        "pkg-config", "--libs", "libuv", "libcjson", "sqlite3", "expat", "zlib", "libzstd", "libpng"
    )
    return [BUILD / "libtickfray.a", *needed.split(), "-lm", "-pthread"]


@pytest.mark.parametrize(("library", "table"), [("libtickfray.a", "-g"), ("libtickfray.so", "-D")])
def test_only_the_headers_functions_are_exported(library, table):
    declared = set(re.findall(r"\b(fray_\w+)\(", (ROOT / "include" / "tickfray.h").read_text()))
    listing = output("nm", table, "--defined-only", BUILD / library)
    assert set(re.findall(r"^\w+ \w (\S+)$", listing, re.MULTILINE)) == declared


def test_the_shared_library_has_a_soname():
    assert "[libtickfray.so.0]" in output("readelf", "--dynamic", BUILD / "libtickfray.so")


@pytest.mark.skipif(SANITIZERS, reason="not applicable: sanitizers add variables of their own")
def test_the_library_has_no_variables():
    listing = output("objdump", "--syms", BUILD / "libtickfray.a")
    assert "fray_world_step" in listing
    assert re.findall(r" O \.t?(?:data|bss)(?!\.rel\.ro).*", listing) == []


@pytest.mark.parametrize("kind", ["shared", "static"])
def test_the_example_drains_forks_and_replays(tmp_path, kind):
    libraries = SHARED_LIBRARY if kind == "shared" else static_library()
    host = build("cc", "c99", ROOT / "tools" / "examples" / "embed.c", libraries, tmp_path)
    # 2 hp a tick: for 15 ticks, or for 5 where the witch is struck down in the sixth.
    assert output(host, tmp_path / "duel.db").splitlines() == [
        "fork: the troll has 90 hp at tick 20",
        "run: the troll has 70 hp at tick 20",
        "replay: the troll has 70 hp at tick 20",
    ]
    assert "drain" in tickfray("replay", tmp_path / "duel.db", status=2).stderr


def test_a_cpp_host_gets_the_command_lines_hash(tmp_path):
    host = build("c++", "c++11", ROOT / "tests" / "api" / "host.cpp", SHARED_LIBRARY, tmp_path)
    wanted = tickfray_json("run", SCENARIOS / "guard.json", "--no-record")["hash"]
    assert output(host, SCENARIOS / "guard.json") == f"{wanted}\n"


def test_the_manuals_program_prints_the_recorded_hits(tmp_path):
    page = (ROOT / "docs" / "embedding.md").read_text(encoding="utf-8")
    (tmp_path / "watch.c").write_text(next(each.text for each in blocks(page) if each.file))
    (tmp_path / "scenarios").symlink_to(SCENARIOS)
    printed = output(
        build("cc", "c99", tmp_path / "watch.c", SHARED_LIBRARY, tmp_path), cwd=tmp_path
    )
    ticks = Recording(tmp_path / "run.db").column("select tick from events where kind = 'hit'")
    assert ticks
    assert [json.loads(line)["tick"] for line in printed.splitlines()] == sorted(ticks)
