// The template arguments of a Matmul object, and the plain description that the library gets of them.
#pragma once

#include "belay/ascendc/mx_types.h"
#include "belay/ascendc/tensor.h"
#include "belay/matmul/config.h"
#include "belay/matmul/footprint.h"

namespace belay::matmul {

using CopyOutHook = void (*)(const __gm__ void* gm, const AscendC::LocalTensor<int8_t>& co1Local,
                             const void* dataCopyOutParams, uint64_t tilingPtr, uint64_t dataPtr);
using CopyInHook = void (*)(const AscendC::LocalTensor<int8_t>& matrix, const __gm__ void* gm, int row, int col,
                            int height, int width, uint64_t tilingPtr, uint64_t dataPtr);

struct Hooks {
    CopyOutHook copyOut;
    CopyInHook copyA;
    CopyInHook copyB;
};

// Which base blocks of C are computed.
enum class Coverage : uint8_t { Whole, UpperTriangle, LowerTriangle };

// How a base block of C is shared between the UBs of two vector cores. The values are those of Fixpipe's dualDstCtl.
enum class Halving : uint8_t { None, ByRows, ByColumns };

// The MX scales of a factor.
struct ScaleType {
    bool present = false;
    AscendC::TPosition position = AscendC::TPosition::GM;
    CubeFormat format = CubeFormat::ND;
    bool transposable = true;
};

struct MatrixType {
    AscendC::TPosition position;
    CubeFormat format;
    ElementType element;
    LayoutMode layout;
    bool transposable;
    bool shared;
    bool sparse;
    ScaleType scales = {};
};

template <typename Type, typename = void>
inline constexpr ScaleType kScaleType = {};
template <typename Type>
inline constexpr ScaleType kScaleType<Type, std::void_t<decltype(Type::scalePosition)>> = {
    true, Type::scalePosition, Type::scaleFormat, Type::isScaleTrans};

template <typename Type, typename = void>
inline constexpr bool kIsSparse = false;
template <typename Type>
inline constexpr bool kIsSparse<Type, std::void_t<decltype(Type::indexPosition)>> = true;

template <typename Type>
inline constexpr MatrixType kMatrixType = {Type::pos,       Type::format,    kElementType<typename Type::T>,
                                           Type::layout,    Type::isTrans,   Type::ibShare,
                                           kIsSparse<Type>, kScaleType<Type>};

constexpr Factor factorOf(const MatrixType& type, bool isLeft, bool transposed) {
    const bool flipped = transposed != (type.format == CubeFormat::COLUMN_MAJOR);
    // With scales, a vector is multiplied as a matrix of one row.
    const bool isVector = isLeft && type.format == CubeFormat::VECTOR && !type.scales.present;
    return {type.element,
            !isVector && flipped == isLeft,
            isVector,
            type.sparse,
            device::spaceOf(type.position) == Space::L1,
            type.scales.present,
            device::spaceOf(type.scales.position) == Space::L1};
}

}  // namespace belay::matmul

