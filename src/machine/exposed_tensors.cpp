#include "machine/exposed_tensors.h"

#include <algorithm>

namespace belay::machine {
namespace {

Span spanOf(const device::Owner& owner) { return {owner.begin, owner.begin + owner.size}; }

}  // namespace

void ExposedTensors::add(const Operand& tensor, uint64_t capacity) {
    const Span whole = tensor.owner.size != 0 ? spanOf(tensor.owner) : Span{tensor.address, capacity};
    const Span bytes = {whole.begin, std::min(whole.end, capacity)};
    if (bytes.begin >= bytes.end) return;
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

}  // namespace belay::machine
