"""What the timing model predicts for one launch."""

from __future__ import annotations

from typing import Any


class Profile:
    """Times are in microseconds. `summary` is the launch's entry of summary.json, and `str` gives the report."""

    def __init__(self, summary: dict[str, Any]) -> None:
        self.summary = summary
        self.kernel: str = summary["kernel"]
        self.soc: str = summary["soc"]
        self.microseconds: float = summary["microseconds"]
        self.bound: str = summary["bound"]
        self.advice: list[str] = summary["advice"]

    def __str__(self) -> str:
        return str(self.summary["text"]).rstrip()

    def __repr__(self) -> str:
        return f"<Profile of {self.kernel} on {self.soc}: {self.microseconds:.4g} us>"
