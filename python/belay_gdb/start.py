"""What gdb sources, whether `belay gdb` or an editor has started it."""

import os
import sys

import gdb


def _start() -> None:
    folder = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    sys.dont_write_bytecode = True
    sys.path.append(folder)
    from belay_gdb import commands, printers

    gdb.execute("set breakpoint pending on")
    printers.register()
    commands.register()
    headers = os.path.realpath(os.path.join(folder, "../../../include"))
    for setting in (
        "set environment BELAY_DEBUGGER 1",
        # One core then runs at a time, so stepping stays with it.
        "set environment BELAY_THREADS 1",
        "set print thread-events off",
        "handle SIGURG nostop noprint pass",
        r"skip -rfunction ^(belay|std)::",
        # A copy of a struct may call the C library, whose lines gdb has on some systems.
        "skip -rfunction ^_*mem(cpy|move|set)",
    ):
        gdb.execute(setting, to_string=True)
    for inner, _, _ in os.walk(os.path.join(headers, "belay")):
        gdb.execute(f"skip -gfile '{inner}/*'", to_string=True)


_start()
