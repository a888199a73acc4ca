// How a tensor with a layout reaches the library, and the copies that the library has for it.
#pragma once

#include "belay/ascendc/fixpipe_params.h"
#include "belay/tensor/params.h"

// The patterns, with the elements in a row of a fractal when MakeFrameLayout is given no trait.
// clang-format off
#define BELAY_TENSOR_PATTERNS(X) \
    X(ND, 1) X(DN, 1) X(NDExt, 1) X(DNExt, 1) X(NZ, 16) \
    X(ZN, 16) X(ZZ, 16) X(NN, 2) X(ScaleAND, 2) X(ScaleADN, 2) \
    X(ScaleBND, 2) X(ScaleBDN, 2) X(NCHW, 1) X(NHWC, 1) X(NC1HWC0, 1)
// clang-format on

// The copies: name, source, destination, and the layouts that each takes, in words.
#define BELAY_TENSOR_COPIES(X)                                                                                        \
    X(GM2L1, GM, L1,                                                                                                  \
      "ND(Ext) or DN(Ext) to NZ or ZN, ScaleA to ZZ, ScaleB to NN, NCHW or NHWC to NC1HWC0, or ND(Ext), NZ, ZN, ZZ, " \
      "NN or NC1HWC0 to the same")                                                                                    \
    X(L12L0A, L1, L0A, "NZ, ZN or NC1HWC0 to NZ")                                                                     \
    X(L12L0B, L1, L0B, "ZN or NZ to ZN")                                                                              \
    X(L12L0ScaleA, L1, L0ScaleA, "ZZ to ZZ")                                                                          \
    X(L12L0ScaleB, L1, L0ScaleB, "NN to NN")                                                                          \
    X(L12BT, L1, BIAS, "ND(Ext) to the same")                                                                         \
    X(L12FB, L1, FIXBUF, "ND(Ext) to the same")                                                                       \
    X(L12UB, L1, UB, "ND(Ext), DN(Ext) or NZ to the same")                                                            \
    X(L0C2GM, L0C, GM, "NZ to ND(Ext), DN(Ext), NZ, NCHW, NHWC or NC1HWC0")                                           \
    X(L0C2UB, L0C, UB, "NZ to ND(Ext), DN(Ext) or NZ")                                                                \
    X(L0C2L1, L0C, L1, "NZ to NZ")                                                                                    \
    X(GM2UB, GM, UB, "NDExt, DNExt, NZ or ZN to the same")                                                            \
    X(UB2GM, UB, GM, "NDExt, DNExt or NZ to the same")                                                                \
    X(UB2L1, UB, L1, "NDExt, DNExt, NZ or ZN to the same")                                                            \
    X(UB2UB, UB, UB, "NDExt, DNExt, NZ or ZN to the same")

namespace belay::tensor {

#define BELAY_TENSOR_NAME(name, ...) name,
enum class Form : uint8_t { BELAY_TENSOR_PATTERNS(BELAY_TENSOR_NAME) Unknown };
enum class Path : uint8_t { BELAY_TENSOR_COPIES(BELAY_TENSOR_NAME) };
#undef BELAY_TENSOR_NAME

constexpr bool isRowMajor(Form form) { return form == Form::ND || form == Form::NDExt; }
constexpr bool isColumnMajor(Form form) { return form == Form::DN || form == Form::DNExt; }
constexpr bool isImage(Form form) { return form == Form::NCHW || form == Form::NHWC || form == Form::NC1HWC0; }

// The patterns come in pairs, one the transpose of the other. This gives the one that is described directly.
constexpr Form uprightOf(Form form) {
    // clang-format off
    switch (form) {
        case Form::DN: return Form::ND;
        case Form::DNExt: return Form::NDExt;
        case Form::ZN: return Form::NZ;
        case Form::NN: return Form::ZZ;
        case Form::ScaleBDN: return Form::ScaleAND;
        case Form::ScaleBND: return Form::ScaleADN;
        default: return form;
    }
    // clang-format on
}

// In elements, of which a byte of a 4-bit type has two.
struct Mode {
    int64_t extent = 1;
    int64_t stride = 0;
};

// An image has its modes in the order of its name. A matrix has them in this one, and a flat one has no inner modes.
enum MatrixMode : uint8_t { kBatch, kInnerRows, kOuterRows, kInnerColumns, kOuterColumns, kModeCount };

struct View {
    uint64_t address;
    ElementType type;
    Form form;
    bool batched;
    uint8_t cacheMode;
    Mode modes[kModeCount];
};

enum class Scaling : uint8_t { None, Scalar, PerColumn };

// What happens to results on their way out of L0C.
struct Drain {
    AscendC::Te::CopyL0C2UBTrait trait;
    QuantMode_t mode;
    Scaling scaling;
    uint64_t factor = 0;
    View factors = {};
    AscendC::Te::FixpipeParams params = {};
};

struct Product {
    AscendC::Te::MmadParams params;
    uint64_t bias;  // its address, in the bias table or in L0C
    bool fromBiasTable;
    bool disableGemv;
    AscendC::Te::MmadType type;
};

}  // namespace belay::tensor

namespace belay::device {

// Each does nothing on the other kind of core.
BELAY_ON_CUBE void copyOnCube(tensor::Path path, const tensor::View& dst, const tensor::View& src);
BELAY_ON_VECTOR void copyOnVector(tensor::Path path, const tensor::View& dst, const tensor::View& src);
BELAY_ON_CUBE void copyResults(tensor::Path path, const tensor::View& dst, const tensor::View& src,
                               const tensor::Drain& drain);
BELAY_ON_CUBE void copyPatches(const tensor::View& dst, const tensor::View& src,
                               const AscendC::Te::Img2ColWindow& window, uint16_t padding);
BELAY_ON_CUBE void multiplyViews(const tensor::View& c, const tensor::View& a, const tensor::View& b,
                                 const tensor::Product& product);

}  // namespace belay::device
