"""Runs the examples in a page of the manual. docs/development.md gives the convention."""

import contextlib
import dataclasses
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import textwrap

import pytest

from support.program import PROGRAM, ROOT, SCENARIOS

FENCE = re.compile(r"^( *)(`{3,})([^\n`]*)\n(.*?)^\1\2$", re.MULTILINE | re.DOTALL)
JSON_TEXT = r'("(?:\\.|[^"\\])*")'
SECONDS = 300
# How an example fails for want of something that only `make extras` installs.
NO_EXTRA = re.compile(
    r"No module named '(dask|distributed|gymnasium|numpy|scipy)|(dot|node): command not found"
)
# A page's Python blocks share one interpreter, as they would if a reader typed them in turn.
INTERPRETER = """
import json, os, sys
names = {"__name__": "__main__"}
for line in sys.stdin:
    exec(json.loads(line), names)
    os.write(int(sys.argv[1]), b".")
"""


@dataclasses.dataclass
class Block:
    line: int
    language: str
    file: str | None
    text: str


def blocks(page):
    for fence in FENCE.finditer(page):
        language, _, rest = fence[3].strip().partition(" ")
        file = rest.removeprefix("file=") if rest.startswith("file=") else None
        yield Block(
            page.count("\n", 0, fence.start()) + 1, language, file, textwrap.dedent(fence[4])
        )


def is_whole(command):
    """Whether a shell would run this rather than ask for another line."""
    if here := re.search(r"<<-? *['\"]?(\w+)", command):
        return command.endswith(f"\n{here[1]}")
    try:
        shlex.split(command, comments=True)
    except ValueError:
        return False
    return not command.endswith(("|", "&&"))


def transcript(text):
    """Pairs of a command and the lines under it."""
    steps = []
    for line in text.splitlines():
        if steps and not is_whole(steps[-1][0]):
            steps[-1][0] += "\n" + line.removeprefix("> ")
        elif line.startswith("$ "):
            steps.append([line[2:], []])
        else:
            assert steps, "a console block begins with '$ '"
            steps[-1][1].append(line)
    return steps


def matches(wanted, got):
    """`...` is any text, and on a line of its own any number of lines."""
    pattern = ""
    for line in "\n".join(wanted).strip("\n").splitlines():
        parts = map(re.escape, line.rstrip().split("..."))
        pattern += r"(?:.*\n)?" if line.strip() == "..." else ".*".join(parts) + r"\n"
    tidied = "".join(line.rstrip() + "\n" for line in got.strip("\n").splitlines())
    return re.fullmatch(pattern, tidied, re.DOTALL) is not None


def parse_fragment(text):
    text = re.sub(rf"{JSON_TEXT}|//[^\n]*|/\*.*?\*/", r"\1", text, flags=re.DOTALL)
    text = re.sub(rf"{JSON_TEXT}|,(?=\s*([]}}]|$))", r"\1", text)
    if re.match(rf"\s*{JSON_TEXT}\s*:", text):
        return json.loads(f"{{{text}}}")
    # Several values may follow each other, as the protocol's messages do.
    while text := text.lstrip(", \n"):
        text = text[json.JSONDecoder().raw_decode(text)[1] :]
    return None


class Reader(contextlib.ExitStack):
    """Someone who follows a page in a scratch folder. Leaving ends all that they started."""

    def __init__(self, scratch):
        super().__init__()
        self.folder = scratch / "work"
        self.interpreter = None
        shutil.copytree(SCENARIOS, self.folder / "scenarios")
        (self.folder / "tools").symlink_to(ROOT / "tools")
        (self.folder / "build").symlink_to(PROGRAM.parent)
        commands = scratch / "bin"
        commands.mkdir()
        (commands / "tickfray").symlink_to(PROGRAM)
        (commands / "python3").symlink_to(sys.executable)
        self.environment = {**os.environ, "PATH": f"{commands}:{os.environ['PATH']}"}

    def start(self, command, **options):
        # A file, since a server left in the background would hold a pipe open.
        output = self.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8"))  # noqa: SIM115
        options = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output, **options}
        process = subprocess.Popen(
            command, cwd=self.folder, env=self.environment, start_new_session=True, **options
        )
        self.enter_context(process)
        self.callback(self.end, process)
        return process, output

    @staticmethod
    def end(process):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)

    def run(self, command, status=0):
        process, output = self.start(["bash", "-c", command])
        process.wait(SECONDS)
        output.seek(0)
        text = output.read()
        assert process.returncode == status, f"$ {command}\nexit {process.returncode}\n{text}"
        return text

    def console(self, text):
        for command, wanted in transcript(text):
            status = re.search(r"# exit (\d+)$", command)
            got = self.run(command, int(status[1]) if status else 0)
            assert matches(wanted, got), f"$ {command}\nprints instead:\n{got}"

    def python(self, text):
        if not self.interpreter:
            receiver, sender = os.pipe()
            self.callback(os.close, receiver)
            command = [sys.executable, "-c", INTERPRETER, str(sender)]
            started = self.start(command, stdin=subprocess.PIPE, pass_fds=[sender], text=True)
            os.close(sender)
            self.interpreter = (*started, receiver)
        process, output, receiver = self.interpreter
        print(json.dumps(text), file=process.stdin, flush=True)
        if not os.read(receiver, 1):
            output.seek(0)
            raise AssertionError(output.read())

    def follow(self, block):
        if block.file:
            path = self.folder / block.file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(block.text, encoding="utf-8")
        elif block.language == "console":
            self.console(block.text)
        elif block.language == "python":
            self.python(block.text)
        elif block.language == "sql":
            self.run(f"tickfray sql run.db -- {shlex.quote(block.text)}")
        elif block.language in ("json", "jsonc"):
            parse_fragment(block.text)


def follow_page(name, page, scratch):
    with Reader(scratch) as reader:
        for block in blocks(page):
            try:
                reader.follow(block)
            except (AssertionError, json.JSONDecodeError) as fault:
                if lack := NO_EXTRA.search(str(fault)):
                    pytest.skip(f"{name} from line {block.line} on: {lack[0]}")
                raise AssertionError(f"{name}:{block.line}: {fault}") from None


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", FENCE.sub("", page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(path):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", path.read_text(encoding="utf-8")))
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose):
        file, _, anchor = link.partition("#")
        target = path.parent / file if file else path
        if not target.exists() or (anchor and anchor not in anchors(target.read_text("utf-8"))):
            yield link
