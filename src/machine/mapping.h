#pragma once

#include <cstddef>
#include <cstdint>

namespace belay::machine {

// Pages of host memory between inaccessible ones. They cost nothing until they are touched.
class Mapping {
public:
    static constexpr size_t kGuardBytes = size_t{1} << 20;

    Mapping() = default;
    // Falls back to page alignment where the address space is too tight for more. Throws std::bad_alloc.
    Mapping(size_t bytes, size_t alignment);
    Mapping(Mapping&& other) noexcept;
    Mapping& operator=(Mapping&& other) noexcept;
    ~Mapping();

    // Makes pages of the upper guard accessible. The offset is from data(), and a multiple of the page size.
    void openInGuard(size_t offset, size_t bytes);

    std::byte* data() const { return data_; }
    size_t size() const { return size_; }
    uint64_t address() const { return reinterpret_cast<uint64_t>(data_); }
    // Whether the address is in the mapping or one of its guards.
    bool surrounds(uint64_t at) const {
        return data_ != nullptr && at + kGuardBytes - address() < size_ + 2 * kGuardBytes;
    }

private:
    std::byte* data_ = nullptr;
    size_t size_ = 0;
};

}  // namespace belay::machine