namespace AscendC {

template <TPosition POSITION, CubeFormat FORMAT, typename TYPE, bool ISTRANS = false,
          LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false, TPosition SRCPOS = TPosition::GM>
struct MatmulType {
    using T = TYPE;
    static constexpr TPosition pos = POSITION;
    static constexpr CubeFormat format = FORMAT;
    static constexpr bool isTrans = ISTRANS;
    static constexpr LayoutMode layout = LAYOUT;
    static constexpr bool ibShare = IBSHARE;
    static constexpr TPosition srcPos = SRCPOS;
};

template <TPosition POSITION, TPosition INDEX_POSITION, CubeFormat FORMAT, typename TYPE, bool ISTRANS = false,
          LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false>
struct SparseMatmulType : MatmulType<POSITION, FORMAT, TYPE, ISTRANS, LAYOUT, IBSHARE> {
    static constexpr TPosition indexPosition = INDEX_POSITION;
};

template <TPosition POSITION, TPosition SCALE_POSITION, CubeFormat FORMAT, typename TYPE, bool ISTRANS = false,
          TPosition SRCPOS = TPosition::GM, CubeFormat SCALE_FORMAT = FORMAT, bool SCALE_ISTRANS = ISTRANS,
          TPosition SCALE_SRCPOS = SRCPOS>
struct MatmulTypeWithScale : MatmulType<POSITION, FORMAT, TYPE, ISTRANS, LayoutMode::NONE, false, SRCPOS> {
    static constexpr TPosition scalePosition = SCALE_POSITION;
    static constexpr CubeFormat scaleFormat = SCALE_FORMAT;
    static constexpr bool isScaleTrans = SCALE_ISTRANS;
    static constexpr TPosition srcScalePos = SCALE_SRCPOS;
};

template <belay::matmul::CopyOutHook DataCopyOut = nullptr, belay::matmul::CopyInHook CopyA1 = nullptr,
          belay::matmul::CopyInHook CopyB1 = nullptr>
struct MatmulCallBackFunc {
    static constexpr belay::matmul::CopyOutHook DataCopyOutPtr = DataCopyOut;
    static constexpr belay::matmul::CopyInHook CopyA1Ptr = CopyA1;
    static constexpr belay::matmul::CopyInHook CopyB1Ptr = CopyB1;
};

// The type of the sums in L0C.
template <typename T>
struct GetMmDstType {
    using Type = std::conditional_t<std::is_integral_v<T> || std::is_same_v<T, int4b_t>, int32_t, float>;
};

// Unlike the basic API's Ceil, these keep the width of their arguments.
template <typename T>
constexpr T Ceil(T value, T unit) {
    return (value + unit - 1) / unit;
}
template <typename T>
constexpr T CeilAlign(T value, T unit) {
    return Ceil(value, unit) * unit;
}

template <typename T>
constexpr T Align(T value, T unit) {
    return unit != 0 ? CeilAlign(value, unit) : 0;
}
template <typename T>
constexpr T AlignDown(T value, T unit) {
    return unit != 0 ? value / unit * unit : 0;
}

// What a DataCopyOut callback is told about the base block.
struct DataCopyOutParams {
    uint8_t quantMode = 0;
    uint16_t cBurstNum = 0;
    uint16_t burstLen = 0;
    uint16_t srcStride = 0;
    uint32_t dstStride = 0;
    uint16_t oriNSize = 0;
    bool enUnitFlag = false;
    uint64_t quantScalar = 0;
    int curM = 0;
    int curN = 0;
    uint64_t cbufWorkspaceAddr = 0;
};

namespace Impl {

inline constexpr int32_t QUEUE_DEPTH = 1;
inline constexpr int32_t L1_SIZE = 512 * 1024;

namespace Detail {

template <const auto& MM_CFG, typename...>
struct MatmulPolicy {
    static constexpr belay::matmul::Coverage kCoverage = belay::matmul::Coverage::Whole;
    static constexpr belay::matmul::Halving kHalving = belay::matmul::Halving::None;
};

template <const auto& MM_CFG, typename...>
struct TrianUpperMatmulPolicy : MatmulPolicy<MM_CFG> {
    static constexpr belay::matmul::Coverage kCoverage = belay::matmul::Coverage::UpperTriangle;
};

template <const auto& MM_CFG, typename...>
struct TrianLowerMatmulPolicy : MatmulPolicy<MM_CFG> {
    static constexpr belay::matmul::Coverage kCoverage = belay::matmul::Coverage::LowerTriangle;
};

// Its tiling keeps all of A in L1, which is all that sets it apart.
template <const auto& MM_CFG, typename...>
struct NBuffer33MatmulPolicy : MatmulPolicy<MM_CFG> {};

// The factors' types say all that there is to say about their scales.
template <const auto& MM_CFG, typename...>
struct MatmulWithScalePolicy : MatmulPolicy<MM_CFG> {};

template <const auto& MM_CFG, typename...>
struct SplitMMatmulPolicy : MatmulPolicy<MM_CFG> {
    static constexpr belay::matmul::Halving kHalving = belay::matmul::Halving::ByRows;
};

template <const auto& MM_CFG, typename...>
struct SplitNMatmulPolicy : MatmulPolicy<MM_CFG> {
    static constexpr belay::matmul::Halving kHalving = belay::matmul::Halving::ByColumns;
};

}  // namespace Detail
}  // namespace Impl
}  // namespace AscendC

#define MATMUL_POLICY_DEFAULT_OF(DEFAULT)        \
    template <const auto& = MM_CFG, typename...> \
    class MATMUL_POLICY = AscendC::Impl::Detail::DEFAULT
#define MATMUL_POLICY_TEMPLATE_OF(NAME) \
    template <const auto&, typename...> \
    class NAME
