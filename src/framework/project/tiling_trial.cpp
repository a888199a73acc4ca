#include "belay/project/tiling_trial.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "belay/narrow_float.h"
#include "framework/project/registry.h"
#include "runtime/session.h"

namespace belay::project {
namespace {

bool failsWith(const std::string& reason) {
    fmt::print(stderr, "belay: {}\n", reason);
    return false;
}

template <typename Format>
bool narrowInto(gert::Tensor& tensor, const float* values, Rounding rounding) {
    std::transform(values, values + tensor.GetShapeSize(), tensor.GetData<uint16_t>(),
                   [&](float value) { return Format::encode(value, rounding); });
    return true;
}

}  // namespace

const chip::Soc* socForTrial(const char* name) {
    if (name == nullptr) return &runtime::currentSoc();
    const chip::Soc* soc = chip::findSoc(name);
    if (soc == nullptr) failsWith(fmt::format("AddPlatformInfo: there is no SoC {}; `belay chips` lists them", name));
    return soc;
}

bool loadTilingLibrary(const char* path) {
    if (path == nullptr || *path == '\0') return failsWith("LoadTilingLibrary: there is no path");
    // A bare name is a file of the current folder, which dlopen would not search.
    return dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE) != nullptr ||
           failsWith(fmt::format("LoadTilingLibrary: {}", dlerror()));
}

TilingFunction tilingFunctionOf(const char* type) {
    const HostFunctions* found = type != nullptr ? findHostFunctions(type) : nullptr;
    if (found == nullptr || found->tiling == nullptr) return nullptr;
    if (found->parse != nullptr || Registry::ofProgram().findDefinition(type) != nullptr) return found->tiling;
    failsWith(fmt::format("GetTilingFunc: {} has neither a definition nor a TilingParse function", type));
    return nullptr;
}

bool hasValidSize(const gert::Tensor& tensor) {
    return ge::GetSizeInBytes(tensor.GetShapeSize(), tensor.GetDataType()) > 0 ||
           failsWith("ContextBuilder: a tensor is empty or too large, or has no type");
}

// The vendor's builder rounds so.
bool fillFromValues(gert::Tensor& tensor, const void* values) {
    if (values == nullptr) return failsWith("AddInputTd: the values are null");
    const auto* floats = static_cast<const float*>(values);
    if (tensor.GetDataType() == ge::DT_FLOAT16) return narrowInto<HalfFormat>(tensor, floats, Rounding::NearestAway);
    if (tensor.GetDataType() == ge::DT_BF16) return narrowInto<BFloat16Format>(tensor, floats, Rounding::TowardZero);
    std::memcpy(tensor.GetAddr(), values, tensor.GetSize());
    return true;
}

bool fillFromFile(gert::Tensor& tensor, const char* path) {
    if (path == nullptr) return failsWith("AddInputTd: the path is null");
    return std::ifstream(path, std::ios::binary)
               .read(tensor.GetData<char>(), static_cast<std::streamsize>(tensor.GetSize()))
               .good() ||
           failsWith(fmt::format("AddInputTd: cannot read {} bytes from {}", tensor.GetSize(), path));
}

}  // namespace belay::project
