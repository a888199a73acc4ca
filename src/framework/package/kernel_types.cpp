#include "framework/package/kernel_types.h"

#include <fmt/core.h>

namespace belay::package {
namespace {

using project::Parameter;

// Those whose names do not follow from the enumerator's.
struct TypeNames {
    ge::DataType type;
    const char* inBuild;
    const char* inKernel;
};

constexpr TypeNames kTypeNames[] = {{ge::DT_FLOAT, "float32", "float"},
                                    {ge::DT_FLOAT16, "float16", "half"},
                                    {ge::DT_BF16, "bfloat16", "bfloat16_t"},
                                    {ge::DT_DOUBLE, "double", "double"},
                                    {ge::DT_BOOL, "bool", "bool"},
                                    {ge::DT_INT4, "int4", "int4b_t"},
                                    {ge::DT_UINT1, "uint1", "uint8_t"},
                                    {ge::DT_COMPLEX32, "complex32", "complex32"},
                                    {ge::DT_COMPLEX64, "complex64", "complex64"},
                                    {ge::DT_FLOAT8_E5M2, "float8_e5m2", "fp8_e5m2_t"},
                                    {ge::DT_FLOAT8_E4M3FN, "float8_e4m3fn", "fp8_e4m3fn_t"},
                                    {ge::DT_FLOAT8_E8M0, "float8_e8m0", "fp8_e8m0_t"},
                                    {ge::DT_FLOAT4_E2M1, "float4_e2m1", "fp4x2_e2m1_t"},
                                    {ge::DT_FLOAT4_E1M2, "float4_e1m2", "fp4x2_e1m2_t"}};

std::string withEachLetter(std::string_view text, int (*change)(int)) {
    std::string changed;
    for (const unsigned char letter : text) changed += static_cast<char>(change(letter));
    return changed;
}

std::string kernelNameOf(ge::DataType type) {
    const auto* known = std::ranges::find(kTypeNames, type, &TypeNames::type);
    return known != std::end(kTypeNames) ? known->inKernel : buildNameOf(type) + "_t";
}

const Parameter* inputCalled(const project::Parameters& parameters, const Text& name) {
    const auto found = std::ranges::find(parameters.inputs, name, &Parameter::name);
    return found != parameters.inputs.end() ? &*found : nullptr;
}

template <typename T>
T entryOf(const std::vector<T>& list, bool isFree, size_t row, T otherwise) {
    return list.empty() ? otherwise : list[isFree ? 0 : std::min(row, list.size() - 1)];
}

}  // namespace

std::string buildNameOf(ge::DataType type) {
    const auto* known = std::ranges::find(kTypeNames, type, &TypeNames::type);
    return known != std::end(kTypeNames) ? known->inBuild : withEachLetter(ge::GetDataTypeName(type) + 3, std::tolower);
}

TensorForm declaredForm(const project::Parameters& parameters, const Parameter& parameter, size_t row) {
    const Parameter* forType = inputCalled(parameters, parameter.typeFollows);
    const Parameter* forFormat = inputCalled(parameters, parameter.formatFollows);
    const Parameter& typed = forType != nullptr ? *forType : parameter;
    const Parameter& formatted = forFormat != nullptr ? *forFormat : parameter;
    return {entryOf(typed.types, typed.typesAreFree, row, ge::DT_FLOAT),
            entryOf(formatted.formats, formatted.formatsAreFree, row, ge::FORMAT_ND)};
}

std::vector<Combination> combinationsOf(const project::Parameters& parameters, size_t most) {
    std::vector<Parameter> all = parameters.inputs;
    all.insert(all.end(), parameters.outputs.begin(), parameters.outputs.end());
    size_t rows = 1;
    for (const Parameter& each : all)
        rows =
            std::max({rows, each.typesAreFree ? 1 : each.types.size(), each.formatsAreFree ? 1 : each.formats.size()});

    std::vector<Combination> combinations;
    for (size_t number = 0; number < most; ++number) {
        // Its digits choose a row, and then an entry of each free list.
        size_t digits = number / rows;
        Combination combination;
        for (const Parameter& each : all) {
            TensorForm form = declaredForm(parameters, each, number % rows);
            const auto choose = [&](const auto& list) {
                return list[std::exchange(digits, digits / list.size()) % list.size()];
            };
            if (each.typesAreFree && !each.types.empty()) form.type = choose(each.types);
            if (each.formatsAreFree && !each.formats.empty()) form.format = choose(each.formats);
            for (size_t i = 0; i < std::min(combination.size(), parameters.inputs.size()); ++i) {
                if (each.typeFollows == all[i].name) form.type = combination[i].type;
                if (each.formatFollows == all[i].name) form.format = combination[i].format;
            }
            combination.push_back(form);
        }
        if (digits != 0) break;
        combinations.push_back(std::move(combination));
    }
    return combinations;
}

std::vector<std::string> macrosOf(const project::Parameters& parameters, const Combination& combination) {
    std::vector<std::string> macros;
    for (size_t i = 0; i < combination.size(); ++i) {
        if (combination[i].type == ge::DT_UNDEFINED) continue;
        const bool isOutput = i >= parameters.inputs.size();
        const Text& own = (isOutput ? parameters.outputs[i - parameters.inputs.size()] : parameters.inputs[i]).name;
        const std::string name =
            withEachLetter(own, std::toupper) + (isOutput && inputCalled(parameters, own) != nullptr ? "_REF" : "");
        macros.push_back(fmt::format("DTYPE_{}={}", name, kernelNameOf(combination[i].type)));
        macros.push_back(fmt::format("ORIG_DTYPE_{}={}", name, ge::GetDataTypeName(combination[i].type)));
        macros.push_back(fmt::format("FORMAT_{}=FORMAT_{}", name, ge::GetFormatName(combination[i].format)));
    }
    return macros;
}

}  // namespace belay::package
