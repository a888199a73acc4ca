// A profile as people read it: by pipe and by source line, with advice. Times are in microseconds.
#pragma once

#include "report/source_location.h"
#include "timing/profile.h"

namespace belay::report {

using timing::Pipe;

// One pipe of one kind of core. Times are means over the cores that the launch uses.
struct PipeSummary {
    device::CoreKind kind;
    Pipe pipe;
    double busy = 0;
    double busiest = 0;  // on the core where it is
    double waits[timing::kCauseCount] = {};
};

struct LineSummary {
    SourceLocation location;  // without a file for code inside a library
    std::string api;
    device::CoreKind kind;
    Pipe pipe;
    std::vector<SourceLocation> callers;  // the nearest first
    bool isEstimate;                      // the instructions are Belay's own choice
    uint64_t count = 0;
    double busy = 0;
    double waited = 0;
    double critical = 0;
};

// Where the time on the chip is likely to lie, going by kernels of that kind.
struct Range {
    const char* kind;
    double low;
    double high;
};

struct Summary {
    explicit Summary(const timing::Profile& predicted);

    const PipeSummary* find(device::CoreKind kind, Pipe pipe) const;
    uint32_t coresOf(device::CoreKind kind) const { return cores[static_cast<size_t>(kind)]; }
    // A sum over all cores of that kind, as a mean time.
    double meanTime(double cycles, device::CoreKind kind) const { return profile.microseconds(cycles) / coresOf(kind); }
    // Of the chip's sustained bandwidth, over the whole task.
    double hbmShare() const;
    double teraOperationsPerSecond(device::CoreKind kind) const;

    const timing::Profile& profile;
    double time;
    Range range = {};
    uint32_t cores[2] = {};
    std::vector<PipeSummary> pipes;  // those that did anything
    PipeSummary bound = {};          // the busiest
    std::vector<LineSummary> lines;  // by their time on the critical path
    std::vector<uint32_t> lineOfCall;
    std::vector<std::string> advice;
    std::vector<std::string> caveats;  // why the prediction may be poor
};

const char* nameOf(device::CoreKind kind);
// Such as "MTE2 of the vector cores".
std::string nameOf(const PipeSummary& pipe);
// To follow "waits for".
std::string nameOfCause(size_t cause);
// Such as "add.asc:21".
std::string placeOf(const SourceLocation& location);
SourceLocation locationOf(machine::CallSite site);

// With three or four digits, and a unit.
std::string formatTime(double microseconds);
std::string formatBytes(double bytes);

}  // namespace belay::report
