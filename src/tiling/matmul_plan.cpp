#include "tiling/matmul_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>
#include <tuple>
#include <vector>

#include "belay/matmul/footprint.h"
#include "chip/chip.h"

namespace belay::tiling {
namespace {

using matmul::Factor;
using matmul::kFractalRows;
using matmul::piecesOf;
using matmul::roundUp;
using matmul_tiling::CubeFormat;
using matmul_tiling::DataType;
using matmul_tiling::MatTilingType;
using matmul_tiling::ScheduleType;
using matmul_tiling::TPosition;

// The base block that the vendor recommends is as wide as this, and as high as L0C then allows.
constexpr int64_t kPreferredBaseN = 256;
constexpr int64_t kMaxBase = 4080;
constexpr int64_t kSumBytes = 4;
// The NBuffer33 policy keeps three by three base blocks of A.
constexpr int64_t kResidentBlocks = 3;
// A product that takes fewer cycles than this stays on one core.
constexpr double kLeastSharedCycles = 512;
// Many kernels give every core the same shape, so a cut that leaves a tail has to be this much faster to be chosen.
constexpr double kTailPenalty = 1.5;

template <typename... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> text, Values&&... values) {
    runtime::refuse(ACL_ERROR_INVALID_PARAM, text, std::forward<Values>(values)...);
}

ElementType elementOf(const char* matrix, DataType type) {
    using enum ElementType;
    constexpr std::pair<DataType, ElementType> kTypes[] = {
        {DataType::DT_FLOAT, Float},          {DataType::DT_FLOAT16, Half},        {DataType::DT_BF16, BFloat16},
        {DataType::DT_BFLOAT16, BFloat16},    {DataType::DT_INT4, Int4},           {DataType::DT_INT8, Int8},
        {DataType::DT_UINT8, Uint8},          {DataType::DT_INT32, Int32},         {DataType::DT_HIFLOAT8, HiFloat8},
        {DataType::DT_FLOAT4_E2M1, Fp4E2M1},  {DataType::DT_FLOAT4_E1M2, Fp4E1M2}, {DataType::DT_FLOAT8_E5M2, Fp8E5M2},
        {DataType::DT_FLOAT8_E4M3FN, Fp8E4M3}};
    const auto* found = std::ranges::find(kTypes, type, &std::pair<DataType, ElementType>::first);
    if (found == std::end(kTypes)) refuse("DataType {} is not supported for {}", static_cast<int>(type), matrix);
    return found->second;
}

bool isInL1(TPosition position) {
    return position == TPosition::TSCM || position == TPosition::A1 || position == TPosition::B1 ||
           position == TPosition::C1;
}

bool isInUb(TPosition position) { return position >= TPosition::VECIN && position <= TPosition::VECCALC; }

Factor factorOf(const MatmulRequest& request, bool isLeft) {
    const MatTilingType& type = isLeft ? request.a : request.b;
    const TPosition scales = isLeft ? request.scaleA : request.scaleB;
    const bool scaled = request.mad == matmul_tiling::MatrixMadType::MXMODE;
    const bool flipped = type.isTrans != (type.type == CubeFormat::COLUMN_MAJOR);
    const bool isVector = isLeft && type.type == CubeFormat::VECTOR && !scaled;
    return {elementOf(isLeft ? "A" : "B", type.dataType),
            !isVector && flipped == isLeft,
            isVector,
            !isLeft && request.sparse,
            isInL1(type.pos),
            scaled,
            scaled && isInL1(scales != TPosition::MAX ? scales : type.pos),
            !isLeft && !(scales != TPosition::MAX ? request.scaleBIsTrans : type.isTrans)};
}

// One axis's share of a core.
struct Cut {
    int64_t single;
    int64_t pieces;
    bool hasTail;
};

// A piece is a multiple of `unit`, or of `evenUnit` when that cuts the axis evenly.
std::vector<Cut> cutsOf(const char* name, const MatmulAxis& axis, int64_t mostPieces, int64_t unit, int64_t evenUnit) {
    const int64_t length = axis.length;
    if (axis.single > 0) return {{std::min<int64_t>(axis.single, length), piecesOf(length, axis.single), false}};
    for (const int64_t multiple : {axis.base, axis.singleUnit}) {
        if (multiple > 0) evenUnit = unit = std::lcm(unit, multiple);
    }
    std::vector<Cut> cuts;
    for (int64_t pieces = 1; pieces <= std::min(mostPieces, length); ++pieces) {
        const bool even = length % (pieces * evenUnit) == 0;
        const int64_t least = std::max<int64_t>(piecesOf(length, pieces), axis.singleMin);
        const int64_t single = std::min(roundUp(least, even ? evenUnit : unit), length);
        const bool tooLong = axis.singleMax > 0 && single > axis.singleMax;
        if (tooLong || (!cuts.empty() && cuts.back().single == single)) continue;
        cuts.push_back({single, piecesOf(length, single), length % single != 0});
    }
    if (cuts.empty()) {
        refuse("{} is {}, which {} cores cannot cut into pieces of at most {}", name, length, mostPieces,
               axis.singleMax);
    }
    return cuts;
}

// The range of one side of the base block.
struct Side {
    int64_t unit;
    int64_t least;
    int64_t value;

