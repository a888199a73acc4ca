"""Each device's default generator."""

from __future__ import annotations

from typing import Any

import torch

from .devices import device_count, index_of


def _generator(device: Any = None) -> torch.Generator:
    return torch.ops.npu._default_generator(index_of(device))


def manual_seed(seed: int) -> None:
    _generator().manual_seed(int(seed))


def manual_seed_all(seed: int) -> None:
    for index in range(device_count()):
        _generator(index).manual_seed(int(seed))


def seed() -> None:
    _generator().seed()


def seed_all() -> None:
    manual_seed_all(_generator().seed())


def initial_seed() -> int:
    return int(_generator().initial_seed())


def get_rng_state(device: Any = None) -> torch.Tensor:
    return _generator(device).get_state()


def set_rng_state(new_state: torch.Tensor, device: Any = None) -> None:
    _generator(device).set_state(new_state)
