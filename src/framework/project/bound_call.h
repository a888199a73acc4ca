// A call, checked against its operator's definition and put in the form that the contexts show.
#pragma once

#include <fmt/core.h>

#include "belay/project/definition.h"
#include "belay/project/operator.h"
#include "framework/project/registry.h"
#include "runtime/errors.h"

namespace belay::project {

template <typename... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> text, Values&&... values) {
    runtime::refuse(ACLNN_ERR_PARAM_INVALID, text, std::forward<Values>(values)...);
}

class BoundCall {
public:
    // For inference, outputs that the call lacks are made up. A call for which a package lists a kernel need not be
    // among the definition's combinations.
    enum class Purpose : uint8_t { Inference, Tiling, ListedTiling };

    BoundCall(const Operator::Call& call, Purpose purpose, Registry& registry = Registry::ofProgram());
    BoundCall(const BoundCall&) = delete;
    BoundCall& operator=(const BoundCall&) = delete;

    Node& node() { return node_; }
    const HostFunctions& functions() const { return *functions_; }
    // As the definition has them on this SoC. Empty without a definition.
    const std::vector<Parameter>& inputs() const { return inputs_; }
    const std::vector<Parameter>& outputs() const { return outputs_; }
    // Which of the definition's combinations of types and formats the call is.
    size_t combination() const { return combination_; }

    // The first tensor given for that input.
    const gert::Tensor& inputNamed(const Text& name) const;

    // Runs the TilingParse function, unless `compileInfo` stands for its result, and the tiling function.
    Tiling tile(const void* compileInfo);

    // Runs the inference functions, or follows the definition's clauses.
    std::vector<TensorArgument> inferOutputs();

private:
    Side bindSide(const char* role, std::vector<Operator::Argument> arguments, const std::vector<Parameter>& declared,
                  bool areInputs) const;
    gert::Shape shapeOf(const std::string& label, const std::vector<int64_t>& dims) const;
    void findCombination(bool mustExist);
    void bindAttributes(const std::vector<NamedAttribute>& given);
    const void* store(const Attribute& value, Attribute::Kind kind, const Text& name);

    const HostFunctions* functions_;
    const ops::OpDef* definition_;
    std::vector<Parameter> inputs_;
    std::vector<Parameter> outputs_;
    size_t combination_ = 0;
    std::vector<std::shared_ptr<const void>> attributeStorage_;
    Node node_;
};

}  // namespace belay::project
