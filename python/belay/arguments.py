"""Turns Python's values into the bytes of a kernel's parameters."""

from __future__ import annotations

import ctypes
import math
import operator
import struct
from collections.abc import Mapping
from typing import Any

from .records import Record, Type, class_of
from .tensors import WRITABLE, Memory, memory_of

_FLOAT_CODES = {"float16": "e", "float32": "f", "float64": "d", "bfloat16": "f"}
# GM_ADDR is a pointer to uint8_t, and stands for any type.
_ANY_ELEMENT = ("", "uint8")


def _wrong_type(name: str, wanted: str, value: Any) -> TypeError:
    return TypeError(f"{name} must be {wanted}, but is {type(value).__name__}")


def _integer_bytes(described: Type, value: Any, name: str) -> bytes:
    number: str = described["number"]
    if number == "bool" and not hasattr(value, "__len__") and value in (False, True):
        return bytes([bool(value)])
    try:
        whole = operator.index(value)
    except TypeError:
        raise _wrong_type(name, "a bool" if number == "bool" else "an integer", value) from None
    bits = 1 if number == "bool" else 8 * described["bytes"]
    lowest = -(1 << bits - 1) if number.startswith("int") else 0
    if not lowest <= whole < lowest + (1 << bits):
        raise ValueError(f"{name} is {whole}, which does not fit {number}")
    return whole.to_bytes(described["bytes"], "little", signed=lowest < 0)


def _float_bytes(number: str, value: Any, name: str) -> bytes:
    if not hasattr(value, "__float__") or getattr(value, "ndim", 0) != 0:
        raise _wrong_type(name, "a number", value)
    try:
        packed = struct.pack("<" + _FLOAT_CODES[number], value)
    except (OverflowError, struct.error):
        raise ValueError(f"{name} is {value}, which does not fit {number}") from None
    if number != "bfloat16":
        return packed
    bits = int.from_bytes(packed, "little")
    # To nearest even. A NaN must not carry into the sign.
    rounded = bits >> 16 | 0x40 if math.isnan(value) else (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
    return int(rounded).to_bytes(2, "little")


class Arguments:
    """The bytes so far, and the tensors whose addresses on the device belong in them."""

    def __init__(self, size: int) -> None:
        self.data = bytearray(size)
        self.tensors: list[tuple[str, int, Memory]] = []

    def put(self, described: Type, value: Any, offset: int, name: str) -> None:
        if "points_to" in described:
            return self._put_pointer(described["points_to"], value, offset, name)
        number = described.get("number")
        if number in _FLOAT_CODES:
            packed = _float_bytes(described["number"], value, name)
        elif number is not None:
            packed = _integer_bytes(described, value, name)
        elif "element" in described:
            return self._put_array(described, value, offset, name)
        elif "fields" in described and isinstance(value, (Record, Mapping)):
            return self._put_record(described, value, offset, name)
        else:
            try:
                packed = memoryview(value).tobytes()
            except TypeError:
                raise _wrong_type(name, f"a {described['name']}", value) from None
            if len(packed) != described["bytes"]:
                raise ValueError(f"{name} has {len(packed)} bytes, but a {described['name']} has {described['bytes']}")
        self.data[offset : offset + len(packed)] = packed

    def _put_array(self, described: Type, values: Any, offset: int, name: str) -> None:
        if not hasattr(values, "__len__"):
            raise _wrong_type(name, "a sequence", values)
        if len(values) > described["count"]:
            raise ValueError(f"{name} has {len(values)} values, but room for {described['count']}")
        element = described["element"]
        for index, value in enumerate(values):
            self.put(element, value, offset + index * element["bytes"], f"{name}[{index}]")

    def _put_record(self, described: Type, value: Record | Mapping[str, Any], offset: int, name: str) -> None:
        record = value if isinstance(value, Record) else class_of(described)(**value)
        if type(record).__name__ != described["name"] or len(vars(record)) != len(described["fields"]):
            raise _wrong_type(name, f"a {described['name']} of this module", record)
        for field in described["fields"]:
            part = getattr(record, field["name"])
            self.put(field["type"], part, offset + field["offset"], f"{name}.{field['name']}")

    def _put_pointer(self, element: str, value: Any, offset: int, name: str) -> None:
        if value is None:
            return
        memory = memory_of(value, name) or _uploaded(value, name)
        if element not in _ANY_ELEMENT and memory.element not in ("", element):
            raise TypeError(f"{name} must have elements of {element}, but has {memory.element}")
        self.tensors.append((name, offset, memory))


def _uploaded(value: Any, name: str) -> Memory:
    """A copy of a struct or of plain bytes, as for a `GM_ADDR tiling`."""
    if isinstance(value, Record):
        described = type(value).described
        packed = Arguments(described["bytes"])
        packed.put(described, value, 0, name)
        if packed.tensors:
            raise TypeError(f"{packed.tensors[0][0]} is a tensor, so the kernel must take {name} by value")
        data = packed.data
    elif isinstance(value, (bytes, ctypes.Structure)):
        data = bytearray(memoryview(value))
    else:
        raise _wrong_type(name, "an array, a tensor, a struct or None", value)
    copy = (ctypes.c_char * len(data)).from_buffer(data)
    return Memory(ctypes.addressof(copy), len(data), WRITABLE, owner=copy)
