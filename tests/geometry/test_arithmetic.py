"""The check passes here, and fails on models of the arithmetics that it is for."""

import ast
import importlib
import operator
from fractions import Fraction
from pathlib import Path

import pytest

import sweep.geometry
from sweep.geometry import predicates


def to_bits(value, bits):
    """Round to nearest, ties to even. Only denominators that are powers of two occur."""
    unit = Fraction(2) ** (value.numerator.bit_length() - value.denominator.bit_length() + 1 - bits)
    return round(value / unit) * unit


def flaw_with(round_sum, round_product):
    """Run the check's source on numbers that round by these rules."""

    def operation(exact, rounded):
        return lambda a, b: Number(rounded(exact(Fraction(a), Fraction(b))))

    class Number(Fraction):
        __add__, __sub__ = (operation(each, round_sum) for each in (operator.add, operator.sub))
        __mul__ = operation(operator.mul, round_product)
        fromhex = staticmethod(lambda text: Number(float.fromhex(text)))

    names = {"float": Number}
    source = ast.parse(Path(sweep.geometry.__path__[0], "predicates.py").read_text("utf-8"))
    (check,) = (node for node in source.body if getattr(node, "name", "") == "flaw_in_arithmetic")
    exec(ast.unparse(check), names)
    return names["flaw_in_arithmetic"]()


def once(value):
    return to_bits(value, 53)


def test_sound_arithmetic_passes():
    assert predicates.flaw_in_arithmetic() is None
    assert flaw_with(once, once) is None


@pytest.mark.parametrize("stored", [False, True])
def test_x87_registers_fail_whether_or_not_they_are_stored(stored):
    def extended(value):
        return once(to_bits(value, 64)) if stored else to_bits(value, 64)

    assert "x87" in flaw_with(extended, extended)


def test_fused_multiply_add_fails():
    assert "fused" in flaw_with(once, lambda product: product)


def test_a_flawed_build_cannot_be_imported(monkeypatch):
    monkeypatch.setattr(predicates, "flaw_in_arithmetic", lambda: "rounds twice")
    with pytest.raises(ImportError, match="this build of sweep rounds twice"):
        importlib.reload(sweep.geometry)