    Side(const char* name, const MatmulAxis& axis, int64_t single, int64_t multiple, int64_t preferred)
        : unit(multiple) {
        if (axis.base > 0) {
            least = value = axis.base;
        } else {
            const int64_t whole = roundUp(single, unit);
            least = std::min(roundUp(std::max<int64_t>(axis.baseMin, 1), unit), whole);
            const int64_t most =
                axis.baseMax > 0 ? std::min<int64_t>(roundUp(axis.baseMax, unit), preferred) : preferred;
            value = std::max(std::min(most / unit * unit, whole), least);
        }
        if (value > kMaxBase) refuse("{} would be {}, but Mmad takes at most {}", name, value, kMaxBase);
    }

    // To the next lower power of two, which divides the sizes that matrices tend to have.
    bool shrink() {
        if (value == least) return false;
        value = std::max(least, static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(value - 1))));
        return true;
    }
};

class Planner {
public:
    explicit Planner(const MatmulRequest& request)
        : request_(request),
          a_(factorOf(request, true)),
          b_(factorOf(request, false)),
          c_(elementOf("C", request.c.dataType)),
          bias_(elementOf("the bias", request.bias.dataType)) {}

    TCubeTiling plan() const;

private:
    bool hasBias() const { return request_.given.isBias != 0; }
    bool hasQuantVector() const { return request_.dequant == matmul_tiling::DequantType::TENSOR; }
    int64_t kUnit() const { return std::max(a_.kUnit(), b_.kUnit()); }
    // Fractals of a one-byte result are 32 wide.
    int64_t columnUnit() const { return std::max(b_.outerUnit(), matmul::fractalWidth(c_)); }
    int64_t besideFactors(int64_t baseN) const;
    void check() const;
    const char* overflowOf(int64_t m, int64_t n, int64_t k, int64_t l0Buffers) const;
    void chooseBase(TCubeTiling& tiling) const;
    void chooseSteps(TCubeTiling& tiling) const;
    double cyclesOf(const TCubeTiling& tiling) const;

    const MatmulRequest& request_;
    Factor a_;
    Factor b_;
    ElementType c_;
    ElementType bias_;
};

int64_t Planner::besideFactors(int64_t baseN) const {
    return (hasBias() && !isInL1(request_.bias.pos) ? matmul::biasBytes(baseN, bias_) : 0) +
           (matmul::mayBeQuantised(a_, c_) ? matmul::quantBytes(baseN) : 0);
}

