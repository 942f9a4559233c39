"""Opens the pages that `view` writes in Chromium, and uses them as a reader would."""

import os
import shutil

import pytest

from support.program import tickfray

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
]
WIDE, NARROW = (1200, 760), (380, 700)

# Text that would be syntax in HTML, JavaScript, ACMI, DOT, Mermaid or CSV, were it not escaped.
AWKWARD = '=</script><img src=x onerror=alert(1)>"a\\",b|c&amp;`*e*` %% 衛兵\\'

AFTER_PAINT = """
const done = arguments[0];
const wait = () => document.querySelector(".banner")
    ? requestAnimationFrame(() => requestAnimationFrame(() => done()))
    : setTimeout(wait, 5);
wait();
"""

# The box around the pixels of a colour, within a rectangle of a canvas.
PIXELS = """
const [selector, color, slack, area] = arguments;
const canvas = document.querySelector(selector);
const [left, top, width, height] = area ?? [0, 0, canvas.width, canvas.height];
const copy = new OffscreenCanvas(width, height).getContext("2d");
copy.drawImage(canvas, -left, -top);
const { data } = copy.getImageData(0, 0, width, height);
const wanted = [1, 3, 5].map((at) => parseInt(color.substr(at, 2), 16));
let box = null;
for (let at = 0; at < data.length; at += 4) {
    const differs = (part, i) => Math.abs(data[at + i] - part) > slack;
    if (data[at + 3] < 255 - 2 * slack || wanted.some(differs)) continue;
    const [x, y] = [left + ((at / 4) % width), top + Math.floor(at / 4 / width)];
    box ??= [x, y, x, y];
    box = [Math.min(box[0], x), box[1], Math.max(box[2], x + 1), y + 1];
}
return box;
"""


@pytest.fixture(scope="module")
def chromium():
    webdriver = pytest.importorskip("selenium.webdriver")
    program, driver_program = shutil.which("chromium"), shutil.which("chromedriver")
    if not program or not driver_program:
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    service = webdriver.chrome.service.Service(driver_program)
    with webdriver.Chrome(service=service, options=options) as driver:
        driver.set_script_timeout(60)
        yield driver


@pytest.fixture
def page(chromium):
    """A test that uses this fails if the page writes anything to the console."""
    opened = Page(chromium)
    opened.resize(WIDE)
    yield opened
    assert chromium.get_log("browser") == []


class Page:
    def __init__(self, driver):
        self.driver = driver

    def script(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    def settle(self):
        self.driver.execute_async_script(AFTER_PAINT)

    def resize(self, size):
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def view(self, database, *words, fragment=""):
        """Writes the page of a recording or a sweep, and opens it."""
        path = database.with_name(f"{len(list(database.parent.glob('*.html')))}.html")
        tickfray("view", database, "-o", path, *words)
        self.driver.get(path.as_uri() + fragment)
        self.settle()

    def go(self, tick, agent=None):
        """Edits the address."""
        self.script(
            "const [tick, agent] = arguments;"
            "location.hash = new URLSearchParams(agent ? {tick, agent} : {tick})",
            tick,
            agent,
        )
        self.settle()

    def texts(self, selector):
        """Of the elements that are displayed."""
        return self.script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter((one) => one.checkVisibility()).map((one) => one.textContent)",
            selector,
        )

    def names(self, selector):
        """The names of nodes or states in the diagram."""
        return self.script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter((one) => one.checkVisibility()).map((one) => one.dataset.name)",
            selector,
        )

    def exact(self, selector, label):
        """The exact values behind what the inspector shows, as text."""
        return self.script(
            "return Object.fromEntries([...document.querySelectorAll(arguments[0])]"
            ".map((data) => [data.dataset[arguments[1]], data.value]))",
            selector,
            label,
        )

    @property
    def tick(self):
        return int(self.script("return document.getElementById('tick').value"))

    @property
    def agent(self):
        return next(iter(self.texts(".summary h3")), None)

    def box(self, selector):
        """Left, top, width and height."""
        return self.script(
            "const {x, y, width, height} = document.querySelector(arguments[0])"
            ".getBoundingClientRect(); return [x, y, width, height]",
            selector,
        )

    def mouse(self, kind, selector, x, y, **details):
        left, top, _, _ = self.box(selector)
        event = {"type": kind, "x": left + x, "y": top + y, **details}
        self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", event)

    def drag(self, selector, start, end):
        held = {"button": "left", "buttons": 1, "clickCount": 1}
        self.mouse("mousePressed", selector, *start, **held)
        if end != start:
            self.mouse("mouseMoved", selector, *end, **held)
        self.mouse("mouseReleased", selector, *end, button="left", clickCount=1)
        self.settle()

    def click(self, selector, at=(6, 6)):
        self.drag(selector, at, at)

    def press(self, *keys, shift=False):
        for key in keys:
            for kind in ("keyDown", "keyUp"):
                event = {"type": kind, "key": key, "modifiers": 8 if shift else 0}
                self.driver.execute_cdp_cmd("Input.dispatchKeyEvent", event)
        self.settle()

    def fill(self, selector, keys):
        self.driver.find_element("css selector", selector).send_keys(keys)
        self.settle()

    def extent(self, color, canvas=".map canvas"):
        """Left, top, right and bottom of the pixels that have exactly this colour, or None."""
        return self.script(PIXELS, canvas, color, 0, None)

    def shows(self, color, at, reach=2, slack=60):
        """Whether a pixel of about this colour lies near a place on the map."""
        area = [round(at[0]) - reach, round(at[1]) - reach, 2 * reach + 1, 2 * reach + 1]
        return self.script(PIXELS, ".map canvas", color, slack, area) is not None

    def overflows(self):
        return self.script("return document.documentElement.scrollWidth > innerWidth")
