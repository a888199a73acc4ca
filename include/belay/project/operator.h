// Runs the tiling function and the kernel of an operator project, as the vendor's framework would:
//
//     belay::Operator op("Cholesky");
//     op.input({{3, 6, 6}, ge::DT_FLOAT, a.data()}).output({{3, 6, 6}, ge::DT_FLOAT, u.data()}).attribute("upper",
//     true); belay::Tiling tiling = op.tile(); op.run(cholesky);
#pragma once

#include <optional>
#include <stdexcept>
#include <utility>

#include "belay/launch_abi.h"
#include "belay/project/registry.h"

namespace belay {

class OperatorError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// A contiguous tensor.
struct TensorArgument {
    std::vector<int64_t> shape;
    ge::DataType type = ge::DT_FLOAT;
    // Device memory is used in place, and any other is copied. Tiling needs only the inputs whose values it reads.
    const void* data = nullptr;
    ge::Format format = ge::FORMAT_ND;
    // The shape in memory, where the format makes it differ.
    std::vector<int64_t> storageShape = {};
    // What the tiling function is told of a view.
    std::vector<int64_t> strides = {};
};

// What a tiling function decided.
struct Tiling {
    uint64_t key = 0;
    uint32_t blocks = 0;
    std::vector<size_t> workspaceSizes;
    std::vector<uint8_t> data;
    uint32_t dynamicUbBytes = 0;
    bool fillsOutputs = true;  // with their InitValue
    bool isBatched = false;    // by SetScheduleMode

    // The data as an array of T, the last one filled up with zeros.
    template <typename T>
    std::vector<T> as() const {
        std::vector<T> values((data.size() + sizeof(T) - 1) / sizeof(T));
        if (!values.empty()) std::memcpy(values.data(), data.data(), data.size());
        return values;
    }
};

// A kernel whose parameters are the inputs, the outputs, the workspace and the tiling data.
class Kernel {
public:
    struct Instance {
        size_t parameterCount;
        std::function<void(void* const* pointers)> call;
        std::optional<uint64_t> key = {};  // a template has one instance for each key
        std::optional<device::KernelType> type = {};
    };

    template <typename... Elements>
    Kernel(void (*kernel)(Elements*...)) : instances_{instanceOf(kernel)} {}
    explicit Kernel(std::vector<Instance> instances) : instances_(std::move(instances)) {}

    template <typename... Elements>
    static Instance instanceOf(void (*kernel)(Elements*...)) {
        return {sizeof...(Elements),
                [kernel](void* const* pointers) { call(kernel, pointers, std::index_sequence_for<Elements...>()); }};
    }

    const std::vector<Instance>& instances() const { return instances_; }

private:
    template <typename... Elements, size_t... Index>
    static void call(void (*kernel)(Elements*...), void* const* pointers, std::index_sequence<Index...>) {
        kernel(static_cast<Elements*>(pointers[Index])...);
    }

    std::vector<Instance> instances_;
};

// One call of a registered operator. Inputs and outputs are given in the order of its definition. Whatever goes wrong
// throws OperatorError.
class Operator {
public:
    struct Argument {
        std::vector<TensorArgument> tensors;
        bool isList = false;
    };

    struct Call {
        std::string type;
        std::vector<Argument> inputs = {};
        std::vector<Argument> outputs = {};
        std::vector<project::NamedAttribute> attributes = {};
        const void* compileInfo = nullptr;
    };

    explicit Operator(std::string type) : call_{std::move(type)} {}

    Operator& input(TensorArgument tensor);
    Operator& output(TensorArgument tensor);
    // For an OPTIONAL parameter that is left out.
    Operator& absentInput();
    Operator& absentOutput();
    // For a DYNAMIC parameter, which the kernel reads with ListTensorDesc.
    Operator& inputList(std::vector<TensorArgument> tensors);
    Operator& outputList(std::vector<TensorArgument> tensors);
    // Attributes that are not given have their defaults. Without an OpDef, they count in the order given.
    Operator& attribute(const std::string& name, project::Attribute value);
    // In place of what the TilingParse function would make.
    Operator& compileInfo(const void* info);

    // The shapes and types of the outputs, by the operator's inference functions or its Follow clauses.
    std::vector<TensorArgument> inferOutputs() const;

    Tiling tile() const;

    // Tiles, allocates the workspace, launches the kernel and waits for it. A fault, or an error that the checker
    // finds, throws too.
    Tiling run(const Kernel& kernel) const;

private:
    Call call_;
};

}  // namespace belay
