"""No setting can change a result, since nothing is compiled."""

from __future__ import annotations


class CompilerConfig:
    """Takes any setting, in any group such as `debug.graph_dump`."""

    def __getattr__(self, name: str) -> CompilerConfig:
        if name.startswith("_"):
            raise AttributeError(name)
        setattr(self, name, group := CompilerConfig())
        return group
