"""Arrays and tensors as a kernel's pointers."""

from __future__ import annotations

import operator
import sys
from typing import Any, NamedTuple

# As in belayTensorRole.
WRITABLE, READ_ONLY, OUT, SCRATCH = range(4)


class Out(NamedTuple):
    tensor: Any


class Memory(NamedTuple):
    address: int
    size: int
    role: int
    element: str = ""  # such as "float16"; empty for plain bytes
    device: int | None = None  # that of a torch_npu tensor
    owner: Any = None


def out(tensor: Any) -> Out:
    """Marks a tensor that the kernel must write whole. What it holds is not passed to the kernel."""
    return Out(tensor)


def scratch(size: int) -> Memory:
    """That many bytes of device memory with no values, for one launch."""
    if not 0 <= operator.index(size) < 1 << 63:
        raise ValueError(f"scratch memory cannot have {size} bytes")
    return Memory(0, size, SCRATCH)


def _of_torch(tensor: Any, name: str) -> Memory:
    place = tensor.device
    if place.type not in ("cpu", "npu") or tensor.layout != sys.modules["torch"].strided:
        raise TypeError(f"{name} must be a dense tensor on the CPU or an NPU, but is {tensor.layout} on {place}")
    if not tensor.is_contiguous():
        raise ValueError(f"{name} is not contiguous: its strides are {tensor.stride()}; pass {name}.contiguous()")
    if tensor.is_conj() or tensor.is_neg():
        raise ValueError(f"{name} is a lazy view; pass {name}.resolve_conj().resolve_neg()")
    element = str(tensor.dtype).removeprefix("torch.")
    return Memory(tensor.data_ptr(), tensor.nbytes, WRITABLE, element, place.index if place.type == "npu" else None)


_ELEMENT_NAMES: dict[Any, str] = {}


def _of_numpy(array: Any, name: str) -> Memory:
    flags = array.flags
    if not flags.c_contiguous:
        raise ValueError(
            f"{name} is not contiguous: its strides are {array.strides}; pass numpy.ascontiguousarray({name})"
        )
    element = _ELEMENT_NAMES.get(array.dtype)
    if element is None:
        if array.dtype.hasobject or not array.dtype.isnative:
            raise TypeError(f"{name} has the type {array.dtype}, which a kernel cannot read")
        element = _ELEMENT_NAMES[array.dtype] = "" if array.dtype.names else array.dtype.name
    return Memory(array.ctypes.data, array.nbytes, WRITABLE if flags.writeable else READ_ONLY, element, None, array)


def memory_of(value: Any, name: str) -> Memory | None:
    """None if the value is no kind of tensor."""
    if isinstance(value, Memory):
        return value
    if isinstance(value, Out):
        inner = memory_of(value.tensor, name)
        if inner is None or inner.role != WRITABLE:
            raise TypeError(f"{name} is marked belay.out, so it must be an array or a tensor that can be written")
        return inner._replace(role=OUT)
    numpy = sys.modules.get("numpy")
    if numpy is not None and isinstance(value, numpy.ndarray):
        return _of_numpy(value, name)
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(value, torch.Tensor):
        return _of_torch(value, name)
    if hasattr(value, "__dlpack__"):
        from numpy import from_dlpack

        return _of_numpy(from_dlpack(value), name)
    return None
