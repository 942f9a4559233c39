"""The town's replay page: its size, and its frames in Chromium with no GPU, also live."""

import json
import os
import pathlib
import shutil
import socket
import statistics
import subprocess
from collections.abc import Iterator
from typing import Any

from harness import PROGRAM, Row, Skipped, duration, figure, scratch, shared, timed

FRAMES = 300
FLAGS = "--headless --disable-gpu --disable-background-networking --window-size=1440,1000"

# Waits for the page, presses a key, and gives the milliseconds between frames.
PLAY = """
const [count, key, done] = arguments;
const times = [];
const frame = (now) => {
    if (document.querySelector(".map")) times.push(now);
    if (times.length === 1) dispatchEvent(new KeyboardEvent("keydown", { key }));
    if (times.length <= count) requestAnimationFrame(frame);
    else done(times.slice(1).map((time, i) => time - times[i]));
};
requestAnimationFrame(frame);
"""


def frame_seconds(address: str, key: str) -> list[float]:
    try:
        webdriver: Any = __import__("selenium.webdriver").webdriver
    except ImportError as error:
        raise Skipped("Selenium is absent") from error
    if not (program := shutil.which("chromedriver")):
        raise Skipped("chromedriver is absent")
    options = webdriver.ChromeOptions()
    for flag in FLAGS.split() + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    service = webdriver.chrome.service.Service(program)
    with webdriver.Chrome(service=service, options=options) as browser:
        browser.set_script_timeout(120)
        browser.get(address)
        return [gap / 1000 for gap in browser.execute_async_script(PLAY, FRAMES, key)]


def live_frame_seconds(town: pathlib.Path) -> list[float]:
    command = [str(PROGRAM), "serve", str(town), "--port", "0", "--web", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            at = json.loads(server.stdout.readline())
            with socket.create_connection((at["host"], at["port"])) as line:
                for method, params in (("world.create", {}), ("world.play", {"world": 1})):
                    request = {"jsonrpc": "2.0", "method": method, "params": params}
                    line.sendall(json.dumps(request).encode() + b"\n")
                return frame_seconds(f"{at['web']}?world=1#agent=guard_1", "")
        finally:
            server.terminate()


def frame_row(label: str, frames: list[float]) -> Row:
    slow = statistics.quantiles(frames, n=20)[-1]
    shown = f"{figure(1 / statistics.mean(frames))} frames a second; 95% within {duration(slow)}"
    return Row(label, shown, "", "30", slow <= 1 / 29)


def rows() -> Iterator[Row]:
    with scratch() as folder:
        recording, page = folder / "town.db", folder / "town.html"
        timed(PROGRAM, "run", shared("workloads/town.json"), "-o", recording)
        writing = duration(timed(PROGRAM, "view", recording, "-o", page).cpu_seconds)
        size = figure(page.stat().st_size / 1e6)
        yield Row("page of 1,000 guards, 60 s", f"{size} MB, written in {writing}")
        frames = frame_seconds(f"{page.as_uri()}#tick=1200&agent=guard_1", " ")
    yield frame_row("the same, played in Chromium with no GPU", frames)
    yield frame_row("the same, live", live_frame_seconds(shared("workloads/town.json")))
