"""The cores of the running launches, as src/machine/debugger.h lays them out."""

from __future__ import annotations

import struct
from typing import Any, NamedTuple

import gdb
import gdb.unwinder

NOT_STARTED, RUNNING, SUSPENDED, ENDED = range(4)
_SPACES = 10
# Where mcontext_t has the registers that a call keeps, in words.
_REGISTERS = {
    "i386:x86-64": {"r12": 4, "r13": 5, "r14": 6, "r15": 7, "rbp": 10, "rbx": 11, "rsp": 15, "rip": 16},
    "aarch64": {**{f"x{number}": number + 1 for number in range(19, 31)}, "sp": 32, "pc": 33},
}


def words_at(address: int, count: int) -> tuple[int, ...]:
    return struct.unpack(f"{count}Q", gdb.selected_inferior().read_memory(address, 8 * count))


def text_at(address: int) -> str:
    return str(gdb.Value(address).cast(gdb.lookup_type("char").pointer()).string("utf-8", "replace"))


def exported_word(name: str) -> int:
    return words_at(int(gdb.parse_and_eval(f"(unsigned long)&{name}")), 1)[0]


class Core(NamedTuple):
    name: str
    kernel: str
    block: int
    blocks: int
    state: int
    thread: int
    waits: str
    registers: int
    bases: tuple[int, ...]
    capacities: tuple[int, ...]


def all_cores() -> list[Core]:
    try:
        address = exported_word("belayFirstCore")
    except gdb.error:
        return []
    found = []
    while address != 0:
        address, name, kernel, block, blocks, state, thread, waits, registers, *rest = words_at(
            address, 9 + 2 * _SPACES
        )
        memories = tuple(rest[:_SPACES]), tuple(rest[_SPACES:])
        found.append(
            Core(text_at(name), text_at(kernel), block, blocks, state, thread, text_at(waits), registers, *memories)
        )
    return found[::-1]


class _FrameId(NamedTuple):
    sp: Any
    pc: Any


class Visitor(gdb.unwinder.Unwinder):
    """Shows a suspended core's stack as if it had called the innermost frame. No register is changed."""

    def __init__(self) -> None:
        super().__init__("belay")
        self.visited: Core | None = None

    def __call__(self, frame: Any) -> Any:
        if self.visited is None or frame.level() != 0:
            return None
        # gdb takes a stack for corrupt if a caller lies below its callee.
        caller = frame.create_unwind_info(
            _FrameId(gdb.Value(1).cast(frame.read_register("sp").type), frame.read_register("pc"))
        )
        for name, index in _REGISTERS[frame.architecture().name()].items():
            word = words_at(self.visited.registers + 8 * index, 1)[0]
            caller.add_saved_register(name, gdb.Value(word).cast(frame.read_register(name).type))
        return caller

    def visit(self, core: Core | None) -> None:
        if core is not None and core.state == RUNNING:
            next(each for each in gdb.selected_inferior().threads() if each.ptid[1] == core.thread).switch()
            core = None
        if core != self.visited:
            self.visited = core
            gdb.invalidate_cached_frames()


visitor = Visitor()


def current() -> Core | None:
    thread = gdb.selected_thread()
    if visitor.visited is not None or thread is None:
        return visitor.visited
    return next((core for core in all_cores() if core.state == RUNNING and core.thread == thread.ptid[1]), None)


def users_frame() -> Any:
    """The innermost one that has a line outside Belay's headers, or None."""
    frame = gdb.newest_frame()
    while frame is not None and visitor.visited is not None and frame.type() == gdb.INLINE_FRAME:
        frame = frame.older()
    if visitor.visited is not None:
        frame = frame.older()
    while frame is not None:
        table = frame.find_sal().symtab
        library = gdb.solib_name(frame.pc()) or ""
        if table is not None and _is_users(table.fullname(), library):
            return frame
        frame = frame.older()
    return None


def _is_users(path: str, library: str) -> bool:
    return "/include/belay/" not in path and not path.startswith("/usr/include/") and "libbelay" not in library
