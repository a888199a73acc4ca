"""Builds the C++ back end against this PyTorch, through Belay's cache, and loads it."""

from __future__ import annotations

import ctypes
import os
import sys
import sysconfig
import tempfile
import threading
from pathlib import Path

import torch
from belay import runtime
from belay.installation import run_step

PACKAGE = Path(__file__).absolute().parent
_TORCH = Path(torch.__file__).parent
_QUIET_SECONDS = 3


def _flags() -> list[str]:
    # conda keeps the headers with those of its other packages.
    headers = [_TORCH / "include", Path(sys.prefix) / "include", Path(sys.base_prefix) / "include"]
    headers = [next((folder for folder in headers if (folder / "ATen").is_dir()), headers[0])]
    return [
        *("-shared", "-O1", "-std=c++17", "-fvisibility=hidden", "-DAT_PER_OPERATOR_HEADERS"),
        f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}",
        f"-I{PACKAGE / 'include'}",
        *(word for folder in (*headers, sysconfig.get_path("include")) for word in ("-isystem", str(folder))),
        *("-x", "host-c++", str(PACKAGE / "backend/backend.cpp")),
        *(f"-L{_TORCH / 'lib'}", "-Wl,--no-as-needed", "-lc10", "-ltorch_cpu", "-ltorch_python"),
    ]


def _offer_pytorch_to_extensions() -> None:
    """The vendor's libtorch_npu brings PyTorch's libraries with it, so an extension need not link them itself.

    They become global only for such an extension, since their symbols break TensorFlow's import.
    """
    load_library = torch.ops.load_library

    def load_with_pytorch(path: str) -> None:
        try:
            load_library(path)
        except OSError as error:
            if "undefined symbol" not in str(error.__cause__ or error):
                raise
            ctypes.CDLL(str(_TORCH / "lib/libtorch_python.so"), os.RTLD_GLOBAL)
            load_library(path)

    torch.ops.load_library = load_with_pytorch


def load() -> None:
    if tuple(map(int, torch.__version__.split(".")[:2])) < (2, 6):
        raise ImportError(f"Belay's torch_npu needs PyTorch 2.6 or later, but this is {torch.__version__}")
    notice = "belay: building torch_npu for this PyTorch, which takes about half a minute the first time\n"
    delay = threading.Timer(_QUIET_SECONDS, sys.stderr.write, [notice])
    delay.start()
    with tempfile.TemporaryDirectory(prefix="belay-") as folder:
        path = os.path.join(folder, "torch_npu_backend.so")
        try:
            run_step(["cached", path, *_flags()], PACKAGE)
        finally:
            delay.cancel()
        runtime.library()
        ctypes.CDLL(path)
    _offer_pytorch_to_extensions()
    torch.ops.npu._follow_python_lines([f"{folder}{os.sep}" for folder in (_TORCH, PACKAGE)])
