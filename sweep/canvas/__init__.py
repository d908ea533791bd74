"""The canvas: a page that asks a local server for its answers."""

from typing import Any

from sweep.model.numbers import Reading
from sweep.reading.objects import as_segments, reading_for


def view(
    source: Any = None, *, numbers: Reading | None = None, port: int = 0, open_browser: bool = True
) -> None:
    """Serve a canvas to explore and draw on, on this machine only, until Ctrl-C.

    With no source the canvas is empty and decimal. Port 0 picks a free port: the same one for the
    same input if it can, since the browser keeps edits by port.
    """
    from sweep.canvas.server import serve

    segments = as_segments([] if source is None else source)
    reading = reading_for(segments, numbers or ("decimal" if source is None else None))
    serve(segments, numbers=reading, port=port, open_browser=open_browser)
