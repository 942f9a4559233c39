"""What all subcommands have in common."""

import re
import subprocess

import pytest

from support.program import PROGRAM, tickfray


def test_every_subcommand_has_help_with_an_example():
    names = re.findall(r"^  (\w+)  ", tickfray("--help").stdout, re.MULTILINE)
    assert {"run", "check", "sql", "serve"} <= set(names)
    for name in names:
        text = tickfray(name, "--help").stdout
        assert re.search(rf"Examples:\n(.*\n)*.*tickfray {name}", text), name
        assert text == tickfray("help", name).stdout


def test_the_version_names_the_rules():
    assert re.fullmatch(r"tickfray \d+\.\d+\.\d+ \(rules \d+\)\n", tickfray("--version").stdout)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "Usage: tickfray COMMAND"),
        (["rnu"], "unknown command 'rnu'; did you mean 'run'?"),
        (["run"], "run needs"),
        (["run", "a.json", "--sead", "1"], "unknown option '--sead'; did you mean '--seed'?"),
        (["run", "a.json", "--seed"], "--seed needs a value"),
        (["run", "a.json", "--seed=1", "--seed=2"], "--seed is given twice"),
        (["run", "a.json", "--force=yes"], "--force takes no value"),
        (["run", "a.json", "--ticks", "-1"], "--ticks must be a whole number"),
        (["run", "a.json", "--ticks", str(2**64)], "--ticks must be a whole number"),
        (["run", "a.json", "b.json"], "'b.json' is one argument too many"),
    ],
)
def test_bad_usage_says_what_is_wrong(words, message):
    done = tickfray(*words, status=2)
    assert message in done.stderr
    assert done.stdout == ""


def test_output_that_cannot_be_written_is_a_fault_of_the_machine():
    with open("/dev/full", "w", encoding="utf-8") as full:
        done = subprocess.run([PROGRAM, "--help"], stdout=full, stderr=subprocess.PIPE, check=False)
    assert done.returncode == 3
    assert b"cannot write the output" in done.stderr
