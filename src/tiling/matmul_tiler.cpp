// The tilers' setters and queries.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <tuple>

#include "belay/matmul/footprint.h"
#include "belay/matmul/tiler.h"
#include "chip/chip.h"
#include "tiling/matmul_plan.h"

namespace matmul_tiling {
namespace {

using belay::tiling::MatmulAxis;
using belay::tiling::MatmulRequest;
using platform_ascendc::CoreMemType;
using platform_ascendc::PlatformAscendC;

// Far more than any chip has, and few enough to search.
constexpr int32_t kMaxCores = 4096;
constexpr int32_t kNotSet = -1;

int32_t fail(const char* api, const std::string& problem) {
    fmt::print(stderr, "belay: {}: {}\n", api, problem);
    return -1;
}

PlatformInfo infoOf(const PlatformAscendC& platform) {
    PlatformInfo info{platform.GetSocVersion()};
    platform.GetCoreMemSize(CoreMemType::L1, info.l1Size);
    platform.GetCoreMemSize(CoreMemType::L0_C, info.l0CSize);
    platform.GetCoreMemSize(CoreMemType::UB, info.ubSize);
    platform.GetCoreMemSize(CoreMemType::L0_A, info.l0ASize);
    platform.GetCoreMemSize(CoreMemType::L0_B, info.l0BSize);
    return info;
}

// The SoC that stands for a version: the one that the program runs on, if that has it.
PlatformAscendC platformOf(platform_ascendc::SocVersion version) {
    const PlatformAscendC current(nullptr);
    for (const belay::chip::Architecture& arch : belay::chip::architectures()) {
        const PlatformAscendC& other = *platform_ascendc::PlatformAscendCManager::GetInstance(arch.defaultSoc);
        if (other.GetSocVersion() == version && current.GetSocVersion() != version) return other;
    }
    return current;
}

int32_t requireAtLeast(const char* api, int32_t least, std::initializer_list<int32_t> values) {
    const int32_t lowest = std::min(values);
    return lowest >= least ? 0 : fail(api, fmt::format("an argument is {}, but none may be below {}", lowest, least));
}

int32_t setAxes(const char* api, MatmulRequest& request, int32_t MatmulAxis::*field, int32_t m, int32_t n, int32_t k) {
    if (requireAtLeast(api, kNotSet, {m, n, k}) != 0) return -1;
    request.m.*field = m;
    request.n.*field = n;
    request.k.*field = k;
    return 0;
}

int32_t setFields(const char* api, std::initializer_list<int32_t*> fields, std::initializer_list<int32_t> values) {
    if (requireAtLeast(api, 1, values) != 0) return -1;
    for (size_t i = 0; i < fields.size(); ++i) *fields.begin()[i] = values.begin()[i];
    return 0;
}

template <typename T>
int32_t set(T& field, const T& value) {
    field = value;
    return 0;
}

int32_t setScales(const char* api, TPosition& field, TPosition position, CubeFormat format) {
    if (position == TPosition::TSCM && format != CubeFormat::NZ) return fail(api, "scales in TSCM must be NZ");
    return set(field, position);
}

// SetShape and SetOrgShape each stand in for what the other leaves out.
MatmulRequest completed(MatmulRequest request) {
    TCubeTiling& given = request.given;
    const std::tuple<const char*, MatmulAxis&, int32_t&> axes[] = {
        {"M", request.m, given.M}, {"N", request.n, given.N}, {"Ka", request.k, given.Ka}, {"Kb", request.k, given.Kb}};
    if (request.k.length == kNotSet && given.Ka > 0) request.k.length = std::min(given.Ka, given.Kb);
    for (const auto& [name, axis, original] : axes) {
        if (axis.length == kNotSet) axis.length = original;
        if (original == 0) original = axis.length;
        if (axis.length < 1) {
            belay::runtime::refuse(ACL_ERROR_INVALID_PARAM, "{} is {}: call SetShape or SetOrgShape first", name,
                                   axis.length);
        }
    }
    return request;
}

}  // namespace

MatmulApiTilingBase::MatmulApiTilingBase() : MatmulApiTilingBase(PlatformAscendC(nullptr)) {}

MatmulApiTilingBase::MatmulApiTilingBase(const PlatformAscendC& ascendcPlatform) : chipRoom_(infoOf(ascendcPlatform)) {
    request_.soc = &ascendcPlatform.soc();
    SetBufferSpace();
}

MatmulApiTilingBase::MatmulApiTilingBase(const PlatformInfo& platform)
    : MatmulApiTilingBase(platformOf(platform.socVersion)) {
    for (const auto size : {&PlatformInfo::l1Size, &PlatformInfo::l0CSize, &PlatformInfo::ubSize,
                            &PlatformInfo::l0ASize, &PlatformInfo::l0BSize}) {
        chipRoom_.*size = std::min<uint64_t>(platform.*size, INT32_MAX);
    }
    SetBufferSpace();
}

MatmulApiTilingBase::~MatmulApiTilingBase() = default;

int32_t MatmulApiTilingBase::SetAType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans) {
    return set(request_.a, {pos, type, dataType, isTrans});
}

