"""The canvas: the page with drawing switched on, and the local server that answers its questions.

Each question brings its own geometry, so the server stores no drawing.
"""

import base64
import hashlib
import json
import secrets
import sys
import threading
import webbrowser
from contextlib import suppress
from decimal import Context
from fractions import Fraction
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

import numpy as np

from sweep.canvas.saving import describe_saving
from sweep.model.arrays import Values
from sweep.model.errors import InputError
from sweep.model.features import Features, Geometries, Source
from sweep.model.numbers import Reading, check_reading, refuse_misread
from sweep.model.segments import Segments, segments_of
from sweep.picture.html import assemble
from sweep.picture.look import shortened
from sweep.picture.payload import MOST_SEGMENTS, describe_input, describe_result, pack
from sweep.queries.find import intersections
from sweep.queries.pair import classify
from sweep.queries.query import Query, build_scene
from sweep.queries.report import table_of
from sweep.reading.objects import as_segments, reading_for

MOST_LISTED = 5_000_000  # segment numbers in one answer
MOST_DRAWN = 100_000  # features added to those that were loaded
_MOST_EXACT = 10_000  # results; fractions for more would hold up a drag
# A request holds the whole drawing. A loaded segment takes at most 54 bytes of it.
_BYTES_PER_SEGMENT = 54
_BYTES_TO_DRAW = 8_000_000
# Above the ports that browsers refuse, and below those that systems hand out at random.
_USUAL_PORTS = range(20_000, 32_000)
_TEXT = "text/plain"
_WRONG_ADDRESS = "open the whole address that sweep view printed; it is new for each run"


def view(
    source: Any = None,
    *,
    numbers: Reading | None = None,
    port: int = 0,
    open_browser: bool = True,
    plane: bool = False,
) -> None:
    """Serve a canvas to explore and draw on, on this machine only, until Ctrl-C.

    With no source the canvas is empty and decimal. Port 0 picks a free port: the same one for the
    same input if it can, since the browser keeps edits by port.
    """
    segments = as_segments([] if source is None else source)
    reading = reading_for(segments, numbers or ("decimal" if source is None else None))
    # The canvas has no sphere, so it refuses the maps that any such query does.
    build_scene(segments, None, Query(plane=plane))
    with CanvasServer(segments, reading, port) as server, suppress(KeyboardInterrupt):
        print(f"The canvas is at {server.url} (Ctrl-C stops it)", file=sys.stderr, flush=True)
        if open_browser:
            # Some browsers do not return until they are closed.
            threading.Thread(
                target=webbrowser.open, args=(server.ticket_url(),), daemon=True
            ).start()
        server.serve_forever()


class CanvasServer(ThreadingTCPServer):
    daemon_threads = True
    # On Windows this would let two servers share a port.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, segments: Segments, numbers: Reading | None = None, port: int = 0) -> None:
        self.segments = segments
        self.numbers = check_reading(numbers or segments.numbers)
        refuse_misread(segments.misreadings, self.numbers)
        if len(segments) > MOST_SEGMENTS:
            raise InputError(
                f"the canvas holds {MOST_SEGMENTS:,} segments, and the input has "
                f"{len(segments):,}; draw it with sweep find -o result.svg"
            )
        self.largest_request = _BYTES_TO_DRAW + _BYTES_PER_SEGMENT * len(segments)
        self.page, fingerprint = _opening_page(segments, self.numbers)
        # A browser keeps its storage by port, so an input must get the same one to find its edits.
        self._usual_port = _USUAL_PORTS[int(fingerprint, 16) % len(_USUAL_PORTS)]
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except (OSError, OverflowError) as error:
            cause = getattr(error, "strerror", None) or "ports run from 0 to 65535"
            raise InputError(
                f"cannot use port {port}: {cause}; choose another with --port"
            ) from None
        port = self.server_address[1]
        # Any user of the machine can connect, so each request must start with a secret.
        self.token = secrets.token_urlsafe(24)
        self.url = f"http://127.0.0.1:{port}/{self.token}/"
        self.tickets: set[str] = set()
        # Browsers leave the default port out.
        self.hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    def ticket_url(self) -> str:
        """An address that leads to `url` just once, since all users can read a command line."""
        self.tickets.add(ticket := secrets.token_urlsafe(24))
        return self.url.replace(self.token, ticket)

    def server_bind(self) -> None:
        """For port 0, try the input's usual port first, and then any that is free."""
        if self.server_address[1] == 0:
            self.server_address = ("127.0.0.1", self._usual_port)
            with suppress(OSError):
                return super().server_bind()
            self.server_address = ("127.0.0.1", 0)
        return super().server_bind()


