"""Extensions for setuptools."""

from __future__ import annotations

from typing import Any

import setuptools
from torch.utils import cpp_extension

from .._backend import PACKAGE

PYTORCH_NPU_INSTALL_PATH = str(PACKAGE)


def NpuExtension(name: str, sources: list[str], *args: Any, **options: Any) -> setuptools.Extension:
    """PyTorch's CppExtension, with the headers and the library of torch_npu."""
    additions = {
        "include_dirs": [str(PACKAGE / "include"), str(PACKAGE / "include/third_party/acl/inc")],
        "library_dirs": [str(PACKAGE / "lib")],
        "libraries": ["torch_npu"],
    }
    for key, values in additions.items():
        options[key] = [*options.get(key, ()), *values]
    return cpp_extension.CppExtension(name, sources, *args, **options)
