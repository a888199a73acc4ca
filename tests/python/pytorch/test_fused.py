"""The fused operators, against NumPy in float64 and against the examples in the vendor's reference."""

import ctypes

import numpy as np
import pytest
import torch
import torch_npu
from belay import runtime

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


def test_quantize_keeps_nibbles_in_fractals():
    weights = RANDOM.integers(-8, 8, (2, 32, 128))
    packed = torch_npu.npu_format_cast(on_npu(weights, torch.float32), 29)
    result = torch_npu.npu_quantize(packed, on_npu([1.0]), None, torch.quint4x2, -1, False)
    assert (result.shape, torch_npu.get_npu_format(result)) == ((2, 32, 16), 29)
    stored = np.empty(weights.size // 2, np.uint8)
    torch.npu.synchronize()
    size, source = ctypes.c_size_t(stored.size), ctypes.c_void_p(result.data_ptr())
    runtime.check(runtime.library().aclrtMemcpy(ctypes.c_void_p(stored.ctypes.data), size, source, size, 2))
    nibbles = weights.reshape(2, 32, 2, 64).transpose(0, 2, 1, 3).ravel() & 15
    assert stored.tolist() == (nibbles[::2] + 16 * nibbles[1::2]).tolist()


def test_paged_caches():
    key, value = on_npu(np.arange(1, 13).reshape(3, 2, 2)), on_npu(np.arange(21, 24).reshape(3, 1, 1))
    keys, values = key.new_zeros(3, 2, 2, 2), value.new_zeros(3, 2, 1, 1)
    torch_npu.npu_scatter_pa_kv_cache(key, value, keys, values, on_npu([5, -1, 0]), cache_mode="Norm")
    assert (values.flatten().tolist(), keys[2, 1].tolist()) == ([23, 0, 0, 0, 0, 21], [[1, 2], [3, 4]])
    torch_npu.npu_gather_pa_kv_cache(keys, values, on_npu([[2], [0]]), on_npu([2, 1]), key, value)
    assert (value.flatten().tolist(), key[2].tolist()) == ([0, 21, 23], [[9, 10], [11, 12]])
    fractals = key.new_zeros(1, 2, 3, 2)
    torch_npu.npu_scatter_pa_kv_cache(key[2:], key[2:], fractals, fractals, on_npu([1]))
    assert fractals.flatten().tolist() == [0, 0, 9, 10, 0, 0, 0, 0, 11, 12, 0, 0]
