"""After `eval "$(belay env)"`: pytest examples/python"""

from pathlib import Path

import belay
import numpy as np
import pytest

module = belay.load(Path(__file__).with_name("add_norm_quant.asc"))


def run(x, residual, gamma):
    total, quantized, scales = np.empty_like(x), np.empty(x.shape, np.int8), np.empty(len(x), np.float32)
    tiling = module.Tiling(rows=x.shape[0], columns=x.shape[1])
    module.add_norm_quant[40](x, residual, gamma, belay.out(total), belay.out(quantized), belay.out(scales), tiling)
    return total, quantized, scales


def inputs(rows, columns):
    random = np.random.default_rng(7)
    return [random.standard_normal(shape).astype(np.float16) for shape in ((rows, columns), (rows, columns), columns)]


@pytest.mark.belay(socs=["Ascend910B1", "Ascend950PR_9589"])
@pytest.mark.parametrize("shape", [(1, 1), (7, 1001), (83, 4096)])
def test_agrees_with_numpy(shape):
    x, residual, gamma = inputs(*shape)
    total, quantized, scales = run(x, residual, gamma)

    exact = x.astype(np.float64) + residual
    normed = exact / np.sqrt((exact**2).mean(axis=1, keepdims=True) + 1e-6) * gamma
    np.testing.assert_array_equal(total, exact.astype(np.float16))
    np.testing.assert_allclose(scales, np.abs(normed).max(axis=1) / 127, rtol=1e-5)
    assert np.abs(quantized - normed / scales[:, None]).max() <= 0.501


@pytest.mark.belay(max_microseconds=40)
def test_is_fast_enough():
    run(*inputs(240, 4096))
