// The macros by which a hand-written aclnn layer declares its calls and adds kernels to an executor.
#pragma once

#include <tuple>

#include "belay/opdev/executor.h"

namespace belay::opdev {

inline TensorParameter parameterOf(std::nullptr_t) { return {}; }
inline TensorParameter parameterOf(const aclTensor* tensor) {
    return tensor != nullptr ? TensorParameter{{tensor}} : TensorParameter();
}
inline TensorParameter parameterOf(const aclTensorList* list) {
    return list != nullptr ? TensorParameter{{list->GetData(), list->GetData() + list->Size()}, list}
                           : TensorParameter();
}

template <typename Value>
std::optional<project::Attribute> attributeOf(const Value& value) {
    using Pointee = std::remove_cv_t<std::remove_pointer_t<Value>>;
    if constexpr (std::is_null_pointer_v<Value>) {
        return {};
    } else if constexpr (std::is_same_v<Value, double>) {
        return project::Attribute::keptAsDouble(value);
    } else if constexpr (!std::is_pointer_v<Value> || std::is_same_v<Pointee, char>) {
        return project::Attribute(value);
    } else if (value == nullptr) {
        return {};
    } else if constexpr (std::is_same_v<Pointee, aclScalar>) {
        if (op::IsIntegralType(value->GetDataType(), true)) return value->ToInt64();
        return value->GetDataType() == ge::DT_DOUBLE ? attributeOf(value->ToDouble()) : attributeOf(value->ToFloat());
    } else if constexpr (std::is_base_of_v<Handle, Pointee>) {
        return std::vector(value->GetData(), value->GetData() + value->Size());
    } else {
        return attributeOf(*value);
    }
}

template <typename... Values>
KernelCall inputsOf(const Values&... values) {
    return {nullptr, {parameterOf(values)...}};
}

template <typename... Values>
KernelCall outputsOf(const Values&... values) {
    return {nullptr, {}, {parameterOf(values)...}};
}

template <typename... Values>
KernelCall attributesOf(const Values&... values) {
    return {nullptr, {}, {}, {attributeOf(values)...}};
}

inline KernelCall unsupportedIf(bool isAskedFor, const char* what) {
    return {nullptr, {}, {}, {}, isAskedFor ? what : nullptr};
}

// The definition says which outputs get their shapes from the kernel.
inline KernelCall computedShapes(const std::pair<const aclTensor*, int64_t>& /*shapeAndIndex*/) { return {}; }

inline void join(KernelCall& call, const KernelCall& part) {
    if (!part.inputs.empty()) call.inputs = part.inputs;
    if (!part.outputs.empty()) call.outputs = part.outputs;
    if (!part.attributes.empty()) call.attributes = part.attributes;
    if (part.unsupported != nullptr) call.unsupported = part.unsupported;
}

// A kernel's attributes go by position.
inline void join(KernelCall& /*call*/, const op::FVector<std::string>& /*attributeNames*/) {}

inline void join(KernelCall& call, op::CoreType core) {
    if (core != op::AI_CORE) call.unsupported = "a core type other than AI_CORE";
}

template <typename... Parts>
KernelCall kernelCallOf(const char* type, const Parts&... parts) {
    KernelCall call = {type};
    (join(call, parts), ...);
    return call;
}

// Those that aclSetTensorAddr and its kin count.
template <typename... Values>
std::vector<TensorParameter> tensorsAmong(const Values&... values) {
    std::vector<TensorParameter> parameters;
    [[maybe_unused]] const auto add = [&](const auto& value) {
        using Value = decltype(value);
        if constexpr (std::is_convertible_v<Value, const aclTensor*> ||
                      std::is_convertible_v<Value, const aclTensorList*>)
            parameters.push_back(parameterOf(value));
    };
    (add(values), ...);
    return parameters;
}

}  // namespace belay::opdev

namespace ge {
enum UnknowShapeOpType { DEPEND_IN_SHAPE = 1, DEPEND_CONST_VALUE, DEPEND_SHAPE_RANGE, DEPEND_COMPUTE };
}  // namespace ge

namespace op::internal {

// What the AI CPU would keep between calls.
struct AicpuTaskSpace {
    explicit AicpuTaskSpace(const std::string& /*type*/, ge::UnknowShapeOpType = ge::DEPEND_IN_SHAPE, bool = false) {}
    void SetRef(size_t /*index*/, bool /*isInput*/ = true) {}
};

}  // namespace op::internal

#define OP_INPUT(...) ::belay::opdev::inputsOf(__VA_ARGS__)
#define OP_OUTPUT(...) ::belay::opdev::outputsOf(__VA_ARGS__)
#define OP_ATTR(...) ::belay::opdev::attributesOf(__VA_ARGS__)
#define OP_OUTSHAPE(...) ::belay::opdev::computedShapes(__VA_ARGS__)
#define OP_EMPTY_ARG ::belay::opdev::KernelCall()
#define OP_WORKSPACE(...) (BELAY_LOG_NOTHING(__VA_ARGS__), ::belay::opdev::unsupportedIf(true, "OP_WORKSPACE"))
// Only the vendor's profiler reads this. The kernel learns of HF32 from an attribute.
#define OP_MODE(mode) (static_cast<void>(mode), OP_EMPTY_ARG)
#define OP_OPTION(mode)                                                          \
    ::belay::opdev::unsupportedIf((mode) != ::op::OpImplMode::IMPL_MODE_DEFAULT, \
                                  "an OpImplMode other than the "                \
                                  "default")
#define OP_ATTR_NAMES ::op::FVector<std::string>

#define OP_TYPE_REGISTER(type) \
    [[maybe_unused]] static const char* type##OpTypeName() { return #type; }
#define BELAY_KERNEL_CALL(type, ...) ::belay::opdev::kernelCallOf(type##OpTypeName(), __VA_ARGS__)
#define INFER_SHAPE(...) ::belay::opdev::inferShapes(BELAY_KERNEL_CALL(__VA_ARGS__))
#define ADD_TO_LAUNCHER_LIST_AICORE(...) ::belay::opdev::addKernel(executor, BELAY_KERNEL_CALL(__VA_ARGS__))
#define ADD_TO_LAUNCHER_LIST_AICPU(type, ...) \
    (BELAY_LOG_NOTHING(space, __VA_ARGS__), ::belay::opdev::refuseUnit(executor, type##OpTypeName(), "the AI CPU"))
#define ADD_TO_LAUNCHER_LIST_DSA(type, ...) \
    ::belay::opdev::refuseUnit(executor, type##OpTypeName(), "the random number unit")

#define DFX_IN(...) ::belay::opdev::tensorsAmong(__VA_ARGS__)
#define DFX_OUT(...) ::belay::opdev::tensorsAmong(__VA_ARGS__)
#define L0_DFX(function, ...) BELAY_LOG_NOTHING(__VA_ARGS__);
#define L2_DFX_PHASE_2(api) static_cast<void>(0);
#define L2_DFX_PHASE_1_WITHOUT_CACHE(api, inputs, outputs)               \
    ::belay::opdev::FirstPhase belayFirstPhase({#api, inputs, outputs}); \
    if (const int belayRefusal = setjmp(belayFirstPhase.escape)) return belayRefusal
#define L2_DFX_PHASE_1(api, ...)                                                         \
    CHECK_RET(executor != nullptr && workspaceSize != nullptr, ACLNN_ERR_PARAM_NULLPTR); \
    L2_DFX_PHASE_1_WITHOUT_CACHE(api, __VA_ARGS__)
