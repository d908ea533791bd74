import shutil
import threading

import pytest

from sweep.canvas.server import CanvasServer

OFF_THE_NETWORK = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("there is no chromium on PATH")
    api = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    api.expect.set_options(timeout=20_000)
    with api.sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=OFF_THE_NETWORK)
        yield launched.new_context(viewport={"width": 1400, "height": 800}, reduced_motion="reduce")


@pytest.fixture
def tab(browser):
    """A browser tab. The test fails if a script in it does."""
    page = browser.new_page()
    errors = []
    page.on("pageerror", lambda error: errors.append(error.stack))
    yield page
    page.close()
    assert errors == []


@pytest.fixture
def start_server():
    servers = []

    def start(segments, numbers=None):
        servers.append(CanvasServer(segments, numbers))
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
        script = "point => [byId('stage').offsetLeft, ...camera.toScreen(point)]"
        sidebar, left, top = tab.evaluate(script, [x, y])
        return sidebar + left, top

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
