"""Finds Belay's command and library, and builds with them."""

from __future__ import annotations

import functools
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from .errors import CompileError


def _candidates() -> Iterator[Path]:
    package = Path(__file__).resolve().parent
    # PREFIX/lib/belay/python/belay
    yield package.parent.parent.parent.parent
    if command := shutil.which("belay"):
        yield Path(command).resolve().parent.parent
    # A checkout, whether pip has linked this package to it or copied it from there.
    yield package.parent.parent / "build"
    for record in package.parent.glob("belay-*.dist-info/direct_url.json"):
        from urllib.parse import unquote, urlparse

        origin = urlparse(json.loads(record.read_text())["url"])
        if origin.scheme == "file":
            yield Path(unquote(origin.path)) / "build"


@functools.cache
def prefix() -> Path:
    for folder in _candidates():
        if (folder / "lib/libbelay.so.0").exists() and (folder / "bin/belay").exists():
            return folder
    raise RuntimeError(
        "this package needs Belay's toolchain: install it, or run `make demo` in a checkout, and put `belay` on PATH"
    )


def run_step(words: Sequence[str], folder: Path | None = None, given: bytes = b"") -> str:
    """Runs `belay package`, and returns what it prints."""
    command = [str(prefix() / "bin/belay"), "package", *words]
    result = subprocess.run(command, cwd=folder, input=given, capture_output=True, check=False)
    messages = result.stderr.decode(errors="replace")
    if result.returncode != 0:
        raise CompileError(messages.rstrip())
    sys.stderr.write(messages)
    return os.fsdecode(result.stdout)
