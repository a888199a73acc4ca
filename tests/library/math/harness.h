// Runs one call of the library on tensors in UB, with the checker on and auto-sync off.
#pragma once

#include "belay/ascendc/copy.h"
#include "belay/ascendc/sync.h"
#include "belay/ascendc/vector_math.h"
#include "belay/library/activation.h"
#include "belay/library/math.h"
#include "belay/tiling/math.h"
#include "check/checked_device.h"
#include "runtime/session.h"
#include "support/compare.h"

namespace belay::test {

using Bytes = std::vector<uint8_t>;

template <typename T>
Bytes bytesOfAll(const std::vector<T>& values) {
    const auto* first = reinterpret_cast<const uint8_t*>(values.data());
    return {first, first + values.size() * sizeof(T)};
}

template <typename T>
std::vector<T> elementsOf(const Bytes& bytes) {
    const auto* first = reinterpret_cast<const T*>(bytes.data());
    return {first, first + bytes.size() / sizeof(T)};
}

struct Tensors {
    static constexpr uint32_t kApart = 24 * 1024;
    static constexpr uint32_t kResult = 3;
    static constexpr uint32_t kMostTemporary = 3 * kApart;

    // Sources come first.
    template <typename T>
    AscendC::LocalTensor<T> at(uint32_t index) const {
        return {AscendC::TPosition::VECCALC, index * kApart, count};
    }
    template <typename T>
    AscendC::LocalTensor<T> dst() const {
        return at<T>(kResult);
    }
    AscendC::LocalTensor<uint8_t> temporary() const {
        return {AscendC::TPosition::VECCALC, (kResult + 1) * kApart, temporaryBytes};
    }

    uint32_t count;
    uint32_t temporaryBytes = 0;
};

using Body = std::function<void(const Tensors&)>;

// Gives the first `resultBytes` of dst. Fails the test on a fault, a finding, or a write past them.
inline Bytes run(Arch arch, const Tensors& tensors, const std::vector<Bytes>& sources, size_t resultBytes,
                 const Body& body) {
    using namespace AscendC;
    constexpr uint8_t kUntouched = 0xA5;
    CheckedDevice device(arch);
    device.autoSync = false;
    std::vector<GlobalTensor<uint8_t>> global;
    for (const Bytes& source : sources) global.push_back(device.upload(source));
    global.push_back(device.upload(Bytes(resultBytes + 64, kUntouched)));
    EXPECT_TRUE(device.isSilent([&] {
        const Tensors whole{Tensors::kApart};
        const auto all = [&](size_t i) {
            return DataCopyExtParams{1, static_cast<uint32_t>(global[i].GetSize()), 0, 0, 0};
        };
        for (uint32_t i = 0; i < global.size(); ++i)
            DataCopyPad(whole.at<uint8_t>(i < sources.size() ? i : Tensors::kResult), global[i], all(i),
                        DataCopyPadExtParams<uint8_t>{});
        PipeBarrier<PIPE_ALL>();
        body(tensors);
        PipeBarrier<PIPE_ALL>();
        DataCopyPad(global.back(), whole.dst<uint8_t>(), all(sources.size()));
    }));
    Bytes result = Device::download(global.back());
    EXPECT_EQ(std::count(result.begin() + static_cast<ptrdiff_t>(resultBytes), result.end(), kUntouched), 64);
    result.resize(resultBytes);
    return result;
}

inline testing::AssertionResult faults(Arch arch, Kind kind, const std::string& text, const Tensors& tensors,
                                       const Body& body) {
    Device device(arch);
    device.audit = false;
    return device.faults(kind, text, [&] { body(tensors); });
}

// Makes the host queries answer for that architecture.
inline void queryFor(Arch arch) { runtime::session().choose(*Device(arch).soc); }

}  // namespace belay::test
