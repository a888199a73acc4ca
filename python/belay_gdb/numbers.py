"""The values of the chip's narrow floats, from their bits."""

from __future__ import annotations

import math


def _binary(bits: int, exponent_bits: int, fraction_bits: int, bias: int | None = None) -> float:
    exponent = bits >> fraction_bits & (1 << exponent_bits) - 1
    fraction = bits & (1 << fraction_bits) - 1
    offset = (1 << exponent_bits - 1) - 1 if bias is None else bias
    size = math.ldexp(fraction + (1 << fraction_bits if exponent else 0), max(exponent, 1) - offset - fraction_bits)
    return -size if bits >> exponent_bits + fraction_bits & 1 else size


def _with_infinities(bits: int, exponent_bits: int, fraction_bits: int) -> float:
    value = _binary(bits, exponent_bits, fraction_bits)
    if ~bits >> fraction_bits & (1 << exponent_bits) - 1:
        return value
    return math.nan if bits & (1 << fraction_bits) - 1 else math.copysign(math.inf, value)


def _hifloat8(bits: int) -> float:
    rest = bits & 0x7F
    if rest < 8:
        size = math.ldexp(1, rest - 23) if rest else math.nan if bits else 0.0
    elif rest == 0x6F:
        size = math.inf
    else:
        # A prefix says how many bits the exponent has. The first of them is its sign, and its top bit is not stored.
        width, fraction_bits = next(
            pair
            for start, pair in ((0x60, (4, 1)), (0x40, (3, 2)), (0x20, (2, 3)), (0x10, (1, 3)), (0x08, (0, 3)))
            if rest >= start
        )
        field = rest >> fraction_bits & (1 << width) - 1
        top = 1 << width >> 1
        exponent = (top | field & top - 1) * (-1 if field & top else 1) if width else 0
        size = math.ldexp(1 + (rest & (1 << fraction_bits) - 1) / (1 << fraction_bits), exponent)
    return -size if bits & 0x80 else size


def values_of(type_name: str, bits: int) -> tuple[float, ...]:
    """That of a NarrowFloat, or those of a PackedByte."""
    for mark, widths in (("HalfFormat", (5, 10)), ("BFloat16Format", (8, 7)), ("Fp8E5M2Format", (5, 2))):
        if mark in type_name:
            return (_with_infinities(bits, *widths),)
    if "Fp8E4M3" in type_name:
        return (math.nan if bits & 0x7F == 0x7F else _binary(bits, 4, 3),)
    # The compiler names the others by their numbers in ElementType.
    number = type_name.rstrip("> ").rpartition(")")[2]
    halves = (bits & 0xF, bits >> 4)
    if number == "14":
        return (math.nan if bits == 0xFF else math.ldexp(1, bits - 127),)
    if number == "15":
        return (_hifloat8(bits),)
    if number == "1":
        return tuple((half ^ 8) - 8 for half in halves)
    return tuple(_binary(half, 2, 1) if number == "10" else _binary(half, 1, 2, 1) for half in halves)
