"""The vendor's switches."""

from __future__ import annotations

import torch


class _Config:
    __slots__ = ("_allows",)

    def __init__(self) -> None:
        self._allows = True

    @property
    def allow_internal_format(self) -> bool:
        return self._allows

    @allow_internal_format.setter
    def allow_internal_format(self, allows: bool) -> None:
        self._allows = bool(allows)
        torch.ops.npu._allow_internal_format(self._allows)


config = _Config()


def set_compile_mode(jit_compile: bool = False) -> None:
    """It chooses how the vendor's stock operators are built. Here the CPU computes them either way."""


def is_jit_compile_false() -> bool:
    return True
