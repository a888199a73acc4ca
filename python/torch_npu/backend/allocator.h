#pragma once

#include <c10/core/ScalarType.h>
#include <c10/core/Storage.h>

#include <optional>
#include <vector>

namespace belay::torch_npu {

inline constexpr c10::DeviceType kNpu = c10::DeviceType::PrivateUse1;

// What a storage in the NZ format holds.
struct NzContents {
    std::vector<int64_t> sizes;
    c10::ScalarType type;
};

c10::Allocator* deviceAllocator();
c10::Allocator* pinnedAllocator();

std::optional<NzContents> nzContentsOf(const c10::Storage& storage);
void setNzContents(const c10::Storage& storage, NzContents contents);

// Keeps the bytes that fit.
void resizeStorage(const c10::Storage& storage, size_t bytes);

}  // namespace belay::torch_npu
