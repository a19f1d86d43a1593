"""The fused cells that LSTM and GRU use on CUDA, out of operators that autograd can follow."""

from typing import Any

import torch

from redlab.hosts.torch.tensor_operands import Tensor


def _plus(gates: Tensor, bias: Tensor | None) -> Tensor:
    return gates if bias is None else gates + bias


def _lstm(
    from_input: Tensor, from_hidden: Tensor, cell: Tensor, bias: Any = None, hidden_bias: Any = None
) -> tuple[Tensor, Tensor, Tensor]:
    gates = _plus(from_input, bias) + _plus(from_hidden, hidden_bias)
    admit, keep, candidate, emit = gates.chunk(4, 1)
    cell = keep.sigmoid() * cell + admit.sigmoid() * candidate.tanh()
    return emit.sigmoid() * cell.tanh(), cell, gates


def _gru(
    from_input: Tensor,
    from_hidden: Tensor,
    hidden: Tensor,
    bias: Any = None,
    hidden_bias: Any = None,
) -> tuple[Tensor, Tensor]:
    reset, update, new = _plus(from_input, bias).chunk(3, 1)
    hidden_reset, hidden_update, hidden_new = _plus(from_hidden, hidden_bias).chunk(3, 1)
    candidate = torch.tanh(new + torch.sigmoid(reset + hidden_reset) * hidden_new)
    return candidate + torch.sigmoid(update + hidden_update) * (hidden - candidate), candidate


# The last result of each stands for the workspace of CUDA's backward kernel, which nothing reads.
CELLS = {"_thnn_fused_lstm_cell": _lstm, "_thnn_fused_gru_cell": _gru}
