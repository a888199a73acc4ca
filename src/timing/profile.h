// What the timing model predicts for one launch. Times are in core cycles from the start of the task.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "belay/launch_abi.h"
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

// One call in the user's code, as far as it runs on one pipe. Sums are over all cores.
struct Call {
    machine::CallSite site;
    const char* api;
    const char* operation;
    device::CoreKind kind;
    Pipe pipe;
    uint64_t count = 0;
    double busy = 0;
    double waited = 0;
    double conflictCycles = 0;  // of `busy`, those that UB's banks add
    // Of copies from and to global memory.
    uint64_t bytes = 0;
    uint64_t bursts = 0;
    uint64_t misalignedBytes = 0;
    // The on-chip buffer of such a copy: where it was set aside, and whether one core used more than one.
    machine::CallSite bufferSite = 0;
    bool bufferIsQueued = false;
    bool alternates = false;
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
    };
    End from;
    End to;
};

struct Profile {
    std::string kernel;
    const chip::Soc* soc;
    device::KernelType type;
    uint32_t blocks;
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
    bool polls = false;     // cores signal through global memory, which the model cannot follow
    bool emulates = false;  // arithmetic on 64-bit elements, which the chip does in software

    std::vector<Slice> slices = {};
    std::vector<Arrow> arrows = {};
    uint64_t slicesLeftOut = 0;

    double microseconds(double someCycles) const { return someCycles / soc->clockMhz; }
};

// Bytes a cycle, for the whole chip.
double hbmRateOf(const chip::Soc& soc);
double l2RateOf(const chip::Soc& soc);

}  // namespace belay::timing
