// What is behind aclTensorDesc, aclDataBuffer and aclopAttr.
#pragma once

#include "belay/acl/single_op.h"
#include "belay/project/registry.h"
#include "framework/descriptors.h"
#include "framework/tensor.h"

struct aclDataBuffer {
    void* data;
    size_t size;
};

struct aclTensorDesc {
    belay::framework::Tensor tensor;  // contiguous, and without data
    std::string name = {};
    bool isOnHost = false;
    std::optional<std::vector<std::byte>> constant = {};
};

struct aclopAttr {
    std::vector<belay::project::NamedAttribute> values;
};

namespace belay::package {

// Refuses a handle that is null or has been destroyed.
template <typename Object>
Object& live(const Object* handle) {
    return *framework::Descriptors<Object>::instance().find(runtime::required(handle, "the handle"),
                                                            "its destroying call");
}

}  // namespace belay::package
