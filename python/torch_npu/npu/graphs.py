"""Graphs, which are AscendCL's captured models."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import itertools
import os
import weakref
from collections.abc import Iterator
from typing import Any

import torch
from belay import runtime

from . import devices, memory, streams
from .streams import Stream

_CAPTURE_MODES = {"global": 0, "thread_local": 1, "relaxed": 2}
_ACL_EVENT_EXTERNAL = 0x20
_pool_numbers = itertools.count(1)


def _call(function: str, *arguments: Any) -> None:
    devices.current_device()  # gives this thread a context
    runtime.check(getattr(runtime.library(), function)(*arguments))


class _Pool:
    """The memory that was allocated in some captures. It lasts as long as any of their graphs."""

    def __init__(self, number: int) -> None:
        self.number = number
        weakref.finalize(self, torch.ops.npu._release_pool, number).atexit = False


_pools: weakref.WeakValueDictionary[int, _Pool] = weakref.WeakValueDictionary()


def graph_pool_handle() -> tuple[int, int]:
    return 0, next(_pool_numbers)


def is_current_stream_capturing() -> bool:
    status = ctypes.c_int()
    _call("aclmdlRICaptureGetInfo", streams.current_stream(), ctypes.byref(status), None)
    return status.value != 0


def _destroy(model: ctypes.c_void_p, pool: _Pool) -> None:
    """It takes the pool so that its memory outlasts the replays."""
    _call("aclmdlRIDestroy", model)


class NPUGraph:
    def __init__(self) -> None:
        self.auto_dispatch_capture = False
        self._stream: Stream | None = None
        self._pool: _Pool | None = None
        self._model = ctypes.c_void_p()

    def capture_begin(self, pool: tuple[int, int] | None = None, capture_error_mode: str = "global") -> None:
        if self._model:
            raise RuntimeError("this NPUGraph has been captured already; make a new one")
        if capture_error_mode not in _CAPTURE_MODES:
            raise RuntimeError(f"capture_error_mode is {capture_error_mode!r}, and not one of {list(_CAPTURE_MODES)}")
        self._stream = streams.current_stream()
        if self._stream == streams.default_stream():
            raise RuntimeError("a graph cannot be captured on the default stream")
        _call("aclmdlRICaptureBegin", self._stream, _CAPTURE_MODES[capture_error_mode])
        number = (pool or graph_pool_handle())[1]
        self._pool = _pools.get(number) or _pools.setdefault(number, _Pool(number))
        torch.ops.npu._allocate_to_pool(number)

    def capture_end(self) -> None:
        if self._pool is None or streams.current_stream() != self._stream:
            raise RuntimeError("a capture must end on the stream on which it began")
        model = ctypes.c_void_p()
        _call("aclmdlRICaptureEnd", self._stream, ctypes.byref(model))
        self._model = model
        self._ending = weakref.finalize(self, _destroy, model, self._pool)
        self._ending.atexit = False

    def _captured(self) -> tuple[Stream, _Pool]:
        if not self._model or self._stream is None or self._pool is None:
            raise RuntimeError("this NPUGraph has not been captured")
        return self._stream, self._pool

    def replay(self) -> None:
        with devices.device(self._captured()[0].device_index):
            _call("aclmdlRIExecuteAsync", self._model, streams.current_stream())

    def pool(self) -> tuple[int, int]:
        return 0, self._captured()[1].number

    def reset(self) -> None:
        if self._model:
            self._ending()
        self._model, self._pool = ctypes.c_void_p(), None

    def update(self, cpu_update_input: list[dict[str, Any]]) -> None:
        raise NotImplementedError(
            "NPUGraph.update changes only the vendor's attention operators, which Belay lacks; "
            "use graph_task_update_begin for your own"
        )

    def debug_dump(self, debug_path: str) -> None:
        self._captured()
        _call("aclmdlRIDebugJsonPrint", self._model, os.fsencode(debug_path), 0)


@functools.cache
def _capture_stream(device: int) -> Stream:
    return Stream(device)


@contextlib.contextmanager
def graph(
    npu_graph: NPUGraph,
    pool: tuple[int, int] | None = None,
    stream: Stream | None = None,
    auto_dispatch_capture: bool = False,
    capture_error_mode: str = "global",
) -> Iterator[None]:
    """Captures the work inside a `with`."""
    npu_graph.auto_dispatch_capture = auto_dispatch_capture
    devices.synchronize()
    memory.empty_cache()
    with streams.stream(stream or _capture_stream(devices.current_device())):
        npu_graph.capture_begin(pool, capture_error_mode)
        try:
            yield
        finally:
            npu_graph.capture_end()


def graph_task_group_begin(stream: Stream) -> None:
    _call("aclmdlRICaptureTaskGrpBegin", stream)


def graph_task_group_end(stream: Stream) -> ctypes.c_void_p:
    handle = ctypes.c_void_p()
    _call("aclmdlRICaptureTaskGrpEnd", stream, ctypes.byref(handle))
    return handle


def graph_task_update_begin(stream: Stream, handle: ctypes.c_void_p) -> None:
    _call("aclmdlRICaptureTaskUpdateBegin", stream, handle)


def graph_task_update_end(stream: Stream) -> None:
    _call("aclmdlRICaptureTaskUpdateEnd", stream)


class ExternalEvent:
    """An event between a graph and the streams outside it. A wait may come before the record."""

    def __init__(self) -> None:
        self._as_parameter_ = ctypes.c_void_p()
        _call("aclrtCreateEventWithFlag", ctypes.byref(self._as_parameter_), _ACL_EVENT_EXTERNAL)
        weakref.finalize(self, _call, "aclrtDestroyEvent", self._as_parameter_).atexit = False

    def record(self, stream: Stream | None = None) -> None:
        _call("aclrtRecordEvent", self, stream or streams.current_stream())

    def wait(self, stream: Stream | None = None) -> None:
        _call("aclrtStreamWaitEvent", stream or streams.current_stream(), self)

    def reset(self, stream: Stream | None = None) -> None:
        _call("aclrtResetEvent", self, stream or streams.current_stream())
