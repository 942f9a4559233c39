"""Opens the pages that `view` writes in a browser, and uses them as a reader would."""

import os
import shutil
import time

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


# Firefox's driver gives no log, so the page keeps one.
WATCH_ERRORS = """
window.errors ??= [];
addEventListener("error", ({ message }) => errors.push(message));
addEventListener("unhandledrejection", ({ reason }) => errors.push(String(reason)));
"""

KEYS = {"ArrowLeft": "\ue012", "ArrowRight": "\ue014", "ArrowDown": "\ue015", "Home": "\ue011"}
KEYS |= {"End": "\ue010", "Escape": "\ue00c", "Tab": "\ue004", "Enter": "\ue006", "Shift": "\ue008"}


def programs(*names):
    found = [shutil.which(name) for name in names]
    if not all(found):
        pytest.skip(f"needs {' and '.join(names)}")
    return found


def start_chromium(webdriver):
    options = webdriver.ChromeOptions()
    options.binary_location, driver = programs("chromium", "chromedriver")
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=webdriver.chrome.service.Service(driver), options=options)


def start_firefox(webdriver):
    options = webdriver.FirefoxOptions()
    program, driver = programs("firefox-esr", "geckodriver")
    options.binary_location = os.path.realpath(program)
    options.add_argument("-headless")
    service = webdriver.firefox.service.Service(driver, log_path=os.devnull)
    return webdriver.Firefox(service=service, options=options)


@pytest.fixture(scope="module")
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    start = start_firefox if os.environ.get("TICKFRAY_BROWSER") == "firefox" else start_chromium
    with start(webdriver) as driver:
        driver.set_script_timeout(60)
        yield driver


@pytest.fixture
def page(browser):
    """A test that uses this fails if the page has an error, or in Chromium, logs anything."""
    opened = Page(browser)
    opened.resize(WIDE)
    yield opened
    errors = opened.script("return window.errors ?? []")
    browser.get("about:blank")
    log = browser.get_log("browser") if opened.is_chromium else []
    excused = "network" if opened.may_fail_requests else None
    assert errors + [entry for entry in log if entry["source"] != excused] == []


class Page:
    def __init__(self, driver):
        self.driver = driver
        self.may_fail_requests = False
        self.is_chromium = driver.name != "firefox"

    def script(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    def settle(self):
        self.driver.execute_async_script(AFTER_PAINT)

    def until(self, look, seconds=60):
        """Waits for `look` to give something true, and returns that."""
        deadline = time.monotonic() + seconds
        while not (seen := look()):
            assert time.monotonic() < deadline, self.script("return document.body.innerText")
            time.sleep(0.03)
        self.settle()
        return seen

    def resize(self, size):
        """Firefox's window is never narrower than about 500 pixels."""
        if self.is_chromium:
            metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
            self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        elif self.script("return [innerWidth, innerHeight]") != list(size):
            frame = self.script("return [outerWidth - innerWidth, outerHeight - innerHeight]")
            self.driver.set_window_size(size[0] + frame[0], size[1] + frame[1])

    def open(self, address):
        self.driver.get(address)
        self.script(WATCH_ERRORS)
        self.settle()

    def view(self, database, *words, fragment=""):
        """Writes the page of a recording or a sweep, and opens it."""
        path = database.with_name(f"{len(list(database.parent.glob('*.html')))}.html")
        tickfray("view", database, "-o", path, *words)
        self.open(path.as_uri() + fragment)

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

    def act(self, *sources):
        self.driver.execute("actions", {"actions": list(sources)})
        self.settle()

    def place(self, selector, at):
        """The whole pixel of the window that is nearest to a place in an element."""
        left, top, _, _ = self.box(selector)
        return {"x": round(left + at[0]), "y": round(top + at[1]), "duration": 0}

    def stroke(self, selector, way, pointer="mouse", button=0):
        """A pointer that goes down at the first place, and up at the last."""
        first, *rest = [{"type": "pointerMove", **self.place(selector, at)} for at in way]
        down, up = ({"type": kind, "button": button} for kind in ("pointerDown", "pointerUp"))
        kind = {"pointerType": "mouse" if pointer == "mouse" else "touch"}
        actions = [first, down, *rest, up]
        return {"type": "pointer", "id": pointer, "parameters": kind, "actions": actions}

    def hover(self, selector, at):
        stroke = self.stroke(selector, [at])
        self.act({**stroke, "actions": stroke["actions"][:1]})

    def drag(self, selector, *way, button=0):
        self.act(self.stroke(selector, way, button=button))

    def touch(self, selector, *ways):
        """A finger for each way."""
        self.act(*(self.stroke(selector, way, f"finger {i}") for i, way in enumerate(ways)))

    def click(self, selector, at=(6, 6)):
        self.script(
            "document.querySelector(arguments[0]).scrollIntoView({block: 'nearest'})", selector
        )
        self.drag(selector, at)

    def wheel(self, selector, at, pixels):
        turn = {"type": "scroll", **self.place(selector, at), "deltaX": 0, "deltaY": round(pixels)}
        self.act({"type": "wheel", "id": "wheel", "actions": [turn]})

    def press(self, *keys, shift=False):
        def hold(key, *meanwhile):
            down, up = (
                {"type": kind, "value": KEYS.get(key, key)} for kind in ("keyDown", "keyUp")
            )
            return [down, *meanwhile, up]

        actions = [action for key in keys for action in hold(key)]
        self.act(
            {"type": "key", "id": "keys", "actions": hold("Shift", *actions) if shift else actions}
        )

    @property
    def focus(self):
        """The text of the element that has the keyboard."""
        return self.script("return document.activeElement.textContent")

    def fill(self, selector, keys):
        field = self.driver.find_element("css selector", selector)
        field.send_keys(keys.replace("\n", KEYS["Enter"]))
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
