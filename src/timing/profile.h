// What the timing model predicts for one launch. Times are in core cycles from the start of the task.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "belay/launch_abi.h"
#include "belay/operand.h"
#include "chip/chip.h"
#include "machine/finding.h"
#include "machine/pipe.h"

namespace belay::timing {

using machine::kPipeCount;
using machine::Pipe;

// What a pipe stood still for. The first seven are flags from the pipe of that index.
enum class Cause : uint8_t { Barrier = kPipeCount, OtherCore, FullQueue };
inline constexpr size_t kCauseCount = kPipeCount + 3;

struct PipeUse {
    double busy = 0;  // at least one of its instructions has started and not finished
    double waits[kCauseCount] = {};
    uint64_t bytes = 0;
    uint64_t instructions = 0;
};

struct CoreProfile {
    device::CoreKind kind;
    uint32_t block;
    uint32_t subBlock;
    uint32_t slot = 0;  // the physical core, among those of its kind
    double start = 0;
    double end = 0;
    std::array<PipeUse, kPipeCount> pipes = {};
};

inline constexpr const char* kScalarCode = "scalar code";

// One call in the user's code, as far as it runs on one pipe. Sums are over all cores.
struct Call {
    machine::CallSite site;
    const char* api;
    const char* operation;
    device::CoreKind kind;
    Pipe pipe;
    bool isComposed = false;  // of Belay's own choice of instructions, where the vendor's library has its own
    std::vector<machine::CallSite> callers = {};  // as far as they were the same each time
    uint64_t count = 0;
    uint32_t cores = 0;  // that made it
    double busy = 0;
    double waited = 0;
    double lead = 0;            // of the scalar code that comes before it
    double conflictCycles = 0;  // of `busy`, those that UB's banks add
    // These two are on the critical path, and no sums over cores.
    double critical = 0;
    double criticalLead = 0;
    // Of copies from and to global memory.
    uint64_t bytes = 0;
    uint64_t bursts = 0;
    uint64_t misalignedBytes = 0;
    // The on-chip buffer of a copy, and whether one core used more than one.
    device::Owner buffer = {};
    bool alternates = false;
    bool meets = false;  // it waits for another core

    bool repeats() const { return count >= 2 * uint64_t{cores}; }
    bool hasOneBuffer() const {
        return pipe != Pipe::S && pipe != Pipe::V && pipe != Pipe::M && busy != 0 && repeats() && !alternates;
    }
};

// A part of an on-chip memory that the first block uses.
struct Buffer {
    device::CoreKind kind;
    Space space;
    uint64_t begin;
    uint64_t end;
    machine::CallSite site;  // where it was set aside, or else first used
    bool isSpare = false;    // a library call works in whatever is left
};

// A change to the kernel, and what a replay with it saves.
struct Remedy {
    enum class Kind : uint8_t {
        SecondBuffers,
        FlagsForBarriers,
        NoScalarWait,
        Prefetch,
        RunAhead,
        MoreBlocks,  // `amount` of them
        EvenShares,
        LargerTiles,  // by the factor `amount`
        LongerVectors,
        LongerBursts,
        AlignedRows,
        NoBankConflicts,
        KeepInL2,
        BypassL2,
        NoScalarCode,
    };

    Kind kind;
    uint32_t call = 0;
    uint32_t amount = 0;
    double saved = 0;

    // The replay leaves out what other code would have to do instead.
    bool isBound() const { return kind == Kind::NoScalarCode || kind == Kind::NoScalarWait || kind == Kind::KeepInL2; }
};

struct Traffic {
    uint64_t read = 0;  // by copy engines
    uint64_t written = 0;
    uint64_t fromHbm = 0;
    uint64_t toHbm = 0;
    uint64_t distinct = 0;  // the bytes of all lines that were touched
    double hbmBusy = 0;
};

struct Slice {
    double start;
    double end;
    uint32_t core;  // an index into Profile::cores
    uint32_t call;
    Pipe pipe;
    bool waits;
};

struct Arrow {
    struct End {
        double time;
        uint32_t core;
        Pipe pipe;
        uint32_t step = 0;  // of the path that led there
    };
    End from;
    End to;
};

struct Profile {
    std::string kernel;
    const chip::Soc* soc;
    device::KernelType type;
    uint32_t blocks;
    double clockMhz;
    double cycles = 0;
    std::vector<CoreProfile> cores = {};
    std::vector<Call> calls = {};
    Traffic traffic = {};
    // Multiplications and additions on the cube cores, lanes on the vector cores, and the cycles that they need at the
    // least.
    double cubeOperations = 0;
    double cubeCycles = 0;
    double vectorOperations = 0;
    double vectorCycles = 0;
    bool runsThreads = false;
    bool emulates = false;  // arithmetic on 64-bit elements, which the chip does in software

    std::vector<Buffer> buffers = {};   // by memory and address
    std::vector<Remedy> remedies = {};  // the best first

    std::vector<Slice> slices = {};
    std::vector<Arrow> arrows = {};
    uint64_t slicesLeftOut = 0;

    double microseconds(double someCycles) const { return someCycles / clockMhz; }
    // Of UB or L1.
    uint64_t bytesUsedOf(Space space) const {
        uint64_t used = 0;
        uint64_t end = 0;
        for (const Buffer& buffer : buffers) {
            if (buffer.space != space || buffer.isSpare || buffer.end <= end) continue;
            used += buffer.end - std::max(end, buffer.begin);
            end = buffer.end;
        }
        return used;
    }
};

// Bytes a cycle, for the whole chip. HBM has a clock of its own.
double hbmRateOf(const chip::Soc& soc, double clockMhz);
double l2RateOf(const chip::Soc& soc);

}  // namespace belay::timing
