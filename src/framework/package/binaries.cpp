#include "framework/package/binaries.h"

#include <nlohmann/json.hpp>
#include <numeric>

#include "framework/tensor.h"

namespace belay::package {
namespace {

constexpr size_t kNoFit = 1 << 20;

template <typename Enum, typename Name>
Enum named(const std::string& name, Enum end, Enum otherwise, const Name& nameOf) {
    for (int id = 0; id < end; ++id) {
        if (nameOf(static_cast<Enum>(id)) == name) return static_cast<Enum>(id);
    }
    return otherwise;
}

ListedForm formIn(const nlohmann::json& listed) {
    if (listed.is_null()) return {{ge::DT_UNDEFINED, ge::FORMAT_ND}};
    const std::string type = listed.at("type");
    return {{named(type == "float" ? "float32" : type, ge::DT_MAX, ge::DT_UNDEFINED, buildNameOf),
             named(listed.at("format"), ge::FORMAT_END, ge::FORMAT_RESERVED, ge::GetFormatName)},
            listed.at("takesAnyFormat"),
            listed.at("takesSameSize")};
}

size_t distance(const Operator::Argument& given, const ListedForm& listed) {
    const auto [type, format] = listed.form;
    if (given.tensors.empty()) return type == ge::DT_UNDEFINED ? 0 : 1;
    if (type == ge::DT_UNDEFINED) return kNoFit;
    const TensorArgument& tensor = given.tensors[0];
    const auto isTiled = [](ge::Format each) { return framework::isTiled(static_cast<aclFormat>(each)); };
    const bool typeFits = listed.takesSameSize && GetSizeByDataType(type) == GetSizeByDataType(tensor.type);
    const bool formatFits = !isTiled(format) && (listed.takesAnyFormat || !isTiled(tensor.format));
    return (type == tensor.type ? 0 : typeFits ? 1 : kNoFit) + (format == tensor.format ? 0 : formatFits ? 1 : kNoFit);
}

}  // namespace

std::vector<Binary> binariesIn(const std::string& bundle) {
    const nlohmann::json parsed = nlohmann::json::from_cbor(bundle, true, false);
    std::vector<Binary> binaries;
    if (!parsed.contains("binaries")) return binaries;
    for (const nlohmann::json& forms : parsed.at("binaries"))
        std::ranges::transform(forms, std::back_inserter(binaries.emplace_back()), formIn);
    return binaries;
}

std::optional<Combination> listedFormsFor(const Operator::Call& call, const std::vector<Binary>& binaries) {
    std::vector<Operator::Argument> given = call.inputs;
    given.insert(given.end(), call.outputs.begin(), call.outputs.end());
    std::optional<Combination> closest;
    size_t least = kNoFit;
    for (const Binary& binary : binaries) {
        if (binary.size() != given.size()) continue;
        const size_t total =
            std::transform_reduce(given.begin(), given.end(), binary.begin(), size_t{0}, std::plus(), distance);
        if (total >= least) continue;
        least = total;
        std::ranges::transform(binary, std::back_inserter(closest.emplace()), &ListedForm::form);
    }
    return closest;
}

}  // namespace belay::package
