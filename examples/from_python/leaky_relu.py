"""Builds leaky_relu.asc into a library and calls its kernel on a NumPy array.

With `belay` on PATH: python3 examples/from_python/leaky_relu.py
"""

import ctypes
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def build(source: Path) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "kernel.so")
        subprocess.run(["belay", "cc", "-shared", str(source), "-o", path], check=True)
        library = ctypes.CDLL(path)
    floats = np.ctypeslib.ndpointer(np.float32, flags="C_CONTIGUOUS")
    library.leaky_relu.argtypes = [floats, floats, ctypes.c_uint64, ctypes.c_float]
    return library


def leaky_relu(library: ctypes.CDLL, x: NDArray[np.float32], slope: float) -> NDArray[np.float32]:
    x = np.ascontiguousarray(x)
    y = np.empty_like(x)
    status = library.leaky_relu(x, y, x.size, slope)
    if status != 0:
        raise RuntimeError(f"leaky_relu failed with AscendCL error {status}")
    return y


def main() -> None:
    library = build(Path(__file__).with_suffix(".asc"))
    x = np.random.default_rng(1).standard_normal((37, 1001), dtype=np.float32)
    y = leaky_relu(library, x, 0.1)
    np.testing.assert_array_equal(y, np.where(x < 0, x * np.float32(0.1), x))
    print(f"leaky_relu agrees with NumPy on {x.shape[0]} x {x.shape[1]} values")


if __name__ == "__main__":
    main()
