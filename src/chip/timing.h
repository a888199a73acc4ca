// How fast each architecture is. Times are in core cycles and rates in bytes a cycle, unless a name says otherwise.
#pragma once

#include <span>
#include <string_view>

#include "belay/element_type.h"
#include "chip/chip.h"

namespace belay::chip {

enum class Basis : uint8_t {
    Documented,  // the vendor publishes it
    Fitted,      // chosen so that the model gives published measurements
    Assumed,     // nothing published settles it
};

struct Figure {
    double value;
    Basis basis;
    const char* source;

    constexpr operator double() const { return value; }
};

// An instruction holds its pipe for bytes / rate, and its result is there `latency` later.
struct Path {
    Figure rate;
    Figure latency;
};

struct LaunchTiming {
    Figure overhead;       // from the task's start to the first block's
    Figure blockInterval;  // between the starts of two blocks
    Figure blockStart;     // of the scalar unit, before a block's first instruction
    Figure mixedStart;     // added for a task of both kinds of core
};

struct ScalarTiming {
    Figure simple;  // each of these five is for one instruction of that instrumentation::ScalarClass
    Figure product;
    Figure division;
    Figure branch;
    Figure call;
    Figure fetch;       // of the code around a call of the API, when a core first comes to it
    Figure issue;       // for each instruction handed to a pipe
    Figure access;      // a read or write of UB, or of a cached line
    Figure matmulStep;  // the Matmul library's bookkeeping for each Mmad
    Figure queueDepth;  // instructions that may wait for one pipe
    Figure flagLatency;
    Figure crossCoreLatency;
};

struct VectorTiming {
    Figure overhead;  // for which each instruction holds the pipe beyond its repeats
    Figure latency;
    Figure bankGroups;
    Figure readWriteConflict;  // added to a repeat that writes the bank that it reads
    Figure dualIssue;          // arithmetic instructions that can start together
};

// Inside a vector function.
struct RegisterTiming {
    Figure window;  // instructions in flight
    Figure load;    // cycles of UB's ports for 256 bytes
    Figure store;
    Figure loadLatency;
    Figure forwarding;  // until a dependent instruction can start, for each cycle that the first takes
};

struct CubeTiming {
    Figure overhead;
    Figure latency;
    Figure floatCycles;  // for one product of fractals; other types and HF32 take one
    Path toL0A;
    Path toL0B;
    Path toScales;
    Path toBias;
    Path toFixpipeBuffer;
    Path betweenUbAndL1;
    Figure transposeLatency;
    Figure convolutionLatency;
    Figure sparseLatency;
    Path fixpipe;  // the rate counts bytes written
    Figure fixpipeElements;
};

struct MemoryTiming {
    Figure readRate;  // of one core
    Figure writeRate;
    Figure burst;  // added for each run of contiguous bytes
    Figure hbmLatency;
    Figure l2Latency;
    Figure intoL1Latency;  // added for a copy to the cube core
    Figure writeLatency;
    Figure linesInFlight;  // requests that one core's copy engine can have outstanding
    Figure shortestCopy;
    Figure hbmOverHint;  // the chip's bandwidth over Soc::hbmRateHint times its cube cores
    Figure l2OverHint;
    Figure l2Usable;         // the share of L2 that a sweep can keep
    Figure writeBackCost;    // of an evicted byte, against one read
    Figure writeBackStart;   // for what each copy wrote, at most as much again
    Figure shortBurstShare;  // of HBM's bandwidth, that uncached bursts below a line reach
    Figure misalignedShare;
    Figure preferredAlignment;
    Figure misalignedNzRate;  // of one core's ND to NZ copy, whose rows start inside a block
    Figure offLineNzRate;     // the same for rows that start on a block, but off the preferred alignment
    Figure sameLineIntoUb;    // cycles for each request while cores read one uncached line together
    Figure sameLineIntoL1;
    Figure raggedRow;     // added for each row that Fixpipe writes off the boundaries of blocks
    Figure atomicCost;    // of L2's bandwidth, against a plain write
    Figure scalarAtomic;  // for which it holds its line
};

struct Timing {
    LaunchTiming launch;
    ScalarTiming scalar;
    VectorTiming vector;
    RegisterTiming registers;
    CubeTiming cube;
    MemoryTiming memory;
};

inline constexpr uint32_t kL2LineBytes = 512;

const Timing& timingOf(Arch arch);

// Instructions of one class cost the same on every architecture's table.
enum class CostClass : uint8_t {
    // On the vector unit.
    Simple,
    Arithmetic,  // some chips take longer over integers
    Double,      // two passes, as for a long product
    MultiplyAdd,
    Reciprocal,
    Elementary,
    Division,
    Shuffle,
    BlockReduction,
    RepeatReduction,
    Compaction,
    Expansion,
    Gather,
    BlockGather,
    Histogram,
    Sort,
    RadixSort,
    Random,
    // On the other pipes. A move's rate follows from the memories at its ends.
    Move,
    MoveToNz,
    TransposingLoad,
    ConvolutionLoad,
    SparseLoad,
    Product,
    Hf32Product,
    Scalar,
    Ordering,
};

// What one repeat of 256 bytes takes, for elements of up to 16 bits and for wider ones.
struct VectorRate {
    double narrow = 1;
    double wide = 1;
    double extraLatency = 0;
    bool pairs = true;      // whether two can start together, where VectorTiming::dualIssue allows
    double onIntegers = 1;  // how many times as long it takes
    // For 64-bit elements, which are worked on in software as a register of low halves and one of high halves.
    double emulated = 8;

    double cyclesFor(ElementType type) const {
        if (bitsOf(type) > 32) return emulated;
        return (bitsOf(type) > 16 ? wide : narrow) * (type <= ElementType::Uint64 ? onIntegers : 1);
    }
};

VectorRate vectorRateOf(Arch arch, CostClass cost);

}  // namespace belay::chip
