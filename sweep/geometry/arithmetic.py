"""A check of what the error bounds rest on: each operation is rounded once, and by itself."""


def flaw_in_arithmetic() -> str | None:
    # Parsed, so that a C compiler cannot work the answers out ahead, by better rules than its own.
    one, last_bit, small = float.fromhex("1"), float.fromhex("1p-52"), float.fromhex("1p-27")
    # The exact sum lies just past a tie, by less than an x87 register can hold. Rounded there
    # first, it becomes the tie and then goes down; kept there, it is no float at all.
    if (one + (last_bit / 2 + last_bit * 2.0**-40)) - one != last_bit:
        return "does not round a sum straight to 64 bits, as with x87 instructions"
    # The product is 1 − 2**-54, which rounds to 1.
    if (one + small) * (one - small) - one != 0.0:
        return "does not round a product before it adds, as with fused multiply-add"
    return None