int32_t MatmulApiTilingBase::SetBType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans) {
    return set(request_.b, {pos, type, dataType, isTrans});
}

int32_t MatmulApiTilingBase::SetCType(TPosition pos, CubeFormat type, DataType dataType) {
    return set(request_.c, {pos, type, dataType});
}

int32_t MatmulApiTilingBase::SetBiasType(TPosition pos, CubeFormat type, DataType dataType) {
    return set(request_.bias, {pos, type, dataType});
}

// The scales of A take the same room whichever way they lie, in the vendor's tiler too.
int32_t MatmulApiTilingBase::SetScaleAType(TPosition scalePos, CubeFormat scaleType, bool /*isScaleTrans*/) {
    return setScales("SetScaleAType", request_.scaleA, scalePos, scaleType);
}

int32_t MatmulApiTilingBase::SetScaleBType(TPosition scalePos, CubeFormat scaleType, bool isScaleTrans) {
    request_.scaleBIsTrans = isScaleTrans;
    return setScales("SetScaleBType", request_.scaleB, scalePos, scaleType);
}

int32_t MatmulApiTilingBase::SetDequantType(DequantType dequantType) { return set(request_.dequant, dequantType); }
int32_t MatmulApiTilingBase::EnableBias(bool isBiasIn) { return set(request_.given.isBias, isBiasIn ? 1 : 0); }
int32_t MatmulApiTilingBase::SetSparse(bool isSparseIn) { return set(request_.sparse, isSparseIn); }
int32_t MatmulApiTilingBase::SetTraverse(MatrixTraverse traverse) { return set(request_.traverse, traverse); }
int32_t MatmulApiTilingBase::SetMadType(MatrixMadType madType) { return set(request_.mad, madType); }

int32_t MatmulApiTilingBase::SetShape(int32_t m, int32_t n, int32_t k) {
    return setAxes("SetShape", request_, &MatmulAxis::length, m, n, k);
}

int32_t MatmulApiTilingBase::SetOrgShape(int32_t orgMIn, int32_t orgNIn, int32_t orgKaIn, int32_t orgKbIn) {
    TCubeTiling& t = request_.given;
    return setFields("SetOrgShape", {&t.M, &t.N, &t.Ka, &t.Kb}, {orgMIn, orgNIn, orgKaIn, orgKbIn});
}

int32_t MatmulApiTilingBase::SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    TCubeTiling& t = request_.given;
    return setFields("SetALayout",
                     {&t.ALayoutInfoB, &t.ALayoutInfoS, &t.ALayoutInfoN, &t.ALayoutInfoG, &t.ALayoutInfoD},
                     {b, s, n, g, d});
}

int32_t MatmulApiTilingBase::SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    TCubeTiling& t = request_.given;
    return setFields("SetBLayout",
                     {&t.BLayoutInfoB, &t.BLayoutInfoS, &t.BLayoutInfoN, &t.BLayoutInfoG, &t.BLayoutInfoD},
                     {b, s, n, g, d});
}

int32_t MatmulApiTilingBase::SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    TCubeTiling& t = request_.given;
    return setFields("SetCLayout",
                     {&t.CLayoutInfoB, &t.CLayoutInfoS1, &t.CLayoutInfoN, &t.CLayoutInfoG, &t.CLayoutInfoS2},
                     {b, s, n, g, d});
}

int32_t MatmulApiTilingBase::SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k) {
    if (requireAtLeast("SetBatchInfoForNormal", 1, {batchA, batchB, m, n, k}) != 0) return -1;
    SetALayout(batchA, m, 1, 1, k);
    SetBLayout(batchB, n, 1, 1, k);
    SetCLayout(std::max(batchA, batchB), m, 1, 1, n);
    return SetBatchNum(std::max(batchA, batchB));
}

int32_t MatmulApiTilingBase::SetBatchNum(int32_t batch) {
    return setFields("SetBatchNum", {&request_.given.BatchNum}, {batch});
}

int32_t MatmulApiTilingBase::SetFixSplit(int32_t baseMIn, int32_t baseNIn, int32_t baseKIn) {
    return setAxes("SetFixSplit", request_, &MatmulAxis::base, baseMIn, baseNIn, baseKIn);
}

