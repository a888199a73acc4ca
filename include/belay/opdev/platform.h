// What a hand-written aclnn layer may ask about the SoC.
#pragma once

#include "belay/acl/device.h"
#include "belay/opdev/types.h"

namespace op {

enum class SocVersion {
    ASCEND910,
    ASCEND910B,
    ASCEND910_93,
    ASCEND910_95,
    ASCEND950 = ASCEND910_95,
    ASCEND910E,
    ASCEND310,
    ASCEND310P,
    ASCEND310B,
    ASCEND310C,
    ASCEND610LITE,
    KIRINX90,
    KIRIN9030,
    ASCEND350,
    RESERVED_VERSION = 99999,
};

enum class SocSpec { INST_MMAD, RESERVED_SPEC = 99999 };

enum class SocSpecAbility {
    INST_MMAD_F162F16,
    INST_MMAD_F162F32,
    INST_MMAD_H322F32,
    INST_MMAD_F322F32,
    INST_MMAD_U32U8U8,
    INST_MMAD_S32S8S8,
    INST_MMAD_S32U8S8,
    INST_MMAD_F16F16F16,
    INST_MMAD_F32F16F16,
    INST_MMAD_F16F16U2,
    INST_MMAD_U8,
    INST_MMAD_S8,
    INST_MMAD_U8S8,
    INST_MMAD_F16U2,
};

// Of the device that the calling thread has at the time.
class PlatformInfo {
public:
    SocVersion GetSocVersion() const;
    std::string GetSocLongVersion() const { return GetPlatformInfos()->resource("version", "SoC_version").str(); }
    NpuArch GetCurNpuArch() const { return platform().GetCurNpuArch(); }
    uint32_t GetCubeCoreNum() const { return platform().GetCoreNumAic(); }
    uint32_t GetVectorCoreNum() const { return platform().GetCoreNumAiv(); }
    int64_t GetBlockSize() const { return Ops::Base::GetUbBlockSize(); }
    bool GetFftsPlusMode() const { return !GetPlatformInfos()->resource("SoCInfo", "ffts_mode").empty(); }
    bool CheckSupport(SocSpec spec, SocSpecAbility ability) const;
    int32_t GetDeviceId() const {
        int32_t device = -1;
        aclrtGetDevice(&device);
        return device;
    }
    bool Valid() const { return true; }
    fe::PlatFormInfos* GetPlatformInfos() const { return belay::opdev::currentPlatform(); }

private:
    platform_ascendc::PlatformAscendC platform() const { return platform_ascendc::PlatformAscendC(GetPlatformInfos()); }
};

inline const PlatformInfo& GetCurrentPlatformInfo() {
    static const PlatformInfo kInfo;
    return kInfo;
}

ge::AscendString ToString(SocVersion version);

}  // namespace op
