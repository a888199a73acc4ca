// Finds a missing LocalMemBar. Inside a vector function, two accesses to the same bytes of UB keep their order only if
// they use the same register, or if the later is a store of something computed from the earlier.
#pragma once

#include "check/findings.h"
#include "isa/register/transfer.h"

namespace belay::check {

class RegisterOrder {
public:
    RegisterOrder(machine::Core& core, Findings& findings) : core_(core), findings_(findings) {}

    void startFunction();
    // For a step that does not touch UB.
    void followStep(const machine::RegisterStep& step);
    void followLoad(const isa::Transfer& transfer);
    void followStore(const isa::Transfer& transfer, Span hull);

private:
    // Bit i stands for loads_[i].
    using LoadSet = uint32_t;
    static constexpr size_t kRecentLoads = 32;

    struct Access {
        CallSite site = 0;
        const char* api = nullptr;
        const void* reg = nullptr;
    };
    // Loads commonly run past what the function uses, so only the first byte of each run of theirs counts.
    struct Load : Access {
        uint64_t address = 0;
    };
    // The last store to one block.
    struct Store : Access {
        uint64_t number = 0;
        uint32_t bytes = 0;
    };
    struct Origin {
        const void* reg = nullptr;
        uint64_t function = 0;
        LoadSet loads = 0;
    };

    Origin& slotOf(const void* reg) { return origins_[reinterpret_cast<uintptr_t>(reg) / 32 % std::size(origins_)]; }
    // The loads that the register was computed from, or `otherwise` if it was assigned in plain C++.
    LoadSet loadsBehind(const void* reg, LoadSet otherwise);
    LoadSet loadsBehindInputs(const isa::RegisterCall& call);
    void setOutputs(const isa::RegisterCall& call, LoadSet loads);
    void report(const isa::RegisterCall& call, const Access& earlier, bool earlierStores, bool stores,
                uint64_t address);

    machine::Core& core_;
    Findings& findings_;
    uint64_t function_ = 0;
    Origin origins_[251];
    Load loads_[kRecentLoads];
    uint32_t nextLoad_ = 0;
    LoadSet unfinishedLoads_ = 0;
    std::vector<Store> stores_;
    uint64_t storeCount_ = 0;
    // The stores up to these numbers come before any later load, and before any later store.
    uint64_t doneForLoads_ = 0;
    uint64_t doneForStores_ = 0;
};

}  // namespace belay::check
