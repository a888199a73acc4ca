"""belay cores, belay core, belay break and belay catch."""

from __future__ import annotations

import re
from typing import Any

import gdb

from . import cores


def _show_users_line() -> None:
    frame = cores.users_frame()
    if frame is not None:
        frame.select()
        gdb.execute("frame")


def _place(core: cores.Core) -> str:
    if core.state in (cores.NOT_STARTED, cores.ENDED):
        return "not started" if core.state == cores.NOT_STARTED else "ended"
    cores.visitor.visit(core)
    frame = cores.users_frame()
    if frame is None:
        return "at its end"
    return f"{frame.find_sal().symtab.filename}:{frame.find_sal().line}"


class Belay(gdb.Command):
    """Commands for the cores of Belay's virtual NPU."""

    def __init__(self) -> None:
        super().__init__("belay", gdb.COMMAND_USER, gdb.COMPLETE_COMMAND, True)


class ListCores(gdb.Command):
    """List the cores that have a block, with where each stands and what it waits for."""

    def __init__(self) -> None:
        super().__init__("belay cores", gdb.COMMAND_USER)

    def invoke(self, argument: str, from_tty: bool) -> None:
        listed = cores.all_cores()
        if not listed:
            raise gdb.GdbError("No kernel is running.")
        shown, visited = cores.current(), cores.visitor.visited
        thread, level = gdb.selected_thread(), gdb.selected_frame().level()
        try:
            for core in listed:
                state = "runs" if core.state == cores.RUNNING else core.waits
                mark = "*" if core == shown else " "
                print(
                    f"{mark} {core.name:<10}{core.kernel} block {core.block} of {core.blocks}  {_place(core)}  {state}".rstrip()
                )
        finally:
            thread.switch()
            cores.visitor.visit(visited)
            gdb.execute(f"select-frame {level}")


class SwitchCore(gdb.Command):
    """Look at another core, as in `belay core vector3`. Its stack, variables and tensors show until the program goes on."""

    def __init__(self) -> None:
        super().__init__("belay core", gdb.COMMAND_USER)

    def complete(self, text: str, word: str | None) -> list[str]:
        return [core.name for core in cores.all_cores() if core.name.startswith(text)]

    def invoke(self, argument: str, from_tty: bool) -> None:
        started = [core for core in cores.all_cores() if core.state in (cores.RUNNING, cores.SUSPENDED)]
        named = [core for core in started if core.name == argument.strip()]
        if not named:
            names = ", ".join(core.name for core in started) or "none"
            raise gdb.GdbError(
                f"The cores that have started and not ended are: {names}. To reach a later one, use `belay break`."
            )
        cores.visitor.visit(named[0])
        _show_users_line()


class OnCore(gdb.Breakpoint):
    def __init__(self, location: str, block: int | None, core: str | None) -> None:
        super().__init__(location)
        self._block = block
        self._core = core

    def stop(self) -> bool:
        core = cores.current()
        return core is not None and self._block in (None, core.block) and self._core in (None, core.name)


class Break(gdb.Command):
    """Stop in device code: belay break KERNEL|FILE:LINE [block N | core NAME]."""

    def __init__(self) -> None:
        super().__init__("belay break", gdb.COMMAND_BREAKPOINTS, gdb.COMPLETE_LOCATION)

    def invoke(self, argument: str, from_tty: bool) -> None:
        found = re.fullmatch(r"(.+?)(?:\s+block\s+(\d+)|\s+core\s+(\w+))?", argument.strip())
        if found is None:
            raise gdb.GdbError("Name a kernel or a line, as in `belay break add block 3`.")
        OnCore(found[1], None if found[2] is None else int(found[2]), found[3])


class Catch(gdb.Command):
    """Stop at each new finding, which is the default, or with `belay catch off` at none."""

    def __init__(self) -> None:
        super().__init__("belay catch", gdb.COMMAND_BREAKPOINTS)
        self._breakpoint = gdb.Breakpoint("belayOnFinding", internal=True)
        self._breakpoint.silent = True
        gdb.events.stop.connect(self._on_stop)

    def invoke(self, argument: str, from_tty: bool) -> None:
        if argument.strip() not in ("", "on", "off"):
            raise gdb.GdbError("Say `belay catch on` or `belay catch off`.")
        self._breakpoint.enabled = argument.strip() != "off"

    def _on_stop(self, event: Any) -> None:
        if self._breakpoint not in getattr(event, "breakpoints", ()):
            return
        core = cores.current()
        print(
            f"Finding{'' if core is None else ' on ' + core.name}: {cores.text_at(cores.exported_word('belayFindingText'))}"
        )
        _show_users_line()


class Block(gdb.Function):
    """$block() is the block of the current core, or -1 in host code."""

    def __init__(self) -> None:
        super().__init__("block")

    def invoke(self) -> int:
        core = cores.current()
        return -1 if core is None else core.block


def register() -> None:
    for each in (Belay, ListCores, SwitchCore, Break, Catch, Block):
        each()
    gdb.events.cont.connect(lambda event: cores.visitor.visit(None))
    gdb.unwinder.register_unwinder(None, cores.visitor, replace=True)
