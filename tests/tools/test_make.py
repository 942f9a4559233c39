"""The build and the set-up, as a user's machine and flags meet them."""

import os
import platform
import shutil
import subprocess
import sys

import pytest

from support.program import PROGRAM, ROOT

PROBE = "$(BUILD)/probe: $(BUILD)/obj/tests/tools/arithmetic.c.o; $(LINK) -o $@ $^ $(ALL_LIBS)"
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="not applicable: no x87 here")


def run(*command, **variables):
    environment = {"PATH": os.environ["PATH"], **variables}
    options = {"cwd": ROOT, "env": environment, "capture_output": True, "text": True}
    return subprocess.run([*map(str, command)], check=False, **options)


def make_probe(folder, *variables):
    (folder / "probe.mk").write_text(PROBE)
    files = ["-f", "Makefile", "-f", folder / "probe.mk"]
    return run("make", *files, f"BUILD={folder}", *variables, folder / "probe")


@pytest.mark.parametrize(
    "variable",
    [
        "CFLAGS=-Ofast",
        "CFLAGS=-O3 -march=native -ffp-contract=fast -ftree-slp-vectorize -std=gnu11",
        "CFLAGS=-O2 -funsafe-math-optimizations -ffinite-math-only -fsingle-precision-constant",
        "CC=cc -Ofast",
        "LDFLAGS=-ffast-math",
        pytest.param("CFLAGS=-O2 -mfpmath=387", marks=on_x86),
    ],
)
def test_no_flag_of_the_users_changes_the_arithmetic(tmp_path, variable):
    assert make_probe(tmp_path, variable).stderr == ""
    assert run(tmp_path / "probe").stdout == ""


def test_without_our_flags_the_arithmetic_does_change(tmp_path):
    make_probe(tmp_path, "CFLAGS=-O2 -ffast-math", "DETERMINISM=", "INEXACT=")
    assert "blind to NaN" in run(tmp_path / "probe").stdout


def test_objects_are_built_again_only_when_the_flags_change(tmp_path):
    assert "-DMINE='a,b'" in make_probe(tmp_path, "V=1", "CFLAGS=-DMINE='a,b'").stdout
    assert "compile" not in make_probe(tmp_path, "CFLAGS=-DMINE='a,b'").stdout
    assert "compile" in make_probe(tmp_path, "CFLAGS=-O1").stdout


class Machine:
    """A path that holds only a few real commands, and stand-ins that write down their use."""

    def __init__(self, folder, user, *stand_ins):
        self.folder, self.log = folder, folder / "log"
        self.log.touch()
        for name in ("sh", "dirname", "env", "grep", "sed", "make", "find", "cat"):
            (folder / name).symlink_to(shutil.which(name))
        scripts = {
            "cc": "",
            "id": f"echo {user}",
            "pkg-config": f'[ "$2" != libuv ] || grep -q libuv1-dev {self.log}',
            "apt-get": f'echo "apt-get $*" >>{self.log}',
            "sudo": f'echo sudo >>{self.log}; "$@"',
        }
        for name in ("cc", "id", "pkg-config", *stand_ins):
            (folder / name).write_text(f"#!/bin/sh\n{scripts[name]}\n")
            (folder / name).chmod(0o755)

    def make(self, *targets):
        return run("make", f"BUILD={self.folder}/build", *targets, PATH=str(self.folder))


@pytest.mark.parametrize(("user", "sudo"), [(0, False), (1000, True)])
def test_set_up_installs_what_is_missing_and_says_so(tmp_path, user, sudo):
    machine = Machine(tmp_path, user, "apt-get", "sudo")
    done = machine.make("setup")
    assert (done.returncode, done.stdout) == (0, f"Installing{', with sudo' * sudo}: libuv1-dev\n")
    assert machine.log.read_text().endswith("--no-install-recommends libuv1-dev\n")
    assert ("sudo" in machine.log.read_text()) == sudo
    assert machine.make("setup").stdout == ""


@pytest.mark.parametrize(
    ("stand_ins", "target"),
    [(["apt-get", "sudo"], "all"), (["sudo"], "demo"), (["apt-get"], "demo")],
)
def test_otherwise_the_missing_packages_are_named(tmp_path, stand_ins, target):
    machine = Machine(tmp_path, 1000, *stand_ins)
    done = machine.make(target)
    assert done.returncode != 0
    assert "Debian and Ubuntu: libuv1-dev\n" in done.stderr
    assert machine.log.read_text() == ""


def test_a_library_that_is_too_old_is_named_before_anything_is_compiled(tmp_path):
    (tmp_path / "sqlite3.pc").write_text("Name: SQLite\nDescription: old\nVersion: 3.31.1\n")
    done = run("make", f"BUILD={tmp_path}/build", PKG_CONFIG_PATH=str(tmp_path))
    assert "needs sqlite3 3.36 or later, and this system has 3.31.1." in done.stderr
    assert done.returncode != 0 and "compile" not in done.stdout


def test_the_manual_gives_each_librarys_least_version():
    table = (ROOT / "docs" / "install.md").read_text()
    lines = map(str.split, (ROOT / "tools" / "setup" / "packages.txt").read_text().splitlines())
    libraries = [words for words in lines if words[:1] == ["build"] and words[2] == "library"]
    assert libraries
    for _, package, _, _, least in libraries:
        assert f"| {least} | `{package}` |" in table


@pytest.mark.parametrize(
    ("reason", "ci", "status"),
    [("no browser", "", 0), ("no browser", "true", 1), ("not applicable", "true", 0)],
)
def test_under_ci_a_test_may_not_be_skipped_for_want_of_a_tool(tmp_path, reason, ci, status):
    shutil.copy(ROOT / "tests" / "conftest.py", tmp_path)
    (tmp_path / "test_it.py").write_text(f"import pytest\ndef test_it(): pytest.skip('{reason}')")
    done = run(sys.executable, "-m", "pytest", tmp_path, CI=ci, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert done.returncode == status


def test_every_example_gives_its_golden_hash():
    done = run(sys.executable, "tools/golden.py", "check", PROGRAM, **os.environ)
    assert done.returncode == 0, done.stderr


def test_another_hash_fails_the_golden_check():
    other = ["sh", "-c", """echo '{"hash": "0123456789abcdef", "ticks": 1}'"""]
    done = run(sys.executable, "tools/golden.py", "check", *other)
    assert done.returncode == 1
    assert "+0123456789abcdef      1 scenarios/guard.json" in done.stderr


@pytest.mark.parametrize(
    ("name", "links"),
    [("cJSON_Version", True), ("uv_version", False), ("sqlite3_libversion", False)],
)
def test_lint_links_the_core_without_libuv_and_sqlite(tmp_path, name, links):
    source = tmp_path / "caller.c"
    source.write_text(f"void {name}(void); void f(void); void f(void) {{ {name}(); }}")
    done = run("make", f"BUILD={tmp_path}", f"STANDALONE_SOURCES={source}", "lint-link")
    assert (done.returncode == 0) == links, done.stderr
    assert (name in done.stderr) != links
