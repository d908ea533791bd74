"""Reading and writing, with the pictures among the outputs: `formats` may not import them."""

from sweep.formats import WRITERS, Writer, read, write

WRITERS["svg"] = Writer("sweep.picture.svg:paint", (".svg",), options=())
WRITERS["html"] = Writer("sweep.picture.html:page", (".html", ".htm"), always_exact=True)

__all__ = ["read", "write"]
