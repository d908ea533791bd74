"""The page and the canvas in Firefox, driven by WebDriver BiDi. Playwright needs its own build."""

import io
import json
import re
import shutil
import subprocess
import time

import pytest

import sweep

client = pytest.importorskip("websockets.sync.client", reason="websockets is not installed")

pytestmark = pytest.mark.release

ARROW_DOWN = "\ue015"
END = "\ue010"
CROSS = "name,x1,y1,x2,y2\nMain,0,2,8,2\nHigh,4,0,4,8\nLow,6,0,6,8\n"


class Firefox:
    def __init__(self, socket, downloads):
        self.socket, self.downloads, self.errors = socket, downloads, []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.tab = self.send("browsingContext.getTree")["contexts"][0]["context"]
        size = {"width": 850, "height": 700}
        self.send("browsingContext.setViewport", context=self.tab, viewport=size)

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(60)))["type"] == "event":
            if reply["params"]["level"] == "error":
                self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, url):
        self.send("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def value(self, script):
        target, expression = {"context": self.tab}, f"JSON.stringify({script})"
        reply = self.send(
            "script.evaluate", expression=expression, target=target, awaitPromise=False
        )
        return json.loads(reply["result"]["value"])

    def shows(self, selector, *texts):
        script = f"[...document.querySelectorAll({selector!r})].map(each => each.textContent)"
        eventually(lambda: self.value(script), list(texts))

    def type(self, keys):
        presses = [{"type": way, "value": key} for key in keys for way in ("keyDown", "keyUp")]
        self._perform({"type": "key", "id": "keys", "actions": presses})

    def press(self, start, *rest, by="mouse"):
        """Presses at a point of the map, and lets go at the last."""
        corner = self.value("byId('stage').getBoundingClientRect()")
        pixels = self.value(f"{json.dumps([start, *rest])}.map(point => camera.toScreen(point))")
        first, *moves = [
            {"type": "pointerMove", "x": round(corner["x"] + x), "y": round(corner["y"] + y)}
            for x, y in pixels
        ]
        down, up = ({"type": way, "button": 0} for way in ("pointerDown", "pointerUp"))
        pointer = {"type": "pointer", "id": by, "parameters": {"pointerType": by}}
        self._perform(pointer | {"actions": [first, down, *moves, up]})

    def _perform(self, source):
        self.send("input.performActions", context=self.tab, actions=[source])


def eventually(read, expected):
    deadline = time.monotonic() + 20
    while read() != expected and time.monotonic() < deadline:
        time.sleep(0.05)
    assert read() == expected


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        pytest.skip("there is no firefox on PATH")
    profile, downloads = map(tmp_path_factory.mktemp, ("profile", "downloads"))
    settings = {
        "network.dns.disabled": True,
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "ui.prefersReducedMotion": 1,
    }
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in settings.items())
    (profile / "user.js").write_text("".join(lines))
    log = profile / "log.txt"
    line = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    with log.open("w") as output, subprocess.Popen(line, stdout=output, stderr=output) as run:
        try:
            eventually(lambda: "BiDi listening" in log.read_text(), True)
            address = re.search(r"ws://\S+", log.read_text())[0]
            with client.connect(f"{address}/session", proxy=None) as socket:
                driven = Firefox(socket, downloads)
                yield driven
                assert driven.errors == []
        finally:
            run.terminate()


def test_the_page_searches_steps_and_takes_a_tap(firefox, tmp_path):
    found = sweep.intersections(sweep.read(io.StringIO(CROSS), format="csv"))
    sweep.write(found, tmp_path / "page.html")
    firefox.open((tmp_path / "page.html").as_uri())
    firefox.press((4, 2), (4.06, 2), by="touch")
    firefox.shows("#details h4", "Main · High")
    firefox.shows("[aria-selected=true] .place", "crossing (4, 2)")
    firefox.type("/low" + ARROW_DOWN)
    firefox.shows(".row .place", "crossing (6, 2)")
    firefox.shows("#details h4", "Main · Low")


def test_the_canvas_edits_keeps_and_saves(firefox, start_server):
    server = start_server(sweep.read(io.StringIO(CROSS), format="csv"))
    firefox.open(server.ticket_url())
    eventually(lambda: firefox.value("location.href"), server.url)
    firefox.shows(".row .place", "crossing (4, 2)", "crossing (6, 2)")
    firefox.press((1, 2))
    firefox.press((6, 5))
    firefox.shows("#cases [aria-current=true] b", "Intersecting")
    firefox.press((8, 2), (7, 2), (5, 2))
    firefox.shows("#cases [aria-current=true] b", "Non-intersecting")
    firefox.open(server.url)
    firefox.shows(".row .place", "crossing (4, 2)")
    firefox.value("byId('save').click() ?? null")
    saved = firefox.downloads / "drawing.geojson"
    eventually(lambda: saved.exists() and saved.read_text().endswith("]}\n"), True)
    again = sweep.read(saved)
    assert (again.labels, again.coordinates[0].tolist()) == (("Main", "High", "Low"), [0, 2, 5, 2])
    firefox.open(server.url)
    firefox.shows(
        "#status", "This page holds the edits that you saved. Reset goes back to the input."
    )
    firefox.type("d")
    firefox.press((1, 5))
    firefox.press((5, 5))
    firefox.type("Dover")
    firefox.shows(".row > span:first-of-type", "Main · High", "High · Dover")


def test_the_longest_list_reaches_its_last_row(firefox, tmp_path):
    lines = [[i, -1, i, 500] for i in range(800)] + [[-1, i, 800, i] for i in range(500)]
    sweep.write(sweep.intersections(lines), tmp_path / "grid.html")
    firefox.open((tmp_path / "grid.html").as_uri())
    firefox.type(END)
    firefox.shows("[aria-selected=true] .place", "crossing (799, 499)")
