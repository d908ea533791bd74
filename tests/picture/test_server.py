import base64
import json
import re
import signal
import struct
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

import sweep


def packed(code, *values):
    return base64.b64encode(struct.pack(f"<{len(values)}{code}", *values)).decode()


CROSS = {
    "vertices": packed("d", 0, 0, 1, 1, 0, 1, 2, 0),
    "counts": packed("I", 2, 2),
    "features": packed("I", 0, 1),
}


@pytest.fixture
def server(start_server):
    return start_server(sweep.Segments.from_lines([[(0, 0), (1, 1)]]))


def ask(url, path="/", body=None, **headers):
    headers = {"Content_Type": "application/json"} | headers
    body = json.dumps(body) if isinstance(body, dict | list) else body
    address = urlsplit(url)
    path = address.path.removesuffix("/") + path
    with closing(HTTPConnection("127.0.0.1", address.port, timeout=20)) as connection:
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request("GET" if body is None else "POST", path, body, named)
        response = connection.getresponse()
        return response.status, response.read().decode()


@pytest.fixture
def port(server):
    return server.server_address[1]


@pytest.fixture
def url(server):
    return server.url


def test_nothing_is_given_without_the_token(server, url, start_server):
    bare = url.removesuffix(f"{server.token}/")
    for address in bare, f"{bare}{start_server(server.segments).token}/", f"{url[:-2]}/":
        for status, text in ask(address), ask(address, "/intersections", CROSS):
            assert status == 403 and server.token not in text


def test_the_address_on_the_browser_s_command_line_works_once(server):
    ticket = server.ticket_url()
    assert server.token not in ticket
    assert [server.token in ask(ticket)[1] for _ in range(2)] == [True, False]


def test_it_listens_on_loopback_only(server):
    assert server.socket.getsockname()[0] == "127.0.0.1"


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost"])
def test_its_own_page_is_answered(url, port, name):
    host = f"{name}:{port}"
    status, text = ask(url, "/intersections", CROSS, Host=host, Origin=f"http://{host}")
    assert (status, [column["cells"] for column in json.loads(text)["columns"][:2]]) == (
        200,
        [["2/3"]] * 2,
    )


@pytest.mark.parametrize(
    "header",
    [
        "Host: example.com",
        "Host: example.com:{port}",
        "Host: localhost.example.com:{port}",
        "Host: 127.0.0.1:1",
        "Host: ",
        "Origin: http://example.com",
        "Origin: http://127.0.0.1:1",
        "Origin: http://127.0.0.1:{port}.example.com",
        "Origin: null",
    ],
)
def test_a_foreign_host_or_origin_is_refused(url, port, header):
    name, value = header.format(port=port).split(": ")
    assert ask(url, **{name: value})[0] == 403
    assert ask(url, "/intersections", "", **{name: value})[0] == 403


@pytest.mark.parametrize(
    "path", ["/main.js", "/page/index.html", "/../server.py", "/data/maze.txt"]
)
def test_no_path_reads_or_writes_a_file(url, scratch, path):
    before = sorted(scratch.rglob("*"))
    assert (ask(url, path)[0], ask(url, path, "")[0]) == (404, 404)
    assert sorted(scratch.rglob("*")) == before


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Content_Length": "8000055"}, 413),
        ({"Content_Length": "9" * 5000}, 413),
        ({"Content_Length": "-1"}, 411),
    ],
)
def test_a_request_is_refused_by_its_headers_before_its_body_is_read(url, headers, status):
    assert ask(url, "/intersections", "", **headers)[0] == status


@pytest.mark.parametrize(
    "body",
    [
        "",
        pytest.param("[" * 100_000, id="nested"),
        [1],
        {},
        CROSS | {"vertices": "?"},
        CROSS | {"vertices": 3},
        CROSS | {"vertices": "AAAA"},
        CROSS | {"vertices": packed("d", 0, 0, 1)},
        CROSS | {"vertices": packed("d", 0, 0, 1, 1, 0, 1, 2, float("nan"))},
        CROSS | {"counts": packed("I", 2, 4_000_000_000)},
        CROSS | {"features": packed("I", 0)},
        CROSS | {"features": packed("I", 1, 0)},
        CROSS | {"features": packed("I", 0, 4_000_000_000)},
    ],
)
def test_a_malformed_question_gets_one_line(url, body):
    status, text = ask(url, "/intersections", body)
    assert (status, text.count("\n")) == (400, 0)


def test_a_pair_needs_four_points(url):
    assert ask(url, "/pair", {"vertices": packed("d", 0, 0)}) == (400, "a pair has four points")


def test_a_parameter_may_be_too_large_for_a_float(url):
    question = {"vertices": packed("d", 0, 0, 5e-324, 0, 1e308, -1, 1e308, 1)}
    answer = json.loads(ask(url, "/pair", question)[1])
    assert (answer["case"], answer["u"]) == (5, "1/2 = 0.5")
    assert int(answer["t"]) == int(1e308) * 2**1074


@pytest.mark.parametrize(("numbers", "case"), [("decimal", 1), ("binary", 3)])
def test_answers_are_in_the_chosen_reading(start_server, numbers, case):
    url = start_server(sweep.Segments.from_lines([]), numbers).url
    question = {"vertices": packed("d", 0, 0, 0.3, 0.9, 0.1, 0.3, 0.1, 0.3)}
    assert json.loads(ask(url, "/pair", question)[1])["case"] == case


def test_a_busy_port_and_too_large_an_input_are_explained(port, monkeypatch):
    with pytest.raises(sweep.InputError, match=f"cannot use port {port}: .*--port"):
        sweep.view(port=port, open_browser=False)
    monkeypatch.setattr("sweep.canvas.MOST_SEGMENTS", 1)
    with pytest.raises(sweep.InputError, match="the input has 2"):
        sweep.view([[0, 0, 1, 1], [0, 1, 1, 0]], open_browser=False)


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C is sent as a POSIX signal")
def test_the_command_prints_its_address_and_stops_quietly_at_ctrl_c(scratch):
    line = [sys.executable, "-m", "sweep", "view", "data/maze.txt", "--no-browser"]

    def heed_ctrl_c():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c) as run:
        try:
            url = re.search(r"http://127\.0\.0\.1:\S+", run.stderr.readline())[0]
            status, text = ask(url)
            run.send_signal(signal.SIGINT)
            assert (run.wait(20), run.stderr.read()) == (0, "")
        finally:
            run.kill()
    assert status == 200
    assert "maze.txt" in text