void Planner::check() const {
    if (a_.isScaled && request_.soc->arch->capacityOf(Space::L0AMx) == 0) {
        refuse("{} has no MatrixMadType::MXMODE", request_.soc->arch->name);
    }
    for (const ElementType type : {a_.type, b_.type}) {
        const bool float4 = type == ElementType::Fp4E2M1 || type == ElementType::Fp4E1M2;
        const bool float8 = type == ElementType::Fp8E4M3 || type == ElementType::Fp8E5M2;
        if (a_.isScaled && !float4 && !float8) refuse("MatrixMadType::MXMODE takes no factor of {}", nameOf(type));
        if (!a_.isScaled && float4) refuse("a factor of {} needs SetMadType(MatrixMadType::MXMODE)", nameOf(type));
    }
    if (bitsOf(a_.type) != bitsOf(b_.type)) refuse("A is {} and B is {}", nameOf(a_.type), nameOf(b_.type));
    if (request_.a.type == CubeFormat::VECTOR && request_.m.length != 1)
        refuse("A is a CubeFormat::VECTOR, but M is {}", request_.m.length);
    const std::tuple<const char*, const MatmulAxis&, int64_t, int64_t> fixed[] = {
        {"baseM", request_.m, kFractalRows, std::max(a_.outerUnit(), kFractalRows)},
        {"baseN", request_.n, kFractalRows, std::max(b_.outerUnit(), kFractalRows)},
        {"baseK", request_.k, a_.isScaled ? kUnit() : std::min(kUnit(), kFractalRows), kMaxBase}};
    for (const auto& [name, axis, unit, padding] : fixed) {
        if (axis.base <= 0) continue;
        if (axis.base % unit != 0) refuse("{} is fixed at {}, which is not a multiple of {}", name, axis.base, unit);
        const int64_t most = roundUp(axis.single > 0 ? axis.single : axis.length, padding);
        if (axis.base > most) refuse("{} is fixed at {}, but can be at most {}", name, axis.base, most);
    }
}

// The buffer that a base block does not fit, or null.
const char* Planner::overflowOf(int64_t m, int64_t n, int64_t k, int64_t l0Buffers) const {
    const matmul_tiling::PlatformInfo& room = request_.room;
    const int64_t accumulators = request_.schedule == ScheduleType::OUTER_PRODUCT ? 2 : 1;
    const std::tuple<int64_t, uint64_t, const char*> needs[] = {
        {l0Buffers * a_.valueBytes(m, k), room.l0ASize, "L0A"},
        {l0Buffers * b_.valueBytes(n, k), room.l0BSize, "L0B"},
        {accumulators * matmul::accumulatorBytes(m, n, a_, b_), room.l0CSize, "L0C"},
        {a_.l1BytesWithScales(m, k) + b_.l1BytesWithScales(n, k) + besideFactors(n), room.l1Size, "L1"},
        {hasBias() ? n * kSumBytes : 0, request_.biasTableBytes, "the bias table"},
        {hasQuantVector() ? matmul::quantBytes(n) : 0, request_.soc->arch->capacityOf(Space::Fixpipe),
         "the fixpipe buffer"},
        {isInUb(request_.c.pos) ? m * n * bitsOf(c_) / 8 : 0, room.ubSize, "UB"}};
    for (const auto& [bytes, capacity, buffer] : needs) {
        if (static_cast<uint64_t>(bytes) > capacity) return buffer;
    }
    return nullptr;
}

