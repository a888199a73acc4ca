"""Streams and events."""

from __future__ import annotations

import contextlib
import ctypes
from collections.abc import Iterator
from typing import Any

import torch
from belay import runtime

from . import devices

# As in belayStreamChoice.
_CURRENT, _DEFAULT = 0, 1


def _handle(index: int, choice: int) -> int:
    handle = ctypes.c_void_p()
    runtime.check(runtime.library().belayGetStream(index, choice, ctypes.byref(handle)))
    return handle.value or 0


class Event(torch.Event):
    def __new__(cls, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False) -> Any:
        if interprocess:
            raise NotImplementedError("Belay has no events between processes")
        return super().__new__(cls, "npu", enable_timing=enable_timing, blocking=blocking)

    def record(self, stream: Stream | None = None) -> None:
        super().record(stream or current_stream())

    def wait(self, stream: Stream | None = None) -> None:
        super().wait(stream or current_stream())


class Stream(torch.Stream):
    def __new__(cls, device: Any = None, priority: int = 0, **identity: int) -> Any:
        if identity:
            return super().__new__(cls, **identity)
        return super().__new__(cls, torch.device("npu", devices.index_of(device)), priority=priority)

    @property
    def npu_stream(self) -> int:
        """The aclrtStream."""
        return int(self.stream_id) or _handle(self.device_index, _DEFAULT)

    @property
    def _as_parameter_(self) -> ctypes.c_void_p:
        return ctypes.c_void_p(self.npu_stream)

    def record_event(self, event: Event | None = None) -> Event:
        recorded = event or Event()
        recorded.record(self)
        return recorded

    def wait_event(self, event: Event) -> None:
        event.wait(self)

    def wait_stream(self, stream: Stream) -> None:
        self.wait_event(stream.record_event())


def _stream_of(device: Any, choice: int) -> Stream:
    index = devices.index_of(device)
    handle = _handle(index, choice)
    return Stream(
        stream_id=0 if handle == _handle(index, _DEFAULT) else handle,
        device_index=index,
        device_type=int(torch._C._autograd.DeviceType.PrivateUse1.value),
    )


def current_stream(device: Any = None) -> Stream:
    return _stream_of(device, _CURRENT)


def default_stream(device: Any = None) -> Stream:
    return _stream_of(device, _DEFAULT)


def set_stream(stream: Stream | None) -> None:
    if stream is not None:
        devices.set_device(stream.device_index)
        handle = stream.stream_id or _handle(stream.device_index, _DEFAULT)
        runtime.check(runtime.library().belaySetStream(stream.device_index, ctypes.c_void_p(handle)))


@contextlib.contextmanager
def stream(stream: Stream | None) -> Iterator[None]:
    """Makes a stream and its device the current ones inside a `with`."""
    with devices.device(-1 if stream is None else stream.device_index):
        before = current_stream()
        set_stream(stream)
        try:
            yield
        finally:
            set_stream(before)
