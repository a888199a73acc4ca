// From a choice of template arguments, or the tiling key that encodes one, to that instance of a kernel.
#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include "belay/launch_abi.h"
#include "belay/project/template_arguments.h"
#include "belay/project/types_in_keys.h"

namespace belay::project {

// One choice of a value for every argument.
struct Combination {
    uint64_t values[TemplateArguments::kCapacity] = {};
    uint64_t kernelType = INVALID_TILING_KEY;
    bool isListed = true;
};

constexpr size_t placeOf(const TemplateArgument& argument, const TemplateArguments& declared) {
    size_t place = 0;
    while (place < declared.size && std::string_view(declared.list[place].name) != argument.name) ++place;
    return place;
}

// The index counts the selection's combinations.
constexpr Combination combinationIn(const TemplateArguments& selection, const TemplateArguments& declared,
                                    uint64_t index) {
    Combination result;
    for (size_t i = 0; i < selection.size; ++i) {
        const TemplateArgument& argument = selection.list[i];
        const uint64_t value = argument.at(index % argument.count());
        index /= argument.count();
        if (argument.kind == TemplateArgument::Kind::KernelType) result.kernelType = value;
        if (const size_t place = placeOf(argument, declared); place < declared.size) result.values[place] = value;
    }
    return result;
}

constexpr bool takes(const TemplateArgument& argument, uint64_t value) {
    for (uint64_t i = 0, count = argument.count(); i < count; ++i) {
        if (argument.at(i) == value) return true;
    }
    return false;
}

// For a key that no selection lists it gives the first combination, which is then not `isListed`.
template <size_t Count>
constexpr Combination combinationOfKey(const TemplateArguments& declared, const TemplateArguments (&selections)[Count],
                                       uint64_t key) {
    Combination result;
    for (size_t i = 0; i < declared.size; ++i) {
        const TemplateArgument& argument = declared.list[i];
        const uint64_t code = argument.bits < 64 ? key % (uint64_t{1} << argument.bits) : key;
        key = argument.bits < 64 ? key >> argument.bits : 0;
        const bool isPosition = argument.kind == TemplateArgument::Kind::Number;
        result.values[i] = !isPosition ? code : code < argument.count() ? argument.at(code) : INVALID_TILING_KEY;
    }
    for (const TemplateArguments& selection : selections) {
        result.kernelType = INVALID_TILING_KEY;
        bool fits = key == 0;
        for (size_t i = 0; fits && i < selection.size; ++i) {
            const TemplateArgument& argument = selection.list[i];
            const size_t place = placeOf(argument, declared);
            const uint64_t value = place < declared.size ? result.values[place] : argument.at(0);
            fits = takes(argument, value);
            if (argument.kind == TemplateArgument::Kind::KernelType) result.kernelType = value;
        }
        if (fits) return result;
    }
    result = combinationIn(selections[0], declared, 0);
    result.isListed = false;
    return result;
}

inline std::optional<device::KernelType> kernelTypeWithId(uint64_t id) {
    if (id == INVALID_TILING_KEY) return std::nullopt;
    if (id == ASCENDC_TPL_MIX_AIC_1_1) return device::KernelType::Mixed1To1;
    if (id == ASCENDC_TPL_MIX_AIC_1_2) return device::KernelType::Mixed1To2;
    return id == ASCENDC_TPL_AIC_ONLY || id == ASCENDC_TPL_MIX_AIC_1_0 ? device::KernelType::Cube
                                                                       : device::KernelType::Vector;
}

template <const TemplateArguments& Declared, const Combination& Choice>
class TemplateInstance {
public:
    // `pick` takes four integer sequences, values and types by turns, and returns the instance with those template
    // arguments.
    template <typename Pick>
    static auto of(Pick pick) {
        return pick(runOf<0>(), runOf<1>(), runOf<2>(), runOf<3>());
    }

private:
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

    template <size_t Run, size_t... Offset>
    static auto valuesOf(std::index_sequence<Offset...>) {
        return std::integer_sequence<uint64_t, Choice.values[startOf(Run) + Offset]...>();
    }

    template <size_t Run>
    static auto runOf() {
        return valuesOf<Run>(std::make_index_sequence<startOf(Run + 1) - startOf(Run)>());
    }
};

// Calls f with one std::integral_constant for each value.
template <uint64_t... Values, typename Function>
auto withConstants(std::integer_sequence<uint64_t, Values...>, Function f) {
    return f(std::integral_constant<uint64_t, Values>()...);
}

}  // namespace belay::project

// C++17 lambdas have no template parameter lists, so each run of arguments arrives as the pack of one lambda.
#define BELAY_PICK_INSTANCE(name)                                                                              \
    [](auto first, auto second, auto third, auto fourth) {                                                     \
        using namespace ::belay::project;                                                                      \
        return withConstants(first, [=](auto... a) {                                                           \
            return withConstants(second, [=](auto... b) {                                                      \
                return withConstants(third, [=](auto... c) {                                                   \
                    return withConstants(fourth, [](auto... d) {                                               \
                        return &name<decltype(a)::value..., typename TypeWithId<decltype(b)::value>::Type...,  \
                                     decltype(c)::value..., typename TypeWithId<decltype(d)::value>::Type...>; \
                    });                                                                                        \
                });                                                                                            \
            });                                                                                                \
        });                                                                                                    \
    }

// What a package compiles after a template kernel's source, for the key in TILING_KEY_VAR. It defines the scope as the
// namespaces around ASCENDC_TPL_SEL.
#define BELAY_KEYED_INSTANCE(name, mustBeListed)                                                                      \
    static constexpr ::belay::project::Combination kBelayChoice = ::belay::project::combinationOfKey(                 \
        BELAY_TEMPLATE_SCOPE kBelayDeclaredArguments,                                                                 \
        BELAY_TEMPLATE_SCOPE kBelaySelectedArguments<::belay::project::TemplateArguments>, TILING_KEY_VAR);           \
    static_assert(kBelayChoice.isListed || !(mustBeListed), "ASCENDC_TPL_SEL lists no instance for this tiling key"); \
    extern "C" __attribute__((visibility("default"))) const uint64_t belayInstanceType = kBelayChoice.kernelType;     \
    extern "C" const void* belayInstance() {                                                                          \
        using Instance =                                                                                              \
            ::belay::project::TemplateInstance<BELAY_TEMPLATE_SCOPE kBelayDeclaredArguments, kBelayChoice>;           \
        return reinterpret_cast<const void*>(Instance::of(BELAY_PICK_INSTANCE(name)));                                \
    }
