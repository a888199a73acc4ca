#include "library/rows/arguments.h"

#include <algorithm>

#include "isa/vector/lanes.h"

namespace belay::library::rows {

using machine::kBlockBytes;

void requireTensors(Core& core, std::initializer_list<Named> tensors) {
    for (const auto& [name, operand] : tensors) {
        if (operand == nullptr) continue;
        core.requireSpace(name, *operand, Space::UB);
        if (operand->address % kBlockBytes != 0) {
            core.refuse(Kind::Misaligned, "{} is at byte {} of UB, which is not a multiple of {}", name,
                        operand->address, kBlockBytes);
        }
    }
}

void requireLength(Core& core, const char* name, uint64_t length, int64_t lowest) {
    constexpr int64_t kLongest = 256 << 10;
    core.requireRange(name, static_cast<int64_t>(std::min<uint64_t>(length, INT64_MAX)), lowest, kLongest);
}

void requireRow(Core& core, ElementType type, const char* strideName, uint64_t stride, const char* countedName,
                uint64_t counted) {
    requireLength(core, strideName, stride);
    if (bytesOf(type, stride) % kBlockBytes != 0) {
        core.refuse(Kind::Misaligned, "{} is {}, so a row of {} takes {} bytes, which is not a multiple of {}",
                    strideName, stride, nameOf(type), bytesOf(type, stride), kBlockBytes);
    }
    core.requireRange(countedName, static_cast<int64_t>(counted), 1, static_cast<int64_t>(stride));
}

}  // namespace belay::library::rows
