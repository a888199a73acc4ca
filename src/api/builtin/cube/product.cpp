// The builtins that multiply.
#include "api/builtin/cube/cube_scope.h"
#include "belay/ascendc/cube_bit_mode.h"
#include "isa/cube/mmad.h"

namespace belay::builtin {
namespace {

struct Factors {
    TypedPointer c;
    TypedPointer a;
    TypedPointer b;
    std::optional<uint64_t> bias = std::nullopt;
};

void multiplyBare(const CubeScope& scope, const Factors& factors, const AscendC::MmadParams& params, ProductForm form) {
    Core* core = scope.cube();
    if (core == nullptr) return;
    const auto [sums, high] = splitAddress(Space::L0C, factors.c);
    const Operand table =
        device::operandAt(reinterpret_cast<void*>(factors.bias.value_or(high)), Space::Bias, sums.type);
    multiply(*core, sums, operandIn(Space::L0A, factors.a), operandIn(Space::L0B, factors.b),
             params.cmatrixSource ? &table : nullptr, params, form);
}

AscendC::MmadParams withLayout(AscendC::MmadParams params, bool layout) {
    (CubeScope::core().has(Feature::OptionalGemv) ? params.disableGemv : params.kDirectionAlign) = layout;
    return params;
}

AscendC::MmadParams unpackProduct(uint64_t config) {
    AscendC::MmadBitModeParams packed;
    packed.SetConfig0(config);
    return device::unpack(packed);
}

}  // namespace

#define BELAY_MULTIPLY(form, ...)                                                                        \
    multiplyBare(scope, {__VA_ARGS__}, withLayout({m, n, k, unitFlag, fromBiasTable, fromZero}, layout), \
                 ProductForm::form)

#define BELAY_DEFINE_MADS(name, chips, form)                                      \
    BELAY_MAD(name) {                                                             \
        const CubeScope scope(__func__, Form::chips);                             \
        BELAY_MULTIPLY(form, c, a, b);                                            \
    }                                                                             \
    BELAY_MAD_WITH_BIAS(name) {                                                   \
        const CubeScope scope(__func__, Form::chips);                             \
        BELAY_MULTIPLY(form, c, a, b, bias);                                      \
    }                                                                             \
    BELAY_MAD_PACKED(name) {                                                      \
        const CubeScope scope(__func__, Form::Dav3510);                           \
        multiplyBare(scope, {c, a, b}, unpackProduct(config), ProductForm::form); \
    }
BELAY_DEFINE_MADS(mad, Common, Plain)
BELAY_DEFINE_MADS(mad_mx, Dav3510, Scaled)

BELAY_MAD(mad_s4) {
    const CubeScope scope(__func__, Form::Dav2201);
    BELAY_MULTIPLY(Plain, c, asNibbles(a), asNibbles(b));
}

// Only a product that offsets its weights reads where those offsets lie.
#define BELAY_DEFINE_MAD_WITH_OFFSETS(name)                                                                     \
    BELAY_MAD_WITH_OFFSETS(name) {                                                                              \
        const CubeScope scope(__func__, Form::Dav2201);                                                         \
        if (featureOffset != 0 || offsetsWeights) CubeScope::core().unsupported("an offset for either factor"); \
        name(c, a, b, m, k, n, unitFlag, layout, fromBiasTable, fromZero);                                      \
    }
BELAY_DEFINE_MAD_WITH_OFFSETS(mad)
BELAY_DEFINE_MAD_WITH_OFFSETS(mad_s4)

void mad_sp(device::L0CPointer c, device::L0APointer a, device::L0BPointer b, uint16_t m, uint16_t k, uint16_t n,
            uint8_t unitFlag, bool fromBiasTable, bool fromZero) {
    const CubeScope scope(__func__, Form::Dav2201);
    CubeScope::core().requireType(a.type, {{ElementType::Int8}, {}});
    multiplyBare(scope, {c, a, b}, {m, n, k, unitFlag, fromBiasTable, fromZero}, ProductForm::Sparse);
}

}  // namespace belay::builtin