// C's block first, because its size decides how often the factors are read. K gets what L0A and L0B then have left.
void Planner::chooseBase(TCubeTiling& tiling) const {
    const auto sums = static_cast<int64_t>(request_.soc->arch->capacityOf(Space::L0C)) / kSumBytes;
    Side m("baseM", request_.m, tiling.singleCoreM, std::max(a_.outerUnit(), kFractalRows), sums / kPreferredBaseN);
    Side n("baseN", request_.n, tiling.singleCoreN, columnUnit(), kPreferredBaseN);
    Side k("baseK", request_.k, tiling.singleCoreK, kUnit(), std::bit_floor<uint64_t>(kMaxBase));
    while (const char* buffer = overflowOf(m.value, n.value, k.least, 1)) {
        Side& longer = n.value >= m.value ? n : m;
        if (!longer.shrink() && !m.shrink() && !n.shrink()) {
            refuse("a base block of {} by {} by {} does not fit {}", m.value, n.value, k.least, buffer);
        }
    }
    const int64_t l0Buffers = overflowOf(m.value, n.value, k.least, 2) == nullptr ? 2 : 1;
    while (overflowOf(m.value, n.value, k.value, l0Buffers) != nullptr) k.shrink();

    tiling.baseM = static_cast<int32_t>(m.value);
    tiling.baseN = static_cast<int32_t>(n.value);
    tiling.baseK = static_cast<int32_t>(k.value);
    const int64_t accumulator = matmul::accumulatorBytes(m.value, n.value, a_, b_);
    tiling.dbL0A = matmul::buffersWithin(static_cast<int64_t>(request_.room.l0ASize), a_.valueBytes(m.value, k.value));
    tiling.dbL0B = matmul::buffersWithin(static_cast<int64_t>(request_.room.l0BSize), b_.valueBytes(n.value, k.value));
    tiling.dbL0C = matmul::buffersWithin(static_cast<int64_t>(request_.room.l0CSize), accumulator);
    tiling.shareL0CSize = static_cast<int32_t>(tiling.dbL0C * accumulator);
}

void Planner::chooseSteps(TCubeTiling& tiling) const {
    const int64_t beside = besideFactors(tiling.baseN);
    const int64_t room = static_cast<int64_t>(request_.room.l1Size) - beside;
    matmul::chooseSteps(tiling, a_, b_, room);
    tiling.iterateOrder = request_.traverse == matmul_tiling::MatrixTraverse::FIRSTN ? 1 : 0;
    if (request_.schedule == ScheduleType::N_BUFFER_33) {
        const int64_t rows = piecesOf(tiling.singleCoreM, tiling.baseM);
        const int64_t depth = piecesOf(tiling.singleCoreK, tiling.baseK);
        if (std::max(rows, depth) > kResidentBlocks) {
            refuse("N_BUFFER_33 keeps 3 by 3 base blocks of A, but a core would have {} by {}", rows, depth);
        }
        tiling.stepM = static_cast<int32_t>(rows);
        tiling.stepN = 1;
        tiling.stepKa = tiling.stepKb = static_cast<int32_t>(depth);
        tiling.depthA1 = tiling.stepM * tiling.stepKa;
        tiling.depthB1 = 2 * tiling.stepKb;
    } else if (isInUb(request_.c.pos)) {
        // Such a kernel works out where each block belongs, and expects them plainly by rows or by columns.
        int32_t& step = tiling.iterateOrder == 0 ? tiling.stepN : tiling.stepM;
        int32_t& depth = tiling.iterateOrder == 0 ? tiling.depthB1 : tiling.depthA1;
        if (step > 1) depth = 2 * (tiling.iterateOrder == 0 ? tiling.stepKb : tiling.stepKa);
        step = 1;
    }
    int64_t bytes = tiling.depthA1 * a_.l1BytesWithScales(tiling.baseM, tiling.baseK) +
                    tiling.depthB1 * b_.l1BytesWithScales(tiling.baseN, tiling.baseK);
    if (bytes > room) refuse("the base blocks need {} bytes of L1, but there are {}", bytes, room);
    if (a_.isScaled) bytes += matmul::chooseScaleFactors(tiling, a_, b_, room - bytes);
    tiling.shareL1Size = static_cast<int32_t>(bytes + beside);
}

// A rough time for one core: its Mmads, and its traffic if no block were kept.
double Planner::cyclesOf(const TCubeTiling& tiling) const {
    const auto real = [](int64_t value) { return static_cast<double>(value); };
    const double m = tiling.singleCoreM;
    const double n = tiling.singleCoreN;
    const double fractals = real(piecesOf(tiling.singleCoreM, kFractalRows)) *
                            real(piecesOf(tiling.singleCoreN, kFractalRows)) *
                            real(piecesOf(tiling.singleCoreK, matmul::fractalWidth(a_.type)));
    const double rowsRead =
        m * real(piecesOf(tiling.singleCoreN, tiling.baseN)) + n * real(piecesOf(tiling.singleCoreM, tiling.baseM));
    return fractals +
           (rowsRead * tiling.singleCoreK * bitsOf(a_.type) + m * n * bitsOf(c_)) / 8 / request_.soc->l2RateHint;
}

