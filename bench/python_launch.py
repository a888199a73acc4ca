"""The cost of a cached belay.load and of a small launch, each in turns with a peer that does the least it could."""

import statistics
import subprocess
import time
from collections.abc import Callable

import belay
import numpy as np

SOURCE = """
#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void add(__gm__ float* x, __gm__ float* y, __gm__ float* z, uint32_t count) {
    GlobalTensor<float> left, right, sum;
    left.SetGlobalBuffer(x);
    right.SetGlobalBuffer(y);
    sum.SetGlobalBuffer(z);
    LocalTensor<float> a(TPosition::VECIN, 0, count), b(TPosition::VECIN, 4 * count, count);
    DataCopy(a, left, count);
    DataCopy(b, right, count);
    PipeBarrier<PIPE_ALL>();
    Add(a, a, b, count);
    PipeBarrier<PIPE_ALL>();
    DataCopy(sum, a, count);
}
"""


def compare(title: str, ours: Callable[[], object], peer_title: str, peer: Callable[[], object], turns: int) -> None:
    times: tuple[list[float], list[float]] = ([], [])
    for _ in range(turns):
        for work, taken in zip((ours, peer), times):
            start = time.perf_counter()
            work()
            taken.append(1e6 * (time.perf_counter() - start))
    mine, theirs = statistics.median(times[0]), statistics.median(times[1])
    print(f"{title}: {mine:.0f} us, {mine / theirs:.1f}x {peer_title} (medians of {turns} turns)")


def main() -> None:
    module = belay.load_inline(SOURCE)
    x, y, z = np.random.default_rng(1).random((3, 256), np.float32)
    compare(
        "a cached load",
        lambda: belay.load(module.__file__),
        "starting /bin/true",
        lambda: subprocess.run("/bin/true", check=True),
        50,
    )
    compare(
        "a launch of 256 sums",
        lambda: module.add[1](x, y, belay.out(z), 256),
        "numpy.add",
        lambda: np.add(x, y, z),
        5000,
    )
    np.testing.assert_array_equal(z, x + y)


if __name__ == "__main__":
    main()
