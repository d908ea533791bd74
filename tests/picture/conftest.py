import functools
import io
import json
import shutil
import threading

import pytest

import sweep
from sweep.canvas import CanvasServer

OFF_THE_NETWORK = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
# Width, height, and whether it is worked by touch. A test picks one by parametrizing `window`.
WINDOWS = {
    "wide": (1400, 800, False),
    "with a false clock": (1400, 800, False),
    "narrow": (850, 700, False),
    "phone": (375, 600, True),
    "phone on its side": (667, 340, True),
}


@pytest.fixture(scope="package")
def browser():
    # The headless shell is the same engine without a window, and opens a page in half the time.
    names = "chromium-headless-shell", "chromium", "chromium-browser"
    chromium = next(filter(None, map(shutil.which, names)), None)
    if chromium is None:
        pytest.skip("there is no chromium on PATH")
    api = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    api.expect.set_options(timeout=10_000)
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFF_THE_NETWORK)


@pytest.fixture(scope="package")
def tab_in(browser):
    """One tab for each window serves all tests, since opening one takes longer than most do."""

    @functools.cache
    def open_tab(window):
        width, height, touch = WINDOWS[window]
        size = {"width": width, "height": height}
        return browser.new_context(viewport=size, has_touch=touch, is_mobile=touch).new_page()

    return open_tab


@pytest.fixture
def window():
    return "wide"


@pytest.fixture
def dialogs():
    """The type of each dialog that the tab has accepted."""
    return []


@pytest.fixture
def tab(tab_in, window, dialogs):
    """A browser tab. The test fails if a script in it does."""
    page, errors = tab_in(window), []
    listeners = {
        "pageerror": lambda error: errors.append(error.stack),
        "dialog": lambda dialog: (dialogs.append(dialog.type), dialog.accept()),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    yield page
    for opened in page.context.pages:
        if opened.url.startswith("http"):
            opened.evaluate("localStorage.clear()")
        if opened != page:
            opened.close()
    page.unroute_all()
    page.goto("about:blank")
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert errors == []


@pytest.fixture
def start_server():
    servers = []

    def start(segments, numbers=None, port=0):
        servers.append(CanvasServer(segments, numbers, port))
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        return servers[-1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def pixel(tab):
    """Where in the window the page shows a point of the map."""

    def find(x, y):
        script = """point => {
            const { x, y } = byId("stage").getBoundingClientRect();
            return camera.toScreen(point).map((at, axis) => at + [x, y][axis]);
        }"""
        return tuple(tab.evaluate(script, [x, y]))

    return find


@pytest.fixture
def facts(tab):
    """The names and values in each table of a card."""

    def read(card):
        tables = tab.locator(f"{card} dl").evaluate_all(
            "lists => lists.map(list => [...list.children].map(cell => cell.textContent))"
        )
        return [dict(zip(cells[::2], cells[1::2], strict=True)) for cells in tables]

    return read


@pytest.fixture
def ink(tab):
    """The red, green, blue and opacity of a canvas at a place in the window, once it is painted."""

    def read(x, y, canvas="#map"):
        script = """async (canvas, [x, y]) => {
            await new Promise(requestAnimationFrame);
            paintMap();
            const { left, top } = canvas.getBoundingClientRect();
            return [...canvas.getContext("2d").getImageData(x - left, y - top, 1, 1).data];
        }"""
        return tab.locator(canvas).evaluate(script, [x, y])

    return read


@pytest.fixture
def finger(tab):
    """Puts a finger down at the first of some places in the window, and lifts it at the last."""

    def touch(start, *rest, end="touchEnd"):
        session = tab.context.new_cdp_session(tab)
        for kind, (x, y) in [("touchStart", start), *(("touchMove", place) for place in rest)]:
            event = {"type": kind, "touchPoints": [{"x": x, "y": y}]}
            session.send("Input.dispatchTouchEvent", event)
        session.send("Input.dispatchTouchEvent", {"type": end, "touchPoints": []})

    return touch


@pytest.fixture
def roads(tmp_path):
    """Reads pairs of properties and a line's coordinates, as a GeoJSON file."""

    def read(*features, name="roads.geojson"):
        collection = [
            {
                "type": "Feature",
                "properties": p,
                "geometry": {"type": "LineString", "coordinates": c},
            }
            for p, c in features
        ]
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({"type": "FeatureCollection", "features": collection}))
        return sweep.read(path)

    return read


@pytest.fixture
def show(tab, tmp_path):
    """Opens the page of a result."""

    def open_page(result, **options):
        sweep.write(result, tmp_path / "page.html", **options)
        tab.goto((tmp_path / "page.html").as_uri())

    return open_page


class Canvas:
    """The served page, worked with the mouse."""

    def __init__(self, tab, pixel, server):
        self.tab, self.pixel, self.server = tab, pixel, server
        tab.goto(server.url)

    def click(self, *points):
        for point in points:
            self.tab.mouse.click(*self.pixel(*point))

    def drag(self, start, end, drop=True):
        start, end = self.pixel(*start), self.pixel(*end)
        self.tab.mouse.move(*start)
        self.tab.mouse.down()
        self.tab.mouse.move(*end, steps=3)
        if drop:
            self.tab.mouse.up()

    def press(self, name):
        self.tab.locator(f"#tools #{name.lower()}").click(force=True)

    def lists(self, *places):
        from playwright.sync_api import expect

        expect(self.tab.locator("#list")).to_have_attribute("aria-busy", "false")
        expect(self.tab.locator(".row .place")).to_have_text(list(places))

    def download(self, format=None):
        """The name and the text of what Save gives."""
        if format:
            self.tab.select_option("#format", label=format)
        with self.tab.expect_download() as download:
            self.press("Save")
        return download.value.suggested_filename, download.value.path().read_text("utf-8")

    def saved(self):
        return self.download("WKT")[1].splitlines()


@pytest.fixture
def open_canvas(tab, pixel, start_server):
    def open_on(source=None, format="wkt", numbers="decimal"):
        """On segments, on the text of a file, or on nothing."""
        if isinstance(source, str):
            source = sweep.read(io.StringIO(source), format=format)
        segments = sweep.Segments.from_lines([]) if source is None else source
        return Canvas(tab, pixel, start_server(segments, numbers))

    return open_on
