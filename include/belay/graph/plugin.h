// How a package tells TensorFlow's and ONNX's importers of its operators. It builds, and nothing reads it: Belay
// imports no model.
#pragma once

#include <functional>
#include <initializer_list>

#include "belay/graph/operator.h"
#include "belay/tiling/tiling_data.h"

namespace domi {

using ge::FAILED;
using ge::Status;
using ge::SUCCESS;

enum FrameworkType { CAFFE, MINDSPORE, TENSORFLOW = 3, ANDROID_NN, ONNX };
enum class ImplyType : unsigned { BUILDIN, TVM, CUSTOM, AI_CPU, CCE, GELOCAL, HCCL };

inline Status AutoMappingByOpFn(const ge::Operator& source, ge::Operator& target) {
    source.copyAttributesTo(target);
    return SUCCESS;
}

class OpRegistrationData {
public:
    explicit OpRegistrationData(const char* /*type*/) {}

    OpRegistrationData& FrameworkType(domi::FrameworkType /*framework*/) { return *this; }
    OpRegistrationData& ImplyType(domi::ImplyType /*kind*/) { return *this; }
    OpRegistrationData& OriginOpType(const belay::Text& /*type*/) { return *this; }
    OpRegistrationData& OriginOpType(std::initializer_list<ge::AscendString> /*types*/) { return *this; }
    OpRegistrationData& ParseParamsByOperatorFn(
        const std::function<Status(const ge::Operator&, ge::Operator&)>& /*parse*/) {
        return *this;
    }
};

}  // namespace domi

#define REGISTER_CUSTOM_OP(type) \
    __attribute__((unused)) static const auto BELAY_JOIN(belayPlugin, __COUNTER__) = ::domi::OpRegistrationData(type)
