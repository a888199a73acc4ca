// A tape in a form that is easy to change.
#pragma once

#include <span>

#include "timing/tape.h"

namespace belay::timing {

// Its call is the profile's, and its flag is that of flagCode.
struct Entry {
    Op op;
    std::vector<Transfer> transfers = {};

    bool isWork() const { return op.pipe != Pipe::S && (op.kind == Op::Kind::Work || op.kind == Op::Kind::Transfer); }
    bool isFlag() const { return op.kind == Op::Kind::SetFlag || op.kind == Op::Kind::WaitFlag; }
    bool isScalarWait() const { return op.kind == Op::Kind::WaitFlag && op.pipe == Pipe::S; }
};

struct Draft {
    device::CoreKind kind;
    device::CorePlace place;
    std::vector<Entry> entries = {};
};

// An `id` past the chip's is a flag that no program can disturb.
uint16_t flagCode(Pipe source, Pipe destination, uint32_t id);
machine::Flag flagOf(uint16_t code);
inline constexpr uint32_t kMostFlagIds = 256;

// Of the tape's first ops.
Draft draftOf(const Tape& tape, size_t ops);
std::unique_ptr<Tape> tapeOf(const Draft& draft);

inline constexpr size_t kNoPartner = SIZE_MAX;
// For each wait its set, and the reverse. The same for signals within the core.
std::vector<size_t> partnersIn(std::span<const Entry> entries);

// Where each turn of the kernel's outer loop starts, and then the end. The first turn has all that comes before it.
std::vector<size_t> turnsOf(std::span<const Entry> entries);

// Copies the entries, without the ordering that reaches past them.
void appendWhole(std::span<const Entry> entries, std::vector<Entry>& to);

}  // namespace belay::timing
