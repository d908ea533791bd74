"""Titles, comments and captions. They are told from data by what they hold, not by their start."""

import re
from collections.abc import Sequence

from sweep.model.errors import warn
from sweep.model.messages import counted
from sweep.reading.text.numbers import is_number

# What people put around and between points. A dash is no minus where it joins two brackets, and
# a tilde does not mean "about" where it follows a number.
PUNCTUATION = re.compile(
    r"(?:[)\]]\s*+[-–—]++\s*+[(\[]|(?<![-=])[-=]++>|(?<=[\d)\]])~"
    r'|[\s,;|│"()\[\]{}<>→⟶↔])++'
)

# A type in WKT, up to its coordinates. "Point (north)" is only a name.
WKT = (
    r"(?i:(?:SRID\s*+=[-\d\s]*+;\s*+)?"
    r"(?:MULTI|GEOMETRY|CIRCULAR|COMPOUND|CURVE|POLYHEDRAL)?"
    r"(?:POINT|LINESTRING|LINEARRING|POLYGON|TRIANGLE|TIN|COLLECTION|STRING|CURVE|SURFACE)"
    r"\s*+Z?M?\s*+(?=EMPTY\b|\([\s(]*+(?:[-+−.\d]|$|EMPTY|NAN?\b|[a-z]{5,20}[\sZM]*+(?:\(|EMPTY))))"
)
# A byte order, a type in that order, and at least a count.
HEX_WKB = (
    r"(?i:(?:\\x|0x)?(?:01(?!00)[0-9a-f]{2}0[0-9ab]00[02468ace]0"
    r"|00[02468ace]0000[0-9ab](?!00)[0-9a-f]{2})(?:[0-9a-f]{2}){4,}+)"
)
# A spreadsheet's #VALUE! or #N/A, in any language.
SHEET_ERROR = re.compile(r"#(?:[A-ZА-Я¡¿/0]{3,12}[!?]|N/?[ADV]\b)")

LONE_VERTEX = (
    "has just one vertex, and was read as a point",
    "have just one vertex, and were read as points",
)

_GEOMETRY = re.compile(rf"\b{WKT}|(?<!\w){HEX_WKB}")
# The number of rows, above them or as a database's shell prints it below.
_COUNT = re.compile(r"\s*+(\d++)[\s,;]*+")
_FOOTER = re.compile(r"[(\[]?(\d++) rows?\b[\w\s().\]]*+")


def is_comment(line: str) -> bool:
    return line.lstrip(' \t"').startswith("#")


def holds_data(line: str, *, amid_words: bool = True) -> bool:
    """Whether it has a geometry, a spreadsheet's error, mostly numbers, or four amid words."""
    if _GEOMETRY.search(line) or SHEET_ERROR.search(line):
        return True
    words = [word for word in PUNCTUATION.split(line.replace("−", "-").lstrip('"# \t')) if word]
    numbers = sum(map(is_number, words))
    if not amid_words:
        return numbers == len(words) > 1
    return numbers >= 4 or 2 * numbers > len(words)


class Notes:
    """The lines of one file that were passed over."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._possible_data: list[int] = []
        self._counts: dict[int, str] = {}

    @staticmethod
    def is_footer(text: str) -> bool:
        return _FOOTER.fullmatch(text) is not None

    def add(self, line: int, text: str, *, may_be_data: bool = False) -> None:
        if count := _COUNT.fullmatch(text) or _FOOTER.fullmatch(text):
            self._counts[line] = count[1]
        elif holds_data(text) or (may_be_data and not is_comment(text)):
            self._possible_data.append(line)

    def report(self, rows: int) -> None:
        """Warn of those that may be data, and of a count that is not that of the rows read."""
        wrong = [line for line, n in self._counts.items() if n.lstrip("0") != str(rows).lstrip("0")]
        for line in wrong[:1]:
            stated, found = self._counts[line], counted(rows, "row")
            warn(f"{self._name}, line {line}: this counts {stated:.20}, but the file has {found}")
        why = "skipped as a title, comment or caption, but may be data"
        lines = sorted(self._possible_data + wrong[1:])
        warn_of_lines(self._name, lines, "line", f"was {why}", f"were {why}")


def warn_of_lines(name: str, lines: Sequence[int], noun: str, one: str, several: str) -> None:
    """As in "2 rows were skipped (lines 3, 7)". `one` and `several` follow the noun."""
    if lines:
        said = one if len(lines) == 1 else several
        warn(f"{name}: {counted(len(lines), noun)} {said} ({listed_lines(lines)})")


def listed_lines(lines: Sequence[int]) -> str:
    listed = ", ".join(map(str, lines[:5])) + (", …" if len(lines) > 5 else "")
    return f"line {listed}" if len(lines) == 1 else f"lines {listed}"
