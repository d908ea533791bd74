"""What libosmium refuses in sound XML, and lets pass in XML that a server did not finish."""

import re

from sweep.model.errors import error_at, warn
from sweep.model.messages import counted

# What Overpass adds for `out center`, and to a relation for `out geom`. libosmium refuses both.
_CENTER = re.compile(rb"<center\s[^<>]*/>")
_DRAWN_MEMBER = re.compile(rb"(<member\s[^<>]*)(?<!/)>(?:\s*<nd\b[^<>]*/>)+\s*</member>")
_REF = re.compile(rb"""\sref\s*=\s*["'](-?\d+)""")
_WAY_ID = re.compile(rb"""<way\s(?:[^<>]*?\s)?id\s*=\s*["'](-?\d+)""")

# A server that fails after it has begun to answer says so at the end of a well-formed file.
# Overpass writes a remark, and OpenStreetMap's own API an error.
_GAVE_UP = re.compile(rb"<(?:remark>\s*(?=runtime error)|error\b[^<>]*>)([^<]*)")


def check_reply(xml: bytes, name: str) -> None:
    """Refuse a reply that a server did not finish, and warn of ways that it gave no element."""
    if gave_up := _GAVE_UP.search(xml):
        said = " ".join(gave_up[1].decode(errors="replace").split())
        cause = f'the server did not finish this file, and says "{said:.200}"'
        raise error_at(name, None, f"{cause}; download it again, or a smaller area")
    members = {ref for member in _DRAWN_MEMBER.findall(xml) for ref in _REF.findall(member)}
    if members and (skipped := len(members.difference(_WAY_ID.findall(xml)))):
        warn(
            f"{name}: skipped {counted(skipped, 'way')} given only within a relation; "
            'to get those as ways, end the Overpass query with "(._; >;); out;"'
        )


def without_extras(xml: bytes) -> bytes:
    """The XML without what Overpass adds. Lines keep their numbers."""
    xml = _DRAWN_MEMBER.sub(lambda found: found[1] + b"/>" + b"\n" * found[0].count(b"\n"), xml)
    return _CENTER.sub(b"", xml)
