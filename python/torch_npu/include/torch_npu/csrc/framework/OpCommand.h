#pragma once

#include <functional>
#include <memory>

#include "acl/acl_op_compiler.h"
#include "torch_npu/csrc/framework/utils/CalcuOpUtil.h"
#include "torch_npu/csrc/framework/utils/OpPreparation.h"

namespace at_npu::native {

using PROC_FUNC = std::function<int()>;

// Runs a handler, or else the operator of an installed package by its name. Either is queued before Run returns.
class OpCommand {
public:
    OpCommand& Name(const std::string& name) {
        name_ = name;
        return *this;
    }

    OpCommand& SetCustomHandler(PROC_FUNC handler) {
        handler_ = std::move(handler);
        return *this;
    }

    // Without a tensor it is an optional input that is absent.
    OpCommand& Input(const at::Tensor& tensor = {}, const std::string& /*name*/ = "") {
        inputs_.add(tensor.defined() ? tensor.contiguous() : tensor);
        return *this;
    }

    OpCommand& Output(const at::Tensor& tensor, const std::string& /*name*/ = "") {
        TORCH_CHECK(tensor.is_contiguous(), name_, ": an output must be contiguous");
        outputs_.add(tensor);
        return *this;
    }

    template <typename Value>
    OpCommand& Attr(const std::string& name, const Value& value, bool isGiven = true) {
        if (isGiven) c10_npu::checkStatus(setAttribute(name.c_str(), value));
        return *this;
    }

    OpCommand& Sync() {
        waits_ = true;
        return *this;
    }

    void Run() {
        RunOpApi(
            name_, handler_ ? handler_ : [this] { return runByName(); }, waits_);
    }

    static void RunOpApi(const std::string& name, const PROC_FUNC& handler, bool waits = false) {
        const int status = handler();
        TORCH_CHECK(status == 0, name, " failed with ", status, ": ", c10_npu::acl_error_message());
        if (waits) c10_npu::getCurrentNPUStream().synchronize();
    }

    static void RunOpApiV2(const std::string& name, const PROC_FUNC& handler, bool waits = false) {
        RunOpApi(name, handler, waits);
    }

private:
    struct Tensors {
        void add(const at::Tensor& tensor) {
            const bool isGiven = tensor.defined();
            if (isGiven) torch_npu::utils::torch_check_npu(tensor);
            const std::vector<int64_t> sizes = isGiven ? get_npu_storage_sizes(tensor) : std::vector<int64_t>();
            const bool isNz = isGiven && get_npu_format(tensor) == ACL_FORMAT_FRACTAL_NZ;
            descriptions.push_back(aclCreateTensorDesc(
                isGiven ? CalcuOpUtil::ConvertToAclDataType(tensor.scalar_type()) : ACL_DT_UNDEFINED,
                static_cast<int>(sizes.size()), sizes.data(), isNz ? ACL_FORMAT_FRACTAL_NZ : ACL_FORMAT_ND));
            owned.emplace_back(descriptions.back(), aclDestroyTensorDesc);
            buffers.push_back(aclCreateDataBuffer(isGiven ? tensor.data_ptr() : nullptr, isNz
                                                                                             ? tensor.storage().nbytes()
                                                                                         : isGiven ? tensor.nbytes()
                                                                                                   : 0));
            owned.emplace_back(buffers.back(), aclDestroyDataBuffer);
            owned.push_back(std::make_shared<at::Tensor>(tensor));
        }

        std::vector<aclTensorDesc*> descriptions;
        std::vector<aclDataBuffer*> buffers;
        std::vector<std::shared_ptr<void>> owned;
    };

    template <typename Value>
    aclError setAttribute(const char* name, const Value& value) {
        aclopAttr* const all = attributes_.get();
        if constexpr (std::is_same_v<Value, bool>) {
            return aclopSetAttrBool(all, name, value);
        } else if constexpr (std::is_integral_v<Value>) {
            return aclopSetAttrInt(all, name, value);
        } else if constexpr (std::is_floating_point_v<Value>) {
            return aclopSetAttrFloat(all, name, static_cast<float>(value));
        } else if constexpr (std::is_same_v<Value, c10::Scalar>) {
            return aclopSetAttrFloat(all, name, value.toFloat());
        } else if constexpr (std::is_convertible_v<Value, std::string>) {
            return aclopSetAttrString(all, name, std::string(value).c_str());
        } else if constexpr (std::is_convertible_v<Value, c10::IntArrayRef>) {
            return aclopSetAttrListInt(all, name, static_cast<int>(value.size()), value.data());
        } else {
            return aclopSetAttrListFloat(all, name, static_cast<int>(value.size()), value.data());
        }
    }

    int runByName() {
        return aclopCompileAndExecuteV2(name_.c_str(), static_cast<int>(inputs_.buffers.size()),
                                        inputs_.descriptions.data(), inputs_.buffers.data(),
                                        static_cast<int>(outputs_.buffers.size()), outputs_.descriptions.data(),
                                        outputs_.buffers.data(), attributes_.get(), ACL_ENGINE_SYS, ACL_COMPILE_SYS,
                                        nullptr, c10_npu::getCurrentNPUStream());
    }

    std::string name_;
    PROC_FUNC handler_;
    Tensors inputs_;
    Tensors outputs_;
    std::shared_ptr<aclopAttr> attributes_{aclopCreateAttr(), aclopDestroyAttr};
    bool waits_ = false;
};

}  // namespace at_npu::native
