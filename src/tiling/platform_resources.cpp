// The entries of the vendor's description of a SoC that tiling functions look up by name.
#include <fmt/format.h>

#include "belay/acl/lower_runtime.h"
#include "belay/acl/secure_c.h"
#include "belay/tiling/platform.h"
#include "chip/chip.h"
#include "runtime/session.h"

namespace fe {
namespace {

using belay::chip::PerArch;

struct Intrinsics {
    const char* mmad;
    const char* l1ToBias;
    const char* fftsMode;
};

constexpr PerArch<Intrinsics> kIntrinsics = {
    {"u32u8u8,s32s8s8,s32u8s8,f16f16f16,f32f16f16,f16f16u2,u8,s8,f162f16,f162f32,f16u2,u8s8,h322f32,f32f32f32,f322f32",
     "u8,s8,f16,u16,s16,f32,s32,u32", "ffts-plus"},
    {"s8,f162f32,s4,bf162f32,f322f32,h322f32,s32s8s8,f16f16f16,f32f16f16,s32u8u2,f16f16u2,s32s4s4,e4m3e4m3,e4m3e5m2,"
     "e5m2e4m3,e5m2e5m2",
     "u8,s8,f16,bf16,u16,s16,f32,s32,u32", ""}};

std::string shortNameOf(std::string_view name) {
    for (const char* family : {"Ascend910B", "Ascend910_93", "Ascend950"}) {
        if (name.starts_with(family)) return family;
    }
    return std::string(name);
}

}  // namespace

belay::Text PlatFormInfos::resource(const char* section, const char* key) const {
    const std::string name = fmt::format("{}.{}", section, key);
    if (const auto found = stated.find(name); found != stated.end()) return found->second;
    if (soc == nullptr) return {};
    const auto bytesOf = [&](LocalMemType memory) {
        uint64_t bytes = 0;
        GetLocalMemSize(memory, bytes);
        return std::to_string(bytes);
    };
    const Intrinsics& intrinsics = kIntrinsics[soc->arch->id];
    const std::map<std::string_view, std::string> entries = {
        {"version.SoC_version", soc->name},
        {"version.Short_SoC_version", shortNameOf(soc->name)},
        {"version.NpuArch", std::to_string(static_cast<int>(soc->arch->id))},
        {"SoCInfo.ai_core_cnt", std::to_string(soc->cubeCores)},
        {"SoCInfo.cube_core_cnt", std::to_string(soc->cubeCores)},
        {"SoCInfo.vector_core_cnt", std::to_string(soc->vectorCores)},
        {"SoCInfo.core_type_list", "CubeCore,VectorCore"},
        {"SoCInfo.l2_size", bytesOf(LocalMemType::L2)},
        {"SoCInfo.ffts_mode", intrinsics.fftsMode},
        {"AICoreSpec.cube_freq", std::to_string(soc->clockMhz)},
        {"AICoreSpec.ubblock_size", "32"},
        {"AICoreSpec.ub_size", bytesOf(LocalMemType::UB)},
        {"AICoreSpec.l1_size", bytesOf(LocalMemType::L1)},
        {"AICoreSpec.l0_a_size", bytesOf(LocalMemType::L0_A)},
        {"AICoreSpec.l0_b_size", bytesOf(LocalMemType::L0_B)},
        {"AICoreSpec.l0_c_size", bytesOf(LocalMemType::L0_C)},
        {"AICoreMemoryRates.ddr_rate", std::to_string(soc->hbmRateHint)},
        {"AICoreMemoryRates.l2_rate", std::to_string(soc->l2RateHint)},
        {"AICoreintrinsicDtypeMap.Intrinsic_mmad", intrinsics.mmad},
        {"AICoreintrinsicDtypeMap.Intrinsic_data_move_l12bt", intrinsics.l1ToBias},
        {"AICoreintrinsicDtypeMap.Intrinsic_fix_pipe_l0c2out", "f32,s32,f16"}};
    const auto found = entries.find(name);
    return found != entries.end() ? found->second : "";
}

uint32_t PlatFormInfos::coresOfType(const char* type) const {
    return number("SoCInfo", std::string_view(type) == "VectorCore" ? "vector_core_cnt" : "ai_core_cnt");
}

uint64_t PlatFormInfos::number(const char* section, const char* key) const {
    return std::strtoull(resource(section, key).data(), nullptr, 10);
}

PlatFormInfos currentPlatform() { return PlatFormInfos(&belay::runtime::currentSoc()); }

}  // namespace fe

rtError_t rtGetSocSpec(const char* label, const char* key, char* val, uint32_t maxLen) {
    if (label == nullptr || key == nullptr) return ACL_ERROR_RT_PARAM_INVALID;
    const belay::Text found = fe::currentPlatform().resource(label, key);
    return !found.empty() && strcpy_s(val, maxLen, found.data()) == EOK ? RT_ERROR_NONE : ACL_ERROR_RT_PARAM_INVALID;
}
