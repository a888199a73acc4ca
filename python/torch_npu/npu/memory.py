"""How much memory tensors take. Belay reserves no more than that."""

from __future__ import annotations

from typing import Any

import torch
from belay import runtime

from .devices import get_device_properties, index_of


def memory_allocated(device: Any = None) -> int:
    return int(torch.ops.npu._memory_use(index_of(device), False)[0])


def max_memory_allocated(device: Any = None) -> int:
    return int(torch.ops.npu._memory_use(index_of(device), False)[1])


memory_reserved = memory_allocated
max_memory_reserved = max_memory_allocated


def reset_peak_memory_stats(device: Any = None) -> None:
    torch.ops.npu._memory_use(index_of(device), True)


def mem_get_info(device: Any = None) -> tuple[int, int]:
    total = get_device_properties(device).total_memory
    return total - memory_allocated(device), total


def empty_cache() -> None:
    runtime.check(runtime.library().belayEmptyCache())
