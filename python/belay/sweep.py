"""One profile for each choice of a source's macros."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from .errors import CompileError, KernelError
from .module import Module, load
from .profile import Profile


class Point(NamedTuple):
    defines: dict[str, Any]
    profile: Profile | None
    error: CompileError | KernelError | None

    @property
    def microseconds(self) -> float | None:
        return None if self.profile is None else self.profile.microseconds

    def outcome(self) -> str:
        if self.profile is not None:
            return f"{self.profile.microseconds:.4g} us"
        if isinstance(self.error, KernelError):
            return str(self.error.findings[0]["message"])
        return next((line for line in str(self.error).splitlines() if "error" in line), "does not build")


class Sweep(list[Point]):
    """The points in the order tried. `str` gives a table."""

    @property
    def best(self) -> Point:
        timed = [point for point in self if point.profile is not None]
        if not timed:
            raise RuntimeError(f"no point of the sweep ran:\n{self}")
        return min(timed, key=lambda point: point.microseconds or 0)

    def __str__(self) -> str:
        labels = [" ".join(f"{name}={value}" for name, value in point.defines.items()) for point in self]
        width = max(map(len, labels), default=0)
        return "\n".join(f"{label:<{width}}  {point.outcome()}" for label, point in zip(labels, self))


def sweep(
    path: str | os.PathLike[str],
    choices: Mapping[str, Iterable[Any]],
    measure: Callable[[Module], Profile],
    soc: str | None = None,
    defines: Mapping[str, Any] | None = None,
    flags: Sequence[str] = (),
) -> Sweep:
    """Loads the source with each combination of `choices`, and has `measure` profile it.

    A point that does not build, or whose launch fails, keeps its error and does not end the sweep.
    """
    points = Sweep()
    for values in itertools.product(*choices.values()):
        chosen = dict(zip(choices, values))
        try:
            profile = measure(load(path, soc, {**(defines or {}), **chosen}, flags))
        except (CompileError, KernelError) as error:
            points.append(Point(chosen, None, error))
            continue
        if not isinstance(profile, Profile):
            raise TypeError("measure must return what a launch's profile(...) gives")
        points.append(Point(chosen, profile, None))
    return points
