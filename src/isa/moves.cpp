#include "isa/moves.h"

#include <array>

#include "numeric/scratch.h"

namespace belay::isa {
namespace {

using Block = std::array<std::byte, kBlockBytes>;

struct AddressList {
    numeric::Scratch memory;
};

}  // namespace

uint32_t* addressList(Core& core, size_t count) { return core.state<AddressList>().memory.reserve<uint32_t>(count); }

void copyListed(Core& core, const Region& dst, const Region& listed) {
    std::byte* const ub = core.at(Space::UB, 0);
    const auto copy = [&]<typename Unit>(Unit) {
        const uint32_t* next = listed.offsets;
        dst.forEachRun([&](uint64_t address, uint64_t bytes) {
            const std::byte* const from = ub + listed.address;
            std::byte* const to = ub + address;
            const uint32_t* const offsets = next;
            const uint64_t count = bytes / sizeof(Unit);
#pragma GCC unroll 4
            for (uint64_t i = 0; i < count; ++i) storeAs(to + i * sizeof(Unit), loadAs<Unit>(from + offsets[i]));
            next += count;
        });
    };
    if (listed.run == kBlockBytes) return copy(Block{});
    visitWord(listed.run, copy);
}

}  // namespace belay::isa
