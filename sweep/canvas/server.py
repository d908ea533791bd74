"""Serves the page on loopback with drawing switched on, and passes its questions to the engine."""

import json
import sys
import threading
import webbrowser
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from sweep.canvas import answers
from sweep.canvas.opening import opening_page
from sweep.model.errors import InputError
from sweep.model.numbers import Reading, check_reading, refuse_misread
from sweep.model.segments import Segments
from sweep.picture.payload import MOST_SEGMENTS

# A request holds the whole drawing. A loaded segment takes at most 54 bytes of it.
_BYTES_PER_SEGMENT = 54
_BYTES_TO_DRAW = 8_000_000
# Above the ports that browsers refuse, and below those that systems hand out at random.
_USUAL_PORTS = range(20_000, 32_000)


def serve(
    segments: Segments, *, numbers: Reading | None = None, port: int = 0, open_browser: bool = True
) -> None:
    """Run the canvas until Ctrl-C. Port 0 picks a free one."""
    with CanvasServer(segments, numbers, port) as server, suppress(KeyboardInterrupt):
        print(f"The canvas is at {server.url} (Ctrl-C stops it)", file=sys.stderr, flush=True)
        if open_browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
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
        self.page, fingerprint = opening_page(segments, self.numbers)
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
        self.url = f"http://127.0.0.1:{port}/"
        # Browsers leave the default port out.
        self.hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    def server_bind(self) -> None:
        """For port 0, try the input's usual port first, and then any that is free."""
        if self.server_address[1] == 0:
            self.server_address = ("127.0.0.1", self._usual_port)
            with suppress(OSError):
                return super().server_bind()
            self.server_address = ("127.0.0.1", 0)
        return super().server_bind()


class _Refusal(Exception):
    def __init__(self, status: HTTPStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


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
            self._check_sender()
            self._send(HTTPStatus.OK, *self._route())
        except _Refusal as refusal:
            self._send(refusal.status, "text/plain", str(refusal))
        except InputError as error:
            self._send(HTTPStatus.BAD_REQUEST, "text/plain", str(error))

    do_POST = do_GET

    def _check_sender(self) -> None:
        """Another site's page has a foreign Origin, or a foreign Host if it rebinds its name."""
        host = self.headers.get("Host", "").lower()
        own_origin = f"http://{host}"
        if host not in self.server.hosts or self.headers.get("Origin", own_origin) != own_origin:
            raise _Refusal(HTTPStatus.FORBIDDEN, f"the canvas answers only to {self.server.url}")

    def _route(self) -> tuple[str, str]:
        server = self.server
        match self.command, self.path.partition("?")[0]:
            case "GET", "/":
                return "text/html", server.page
            case "POST", "/intersections":
                answer = answers.find(self._question(), server.segments, server.numbers)
            case "POST", "/pair":
                answer = answers.compare(self._question(), server.numbers)
            case _:
                raise _Refusal(HTTPStatus.NOT_FOUND, f"the canvas is at {server.url}")
        return "application/json", json.dumps(answer)

    def _question(self) -> Any:
        if self.headers.get_content_type() != "application/json":
            raise _Refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "send application/json")
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal():
            raise _Refusal(HTTPStatus.LENGTH_REQUIRED, "send a Content-Length")
        largest = self.server.largest_request
        if float(length) > largest:
            raise _Refusal(
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"a request may have {largest:,} bytes"
            )
        try:
            return json.loads(self.rfile.read(int(length)))
        except (ValueError, RecursionError):
            raise InputError("the request is not JSON") from None

    def _send(self, status: HTTPStatus, media_type: str, text: str) -> None:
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
