"""What Belay raises."""

from __future__ import annotations

from typing import Any


class CompileError(RuntimeError):
    """A source does not build. The text is the compiler's."""


class KernelError(RuntimeError):
    """A launch had a fault or an error. `findings` have the fields of the findings file, and `text`."""

    def __init__(self, findings: list[dict[str, Any]]) -> None:
        super().__init__(findings)
        self.findings = findings

    def __str__(self) -> str:
        return "".join(finding["text"] for finding in self.findings).rstrip()