class _Handler(BaseHTTPRequestHandler):
    server: CanvasServer
    timeout = 30

    def handle(self) -> None:
        # A tab may be closed while its answer is on the way.
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the terminal quiet."""

    def do_GET(self) -> None:
        try:
            status, media_type, text = self._reply()
        except InputError as error:
            status, media_type, text = HTTPStatus.BAD_REQUEST, _TEXT, str(error)
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Content-Security-Policy", "frame-ancestors 'none'")
        self.send_header("Cross-Origin-Resource-Policy", "same-origin")
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def _reply(self) -> tuple[HTTPStatus, str, str]:
        server, host = self.server, self.headers.get("Host", "").lower()
        # Another site's page has a foreign Origin, or a foreign Host if it rebinds its name.
        own_origin = f"http://{host}"
        if host not in server.hosts or self.headers.get("Origin", own_origin) != own_origin:
            return HTTPStatus.FORBIDDEN, _TEXT, _WRONG_ADDRESS
        token, slash, route = self.path.partition("?")[0].removeprefix("/").partition("/")
        with suppress(KeyError):
            server.tickets.remove(token)
            onward = f'<meta http-equiv="refresh" content="0; url={server.url}">'
            return HTTPStatus.OK, "text/html", onward
        if not secrets.compare_digest(token.encode(), server.token.encode()):
            return HTTPStatus.FORBIDDEN, _TEXT, _WRONG_ADDRESS
        if (self.command, slash + route) == ("GET", "/"):
            return HTTPStatus.OK, "text/html", server.page
        if self.command != "POST" or route not in ("intersections", "pair"):
            return HTTPStatus.NOT_FOUND, _TEXT, f"the canvas is at {server.url}"
        length, largest = self.headers.get("Content-Length", ""), server.largest_request
        if not length.isdecimal():
            return HTTPStatus.LENGTH_REQUIRED, _TEXT, "send a Content-Length"
        if float(length) > largest:
            return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, _TEXT, f"send up to {largest:,} bytes"
        try:
            question = json.loads(self.rfile.read(int(length)))
        except (ValueError, RecursionError):
            raise InputError("the request is not JSON") from None
        if route == "pair":
            answer = _compare(question, server.numbers)
        else:
            answer = _find(question, server.segments, server.numbers)
        return HTTPStatus.OK, "application/json", json.dumps(answer)


def _opening_page(segments: Segments, numbers: Reading) -> tuple[str, str]:
    """The page, and a fingerprint of the geometry in it."""
    described = describe_input(segments, segments.attribute_names)
    # The browser keeps edits under this name, so that they never land on another input.
    # Changing how it is made would strand the edits that browsers hold.
    (_, vertices), offsets = described["paths"]["values"], segments.path_offsets
    offsets = offsets + np.arange(len(offsets))  # of vertices: a path has one more than segments
    geometry = json.dumps([vertices, pack(offsets, "<u4"), described["features"]])
    fingerprint = hashlib.sha256(f"{geometry}{segments.feature_count}".encode()).hexdigest()
    page = assemble(
        input=described,
        summary=shortened("; ".join([f"{numbers} numbers", *segments.notes]), segments),
        editable=True,
        numbers=numbers,
        fingerprint=fingerprint,
        saving=describe_saving(segments),
    )
    return page, fingerprint


def _find(question: Any, loaded: Segments, numbers: Reading) -> dict[str, Any]:
    """The intersections of a drawing, whose features number on from those that were loaded."""
    vertices = _vertices(question)
    counts = _unpack(question, "counts", "<u4").astype(np.int64)
    features = _unpack(question, "features", "<u4").astype(np.int64)
    if counts.sum() != len(vertices) or len(counts) != len(features):
        raise InputError("the paths do not match their vertices")
    feature_count = int(features.max(initial=-1)) + 1
    if (np.diff(features) < 0).any() or feature_count > loaded.feature_count + MOST_DRAWN:
        raise InputError(f"features must ascend, and at most {MOST_DRAWN:,} may be added")
    grids = [source.grid for source in loaded.sources if source.grid]
    # The page has the labels and attributes, and finds them by each feature's position.
    source = Source(np.arange(feature_count), grid=grids[0] if len(grids) == 1 else None)
    segments = segments_of(
        Features.of(Geometries.of_lines(vertices, counts, features), source, numbers)
    )
    try:
        found = intersections(segments, limit=MOST_LISTED)
    except InputError:
        raise InputError(
            f"the intersections list more than {MOST_LISTED:,} segments, too many for the canvas; "
            "use sweep find"
        ) from None
    return describe_result(table_of(found, exact=len(found) <= _MOST_EXACT))


def _compare(question: Any, numbers: Reading) -> dict[str, Any] | None:
    """The case of two segments, their t and u, and what they share; None with no segments."""
    if not len(vertices := _vertices(question)):
        return None
    if len(vertices) != 4:
        raise InputError("a pair has four points")
    pair = classify(vertices[:2], vertices[2:], numbers=numbers)
    return {
        "case": int(pair.case),
        "t": _parameter(pair.t),
        "u": _parameter(pair.u),
        "shared": [[str(x), str(y)] for x, y in filter(None, (pair.exact_point, pair.exact_end))],
    }


def _parameter(value: Fraction | None) -> str | None:
    if value is None:
        return None
    if value.denominator == 1:
        return str(value)
    # A Decimal, since the t of two nearly parallel segments may fit no float.
    short = Context(prec=4).divide(value.numerator, value.denominator)
    return f"{value} {'=' if short == value else '≈'} {short:g}"


def _vertices(question: Any) -> Values:
    values = _unpack(question, "vertices", "<f8")
    if len(values) % 2 or not np.isfinite(values).all():
        raise InputError("each vertex needs a finite x and y")
    return values.reshape(-1, 2)


def _unpack(question: Any, name: str, dtype: str) -> Values:
    try:
        return np.frombuffer(base64.b64decode(question[name], validate=True), dtype)
    except (KeyError, TypeError, ValueError):
        raise InputError(f'"{name}" must be an array in base64') from None
