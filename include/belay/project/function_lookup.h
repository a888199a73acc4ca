// How a test finds the host functions that its program has registered for an operator.
#pragma once

#include <mutex>

#include "belay/project/registry.h"

namespace gert {

struct OpImplKernelRegistry {
    using TilingKernelFunc = belay::project::TilingFunction;
    using KernelFunc = belay::project::ParseFunction;
    using InferShapeKernelFunc = belay::project::ShapeFunction;

    struct OpImplFunctions {
        TilingKernelFunc tiling;
        KernelFunc tiling_parse;
        size_t max_tiling_data_size;
        InferShapeKernelFunc infer_shape;
        belay::project::ShapeRangeFunction infer_shape_range;
        belay::project::TypeFunction infer_datatype;
        belay::project::KeyFunction gen_simplifiedkey;
    };
    using OpImplFunctionsV2 = OpImplFunctions;
};

class OpImplSpaceRegistryV2 {
public:
    // Null for a type that has none.
    const OpImplKernelRegistry::OpImplFunctions* GetOpImpl(const char* type) {
        const belay::project::HostFunctions* found = belay::project::findHostFunctions(type);
        if (found == nullptr) return nullptr;
        const std::lock_guard<std::mutex> lock(mutex_);
        const OpImplKernelRegistry::OpImplFunctions functions = {
            found->tiling,     found->parse,     found->tilingCapacity, found->inferShape,
            found->inferRange, found->inferType, found->simplifyKey};
        return &known_.emplace(found, functions).first->second;
    }

private:
    std::mutex mutex_;
    std::map<const void*, OpImplKernelRegistry::OpImplFunctions> known_;
};

class DefaultOpImplSpaceRegistryV2 {
public:
    static DefaultOpImplSpaceRegistryV2& GetInstance() {
        static DefaultOpImplSpaceRegistryV2 instance;
        return instance;
    }

    std::shared_ptr<OpImplSpaceRegistryV2> GetSpaceRegistry() const { return registry_; }

private:
    std::shared_ptr<OpImplSpaceRegistryV2> registry_ = std::make_shared<OpImplSpaceRegistryV2>();
};

}  // namespace gert
