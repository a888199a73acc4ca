"""The vendor's small fused operators, which tests of extensions use as references. Each is made of stock operators."""

from __future__ import annotations

import torch
from torch import Tensor

_INTEGERS = {torch.qint8: torch.int8, torch.quint8: torch.uint8, torch.qint32: torch.int32}
_NIBBLES_IN_WORD = 8
_ND, _FRACTAL_NZ = 2, 29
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


def _nibbles_in_fractals(weights: Tensor) -> Tensor:
    """The fractals have 16 rows of 64 numbers, whatever the format says of an int32."""
    if weights.dtype != torch.float32 or weights.dim() != 3 or weights.shape[1] % 16 or weights.shape[2] % 64:
        raise RuntimeError("in FRACTAL_NZ, npu_quantize takes float32 [e, k, n] with k a multiple of 16 and n of 64")
    # One matrix at a time, since weights are large.
    words = torch.stack([_rounded(each, torch.quint4x2) for each in torch.ops.npu.npu_format_cast(weights, _ND)])
    stored = words.unflatten(2, (-1, _NIBBLES_IN_WORD)).transpose(1, 2).contiguous()
    return torch.ops.npu._with_stored_bytes(stored, words.shape, _FRACTAL_NZ)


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
        if div_mode or dtype != torch.quint4x2 or zero_points is not None or bool((scales != 1).any()):
            raise RuntimeError(
                "FRACTAL_NZ is quantized only to quint4x2, with scales of 1 and no div_mode or zero points"
            )
        return _nibbles_in_fractals(input)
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


def _tokens_of(cache: Tensor, is_in_fractals: bool) -> Tensor:
    """A view whose first two dimensions are the block and the place in it."""
    if cache.dim() != 4:
        raise RuntimeError(f"a paged cache has 4 dimensions, and not {cache.dim()}")
    return cache.transpose(1, 2) if is_in_fractals else cache


def npu_scatter_pa_kv_cache(
    key: Tensor,
    value: Tensor,
    key_cache: Tensor,
    value_cache: Tensor,
    slot_mapping: Tensor,
    *,
    compress_lens: Tensor | None = None,
    compress_seq_offsets: Tensor | None = None,
    seq_lens: Tensor | None = None,
    cache_mode: str | None = "PA_NZ",
) -> None:
    """A token whose slot is negative is left out."""
    if key.dim() != 3 or any(each is not None for each in (compress_lens, compress_seq_offsets, seq_lens)):
        raise NotImplementedError("Belay's npu_scatter_pa_kv_cache does not compress")
    if cache_mode not in (None, "Norm", "PA_NZ"):
        raise RuntimeError(f"cache_mode is {cache_mode!r}, and neither 'Norm' nor 'PA_NZ'")
    is_stored = slot_mapping >= 0
    slots = slot_mapping[is_stored].long()
    for tokens, cache in ((key, key_cache), (value, value_cache)):
        places = _tokens_of(cache, cache_mode == "PA_NZ")
        places[slots // places.shape[1], slots % places.shape[1]] = tokens[is_stored].view(-1, *places.shape[2:])


def npu_gather_pa_kv_cache(
    key_cache: Tensor,
    value_cache: Tensor,
    block_tables: Tensor,
    seq_lens: Tensor,
    key: Tensor,
    value: Tensor,
    *,
    seq_offset: Tensor | None = None,
    is_seq_lens_cumsum: bool = False,
) -> None:
    """An offset counts whole blocks only. A block that the table or the cache lacks gives zeros."""
    if torch.ops.npu.get_npu_format(key_cache) == _FRACTAL_NZ:
        raise NotImplementedError("Belay's npu_gather_pa_kv_cache does not take a cache in FRACTAL_NZ")
    blocks, block_size = _tokens_of(key_cache, False).shape[:2]
    lengths = (seq_lens.diff() if is_seq_lens_cumsum else seq_lens).long()
    sequence = torch.repeat_interleave(lengths)[: len(key)]
    position = torch.arange(len(sequence), device=key.device) - (lengths.cumsum(0) - lengths)[sequence]
    column = position // block_size + (0 if seq_offset is None else seq_offset[sequence] // block_size)
    block = block_tables[sequence, column.clamp(max=block_tables.shape[1] - 1)].long()
    is_missing = (column >= block_tables.shape[1]) | (block < 0) | (block >= blocks)
    for tokens, cache in ((key, key_cache), (value, value_cache)):
        found = cache[block.clamp(0, blocks - 1), position % block_size]
        tokens[: len(found)] = found.masked_fill_(is_missing.view(-1, 1, 1), 0)
