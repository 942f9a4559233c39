"""tools/csharp/Tickfray.cs, compiled and run by Mono."""

import os
import shutil
import subprocess

import pytest

from support.manual import blocks
from support.program import PROGRAM, ROOT, SANITIZED, Recording, tickfray

pytestmark = [
    pytest.mark.skipif(SANITIZED, reason="not applicable: Mono cannot load a sanitized library"),
    pytest.mark.skipif(not shutil.which("mcs"), reason="needs mono-mcs"),
]


def play(source, folder, *arguments):
    binding = ROOT / "tools" / "csharp" / "Tickfray.cs"
    subprocess.run(
        ["mcs", "-warnaserror", "-out:game.exe", source, binding], cwd=folder, check=True
    )
    return subprocess.run(
        ["mono", "game.exe", *arguments],
        cwd=folder,
        env={**os.environ, "LD_LIBRARY_PATH": str(PROGRAM.parent)},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout


def test_a_game_moves_its_own_bodies_and_replays_to_the_same_hash(tmp_path):
    played, replayed, hp = play(ROOT / "tests" / "csharp" / "Game.cs", tmp_path, "run.db").split()
    run = Recording(tmp_path / "run.db")
    assert played == replayed == run.value("select hash from ticks order by tick desc limit 1")
    assert hp == "70"  # two wolves, three bites each, 5 hp a bite
    assert "maul" in tickfray("replay", tmp_path / "run.db", status=2).stderr


def test_the_manuals_programs_print_what_it_says(tmp_path):
    page = list(blocks((ROOT / "docs" / "hosts.md").read_text(encoding="utf-8")))
    for block in page:
        if block.file:
            (tmp_path / block.file).write_text(block.text, encoding="utf-8")
    said = next(block.text for block in page if block.language == "text")
    assert play("Game.cs", tmp_path) == said
    tickfray("replay", tmp_path / "game.db")
    flags = [f"-I{ROOT / 'include'}", f"-L{PROGRAM.parent}", f"-Wl,-rpath,{PROGRAM.parent}"]
    subprocess.run(
        ["cc", "-Wall", "-Werror", "game.c", *flags, "-ltickfray"], cwd=tmp_path, check=True
    )
    assert subprocess.check_output("./a.out", cwd=tmp_path, text=True) == said
