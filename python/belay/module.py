"""Loading a source."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from . import runtime
from .installation import run_step
from .kernel import Kernel, cpp_text
from .records import Type, class_of
from .source import Source

_SIMT_SOC = "Ascend950PR_9589"


def _records_in(described: Type, found: dict[str, Type]) -> None:
    if "element" in described:
        _records_in(described["element"], found)
    if "fields" in described:
        found.setdefault(described["name"].rpartition("::")[2], described)
        for field in described["fields"]:
            _records_in(field["type"], found)


class Module:
    """Its attributes are the source's kernels and structs."""

    def __init__(self, source: Source) -> None:
        binary = source.binary(source.soc()[1])
        records = dict(binary.records)
        for described in (*records.values(), *(each for kernel in binary.kernels for _, each in kernel.parameters)):
            _records_in(described, records)
        self.__file__ = str(source.path)
        vars(self).update({name: class_of(described) for name, described in records.items()})
        for name in (*(kernel.name for kernel in binary.kernels), *(each["name"] for each in binary.templates)):
            vars(self)[name] = Kernel(source, name)

    def __getattr__(self, name: str) -> Any:
        names = sorted(each for each in vars(self) if each != "__file__")
        raise AttributeError(f"the source has no kernel or struct called {name}; it has {', '.join(names)}")

    def __repr__(self) -> str:
        return f"<belay.Module of {self.__file__}>"


def load(
    path: str | os.PathLike[str],
    soc: str | None = None,
    defines: Mapping[str, Any] | None = None,
    flags: Sequence[str] = (),
) -> Module:
    """Builds a source, with a cache. It needs no host code.

    `soc` is a name from `belay chips`; the default is the current SoC. `defines` are macros, and `flags` go to `belay cc`.
    """
    file = Path(path).absolute()
    if not file.is_file():
        raise FileNotFoundError(f"there is no source file {file}")
    if isinstance(flags, str):
        raise TypeError("flags must be a list of words, not one string")
    if soc is None and "--enable-simt" in flags and runtime.find_soc(None)[1] == "dav-2201":
        soc = _SIMT_SOC
    macros = [f"-D{name}={cpp_text(1 if value is None else value)}" for name, value in (defines or {}).items()]
    # Flags may hold relative paths.
    return Module(Source(file, soc, [*macros, *flags], Path.cwd() if flags else file.parent))


def load_inline(
    source: str,
    soc: str | None = None,
    defines: Mapping[str, Any] | None = None,
    flags: Sequence[str] = (),
) -> Module:
    """The same for the text of a source, whose findings name it inline.asc."""
    return load(run_step(["source", "inline.asc"], given=source.encode()), soc, defines, flags)
