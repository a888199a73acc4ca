"""The vendor's compiler of graphs comes with its torch_npu, so scripts import it even when they do not use it.

Here it can be imported and configured. Compiling is refused: running the graph eagerly would pass operators that the
vendor's compiler cannot convert.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn

from .configs.compiler_config import CompilerConfig
from .core.utils import logger

__all__ = ["CompilerConfig", "get_npu_backend", "logger"]


def get_npu_backend(*, compiler_config: CompilerConfig | None = None, **options: Any) -> Callable[..., NoReturn]:
    def refuse(graph: Any, inputs: Any) -> NoReturn:
        raise NotImplementedError("Belay has no torchair compiler; run the model eagerly, or in a torch.npu.graph")

    return refuse


def __getattr__(name: str) -> Any:
    raise AttributeError(f"Belay has no torchair.{name}")
