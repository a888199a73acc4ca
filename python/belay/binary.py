"""A source, built for one architecture and loaded."""

from __future__ import annotations

import ctypes
import hashlib
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from . import runtime
from .errors import CompileError
from .installation import run_step
from .records import Type


class Signature(NamedTuple):
    name: str
    parameters: list[tuple[str, Type]]
    size: int
    is_instance: bool
    is_simt: bool
    description: int
    launcher: int


class Binary:
    def __init__(self, path: Path) -> None:
        runtime.library()
        try:
            self.library = ctypes.CDLL(str(path))
        except OSError as error:
            raise CompileError(str(error).removeprefix(f"{path}: ")) from None
        if not hasattr(self.library, "belaySignatures"):
            raise CompileError("the source defines no __global__ function")
        text = ctypes.string_at(ctypes.addressof(ctypes.c_char.in_dll(self.library, "belaySignatures")))
        described = json.loads(text)
        table = (ctypes.c_size_t * (2 * len(described["kernels"]))).in_dll(self.library, "belayKernels")
        self.kernels = [
            Signature(
                kernel["name"],
                [(each["name"] or f"argument {i + 1}", each["type"]) for i, each in enumerate(kernel["parameters"])],
                sum(each["type"]["bytes"] for each in kernel["parameters"]),
                kernel["is_instance"],
                described["is_simt"],
                table[2 * index],
                table[2 * index + 1],
            )
            for index, kernel in enumerate(described["kernels"])
        ]
        self.templates: list[dict[str, Any]] = described["templates"]
        self.records: dict[str, Type] = described["records"]


_BY_CONTENTS: dict[bytes, Binary] = {}


def build(flags: Sequence[str], folder: Path) -> Binary:
    # A new name for each build, since the loader would take a known one for the library that it has.
    with tempfile.TemporaryDirectory(prefix="belay-") as scratch:
        path = Path(scratch) / "kernels.so"
        run_step(["cached", str(path), "--aicore-only", "--describe-kernels", *flags], folder)
        digest = hashlib.sha256(path.read_bytes()).digest()
        if digest not in _BY_CONTENTS:
            _BY_CONTENTS[digest] = Binary(path)
        return _BY_CONTENTS[digest]
