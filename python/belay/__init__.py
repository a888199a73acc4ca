"""Runs Ascend C kernels from Python, on Belay's virtual NPU.

module = belay.load("norm.asc")
module.norm[48](x, belay.out(y), module.Tiling(rows=7))
"""

from .errors import CompileError, KernelError
from .inspection import Explanation, Watch, explain, watch
from .kernel import Kernel, Launch
from .module import Module, load, load_inline
from .profile import Profile
from .sweep import Point, Sweep, sweep
from .tensors import out, scratch

__all__ = [
    "CompileError",
    "Explanation",
    "Kernel",
    "KernelError",
    "Launch",
    "Module",
    "Point",
    "Profile",
    "Sweep",
    "Watch",
    "explain",
    "load",
    "load_inline",
    "out",
    "scratch",
    "sweep",
    "watch",
]