int32_t MatmulApiTilingBase::SetSplitRange(int32_t maxBaseM, int32_t maxBaseN, int32_t maxBaseK, int32_t minBaseM,
                                           int32_t minBaseN, int32_t minBaseK) {
    if (setAxes("SetSplitRange", request_, &MatmulAxis::baseMax, maxBaseM, maxBaseN, maxBaseK) != 0) return -1;
    return setAxes("SetSplitRange", request_, &MatmulAxis::baseMin, minBaseM, minBaseN, minBaseK);
}

int32_t MatmulApiTilingBase::SetBufferSpace(int32_t l1Size, int32_t l0CSize, int32_t ubSize, int32_t btSize) {
    if (requireAtLeast("SetBufferSpace", kNotSet, {l1Size, l0CSize, ubSize, btSize}) != 0) return -1;
    const auto within = [](uint64_t capacity, int32_t size) {
        return size == kNotSet ? capacity : std::min<uint64_t>(capacity, size);
    };
    request_.room = chipRoom_;
    request_.room.l1Size = within(chipRoom_.l1Size, l1Size);
    request_.room.l0CSize = within(chipRoom_.l0CSize, l0CSize);
    request_.room.ubSize = within(chipRoom_.ubSize, ubSize);
    request_.biasTableBytes = within(request_.soc->arch->capacityOf(belay::Space::Bias), btSize);
    return 0;
}

void MatmulApiTilingBase::SetMatmulConfigParams(const MatmulConfigParams& configParams) {
    request_.schedule = configParams.scheduleType;
    if (configParams.traverse != MatrixTraverse::NOSET) request_.traverse = configParams.traverse;
}

int64_t MatmulApiTilingBase::GetTiling(AscendC::tiling::TCubeTiling& tiling) {
    result_ = {};
    try {
        tiling = result_ = belay::tiling::planMatmul(completed(request_));
        return 0;
    } catch (const belay::runtime::Failure& error) {
        return fail("GetTiling", error.what());
    }
}

int64_t MatmulApiTilingBase::GetTiling(optiling::TCubeTiling& tiling) {
    AscendC::tiling::TCubeTiling fields;
    if (GetTiling(fields) != 0) return -1;
    tiling = std::bit_cast<optiling::TCubeTiling>(fields);
    return 0;
}

int32_t MatmulApiTilingBase::countCores(const char* api, int32_t& dim, int32_t& mDim, int32_t& nDim) const {
    if (result_.usedCoreNum == 0) return fail(api, "there is no tiling yet: call GetTiling first");
    const auto pieces = [](const MatmulAxis& axis, int32_t original, int32_t single) {
        return static_cast<int32_t>(belay::matmul::piecesOf(axis.length > 0 ? axis.length : original, single));
    };
    dim = result_.usedCoreNum;
    mDim = pieces(request_.m, result_.M, result_.singleCoreM);
    nDim = pieces(request_.n, result_.N, result_.singleCoreN);
    return 0;
}

int32_t MultiCoreMatmulTiling::SetDim(int32_t dim) {
    if (dim < 1 || dim > kMaxCores) return fail("SetDim", fmt::format("dim is {}, not from 1 to {}", dim, kMaxCores));
    return set(request_.cores, dim);
}

int32_t MultiCoreMatmulTiling::SetSingleShape(int32_t singleMIn, int32_t singleNIn, int32_t singleKIn) {
    return setAxes("SetSingleShape", request_, &MatmulAxis::single, singleMIn, singleNIn, singleKIn);
}

int32_t MultiCoreMatmulTiling::SetSingleRange(int32_t maxM, int32_t maxN, int32_t maxK, int32_t minM, int32_t minN,
                                              int32_t minK) {
    if (setAxes("SetSingleRange", request_, &MatmulAxis::singleMax, maxM, maxN, maxK) != 0) return -1;
    return setAxes("SetSingleRange", request_, &MatmulAxis::singleMin, minM, minN, minK);
}

int32_t MultiCoreMatmulTiling::SetAlignSplit(int32_t alignM, int32_t alignN, int32_t alignK) {
    return setAxes("SetAlignSplit", request_, &MatmulAxis::singleUnit, alignM, alignN, alignK);
}

int32_t MultiCoreMatmulTiling::GetSingleShape(int32_t& shapeM, int32_t& shapeN, int32_t& shapeK) const {
    if (result_.usedCoreNum == 0) return fail("GetSingleShape", "there is no tiling yet: call GetTiling first");
    shapeM = result_.singleCoreM;
    shapeN = result_.singleCoreN;
    shapeK = result_.singleCoreK;
    return 0;
}

}  // namespace matmul_tiling
