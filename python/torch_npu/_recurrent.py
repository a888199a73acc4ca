"""The cells of LSTM and GRU. PyTorch expects every accelerator to have them, and has none for the CPU."""

from __future__ import annotations

import torch


def _with_bias(gates: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    return gates if bias is None else gates + bias


def _lstm_cell(
    from_input: torch.Tensor,
    from_hidden: torch.Tensor,
    cell: torch.Tensor,
    input_bias: torch.Tensor | None = None,
    hidden_bias: torch.Tensor | None = None,
) -> tuple[torch.Tensor, ...]:
    gates = _with_bias(from_input, input_bias) + _with_bias(from_hidden, hidden_bias)
    enter, forget, candidate, leave = gates.chunk(4, 1)
    cell = forget.sigmoid() * cell + enter.sigmoid() * candidate.tanh()
    return leave.sigmoid() * cell.tanh(), cell, gates


def _gru_cell(
    from_input: torch.Tensor,
    from_hidden: torch.Tensor,
    hidden: torch.Tensor,
    input_bias: torch.Tensor | None = None,
    hidden_bias: torch.Tensor | None = None,
) -> tuple[torch.Tensor, ...]:
    ours = _with_bias(from_input, input_bias).chunk(3, 1)
    theirs = _with_bias(from_hidden, hidden_bias).chunk(3, 1)
    reset, update = ((ours[gate] + theirs[gate]).sigmoid() for gate in range(2))
    candidate = (ours[2] + reset * theirs[2]).tanh()
    return candidate + update * (hidden - candidate), candidate


def register() -> torch.library.Library:
    """The registrations last as long as the result. Autograd follows the steps of each cell."""
    library = torch.library.Library("aten", "IMPL")
    for key in ("AutogradPrivateUse1", "PrivateUse1"):
        library.impl("_thnn_fused_lstm_cell", _lstm_cell, key)
        library.impl("_thnn_fused_gru_cell", _gru_cell, key)
    return library
