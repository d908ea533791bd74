"""The limit on the size of an answer."""

from sweep.model.errors import InputError

# The most segment numbers that an answer may list: about 3 GB, or 25 million plain crossings.
LIMIT = 50_000_000


def refuse_past(limit: int | None, size: int, what: str = "segment numbers") -> None:
    if limit is not None and size > limit:
        raise InputError(
            f"the answer lists more than {limit:,} {what}; ask for less, or raise the limit "
            "(--limit, or limit= in Python) if memory allows about 60 bytes for each"
        )
