// The types and formats for which an operator's kernel is compiled.
#pragma once

#include "framework/project/registry.h"

namespace belay::package {

struct TensorForm {
    ge::DataType type;
    ge::Format format;
};

// One form for each input and then each output.
using Combination = std::vector<TensorForm>;

// What the definition says of a parameter in that row. Lists that are free to combine give their first entry.
TensorForm declaredForm(const project::Parameters& parameters, const project::Parameter& parameter, size_t row);

// The first of those that the definition allows, in its order.
std::vector<Combination> combinationsOf(const project::Parameters& parameters, size_t most);

// DTYPE_X=half and its kin. A tensor of DT_UNDEFINED has none.
std::vector<std::string> macrosOf(const project::Parameters& parameters, const Combination& combination);

// As the vendor's build files spell it, such as "float16".
std::string buildNameOf(ge::DataType type);

}  // namespace belay::package
