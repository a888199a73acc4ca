// The parameters and registers of Fixpipe, and of DataCopy from L0C.
#include "belay/ascendc/fixpipe.h"
#include <algorithm>
#include <cmath>
#include <optional>
#include "api/ascendc/cube/bare.h"
#include "isa/copy/to_cube.h"
#include "isa/cube/drain.h"
#include "isa/cube/fractal_walk.h"
#include "isa/cube/mmad.h"
#include "isa/cube/unit_flag.h"
#include "isa/sync/flags.h"

namespace belay::device {
namespace {

using namespace isa::cube;

using AscendC::CO2Layout;
using AscendC::ReluMode;

constexpr int64_t kParameterBytes = sizeof(uint64_t);
constexpr chip::PerArch<int64_t> kMaxRowMajorRows{8192, UINT16_MAX};
// The unit of the stride between source matrices, and the largest strides between matrices.
constexpr chip::PerArch<int64_t> kSrcMatrixUnit{kSumFractal, kSumRowBytes};
constexpr chip::PerArch<int64_t> kMaxSrcMatrixStride{512, UINT16_MAX};
constexpr chip::PerArch<int64_t> kMaxDstMatrixStride{UINT16_MAX, UINT32_MAX};

using Matrices = FixpipeRegisters::Matrices;

// The values of dualDstCtl.
enum Halving : uint8_t { kWhole, kByRows, kByColumns };

// What every form of the call comes down to.
struct Request {
    CO2Layout layout;
    int64_t nSize;
    int64_t mSize;
    int64_t srcStride;
    int64_t dstStrideBytes;
    QuantMode_t mode;
    bool relu;
    bool split;
    uint8_t unitFlag;
    uint8_t halving = kWhole;
    bool splitsOnChip = false;  // the instruction can, but the vendor's library does not ask it to
};

int64_t sizeOf(const Operand& operand) { return static_cast<int64_t>(bytesOf(operand.type)); }

// Where only NZ exists, the chip writes it whatever was asked for.
CO2Layout layoutInto(Core& core, const Operand& dst, CO2Layout layout) {
    if (layout == CO2Layout::COLUMN_MAJOR) {
        core.require(Feature::WideFixpipe, "CFG_COLUMN_MAJOR", "compute the transposed product, and use CFG_ROW_MAJOR");
    }
    if (layout == CO2Layout::NZ || dst.space != Space::L1 || core.has(Feature::WideFixpipe)) return layout;
    warnOfNoEffect(core, "the row-major layout", "on the way into L1, which takes NZ");
    return CO2Layout::NZ;
}

// For the forms that count an NZ stride in 32-byte blocks.
int64_t strideInBytes(const Operand& dst, CO2Layout layout, uint32_t dstStride) {
    return dstStride * (layout == CO2Layout::NZ ? kRowBytes : sizeOf(dst));
}

// The destination as the instruction names it: in UB, with the vector core that it belongs to.
Operand targetOf(Core& core, const Operand& dst, AscendC::FixpipeConfig config, uint8_t halving, bool subBlock) {
    if (dst.space != Space::UB) {
        if (halving != kWhole || subBlock) warnOfNoEffect(core, "dualDstCtl or subBlockId", "unless dst is in UB");
        return dst;
    }
    core.require(Feature::WideFixpipe, "UB as dst", "go through global memory");
    if (!config.isToUB) {
        core.fault(Kind::BadParameter, fmt::format("{}: dst is in UB, but isToUB is false", core.api()),
                   "pass a FixpipeConfig of your own, such as {CO2Layout::ROW_MAJOR, true}");
    }
    core.requireRange("dualDstCtl", halving, kWhole, kByColumns);
    const uint32_t last = halving != kWhole || subBlock ? 1 : 0;
    if (core.block().vectors[last] == nullptr) {
        core.fault(
            Kind::BadParameter,
            fmt::format("{}: dst is in the UB of sub-block {}, which this kernel does not run", core.api(), last),
            "declare the kernel __mix__(1, 2)");
    }
    return halving != kWhole ? dst : inUbOf(last, dst);
}

void halve(Core& core, Drain& drain, const Request& request) {
    if (request.layout == CO2Layout::COLUMN_MAJOR || !drain.conversion.changesNothing()) {
        core.unsupported("dualDstCtl together with COLUMN_MAJOR, quantPre or reluEn",
                         "write each half with a Fixpipe of its own, and choose its UB with subBlockId");
    }
    const bool byRows = request.halving == kByRows;
    int64_t& length = byRows ? drain.rows : drain.columns;
    if (const int64_t unit = byRows ? 2 : 2 * kSumColumns; length % unit != 0) {
        core.refuse(Kind::BadParameter, "{} is {}, but must be a multiple of {} for dualDstCtl {}",
                    byRows ? "mSize" : "nSize", length, unit, request.halving);
    }
    length /= 2;
    drain.halves = 2;
    drain.srcHalf = byRows ? length * drain.srcRow : length / kSumColumns * drain.srcPanel;
}

void requireEnds(Core& core, const Operand& dst, const Operand& src, const Request& request) {
    core.requireSpace("src", src, Space::L0C);
    if (dst.space != Space::Global && dst.space != Space::L1 && dst.space != Space::UB) {
        core.refuse(Kind::BadParameter, "dst is in {}, but must be in global memory, L1 or UB", nameOf(dst.space));
    }
    if (dst.space == Space::L1 && bitsOf(dst.type) == 32) {
        core.require(Feature::WideFixpipe, "32-bit results in L1",
                     "narrow them with quantPre, or go through global memory");
    }
    core.requireRange("nSize", request.nSize, 0, kMaxDrainColumns);
    if (request.layout == CO2Layout::ROW_MAJOR) {
        core.requireRange("mSize", request.mSize, 0, kMaxRowMajorRows[core.arch().id]);
    }
}

void layOut(Core& core, Drain& drain, const Operand& dst, const Request& request) {
    const int64_t size = sizeOf(dst);
    const bool splits = request.split && request.layout == CO2Layout::NZ && dst.type == ElementType::Float &&
                        (dst.space == Space::Global || request.splitsOnChip);
    if (request.split && !splits) {
        warnOfNoEffect(core, "channel splitting",
                       request.splitsOnChip ? "except on floats in NZ" : "except on floats to global memory in NZ");
    }
    if (request.layout == CO2Layout::NZ) {
        // Bytes merge two fractals of sums into one of theirs.
        drain.groupColumns = splits || size == 1 ? kRowBytes / size : kSumColumns;
        const int64_t multiple = std::min(drain.groupColumns, kSumColumns);
        drain.columns = blocksOf(drain.columns, multiple) * multiple;
        drain.dstGroup = request.dstStrideBytes;
        drain.dstRow = drain.groupColumns * size;
        return;
    }
    const auto& registers = core.state<FixpipeRegisters>();
    const std::optional<Matrices>& matrices = registers.matrices;
    if (!matrices) core.refuse(Kind::BadParameter, "nz2ndEn is set, but SetFixpipeNz2ndFlag has not been called");
    drain.matrices = matrices->count;
    drain.srcMatrix = matrices->srcBytes;
    drain.dstMatrix = matrices->dstElements * size;
    const bool rowMajor = request.layout == CO2Layout::ROW_MAJOR;
    drain.srcRow = (rowMajor ? 1 : registers.rowStride) * kSumRowBytes;
    drain.groupColumns = rowMajor ? drain.columns : 1;
    drain.dstGroup = rowMajor ? 0 : request.dstStrideBytes;
    drain.dstRow = rowMajor ? request.dstStrideBytes : size;
    const int64_t lineBytes = (rowMajor ? drain.columns : drain.rows) * size;
    if (dst.space == Space::UB && lineBytes % kRowBytes != 0) {
        core.notice(Kind::BadParameter, Severity::Warning,
                    fmt::format("{}: {} makes lines of {} bytes, but UB takes multiples of {}", core.api(),
                                rowMajor ? "nSize" : "mSize", lineBytes, kRowBytes));
    }
}

void checkScale(Core& core, uint64_t parameter) {
    constexpr uint32_t kScaleBits = 0xFFFFE000;
    const auto scale = std::bit_cast<float>(static_cast<uint32_t>(parameter) & kScaleBits);
    if (scale != 0 && !std::isnormal(scale))
        core.warn(fmt::format("the scale is {}, but must be a normal number or 0", scale),
                  "check how deqScalar is packed");
}

// Empty if there is nothing to move.
std::optional<Drain> plan(Core& core, const Operand& dst, const Operand& src, const Request& request) {
    requireEnds(core, dst, src, request);
    Drain drain{.rows = request.mSize,
                .columns = request.nSize,
                .srcPanel = request.srcStride * kSumRowBytes,
                .conversion = Conversion::of(core, request.mode, src.type, dst.type, request.relu,
                                             core.state<FixpipeRegisters>().scalar)};
    if (request.halving != kWhole && dst.space == Space::UB) halve(core, drain, request);
    layOut(core, drain, dst, request);
    if (drain.rows == 0 || drain.columns == 0 || drain.matrices == 0) return std::nullopt;
    const bool needsStride =
        request.layout == CO2Layout::ROW_MAJOR ? drain.rows > 1 : drain.columns > drain.groupColumns;
    if (needsStride && request.dstStrideBytes == 0)
        core.refuse(Kind::BadParameter, "dstStride is 0, but must be above it");
    if (request.layout == CO2Layout::NZ && dst.space == Space::Global && dst.address % kRowBytes != 0) {
        core.warn(fmt::format("dst is {} bytes past a multiple of {}, where an NZ result must start",
                              dst.address % kRowBytes, kRowBytes),
                  "move the start, or write with CFG_ROW_MAJOR");
    }
    if (dst.space == Space::Global) drain.atomic = controlOf(core).atomic;
    return drain;
}

// The table goes from L1 to the fixpipe buffer, as many columns at a time as that holds.
void drainThroughTable(Core& core, const Operand& dst, const Operand& src, const Operand& table, const Drain& whole,
                       uint8_t unitFlag) {
    core.requireSpace("cbufWorkspace", table, Space::L1);
    core.requireType(table.type, {{ElementType::Uint64}, {ElementType::Uint64}});
    const Operand buffer = core.state<FixpipeRegisters>().table = FixpipeRegisters{}.table;
    const int64_t most = core.memory().capacity(Space::Fixpipe) / kParameterBytes;
    const bool oneGroup = whole.groupColumns == whole.columns;
    for (int64_t done = 0; done < whole.columns; done += most) {
        Drain part = whole;
        part.columns = std::min(most, whole.columns - done);
        if (oneGroup) part.groupColumns = part.columns;
        barrier(core, Pipe::FIX);
        issueWalk(core, Pipe::FIX, buffer, table.advanced(done * kParameterBytes),
                  {.pieceBytes = part.columns * kParameterBytes}, "cbufWorkspace");
        barrier(core, Pipe::FIX);
        issueDrain(core, dst.advanced(oneGroup ? done * sizeOf(dst) : done / whole.groupColumns * whole.dstGroup),
                   src.advanced(done / kSumColumns * whole.srcPanel), buffer, part, unitFlag);
    }
}

void runFixpipe(Core& core, const Operand& dst, const Operand& sums, const Operand* table, const Request& request,
                const Matrices& matrices, uint64_t scalar) {
    const Operand src = isa::cube::sumsAt(core, "src", sums);
    auto& registers = core.state<FixpipeRegisters>();
    if (request.layout != CO2Layout::NZ) registers.matrices = matrices;
    std::optional<Drain> drain = plan(core, dst, src, request);
    if (!drain) return;
    Conversion& conversion = drain->conversion;
    if (table != nullptr ? !conversion.perColumn : conversion.perColumn && !registers.tableIsSet) {
        core.refuse(Kind::BadParameter, "cbufWorkspace is {}, but quantPre is a mode with {} parameter for each column",
                    table != nullptr ? "given" : "missing", table != nullptr ? "no" : "a");
    }
    if (table != nullptr) return drainThroughTable(core, dst, src, *table, *drain, request.unitFlag);
    if (conversion.scaled && !conversion.perColumn) {
        checkScale(core, scalar);
        conversion.scalar = registers.scalar = scalar;
    }
    barrier(core, Pipe::FIX);
    issueDrain(core, dst, src, registers.table, *drain, request.unitFlag);
}

}  // namespace

// srcNdStride and dstStride reach the instruction as they are, so each chip counts them in its own units.
void fixpipe(const Operand& dst, const Operand& src, const Operand* table, AscendC::FixpipeConfig config,
             const AscendC::FixpipeParamsV220& params) {
    Core& core = Core::enter("Fixpipe");
    if (!core.serves(CoreKind::Cube)) return;
    const chip::Arch arch = core.arch().id;
    const CO2Layout layout = layoutInto(core, dst, config.format);
    if (layout == CO2Layout::COLUMN_MAJOR) {
        core.unsupported("CFG_COLUMN_MAJOR with FixpipeParamsV220", "use FixpipeParamsArch3510");
    }
    if (layout != CO2Layout::NZ && params.ndNum > 1) {
        core.requireRange("srcNdStride", params.srcNdStride, 0, kMaxSrcMatrixStride[arch]);
    }
    const int64_t dstStride =
        core.has(Feature::WideFixpipe) ? params.dstStride * sizeOf(dst) : strideInBytes(dst, layout, params.dstStride);
    runFixpipe(core, targetOf(core, dst, config, kWhole, false), src, table,
               {layout, params.nSize, params.mSize, params.srcStride, dstStride, params.quantPre, params.reluEn,
                params.isChannelSplit, params.unitFlag},
               {params.ndNum, params.srcNdStride * kSrcMatrixUnit[arch], params.dstNdStride}, params.deqScalar);
}

void fixpipe(const Operand& dst, const Operand& src, const Operand* table, AscendC::FixpipeConfig config,
             const AscendC::FixpipeFieldsArch3510& params, const AscendC::Nz2DnParams& matrices) {
    Core& core = Core::enter("Fixpipe");
    if (!core.serves(CoreKind::Cube)) return;
    core.require(Feature::WideFixpipe, "FixpipeParamsArch3510", "use FixpipeParamsV220");
    // The struct is shared with another chip, and only that one reads these fields.
    if (params.preReluMode > AscendC::ReluMode::NORMAL_RELU) {
        core.unsupported("a scalar or vector preReluMode", "apply LeakyRelu on a vector core");
    }
    if (params.preClipReluMode != AscendC::ClipReluMode::NOCLIP_RELU) {
        core.unsupported("preClipReluMode", "clamp the result with Mins on a vector core");
    }
    if (params.preReluMode == AscendC::ReluMode::NORMAL_RELU && !params.reluEn) {
        core.notice(Kind::BadParameter, Severity::Warning,
                    fmt::format("{}: preReluMode asks for ReLU, but the chip reads only reluEn", core.api()),
                    "set reluEn");
    }
    core.requireRange("srcNzC0Stride", matrices.srcNzC0Stride, 1, params.unitFlag != 0 ? 1 : UINT16_MAX);
    if (config.format == CO2Layout::COLUMN_MAJOR) core.state<FixpipeRegisters>().rowStride = matrices.srcNzC0Stride;
    runFixpipe(core, targetOf(core, dst, config, params.dualDstCtl, params.subBlockId), src, table,
               {config.format, params.nSize, params.mSize, params.srcStride, params.dstStride * sizeOf(dst),
                params.quantPre, params.reluEn, params.isChannelSplit, params.unitFlag, params.dualDstCtl},
               {matrices.dnNum, matrices.srcNzMatrixStride * kSumRowBytes, matrices.dstDnMatrixStride},
               params.deqScalar);
}

void fixpipe(const Operand& dst, const Operand& src, const Operand* table, const AscendC::FixpipeBursts& params) {
    Core& core = Core::enter("Fixpipe");
    if (!core.serves(CoreKind::Cube)) return;
    if (core.has(Feature::WideFixpipe)) core.unsupported("FixpipeParams", "use FixpipeParamsArch3510");
    if (dst.space == Space::UB) core.unsupported("UB as dst", "go through global memory");
    const AscendC::Nz2NdParams& nd = params.nz2ndParams;
    const int64_t rows = params.burstLen * kRowBytes / kSumRowBytes;
    const int64_t srcStride = (params.srcStride + blocksOf(rows, kRows)) * kRows;
    const int64_t nzStride = params.dstStride + params.burstLen * sizeOf(dst) / kSumBytes;
    const CO2Layout layout = layoutInto(core, dst, nd.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ);
    const bool nz = layout == CO2Layout::NZ;
    runFixpipe(core, dst, src, table,
               {layout, nz ? params.cburstNum * kSumColumns : nd.originalNSize, rows, srcStride,
                nz ? nzStride * kRowBytes : params.dstStride * sizeOf(dst), params.quantParams.quantPre, params.reluEn,
                false, params.unitFlag},
               {nd.ndNum, nd.srcNdStride * kSumFractal, nd.dstNdStride}, params.quantParams.deqScalar);
}

void copyFromL0C(const Operand& dst, const Operand& src, const AscendC::DataCopyCO12DstParams& params) {
    Core& core = Core::enter("DataCopy");
    if (!core.serves(CoreKind::Cube)) return;
    if (dst.space == Space::UB) {
        core.unsupported("UB as dst", core.has(Feature::WideFixpipe) ? "use Fixpipe" : "go through global memory");
    }
    if (params.clipReluPre != 0) core.unsupported("clipReluPre", "clamp the result with Mins on a vector core");
    if (params.eltWiseOp != 0) core.unsupported("eltWiseOp", "add the tensor on a vector core, or with SetAtomicAdd");
    core.requireRange("reluPre", params.reluPre, 0, 1);
    const CO2Layout layout = layoutInto(core, dst, params.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ);
    const std::optional<Drain> drain =
        plan(core, dst, src,
             {layout, params.nSize, params.mSize, params.srcStride, strideInBytes(dst, layout, params.dstStride),
              params.quantPre, params.reluPre != 0, params.channelSplit, params.unitFlag});
    if (drain) issueDrain(core, dst, src, core.state<FixpipeRegisters>().table, *drain, params.unitFlag);
}

void drainBare(Core& core, const Operand& dst, const Operand& src, const BareDrain& fields) {
    const auto& registers = core.state<FixpipeRegisters>();
    const bool wide = core.has(Feature::WideFixpipe);
    const CO2Layout layout = layoutInto(core, dst, fields.layout);
    if (layout != CO2Layout::NZ && !registers.matrices) {
        core.fault(Kind::BadParameter, fmt::format("{}: the number of matrices has not been set", core.api()),
                   wide ? "call asc_set_l0c2gm_nz2nd or set_loop3_para first"
                        : "call asc_set_l0c_copy_params or set_nd_para first");
    }
    if (layout == CO2Layout::COLUMN_MAJOR) {
        core.requireRange("the stride of rows, from asc_set_l0c2gm_channel_para or set_channel_para,",
                          registers.rowStride, 1, fields.unitFlag != 0 ? 1 : UINT16_MAX);
    }
    const Operand target = targetOf(core, dst, {layout, true}, fields.halving, fields.subBlock);
    const int64_t dstStride = wide ? fields.dstStride * sizeOf(dst) : strideInBytes(dst, layout, fields.dstStride);
    std::optional<Drain> drain =
        plan(core, target, src,
             {layout, fields.columns, fields.rows, fields.srcStride, dstStride, fields.mode,
              fields.relu != ReluMode::NO_RELU, fields.split, fields.unitFlag, fields.halving, wide});
    if (!drain) return;
    if (fields.relu == ReluMode::SCALAR_RELU) {
        if (dst.type == ElementType::Int32) core.unsupported("a leaky ReLU into int32_t");
        if (!registers.slope) {
            core.fault(Kind::BadParameter, fmt::format("{}: the alpha of the leaky ReLU has not been set", core.api()),
                       "call asc_set_l0c2gm_lrelu_alpha or set_lrelu_alpha first");
        }
        drain->conversion.relu = false;
        drain->conversion.leaky = true;
        drain->conversion.slope = *registers.slope;
    }
    issueDrain(core, target, src, registers.table, *drain, fields.unitFlag);
}

void setFixpipeTable(const Operand& table, bool clearUnitFlags) {
    Core& core = Core::enter("SetFixPipeConfig");
    if (!core.serves(CoreKind::Cube)) return;
    // A tensor in L0C is how a kernel asks for nothing but the clearing.
    if (table.space != Space::L0C) {
        core.requireSpace("quantPre", table, Space::Fixpipe);
        if (table.address % FixpipeRegisters::kTableUnit != 0) {
            core.refuse(Kind::Misaligned, "quantPre starts at byte {} of {}, which is not a multiple of {}",
                        table.address, nameOf(table.space), FixpipeRegisters::kTableUnit);
        }
        core.state<FixpipeRegisters>().table = table;
        core.state<FixpipeRegisters>().tableIsSet = true;
    }
    if (clearUnitFlags) issueUnitFlagReset(core);
}

void setFixpipeMatrices(uint16_t count, uint16_t srcStride, uint32_t dstStride) {
    Core& core = Core::enter("SetFixpipeNz2ndFlag");
    const chip::Arch arch = core.arch().id;
    if (count > 1) {
        core.requireRange("srcNdStride", srcStride, 0, kMaxSrcMatrixStride[arch]);
        core.requireRange("dstNdStride", dstStride, 0, kMaxDstMatrixStride[arch]);
    }
    core.state<FixpipeRegisters>().matrices = Matrices{count, srcStride * kSrcMatrixUnit[arch], dstStride};
}

void setFixpipeScalar(uint64_t parameter) {
    Core& core = Core::enter("SetFixpipePreQuantFlag");
    checkScale(core, parameter);
    core.state<FixpipeRegisters>().scalar = parameter;
}

}  // namespace belay::device
