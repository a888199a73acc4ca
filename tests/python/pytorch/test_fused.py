"""The fused operators, against NumPy in float64 and against the examples in the vendor's reference."""

import numpy as np
import pytest
import torch
import torch_npu

RANDOM = np.random.default_rng(5)


def on_npu(values, dtype=None):
    return torch.tensor(values, dtype=dtype).npu()


def test_norms_and_swiglu():
    x, other, gamma = (RANDOM.normal(size=size).astype(np.float32) for size in [(3, 5, 6), (3, 5, 6), (5, 6)])
    total = (x + other).astype(np.float64)
    rstd = 1 / np.sqrt((total**2).mean((1, 2), keepdims=True) + 0.5)
    results = torch_npu.npu_add_rms_norm(on_npu(x), on_npu(other), on_npu(gamma), 0.5)
    for result, expected in zip(results, [total * rstd * gamma, rstd, total], strict=True):
        np.testing.assert_allclose(result.cpu(), expected, rtol=1e-5, equal_nan=False)
    gated = x[..., :3] / (1 + np.exp(-x[..., :3].astype(np.float64))) * x[..., 3:]
    np.testing.assert_allclose(torch_npu.npu_swiglu(on_npu(x)).cpu(), gated, rtol=1e-5, equal_nan=False)


def test_dynamic_quant_gives_the_published_example():
    x = on_npu([[0.6680, 0.9492, 0.0845], [0.1924, 0.5278, 0.1484]], torch.float16)
    smooth = on_npu([0.8042, 0.0884, 0.8901], torch.float16)
    y, scale = torch_npu.npu_dynamic_quant(x, smooth_scales=smooth)
    assert y.tolist() == [[127, 20, 18], [127, 38, 108]]
    assert scale.tolist() == pytest.approx([0.0042, 0.0012], abs=5e-5)
    groups = torch.stack([smooth, torch.ones_like(smooth)])
    y, _ = torch_npu.npu_dynamic_quant(x, smooth_scales=groups, group_index=on_npu([1, 2], torch.int32))
    assert y.tolist() == [[127, 20, 18], [46, 127, 36]]


def test_quantize_saturates_and_packs():
    x = on_npu([[1.0, -3.0, 900.0], [5.0, 7.0, -900.0]])
    divided = torch_npu.npu_quantize(x, on_npu([2.0, 0.5]), on_npu([1, 0], torch.int8), torch.qint8, 0)
    assert divided.tolist() == [[2, 0, 127], [10, 14, -128]]
    x = on_npu([[0.5, 1, 1.5, 2, -0.5, 9, -9, -1]])
    packed = torch_npu.npu_quantize(x, on_npu([2.0]), None, torch.quint4x2, -1, False)
    assert packed.tolist() == [[0xE87F4321 - 2**32]]


def test_quant_matmul():
    a, b = RANDOM.integers(-128, 128, (3, 37)), RANDOM.integers(-128, 128, (37, 5))
    bias, scale, rows = np.arange(5) * 11, np.float32(2.0 ** -np.arange(8, 13)), np.float32([1, 3, 5])
    factors = on_npu(a, torch.int8), on_npu(b, torch.int8)
    expected = (a @ b + bias) * scale
    packed = on_npu(scale.view(np.int32).astype(np.int64))
    result = torch_npu.npu_quant_matmul(*factors, packed, bias=on_npu(bias, torch.int32), output_dtype=torch.float16)
    np.testing.assert_allclose(result.cpu(), expected, rtol=1e-3, equal_nan=False)
    result = torch_npu.npu_quant_matmul(
        *factors, on_npu(scale), pertoken_scale=on_npu(rows), output_dtype=torch.float16
    )
    np.testing.assert_allclose(result.cpu(), a @ b * scale * rows[:, None], rtol=1e-3, equal_nan=False)


def test_scatter_nd_update():
    table = on_npu([[1, 2], [3, 4], [5, 6]])
    changed = torch_npu.npu_scatter_nd_update(table, on_npu([[2], [0]]), on_npu([[7, 8], [9, 10]]))
    assert (changed.tolist(), table.tolist()) == ([[9, 10], [3, 4], [7, 8]], [[1, 2], [3, 4], [5, 6]])
