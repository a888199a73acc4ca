#include "support/region_audit.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

#include "machine/core.h"

namespace belay::test {
namespace {

using namespace machine;
using Bytes = std::vector<uint8_t>;

// One buffer or allocation, with what the instruction says that it does to each byte.
struct Area {
    Space space;
    uint64_t begin;
    uint8_t* live;
    Bytes before;
    Bytes read = Bytes(before.size());
    Bytes written = Bytes(before.size());
    Bytes result = {};
};

class CoreAudit : public CoreObserver {
public:
    CoreAudit(Core& core, const std::vector<Allocation>& allocations) : core_(core), allocations_(allocations) {}

    // Runs the instruction twice: as it is, and with every byte that it claims not to read changed.
    void observe(const Instruction& instruction, bool) override {
        if (instruction.operation->role != Role::Work || instruction.pipe == Pipe::S || failed_) return;
        std::vector<Area> areas = areasOf(instruction);
        instruction.operation->execute(instruction, core_);
        for (Area& area : areas) {
            area.result.assign(area.live, area.live + area.before.size());
            scramble(area.live, area.before.data(), area.read.data(), area.before.size());
        }
        instruction.operation->execute(instruction, core_);
        for (Area& area : areas) {
            compare(instruction, area);
            std::memcpy(area.live, area.before.data(), area.before.size());
        }
    }

private:
    static void scramble(uint8_t* live, const uint8_t* before, const uint8_t* read, size_t size) {
        for (size_t i = 0; i < size; ++i) live[i] = before[i] ^ (~read[i] & 0xA5);
    }

    std::vector<Area> areasOf(const Instruction& instruction) const {
        std::vector<Area> areas;
        const auto add = [&](Space space, uint64_t begin, uint64_t size) {
            auto* live = core_.at<uint8_t>(space, begin);
            if (size > 0) areas.push_back({space, begin, live, Bytes(live, live + size)});
        };
        for (size_t i = 1; i < kSpaceCount; ++i)
            add(static_cast<Space>(i), 0, core_.memory().reached(static_cast<Space>(i)));
        const auto isInRegisterFile = [](const Region& region) {
            return region.space == Space::UB && region.hull().begin >= kRegisterFileAddress;
        };
        if (std::ranges::any_of(instruction.regions(), isInRegisterFile))
            add(Space::UB, kRegisterFileAddress, kRegisterFileBytes);
        for (const Allocation& allocation : allocations_) add(Space::Global, allocation.begin, allocation.size);
        for (const Region& region : instruction.regions()) {
            for (Area& area : areas) {
                if (area.space != region.space || region.hull().begin - area.begin >= area.before.size()) continue;
                region.forEachRun([&](uint64_t address, uint64_t bytes) {
                    if (region.access != Access::Write) std::memset(&area.read[address - area.begin], 0xFF, bytes);
                    if (region.access != Access::Read) std::memset(&area.written[address - area.begin], 0xFF, bytes);
                });
            }
        }
        return areas;
    }

    void compare(const Instruction& instruction, const Area& area) {
        const auto wrongAt = [&](size_t i) -> uint8_t {
            const uint8_t scrambled = area.before[i] ^ (~area.read[i] & 0xA5);
            const uint8_t stray = (area.result[i] ^ area.before[i]) | (area.live[i] ^ scrambled);
            return (stray & ~area.written[i]) | ((area.result[i] ^ area.live[i]) & area.written[i]);
        };
        uint8_t any = 0;
        for (size_t i = 0; i < area.before.size(); ++i) any |= wrongAt(i);
        if (any == 0 || failed_) return;
        size_t first = 0;
        while (wrongAt(first) == 0) ++first;
        failed_ = true;
        ADD_FAILURE() << instruction.api << " (" << instruction.operation->name << "): byte " << first << " of "
                      << nameOf(area.space)
                      << (area.written[first] != 0 ? " is declared written, but is not or depends on an undeclared byte"
                                                   : " is written, but not declared");
    }

    Core& core_;
    const std::vector<Allocation>& allocations_;
    bool failed_ = false;
};

}  // namespace

std::unique_ptr<CoreObserver> RegionAudit::attach(Core& core) {
    return std::make_unique<CoreAudit>(core, allocations_);
}

}  // namespace belay::test
