#include <fmt/format.h>

#include "belay/opdev/platform.h"
#include "opdev/recording.h"
#include "runtime/immortal.h"

namespace op {
namespace {

using namespace ge;
using belay::opdev::factsOf;

// Each holds the values of those before it, but for the two pairs that PromoteType widens.
constexpr DataType kPromotionOrder[] = {DT_BOOL,  DT_UINT8,   DT_INT8, DT_INT16, DT_INT32,
                                        DT_INT64, DT_FLOAT16, DT_BF16, DT_FLOAT, DT_DOUBLE};
constexpr std::pair<DataType, DataType> kComplexTypes[] = {
    {DT_COMPLEX32, DT_FLOAT16}, {DT_COMPLEX64, DT_FLOAT}, {DT_COMPLEX128, DT_DOUBLE}};

DataType realPartOf(DataType type) {
    const auto* found = std::ranges::find(kComplexTypes, type, &std::pair<DataType, DataType>::first);
    return found != std::end(kComplexTypes) ? found->second : type;
}

bool isNarrowFloat(DataType type) {
    return CheckType(type, {DT_HIFLOAT8, DT_FLOAT8_E5M2, DT_FLOAT8_E4M3FN, DT_FLOAT8_E8M0, DT_FLOAT6_E3M2,
                            DT_FLOAT6_E2M3, DT_FLOAT4_E2M1, DT_FLOAT4_E1M2});
}

}  // namespace

bool IsComplexType(DataType type) { return realPartOf(type) != type; }
bool IsFloatingType(DataType type) {
    return CheckType(type, {DT_FLOAT16, DT_BF16, DT_FLOAT, DT_DOUBLE}) || isNarrowFloat(type);
}
bool IsIntegralType(DataType type, bool countsBool) {
    return CheckType(type, {DT_INT8, DT_INT16, DT_INT32, DT_INT64, DT_UINT8, DT_UINT16, DT_UINT32, DT_UINT64}) ||
           (countsBool && type == DT_BOOL);
}
bool IsRealNumberType(DataType type) { return IsFloatingType(type) || IsIntegralType(type); }
bool IsNumberType(DataType type) {
    return IsRealNumberType(type) || CheckType(type, {DT_COMPLEX64, DT_COMPLEX128, DT_QINT8, DT_QUINT8, DT_QINT32});
}
bool IsBasicType(DataType type) {
    return (IsNumberType(type) && !isNarrowFloat(type)) || CheckType(type, {DT_QINT16, DT_QUINT16});
}

DataType PromoteType(DataType first, DataType second) {
    if (first == second) return first;
    if (CheckType(first, {DT_UINT16, DT_UINT32, DT_UINT64}) && CheckType(second, {DT_COMPLEX64, DT_COMPLEX128}))
        return first == DT_UINT64 ? DT_COMPLEX128 : second;
    const auto [lower, higher] = std::minmax({std::ranges::find(kPromotionOrder, realPartOf(first)),
                                              std::ranges::find(kPromotionOrder, realPartOf(second))});
    if (higher == std::end(kPromotionOrder)) return DT_UNDEFINED;
    const bool neitherHoldsOther = higher == lower + 1 && CheckType(*higher, {DT_INT8, DT_BF16});
    const DataType real = higher[neitherHoldsOther ? 1 : 0];
    if (!IsComplexType(first) && !IsComplexType(second)) return real;
    return std::ranges::find(kComplexTypes, real, &std::pair<DataType, DataType>::second)->first;
}

bool CanCast(DataType from, DataType to) {
    if (to == DT_BOOL) return from == DT_BOOL;
    return IsComplexType(from) ? IsComplexType(to) : !(IsFloatingType(from) && IsIntegralType(to));
}

size_t TypeSize(DataType type) { return GetSizeByDataType(type) > 0 ? GetSizeByDataType(type) : 16; }

int64_t CalcShapeBytes(int64_t count, DataType type, bool roundsUp) {
    const auto size = static_cast<int64_t>(TypeSize(type));
    if (size < ge::kDataTypeSizeBitOffset) return count * size;
    return (count * (size - ge::kDataTypeSizeBitOffset) + (roundsUp ? 7 : 0)) / 8;
}

aclDataType ToAclDataType(DataType type) {
    const auto same = static_cast<aclDataType>(type);
    return belay::framework::bitsOf(same) != 0 || same == ACL_STRING ? same : ACL_DT_UNDEFINED;
}

bool IsPrivateFormat(Format format) { return format < FORMAT_END && belay::framework::isTiled(ToAclFormat(format)); }

bool CanPickViewAsContiguous(const aclTensor* tensor) {
    std::multimap<int64_t, int64_t> sizesByStride;
    for (size_t axis = 0; axis < tensor->rank(); ++axis) {
        if (tensor->viewShape[axis] != 1) sizesByStride.emplace(tensor->strides[axis], tensor->viewShape[axis]);
    }
    int64_t dense = 1;
    for (const auto& [stride, size] : sizesByStride) {
        if (stride != std::exchange(dense, dense * size)) return tensor->empty();
    }
    return true;
}

bool CanPickViewAsContiguous(std::initializer_list<const aclTensor*> tensors) {
    return std::ranges::all_of(tensors, [&](const aclTensor* each) {
        const aclTensor* first = *tensors.begin();
        return each->viewShape == first->viewShape && each->strides == first->strides && CanPickViewAsContiguous(each);
    });
}

bool Validate(const aclTensor* tensor) {
    const std::optional<uint64_t> bytes = tensor->extentBytes();
    const belay::opdev::TensorFacts& facts = factsOf(tensor);
    return bytes && std::cmp_less_equal(*bytes, GetSizeInBytes(facts.storageShape.GetShapeSize(), facts.type));
}

AscendString ToString(DataType type) { return GetDataTypeName(type); }
AscendString ToString(Format format) { return GetFormatName(format); }
AscendString ToString(const gert::Shape& shape) { return ToString(ToShapeVector(shape)); }
AscendString ToString(const Strides& strides) { return fmt::format("[{}]", fmt::join(strides, ", ")).c_str(); }

AscendString ToString(const std::initializer_list<DataType>& types) {
    std::vector<const char*> names(types.size());
    std::ranges::transform(types, names.begin(), GetDataTypeName);
    return fmt::format("[{}]", fmt::join(names, ", ")).c_str();
}

AscendString ToString(SocVersion version) {
    constexpr const char* kNames[] = {"Ascend910", "Ascend910B", "Ascend910_93", "Ascend950",  "Ascend910E",
                                      "Ascend310", "Ascend310P", "Ascend310B",   "Ascend310C", "Ascend610Lite",
                                      "KirinX90",  "Kirin9030",  "Ascend350"};
    const auto index = static_cast<size_t>(version);
    return index < std::size(kNames) ? kNames[index] : "UnknownSocVersion";
}

SocVersion PlatformInfo::GetSocVersion() const {
    const belay::Text family = GetPlatformInfos()->resource("version", "Short_SoC_version");
    for (const SocVersion version : {SocVersion::ASCEND910B, SocVersion::ASCEND910_93, SocVersion::ASCEND950}) {
        if (family == ToString(version).GetString()) return version;
    }
    return SocVersion::RESERVED_VERSION;
}

bool PlatformInfo::CheckSupport(SocSpec spec, SocSpecAbility ability) const {
    constexpr const char* kModes[] = {"f162f16",   "f162f32",   "h322f32",  "f322f32", "u32u8u8", "s32s8s8", "s32u8s8",
                                      "f16f16f16", "f32f16f16", "f16f16u2", "u8",      "s8",      "u8s8",    "f16u2"};
    const auto index = static_cast<size_t>(ability);
    const std::string modes =
        "," + GetPlatformInfos()->resource("AICoreintrinsicDtypeMap", "Intrinsic_mmad").str() + ",";
    return spec == SocSpec::INST_MMAD && index < std::size(kModes) &&
           modes.find(fmt::format(",{},", kModes[index])) != std::string::npos;
}

}  // namespace op

fe::PlatFormInfos* belay::opdev::currentPlatform() {
    thread_local fe::PlatFormInfos platform;
    platform = fe::PlatFormInfos(&runtime::currentSoc());
    return &platform;
}
