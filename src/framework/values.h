// What is behind the scalars, arrays and lists that operators take.
#pragma once

#include <array>

#include "framework/tensor.h"

struct aclIntArray {
    belay::framework::Dims values;
};

struct aclFloatArray {
    std::vector<float> values;
};

struct aclBoolArray {
    std::vector<uint8_t> values;
};

struct aclScalar {
    aclDataType type;
    std::array<std::byte, 16> bytes;
};

struct aclTensorList {
    std::vector<const aclTensor*> values;
};

struct aclScalarList {
    std::vector<const aclScalar*> values;
};

namespace belay::framework {

// Each refuses a handle that has been destroyed.
std::shared_ptr<const aclIntArray> share(const aclIntArray& array);
std::shared_ptr<const aclFloatArray> share(const aclFloatArray& array);
std::shared_ptr<const aclBoolArray> share(const aclBoolArray& array);
std::shared_ptr<const aclScalar> share(const aclScalar& scalar);
std::shared_ptr<const aclTensorList> share(const aclTensorList& list);
std::shared_ptr<const aclScalarList> share(const aclScalarList& list);

// Its bytes as that type. Refuses a conversion from or to a type that is not a plain number.
std::vector<std::byte> bytesOf(const aclScalar& scalar, aclDataType type);

}  // namespace belay::framework
