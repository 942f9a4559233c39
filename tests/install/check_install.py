"""Installs as a user would, removes the source, and uses what was installed from another folder.

It builds everything twice, so `make test` leaves it out; `make test-install` runs it.
"""

import os
import pathlib
import re
import shutil
import subprocess
import sys

import pytest

from support.program import ROOT

# Nothing may lead back to this source tree, or to the make that runs us.
CLEAN = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8"}
GOLDEN = (ROOT / "tests" / "golden.txt").read_text()
GUARD_HASH, GUARD_TICKS = re.search(r"(\w+) +(\d+) scenarios/guard.json", GOLDEN).groups()
(PIP_LINE,) = re.findall(r"^.*pip install.*$", (ROOT / "README.md").read_text(), re.MULTILINE)


def shell(command, folder, **variables):
    environment = CLEAN | {name: str(value) for name, value in variables.items()}
    options = {"cwd": folder, "env": environment, "capture_output": True, "text": True}
    done = subprocess.run(["bash", "-ec", command], check=False, timeout=600, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout + done.stderr


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


class Install:
    """From the tarball under a PREFIX with a blank in it, or from git and staged under DESTDIR."""

    def __init__(self, origin, top):
        self.top, self.prefix = top, top / "my tools"
        self.variables = {"ROOT": ROOT, "TOP": top, "PREFIX": self.prefix, "PYTHON": sys.executable}
        make = 'make -s -C source -j"$(nproc)" CFLAGS=-O0 LDCONFIG=true'
        if origin == "tarball":
            self.prepare(
                'make -C "$ROOT" dist BUILD="$TOP"; tar xf *.tar.gz; mv tickfray-*/ source'
            )
            self.prepare(f"{make} install")
        else:
            self.prepare('git clone -q "file://$ROOT" source')
            self.prepare(f'{make} install DESTDIR="$TOP/stage"; mv "stage$PREFIX" "$PREFIX"')
        self.prepare(f'{make} install DESTDIR="$TOP/again"; {make} uninstall DESTDIR="$TOP/again"')
        # With Debian's own Python, and its wheels of the build tools in place of an index.
        offline = {"PIP_NO_INDEX": 1, "PIP_FIND_LINKS": "/usr/share/python-wheels"}
        path = f"{os.path.dirname(sys.executable)}:{CLEAN['PATH']}"
        self.prepare("cp -r source/tools .; cp source/tools/examples/embed.c .")
        shell(PIP_LINE, top, PATH=path, **offline)
        shutil.rmtree(top / "tools")
        shutil.rmtree(top / "source")

    def prepare(self, command):
        shell(command, self.top, **self.variables)

    def use(self, command, folder):
        return shell(
            command,
            folder,
            TOP=self.top,
            PREFIX=self.prefix,
            GUARD=self.prefix / "share/tickfray/scenarios/guard.json",
            PATH=f"{self.prefix}/bin:{self.top}/.venv/bin:{CLEAN['PATH']}",
            PKG_CONFIG_PATH=self.prefix / "lib/pkgconfig",
        )


@pytest.fixture(scope="module", params=["tarball", "git"])
def install(request, tmp_path_factory):
    if request.param == "git" and not (ROOT / ".git").exists():
        pytest.skip("not applicable: this tree is not a git repository")
    return Install(request.param, tmp_path_factory.mktemp(request.param))


def test_the_files_are_in_their_places(install):
    examples = {f"share/tickfray/scenarios/{name}" for name in files_under(ROOT / "scenarios")}
    assert files_under(install.prefix) == examples | {
        "bin/tickfray",
        "include/tickfray.h",
        "lib/libtickfray.a",
        "lib/libtickfray.so",
        "lib/libtickfray.so.0",
        "lib/pkgconfig/tickfray.pc",
        "share/bash-completion/completions/tickfray",
        "share/man/man1/tickfray.1",
    }


def test_uninstall_leaves_no_file(install):
    assert (install.top / "again").is_dir()
    assert files_under(install.top / "again") == set()


def test_a_scenario_is_run_queried_replayed_and_viewed(install, tmp_path):
    install.use('tickfray run "$GUARD" -o run.db; tickfray replay run.db', tmp_path)
    last = install.use(
        "tickfray sql run.db 'select hash from ticks order by -tick limit 1'", tmp_path
    )
    assert GUARD_HASH in last
    install.use("tickfray view run.db -o run.html", tmp_path)
    assert (tmp_path / "run.html").read_text().count("<script") >= 2, "the viewer and its data"


def test_the_installed_examples_find_their_includes_and_maps(install, tmp_path):
    install.use('find "$PREFIX/share" -name "*.json" -exec tickfray check {} +', tmp_path)


@pytest.mark.parametrize(
    "libraries",
    [
        '$(pkg-config --libs tickfray) -Wl,-rpath,\\"$PREFIX/lib\\"',
        "$(pkg-config --static --libs tickfray | sed s/-ltickfray/-l:libtickfray.a/)",
    ],
    ids=["shared", "static"],
)
def test_the_c_example_builds_with_pkg_config(install, tmp_path, libraries):
    # eval reads the blanks that pkg-config escapes, as a makefile's shell would.
    build = f'eval "cc $TOP/embed.c $(pkg-config --cflags tickfray) {libraries} -o embed"'
    assert "replay: the troll has 70 hp" in install.use(f"{build}; ./embed", tmp_path)


def test_the_python_client_drives_the_program(install, tmp_path):
    shutil.copy(pathlib.Path(__file__).with_name("client.py"), tmp_path)
    module, final = install.use(f'python client.py "$GUARD" {GUARD_TICKS}', tmp_path).splitlines()
    assert module.startswith(str(install.top / ".venv"))
    assert final == GUARD_HASH


def test_every_page_gives_the_line_that_installed_it():
    for page in ("install.md", "python.md"):
        assert f"\n{PIP_LINE}\n" in (ROOT / "docs" / page).read_text()


def subcommands(install):
    overview = install.use("tickfray --help", install.top).split("Commands:")[1].split("\n\n")[0]
    for name in re.findall(r"^  (\w+)", overview, re.MULTILINE):
        usage = install.use(f"tickfray {name} --help", install.top).partition("Options:")[2]
        yield name, re.findall(r"^  (?:-\w, )?(--[\w-]+)", usage, re.MULTILINE)


def test_the_man_page_and_the_completion_know_every_option(install):
    def completions(*words):
        command = f"""source "$PREFIX/share/bash-completion/completions/tickfray"
            COMP_WORDS=(tickfray {" ".join(words)}) COMP_CWORD={len(words)}
            _tickfray; echo "${{COMPREPLY[@]}}" """
        return install.use(command, install.top).split()

    page = install.use('man --warnings -l "$PREFIX/share/man/man1/tickfray.1"', install.top)
    assert "warning:" not in page
    known = dict(subcommands(install))
    assert "--seed" in known["run"]
    for name, options in known.items():
        section = re.search(rf"^   tickfray {name}\b.*?(?=^ {{0,3}}\S)", page, re.M | re.S)[0]
        assert [option for option in options if option not in section] == []
        assert name in completions(name[:2])
        assert completions(name, "--") == ["--help", *options]
