"""Kernels and their launches."""

from __future__ import annotations

import ctypes
import json
import math
import operator
from typing import Any

from . import runtime
from .arguments import Arguments
from .binary import Signature
from .errors import KernelError
from .profile import Profile
from .source import Source
from .tensors import memory_of

_CPP_TYPES = {
    "bool": "bool",
    "float16": "half",
    "bfloat16": "bfloat16_t",
    "float32": "float",
    "float64": "double",
    "complex64": "complex64",
    "float8_e4m3fn": "fp8_e4m3fn_t",
    "float8_e5m2": "fp8_e5m2_t",
    **{f"{sign}int{bits}": f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)},
}


def cpp_text(value: Any) -> str:
    """A number, a bool, a type of NumPy or PyTorch, or text, as C++."""
    if isinstance(value, bool):
        return str(value).lower()
    name = getattr(value, "__name__", str(value)).removeprefix("torch.").removesuffix("_")
    return value if isinstance(value, str) else _CPP_TYPES.get(name, name)


def _count(value: Any, name: str) -> int:
    try:
        count = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, but is {type(value).__name__}") from None
    if not 0 <= count < 1 << 32:
        raise ValueError(f"{name} cannot be {count}")
    return count


def _extents(value: Any, name: str) -> tuple[int, ...]:
    sizes = value if isinstance(value, tuple) else (value,)
    if not 1 <= len(sizes) <= 3:
        raise ValueError(f"{name} has {len(sizes)} axes, but must have 1 to 3")
    return (*(_count(size, name) for size in sizes), 1, 1)[:3]


class Kernel:
    """`kernel[blocks]`, or `kernel[grid, threads]` for SIMT, is a launch. The bytes of dynamic UB may follow."""

    def __init__(self, source: Source, name: str, template_arguments: str | None = None) -> None:
        self.source = source
        self.name = name
        self._template_arguments = template_arguments

    def instance(self, *arguments: Any) -> Kernel:
        """A template kernel with its arguments, as in `add.instance("half", 256)`."""
        return Kernel(self.source, self.name, ", ".join(map(cpp_text, arguments)))

    def __getitem__(self, configuration: Any) -> Launch:
        return Launch(self, configuration if isinstance(configuration, tuple) else (configuration,))

    def __call__(self, *arguments: Any) -> None:
        raise TypeError(f"say how many blocks to launch, as in {self.name}[8](...)")

    def __repr__(self) -> str:
        return f"<Kernel {self.name} of {self.source.path.name}>"

    def signature_for(self, architecture: str, arguments: tuple[Any, ...], named: dict[str, Any]) -> Signature:
        binary = self.source.binary(architecture)
        plain = [each for each in binary.kernels if each.name == self.name and not each.is_instance]
        templates = [each for each in binary.templates if each["name"] == self.name]
        if len(plain) + len(templates) != 1:
            raise TypeError(
                f"the source has {len(plain) + len(templates)} kernels called {self.name} on {architecture}"
            )
        if plain and self._template_arguments is not None:
            raise TypeError(f"{self.name} is not a template")
        if plain:
            return plain[0]
        chosen = self._template_arguments
        if chosen is None:
            chosen = self._deduce(templates[0], arguments, named)
        return self.source.instance(architecture, f"{templates[0]['qualified']}<{chosen}>")

    def _deduce(self, template: dict[str, Any], arguments: tuple[Any, ...], named: dict[str, Any]) -> str:
        found: dict[int, str] = {}
        for position, (name, index) in enumerate(template["elements"]):
            value = arguments[position] if position < len(arguments) else named.get(name)
            memory = memory_of(value, name) if index >= 0 else None
            if memory is not None and memory.element in _CPP_TYPES:
                found.setdefault(index, _CPP_TYPES[memory.element])
        needed = range(max(template["required"], max(found, default=-1) + 1))
        if missing := [template["parameters"][index] for index in needed if index not in found]:
            raise TypeError(
                f"the arguments of {self.name} do not tell {', '.join(missing)}; "
                f"call {self.name}.instance({', '.join(template['parameters'])})[blocks](...)"
            )
        return ", ".join(found[index] for index in needed)


class Launch:
    """Calling it runs the kernel and waits. A fault or an error raises KernelError."""

    def __init__(self, kernel: Kernel, configuration: tuple[Any, ...]) -> None:
        self._kernel = kernel
        self._configuration = configuration

    def __call__(self, *arguments: Any, **named: Any) -> None:
        self._run(arguments, named, False)

    def profile(self, *arguments: Any, **named: Any) -> Profile:
        """Runs it in the same way, and predicts its time on the chip."""
        summary = self._run(arguments, named, True)
        if summary is None:
            raise RuntimeError(f"{self._kernel.name} has too many instructions to time; profile a smaller case")
        return Profile(summary)

    def _configure(self, request: runtime.Request, is_simt: bool) -> None:
        given = self._configuration
        needed = 2 if is_simt else 1
        if not needed <= len(given) <= needed + 1:
            usual = "grid, threads" if is_simt else "blocks"
            raise TypeError(f"launch it as {self._kernel.name}[{usual}] or [{usual}, bytes of dynamic UB]")
        if len(given) > needed:
            request.dynamic_ub_bytes = _count(given[needed], "the size of dynamic UB")
        if is_simt:
            request.grid = grid = _extents(given[0], "the grid")
            request.threads = _extents(given[1], "the count of threads")
            request.blocks = min(math.prod(grid), 1 << 32)
        else:
            request.blocks = _count(given[0], "the count of blocks")

    def _run(self, values: tuple[Any, ...], named: dict[str, Any], wants_profile: bool) -> dict[str, Any] | None:
        soc, architecture = self._kernel.source.soc()
        signature = self._kernel.signature_for(architecture, values, named)
        arguments = _pack(signature, values, named)
        fields: list[Any] = [
            (name.encode(), memory.address, memory.size, offset, memory.role, memory.device is not None)
            for name, offset, memory in arguments.tensors
        ]
        tensors = (runtime.Tensor * len(fields))(*fields)
        data = (ctypes.c_char * len(arguments.data)).from_buffer(arguments.data)
        request = runtime.Request(
            signature.description,
            soc.encode(),
            arguments=ctypes.addressof(data),
            tensors=tensors,
            tensor_count=len(tensors),
            line=runtime.callers_line(),
            wants_profile=wants_profile,
        )
        self._configure(request, signature.is_simt)
        text = ctypes.c_char_p()
        status = runtime.library().belayLaunchForScript(ctypes.byref(request), ctypes.byref(text))
        runtime.check(status, ValueError if status in _BAD_ARGUMENT_CODES else RuntimeError)
        if text.value is None:
            return None
        report = json.loads(text.value)
        if report["findings"]:
            raise KernelError(report["findings"])
        summary: dict[str, Any] | None = report["profile"]
        return summary


_BAD_ARGUMENT_CODES = (100000, 107000)


def _pack(signature: Signature, values: tuple[Any, ...], named: dict[str, Any]) -> Arguments:
    parameters = signature.parameters
    if named or len(values) != len(parameters):
        names = [name for name, _ in parameters]
        if len(values) > len(names) or set(named) != set(names[len(values) :]):
            raise TypeError(
                f"{signature.name} takes {len(names)} arguments ({', '.join(names)}), but got {len(values)}"
                + (f" and {', '.join(named)}" if named else "")
            )
        values += tuple(named[name] for name in names[len(values) :])
    arguments = Arguments(signature.size)
    offset = 0
    for (name, described), value in zip(parameters, values):
        arguments.put(described, value, offset, name)
        offset += described["bytes"]
    return arguments
