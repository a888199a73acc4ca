#include "belay/tiling/platform.h"

#include <cstdio>
#include <map>
#include <mutex>

#include "belay/ascendc/pipe.h"
#include "chip/chip.h"
#include "runtime/session.h"

namespace platform_ascendc {
namespace {

using belay::Space;
namespace chip = belay::chip;

constexpr uint32_t kMiB = 1 << 20;
constexpr uint32_t kNotAvailable = UINT32_MAX;

struct PlatformFacts {
    SocVersion version;
    uint32_t messageBytes;  // of UB and of L1, kept for messages between cube and vector cores
    uint32_t groupWorkspaceBytes;
    uint32_t vectorRegisterBytes;
};

constexpr chip::PerArch<PlatformFacts> kFacts = {{SocVersion::ASCEND910B, 256, kMiB, 0},
                                                 {SocVersion::ASCEND950, 0, kNotAvailable, 256}};

const PlatformFacts& factsOf(const chip::Soc& soc) { return kFacts[soc.arch->id]; }

uint64_t memoryBytes(const chip::Soc& soc, CoreMemType type) {
    switch (type) {
        case CoreMemType::L0_A:
            return soc.arch->capacityOf(Space::L0A);
        case CoreMemType::L0_B:
            return soc.arch->capacityOf(Space::L0B);
        case CoreMemType::L0_C:
            return soc.arch->capacityOf(Space::L0C);
        case CoreMemType::L1:
            return soc.arch->l1Reported - factsOf(soc).messageBytes;
        case CoreMemType::L2:
            return soc.l2Bytes;
        case CoreMemType::UB:
            return soc.arch->ubReported - factsOf(soc).messageBytes;
        case CoreMemType::HBM:
            return soc.hbmBytes;
        case CoreMemType::FB:
            return soc.arch->capacityOf(Space::Fixpipe);
        case CoreMemType::BT:
            return soc.arch->capacityOf(Space::Bias);
        default:
            return 0;
    }
}

uint64_t statedBytes(const fe::PlatFormInfos& info, CoreMemType type) {
    constexpr std::pair<const char*, const char*> kEntries[] = {
        {"AICoreSpec", "l0_a_size"}, {"AICoreSpec", "l0_b_size"}, {"AICoreSpec", "l0_c_size"},
        {"AICoreSpec", "l1_size"},   {"SoCInfo", "l2_size"},      {"AICoreSpec", "ub_size"},
        {"SoCInfo", "memory_size"},  {"AICoreSpec", "fb0_size"},  {"AICoreSpec", "bt_size"}};
    const auto index = static_cast<size_t>(type);
    return index < std::size(kEntries) ? info.number(kEntries[index].first, kEntries[index].second) : 0;
}

uint32_t statedCores(const fe::PlatFormInfos& info, const char* key) {
    const bool hasTwoKinds = info.resource("SoCInfo", "core_type_list") == "CubeCore,VectorCore";
    return info.number("SoCInfo", hasTwoKinds ? key : "ai_core_cnt");
}

SocVersion statedVersion(const fe::PlatFormInfos& info) {
    static const std::map<belay::Text, SocVersion> kVersions = {
        {"Ascend910", SocVersion::ASCEND910},       {"Ascend910B", SocVersion::ASCEND910B},
        {"Ascend910_93", SocVersion::ASCEND910B},   {"Ascend310P", SocVersion::ASCEND310P},
        {"Ascend310B", SocVersion::ASCEND310B},     {"Ascend950", SocVersion::ASCEND950},
        {"Ascend910_55", SocVersion::ASCEND910_55}, {"KirinX90", SocVersion::KIRINX90},
        {"Kirin9030", SocVersion::KIRIN9030}};
    const auto found = kVersions.find(info.resource("version", "Short_SoC_version"));
    return found != kVersions.end() ? found->second : SocVersion::RESERVED_VERSION;
}

PlatformAscendC* instanceFor(const chip::Soc& soc) {
    struct Instance {
        explicit Instance(const chip::Soc* soc) : info{soc} {}
        fe::PlatFormInfos info;
        PlatformAscendC platform{&info};
    };
    static std::mutex mutex;
    static auto* instances = new std::map<const chip::Soc*, Instance>;
    const std::lock_guard lock(mutex);
    return &instances->try_emplace(&soc, &soc).first->second.platform;
}

}  // namespace

const chip::Soc& PlatformAscendC::soc() const {
    if (!isStated()) return info_ != nullptr ? *info_->soc : belay::runtime::currentSoc();
    for (const auto arch : chip::kArchs) {
        if (static_cast<NpuArch>(arch) == GetCurNpuArch()) return chip::defaultSoc(arch);
    }
    return belay::runtime::currentSoc();
}

uint32_t PlatformAscendC::GetCoreNum() const { return info_ != nullptr ? info_->GetCoreNum() : soc().vectorCores; }
uint32_t PlatformAscendC::GetCoreNumAic() const {
    return isStated() ? statedCores(*info_, "cube_core_cnt") : soc().cubeCores;
}
uint32_t PlatformAscendC::GetCoreNumAiv() const {
    return isStated() ? statedCores(*info_, "vector_core_cnt") : soc().vectorCores;
}
// Counts a third kind of core, which only older chips have.
uint32_t PlatformAscendC::GetCoreNumVector() const { return 0; }

uint32_t PlatformAscendC::CalcTschNumBlocks(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) const {
    const uint32_t slicesPerBlock = aicCoreNum != 0 ? aivCoreNum / aicCoreNum : 0;
    if (slicesPerBlock == 0) return sliceNum;
    const uint32_t blocks = sliceNum / slicesPerBlock + (sliceNum % slicesPerBlock != 0 ? 1 : 0);
    return slicesPerBlock == 2 && blocks > aicCoreNum ? 0 : blocks;
}

uint32_t PlatformAscendC::CalcTschBlockDim(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) const {
    return CalcTschNumBlocks(sliceNum, aicCoreNum, aivCoreNum);
}

uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const {
    constexpr uint32_t kOnOlderChips = 2 * kMiB;
    const NpuArch arch = GetCurNpuArch();
    if (arch == NpuArch::DAV_RESV) return kNotAvailable;
    return static_cast<NpuArch>(soc().arch->id) == arch ? AscendC::RESERVED_WORKSPACE : kOnOlderChips;
}
uint32_t PlatformAscendC::GetResCubeGroupWorkSpaceSize() const { return factsOf(soc()).groupWorkspaceBytes; }
uint32_t PlatformAscendC::GetResGroupBarrierWorkSpaceSize() const { return factsOf(soc()).groupWorkspaceBytes; }

void PlatformAscendC::GetCoreMemSize(const CoreMemType& memType, uint64_t& size) const {
    size = isStated() ? statedBytes(*info_, memType) : memoryBytes(soc(), memType);
    const bool holdsMessages = memType == CoreMemType::UB || memType == CoreMemType::L1;
    if (isStated() && holdsMessages && GetSocVersion() == SocVersion::ASCEND910B)
        size -= kFacts[chip::kArchs[0]].messageBytes;
    if (memType == CoreMemType::UB) size -= reservedUbBytes_;
}

void PlatformAscendC::GetCoreMemBw(const CoreMemType& memType, uint64_t& bwSize) const {
    bwSize = memType == CoreMemType::L2 ? soc().l2RateHint : memType == CoreMemType::HBM ? soc().hbmRateHint : 0;
}

void PlatformAscendC::ReserveLocalMemory(ReservedSize size) {
    if (size < ReservedSize::RESERVED_SIZE_8K || size > ReservedSize::RESERVED_SIZE_32K) {
        std::fprintf(stderr, "belay: ReserveLocalMemory: %d is not a ReservedSize\n", static_cast<int>(size));
        return;
    }
    reservedUbBytes_ = 8192U << static_cast<int>(size);
}

SocVersion PlatformAscendC::GetSocVersion() const {
    return isStated() ? statedVersion(*info_) : factsOf(soc()).version;
}
NpuArch PlatformAscendC::GetCurNpuArch() const {
    if (!isStated()) return static_cast<NpuArch>(soc().arch->id);
    const uint64_t stated = info_->number("version", "NpuArch");
    if (stated != 0) return static_cast<NpuArch>(stated);
    // Tests for earlier releases of the toolkit state only the SoC.
    for (const chip::Arch arch : chip::kArchs) {
        if (kFacts[arch].version == statedVersion(*info_)) return static_cast<NpuArch>(arch);
    }
    return NpuArch::DAV_RESV;
}
uint32_t PlatformAscendC::GetVecRegLen() const {
    return isStated() ? info_->number("AICoreSpec", "vector_reg_width") : factsOf(soc()).vectorRegisterBytes;
}

PlatformAscendC* PlatformAscendCManager::GetInstance() { return instanceFor(belay::runtime::currentSoc()); }

PlatformAscendC* PlatformAscendCManager::GetInstance(const char* customSocVersion) {
    if (customSocVersion == nullptr) return GetInstance();
    if (const chip::Soc* soc = chip::findSoc(customSocVersion)) return instanceFor(*soc);
    std::fprintf(stderr, "belay: PlatformAscendCManager: there is no SoC '%s'; see `belay chips`\n", customSocVersion);
    return nullptr;
}

}  // namespace platform_ascendc

uint32_t fe::PlatFormInfos::GetCoreNum() const {
    return soc == nullptr || statedCores != 0 ? statedCores : soc->vectorCores;
}

void fe::PlatFormInfos::GetLocalMemSize(const LocalMemType& memType, uint64_t& size) const {
    using namespace platform_ascendc;
    if (soc == nullptr) {
        size = memType == LocalMemType::RESERVED ? 0 : statedBytes(*this, static_cast<CoreMemType>(memType));
        return;
    }
    const bool holdsMessages = memType == LocalMemType::UB || memType == LocalMemType::L1;
    size = memType == LocalMemType::RESERVED ? 0 : memoryBytes(*soc, static_cast<CoreMemType>(memType));
    if (holdsMessages) size += factsOf(*soc).messageBytes;
}
