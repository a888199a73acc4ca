"""`torch.npu`."""

from __future__ import annotations

from typing import Any

from .devices import (
    DeviceProperties,
    can_device_access_peer,
    current_device,
    device,
    device_count,
    device_of,
    get_device_name,
    get_device_properties,
    get_soc_version,
    set_device,
    synchronize,
)
from .graphs import (
    ExternalEvent,
    NPUGraph,
    graph,
    graph_pool_handle,
    graph_task_group_begin,
    graph_task_group_end,
    graph_task_update_begin,
    graph_task_update_end,
    is_current_stream_capturing,
)
from .memory import (
    empty_cache,
    max_memory_allocated,
    max_memory_reserved,
    mem_get_info,
    memory_allocated,
    memory_reserved,
    reset_peak_memory_stats,
)
from .options import config, is_jit_compile_false, set_compile_mode
from .random import get_rng_state, initial_seed, manual_seed, manual_seed_all, seed, seed_all, set_rng_state
from .streams import Event, Stream, current_stream, default_stream, set_stream, stream

__all__ = [
    "DeviceProperties", "Event", "ExternalEvent", "NPUGraph", "Stream", "can_device_access_peer", "config",
    "current_device", "current_stream", "default_stream", "device", "device_count", "device_of", "empty_cache",
    "get_device_name", "get_device_properties", "get_rng_state", "get_soc_version", "graph", "graph_pool_handle",
    "graph_task_group_begin", "graph_task_group_end", "graph_task_update_begin", "graph_task_update_end", "init",
    "initial_seed", "is_available", "is_bf16_supported", "is_current_stream_capturing", "is_initialized",
    "is_jit_compile_false", "manual_seed", "manual_seed_all", "max_memory_allocated", "max_memory_reserved",
    "mem_get_info", "memory_allocated", "memory_reserved", "reset_peak_memory_stats", "seed", "seed_all",
    "set_compile_mode", "set_device", "set_rng_state", "set_stream", "stream", "synchronize",
]  # fmt: skip


def is_available() -> bool:
    return True


def is_initialized() -> bool:
    return True


def is_bf16_supported() -> bool:
    return True


def init() -> None:
    current_device()


def _is_in_bad_fork() -> bool:
    """PyTorch asks before it seeds. A forked child can go on using Belay's devices."""
    return False


def __getattr__(name: str) -> Any:
    raise AttributeError(f"Belay's torch_npu has no torch.npu.{name}")
