"""Tensors, registers, queues and narrow floats as their elements."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import gdb

from . import cores, numbers

_GLOBAL, _UB, _L1, _L0A, _L0B, _L0C, _BIAS, _FIXPIPE = range(8)
_SPACE_NAMES = ("global memory", "UB", "L1", "L0A", "L0B", "L0C", "the bias table", "the fixpipe buffer")
# By TPosition, as in belay/ascendc/operand.h.
_SPACES = (_GLOBAL, _L1, _L0A, _L1, _L0B, _L1, _BIAS, _L0C, _GLOBAL, _UB, _UB, _UB, _L1, _L1, _FIXPIPE, _FIXPIPE)
_BUFFER_STATES = ("free", "allocated", "queued", "dequeued")
_TAG = 127 << 48
# Of a tensor in global memory that was given no size.
_SHOWN_WITHOUT_SIZE = 8


def _element_type(value: Any) -> Any:
    element = value.type.strip_typedefs().template_argument(0).strip_typedefs()
    return element.template_argument(0) if str(element).startswith("AscendC::TensorTrait<") else element


class Number:
    def __init__(self, values: tuple[float, ...]) -> None:
        self._values = values

    def to_string(self) -> str:
        text = ", ".join(f"{value:.5g}" for value in self._values)
        return text if len(self._values) == 1 else f"({text})"


class Elements:
    """A heading, and `count` elements from an address on."""

    def __init__(self, heading: str, element: Any, address: int = 0, count: int = 0) -> None:
        self._heading = heading
        self.first = gdb.Value(address).cast(element.pointer())
        self._count = count

    def to_string(self) -> str:
        return self._heading

    def display_hint(self) -> str:
        return "array"

    def children(self) -> Iterator[tuple[str, Any]]:
        for index in range(self._count):
            element = self.first[index]
            # gdb would show a byte as a character too.
            is_byte = element.type.sizeof == 1 and element.type.strip_typedefs().code == gdb.TYPE_CODE_INT
            yield f"[{index}]", int(element) if is_byte else element


def _on_chip(element: Any, position: int, offset: int, size: int, note: str = "") -> Elements:
    core = cores.current()
    if position >= len(_SPACES) or _SPACES[position] == _GLOBAL:
        return Elements("a tensor with no memory", element)
    space = _SPACES[position]
    heading = f"{size // element.sizeof} elements at byte {offset} of {_SPACE_NAMES[space]}{note}"
    if core is None or offset >= core.capacities[space]:
        return Elements(heading + ", out of this core's reach", element)
    return Elements(
        heading, element, core.bases[space] + offset, min(size, core.capacities[space] - offset) // element.sizeof
    )


def _local_tensor(value: Any) -> Elements:
    place = value["address_"]
    return _on_chip(_element_type(value), int(place["logicPos"]), int(place["bufferAddr"]), int(place["dataLen"]))


def _global_tensor(value: Any) -> Elements:
    address, count = int(value["address_"]) & ~_TAG, int(value["size_"])
    if address == 0:
        return Elements("a tensor with no memory", _element_type(value))
    heading = f"{count or 'the first'} elements at {address:#x} in global memory"
    return Elements(heading, _element_type(value), address, count or _SHOWN_WITHOUT_SIZE)


def _register(value: Any) -> Elements | None:
    if value.address is None:
        return None
    element = _element_type(value)
    count = value.type.sizeof // element.sizeof
    return Elements(f"a register of {count} lanes", element, int(value.address), count)


class Mask:
    def __init__(self, value: Any) -> None:
        self._bits = sum(int(value["words"][index]) << 64 * index for index in range(4))

    def to_string(self) -> str:
        lanes = f"{self._bits:0256b}"[::-1].rstrip("0")
        return f"a mask with {lanes.count('1')} of 256 bits on, the first on the left: {lanes or '0'}"


class Queue:
    def __init__(self, value: Any) -> None:
        self._state = value["state_"]

    def to_string(self) -> str:
        return f"a queue of {int(self._state['count'])} buffers, {int(self._state['queued'])} queued"

    def children(self) -> Iterator[tuple[str, Any]]:
        for index in range(int(self._state["count"])):
            yield f"[{index}]", self._state["buffers"][index]


class Buffer:
    def __init__(self, value: Any) -> None:
        self._value = value

    def to_string(self) -> str:
        owner, state = self._value["owner"], int(self._value["state"])
        return f"{int(owner['size'])} bytes at {int(owner['begin'])}, {_BUFFER_STATES[state % len(_BUFFER_STATES)]}"


_PRINTERS: dict[str, Any] = {
    "AscendC::LocalTensor": _local_tensor,
    "AscendC::GlobalTensor": _global_tensor,
    "AscendC::Reg::RegTensor": _register,
    "belay::device::Vector": _register,
    "vector_bool": Mask,
    "AscendC::TQue": Queue,
    "AscendC::TQueBind": Queue,
    "AscendC::TBufType": Buffer,
}


def _printer_for(value: Any) -> Any:
    if value.type.code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
        value = value.referenced_value()
    name = value.type.strip_typedefs().unqualified().tag
    if name is None or value.is_optimized_out:
        return None
    if name.startswith(("belay::NarrowFloat<", "belay::PackedByte<")):
        return Number(numbers.values_of(name, int(value["bits"])))
    make = _PRINTERS.get(name.partition("<")[0])
    return None if make is None else make(value)


class Slice(gdb.Function):
    """$elements(tensor, first, count) is that part of a tensor or a register, as an array."""

    def __init__(self) -> None:
        super().__init__("elements")

    def invoke(self, tensor: Any, first: Any, count: Any) -> Any:
        printer = _printer_for(tensor)
        if not isinstance(printer, Elements) or int(printer.first) == 0 or int(count) < 1:
            raise gdb.GdbError("$elements needs a tensor that has memory, a first index and a count above 0.")
        start = printer.first + int(first)
        return start.cast(start.type.target().array(int(count) - 1).pointer()).dereference()


def register() -> None:
    gdb.pretty_printers.append(_printer_for)
    Slice()
