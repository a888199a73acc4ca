"""The vendor's small fused operators, which tests of extensions use as references. Each is made of stock operators."""

from __future__ import annotations

import torch
from torch import Tensor

_INTEGERS = {torch.qint8: torch.int8, torch.quint8: torch.uint8, torch.qint32: torch.int32}
_NIBBLES_IN_WORD = 8
_FRACTAL_NZ = 29
# Fixpipe reads the sign, the exponent and ten more bits of a packed scale.
_PACKED_SCALE_BITS = 0xFFFFE000


def _rounded(values: Tensor, dtype: torch.dtype) -> Tensor:
    """With saturation. Eight numbers of four bits go into an int32, the first lowest."""
    if dtype != torch.quint4x2:
        limits = torch.iinfo(dtype := _INTEGERS.get(dtype, dtype))
        return values.round().long().clamp(limits.min, limits.max).to(dtype)
    if values.shape[-1] % _NIBBLES_IN_WORD != 0:
        raise RuntimeError(f"for quint4x2 the last dimension must be a multiple of 8, but is {values.shape[-1]}")
    nibbles = (values.round().clamp(-8, 7).long() & 15).unflatten(-1, (-1, _NIBBLES_IN_WORD))
    return (nibbles << torch.arange(0, 32, 4, device=values.device)).sum(-1).int()


def npu_rms_norm(self: Tensor, gamma: Tensor, epsilon: float = 1e-6) -> tuple[Tensor, Tensor]:
    values = self.float()
    rstd = (values.square().mean(tuple(range(-gamma.dim(), 0)), keepdim=True) + epsilon).rsqrt()
    return (values * rstd * gamma.float()).to(self.dtype), rstd


def npu_add_rms_norm(x1: Tensor, x2: Tensor, gamma: Tensor, epsilon: float = 1e-6) -> tuple[Tensor, Tensor, Tensor]:
    total = x1 + x2
    return *npu_rms_norm(total, gamma, epsilon), total


def npu_swiglu(self: Tensor, dim: int = -1) -> Tensor:
    if self.shape[dim] % 2 != 0:
        raise RuntimeError(f"npu_swiglu halves dimension {dim}, which has {self.shape[dim]} elements")
    gate, up = self.float().chunk(2, dim)
    return (torch.nn.functional.silu(gate) * up).to(self.dtype)


def npu_quantize(
    input: Tensor, scales: Tensor, zero_points: Tensor | None, dtype: torch.dtype, axis: int = 1, div_mode: bool = True
) -> Tensor:
    if torch.ops.npu.get_npu_format(input) == _FRACTAL_NZ:
        raise NotImplementedError("Belay's npu_quantize does not take a tensor in FRACTAL_NZ")
    along = axis if div_mode or axis == -2 else -1

    def spread(factors: Tensor) -> Tensor:
        shape = [1] * input.dim()
        if factors.numel() != 1:
            shape[along] = -1
        return factors.float().reshape(shape)

    scaled = input.float() / spread(scales) if div_mode else input.float() * spread(scales)
    return _rounded(scaled if zero_points is None else scaled + spread(zero_points), dtype)


def npu_dynamic_quant(
    x: Tensor,
    *,
    smooth_scales: Tensor | None = None,
    group_index: Tensor | None = None,
    dst_type: torch.dtype | None = None,
) -> tuple[Tensor, Tensor]:
    if x.dim() < 2 or x.dtype not in (torch.float16, torch.bfloat16):
        raise RuntimeError("npu_dynamic_quant takes float16 or bfloat16, in at least two dimensions")
    if smooth_scales is not None and group_index is not None:
        rows = torch.arange(x.shape[:-1].numel(), device=x.device)
        smooth_scales = smooth_scales[torch.searchsorted(group_index.long(), rows, right=True)].reshape(x.shape)
    values = x.float() if smooth_scales is None else x.float() * smooth_scales.float()
    scale = values.abs().amax(-1, keepdim=True) / (7 if dst_type == torch.quint4x2 else 127)
    return _rounded((values / scale).nan_to_num(0), dst_type or torch.int8), scale.squeeze(-1)


def npu_quant_matmul(
    x1: Tensor,
    x2: Tensor,
    scale: Tensor,
    *,
    offset: Tensor | None = None,
    pertoken_scale: Tensor | None = None,
    bias: Tensor | None = None,
    output_dtype: torch.dtype | None = None,
) -> Tensor:
    if x1.dtype != torch.int8 or x2.dtype != torch.int8:
        raise NotImplementedError("Belay's npu_quant_matmul takes only int8")
    sums = (x1.cpu().double() @ x2.cpu().double()).int().to(x1.device)
    if bias is not None and bias.dtype == torch.int32:
        sums, bias = sums + bias, None
    if output_dtype == torch.int32:
        return sums
    if scale.dtype == torch.int64:
        if bool((scale >> 37 & 0x1FF).any()):
            raise NotImplementedError("Belay's npu_quant_matmul does not take an offset that is packed with the scale")
        scale = (scale & _PACKED_SCALE_BITS).int().view(torch.float32)
    values = sums.float() * scale.float()
    if pertoken_scale is not None:
        values *= pertoken_scale.unsqueeze(-1)
    for addend in (offset, bias):
        if addend is not None:
            values += addend.float()
    return _rounded(values, torch.int8) if output_dtype in (None, torch.int8) else values.to(output_dtype)


def npu_scatter_nd_update_(self: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """The last dimension of `indices` holds the leading coordinates of each place."""
    places = indices.long().reshape(-1, indices.shape[-1])
    return self.index_put_(places.unbind(-1), updates.reshape(len(places), *self.shape[places.shape[-1] :]))


def npu_scatter_nd_update(self: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    return npu_scatter_nd_update_(self.clone(), indices, updates)
