#include "check/exposed_tensors.h"

namespace belay::check {
namespace {

Span spanOf(const device::Owner& owner) { return {owner.begin, owner.begin + owner.size}; }

}  // namespace

void ExposedTensors::add(const machine::Operand& tensor, Span bytes) {
    if (bytes.begin >= bytes.end) return;
    reachable_.resize(core_.memory().capacity(Space::UB) / chip::kBlockBytes / 64 + 1);
    anyWord(bytes.begin / chip::kBlockBytes, (bytes.end + chip::kBlockBytes - 1) / chip::kBlockBytes,
            [&](uint64_t word, uint64_t bits) {
                reachable_[word] |= bits;
                return false;
            });
    if (const device::Owner* known = ownerAt(bytes.begin); known != nullptr && bytes.end <= spanOf(*known).end) return;
    ++version_;
    // A pointer to any tensor that overlaps this one may still be in use, so they count as one.
    device::Owner joined = {bytes.begin, static_cast<uint32_t>(bytes.end - bytes.begin), 0, 0, tensor.owner.site};
    std::erase_if(owners_, [&](const device::Owner& other) {
        if (!spanOf(other).overlaps(bytes)) return false;
        const uint64_t end = std::max(spanOf(other).end, spanOf(joined).end);
        joined.begin = std::min(joined.begin, other.begin);
        joined.size = static_cast<uint32_t>(end - joined.begin);
        return true;
    });
    owners_.push_back(joined);
}

const device::Owner* ExposedTensors::ownerAt(uint64_t address) const {
    for (const device::Owner& owner : owners_) {
        if (address - owner.begin < owner.size) return &owner;
    }
    return nullptr;
}

void ExposedTensors::settle(const machine::Instruction& instruction) {
    for (const Region& region : instruction.regions()) {
        if (region.space != Space::UB || region.run == 0 || region.access == machine::Access::Write) continue;
        const Span hull = region.hull();
        if (hull.end > core_.memory().capacity(Space::UB)) continue;
        ByteSet& undefined = undefined_.inUnifiedBuffer(hull.end);
        if (!undefined.mayHaveAny(hull)) continue;
        for (uint64_t block = hull.begin / chip::kBlockBytes; block * chip::kBlockBytes < hull.end; ++block) {
            const uint32_t bytes = undefined.loadBlock(block);
            if (bytes == 0 || ((reachable_[block / 64] >> (block % 64)) & 1) == 0) continue;
            const auto* values = core_.at<unsigned char>(Space::UB, block * chip::kBlockBytes);
            bool written = !hasVectorFunctions_;
            for (uint32_t rest = bytes; rest != 0 && !written; rest &= rest - 1)
                written = values[std::countr_zero(rest)] != machine::kPoison;
            if (written) undefined.storeBlock(block, bytes, 0);
        }
    }
}

void ExposedTensors::withdraw(uint64_t block) {
    if (!empty()) reachable_[block / 64] &= ~(uint64_t{1} << (block % 64));
}

}  // namespace belay::check