TCubeTiling Planner::plan() const {
    check();
    const int64_t cores = request_.cores;
    const bool anyRow = request_.a.type != CubeFormat::NZ && !a_.rowsAlongK && request_.c.type != CubeFormat::NZ;
    const int64_t unitM = std::max(a_.outerUnit(), kFractalRows);
    const int64_t unitN = columnUnit();
    // The kernel itself loads an A or its scales that are in L1, so A stays whole while each vector core's copy fits
    // there.
    const bool wholeA =
        (a_.inL1 || a_.scalesInL1) && request_.m.singleMax <= 0 &&
        static_cast<uint64_t>(request_.k.length) <= request_.room.l1Size / 4 / bytesOf(a_.type, request_.m.length);
    const std::vector<Cut> cutsM = cutsOf("M", request_.m, wholeA ? 1 : cores, unitM, anyRow ? 1 : unitM);
    const std::vector<Cut> cutsN = cutsOf("N", request_.n, cores, unitN, unitN);
    const std::vector<Cut> cutsK = cutsOf("K", request_.k, request_.splitK ? cores : 1, kUnit(), kUnit());
    // Shapes that the caller fixes may make more pieces than there are cores. The kernel then loops over them.
    const auto fixedPieces = [](const MatmulAxis& axis, const std::vector<Cut>& cuts) {
        return static_cast<double>(axis.single > 0 ? cuts.front().pieces : 1);
    };
    const double mostPieces =
        std::max<double>(request_.cores, fixedPieces(request_.m, cutsM) * fixedPieces(request_.n, cutsN) *
                                             fixedPieces(request_.k, cutsK));

    // Between cuts that take the same time, the one whose cores read the fewest different rows at once wins.
    using Rank = std::tuple<double, int64_t, double, int64_t>;
    std::optional<std::pair<Rank, TCubeTiling>> best;
    std::string obstacle = fmt::format("{} cores are too few for the range of the single-core shape", cores);
    for (const Cut& k : cutsK) {
        for (const Cut& m : cutsM) {
            for (const Cut& n : cutsN) {
                const double pieces = static_cast<double>(m.pieces * n.pieces) * static_cast<double>(k.pieces);
                if (pieces > mostPieces) break;
                TCubeTiling tiling = request_.given;
                tiling.usedCoreNum = static_cast<int32_t>(std::min<double>(pieces, request_.cores));
                tiling.singleCoreM = static_cast<int32_t>(m.single);
                tiling.singleCoreN = static_cast<int32_t>(n.single);
                tiling.singleCoreK = static_cast<int32_t>(k.single);
                tiling.batchM = tiling.batchN = tiling.singleBatchM = tiling.singleBatchN = 1;
                try {
                    chooseBase(tiling);
                    chooseSteps(tiling);
                } catch (const runtime::Failure& error) {
                    obstacle = error.what();
                    continue;
                }
                const double cycles = cyclesOf(tiling);
                if (pieces == 1 && cycles < kLeastSharedCycles) return tiling;
                const Rank rank{cycles * (m.hasTail || n.hasTail || k.hasTail ? kTailPenalty : 1),
                                m.pieces * tiling.baseM + n.pieces * tiling.baseN, pieces, n.pieces};
                if (!best || rank < best->first) best.emplace(rank, tiling);
            }
        }
    }
    if (!best) throw runtime::Failure(ACL_ERROR_INVALID_PARAM, obstacle);
    return best->second;
}

}  // namespace

TCubeTiling planMatmul(const MatmulRequest& request) { return Planner(request).plan(); }

}  // namespace belay::tiling
