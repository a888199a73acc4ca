// What host code may ask about the SoC while it plans a kernel's tiles.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "belay/text.h"

namespace belay {
namespace chip {
struct Soc;
}  // namespace chip
}  // namespace belay

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

// The description of a SoC. A test starts with an empty one, and sets its entries.
struct PlatFormInfos {
    explicit PlatFormInfos(const belay::chip::Soc* described = nullptr) : soc(described) {}

    bool Init() { return true; }
    void SetPlatformRes(const std::string& section, const std::map<std::string, std::string>& entries) {
        for (const auto& entry : entries) stated[section + "." + entry.first] = entry.second;
    }
    void SetPlatformResWithLock(const std::string& section, const std::map<std::string, std::string>& entries) {
        SetPlatformRes(section, entries);
    }
    void SetCoreNum(uint32_t count) { statedCores = count; }
    void SetCoreNumByCoreType(const std::string& type) { statedCores = GetCoreNumByType(type); }

    uint32_t GetCoreNum() const;
    // Unlike PlatformAscendC::GetCoreMemSize, this includes what is kept for messages between cores.
    void GetLocalMemSize(const LocalMemType& memType, uint64_t& size) const;
    uint32_t GetCoreNumByType(const std::string& type) const { return coresOfType(type.c_str()); }
    // An entry of the SoC's description. False for one that it lacks.
    bool GetPlatformRes(const std::string& section, const std::string& key, std::string& value) const {
        const belay::Text found = resource(section.c_str(), key.c_str());
        if (!found.empty()) value = found.str();
        return !found.empty();
    }
    bool GetPlatformResWithLock(const std::string& section, const std::string& key, std::string& value) const {
        return GetPlatformRes(section, key, value);
    }

    belay::Text resource(const char* section, const char* key) const;
    // 0 for an entry that it lacks.
    uint64_t number(const char* section, const char* key) const;
    uint32_t coresOfType(const char* type) const;

    const belay::chip::Soc* soc;
    std::map<belay::Text, belay::Text> stated;
    uint32_t statedCores = 0;
};

// The current device's.
PlatFormInfos currentPlatform();

struct PlatformInfo {
    struct {
        std::string short_soc_version;
    } str_info;
};

struct OptionalInfo {
    std::string soc_version;
};

class PlatformInfoManager {
public:
    static PlatformInfoManager& Instance() {
        static PlatformInfoManager instance;
        return instance;
    }

    uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& platform, OptionalInfo& optional) const {
        currentPlatform().GetPlatformRes("version", "Short_SoC_version", platform.str_info.short_soc_version);
        currentPlatform().GetPlatformRes("version", "SoC_version", optional.soc_version);
        return 0;
    }
};

}  // namespace fe

enum class NpuArch : uint32_t {
    DAV_1001 = 1001,
    DAV_2002 = 2002,
    DAV_2102 = 2102,
    DAV_2201 = 2201,
    DAV_3002 = 3002,
    DAV_3003 = 3003,
    DAV_3004 = 3004,
    DAV_3102 = 3102,
    DAV_3113 = 3113,
    DAV_3510 = 3510,
    DAV_5102 = 5102,
    DAV_RESV = 0xFFFF,
};

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };

enum class SocVersion {
    ASCEND910,
    ASCEND910B,
    ASCEND310P,
    ASCEND310B,
    ASCEND950,
    ASCEND910_55,
    ASCEND910_95 = ASCEND950,
    AS31XM1,
    ASCEND031,
    ASCEND035,
    ASCEND310,
    ASCEND610,
    ASCEND610Lite,
    ASCEND910_93,
    BS9SX1A,
    BS9SX2A,
    HI3796CV300CS,
    HI3796CV300ES,
    MC61AM21A,
    MC62,
    SD3403,
    KIRINX90,
    KIRIN9030,
    MC32DM11A,
    ASCEND350,
    RESERVED_VERSION = 99999,
};

enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

class PlatformAscendC {
public:
    // Null stands for the SoC that the program runs on.
    explicit PlatformAscendC(fe::PlatFormInfos* platformInfo) : info_(platformInfo) {}

    uint32_t GetCoreNum() const;
    uint32_t GetCoreNumAic() const;
    uint32_t GetCoreNumAiv() const;
    uint32_t GetCoreNumVector() const;
    // The blocks that a mixed kernel needs for `sliceNum` slices, one for each vector core; 0 when they do not fit.
    uint32_t CalcTschNumBlocks(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) const;
    uint32_t CalcTschBlockDim(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) const;

    uint32_t GetLibApiWorkSpaceSize() const;
    uint32_t GetResCubeGroupWorkSpaceSize() const;
    uint32_t GetResGroupBarrierWorkSpaceSize() const;

    void GetCoreMemSize(const CoreMemType& memType, uint64_t& size) const;
    // Bytes per cycle, for L2 and HBM; 0 for the rest.
    void GetCoreMemBw(const CoreMemType& memType, uint64_t& bwSize) const;
    // Lowers the UB size that GetCoreMemSize gives.
    void ReserveLocalMemory(ReservedSize size);

    SocVersion GetSocVersion() const;
    NpuArch GetCurNpuArch() const;
    uint32_t GetVecRegLen() const;

    // Not the vendor's: for Belay's own tilers.
    const belay::chip::Soc& soc() const;

private:
    bool isStated() const { return info_ != nullptr && info_->soc == nullptr; }

    const fe::PlatFormInfos* info_;
    uint32_t reservedUbBytes_ = 0;
};

class PlatformAscendCManager {
public:
    PlatformAscendCManager() = delete;

    // For the SoC that the program runs on.
    static PlatformAscendC* GetInstance();
    // Null, and a line on standard error, for a name that `belay chips` does not list.
    static PlatformAscendC* GetInstance(const char* customSocVersion);
};

}  // namespace platform_ascendc
