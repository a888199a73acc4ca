"""A source with its options, and what has been built of it."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from pathlib import Path

from . import runtime
from .binary import Binary, Signature, build
from .installation import run_step


class Source:
    def __init__(self, path: Path, soc: str | None, flags: Sequence[str], folder: Path) -> None:
        self.path = path
        self._soc = None if soc is None else runtime.find_soc(soc)
        self._flags = list(flags)
        self._folder = folder
        self._binaries: dict[str, Binary] = {}
        self._instances: dict[tuple[str, str], Signature] = {}

    def soc(self) -> tuple[str, str]:
        """With its architecture. A source that was loaded for none follows the current SoC."""
        return self._soc or runtime.find_soc(None)

    def _build(self, architecture: str, *files: str) -> Binary:
        return build([*self._flags, f"--npu-arch={architecture}", "-x", "asc", *files], self._folder)

    def binary(self, architecture: str) -> Binary:
        if architecture not in self._binaries:
            self._binaries[architecture] = self._build(architecture, str(self.path))
        return self._binaries[architecture]

    def instance(self, architecture: str, expression: str) -> Signature:
        """The kernel that a C++ expression such as `add<half, 256>` names."""
        key = (architecture, expression)
        if key not in self._instances:
            text = f'#ifndef __BELAY_DEVICE_PASS__\nextern "C" {{ auto* belayChosen = &{expression}; }}\n#endif\n'
            chooser = run_step(["source", "instance.asc"], given=text.encode())
            binary = self._build(architecture, "-include", str(self.path), chooser)
            chosen = ctypes.c_size_t.in_dll(binary.library, "belayChosen").value
            self._instances[key] = next(kernel for kernel in binary.kernels if kernel.launcher == chosen)
        return self._instances[key]
