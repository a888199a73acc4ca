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

const chip::Soc& PlatformAscendC::soc() const { return info_ != nullptr ? *info_->soc : belay::runtime::currentSoc(); }

uint32_t PlatformAscendC::GetCoreNum() const { return soc().vectorCores; }
uint32_t PlatformAscendC::GetCoreNumAic() const { return soc().cubeCores; }
uint32_t PlatformAscendC::GetCoreNumAiv() const { return soc().vectorCores; }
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

uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const { return AscendC::RESERVED_WORKSPACE; }
uint32_t PlatformAscendC::GetResCubeGroupWorkSpaceSize() const { return factsOf(soc()).groupWorkspaceBytes; }
uint32_t PlatformAscendC::GetResGroupBarrierWorkSpaceSize() const { return factsOf(soc()).groupWorkspaceBytes; }

void PlatformAscendC::GetCoreMemSize(const CoreMemType& memType, uint64_t& size) const {
    size = memoryBytes(soc(), memType) - (memType == CoreMemType::UB ? reservedUbBytes_ : 0);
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

SocVersion PlatformAscendC::GetSocVersion() const { return factsOf(soc()).version; }
NpuArch PlatformAscendC::GetCurNpuArch() const { return static_cast<NpuArch>(soc().arch->id); }
uint32_t PlatformAscendC::GetVecRegLen() const { return factsOf(soc()).vectorRegisterBytes; }

PlatformAscendC* PlatformAscendCManager::GetInstance() { return instanceFor(belay::runtime::currentSoc()); }

PlatformAscendC* PlatformAscendCManager::GetInstance(const char* customSocVersion) {
    if (customSocVersion == nullptr) return GetInstance();
    if (const chip::Soc* soc = chip::findSoc(customSocVersion)) return instanceFor(*soc);
    std::fprintf(stderr, "belay: PlatformAscendCManager: there is no SoC '%s'; see `belay chips`\n", customSocVersion);
    return nullptr;
}

}  // namespace platform_ascendc

uint32_t fe::PlatFormInfos::GetCoreNum() const { return soc->vectorCores; }

void fe::PlatFormInfos::GetLocalMemSize(const LocalMemType& memType, uint64_t& size) const {
    using namespace platform_ascendc;
    const bool holdsMessages = memType == LocalMemType::UB || memType == LocalMemType::L1;
    size = memType == LocalMemType::RESERVED ? 0 : memoryBytes(*soc, static_cast<CoreMemType>(memType));
    if (holdsMessages) size += factsOf(*soc).messageBytes;
}
