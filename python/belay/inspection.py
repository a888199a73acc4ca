"""The values inside kernels: what a line writes, and how one result was made."""

from __future__ import annotations

import contextlib
import ctypes
import json
import operator
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from . import runtime


class Call(NamedTuple):
    """One run of the watched line. Its tensors are flat NumPy arrays, the result first."""

    core: str
    block: int
    tensors: list[Any]


def _array(data: bytes, element: str) -> Any:
    import numpy

    if element == "bfloat16_t":
        return (numpy.frombuffer(data, numpy.uint16).astype(numpy.uint32) << 16).view(numpy.float32)
    names = {"half": "float16", "float": "float32", "bool": "bool", "complex64": "complex64"}
    is_integer = element.startswith(("int", "uint")) and element != "int4b_t"
    return numpy.frombuffer(data, names.get(element, element.removesuffix("_t") if is_integer else "uint8")).copy()


class Watch:
    """Filled when its `with` block ends: launch by launch, then core by core, then in the order of the calls."""

    def __init__(self, place: str) -> None:
        self._place = place
        self.calls: list[Call] = []

    def array(self, core: str | None = None, tensor: int = 0) -> Any:
        """The elements of all calls, or of those on one core such as "vector3", one after another."""
        import numpy

        found = [call.tensors[tensor] for call in self.calls if core in (None, call.core)]
        if not found:
            raise LookupError(f"no kernel wrote a tensor at {self._place}" + (f" on {core}" if core else ""))
        return numpy.concatenate(found)


@contextlib.contextmanager
def watch(file: str | os.PathLike[str], line: int) -> Iterator[Watch]:
    """Collects what every launch in the block writes at that line. The end of the file's path is enough."""
    path = os.path.realpath(file) if os.path.isabs(file) else os.path.normpath(file)
    handle = ctypes.c_void_p()
    runtime.check(runtime.library().belayWatch(os.fsencode(path), operator.index(line), ctypes.byref(handle)))
    result = Watch(f"{path}:{line}")
    try:
        yield result
    finally:
        text, values = ctypes.c_char_p(), ctypes.c_void_p()
        runtime.check(runtime.library().belayEndWatch(handle, ctypes.byref(text), ctypes.byref(values)))
        address = values.value or 0
        for core, block, tensors in json.loads(text.value or b"[]"):
            result.calls.append(Call(core, block, []))
            for element, size in tensors:
                result.calls[-1].tensors.append(_array(ctypes.string_at(address, size), element))
                address += size


class Explanation:
    """Has its text when its `with` block ends."""

    text = ""

    def __str__(self) -> str:
        return self.text


@contextlib.contextmanager
def explain(parameter: str, index: int) -> Iterator[Explanation]:
    """Lists the instructions that make one element, by its flat index, of a kernel's parameter."""
    element = f"{parameter}[{operator.index(index)}]"
    runtime.check(runtime.library().belayExplain(element.encode(), None), ValueError)
    result = Explanation()
    try:
        yield result
    finally:
        text = ctypes.c_char_p()
        runtime.check(runtime.library().belayExplain(None, ctypes.byref(text)))
        result.text = (text.value or b"").decode(errors="replace")
