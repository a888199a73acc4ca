"""The calls of belay/embedding.h. The library is loaded by the first of them."""

from __future__ import annotations

import ctypes
import functools
import json
import os
import sys
from types import FrameType
from typing import Any

from .installation import prefix

_PACKAGE = os.path.dirname(__file__) + os.sep


class Tensor(ctypes.Structure):
    _fields_ = [
        ("name", ctypes.c_char_p),
        ("data", ctypes.c_void_p),
        ("bytes", ctypes.c_uint64),
        ("argument_offset", ctypes.c_uint64),
        ("role", ctypes.c_uint32),
        ("is_on_device", ctypes.c_uint32),
    ]


class Request(ctypes.Structure):
    _fields_ = [
        ("kernel", ctypes.c_void_p),
        ("soc", ctypes.c_char_p),
        ("blocks", ctypes.c_uint64),
        ("dynamic_ub_bytes", ctypes.c_uint64),
        ("grid", ctypes.c_uint32 * 3),
        ("threads", ctypes.c_uint32 * 3),
        ("arguments", ctypes.c_void_p),
        ("tensors", ctypes.POINTER(Tensor)),
        ("tensor_count", ctypes.c_uint64),
        ("line", ctypes.c_size_t),
        ("wants_profile", ctypes.c_uint64),
    ]


def is_loaded() -> bool:
    """Whether anything in this process has loaded the library."""
    try:
        ctypes.CDLL("libbelay.so.0", os.RTLD_NOLOAD)
    except OSError:
        return False
    return True


@functools.cache
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL("libbelay.so.0" if is_loaded() else str(prefix() / "lib/libbelay.so.0"))
    loaded.aclGetRecentErrMsg.restype = ctypes.c_char_p
    loaded.belayScriptLine.restype = ctypes.c_size_t
    return loaded


def check(status: int, error: type[Exception] = RuntimeError) -> None:
    if status != 0:
        message = library().aclGetRecentErrMsg() or b"AscendCL error %d" % status
        raise error(message.decode(errors="replace"))


@functools.lru_cache(maxsize=4096)
def _site(file: str, line: int, function: str) -> int:
    return int(library().belayScriptLine(os.fsencode(file), line, function.encode()))


def callers_line() -> int:
    """The innermost line outside this package, as the runtime names it."""
    frame: FrameType = sys._getframe(1)
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    return _site(frame.f_code.co_filename, frame.f_lineno, frame.f_code.co_name)


def find_soc(name: str | None) -> tuple[str, str]:
    """The SoC's proper name and its architecture. None stands for the current SoC."""
    soc, architecture = ctypes.c_char_p(), ctypes.c_char_p()
    wanted = None if name is None else name.encode()
    check(library().belayFindSoc(wanted, ctypes.byref(soc), ctypes.byref(architecture)), ValueError)
    return (soc.value or b"").decode(), (architecture.value or b"").decode()


def require_soc(name: str | None) -> None:
    check(library().belayRequireSoc(None if name is None else name.encode()), ValueError)


def take_findings() -> list[dict[str, Any]]:
    """Waits for all work. Findings that a KernelError has carried are left out."""
    text = ctypes.c_char_p()
    check(library().belayTakeFindings(ctypes.byref(text)))
    return list(json.loads(text.value or b"[]"))


def time_launches(is_on: bool) -> float:
    """Returns the microseconds predicted for all timed launches so far."""
    total = ctypes.c_double()
    check(library().belayTimeLaunches(ctypes.c_bool(is_on), ctypes.byref(total)))
    return total.value
