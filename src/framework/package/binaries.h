// The kernels that a library lists in op_host/config. The vendor compiles these, whatever the definition says.
#pragma once

#include "belay/project/operator.h"
#include "framework/package/kernel_types.h"

namespace belay::package {

struct ListedForm {
    TensorForm form;  // of DT_UNDEFINED if the binary is for calls without this tensor
    bool takesAnyFormat = false;
    bool takesSameSize = false;
};

using Binary = std::vector<ListedForm>;

std::vector<Binary> binariesIn(const std::string& bundle);

// The forms of the binary that is closest to the call, if any takes it.
std::optional<Combination> listedFormsFor(const Operator::Call& call, const std::vector<Binary>& binaries);

}  // namespace belay::package
