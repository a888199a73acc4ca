// Sources are in the vendor's asc-devkit. A fitted figure names the sample whose published times it reproduces.
#include "chip/timing.h"

namespace belay::chip {
namespace {

constexpr Figure documented(double value, const char* source) { return {value, Basis::Documented, source}; }
constexpr Figure fitted(double value, const char* source) { return {value, Basis::Fitted, source}; }
constexpr Figure assumed(double value, const char* reason) { return {value, Basis::Assumed, reason}; }

constexpr const char* kAll = "all published task times";
constexpr const char* kAdd = "add_high_performance";
constexpr const char* kMatmul = "matmul_high_performance";
constexpr const char* kDataCopy = "data_copy";
constexpr const char* kBanks = "the bank_conflict samples";
constexpr const char* kEmptyKernels = "the times of empty kernels on 1 to 1024 blocks of dav-3510";
constexpr const char* kLoadPerf = "tests/perf/load_data_perf";
constexpr const char* kFixpipePerf = "tests/perf/fixpipe_perf";
constexpr const char* kCubeTables = "the reference's summary of cube performance";
constexpr const char* kRegisterTables = "the reference's summary of register-level performance";
constexpr const char* kGuide = "the guide's chapters on the architecture and on optimisation";
constexpr const char* kPlatform = "the platform files";
constexpr const char* kUnpublished = "not published";

constexpr Path loadPath(double rate, double latency) {
    return {documented(rate, kLoadPerf), documented(latency, kLoadPerf)};
}

constexpr RegisterTiming kRegisters = {.window = documented(64, kGuide),
                                       .load = documented(0.5, kRegisterTables),
                                       .store = documented(1, kRegisterTables),
                                       .loadLatency = assumed(6, kUnpublished),
                                       .forwarding = fitted(3, kBanks)};

constexpr ScalarTiming kScalarUnit = {.simple = fitted(0.46, kAll),
                                      .product = assumed(2, kUnpublished),
                                      .division = assumed(12, kUnpublished),
                                      .branch = fitted(1.1, kAll),
                                      .call = fitted(1.5, kAll),
                                      .fetch = fitted(76, kAll),
                                      .issue = fitted(1.43, kAll),
                                      .access = fitted(8.5, kAll),
                                      .matmulStep = fitted(350, kAll),
                                      .queueDepth = assumed(64, kUnpublished),
                                      .flagLatency = assumed(4, kUnpublished),
                                      .crossCoreLatency = assumed(200, "a trip to L2")};

constexpr PerArch<Timing> kTimings = {
    {.launch = {.overhead = fitted(1000, kMatmul),
                .blockInterval = assumed(23, "as on dav-3510"),
                .blockStart = assumed(850, "as on dav-3510"),
                .mixedStart = fitted(22000, kAll)},
     .scalar = kScalarUnit,
     .vector = {.overhead = assumed(2, kUnpublished),
                .latency = fitted(20, kBanks),
                .bankGroups = documented(16, kBanks),
                .readWriteConflict = fitted(0.77, kBanks),
                .dualIssue = documented(1, kGuide)},
     .registers = kRegisters,
     .cube = {.overhead = fitted(9, kMatmul),
              .latency = fitted(53, kMatmul),
              .floatCycles = documented(2, kCubeTables),
              .toL0A = loadPath(256, 28),
              .toL0B = loadPath(128, 28),
              .toScales = loadPath(32, 30),
              .toBias = loadPath(32, 20),
              .toFixpipeBuffer = loadPath(32, 20),
              .betweenUbAndL1 = {assumed(64, "as from UB to L2"), assumed(400, "a trip through L2")},
              .transposeLatency = documented(28, kLoadPerf),
              .convolutionLatency = documented(50, kLoadPerf),
              .sparseLatency = documented(30, kLoadPerf),
              .fixpipe = {documented(128, kFixpipePerf), documented(20, kFixpipePerf)},
              .fixpipeElements = documented(64, kCubeTables)},
     .memory = {.readRate = fitted(128, kDataCopy),
                .writeRate = fitted(109, "the per-instruction tables of mskpp"),
                .burst = fitted(2.9, kAll),
                .hbmLatency = fitted(510, kAll),
                .l2Latency = fitted(180, kAll),
                .intoL1Latency = fitted(15, kAll),
                .writeLatency = fitted(310, kAll),
                .linesInFlight = fitted(62, kDataCopy),
                .shortestCopy = fitted(21, kDataCopy),
                .hbmOverHint = fitted(1, kDataCopy),
                .l2OverHint = fitted(1.23, kDataCopy),
                .l2Usable = fitted(0.9, kAdd),
                .writeBackCost = fitted(1.27, kAdd),
                .writeBackStart = fitted(10, kAdd),
                .shortBurstShare = fitted(0.66, kDataCopy),
                .misalignedShare = fitted(0.78, kDataCopy),
                .preferredAlignment = documented(512, kDataCopy),
                .misalignedNzRate = fitted(17, kDataCopy),
                .offLineNzRate = fitted(24, kAll),
                .sameLineIntoUb = fitted(0.42, kDataCopy),
                .sameLineIntoL1 = fitted(0.43, kDataCopy),
                .raggedRow = assumed(10, "as on dav-3510"),
                .atomicCost = assumed(2, "a read and a write"),
                .scalarAtomic = assumed(320, "as for a SIMT thread")}},
    {.launch = {.overhead = fitted(1520, kMatmul),
                .blockInterval = fitted(23, kEmptyKernels),
                .blockStart = fitted(710, kAll),
                .mixedStart = fitted(110, kAll)},
     .scalar = kScalarUnit,
     .vector = {.overhead = fitted(29, kAdd),
                .latency = assumed(0, "part of the overhead"),
                .bankGroups = documented(8, kBanks),
                .readWriteConflict = assumed(0, "part of a store's cost"),
                .dualIssue = documented(2, kRegisterTables)},
     .registers = kRegisters,
     .cube = {.overhead = fitted(3, kMatmul),
              .latency = fitted(89, kMatmul),
              .floatCycles = documented(8, kCubeTables),
              .toL0A = loadPath(256, 30),
              .toL0B = loadPath(256, 30),
              .toScales = loadPath(32, 30),
              .toBias = loadPath(32, 20),
              .toFixpipeBuffer = loadPath(32, 26),
              .betweenUbAndL1 = {documented(128, kCubeTables), assumed(30, "as from L1 to L0")},
              .transposeLatency = documented(28, kLoadPerf),
              .convolutionLatency = documented(50, kLoadPerf),
              .sparseLatency = assumed(30, "the instruction does not exist"),
              .fixpipe = {documented(128, kFixpipePerf), documented(26, kFixpipePerf)},
              .fixpipeElements = documented(64, kCubeTables)},
     .memory = {.readRate = documented(100, kPlatform),
                .writeRate = documented(128, kPlatform),
                .burst = fitted(0.63, kAll),
                .hbmLatency = fitted(635, kAdd),
                .l2Latency = fitted(310, kAll),
                .intoL1Latency = fitted(180, kAll),
                .writeLatency = fitted(420, kAll),
                .linesInFlight = fitted(400, kMatmul),
                .shortestCopy = fitted(39.4, kDataCopy),
                .hbmOverHint = fitted(0.99, kDataCopy),
                .l2OverHint = fitted(1, kDataCopy),
                .l2Usable = fitted(0.85, kAdd),
                .writeBackCost = fitted(0.99, kAll),
                .writeBackStart = fitted(10, kAdd),
                .shortBurstShare = fitted(1, kDataCopy),
                .misalignedShare = fitted(0.96, kDataCopy),
                .preferredAlignment = documented(128, kDataCopy),
                .misalignedNzRate = assumed(100, "no slower than an aligned copy in data_copy"),
                .offLineNzRate = assumed(100, "the same"),
                .sameLineIntoUb = fitted(0.13, kDataCopy),
                .sameLineIntoL1 = fitted(0.29, kDataCopy),
                .raggedRow = fitted(17, kAll),
                .atomicCost = assumed(2, "a read and a write"),
                .scalarAtomic = assumed(320, "as for a SIMT thread")}}};

}  // namespace

const Timing& timingOf(Arch arch) { return kTimings[arch]; }

// Documented, in the reference's summaries of vector and register-level performance and of dual issue. The extra
// latencies are mskpp's, less that of vadd. RadixSort and Random are assumed.
VectorRate vectorRateOf(Arch arch, CostClass cost) {
    const auto rates = [=](const PerArch<VectorRate>& column) { return column[arch]; };
    constexpr VectorRate kOneCycle;
    using enum CostClass;
    // clang-format off
    switch (cost) {
        case Arithmetic:      return rates({kOneCycle, {.onIntegers = 2}});
        case Double:          return rates({kOneCycle, {2, 2}});
        case MultiplyAdd:     return rates({{2, 2}, kOneCycle});
        case Reciprocal:      return rates({kOneCycle, {8, 4}});
        case Elementary:      return rates({{4, 2, 5}, {8, 4}});
        // The vendor's source divides 64-bit integers in about 130 instructions on 32-bit ones.
        case Division:        return rates({{4, 2, 5}, {.narrow = 8, .wide = 4, .emulated = 260}});
        case Shuffle:         return rates({kOneCycle, {1, 1, 0, false}});
        case BlockReduction:  return rates({{7, 1, 6}, {1, 1, 0, false}});
        case RepeatReduction: return rates({{7, 7, 14}, {1, 1, 0, false}});
        case Compaction:      return rates({{2, 2, 2}, {5, 5, 0, false}});
        case Expansion:       return rates({kOneCycle, {4, 4, 0, false}});
        case Gather:          return rates({{25.6, 12.8}, {2, 2, 0, false}});
        case BlockGather:     return rates({{3, 3}, {2, 2, 0, false}});
        case Histogram:       return rates({kOneCycle, {8, 8, 0, false}});
        case Sort:            return rates({{16, 16}, {16, 16, 0, false}});
        case RadixSort:       return rates({kOneCycle, {64, 32, 0, false}});
        case Random:          return rates({kOneCycle, {20, 20}});
        // A move on the vector unit takes a cycle for each repeat too.
        case Simple: case Move: case MoveToNz: case TransposingLoad: case ConvolutionLoad: case SparseLoad:
        case Product: case Hf32Product: case Scalar: case Ordering:
            break;
    }
    // clang-format on
    return kOneCycle;
}

}  // namespace belay::chip
