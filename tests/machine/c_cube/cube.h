#pragma once

#include "c_api/cube_compute/cube_compute.h"
#include "c_api/cube_datamove/cube_datamove.h"
#include "check/checked_device.h"
#include "machine/builtin/pointers.h"

namespace belay::test {

using Bytes = std::vector<uint8_t>;

// No two runs of a few bytes are alike.
inline Bytes noise(size_t count, uint32_t seed) {
    Bytes bytes(count);
    for (uint8_t& byte : bytes) byte = static_cast<uint8_t>((seed = seed * 1664525 + 1013904223) >> 24);
    return bytes;
}

template <typename T>
T* as(const AscendC::GlobalTensor<uint8_t>& tensor) {
    return reinterpret_cast<T*>(tensor.GetPhyAddr(0));
}

// In NZ, with panels of `panelRows` rows and `width` elements.
constexpr size_t nzIndex(size_t row, size_t column, size_t panelRows, size_t width) {
    return (column / width * panelRows + row) * width + column % width;
}

constexpr uint64_t fields(uint64_t first, uint64_t second, uint64_t third, uint64_t fourth) {
    return first | second << 16 | third << 32 | fourth << 48;
}

// A move from a buffer of noise into another. `expect` does the same to the second's bytes by index.
struct Move {
    using Expect = std::function<void(Bytes& to, const Bytes& from)>;
    static constexpr size_t kBytes = 16384;

    Arch arch;
    Space to;
    Space from;

    testing::AssertionResult operator()(const std::function<void(void* dst, void* src)>& call,
                                        const Expect& expect) const {
        const Bytes source = noise(kBytes, 1);
        Bytes expected = noise(kBytes, 2), actual;
        Device device(arch, KernelType::Cube);
        const auto in = device.upload(source), out = device.upload(expected);
        const testing::AssertionResult ran = device.runs([&] {
            const bool small = to == Space::Bias || to == Space::Fixpipe || to >= Space::L0AMx;
            if (small) expected.resize(1024);
            if (from != Space::Global) put(0, source, from);
            if (to != Space::Global) put(0, expected, to);
            call(to == Space::Global ? as<void>(out) : nullptr, from == Space::Global ? as<void>(in) : nullptr);
            actual = to == Space::Global ? Device::download(out) : get<uint8_t>(0, expected.size(), to);
        });
        if (!ran) return ran;
        expect(expected, source);
        return sameBits(actual, expected);
    }
};

// `count` runs of `bytes`, with strides in bytes.
inline Move::Expect runs(int count, int bytes, int dstStride, int srcStride, int dstStart = 0, int srcStart = 0) {
    return [=](Bytes& to, const Bytes& from) {
        for (int i = 0; i < count * bytes; ++i) {
            to.at(dstStart + i / bytes * dstStride + i % bytes) = from.at(srcStart + i / bytes * srcStride + i % bytes);
        }
    };
}

}  // namespace belay::test

// The call of a Move, whose pointers are to elements of T.
#define WITH(T, ...)                                        \
    [&](void* to, void* from) {                             \
        [[maybe_unused]] auto* dst = static_cast<T*>(to);   \
        [[maybe_unused]] auto* src = static_cast<T*>(from); \
        __VA_ARGS__;                                        \
    }
