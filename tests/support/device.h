// Runs a lambda as a kernel, without the compiler or the runtime.
#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <functional>
#include <list>
#include <string>
#include <vector>

#include "belay/ascendc/tensor.h"
#include "machine/launch.h"
#include "machine/mapping.h"

namespace belay::test {

using chip::Arch;
using device::KernelType;
using machine::Kind;

inline constexpr Arch kArchs[] = {Arch::Dav2201, Arch::Dav3510};

class Device : public machine::GlobalMemory {
public:
    explicit Device(Arch arch = Arch::Dav2201, KernelType kernelType = KernelType::Vector, uint32_t blockCount = 1);

    // A device allocation of exactly these values.
    template <typename T>
    AscendC::GlobalTensor<T> upload(const std::vector<T>& values) {
        AscendC::GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(static_cast<T*>(allocate(values.data(), values.size() * sizeof(T))), values.size());
        return tensor;
    }
    template <typename T>
    static std::vector<T> download(const AscendC::GlobalTensor<T>& tensor) {
        return {tensor.GetPhyAddr(), tensor.GetPhyAddr() + tensor.GetSize()};
    }

    // What the cores of a mixed kernel pass their messages through. Its pages cost nothing until they are touched.
    void* systemWorkspace();

    machine::LaunchResult launch(const std::function<void()>& kernel);
    testing::AssertionResult runs(const std::function<void()>& kernel);
    // The launch ends with a fault of that kind whose message contains the text.
    testing::AssertionResult faults(Kind kind, const std::string& text, const std::function<void()>& kernel);

    std::optional<machine::Allocation> findNear(uint64_t address) const override;

    const std::vector<machine::Allocation>& allocations() const { return allocations_; }

    const chip::Soc* soc;
    KernelType type;
    uint32_t blocks;
    bool autoSync = true;
    // Proves of every instruction in a launch of one block that its regions are exactly what it touches, at the cost
    // of several passes over all memory in use. Turn it off for long kernels.
    bool audit = true;
    std::vector<machine::Observer*> observers;

private:
    void* allocate(const void* bytes, size_t size);

    std::list<std::vector<std::byte>> storage_;
    machine::Mapping workspace_;
    std::vector<machine::Allocation> allocations_;
};

// Inside a kernel: on-chip bytes, directly and in any buffer.
std::byte* onChip(Space space, uint64_t address, uint64_t bytes);

template <typename T, typename Value>
void poke(const AscendC::LocalTensor<T>& tensor, const std::vector<Value>& values) {
    if (values.empty()) return;
    const device::Operand at = tensor.operand();
    std::memcpy(onChip(at.space, at.address, values.size() * sizeof(Value)), values.data(),
                values.size() * sizeof(Value));
}

template <typename T>
std::vector<T> peek(const AscendC::LocalTensor<T>& tensor, size_t count) {
    const device::Operand at = tensor.operand();
    const auto* first = reinterpret_cast<const T*>(onChip(at.space, at.address, count * sizeof(T)));
    return {first, first + count};
}

}  // namespace belay::test
