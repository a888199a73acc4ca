// BELAY_TEMPLATE_KERNEL(name) is the belay::Kernel with every instance that ASCENDC_TPL_SEL lists. It goes in a file
// that includes the kernel's source.
#pragma once

#include <string_view>

#include "belay/ascendc/types.h"
#include "belay/project/operator.h"
#include "belay/project/template_arguments.h"

namespace belay::project {

template <uint64_t Id>
struct TypeWithId;

#define BELAY_TYPE_WITH_ID(id, Element) \
    template <>                         \
    struct TypeWithId<C_DT_##id> {      \
        using Type = Element;           \
    }
BELAY_TYPE_WITH_ID(FLOAT, float);
BELAY_TYPE_WITH_ID(FLOAT16, half);
BELAY_TYPE_WITH_ID(BF16, bfloat16_t);
BELAY_TYPE_WITH_ID(DOUBLE, double);
BELAY_TYPE_WITH_ID(BOOL, bool);
BELAY_TYPE_WITH_ID(INT4, AscendC::int4b_t);
BELAY_TYPE_WITH_ID(INT8, int8_t);
BELAY_TYPE_WITH_ID(INT16, int16_t);
BELAY_TYPE_WITH_ID(INT32, int32_t);
BELAY_TYPE_WITH_ID(INT64, int64_t);
BELAY_TYPE_WITH_ID(UINT8, uint8_t);
BELAY_TYPE_WITH_ID(UINT16, uint16_t);
BELAY_TYPE_WITH_ID(UINT32, uint32_t);
BELAY_TYPE_WITH_ID(UINT64, uint64_t);
BELAY_TYPE_WITH_ID(COMPLEX32, complex32);
BELAY_TYPE_WITH_ID(COMPLEX64, complex64);
BELAY_TYPE_WITH_ID(HIFLOAT8, hifloat8_t);
BELAY_TYPE_WITH_ID(FLOAT8_E5M2, fp8_e5m2_t);
BELAY_TYPE_WITH_ID(FLOAT8_E4M3FN, fp8_e4m3fn_t);
BELAY_TYPE_WITH_ID(FLOAT4_E2M1, fp4x2_e2m1_t);
BELAY_TYPE_WITH_ID(FLOAT4_E1M2, fp4x2_e1m2_t);
#undef BELAY_TYPE_WITH_ID

// One choice of a value for every argument.
struct Combination {
    uint64_t values[TemplateArguments::kCapacity] = {};
    uint64_t kernelType = INVALID_TILING_KEY;
};

constexpr uint64_t combinationCount(const TemplateArguments& selection) {
    uint64_t count = 1;
    for (size_t i = 0; i < selection.size; ++i) count *= selection.list[i].count();
    return count;
}

template <const TemplateArguments& Declared, const auto& Selections>
class TemplateKernel {
public:
    // `pick` takes four integer sequences, values and types by turns, and returns the instance with those template
    // arguments.
    template <typename Pick>
    static Kernel make(Pick pick) {
        return make(pick, std::make_index_sequence<total()>());
    }

private:
    static constexpr uint64_t total() {
        uint64_t count = 0;
        for (const TemplateArguments& selection : Selections) count += combinationCount(selection);
        return count;
    }

    static constexpr Combination combination(uint64_t index) {
        const TemplateArguments* selection = Selections;
        while (index >= combinationCount(*selection)) index -= combinationCount(*selection++);
        Combination result;
        for (size_t i = 0; i < selection->size; ++i) {
            const TemplateArgument& argument = selection->list[i];
            const uint64_t value = argument.at(index % argument.count());
            index /= argument.count();
            if (argument.kind == TemplateArgument::Kind::KernelType) result.kernelType = value;
            for (size_t place = 0; place < Declared.size; ++place) {
                if (std::string_view(Declared.list[place].name) == argument.name) result.values[place] = value;
            }
        }
        return result;
    }

    // Where a run of values (even) or of types (odd) starts among the declared arguments.
    static constexpr size_t startOf(size_t run) {
        size_t place = run == 0 ? 0 : startOf(run - 1);
        while (run != 0 && place < Declared.size &&
               (Declared.list[place].kind == TemplateArgument::Kind::Type) == (run % 2 == 0)) {
            ++place;
        }
        return place;
    }
    static_assert(startOf(4) == Declared.size,
                  "Belay supports at most two runs of type arguments, the last at the end");

    template <uint64_t Index, size_t Run, size_t... Offset>
    static auto valuesOf(std::index_sequence<Offset...>) {
        return std::integer_sequence<uint64_t, combination(Index).values[startOf(Run) + Offset]...>();
    }

    template <uint64_t Index, size_t Run>
    static auto runOf() {
        return valuesOf<Index, Run>(std::make_index_sequence<startOf(Run + 1) - startOf(Run)>());
    }

    template <uint64_t Index, typename Pick>
    static Kernel::Instance instance(Pick pick) {
        constexpr Combination kChoice = combination(Index);
        Kernel::Instance result =
            Kernel::instanceOf(pick(runOf<Index, 0>(), runOf<Index, 1>(), runOf<Index, 2>(), runOf<Index, 3>()));
        result.key = encodeTilingKey(Declared, kChoice.values, Declared.size);
        result.type = kernelTypeWithId(kChoice.kernelType);
        return result;
    }

    template <typename Pick, size_t... Index>
    static Kernel make(Pick pick, std::index_sequence<Index...>) {
        return Kernel(std::vector<Kernel::Instance>{instance<Index>(pick)...});
    }

    static std::optional<device::KernelType> kernelTypeWithId(uint64_t id) {
        if (id == INVALID_TILING_KEY) return std::nullopt;
        if (id == ASCENDC_TPL_MIX_AIC_1_1) return device::KernelType::Mixed1To1;
        if (id == ASCENDC_TPL_MIX_AIC_1_2) return device::KernelType::Mixed1To2;
        return id == ASCENDC_TPL_AIC_ONLY || id == ASCENDC_TPL_MIX_AIC_1_0 ? device::KernelType::Cube
                                                                           : device::KernelType::Vector;
    }
};

// Calls f with one std::integral_constant for each value.
template <uint64_t... Values, typename Function>
auto withConstants(std::integer_sequence<uint64_t, Values...>, Function f) {
    return f(std::integral_constant<uint64_t, Values>()...);
}

}  // namespace belay::project

// C++17 lambdas have no template parameter lists, so each run of arguments arrives as the pack of one lambda.
#define BELAY_TEMPLATE_KERNEL(name)                                                                                    \
    ::belay::project::TemplateKernel<                                                                                  \
        kBelayDeclaredArguments, kBelaySelectedArguments<::belay::project::TemplateArguments>>::make([](auto first,    \
                                                                                                        auto second,   \
                                                                                                        auto third,    \
                                                                                                        auto fourth) { \
        using namespace ::belay::project;                                                                              \
        return withConstants(first, [=](auto... a) {                                                                   \
            return withConstants(second, [=](auto... b) {                                                              \
                return withConstants(third, [=](auto... c) {                                                           \
                    return withConstants(fourth, [](auto... d) {                                                       \
                        return &name<decltype(a)::value..., typename TypeWithId<decltype(b)::value>::Type...,          \
                                     decltype(c)::value..., typename TypeWithId<decltype(d)::value>::Type...>;         \
                    });                                                                                                \
                });                                                                                                    \
            });                                                                                                        \
        });                                                                                                            \
    })
