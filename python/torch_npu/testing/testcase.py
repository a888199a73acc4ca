"""unittest's TestCase, with comparisons of tensors."""

from __future__ import annotations

import os
import random
import unittest
from collections.abc import Sequence
from typing import Any

import torch

_SEED = 666


def run_tests() -> None:
    unittest.main()


def _is_array(value: Any) -> bool:
    return isinstance(value, torch.Tensor) or hasattr(value, "__array_interface__")


def _on_host(value: Any) -> torch.Tensor:
    return torch.as_tensor(value).detach().cpu()


class TestCase(unittest.TestCase):
    precision = 1e-5

    def __init__(self, method_name: str = "runTest") -> None:
        super().__init__(method_name)

    def setUp(self) -> None:
        seed = int(os.environ.get("SEED", _SEED))
        torch.manual_seed(seed)
        random.seed(seed)

    def assertRtolEqual(
        self,
        x: Any,
        y: Any,
        prec: float = 1e-4,
        prec16: float = 1e-3,
        auto_trans_dtype: bool = False,
        message: str | None = None,
    ) -> None:
        """The vendor's rule: it fails when more than the share `prec` is beyond it both absolutely and relatively."""
        if isinstance(x, Sequence) and isinstance(y, Sequence):
            super().assertEqual(len(x), len(y), message)
            for pair in zip(x, y):
                self.assertRtolEqual(pair[0], pair[1], prec, prec16, auto_trans_dtype, message)
            return
        ours, theirs = _on_host(x), _on_host(y)
        if auto_trans_dtype or not (_is_array(x) and _is_array(y)):
            ours = ours.to(theirs.dtype)
        super().assertEqual((ours.shape, ours.dtype), (theirs.shape, theirs.dtype), message)
        if ours.dtype == torch.bool:
            return self.assertTrue(torch.equal(ours, theirs), message)
        if ours.dtype == torch.bfloat16:
            return self.assertTrue(torch.allclose(ours, theirs, rtol=prec16, atol=prec16), message)
        limit = prec16 if ours.dtype == torch.float16 else prec
        ours, theirs = ours.double(), theirs.double()
        self.assertTrue(torch.equal(ours.isnan(), theirs.isnan()), message or "the NaNs are in other places")
        error = (ours - theirs).abs().masked_fill((ours == theirs) | ours.isnan(), 0)
        relative = error / torch.maximum(ours.abs(), theirs.abs()).nan_to_num(1).clamp(min=1e-300)
        beyond = min(int((error > limit).sum()), int((relative > limit).sum()))
        if beyond > ours.numel() * limit:
            self.fail(message or f"{beyond} of {ours.numel()} values differ by more than {limit}")

    def assertEqual(self, x: Any, y: Any, prec: Any = None, message: str = "", **options: Any) -> None:  # type: ignore[override]
        """Numbers and tensors may differ by `prec`."""
        if isinstance(prec, str):
            prec, message = None, prec
        if _is_array(x) or _is_array(y) or isinstance(x, float) or isinstance(y, float):
            ours, theirs = (
                _on_host(each if _is_array(each) else torch.tensor(each, dtype=torch.float64)) for each in (x, y)
            )
            limit = self.precision if prec is None else prec
            same_type = bool(options.get("exact_dtype"))
            torch.testing.assert_close(
                ours, theirs, rtol=0, atol=limit, equal_nan=True, check_dtype=same_type, msg=message or None
            )
        elif isinstance(x, (list, tuple)) and isinstance(y, (list, tuple)):
            super().assertEqual(len(x), len(y), message or None)
            for pair in zip(x, y):
                self.assertEqual(pair[0], pair[1], prec, message, **options)
        else:
            super().assertEqual(x, y, message or options.get("msg"))
