"""Choosing and asking about devices."""

from __future__ import annotations

import ctypes
from typing import Any, NamedTuple

import torch
from belay import runtime

# Of aclrtDevAttr.
_CUBE_CORES, _VECTOR_CORES, _MEMORY_BYTES, _L2_BYTES = 102, 201, 301, 302


def device_count() -> int:
    count = ctypes.c_uint32()
    runtime.check(runtime.library().aclrtGetDeviceCount(ctypes.byref(count)))
    return count.value


def current_device() -> int:
    index = ctypes.c_int32()
    runtime.check(runtime.library().belayGetDevice(ctypes.byref(index)))
    return index.value


def index_of(given: Any) -> int:
    """Takes a number, a name, a torch.device, or None for the current device."""
    if isinstance(given, (str, torch.device)):
        named = torch.device(given)
        if named.type != "npu":
            raise ValueError(f"expected an npu device, but got {named}")
        given = named.index
    return current_device() if given is None else int(given)


def set_device(device: Any) -> None:
    """A negative number changes nothing."""
    if (index := index_of(device)) >= 0:
        runtime.check(runtime.library().belaySetDevice(index))


class device:
    """Makes a device the current one inside a `with`."""

    def __init__(self, device: Any) -> None:
        self.idx = index_of(device)

    def __enter__(self) -> None:
        self.prev_idx = current_device()
        set_device(self.idx)

    def __exit__(self, *exception: object) -> None:
        set_device(self.prev_idx)


def device_of(tensor: torch.Tensor) -> device:
    return device(tensor.device if tensor.device.type == "npu" else -1)


_Guard = device


def synchronize(device: Any = None) -> None:
    with _Guard(device):
        runtime.check(runtime.library().aclrtSynchronizeDevice())


def can_device_access_peer(device: Any, peer_device: Any) -> bool:
    answer = ctypes.c_int32()
    runtime.check(
        runtime.library().aclrtDeviceCanAccessPeer(ctypes.byref(answer), index_of(device), index_of(peer_device))
    )
    return bool(answer.value)


class DeviceProperties(NamedTuple):
    name: str
    total_memory: int
    cube_core_num: int
    vector_core_num: int
    L2_cache_size: int


def _fact(index: int, attribute: int) -> int:
    value = ctypes.c_int64()
    runtime.check(runtime.library().aclrtGetDeviceInfo(index, attribute, ctypes.byref(value)))
    return value.value


def get_device_properties(device: Any = None) -> DeviceProperties:
    facts = (_fact(index_of(device), each) for each in (_MEMORY_BYTES, _CUBE_CORES, _VECTOR_CORES, _L2_BYTES))
    return DeviceProperties(runtime.find_soc(None)[0], *facts)


def get_device_name(device: Any = None) -> str:
    return get_device_properties(device).name


def get_soc_version() -> int:
    """The vendor's number for the SoC."""
    name = runtime.find_soc(None)[0]
    for first, names in _SOC_NUMBERS.items():
        if name in names:
            return first + names.index(name)
    if name.startswith("Ascend950"):
        return 260
    raise RuntimeError(f"the vendor's torch_npu has no number for {name}")


_SOC_NUMBERS = {
    220: [f"Ascend910B{model}" for model in ("1", "2", "2C", "3", "4", "4-1")],
    250: [f"Ascend910_{model}" for model in (9391, 9392, 9381, 9382, 9372, 9362, 9363)],
}
