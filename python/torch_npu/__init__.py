"""Belay's stand-in for the vendor's torch_npu: `device="npu"` on the virtual NPU."""

from __future__ import annotations

from enum import IntEnum
from typing import Any

import torch

from . import _backend

# The vendor's releases have the number of the PyTorch that they are for.
__version__ = torch.__version__.partition("+")[0] + "+belay"

torch.utils.rename_privateuse1_backend("npu")
_backend.load()

from . import _fused, _recurrent, npu, utils

torch._register_device_module("npu", npu)
torch.utils.generate_methods_for_privateuse1_backend(for_storage=True)
_cells = _recurrent.register()

__all__ = ["Format", "empty_with_format", "get_npu_format", "npu", "npu_format_cast", "npu_format_cast_", "utils"]


class Format(IntEnum):
    NCHW = 0
    ND = 2
    FRACTAL_NZ = 29
    NCDHW = 30
    NCL = 47


def get_npu_format(tensor: torch.Tensor) -> Format:
    return Format(torch.ops.npu.get_npu_format(tensor))


def npu_format_cast(tensor: torch.Tensor, acl_format: int | torch.Tensor) -> torch.Tensor:
    """The same values in that format, or in that of another tensor."""
    wanted = get_npu_format(acl_format) if isinstance(acl_format, torch.Tensor) else acl_format
    return torch.ops.npu.npu_format_cast(tensor, int(wanted))


def npu_format_cast_(tensor: torch.Tensor, acl_format: int | torch.Tensor) -> torch.Tensor:
    """Gives the tensor that format, or the values of another tensor."""
    if isinstance(acl_format, torch.Tensor):
        return tensor.copy_(acl_format)
    with torch.no_grad():
        return tensor.set_(npu_format_cast(tensor, acl_format))


def empty_with_format(
    size: list[int], dtype: torch.dtype | None = None, device: Any = "npu", acl_format: int = Format.ND
) -> torch.Tensor:
    return torch.ops.npu.empty_like_with_format(torch.empty(0, dtype=dtype, device=device), size, int(acl_format))


class MissingOperator(AttributeError, NotImplementedError):
    """An AttributeError too, so that `hasattr` says no."""


def __getattr__(name: str) -> Any:
    # An extension may have registered it.
    if name.startswith(("npu_", "_npu_")) and hasattr(torch.ops.npu, name):
        return getattr(torch.ops.npu, name)
    if name.startswith("npu_") and hasattr(_fused, name):
        return getattr(_fused, name)
    raise MissingOperator(
        f"Belay's torch_npu has no {name}"
        + ("; it has only a few of the vendor's fused operators" if name.startswith(("npu_", "_npu_")) else "")
    )
