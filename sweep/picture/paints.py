"""Colours in an SVG: light ones as attributes, which every renderer knows, and dark by a rule.

A notebook puts the picture inside its own page, so the rules apply only under its own class.
"""

import re

from sweep.picture.look import Colour


def painted(**colours: Colour) -> str:
    """The attributes that give an element its `fill` or `stroke`."""
    classes = " ".join(f"sweep-{role}-{colour.dark[1:]}" for role, colour in colours.items())
    light = " ".join(f'{role}="{colour.light}"' for role, colour in colours.items())
    return f'class="{classes}" {light}'


def dark_style(body: str) -> str:
    """The rules for the colours that `painted` put into the body."""
    rules = "".join(
        f".sweep-picture .sweep-{role}-{dark}{{{role}:#{dark}}}"
        for role, dark in sorted(set(re.findall(r"sweep-(fill|stroke)-([0-9a-f]{6})", body)))
    )
    return f"<style>@media (prefers-color-scheme:dark){{{rules}}}</style>"
